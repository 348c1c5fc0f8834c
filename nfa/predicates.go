package nfa

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Input is an event type, with what the queries ask of each event by itself.
type Input struct {
	Event      *ir.Event
	Predicates []*Predicate
	Filters    []*Filter
	// Kept are the fields that runs read from stored events; with none, no event is stored.
	Kept   []*ir.Field
	Stored bool

	predicates map[predicateKey]*Predicate
}

// Predicate is a condition on one event. All the steps that ask for it share it.
type Predicate struct {
	Expr  ir.Expr // nil for a Side's
	Pos   ir.Pos
	Side  *Side
	Owner *Family // if queries are not to share
}

type predicateKey struct {
	text  string
	owner *Family
}

// Filter is the predicates that a step, a NOT or an UNTIL asks of an event.
type Filter struct {
	Event      *ir.Event
	Predicates []*Predicate
}

func (a *Automaton) listInputs() {
	a.inputs = map[*ir.Event]*Input{}
	events := slices.Clone(a.Program.Events)
	for _, q := range a.Program.Queries {
		if q.Output != nil {
			events = append(events, q.Output)
		}
	}
	for _, e := range events {
		a.inputs[e] = &Input{Event: e, predicates: map[predicateKey]*Predicate{}}
		a.Inputs = append(a.Inputs, a.inputs[e])
	}
}

func (in *Input) sidePredicate(side *Side) *Predicate {
	predicate := &Predicate{Side: side}
	in.Predicates = append(in.Predicates, predicate)
	return predicate
}

func isPredicate(c *ir.Cond) bool { return len(c.Awaits) == 0 && onEventAlone(c.Expr) }

// filter collects the conditions that read only the event at hand, and returns the others.
func (a *Automaton) filter(f *Family, e *ir.Event, conds []*ir.Cond) (*Filter, []*ir.Cond) {
	in, filter := a.Input(e), &Filter{Event: e}
	var rest []*ir.Cond
	for _, c := range conds {
		if !isPredicate(c) {
			rest = append(rest, c)
			continue
		}
		text := func(e ir.Expr) string { return ir.FormatExpr(e, nil) }
		test := orderTerms(c.Expr, text)
		key := predicateKey{text: text(test)}
		if a.options.alone(f.Members[0].Query) {
			key.owner = f
		}
		if in.predicates[key] == nil {
			in.predicates[key] = &Predicate{Expr: test, Pos: c.Pos, Owner: key.owner}
			in.Predicates = append(in.Predicates, in.predicates[key])
		}
		if predicate := in.predicates[key]; !slices.Contains(filter.Predicates, predicate) {
			filter.Predicates = append(filter.Predicates, predicate)
		}
	}
	in.Filters = append(in.Filters, filter)
	return filter, rest
}

func (in *Input) keep(fields ...*ir.Field) {
	in.Stored = true
	wanted := slices.Concat(in.Kept, fields)
	in.Kept = slices.DeleteFunc(slices.Clone(in.Event.Fields), func(f *ir.Field) bool { return !slices.Contains(wanted, f) })
	for _, f := range wanted {
		if f.Formula != nil && !slices.Contains(in.Kept, f) {
			in.Kept = append(in.Kept, f)
		}
	}
}
