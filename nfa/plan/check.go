package plan

import (
	"errors"
	"fmt"
	"slices"
)

// Check reports the ways in which a plan contradicts itself or its automaton. Any is a fault in
// cepgen, of a kind that would otherwise lose matches in silence.
func (p *Plan) Check() error {
	c := &checker{reached: map[visit]bool{}}
	for _, e := range p.Events {
		c.checkTests(e)
		for _, r := range e.Routes {
			c.checkRoute(r)
		}
		if e.Wake != nil {
			c.checkWake(e)
		}
	}
	for _, f := range p.Families {
		for _, step := range f.Steps {
			c.require(c.reached[visit{f, p.Event(step.Var.Event)}], "no route takes %s to automaton %d", step.Var.Event.Name, f.Number)
		}
	}
	for _, q := range p.Queries {
		c.require(q.AtOnce == (q.Buffer == nil), "the matches of %s have no one way out", q.Query.Name)
		c.require(q.Result.Result == q.Result && q.Result.Buffer == q.Buffer, "%s is reported by code that does not fit it", q.Query.Name)
	}
	return errors.Join(c.faults...)
}

type checker struct {
	reached map[visit]bool
	faults  []error
}

type visit struct {
	family *Family
	event  *Event
}

// require takes the arguments of fmt.Errorf.
func (c *checker) require(holds bool, format string, args ...any) {
	if !holds {
		c.faults = append(c.faults, fmt.Errorf(format, args...))
	}
}

func (c *checker) checkTests(e *Event) {
	computed := map[*Test]bool{}
	for _, t := range e.Tests {
		for _, before := range slices.Concat(t.Given, t.Under) {
			c.require(computed[before], "%s: %s is read before it is computed", e.Event.Name, before)
		}
		computed[t] = t.Under == nil
	}
	for _, filter := range e.Filters {
		tests := e.TestsOf(filter)
		for _, t := range tests {
			c.require(t.Under == nil || slices.Contains(t.Under, tests.Case()), "%s: %s is asked for outside its cases", e.Event.Name, t)
			c.require(!slices.ContainsFunc(t.Given, func(given *Test) bool { return !slices.Contains(tests, given) }),
				"%s: %s is asked for without the tests that it is computed under", e.Event.Name, t)
		}
	}
}

func (c *checker) checkRoute(r *Route) {
	for match := range r.Instant.All {
		c.reached[visit{match.Owners[0].Family, r.Event}] = true
	}
	for reaction := range r.Visits.All {
		f, name := reaction.Family, r.Event.Event.Name
		c.reached[visit{f, r.Event}] = !r.When.IsNever()
		c.require(f.Table == r.Table, "%s goes to automaton %d by another's key table", name, f.Number)
		if len(f.opensKey(r.Event)) > 0 {
			c.require(!r.Probe.Inserts.IsNever() && r.Probe.Frees, "%s starts runs of automaton %d, but its key is not added or not freed", name, f.Number)
		}
	}
}

func (c *checker) checkWake(e *Event) {
	for _, call := range e.Wake.Calls {
		c.checkRoute(call.Route)
		c.require(len(call.Arguments) == len(call.Fields), "%s does not fit the code of automaton %d", e.Event.Name, call.Family.Number)
	}
	for _, v := range e.Wake.Visits {
		f, entry := v.Family, e.Wake.Calls[v.Call]
		model := entry.Family
		c.reached[visit{f, e}] = c.reached[visit{model, entry.Event}] && (v.Filters > 0 || v.Due != WhenFit)
		c.require(model == f.Shape.Model() && v.Filters == len(model.filtersOn(entry.Event.Event)) && f.Strategy == model.Strategy &&
			len(f.Steps) == len(model.Steps) && len(f.Stored) == len(model.Stored) && f.Queries[0].Buffer == model.Queries[0].Buffer,
			"automaton %d does not fit the code of automaton %d", f.Number, model.Number)
	}
}
