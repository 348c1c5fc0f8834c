//go:build long && unix

package clustertest

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cepgen/cepgen/internal/random"
)

// workload is rules with input for several agents, and the matches that one process finds.
type workload struct {
	name, rules string
	agents      []string
	inputs      [][]string // the arguments that name each agent's
	flags       []string
	want        string
	status      int // of that process, which late events make 1
}

const workloadEvents = 300_000

var workloads = map[string]*workload{}

func prepared(t *testing.T, name, rulesPath string, fill func(*workload)) *workload {
	if workloads[name] == nil {
		w := &workload{name: name, rules: absolute(rulesPath), flags: []string{"--drain"}}
		fill(w)
		alone := built.Start(slices.Concat([]string{"run", w.rules}, slices.Concat(w.inputs...), w.flags)...)
		check(t, alone.Succeed(1))
		if w.want = alone.Out.String(); strings.Count(w.want, "\n") < 1000 {
			t.Fatalf("too few matches: %s", alone)
		}
		w.status = alone.ProcessState.ExitCode()
		workloads[name] = w
	}
	return workloads[name]
}

// theft is the example of that name, with an agent for each input, and many equal times.
func theft(t *testing.T) *workload {
	return prepared(t, "theft", "../../examples/theft/rules.ceq", func(w *workload) {
		dice := rand.New(rand.NewPCG(1, 1))
		tags := []string{"failure", "login", "reset", "transfer", "purchase"}
		files := make([]strings.Builder, len(tags))
		for i := range workloadEvents {
			kind := []int{0, 0, 0, 0, 1, 1, 2, 2, 3, 4}[dice.IntN(10)]
			at := time.Unix(1_772_000_000+int64(i/20), 0).UTC().Format(time.RFC3339)
			fmt.Fprintf(&files[kind], "<%s><user>u%d</user><time>%s</time></%[1]s>\n", tags[kind], dice.IntN(100), at)
		}
		for i, tag := range tags {
			w.agents = append(w.agents, tag+"s")
			w.inputs = append(w.inputs, []string{"--in", tag + "s=" + write(t, tag+"s.xml", files[i].String())})
		}
		slices.Reverse(w.agents) // the order of the `in` statements decides ties, not that of the agents
		slices.Reverse(w.inputs)
	})
}

// shop has events out of order, some of them too late.
func shop(t *testing.T) *workload {
	return prepared(t, "shop", "testdata/shop.ceq", func(w *workload) {
		dice := rand.New(rand.NewPCG(2, 1))
		files := make([]strings.Builder, 3)
		for i := range workloadEvents {
			fmt.Fprintf(&files[dice.IntN(len(files))], `{"type":%q,"ts":%d,"id":%d,"user":"u%d","host":%d,"ok":%t,"total":%d}`+"\n",
				[]string{"Login", "Order", "Pay"}[dice.IntN(3)], 10*(i/5-dice.IntN(5)), i, dice.IntN(300), dice.IntN(40), dice.IntN(2) == 0, dice.IntN(100))
		}
		w.flags = append(w.flags, "--lateness", "30ms")
		for i := range files {
			w.agents = append(w.agents, fmt.Sprintf("web%d.example.org", i))
			w.inputs = append(w.inputs, []string{write(t, fmt.Sprintf("shop%d.jsonl", i), files[i].String())})
		}
	})
}

// drawn is random queries that read each other under changing keys.
func drawn(t *testing.T, seed uint64) *workload {
	name, dice := fmt.Sprint("random", seed), rand.New(rand.NewPCG(seed, 4))
	rules := filepath.Join(built.Dir, write(t, name+".ceq", random.Source{}.Text()+chains(dice)))
	return prepared(t, name, rules, func(w *workload) {
		files := make([]strings.Builder, 3)
		for i := range workloadEvents / 2 {
			kind, second := dice.IntN(3), int64(1_772_000_000+i/8)
			ts := []string{strconv.Quote(time.Unix(second, 0).UTC().Format(time.RFC3339)), fmt.Sprint(1000 * second), fmt.Sprint(second)}[kind]
			fmt.Fprintf(&files[dice.IntN(len(files))], `{"type":"%c","ts":%s,"id":%d,"k":%d,"v":%d,"s":%q,"w":0,"f":0,"ok":true,"addr":"::1"}`+"\n",
				'A'+kind, ts, i, dice.IntN(12), dice.IntN(6), []string{"ann", "Ann", "bob", "cyd", "dee", "DEE", "eve"}[dice.IntN(7)])
		}
		for i := range files {
			w.agents = append(w.agents, fmt.Sprint("a", i))
			w.inputs = append(w.inputs, []string{write(t, fmt.Sprintf("%s-%d.jsonl", name, i), files[i].String())})
		}
	})
}

func (s *site) startAgent(w *workload, i int) *Process {
	return s.start("agent", slices.Concat([]string{"--name", w.agents[i], "--agents", strings.Join(w.agents, ",")}, w.inputs[i], w.flags)...)
}
