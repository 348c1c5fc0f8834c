package gentest

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/gentest/drive"
	"github.com/cepgen/cepgen/internal/oracle"
	"github.com/cepgen/cepgen/internal/random"
	"github.com/cepgen/cepgen/internal/script"
	"github.com/cepgen/cepgen/nfa"
)

// trial is one way to build a seed's queries, with the streams to play and what they must give.
type trial struct {
	patience int // how many more budgets the evaluator may spend on a stream
	seed     uint64
	source   random.Source
	options  nfa.Options
	traces   string // the name of a query to build as for --why
	program  *ir.Program
	larger   *ir.Program // if set, a program with more queries, whose snapshots this one restores
	scripts  []script.Script
	want     [][]script.Line
}

// prepare compiles the source and asks the evaluator. It cuts short the streams that take too much
// work, and counts them.
func (tr *trial) prepare() (cut int, err error) {
	if tr.program, err = tr.source.Compile(); err != nil {
		return 0, err
	}
	if i := slices.IndexFunc(tr.program.Queries, func(q *ir.Query) bool { return q.Name == tr.traces }); i >= 0 {
		tr.options.Traced = tr.program.Queries[i]
	}
	tr.scripts, tr.want = slices.Clone(tr.scripts), nil
	budget := budget
	if random.KindOf(tr.seed) == random.Burst {
		budget = burstBudget
	}
	for i := range tr.scripts {
		s := &tr.scripts[i]
		s.Settle = !slices.ContainsFunc(tr.program.Queries, outlastsTime)
		lines, err := oracle.Play(tr.program, *s, budget*(1+tr.patience))
		if errors.Is(err, oracle.ErrBudget) {
			cut++
		}
		for errors.Is(err, oracle.ErrBudget) {
			s.Calls = append(slices.Clip(s.Calls[:lines[len(lines)-1].Call*3/4]), script.Call{Method: script.Drain})
			lines, err = oracle.Play(tr.program, *s, budget*(1+tr.patience))
		}
		if err != nil {
			return 0, err
		}
		tr.want = append(tr.want, lines)
	}
	return cut, nil
}

func outlastsTime(q *ir.Query) bool {
	counted := func(h *ir.History) bool { return h.Events > 0 }
	return q.Window == ir.Forever || q.SuppressUntil != nil || slices.ContainsFunc(q.Histories, counted)
}

// builds lists the trial's own build, and then the one that it trades snapshots with.
func (tr trial) builds() [2]Unit {
	own := Unit{tr.program, tr.options}
	switch {
	case tr.larger != nil:
		return [2]Unit{own, {Program: tr.larger}}
	case tr.options.Plain || tr.traces != "": // its runs are kept under other keys
		return [2]Unit{own, own}
	}
	return [2]Unit{own, {Program: tr.program}}
}

// job begins a script that has restarts in the other build. Units says where the builds are in the binary.
func (tr trial) job(s script.Script, units [2]int) drive.Job {
	own, other := units[0], units[1]
	// Limits are checked after each call. In a batch, the count of events tells which call a match belongs to,
	// but an unordered query matches an event that is out of its turn before that is counted.
	batched := tr.seed%2 == 1 && !limited(s) && (!hasUnordered(tr.program) || inTurn(tr.program, s))
	switch {
	case !slices.ContainsFunc(s.Calls, func(c script.Call) bool { return c.Method == script.Restart }), limited(s):
		return drive.Job{Matcher: own, Script: s, Batched: batched}
	case tr.larger != nil:
		return drive.Job{Matcher: other, Relay: []int{own}, Script: s, Batched: batched}
	}
	return drive.Job{Matcher: other, Relay: []int{own, other, own}, Script: s, Batched: batched, CarryOver: len(s.Calls)%2 == 0}
}

func limited(s script.Script) bool { return s.MaxRunsPerKey+s.MaxRuns+s.MaxHeld > 0 }

func hasUnordered(p *ir.Program) bool {
	return slices.ContainsFunc(p.Queries, func(q *ir.Query) bool { return q.Unordered })
}

// inTurn reports whether no event of a script is held or late.
func inTurn(p *ir.Program, s script.Script) bool {
	clock := int64(math.MinInt64)
	for _, c := range s.Calls {
		switch c.Method {
		case script.AdvanceTo:
			clock = max(clock, c.Time)
		case script.Push:
			e, err := oracle.ParseEvent(p, c.Event, c.Fields)
			if err != nil || e.Time() < clock {
				return false
			}
			clock = e.Time()
		}
	}
	return s.Lateness == 0
}

// ownLines leaves out what a larger program adds: other queries' matches, and their share of the counts.
// Beside an unordered query, the others also decide which events are late.
func (tr trial) ownLines(lines []script.Line) []script.Line {
	if tr.larger == nil || !strings.HasPrefix(lines[len(lines)-1].Text, "events=") {
		return lines
	}
	lines = slices.DeleteFunc(slices.Clone(lines), func(l script.Line) bool {
		return l.Text == script.Late && hasUnordered(tr.larger) ||
			l.Query != "" && !slices.ContainsFunc(tr.program.Queries, func(q *ir.Query) bool { return q.Name == l.Query })
	})
	lines[len(lines)-1].Text = "the end"
	return lines
}

// judge compares what a script gave. One with low limits may reach them, so long as the matcher says so.
func (f *failure) judge(s script.Script, got, want []script.Line) (failed bool) {
	got, want = f.trial.ownLines(got), f.trial.ownLines(want)
	if slices.Equal(got, want) || limited(s) && got[0].Text == script.Limited {
		return false
	}
	f.script, f.got, f.want = s, got, want
	return true
}

// failures builds the trials into one binary, and returns the first mismatch of each.
func failures(t *testing.T, trials []trial, vet bool) []failure {
	var units []Unit
	var seeds []uint64
	var jobs []drive.Job
	outcomes := make([]failure, len(trials))
	for i, tr := range trials {
		outcomes[i].trial = tr
		for j, u := range tr.builds() {
			if !slices.Contains(units, u) {
				units, seeds = append(units, u), append(seeds, tr.seed)
			}
			outcomes[i].units[j] = slices.Index(units, u)
		}
		for _, s := range tr.scripts {
			jobs = append(jobs, tr.job(s, outcomes[i].units))
		}
	}
	binary, err := Build(t.TempDir(), units)
	var complaints map[int]error
	if err == nil && vet {
		complaints, err = binary.Vet()
	}
	if err != nil {
		t.Fatal(err)
	}
	for i, complaint := range complaints {
		t.Errorf("-seed %d -seeds 1: go vet: %v", seeds[i], complaint)
	}
	got, err := binary.Run(jobs)
	if err != nil {
		t.Fatal(err)
	}
	var failed []failure
	for _, f := range outcomes {
		f.binary = binary
		for j, s := range f.trial.scripts {
			if f.judge(s, got[j], f.trial.want[j]) {
				failed = append(failed, f)
				break
			}
		}
		got = got[len(f.trial.scripts):]
	}
	return failed
}

// relay plays the trial's scripts, whose queries must all match and get one strategy. Each relay lists the builds
// that take over at restarts: 0 is the usual one, 1 is plain, and 2 is large.
func (tr trial) relay(t *testing.T, strategy *nfa.Strategy, relays [][]int) *Binary {
	if cut, err := tr.prepare(); err != nil || cut > 0 {
		t.Fatalf("%d streams were cut short: %v", cut, err)
	}
	for _, q := range tr.program.Queries {
		if !slices.ContainsFunc(slices.Concat(tr.want...), func(l script.Line) bool { return l.Query == q.Name }) {
			t.Errorf("no match: %s", q.Text)
		}
	}
	for _, f := range nfa.Build(tr.program, nfa.Options{}).Families {
		if f.Strategy != strategy {
			t.Errorf("%s is no %s: %s", f.Members[0].Query.Name, strategy, f.Why)
		}
	}
	binary, err := Build(t.TempDir(), []Unit{{Program: tr.program}, {tr.program, nfa.Options{Plain: true}}, {tr.program, nfa.Options{Large: true}}})
	if err != nil {
		t.Fatal(err)
	}
	for _, relay := range relays {
		var jobs []drive.Job
		for _, s := range tr.scripts {
			jobs = append(jobs, drive.Job{Matcher: relay[0], Relay: relay[1:], Script: s, CarryOver: len(s.Calls)%2 == 0})
		}
		got, err := binary.Run(jobs)
		if err != nil {
			t.Fatal(err)
		}
		for seed, want := range tr.want {
			for i, line := range got[seed] {
				if i >= len(want) || line != want[i] {
					t.Fatalf("builds %v, seed %d:\n got %v\nwant %v", relay, seed, line, want[min(i, len(want)-1)])
				}
			}
		}
	}
	return binary
}
