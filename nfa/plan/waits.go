package plan

// Under a flood a key has thousands of runs, and an event must not visit them all. Where each way on
// either moves a run for good or has a condition that is a lookup, the runs go on a waitlist (see
// runtime/waitlist.go), and an event visits only those that it finds. Where some way keeps the same
// runs waiting however often they are visited, a list would only add to the cost, and the plan says why.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
)

const (
	mostWays   = 16 // with more, saying what a run waits for costs more than visiting it
	mostRounds = 16 // a repetition with more is as good as unbounded
)

// Waitlist is what the runs of a family, or of one stage, wait for.
type Waitlist struct {
	Awaits map[*nfa.Place][]Await
	ways   []*Way
}

// Way is a step or a gap.
type Way struct {
	Number int
	Lookup *Lookup // or nil
	// Plain says that some runs wait for any event that fits its filter.
	Plain  bool
	filter *nfa.Filter
}

// Await is a way on from a place, by an edge or into a gap.
type Await struct {
	Way   *Way
	Try   *Try // or else Watch
	Watch Watch
	// Plain says that the way's lookup does not apply here.
	Plain bool
}

// Search is how an event finds runs on a waitlist.
type Search struct {
	List *Waitlist
	Ways []Branch[*Way]
}

func (w *Waitlist) way(filter *nfa.Filter, lookup *Lookup) *Way {
	for _, way := range w.ways {
		if way.filter == filter {
			return way
		}
	}
	w.ways = append(w.ways, &Way{Number: len(w.ways), Lookup: lookup, filter: filter})
	return w.ways[len(w.ways)-1]
}

// addWays lists some edges and gaps of a place. It returns what stands in the way, if anything.
func (f *Family) addWays(w *Waitlist, p *nfa.Place, edges []*nfa.Edge, watches []nfa.Watch, by sides) (obstacle string) {
	add := func(a Await, name string, conds []*nfa.Cond) {
		l := a.Way.Lookup
		if a.Plain = l == nil || !slices.Contains(conds, l.Cond); a.Plain && len(conds) > 0 {
			obstacle = fmt.Sprintf("no condition on %s compares the event with one stored value", name)
		}
		a.Way.Plain = a.Way.Plain || a.Plain || len(l.Cond.Awaits) > 0
		w.Awaits[p] = append(w.Awaits[p], a)
	}
	for _, edge := range edges {
		step := edge.To
		way := w.way(step.Filter, by.best(step.Conds))
		if add(Await{Way: way, Try: f.tryOf(edge)}, step.Var.Name, edge.Conds()); way.Lookup == nil && f.keepsWaiting(edge) {
			obstacle = fmt.Sprintf("each run takes every %s", step.Var.Name)
		}
	}
	for _, watch := range watches {
		gap := watch.Gap
		if add(Await{Way: w.way(gap.Filter, by.best(gap.Conds)), Watch: f.watchOf(watch)}, gap.Var.Name, gap.Conds); len(gap.Deferred) > 0 {
			obstacle = fmt.Sprintf("each run keeps every %s, since a condition on it names the next step", gap.Var.Name)
		}
	}
	if len(w.ways) > mostWays {
		return "the runs can go on in too many ways"
	}
	return obstacle
}

// keepsWaiting reports whether a run that takes an edge may go on waiting for it without end.
func (f *Family) keepsWaiting(edge *nfa.Edge) bool {
	if round := edge.Round; round != nil && (round.Max == ir.Unbounded || round.Max > mostRounds) {
		return true
	}
	return edge.Round == nil && f.goesBack(edge) || edge.To.Any || f.Selection == ir.MatchAny
}

func (w *Waitlist) search(s scope) *Search {
	search := &Search{List: w}
	for _, way := range w.ways {
		if way.filter.Event == s.Input.Event {
			branch := on(s.repeated(), way.filter, way)
			for _, t := range slices.Concat(branch.When.Any...) {
				t.searched = true
			}
			search.Ways = append(search.Ways, branch)
		}
	}
	return search
}

// waitlist returns the one list of a family whose runs are advanced one by one, or nil.
func (f *Family) waitlist() *Waitlist {
	if len(f.Waitlists) > 0 || len(f.Cliffs) > 0 || f.Traced {
		return firstOrNil(f.Waitlists)
	}
	w, obstacle := &Waitlist{Awaits: map[*nfa.Place][]Await{}}, ""
	for _, p := range f.Root.Places[1:] {
		if len(w.ways) <= mostWays {
			obstacle = cmp.Or(f.addWays(w, p, p.AllEdges(), p.Watches, runAndEvent), obstacle)
		}
	}
	switch {
	case f.Selection == ir.MatchStrict && (obstacle == "" || len(w.ways) == 0):
		return nil // the runs are few, since each ends or moves on with every event
	case f.Selection == ir.MatchStrict:
		obstacle = "under MATCH STRICT each run must use the event"
	case f.Chronicle && f.Members[0].Query.Context != ir.Chronicle:
		return nil // the one run of a period takes every event
	case f.Chronicle:
		obstacle = "under CHRONICLE runs are tried in turn, up to the one that takes the event"
	}
	if obstacle != "" {
		f.addCliff(obstacle)
		return nil
	}
	if len(w.ways) > 0 {
		f.Waitlists = append(f.Waitlists, w)
	}
	return firstOrNil(f.Waitlists)
}

func firstOrNil(lists []*Waitlist) *Waitlist {
	if len(lists) == 0 {
		return nil
	}
	return lists[0]
}

func (f *Family) addCliff(why string) {
	if !slices.Contains(f.Cliffs, why) {
		f.Cliffs = append(f.Cliffs, why)
	}
}

// searchStage returns how an event finds the runs of a stage that it may end, or nil if it visits all.
func (f queue) searchStage(s scope, st *nfa.Stage, leaves []*nfa.Edge, watches []nfa.Watch) *Search {
	if f.Selection == ir.MatchStrict && st.Loop == nil || !slices.ContainsFunc(leaves, func(e *nfa.Edge) bool { return len(e.To.Conds) > 0 }) &&
		!slices.ContainsFunc(watches, func(w nfa.Watch) bool { return len(w.Gap.Conds) > 0 }) {
		return nil // every run that is visited ends
	}
	by := runAndEvent
	by.stored = func(e ir.Expr) bool {
		return runAndEvent.stored(e) && (st.Loop == nil || !readsVar(e, st.Place.Step.Var))
	}
	w := &Waitlist{Awaits: map[*nfa.Place][]Await{}}
	if obstacle := f.addWays(w, st.Place, leaves, watches, by); obstacle != "" {
		f.addCliff(obstacle)
		return nil
	}
	f.Waitlists = append(f.Waitlists, w)
	return w.search(s)
}

// readsVar reports whether e may read what a variable's steps update.
func readsVar(e ir.Expr, v *ir.Var) (reads bool) {
	ir.Inspect(e, func(e ir.Expr) {
		if read, ok := e.(*nfa.Read); ok {
			for _, slot := range append([]*nfa.Slot{read.Slot, read.Seen}, read.Running...) {
				reads = reads || slot != nil && (slot.Var == v || slot.Event == v.Event)
			}
		}
	})
	return reads
}

// findLookup lets a leading NOT look up the events that could block a new run, where its conditions
// compare them with the run's first.
func (f *Family) findLookup(l *Lookback) {
	starts := f.Start().AllEdges()
	elsewhere := func(p *nfa.Place) bool {
		return slices.ContainsFunc(p.Watches, func(w nfa.Watch) bool { return w.Gap == l.Gap })
	}
	if !l.Events || f.Traced {
		return
	}
	if len(starts) == 1 && len(l.Conds) == 0 && !slices.ContainsFunc(f.Root.Places[1:], elsewhere) {
		l.First = starts[0].To.Var
		l.Lookup = sides{
			stored: func(e ir.Expr) bool { return readsOf(e) == reads{event: true} },
			probe: func(e ir.Expr) bool {
				r := readsOf(e)
				return !r.event && !r.run && !r.calls
			},
		}.best(l.Deferred)
	}
	onlyFirst := func(c *nfa.Cond) (only bool) {
		only = len(c.Awaits) == 0
		ir.Inspect(c.Expr, func(e ir.Expr) {
			if read, ok := e.(*nfa.Read); ok {
				ref, _ := read.Source.(*ir.FieldRef)
				only = only && ref != nil && ref.Ahead && ref.Var == l.First
			}
		})
		return only
	}
	if l.Lookup == nil || !every(l.Deferred, onlyFirst) {
		l.Lookup, l.Obstacle = nil, fmt.Sprintf("each new run is compared with every earlier %s", l.Var.Name)
	}
}
