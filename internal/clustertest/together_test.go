//go:build long && unix

package clustertest

import (
	"debug/buildinfo"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// sameTogether compares run --cluster with run: the matches, the summary and the exit status.
func (s *site) sameTogether(args ...string) {
	s.t.Helper()
	args = slices.Concat([]string{"run"}, s.rules, args)
	alone, together := s.Start(args...), s.Start(append(args, "--cluster", "2")...)
	status, err := alone.Exit()
	if check(s.t, err); alone.Out.Len() == 0 {
		s.t.Fatalf("nothing matches: %s", alone)
	}
	s.exits(together, status, s.says(alone, `(?m)^\d+ events, .*`))
	if difference := Difference(together.Out.String(), alone.Out.String()); difference != "" {
		s.t.Fatal(difference)
	}
}

func TestRunClusterIsRun(t *testing.T) {
	load := shop(t)
	newSite(t, "", load.rules).sameTogether(append(slices.Concat(load.inputs...), "--lateness", "30ms")...)
	load = theft(t)
	newSite(t, "", load.rules).sameTogether(slices.Concat(load.inputs...)...)
}

func TestHistoriesAndLateEventsTravel(t *testing.T) {
	t.Parallel()
	rules := write(t, "rules.ceq", `EVENT A { ts time(ms), key int, n int } EVENT B { ts time(ms), key int, n int }
		QUERY Any PATTERN A(n % 3 = 0) a BY key MATCH UNORDERED RETURN a.ts, a.key
		QUERY Above PATTERN B b BY key HISTORY B(n > 1) h OVER 40ms WHERE b.n > avg(h.n) RETURN b.key, count(h) AS earlier`)
	var text strings.Builder
	for i := range 500 {
		fmt.Fprintf(&text, `{"type":"A","ts":%d,"key":1,"n":%d}`+"\n"+`{"type":"B","ts":%d,"key":1,"n":%d}`+"\n", 1000+i-i%7*90, i, 1000+i-i%50/49*30, i*i%11)
	}
	s := newSite(t, "", rules)
	s.sameTogether(s.file("events.jsonl", text.String()))
}

func TestGoValuesTravel(t *testing.T) {
	t.Parallel()
	s := newSite(t, "", absolute("../compiler/gopkg/internal/shop/orders.ceq"))
	var text strings.Builder
	for i := range 200 {
		ship := []string{"null", `{"city":"Oslo"}`, `{"city":"Bern","floor":2}`}[i%3]
		fmt.Fprintf(&text, `{"type":"Order","placed_at":"2026-03-01T12:%02d:%02dZ","session":%d,"note":"a@b","customer":"c%d","status":1,"qty":7,`+
			`"price":0.1,"bytes":%d,"place":{"x":%d,"y":1},"ship":%s,"from":"10.0.0.1"}`+"\n", i/60, i%60, i%5, i%7, 10*i, i*i%90, ship)
	}
	s.sameTogether(s.file("orders.jsonl", text.String()), "--param", "max_speed=10")
}

func TestLargeStateAndLargeMatches(t *testing.T) {
	s := newPairSite(t)
	var opening, closing strings.Builder
	for key := range 40 {
		fmt.Fprintf(&opening, `{"type":"A","ts":1,"key":%d,"text":%q}`+"\n", key%2, strings.Repeat(fmt.Sprint(key, " "), key*key*300))
		closing.WriteString(event("B", 2, key))
	}
	s.send("a", opening.String(), "--partitions", "2")
	first := s.start("worker", "--checkpoint-every", "0s")
	check(t, Until(func() bool { return s.holds("IN_a", "in.a.1.1") == 0 })) // only a snapshot holds its events
	first.Kill()
	s.start("worker")
	s.send("a", opening.String()+closing.String(), "--drain")
	s.agree(s.start("tail", "--until-drained"), s.alone(opening.String()+closing.String()))
}

func TestRunClusterAnswersAPipeAndTidiesUp(t *testing.T) {
	for _, flags := range [][]string{nil, {"--live"}} {
		t.Run(fmt.Sprint(flags), func(t *testing.T) {
			s := newPairSite(t)
			temporary := t.TempDir()
			s.Env = append([]string{"TMPDIR=" + temporary}, s.Env...)
			p, pipe := s.piped(append([]string{"run", s.rules[0], "--cluster", "3"}, flags...)...)
			for round := 1; round <= 3; round++ {
				s.feed(pipe, pairs(10*round, 10*round+10))
				s.prints(p, 10*round)
			}
			check(t, p.Process.Signal(syscall.SIGTERM))
			s.exits(p, 1-len(flags), "60 events, 30 matches")
			if left := must(os.ReadDir(temporary)); len(left) > 0 {
				t.Errorf("it leaves %v", left)
			}
		})
	}
}

func TestOnlyAClustersProgramLinksNATSAndNoneItsServer(t *testing.T) {
	s, cache := newPairSite(t), t.TempDir()
	s.Env = []string{"CEPGEN_CACHE=" + cache}
	s.sameTogether(s.file("pair.jsonl", pairs(0, 1)))
	var clients, others int
	for _, path := range must(filepath.Glob(filepath.Join(cache, "*", "program-*"))) {
		switch links := must(buildinfo.ReadFile(path)).String(); {
		case strings.Contains(links, "nats-server"):
			t.Errorf("%s links the server", path)
		case strings.Contains(links, "nats"):
			clients++
		default:
			others++
		}
	}
	if clients == 0 || others == 0 {
		t.Errorf("%d programs link NATS, and %d do not", clients, others)
	}
}

func TestAStandaloneProgramTakesEveryRole(t *testing.T) {
	s := newPairSite(t)
	want, path := s.alone(pairs(0, 20)), filepath.Join(t.TempDir(), "detect")
	check(t, s.Start("build", s.rules[0], "--exe", path, "--cluster").Succeed(0))
	s.start("worker") // which is not standalone
	s.Executable, s.rules, s.Env = path, nil, []string{"PATH="}
	s.send("a", pairs(0, 20), "--drain")
	s.agree(s.start("tail", "--until-drained"), want)
	s.exits(s.start("status"), 0, "drained")
	s.refuses(s.Start("events.jsonl"), "agent.worker.tail.status")
}
