package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa"
)

// In a loop of a queue, the runs share one list for each field under DISTINCT: see runtime/distinct.go.
// While a run is in the loop, its slot's Length holds where in that list it entered. Seen through the
// stage's view, and once it has left, that holds how many events are its own, and Count how many values.

// distinct is Go for the runtime.Distinct of a slot's field.
func (g *generator) distinct(s *nfa.Slot) string {
	e := s.Var.Event
	return g.helper(s.Field, "distinct"+goname.Exported(e.Name)+goname.Field(s.Field), func(name string) jen.Code {
		goType, hash := distinctType(s.Field)
		g.addField(name, code("runtime.Distinct[$]", goType))
		g.setup.Add("$.Start(&m.core, &$, func(list runtime.List) $ {\nreturn $\n}, m.core.Seed.$)",
			name, g.lists(e), goType, distinctValue(fieldOf(g.kept(e)+".Last(list)", s.Field), s.Field), hash)
		return jen.Null()
	})
}

// distinctType is the runtime.DistinctValue of a field, and the method of runtime.Seed that hashes it.
func distinctType(field *ir.Field) (goType jen.Code, hash string) {
	switch field.Type.Kind {
	case ir.Int, ir.Time, ir.Duration, ir.Bool:
		return jen.Int64(), "HashInt"
	case ir.Float:
		return jen.Float64(), "DistinctFloat"
	case ir.String:
		return jen.String(), "DistinctString"
	case ir.IP:
		return jen.Qual("net/netip", "Addr"), "HashIP"
	}
	panic("codegen: a type has no value under DISTINCT")
}

func distinctValue(v expr.Value, field *ir.Field) jen.Code {
	value := expr.Computed(v.Code, field.Type).Code()
	if field.Type.Kind == ir.Bool {
		return code("runtime.Pick[int64]($, 1, 0)", value)
	}
	return value
}

// suffixes is Go for the runtime.Suffixes of a slot, among its stage's totals.
func (f *queue) suffixes(st *stage, s *nfa.Slot) string { return f.slot(st.totals, s.Length) }

// viewDistinct completes a slot of t, a copy of a run's state.
func (f *queue) viewDistinct(st *stage, s *nfa.Slot) block {
	length := f.slot("t", s.Length)
	return lines("$ = $.End - $\n$ = $.Count(&$, $, $)", length, f.suffixes(st, s), length,
		f.slot("t", s.Count), f.distinct(s), f.suffixes(st, s), f.slot("t", s), length)
}

// absorbDistinct offers the event's value to a stage that has runs.
func (f *queue) absorbDistinct(st *stage, s *nfa.Slot) block {
	list := f.slot(st.totals, s)
	entered := func(id any) jen.Code { return code("$.At($).State.$", f.runs, id, f.slotName(s.Length)) }
	lacking := expr.Atom("$.Admit(&$, &$, $, $, $)", f.distinct(s), f.suffixes(st, s), list, entered(st.first), entered(f.newest(st)), distinctValue(f.offered(s.Field), s.Field))
	return expr.If(expr.And(f.offered(s.Field).Valid, lacking),
		lines("$ = $\n$.Added(&$, $)", list, f.appended(s.Var.Event, list), f.distinct(s), f.suffixes(st, s), list))
}

// shareDistinct moves a restored run's events into its stage's list.
func (f *queue) shareDistinct(st *stage, s *nfa.Slot) block {
	own, length := f.slot("t", s), f.slot("t", s.Length)
	return lines("$, $ = $.Restore(&$, &$, $, $), 0", length, own, f.distinct(s), f.suffixes(st, s), f.slot(st.totals, s), own, length)
}

// savedDistinct describes a slot to snapshots.
func (f *family) savedDistinct(s *nfa.Slot) jen.Code {
	return code("snapshot.List{Store: $, List: &$, Length: &$, Count: &$, Field: $}", f.storeOf(s.Var.Event),
		f.slot("t", s), f.slot("t", s.Length), f.slot("t", s.Count), slices.Index(f.Event(s.Var.Event).Kept, s.Field))
}

// listedDistinct is a slice of a run's values in the order in which each first came, for a match.
func (f *family) listedDistinct(state string, s *nfa.Slot) term {
	g, e := f.generator, s.Var.Event
	base := "listDistinct" + goname.Exported(e.Name) + goname.Field(s.Field)
	return expr.Atom("$($, $, $)", g.helper(s.Field, base, func(name string) jen.Code {
		goType, buffer := g.names.Type(s.Field.Type, false), g.name(s.Field, base+"Items")
		g.addField(buffer, code("runtime.Buffer[$]", goType))
		g.setup.Add("$.Reserve(m.core.Reserve)", buffer)
		return g.methodDecl(name, "lays out the count values among the latest n events of a list, for a match.", `(list runtime.List, n, count int64) []$ {
			firsts := $.Firsts(list, n, count)
			items := $.Take(&m.core.Outbox, len(firsts))
			for i, first := range firsts {
				items[i] = $
			}
			return items
		}`, goType, g.distinct(s), buffer, fieldOf(g.kept(e)+".Last(first)", s.Field).Code.Code())
	}), f.slot(state, s), f.slot(state, s.Length), f.slot(state, s.Count))
}
