package nfa

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Input is an event type, with what the queries ask of each event by itself.
type Input struct {
	Event    *ir.Event
	Facts    []*Fact // in an order in which they can be computed
	Switches []*Switch
	// Kept are the fields that runs read from stored events; with none, no event is stored.
	Kept   []*ir.Field
	Stored bool

	facts   map[factKey]*Fact
	filters []*Filter
}

// Fact is a condition on one event. It is computed once, before any run is visited.
type Fact struct {
	Expr ir.Expr // nil for a Side's
	Pos  ir.Pos
	Side *Side

	// Switch is set if the fact is one case of a switch, and so needs no computing of its own.
	Switch *Switch
	Case   *ir.Const
	Number int // of the case, from 1
	// Under are cases of one switch, outside which nothing asks for this fact.
	Under []*Fact
	// Given are cheap facts that hold wherever this costly one is asked for.
	Given []*Fact

	owner *Family // of unshared queries
	users []*Filter
}

type factKey struct {
	text  string
	owner *Family
}

// Switch is an expression that many facts compare with different constants.
type Switch struct {
	Expr  ir.Expr
	Cases []*Fact
}

// Filter is the facts that an event must have. A case of a switch comes first.
type Filter struct {
	Event *ir.Event
	Facts []*Fact
}

// Case returns the filter's case of a switch, or nil.
func (f *Filter) Case() *Fact {
	if len(f.Facts) > 0 && f.Facts[0].Switch != nil {
		return f.Facts[0]
	}
	return nil
}

const (
	fewestCases  = 3 // with fewer, plain tests are as fast
	mostCopies   = 4 // of a fact, in the cases that it stands under
	costOfSwitch = 0
	costOfTest   = 1
	costOfCall   = 2
)

func (a *Automaton) listInputs() {
	a.inputs = map[*ir.Event]*Input{}
	events := slices.Clone(a.Program.Events)
	for _, q := range a.Program.Queries {
		if q.Output != nil {
			events = append(events, q.Output)
		}
	}
	for _, e := range events {
		a.inputs[e] = &Input{Event: e, facts: map[factKey]*Fact{}}
		a.Inputs = append(a.Inputs, a.inputs[e])
	}
}

func (in *Input) sideFact(side *Side) *Fact {
	fact := &Fact{Side: side}
	in.Facts = append(in.Facts, fact)
	return fact
}

// filter collects the conditions that read only the event at hand, and returns the others.
func (a *Automaton) filter(f *Family, e *ir.Event, conds []*ir.Cond) (*Filter, []*ir.Cond) {
	in, filter := a.Input(e), &Filter{Event: e}
	var rest []*ir.Cond
	for _, c := range conds {
		if len(c.Awaits) > 0 || !onEventAlone(c.Expr) {
			rest = append(rest, c)
			continue
		}
		text := func(e ir.Expr) string { return ir.FormatExpr(e, nil) }
		test := orderTerms(c.Expr, text)
		key := factKey{text: text(test)}
		if a.options.Unshared {
			key.owner = f
		}
		if in.facts[key] == nil {
			in.facts[key] = &Fact{Expr: test, Pos: c.Pos, owner: key.owner}
			in.Facts = append(in.Facts, in.facts[key])
		}
		if fact := in.facts[key]; !slices.Contains(filter.Facts, fact) {
			filter.Facts, fact.users = append(filter.Facts, fact), append(fact.users, filter)
		}
	}
	in.filters = append(in.filters, filter)
	return filter, rest
}

func (in *Input) keep(fields ...*ir.Field) {
	in.Stored = true
	in.Kept = slices.DeleteFunc(slices.Clone(in.Event.Fields), func(f *ir.Field) bool {
		return !slices.Contains(fields, f) && !slices.Contains(in.Kept, f)
	})
}

func (in *Input) planFacts() {
	in.findSwitches()
	byCost := func(a, b *Fact) int {
		if a.Switch != nil && b.Switch != nil {
			return len(b.Switch.Cases) - len(a.Switch.Cases)
		}
		return a.cost() - b.cost()
	}
	for _, filter := range in.filters {
		slices.SortStableFunc(filter.Facts, byCost)
	}
	slices.SortStableFunc(in.Facts, byCost)
	for _, fact := range in.Facts {
		if fact.Expr != nil && fact.Switch == nil {
			fact.findUnder()
		}
	}
	for _, fact := range in.Facts {
		if fact.cost() == costOfCall && fact.Under == nil {
			fact.Given = slices.DeleteFunc(slices.Clone(fact.users[0].Facts), func(cheap *Fact) bool {
				return cheap.Expr == nil || cheap.cost() == costOfCall || cheap.Under != nil ||
					slices.ContainsFunc(fact.users, func(f *Filter) bool { return !slices.Contains(f.Facts, cheap) })
			})
		}
	}
}

func (in *Input) findSwitches() {
	switches := map[factKey]*Switch{}
	var all []*Switch
	for _, fact := range in.Facts {
		call, ok := fact.Expr.(*ir.Call)
		if !ok || call.Op != ir.OpEq {
			continue
		}
		constant, ok := call.Args[1].(*ir.Const)
		if !ok || constant.Null || constant.T.Kind != ir.Int && constant.T.Kind != ir.String {
			continue
		}
		key := factKey{ir.FormatExpr(call.Args[0], nil), fact.owner}
		if switches[key] == nil {
			switches[key] = &Switch{Expr: call.Args[0]}
			all = append(all, switches[key])
		}
		fact.Case, switches[key].Cases = constant, append(switches[key].Cases, fact)
	}
	for _, s := range all {
		if len(s.Cases) >= fewestCases {
			in.Switches = append(in.Switches, s)
			for i, fact := range s.Cases {
				fact.Switch, fact.Number = s, i+1
			}
		}
	}
}

func (f *Fact) findUnder() {
	var under []*Fact
	for _, filter := range f.users {
		c := filter.Case()
		if c == nil || len(under) > 0 && c.Switch != under[0].Switch {
			return
		}
		if !slices.Contains(under, c) {
			under = append(under, c)
		}
		if len(under) > mostCopies {
			return
		}
	}
	f.Under = under
}

func (f *Fact) cost() int {
	if f.Switch != nil {
		return costOfSwitch
	}
	cost := costOfTest
	ir.Inspect(f.Expr, func(e ir.Expr) {
		if call, ok := e.(*ir.Call); ok && (call.Op > ir.OpAbs || call.Op == ir.OpInCIDR) {
			cost = costOfCall
		}
	})
	return cost
}
