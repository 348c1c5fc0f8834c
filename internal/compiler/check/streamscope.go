package check

import (
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/place"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
	"github.com/cepgen/cepgen/internal/compiler/tree"
	"github.com/cepgen/cepgen/internal/compiler/typing"
)

// streamScope resolves $stream.$name and $pattern.$name to the fields of a stream's variables.
type streamScope struct {
	*stream
	slots    []*slot
	perEvent bool // the expression is a condition on a step
	uses     []place.Use
}

func (slot *slot) isNamed(name string) bool { return slot.stream == name || slot.pattern.name == name }

// answersTo reports whether what stands before the dot in r, if anything, names the slot.
func (slot *slot) answersTo(r *syntax.Ref) bool {
	return len(r.Parts) == 1 || len(r.Parts) == 2 && slot.isNamed(r.Parts[0].Text)
}

// binders returns those of some slots that bind r, or reports that none does.
func (s *stream) binders(r *syntax.Ref, slots []*slot) (found []*slot) {
	var trees []*ir.TreePattern
	var owners []string
	for _, slot := range slots {
		owners = append(owners, slot.stream, slot.pattern.name)
		if !slot.answersTo(r) {
			continue
		}
		if trees = append(trees, slot.tree); slot.binding(r) != nil {
			found = append(found, slot)
		}
	}
	slices.Sort(owners)
	switch last := r.Parts[len(r.Parts)-1]; {
	case len(r.Parts) > 2:
		s.report.Errorf(r.At(), "a binding is written $stream.$name or $pattern.$name")
	case trees == nil:
		s.report.Errorf(r.At(), "%s is not in this stream's from clause", r.Parts[0].Text).Choices("it has", slices.Compact(owners))
	case found == nil:
		s.report.Errorf(last.Pos, "unknown binding %s", r).Suggest(last.Text, tree.Names(trees...)).Choices("the bindings are", tree.Names(trees...))
	}
	return found
}

func (s *streamScope) Path(p *syntax.Path) ir.Expr {
	s.report.Errorf(p.At(), "a stream can name $bindings, but not paths").Hintf("bind the node in its pattern")
	return nil
}

func (s *streamScope) Ref(r *syntax.Ref) ir.Expr {
	if name := strings.ToLower(r.String()); !s.perEvent && (name == "start" || name == "end") {
		return &ir.Bound{End: name == "end"}
	}
	return asNode(s.latest(r, false, func(slot *slot) ir.Expr { return slot.read(r, "") }))
}

func asNode(e ir.Expr) ir.Expr {
	if e == nil {
		return nil
	}
	return typing.Node{Text: e}
}

func (slot *slot) field(r *syntax.Ref, function string) *ir.Field {
	return slot.event.value(slot.tree, slot.binding(r), function)
}

func (slot *slot) read(r *syntax.Ref, function string) ir.Expr {
	return &ir.FieldRef{Var: slot.v, Field: slot.field(r, function)}
}

func (slot *slot) repeats(r *syntax.Ref) bool { return tree.Repeats(slot.tree, slot.binding(r)) }

func (s *streamScope) use(slots []*slot, at syntax.Node, aggregate bool) {
	for _, slot := range slots {
		s.uses = append(s.uses, place.Use{Var: slot.v, Pos: at.At(), Aggregate: aggregate})
	}
}

// latest reads a binding from the last of the slots that bind it and have taken an event. Where the
// pattern does not settle which that is, or where all of them count, it asks for a clearer name.
func (s *streamScope) latest(r *syntax.Ref, aggregate bool, read func(*slot) ir.Expr) ir.Expr {
	slots := s.binders(r, s.slots)
	var values []ir.Expr
	for i, slot := range slices.Backward(slots) {
		for _, earlier := range slots[:i] {
			clear := s.placer.Exclusive(earlier.v, slot.v) ||
				!aggregate && !s.perEvent && (s.placer.Ordered(earlier.v, slot.v) || earlier.joinsOn(r) && slot.joinsOn(r))
			if !clear {
				s.reportAmbiguous(r, earlier, slot)
				return nil
			}
		}
		values = append(values, read(slot))
	}
	if values == nil {
		return nil
	}
	s.use(slots, r, aggregate)
	return typing.Coalesce(values...)
}

// joinsOn reports whether r is the slot's whole key, which is the same in every event of a match.
func (slot *slot) joinsOn(r *syntax.Ref) bool {
	if len(slot.key) != 1 {
		return false
	}
	key, ok := slot.key[0].(*ir.FieldRef)
	return ok && key.Field == slot.field(r, "")
}

func (s *streamScope) reportAmbiguous(r *syntax.Ref, a, b *slot) {
	note := s.report.Errorf(r.At(), "%s is bound in more than one place, so it is unclear which is meant", r)
	name := r.Parts[len(r.Parts)-1].Text
	switch {
	case a.pattern != b.pattern:
		note.Hintf("write %s.%s or %s.%s", a.pattern.name, name, b.pattern.name, name)
	case a.stream != b.stream:
		note.Hintf("write %s.%s or %s.%s", a.stream, name, b.stream, name)
	default:
		note.Hintf("give the bindings of %s different names", a.pattern.name)
	}
}

func (s *streamScope) Summary(name string, call *syntax.Call) ir.Expr {
	r, ok := call.Args[0].(*syntax.Ref)
	if !ok {
		s.report.Errorf(call.Args[0].At(), "%s takes a binding, as in %s($s.$v), not an expression", name, name)
		return nil
	}
	switch name {
	case "tag":
		return s.latest(r, false, func(slot *slot) ir.Expr { return slot.read(r, name) })
	case "prev":
		return s.previous(r)
	}
	f, _ := ir.AggregateNamed(name)
	if whole := slices.DeleteFunc(slices.Clone(s.slots), func(slot *slot) bool { return !slot.isNamed(r.String()) }); len(whole) > 0 && f == ir.Count && !call.Distinct {
		return s.total(whole, r, func(slot *slot) ir.Expr { return &ir.Aggregate{Func: ir.Count, Var: slot.v} })
	}
	return s.aggregate(f, call, r)
}

// aggregate applies f to the nodes that r takes in all of a match's events.
func (s *streamScope) aggregate(f ir.AggregateFunc, call *syntax.Call, r *syntax.Ref) ir.Expr {
	switch info := f.Info(); {
	case info.Stream == ir.NotInStreams:
		s.report.Errorf(call.At(), "%s does not apply in a stream statement", f).
			Choices("those that do are", ir.AggregateNames(func(a *ir.AggregateInfo) bool { return a.Stream != ir.NotInStreams }))
		return nil
	case info.Stream == ir.StreamTexts || call.Distinct:
		return s.collect(f, call, r)
	case info.Stream == ir.StreamAdds:
		return s.total(s.binders(r, s.slots), r, func(slot *slot) ir.Expr { return slot.over(ir.Sum, r, f) })
	case info.Stream == ir.StreamMean:
		return s.latest(r, true, func(slot *slot) ir.Expr { return slot.average(r) })
	}
	value := s.latest(r, true, func(slot *slot) ir.Expr { return slot.over(f, r, f) })
	if f.Info().Nodes == ir.NodeChoice {
		return asNode(value)
	}
	return value
}

// over aggregates, across a slot's events, what each of them says of its own nodes.
func (slot *slot) over(events ir.AggregateFunc, r *syntax.Ref, nodes ir.AggregateFunc) ir.Expr {
	return &ir.Aggregate{Func: events, Var: slot.v, Field: slot.field(r, nodes.String())}
}

func (slot *slot) average(r *syntax.Ref) ir.Expr {
	if slot.repeats(r) { // an average of averages would weigh the events, not the nodes
		return typing.Ratio(slot.over(ir.Sum, r, ir.Sum), slot.over(ir.Sum, r, ir.Count))
	}
	return slot.over(ir.Avg, r, ir.Avg)
}

func (s *streamScope) total(slots []*slot, at syntax.Node, read func(*slot) ir.Expr) ir.Expr {
	if len(slots) == 0 {
		return nil
	}
	s.use(slots, at, true)
	parts := make([]ir.Expr, len(slots))
	for i, slot := range slots {
		parts[i] = read(slot)
	}
	return typing.Sum(parts...)
}

// single returns the one slot that binds r, to one node in each event.
func (s *streamScope) single(r *syntax.Ref, function string, aggregate bool) *slot {
	switch slots := s.binders(r, s.slots); {
	case len(slots) == 0:
	case len(slots) > 1:
		s.reportAmbiguous(r, slots[0], slots[1])
	case slots[0].repeats(r):
		s.report.Errorf(r.At(), "in a stream, %s needs a binding that takes one node in each event, but %s can take several", function, r)
	default:
		s.use(slots, r, aggregate)
		return slots[0]
	}
	return nil
}

func (s *streamScope) collect(f ir.AggregateFunc, call *syntax.Call, r *syntax.Ref) ir.Expr {
	if !f.Info().Accepts(ir.String) {
		s.report.Errorf(call.At(), "in a stream, this %s would be given the texts of nodes, to which it does not apply", f)
		return nil
	}
	slot := s.single(r, "list or DISTINCT", true)
	if slot == nil {
		return nil
	}
	return &ir.Aggregate{Func: f, Var: slot.v, Field: slot.field(r, ""), Distinct: call.Distinct}
}

// previous reads a binding from the input's latest earlier event, whichever pattern that was taken
// for: the decoder fills a binding wherever its tree's shape fits.
func (s *streamScope) previous(r *syntax.Ref) ir.Expr {
	slot := s.single(r, "prev", false)
	if slot == nil {
		return nil
	}
	return asNode(&ir.Prev{Event: slot.event.Event, Field: slot.field(r, ""), Before: slot.v})
}
