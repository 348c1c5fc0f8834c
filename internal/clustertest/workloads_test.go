//go:build long && unix

package clustertest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

// workload is rules with input for several agents, and the matches that one process finds.
type workload struct {
	name, rules string
	agents      []string
	inputs      [][]string // the arguments that name each agent's
	flags       []string
	want        string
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

func (s *site) startAgent(w *workload, i int) *Process {
	return s.start("agent", slices.Concat([]string{"--name", w.agents[i], "--agents", strings.Join(w.agents, ",")}, w.inputs[i], w.flags)...)
}
