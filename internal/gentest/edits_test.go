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

var editSeeds = flag.Int("edits", 3, "how many seeds TestRandomEdits tries, from -seed on")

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
		for _, seed := range batch {
			builds := []nfa.Options{{}, {}, {}, {Large: true}, {}, {Unshared: true}, {}}
			name := fmt.Sprintf("-seed %d -edits 1", seed-1)
			trials = append(trials, newEditTrial(t, name, random.NewEdit(seed, *streams), builds[seed%7], builds[seed/7%7]))
		}
		playEdits(t, trials, &n)
	}
	if t.Logf("%+v", n); n.carriedMatches == 0 || n.emptied > n.compared {
		t.Error("too few edited queries kept their runs")
	}
}

// chosenEdits are those that chance seldom makes. <<old => new>> is a condition, [[old => new]] a clause, and {{old => new}} columns.
var chosenEdits = []string{
	// Runs that may not fit the new strategy.
	"A a ; B b ; C c BY k WITHIN 9s WHERE <<b.v > a.v => b.v > 0>> CONTEXT RECENT RETURN a.id",
	"A a+ ; B b ; D d BY k WITHIN 30s WHERE <<a.v >= prev(a.v) => a.v >= 0>> RETURN list(a.id) AS ids, a.w",
	"C a ; B b{2,} ; A c WITHIN 8s WHERE <<b.k = a.k => b.k >= 0>> AND <<c.k = a.k => c.k >= 0>> RETURN a.id, count(DISTINCT b.v) AS n",
	"D a ; A b+ BY k WITHIN 9s WHERE <<b.v > a.v => b.v > 1>> HAVING count(b) > 2 AND max(b.f) > 1 RETURN a.id, b.id AS last",
	"B(<<v > 1 => v > 3>>) a+ ; B(v < 3) b ; C c BY k WITHIN 30s RETURN list(a.id) AS ids, b.id",
	"D(v > 1) a{2,4} ; B(v > 2) b BY k WITHIN 30s RETURN list(a.id) AS ids",
	"D(<<v > 3 => v > 1>>) a{2,4} ; C(v > 2) c BY k WITHIN 30s RETURN sum(a.v) AS total",
	"C(v > 0) a ; A b ; B c BY k WITHIN 9s [[CONTEXT CHRONICLE => ]] RETURN a.id",
	// Keys that WHERE implies.
	"A a ; B b ; C c WITHIN 9s WHERE <<b.v >= 0 => b.n = a.n>> AND <<c.v >= 0 => c.n = a.n>> RETURN a.id, a.n",
	"B a ; B b WITHIN 9s WHERE <<b.s = a.s => b.s >= a.s>> RETURN a.id, b.id AS other",
	"C a ; NOT D b WITHIN 5s WHERE <<b.s = a.s => b.k = a.k>> RETURN a.id, a.k{{ => , a.s}}",
	// Values that the runs hold in another form.
	"A s ; B b ; C c BY s, k WITHIN 9s RETURN b.t, b.id{{ => , b.s, b.k}}",
	"B {{a => z}} ; A b BY t WITHIN 9s RETURN {{a.id => z.id, z.ts, z.t}}",
	"A s ; D b ; C c BY s WITHIN 9s RETURN b.t, b.id, b.f{{, b.due => }}",
	"C a+ ; TIMEOUT BY s [[WITHIN 9s => WITHIN 3s]] RETURN list(a.id) AS ids{{ => , a.s, first(a.s) AS opening, first(a.ts) AS since}}",
	"B a+ BY s WITHIN 9s HAVING <<median(a.w) > 60 => median(a.w) > 30>> RETURN count(a) AS n{{ => , a.id}}",
	"A a AND D b+ BY k WITHIN 9s WHERE <<a.id >= 0 => a.v < b.v>> RETURN a.v, b.v AS other",
	"D a ; A b? ; B c ; C d BY k WITHIN 9s RETURN count(b) AS n, sum(b.v) AS total{{ => , b.k, avg(b.v) AS mean}}",
	"NOT B n ; C a BY k [[WITHIN 6s => WITHIN 3s]] WHERE <<n.v > a.v => n.v > 1>> RETURN a.id",
	"D a BY k HISTORY A h OVER [[5 EVENTS => 2 EVENTS]] RETURN {{sum(h.v) AS x, max(h.w) AS y => min(h.w) AS x, list(h.v) AS y}}",
}

func TestChosenEdits(t *testing.T) {
	var n editTally
	edit := random.WrittenEdit(chosenEdits, 10**streams)
	fast := newEditTrial(t, "chosen", edit, nfa.Options{}, nfa.Options{})
	general := fast
	for _, c := range edits.Compare(nfa.Build(fast.old.Program, nfa.Options{}), nfa.Build(fast.now.Program, nfa.Options{})) {
		if c.Outcome == edits.MayKeep {
			general.now.Options.General += c.Query + ","
		}
	}
	if got := general.now.Options.General; got != "Q0,Q1,Q2,Q3,Q4,Q6,Q7," {
		t.Errorf("the edits whose outcome depends on the runs are those of %s", got)
	}
	playEdits(t, []editTrial{fast, general}, &n)
	if t.Logf("%+v", n); n.emptied > 0 || n.misfits == 0 || n.fits == 0 {
		t.Error("each edit must keep some runs, and only those that depend on the runs may refuse others")
	}
}

// A query that is unchanged may need more of its runs once another reads it. Its overdue matches must reach that one in order.
func TestNewReader(t *testing.T) {
	const absence = "QUERY Q0 PATTERN A a ; NOT B b BY k WITHIN %s RETURN a.id\n"
	const reader = "QUERY Q1 PATTERN C c ; Q0 q BY k WITHIN 1m RETURN q.k, q.end - c.ts AS after\n"
	var units []Unit
	for _, text := range []string{fmt.Sprintf(absence, "20s"), fmt.Sprintf(absence, "20s") + reader, fmt.Sprintf(absence, "2s") + reader} {
		p, err := Compile("q.ceq", "EVENT A { ts time, k int, id int }\nEVENT B { ts time, k int }\nEVENT C { ts time, k int }\n"+text)
		if err != nil {
			t.Fatal(err)
		}
		units = append(units, Unit{Program: p})
	}
	push := func(event string, second int64) script.Call {
		return script.Call{Method: script.Push, Event: event, Fields: map[string]string{"ts": fmt.Sprint(second * 1e9), "k": "7", "id": "1"}}
	}
	restart, drain := script.Call{Method: script.Restart}, script.Call{Method: script.Drain}
	binary, err := Build(t.TempDir(), units)
	if err != nil {
		t.Fatal(err)
	}
	got, err := binary.Run([]drive.Job{
		{Relay: []int{1}, Script: script.Script{Calls: []script.Call{push("A", 0), restart, push("C", 10), drain}}},
		{Matcher: 1, Relay: []int{2}, CarryOver: true, Script: script.Script{Calls: []script.Call{push("A", 0), push("C", 10), restart, drain}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"[3: Q0 {@0s @20s 1} 3: Q1 {@10s @20s 7 10000000000}]", "[3: Q0 {@0s @2s 1} 3: Q1 {@10s @10s 7 -8000000000}]"} {
		if lines := fmt.Sprint(got[i][:len(got[i])-1]); lines != want {
			t.Errorf("got %v, want %s", got[i], want)
		}
	}
}

// editTally counts edited queries, once for each stream. Fits and misfits are of those whose outcome depends on the runs.
type editTally struct{ compared, emptied, fits, misfits, carriedMatches int }

type editTrial struct {
	random.Edit
	name     string
	old, now Unit
	both     *ir.Program
}

func newEditTrial(t *testing.T, name string, edit random.Edit, old, now nfa.Options) editTrial {
	compile := func(s random.Source) *ir.Program {
		p, err := s.Compile()
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		return p
	}
	tr := editTrial{edit, name, Unit{compile(edit.Old), old}, Unit{compile(edit.Now), now}, compile(edit.Both)}
	for i := range tr.Scripts {
		tr.Scripts[i].Settle = !slices.ContainsFunc(slices.Concat(tr.old.Program.Queries, tr.now.Program.Queries), outlastsTime)
	}
	return tr
}

func playEdits(t *testing.T, trials []editTrial, n *editTally) {
	var units []Unit
	var jobs []drive.Job
	old := 0
	for _, tr := range trials {
		if len(units) == 0 || units[old].Program != tr.old.Program {
			old, units = len(units), append(units, tr.old)
		}
		for _, s := range tr.Scripts {
			jobs = append(jobs, drive.Job{Matcher: old, Relay: []int{len(units)}, Script: s, CarryOver: true})
		}
		units = append(units, tr.now)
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
		tr.judge(t, got[:len(tr.Scripts)], n)
		got = got[len(tr.Scripts):]
	}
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
			t.Errorf("%s, stream %d: %s", tr.name, i, last)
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
					t.Errorf("%s, stream %d, restart %d: %v\n%v%v%s", tr.name, i, restart, change, tr.Old.Queries[j], tr.Now.Queries[j], what)
				}
				failed[change.Query] = true
			}
			switch {
			case !emptied(tr.Now.Queries[j]) && change.Outcome == edits.MayKeep:
				n.fits++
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
