//go:build long && unix

package clustertest

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/cepgen/cepgen/host/cluster"
)

func TestStatusFollowsADeployment(t *testing.T) {
	s := newPairSite(t)
	s.refuses(s.start("status"), "no deployment in the namespace")
	s.send("a", pairs(0, 100), "--partitions", "4")
	r := s.status()
	if a := r.Agents[0]; a.State != "stopped" || a.Events != 200 || a.Sent != 200 || len(r.Partitions) != 4 || r.Partitions[0].Lag == 0 || len(r.Problems) != 2 {
		t.Fatalf("with no worker: %+v", r)
	}

	// shares waits until the workers hold so many partitions each, and have caught up.
	shares := func(want ...int) {
		t.Helper()
		err := Until(func() bool {
			r = s.status()
			var got []int
			for _, w := range r.Workers {
				got = append(got, len(slices.DeleteFunc(slices.Clone(r.Partitions), func(p cluster.PartitionReport) bool { return p.Owner != w || p.Lag > 0 })))
			}
			return slices.Equal(got, want)
		})
		if err != nil {
			t.Fatalf("want shares of %v: %+v", want, r)
		}
	}
	first := s.start("worker")
	shares(4)
	s.start("worker")
	shares(2, 2)
	check(t, first.Process.Signal(syscall.SIGTERM))
	check(t, first.Succeed(0))
	shares(4)

	fresh := s.start("tail", "--new", "--until-drained")
	s.says(fresh, "from now on")
	s.send("a", pairs(0, 110), "--drain")
	s.agree(fresh, s.alone(pairs(100, 110)))
	var events, matches int64
	for _, p := range s.status().Partitions {
		events, matches = events+p.Events, matches+p.Matches
	}
	if events != 220 || matches != 110 {
		t.Errorf("the partitions have %d events and %d matches", events, matches)
	}
	s.exits(s.start("status"), 0, `(?s)group 1: Pair.*\na +drained +220 .*\n1\.4 +\S+ +drained +0 `)
}

// scrape waits until the samples of one name add up to a total, and returns the page.
func (s *site) scrape(address, name string, total float64) (page string) {
	s.t.Helper()
	err := Until(func() bool {
		response, err := http.Get("http://" + address + "/metrics")
		if err != nil {
			return false
		}
		defer response.Body.Close()
		page = string(must(io.ReadAll(response.Body)))
		sum := 0.0
		for _, sample := range regexp.MustCompile(`(?m)^`+name+`(?:\{.*\})? (\S+)$`).FindAllStringSubmatch(page, -1) {
			sum += must(strconv.ParseFloat(sample[1], 64))
		}
		return sum == total
	})
	if err != nil {
		s.t.Fatalf("%s does not come to %v:\n%s", name, total, page)
	}
	return page
}

func TestMetricsAreThoseOfOneProcess(t *testing.T) {
	s := newPairSite(t)
	addresses := must(freeAddresses(3))
	input := s.file("in.jsonl", pairs(0, 30)+"{bad\n"+strings.Repeat(event("A", 1000, 77), 5))
	s.Start("run", s.rules[0], input, "--follow", "--metrics", addresses[0], "--max-runs-per-key", "2", "--state", s.namespace+".state")
	s.start("agent", "--name", "a", input, "--follow", "--metrics", addresses[1])
	s.start("worker", "--metrics", addresses[2], "--max-runs-per-key", "2")

	alone := s.scrape(addresses[0], "cepgen_events_total", 65)
	s.scrape(addresses[1], "cepgen_rejected_total", 1)
	together := s.scrape(addresses[1], "cepgen_events_total", 65) + s.scrape(addresses[2], "cepgen_events_total", 65)
	for line := range strings.Lines(alone) {
		ofReloads := strings.HasPrefix(line, "# TYPE cepgen_reload") // a cluster's rules are submitted
		if strings.HasPrefix(line, "# TYPE") && !ofReloads && !strings.Contains(together, line) {
			t.Errorf("neither the agent nor the worker has %s", line)
		}
	}
	for name, total := range map[string]float64{"matches_total": 30, "evicted_runs_total": 3, "runs": 2, "agent_up": 1, "partitions": 8} {
		s.scrape(addresses[2], "cepgen_"+name, total)
	}
	health := must(http.Get("http://" + addresses[2] + "/healthz"))
	if health.Body.Close(); health.StatusCode != http.StatusOK {
		t.Errorf("the worker's health is %s", health.Status)
	}
	if problems := fmt.Sprint(s.status().Problems); !strings.Contains(problems, "a limit has ended 3 runs") {
		t.Errorf("status says %s", problems)
	}
}
