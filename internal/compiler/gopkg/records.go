package gopkg

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
)

// planReading says where records hold a field: where encoding/json would have written it. If they
// cannot supply it, no record can become such an event.
func (b *Binding) planReading(f *ir.Field, r Route) {
	parts, obstacle := b.readableParts(r)
	if s := b.Event.Struct; obstacle != "" && s.Unreadable == "" {
		s.Unreadable = obstacle
	}
	if f.Type.Kind != ir.Go {
		f.Path = recordPath(f, r)
		f.Origin.OmitsZero = slices.ContainsFunc(r, func(m member) bool {
			return strings.Contains(m.options, "omitempty") || strings.Contains(m.options, "omitzero")
		})
		return
	}
	// It is never read itself, and the path of the event's time gives decoders nothing more to look at.
	first := b.Event.Fields[0]
	f.Path = cmp.Or(first.Path, &ir.Path{Pos: f.Pos, Steps: []*ir.PathStep{{Axis: ir.ChildOrAttribute, Name: first.Name}}})
	for _, route := range parts {
		if b.Event.Struct.Unreadable != "" {
			return
		}
		part, err := b.Field(route, f.Pos)
		if err != nil || part.Origin.Declared == nil {
			b.Event.Struct.Unreadable = fmt.Sprintf("the generated file cannot fill the field %s", route.join(false))
			return
		}
		f.Origin.Parts = append(f.Origin.Parts, part)
	}
}

// recordPath returns nil for a member that has the field's own name.
func recordPath(f *ir.Field, r Route) *ir.Path {
	path := &ir.Path{Pos: f.Pos}
	for i, m := range r {
		switch {
		case m.tag != "":
			path.Steps = append(path.Steps, &ir.PathStep{Axis: ir.Child, Name: m.tag})
		case !m.Embedded() || i == len(r)-1:
			path.Steps = append(path.Steps, &ir.PathStep{Axis: ir.Child, Name: m.Name()})
		}
	}
	if len(path.Steps) == 1 && path.Steps[0].Name == f.Name {
		return nil
	}
	path.Steps[len(path.Steps)-1].Axis = ir.ChildOrAttribute
	return path
}

// readableParts returns the routes to the scalars that make up a field, or why records cannot give them.
func (b *Binding) readableParts(r Route) (parts []Route, obstacle string) {
	for i := range len(r) + 1 {
		t, _ := pointee(b.typeAt(r[:i]))
		if i > 0 && !isWritten(r[i-1]) {
			return nil, fmt.Sprintf("JSON leaves out the field %s", r[:i].join(false))
		}
		if _, isScalar := b.scalar(t); decodesItself(t) && !(isScalar && b.isStandardType(t)) {
			return nil, fmt.Sprintf("the type %s has a JSON or text form of its own", b.text(t))
		}
	}
	t, _ := pointee(b.typeAt(r))
	if _, ok := b.scalar(t); ok {
		return []Route{r}, ""
	}
	if !isStruct(t) || len(r) > 0 && slices.ContainsFunc(r[:len(r)-1], func(m member) bool { return m.Var == r.last().Var }) {
		return nil, fmt.Sprintf("the field %s has the type %s", r.join(false), b.text(t))
	}
	for _, m := range b.members(t) {
		if !isWritten(m) {
			continue
		}
		inner, obstacle := b.readableParts(append(slices.Clone(r), m))
		if obstacle != "" {
			return nil, obstacle
		}
		parts = append(parts, inner...)
	}
	return parts, ""
}

func isWritten(m member) bool {
	t, _ := pointee(m.Type())
	return m.tag != "-" && (m.Exported() || m.Embedded() && isStruct(t))
}

func decodesItself(t types.Type) bool {
	methods := types.NewMethodSet(types.NewPointer(t))
	return methods.Lookup(nil, "UnmarshalJSON") != nil || methods.Lookup(nil, "UnmarshalText") != nil
}
