package gopkg

// A Go value that outlives its event must share nothing with it. This file plans the copying, and notes
// each part that it must leave alone because it may be more than data, or that no snapshot can hold.
// runtime/detach.go and runtime/snapshot/forms.go have the other side of these rules.

import (
	"go/types"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Flaw is a part of a Go value that a run cannot copy, or cannot store, or neither.
type Flaw struct {
	Path, Type         string // the path starts with a dot, unless it is empty
	Shared, Unstorable bool
}

// Flaws lists those of a type that expressions hold.
func (w *World) Flaws(t *ir.GoType) []Flaw { return w.flaws[t] }

type keeping struct {
	*World
	flaws []Flaw
	// inForm counts the types around this one that a snapshot can hold in a form of their own.
	inForm int
}

// plan returns the copies to make of a part. The selector leads to it from the innermost variable of the
// generated code, and the path from the whole value. Open has the types that it lies within.
func (k *keeping) plan(t types.Type, selector, path string, open []types.Type) (plan []*ir.Keep) {
	if v, ok := k.scalar(t); ok && v.Form != ir.NetIP {
		if v.Type.Kind == ir.String {
			plan = append(plan, &ir.Keep{Sort: ir.KeepText, Selector: selector})
		}
		return plan
	}
	if k.isMessage(t) && k.nameable(t) {
		return []*ir.Keep{{Sort: ir.KeepPrivate, Selector: selector}}
	}
	if k.storesItself(t) {
		k.inForm++
		defer func() { k.inForm-- }()
	}
	open = append(open, t)
	indirect := func(sort ir.KeepSort, element types.Type) []*ir.Keep {
		if isAmong(element, open) || !k.nameable(element) || sort == ir.KeepPointer && !k.isData(element) {
			k.leave(t, path, true)
			return nil
		}
		return []*ir.Keep{{Sort: sort, Selector: selector, Element: k.code(element), Inner: k.plan(element, "", path, open)}}
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		return k.planStruct(t, selector, path, open)
	case *types.Array:
		if u.Len() == 0 {
			break
		}
		if inner := k.plan(u.Elem(), "", path, open); inner != nil {
			plan = append(plan, &ir.Keep{Sort: ir.KeepArray, Selector: selector, Inner: inner})
		}
	case *types.Pointer:
		if k.isMessage(u.Elem()) && k.nameable(u.Elem()) {
			return []*ir.Keep{{Sort: ir.KeepMessage, Selector: selector, Element: k.code(u.Elem())}}
		}
		return indirect(ir.KeepPointer, u.Elem())
	case *types.Slice:
		return indirect(ir.KeepSlice, u.Elem())
	case *types.Map:
		k.leave(u.Key(), path, k.refers(u.Key()))
		if k.isIndirect(u.Elem()) { // a loop over its entries would copy locks
			return k.planPrivate(t, selector, path, open[:len(open)-1])
		}
		return indirect(ir.KeepMap, u.Elem())
	default:
		k.leave(t, path, k.refers(t))
	}
	return plan
}

func (k *keeping) planStruct(t types.Type, selector, path string, open []types.Type) (plan []*ir.Keep) {
	var private []*ir.Keep
	for field := range t.Underlying().(*types.Struct).Fields() {
		switch inner := path + "." + field.Name(); {
		case k.accessible(field):
			plan = append(plan, k.plan(field.Type(), selector+"."+field.Name(), inner, open)...)
		case k.hasOwnForm(t) && k.refers(field.Type()):
			private = k.planPrivate(field.Type(), selector, inner, open)
		default:
			k.leave(field.Type(), inner, k.refers(field.Type()))
		}
	}
	return append(plan, private...)
}

// planPrivate leaves a part to reflection.
func (k *keeping) planPrivate(t types.Type, selector, path string, open []types.Type) []*ir.Keep {
	k.leave(t, path, !k.detaches(t, open))
	return []*ir.Keep{{Sort: ir.KeepPrivate, Selector: selector}}
}

// leave notes what is wrong with a part that the plan does not look into, if anything is.
func (k *keeping) leave(t types.Type, path string, shared bool) {
	if unstorable := k.inForm == 0 && !k.isStorable(t, nil); shared || unstorable {
		k.flaws = append(k.flaws, Flaw{path, k.text(t), shared, unstorable})
	}
}

func isAmong(t types.Type, all []types.Type) bool {
	return slices.ContainsFunc(all, func(other types.Type) bool { return types.Identical(t, other) })
}

// inside returns the types that lie right within a value, or behind it.
func (w *World) inside(t types.Type) []types.Type {
	if v, ok := w.scalar(t); ok && v.Form != ir.NetIP {
		return nil
	}
	switch u := t.Underlying().(type) {
	case *types.Array:
		if u.Len() == 0 {
			return nil
		}
	case *types.Signature, *types.Interface, *types.Chan:
		return nil
	}
	return mentions(t.Underlying())
}

// refers reports whether a copy of a value would share anything with it that can change.
func (w *World) refers(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return slices.ContainsFunc(w.inside(t), w.refers)
	case *types.Basic:
		return u.Kind() == types.UnsafePointer
	}
	return true
}

// detaches reports whether runtime.Detach leaves nothing of a value shared.
func (w *World) detaches(t types.Type, open []types.Type) bool {
	if w.isMessage(t) {
		return w.nameable(t)
	}
	switch u := t.Underlying().(type) {
	case *types.Pointer:
		if isStruct(u.Elem()) && !w.isMessage(u.Elem()) && !w.hasOwnForm(u.Elem()) {
			return false
		}
	case *types.Map:
		if w.refers(u.Key()) {
			return false
		}
	case *types.Struct, *types.Array, *types.Slice:
	default:
		return !w.refers(t)
	}
	open = append(open, t)
	return !slices.ContainsFunc(w.inside(t), func(inner types.Type) bool { return isAmong(inner, open) || !w.detaches(inner, open) })
}

// isStorable reports whether a snapshot can hold every value of a type, but for one that is cyclic.
func (w *World) isStorable(t types.Type, seen *[]types.Type) bool {
	if seen == nil {
		seen = new([]types.Type)
	}
	if w.isMessage(t) {
		return w.nameable(t)
	} else if isAmong(t, *seen) || w.storesItself(t) {
		return true
	}
	switch u := t.Underlying().(type) {
	case *types.Signature, *types.Interface, *types.Chan:
		return false
	case *types.Basic:
		return u.Kind() != types.UnsafePointer && u.Info()&types.IsComplex == 0
	}
	*seen = append(*seen, t)
	return !slices.ContainsFunc(w.inside(t), func(inner types.Type) bool { return !w.isStorable(inner, seen) })
}

// hasOwnForm reports whether a type writes itself as text or JSON.
func (w *World) hasOwnForm(t types.Type) bool {
	return method(t, "MarshalText") != nil || method(t, "MarshalJSON") != nil
}

// storesItself reports whether a snapshot can fall back on a type's own methods.
func (w *World) storesItself(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Struct:
		if u.NumFields() > 1 && slices.ContainsFunc(slices.Collect(u.Fields()), (*types.Var).Embedded) {
			return false
		}
	case *types.Array, *types.Slice, *types.Map:
	default:
		return false
	}
	return slices.ContainsFunc([]string{"Binary", "JSON", "Text"}, func(form string) bool {
		return method(t, "Marshal"+form) != nil && method(t, "Unmarshal"+form) != nil
	})
}

// isData reports whether a copy of a value is as good as the value.
func (w *World) isData(t types.Type) bool {
	fields, isStruct := t.Underlying().(*types.Struct)
	if _, ok := w.scalar(t); ok || !isStruct || w.isMessage(t) || w.hasOwnForm(t) && !w.synchronises(t) {
		return true
	}
	for field := range fields.Fields() {
		if !w.accessible(field) || !w.isData(field.Type()) {
			return false
		}
	}
	return true
}

// synchronises reports whether a struct has a lock or an atomic value, and so is meant to be shared.
func (w *World) synchronises(t types.Type) bool {
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() != nil && slices.Contains([]string{"sync", "sync/atomic"}, named.Obj().Pkg().Path()) {
		return true
	}
	return isStruct(t) && slices.ContainsFunc(w.inside(t), w.synchronises)
}
