//go:build long

package gentest

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/edits"
	"github.com/cepgen/cepgen/internal/gentest/drive"
	"github.com/cepgen/cepgen/internal/oracle"
	"github.com/cepgen/cepgen/internal/random"
	"github.com/cepgen/cepgen/internal/script"
	"github.com/cepgen/cepgen/nfa"
)

var editSeeds = flag.Int("edits", 4, "how many seeds TestRandomEdits tries, from -seed on")

// TestRandomEdits restores the state of random queries into edited ones. Those that keep their runs must go on as
// the plain evaluator does when a parameter switches their conditions, and package edits must have foreseen the rest.
func TestRandomEdits(t *testing.T) {
	var seeds []uint64
	for seed := *firstSeed + 1; len(seeds) < *editSeeds; seed++ {
		if kind := random.KindOf(seed); *onlyKind == string(kind) || *onlyKind == "" && kind != random.Crowd && kind != random.Many && kind != random.Burst {
			seeds = append(seeds, seed)
		}
	}
	var n editTally
	for batch := range slices.Chunk(seeds, seedsPerBinary/2) {
		var trials []editTrial
		var units []Unit
		var jobs []drive.Job
		for _, seed := range batch {
			tr := newEditTrial(t, seed)
			for _, s := range tr.Scripts {
				jobs = append(jobs, drive.Job{Matcher: len(units), Relay: []int{len(units) + 1}, Script: s, CarryOver: true})
			}
			trials, units = append(trials, tr), append(units, tr.old, tr.now)
		}
		binary, err := Build(t.TempDir(), units)
		if err != nil {
			t.Fatal(err)
		}
		got, err := binary.Run(jobs)
		if err != nil {
			t.Fatal(err)
		}
		for _, tr := range trials {
			tr.judge(t, got[:len(tr.Scripts)], &n)
			got = got[len(tr.Scripts):]
		}
	}
	if t.Logf("%+v", n); n.carriedMatches == 0 || n.emptied > n.compared {
		t.Error("too few edited queries kept their runs")
	}
}

// editTally counts edited queries, once for each stream.
type editTally struct{ compared, emptied, misfits, carriedMatches int }

type editTrial struct {
	random.Edit
	seed     uint64
	old, now Unit
	both     *ir.Program
}

func newEditTrial(t *testing.T, seed uint64) editTrial {
	compile := func(s random.Source) *ir.Program {
		p, err := s.Compile()
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		return p
	}
	tr := editTrial{Edit: random.NewEdit(seed, *streams), seed: seed}
	builds := []nfa.Options{{}, {}, {}, {Large: true}, {}, {Unshared: true}, {}}
	tr.old, tr.now = Unit{compile(tr.Old), builds[seed%7]}, Unit{compile(tr.Now), builds[seed/7%7]}
	tr.both = compile(tr.Both)
	for i := range tr.Scripts {
		tr.Scripts[i].Settle = !slices.ContainsFunc(slices.Concat(tr.old.Program.Queries, tr.now.Program.Queries), outlastsTime)
	}
	return tr
}

func (tr editTrial) judge(t *testing.T, results [][]script.Line, n *editTally) {
	old, now := nfa.Build(tr.old.Program, tr.old.Options), nfa.Build(tr.now.Program, tr.now.Options)
	changes, alone := edits.Compare(old, now), nfa.Build(tr.old.Program, nfa.Options{Unshared: true})
	failed := map[string]bool{}
	for i, s := range tr.Scripts {
		got := results[i]
		if last := got[len(got)-1].Text; last == script.Limited {
			continue
		} else if !strings.HasPrefix(last, "events=") {
			t.Errorf("-seed %d -edits 1, stream %d: %s", tr.seed-1, i, last)
			return
		}
		want, err := oracle.PlayEdit(tr.both, tr.now.Program, s, 4*budget)
		restart := slices.IndexFunc(s.Calls, func(c script.Call) bool { return c.Method == script.Restart })
		emptied := func(q random.Query) bool {
			return slices.Contains(got, script.Line{Call: restart, Text: script.Dropped(q.Name)})
		}
		for j, change := range changes {
			fail := func(what string) {
				if !failed[change.Query] {
					t.Errorf("-seed %d -edits 1, stream %d, restart %d: %v\n%v%v%s", tr.seed-1, i, restart, change, tr.Old.Queries[j], tr.Now.Queries[j], what)
				}
				failed[change.Query] = true
			}
			switch {
			case !emptied(tr.Now.Queries[j]):
			case change.Outcome == edits.MayKeep:
				n.misfits++
			case change.Outcome == edits.Keeps || change.Outcome == edits.Unchanged:
				fail("it lost its runs")
			default:
				n.emptied++
			}
			read := tr.Now.Only(change.Query).Queries
			if err != nil || slices.ContainsFunc(read, func(q random.Query) bool {
				k := slices.IndexFunc(changes, func(c edits.Change) bool { return c.Query == q.Name })
				return emptied(q) || heldLess(alone.Members[k], now.Members[k])
			}) {
				continue
			}
			after := func(lines []script.Line) []script.Line {
				return slices.DeleteFunc(slices.Clone(lines), func(l script.Line) bool { return l.Query != change.Query || l.Call < restart })
			}
			if diff := cmp.Diff(fmt.Sprint(after(want)), fmt.Sprint(after(got))); diff != "" {
				fail(diff)
			}
			if change.Outcome != edits.Unchanged {
				n.compared++
				n.carriedMatches += len(after(got))
			}
		}
	}
}

// heldLess reports whether an old query may rightly have let go of something that it would have kept, had a
// parameter stood for the edit. docs/snapshots.md lists these cases.
func heldLess(old, now *nfa.Member) bool {
	was, is := old.Outline(), now.Outline()
	deciding := func(m *nfa.Member) (names []string) {
		for _, s := range m.Meaning().Slots {
			if s.Slot.Decides {
				names = append(names, s.Name)
			}
		}
		return names
	}
	merged := old.Family.Strategy == nfa.Threads && old.Query.Selection != ir.MatchAny &&
		slices.ContainsFunc(deciding(now), func(name string) bool { return !slices.Contains(deciding(old), name) })
	return merged || old.RunContext != old.Query.Context && now.RunContext == now.Query.Context ||
		strings.Contains(was, "\npart,before") && now.Query.Window > old.Query.Window ||
		strings.Count(is, "\nblockers") > strings.Count(was, "\nblockers")
}
