package check

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
	"github.com/cepgen/cepgen/internal/compiler/tree"
	"github.com/cepgen/cepgen/internal/compiler/typing"
)

// setJoin gives every slot its key. A slot that is named several times gets a key of several parts.
func (s *stream) setJoin(sides []syntax.Expr) {
	before := s.report.ErrorCount()
	var model []syntax.Expr // the sides of the first slot
	for _, side := range sides {
		for _, slot := range s.joined(side) {
			if slot.key = append(slot.key, s.in(joinScope{s.checker, slot}).Value(side)); slot == s.slots[0] {
				model = append(model, side)
			}
		}
	}
	if sides == nil || s.report.ErrorCount() > before {
		return
	}
	for _, slot := range s.slots {
		if slot.v == nil && slot.key == nil && slot.bindsAll(model) { // until need not be listed
			for _, side := range model {
				slot.key = append(slot.key, s.in(joinScope{s.checker, slot}).Value(side))
			}
		}
		if slot.key == nil || len(slot.key) != len(model) && model != nil {
			s.report.Errorf(sides[0].At(), "join must name the same number of bindings for every pair, but has %d for %s match %s", len(slot.key), slot.stream, slot.pattern.name).
				Hintf("add %s.$name to it, where every path of %s binds $name", slot.stream, slot.pattern.name)
		}
	}
	if s.report.ErrorCount() == before {
		s.unifyJoin(model)
	}
}

func (s *stream) unifyJoin(model []syntax.Expr) {
	for i, side := range model {
		var parts []*ir.Expr
		for _, slot := range s.slots {
			parts = append(parts, &slot.key[i])
		}
		s.unifyKey(side.At(), parts)
	}
	for _, slot := range s.stepSlots() {
		slot.v.Key = slices.Clone(slot.key)
	}
}

// joined returns the slots for which a side of join gives the key.
func (s *stream) joined(side syntax.Expr) []*slot {
	var slots []*slot
	named := false
	syntax.Inspect(side, func(e syntax.Expr) bool {
		if ref, ok := e.(*syntax.Ref); ok && !named {
			named, slots = true, s.binders(ref, s.slots)
		}
		return !named
	})
	if !named {
		s.report.Errorf(side.At(), "join takes bindings, such as $stream.$name")
	}
	return slots
}

func (slot *slot) bindsAll(sides []syntax.Expr) bool {
	all := true
	for _, side := range sides {
		syntax.Inspect(side, func(e syntax.Expr) bool {
			if ref, ok := e.(*syntax.Ref); ok {
				all = all && slot.binding(ref) != nil
			}
			return all
		})
	}
	return all
}

// binding returns what the last name of r stands for in the slot's tree, or nil.
func (slot *slot) binding(r *syntax.Ref) *ir.Binding {
	return tree.Find(slot.tree, r.Parts[len(r.Parts)-1].Text)
}

func (s *stream) setUntil(written syntax.Pattern) {
	var selected []ir.Expr
	for _, slot := range s.slots {
		if slot.v != nil {
			continue
		}
		if s.Until == nil {
			s.Until = &ir.Trigger{Event: slot.event.Event}
		}
		selected, s.Until.Key = append(selected, slot.event.selected(slot.tree)), eitherKey(s.Until.Key, slot.key)
	}
	if s.Until == nil {
		return
	}
	s.Until.Conds = typing.Conds(written.At(), typing.Or(selected...))
	// A trigger acts under the keys of its type's variables, and the document that ends the runs may
	// not have the shape of their trees. So they fall back on the trigger's key.
	vars := s.varsOf(s.Until.Event)
	for _, v := range vars {
		v.Key = eitherKey(v.Key, s.Until.Key)
	}
	if len(vars) > 0 {
		s.Until.Key = vars[0].Key
	}
}

// eitherKey is the first key, or where that is null the second.
func eitherKey(first, second []ir.Expr) []ir.Expr {
	if first == nil {
		return second
	}
	if len(first) != len(second) || slices.Contains(first, nil) || slices.Contains(second, nil) { // join has errors
		return first
	}
	key := make([]ir.Expr, len(first))
	for i := range key {
		key[i] = typing.Coalesce(first[i], second[i])
	}
	return key
}

// joinScope resolves bindings to the fields of the event at hand.
type joinScope struct {
	*checker
	slot *slot
}

func (s joinScope) Path(p *syntax.Path) ir.Expr { return s.refusePath(p) }

func (s joinScope) Ref(r *syntax.Ref) ir.Expr {
	if field := s.value(r, ""); field != nil {
		return typing.Node{Text: field}
	}
	return nil
}

func (s joinScope) Summary(name string, call *syntax.Call) ir.Expr {
	if ref, ok := call.Args[0].(*syntax.Ref); ok && name == "tag" {
		return s.value(ref, name)
	}
	s.report.Errorf(call.At(), "join reads one event, so it cannot use %s", name)
	return nil
}

func (s joinScope) value(r *syntax.Ref, function string) ir.Expr {
	binding := s.slot.binding(r)
	if binding == nil || s.slot.v != nil && !s.slot.answersTo(r) {
		s.report.Errorf(r.At(), "each item of join must read the bindings of one pair").Hintf("write join $a.$n, $b.$n")
		return nil
	}
	return &ir.FieldRef{Field: s.slot.event.value(s.slot.tree, binding, function)}
}
