package gopkg

// Records hold a bound event where encoding/json would have written it. Where the queries use only
// scalars, and structs of them, a decoder reads those straight into the event's fields. Any other field is
// rich. The decoder then fills the user's struct, as far as the queries need it, and that is read as a
// pushed one is.

import (
	"cmp"
	"errors"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
)

// planReading says where records hold a field, unless it is rich.
func (b *Binding) planReading(f *ir.Field, r Route) {
	parts, ok := b.readableParts(r)
	if !ok || len(b.rich) > 0 && f.Type.Kind == ir.Go {
		b.rich[f] = true
		return
	}
	if f.Type.Kind != ir.Go {
		f.Path, f.Origin.OmitsZero = recordPath(f, r), r.omitsZero()
		return
	}
	// It is never read itself, and the path of the event's time gives decoders nothing more to look at.
	first := b.Event.Fields[0]
	f.Path = cmp.Or(first.Path, &ir.Path{Pos: f.Pos, Steps: []*ir.PathStep{{Axis: ir.ChildOrAttribute, Name: first.Name}}})
	for _, route := range parts {
		part, err := b.Field(route, f.Pos)
		if err != nil || part.Origin.Declared == nil {
			b.rich[f] = true
			return
		}
		f.Origin.Parts = append(f.Origin.Parts, part)
	}
}

func (r Route) omitsZero() bool {
	return slices.ContainsFunc(r, func(m member) bool {
		return strings.Contains(m.options, "omitempty") || strings.Contains(m.options, "omitzero")
	})
}

// recordPath returns nil for a member that has the field's own name.
func recordPath(f *ir.Field, r Route) *ir.Path {
	path, inlined := &ir.Path{Pos: f.Pos}, f.Type.Kind == ir.Go && f.Type.Go.Indirect // as an embedded message is
	for i, m := range r {
		switch {
		case m.tag != "":
			path.Steps = append(path.Steps, &ir.PathStep{Axis: ir.Child, Name: m.tag})
		case !m.Embedded() || i == len(r)-1 && !inlined:
			path.Steps = append(path.Steps, &ir.PathStep{Axis: ir.Child, Name: m.Name()})
		}
	}
	if len(path.Steps) == 1 && path.Steps[0].Name == f.Name {
		return nil
	}
	if len(path.Steps) > 0 {
		path.Steps[len(path.Steps)-1].Axis = ir.ChildOrAttribute
	}
	return path
}

// readableParts returns the routes to the scalars that make up a field, unless it is rich.
func (b *Binding) readableParts(r Route) (parts []Route, ok bool) {
	for i := range len(r) + 1 {
		if i > 0 && !isWritten(r[i-1]) || b.readsItself(b.end(r[:i])) {
			return nil, false
		}
	}
	if _, ok := b.scalar(b.end(r)); ok {
		return []Route{r}, true
	}
	if !isStruct(b.end(r)) || r.recurs() {
		return nil, false
	}
	for _, m := range slices.DeleteFunc(b.members(b.end(r)), func(m member) bool { return !isWritten(m) }) {
		inner, ok := b.readableParts(r.then(m))
		if !ok {
			return nil, false
		}
		parts = append(parts, inner...)
	}
	return parts, true
}

// recurs reports whether a route has come to a field for the second time.
func (r Route) recurs() bool {
	return len(r) > 0 && slices.ContainsFunc(r[:len(r)-1], func(m member) bool { return m.Var == r.last().Var })
}

// readsItself reports whether a type is a message, or has a JSON or text form that the language does not know.
func (w *World) readsItself(t types.Type) bool {
	_, isScalar := w.scalar(t)
	return w.isMessage(t) || (method(t, "UnmarshalJSON") != nil || method(t, "UnmarshalText") != nil) && !(isScalar && w.isStandardType(t))
}

// planMembers lists what a decoder fills of the user's struct, or else says why it cannot.
func (b *Binding) planMembers() {
	s := b.Event.Struct
	for _, f := range b.Event.Fields {
		r, n := b.routes[f], 0
		for n < len(r) && !r[n].derived && !b.readsItself(b.end(r[:n])) {
			if n++; !isWritten(r[n-1]) {
				s.Unreadable, s.Members = "JSON leaves out the field "+r[:n].join(false), nil
				return
			}
		}
		// It is not known which fields a method needs, so none of its struct's is required.
		lenient := n < len(r) && isStruct(b.end(r[:n])) && !b.readsItself(b.end(r[:n]))
		if err := b.addMembers(r[:n], n, f.Pos, lenient); err != nil {
			s.Unreadable, s.Members = err.Error(), nil
			return
		}
		if i := slices.IndexFunc(s.Members, func(m *ir.Field) bool { return m.Name == f.Name }); i >= 0 && f == b.Event.Time && f.Type.Unit != 0 && !s.Members[i].Origin.ReadsItself {
			s.Members[i].Type = f.Type
		}
	}
	if b.isMessage(b.root) {
		s.Members[0].Origin.Parts = b.cells()
	}
	s.HasType = slices.ContainsFunc(b.members(b.root), func(m member) bool { return m.inMessage && (m.tag == "type" || m.alias == "type") })
}

// cells lists the fields of a message that a table or XML must supply, each under its proto or its JSON name.
func (b *Binding) cells() (cells []*ir.Field) {
	needs := func(m member, r Route) bool {
		return len(r) == 0 || !r[0].inMessage || r[0].Var == m.Var || r[0].names != nil && r[0].names.Values[m.tag] != nil
	}
	path := func(name string) *ir.Path {
		return &ir.Path{Pos: b.Event.Pos, Steps: []*ir.PathStep{{Axis: ir.ChildOrAttribute, Name: name}}}
	}
	for _, m := range b.members(b.root) {
		if m.names == nil && slices.ContainsFunc(b.Event.Fields, func(f *ir.Field) bool { return needs(m, b.routes[f]) }) {
			cell := &ir.Field{Name: m.tag, Pos: b.Event.Pos, Type: ir.Type{Kind: ir.String}, Optional: true, Path: path(m.tag)}
			if cells = append(cells, cell); m.alias != "" {
				cell.Path.Else = []*ir.Path{path(m.alias)}
			}
		}
	}
	return cells
}

// addMembers adds the member at the end of a route, or those that its struct has. A query named the first steps of the route.
func (b *Binding) addMembers(r Route, named int, pos ir.Pos, lenient bool) error {
	s, t := b.Event.Struct, b.end(r)
	_, isScalar := b.scalar(t)
	switch t.Underlying().(type) {
	case *types.Signature, *types.Chan:
		if lenient {
			return nil
		}
		return fmt.Errorf("the field %s has the type %s", r.join(false), b.text(t))
	case *types.Struct:
		// Structs that point to each other have too many routes to list, so one behind a pointer is read as a whole.
		_, pointers := pointee(b.typeAt(r))
		if !isScalar && !b.readsItself(t) && !r.recurs() && (len(r) == named || pointers == 0 || r.last().Embedded()) {
			for _, m := range slices.DeleteFunc(b.members(t), func(m member) bool { return !isWritten(m) }) {
				if err := b.addMembers(r.then(m), named, pos, lenient); err != nil {
					return err
				}
			}
			return nil
		}
	}
	f, err := b.newMember(r, pos)
	if err != nil {
		return fmt.Errorf("the generated file cannot fill the field %s", r.join(false))
	}
	if i := slices.IndexFunc(s.Members, func(known *ir.Field) bool { return known.Name == f.Name }); i >= 0 {
		s.Members[i].Origin.OmitsZero = s.Members[i].Origin.OmitsZero && (lenient || f.Origin.OmitsZero)
		return nil
	}
	f.Origin.OmitsZero = f.Origin.OmitsZero || lenient
	s.Members = append(s.Members, f)
	return nil
}

func (b *Binding) newMember(r Route, pos ir.Pos) (*ir.Field, error) {
	t := b.end(r)
	steps, err := b.steps(r)
	value, isScalar := b.scalar(t)
	f := &ir.Field{Name: b.name(r), Pos: pos, Optional: slices.ContainsFunc(steps, ir.Access.MayFail) || value.Form == ir.NetIP}
	f.Origin = &ir.Origin{Steps: steps, OmitsZero: r.omitsZero(), ReadsItself: !isScalar || b.readsItself(t)}
	if f.Origin.ReadsItself {
		value = ir.GoValue{Type: ir.Type{Kind: ir.Go, Go: &ir.GoType{Text: b.text(t), Indirect: b.isMessage(t)}}}
		b.register(t)
	} else if value.Declared = b.describe(t); value.Declared == nil {
		err = errors.New("it has no name")
	}
	switch t.Underlying().(type) {
	case *types.Slice, *types.Map, *types.Interface: // JSON has null for nil
		f.Optional = true
	}
	f.Type, f.Origin.GoValue = value.Type, value
	f.Path = recordPath(f, r)
	return f, err
}

func isWritten(m member) bool {
	t, _ := pointee(m.Type())
	return !m.derived && m.tag != "-" && (m.Exported() || m.Embedded() && isStruct(t))
}
