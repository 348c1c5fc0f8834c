package nfa

// A thread stores only what is read later. Each expression is lowered by replacing its leaves with reads,
// and each read asks the family for a slot: a copy of one field, a running value, or a list of stored
// events. Slots are shared by all that ask for the same. The steps then update just those slots.

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Read stands in an expression for a leaf that names a variable, and says where its value is.
type Read struct {
	Source  ir.Expr // a FieldRef, VarRef, Aggregate or Prev
	Slot    *Slot   // nil for a passing variable, and for an aggregate with Running
	Seen    *Slot   // says whether there is a value at all; nil if there always is
	Running []*Slot // the accumulators that an aggregate keeps, in the order of its row in ir.Aggregates; a rank's count
}

// Type is that of the source.
func (r *Read) Type() ir.Type { return r.Source.Type() }

// Cond is a condition that reads a thread.
type Cond struct {
	Pos    ir.Pos
	Source ir.Expr `shape:"-"`
	Expr   ir.Expr
	// Awaits holds groups of flags. The condition holds until each group has one that is set.
	Awaits [][]*Slot
}

// reader lowers the expressions of one place in some queries, and notes the slots that they need.
type reader struct {
	a       *Automaton
	family  *Family
	members []*Member
	sure    ir.VarSet
	decides bool
	passing []*ir.Var
	stored  map[*ir.Var]SlotKind // variables whose fields are read from their stored events
	copies  bool                 // but only those fields that the stored events have anyway
}

func (r *reader) need(key slotKey) *Slot {
	slot := r.family.slot(key)
	slot.Decides = slot.Decides || r.decides
	for _, m := range r.members {
		if !slices.Contains(m.Slots, slot) {
			m.Slots = append(m.Slots, slot)
		}
	}
	return slot
}

func (r *reader) seen(v *ir.Var) *Slot {
	if r.sure[v] {
		return nil
	}
	return r.need(slotKey{Kind: Seen, Var: v})
}

func (r *reader) lower(e ir.Expr) ir.Expr {
	return ir.Rewrite(e, func(e ir.Expr) ir.Expr {
		switch e := e.(type) {
		case *ir.Const:
			own := *e // so that the plan can tell each place in which it stands
			return &own
		case *ir.FieldRef:
			if e.Var != nil {
				return r.field(e, e.Var, e.Field)
			}
		case *ir.VarRef:
			return r.whole(e)
		case *ir.Aggregate:
			return r.aggregate(e)
		case *ir.Prev:
			return r.previous(e)
		}
		return e
	})
}

func (r *reader) field(source ir.Expr, v *ir.Var, field *ir.Field) *Read {
	if slices.Contains(r.passing, v) {
		return &Read{Source: source}
	}
	key := slotKey{Kind: Latest, Var: v, Field: field}
	if kind, ok := r.stored[v]; ok && (!r.copies || slices.Contains(r.a.Input(v.Event).Kept, field)) {
		key = slotKey{Kind: kind, Var: v}
		r.a.Input(v.Event).keep(field)
	}
	return &Read{Source: source, Slot: r.need(key), Seen: r.seen(v)}
}

func (r *reader) whole(e *ir.VarRef) *Read {
	if slices.Contains(r.passing, e.Var) {
		return &Read{Source: e}
	}
	r.a.Input(e.Var.Event).keep(e.Var.Event.Fields...)
	return &Read{Source: e, Slot: r.need(slotKey{Kind: r.stored[e.Var], Var: e.Var})}
}

func (r *reader) aggregate(e *ir.Aggregate) *Read {
	read, key := &Read{Source: e}, slotKey{Var: e.Var, Field: e.Field}
	switch keeps := e.Func.Info().Keeps; {
	case e.Distinct:
		key.Kind = Distinct
		r.a.Input(e.Var.Event).keep(e.Field)
	case keeps != nil:
		for _, accumulator := range keeps(e.FieldType()) {
			read.Running = append(read.Running, r.running(accumulator, e))
		}
		return read
	case e.Func == ir.Last:
		return r.field(e, e.Var, e.Field)
	case e.Func == ir.First:
		key.Kind = First
		r.need(slotKey{Kind: Seen, Var: e.Var})
		read.Seen = r.seen(e.Var)
	case e.Func.Info().Rank != ir.NoRank:
		read.Running = []*Slot{r.running(ir.Tally, e)}
		fallthrough
	case e.Func == ir.List:
		key = slotKey{Kind: Events, Var: e.Var}
		r.a.Input(e.Var.Event).keep(e.Field)
	default:
		panic("nfa: an aggregate keeps nothing")
	}
	read.Slot = r.need(key)
	return read
}

func (r *reader) running(accumulator ir.Accumulator, e *ir.Aggregate) *Slot {
	key := slotKey{Kind: Running, Accumulator: accumulator, Var: e.Var, Field: e.Field}
	if accumulator.Info().OfEvents && e.Field != nil && !e.Field.Optional {
		key.Field = nil
	}
	return r.need(key)
}

func (r *reader) previous(e *ir.Prev) *Read {
	read := &Read{Source: e}
	if e.Before != nil || !r.sureOfType(e.Event) {
		read.Seen = r.need(slotKey{Kind: TypeSeen, Event: e.Event})
	}
	if e.Field != nil {
		read.Slot = r.need(slotKey{Kind: TypeLatest, Event: e.Event, Field: e.Field})
	}
	if e.Before == nil {
		return read
	}
	read.Seen = r.need(slotKey{Kind: HadPrevious, Var: e.Before, Event: e.Event})
	if e.Field != nil {
		read.Slot = r.need(slotKey{Kind: Previous, Var: e.Before, Event: e.Event, Field: e.Field})
	}
	return read
}

// Origin returns the slot that a Previous or HadPrevious slot is copied from.
func (f *Family) Origin(s *Slot) *Slot {
	if s.Kind == HadPrevious {
		return f.slots[slotKey{Kind: TypeSeen, Event: s.Event}]
	}
	return f.slots[slotKey{Kind: TypeLatest, Event: s.Event, Field: s.Field}]
}

// SeenSlot returns the slot that says whether a First slot is filled.
func (f *Family) SeenSlot(s *Slot) *Slot { return f.slots[slotKey{Kind: Seen, Var: s.Var}] }

func (r *reader) sureOfType(e *ir.Event) bool {
	for v := range r.sure {
		if v.Event == e {
			return true
		}
	}
	return false
}

// dropVacuous removes "or there is no previous event" where there always is one.
func (r *reader) dropVacuous(e ir.Expr) ir.Expr {
	or, ok := e.(*ir.Call)
	if !ok || or.Op != ir.OpOr {
		return e
	}
	args := slices.DeleteFunc(slices.Clone(or.Args), func(arg ir.Expr) bool {
		not, ok := arg.(*ir.Call)
		if !ok || not.Op != ir.OpNot {
			return false
		}
		prev, ok := not.Args[0].(*ir.Prev)
		return ok && prev.Field == nil && prev.Before == nil && r.sureOfType(prev.Event)
	})
	switch len(args) {
	case 0:
		return e
	case 1:
		return args[0]
	}
	return &ir.Call{Op: ir.OpOr, Args: args, T: or.T}
}

// placeConditions splits the conditions of each step and gap into predicates and those that read threads.
func (a *Automaton) placeConditions(f *Family) {
	for _, m := range f.Members {
		before := sureBefore(m.normal.pattern)
		for _, n := range m.path {
			if n.first == m {
				a.placeOn(f, n, before)
			}
		}
		if t := m.Query.SuppressUntil; t != nil {
			m.SuppressUntil, _ = a.filter(f, t.Event, t.Conds)
		}
	}
	if t := f.Members[0].Query.Until; t != nil {
		f.Until, _ = a.filter(f, t.Event, t.Conds)
	}
}

func (a *Automaton) placeOn(f *Family, n *node, before map[ir.Pattern]ir.VarSet) {
	m := n.first
	split := func(leaf ir.Pattern, v *ir.Var, all []*ir.Cond) (filter *Filter, now, deferred []*Cond) {
		filter, rest := a.filter(f, v.Event, all)
		if side := f.Space.side(v.Event, m.normal.keys[v]); side.Predicate != nil {
			filter.Predicates = append(filter.Predicates, side.Predicate)
		}
		r := reader{a: a, family: f, members: f.In(n.owners), sure: m.renameSet(before[leaf]), decides: true}
		for _, c := range rest {
			if looksAhead(c) {
				deferred = append(deferred, r.cond(m, c))
			} else {
				now = append(now, r.cond(m, c))
			}
		}
		return filter, now, deferred
	}
	for _, s := range n.steps {
		s.Filter, s.Conds, _ = split(s.source, s.source.Var, s.source.Conds)
	}
	for _, g := range n.gaps {
		g.Filter, g.Conds, g.Deferred = split(g.source, g.source.Var, g.source.Conds)
		if len(g.Deferred) > 0 {
			a.keepFields(g.Var.Event, g.Deferred)
		}
	}
}

func (r *reader) cond(m *Member, c *ir.Cond) *Cond {
	cond := &Cond{Pos: c.Pos, Source: r.dropVacuous(m.rename(c.Expr))}
	awaited := *r
	awaited.sure = united(r.sure, ir.VarSet{})
	for _, await := range c.Awaits {
		var flags []*Slot
		for _, step := range await.Steps {
			flags = append(flags, r.family.came[cameKey{await.And, step}])
		}
		if len(await.Steps) == 1 {
			awaited.sure[m.vars[await.Steps[0].Var]] = true
		}
		cond.Awaits = append(cond.Awaits, flags)
	}
	cond.Expr = awaited.lower(cond.Source)
	return cond
}

// keepFields notes that conditions will be checked on stored events.
func (a *Automaton) keepFields(e *ir.Event, conds []*Cond) {
	a.Input(e).keep()
	for _, c := range conds {
		ir.Inspect(c.Source, func(node ir.Expr) {
			if ref, ok := node.(*ir.FieldRef); ok && ref.Var == nil {
				a.Input(e).keep(ref.Field)
			}
		})
	}
}
