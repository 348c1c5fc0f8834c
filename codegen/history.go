package codegen

// This file spells nfa/plan/history.go.

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/plan"
)

// history spells one HISTORY clause. Its strings are Go.
type history struct {
	*generator
	*plan.History
	keys           *space
	stem, field    string
	values, totals string // their types
}

func (g *generator) declareHistories() {
	for _, planned := range g.Plan.Histories {
		h := &history{generator: g, History: planned, stem: goname.Exported(planned.Query.Query.Name) + goname.Exported(planned.Var.Name)}
		h.field, h.values, h.totals = g.name(planned, lower(h.stem)), g.global(planned, h.stem+"Values"), g.global(planned, h.stem+"Totals")
		h.keys, g.histories[planned.History] = g.looseSpace(h.stem, h.key(h.Var.Key)), h
		h.declare()
	}
}

// key gives a query with no BY one key for all events.
func (h *history) key(parts []ir.Expr) []ir.Expr {
	if len(parts) == 0 {
		return []ir.Expr{&ir.Const{T: ir.Type{Kind: ir.Int}}}
	}
	return parts
}

func (h *history) total(t plan.Total) string {
	return t.Accumulator.Info().Word + goname.Field(t.Value)
}

func (h *history) declare() {
	var values, totals, add, merge block
	for i, value := range h.Values {
		values.Add("$ $ $", goname.Field(value), h.fieldType(value), origin(h.Pos, h.Exprs[i]))
	}
	for _, t := range h.Totals {
		accumulator := accumulators[t.Accumulator]
		totals.Add("$ $", h.total(t), accumulator.goType(h.names, t.Value))
		add.Append(accumulator.add("t."+h.total(t), t.Value, keptValueOf("v", t.Value)))
		merge.Append(accumulator.merge("t."+h.total(t), t.Value, "later."+h.total(t)))
	}
	name := h.Query.Query.Name + "." + h.Var.Name
	h.decls.Add("$\ntype $ struct {\n$\n}", gosrc.Comment("%s is what the history %s keeps of an event.", h.values, name), h.values, values)
	h.decls.Add("type $ struct {\n$\n}", h.totals, totals)
	h.addField(h.field, code("runtime.History[$, $, $]", h.keys.keyType, h.values, h.totals))

	members := lines("Queries: $,\nAge: $,", jen.Lit(h.Query.Query.Name), duration(h.Age))
	if h.History.Events > 0 {
		members = lines("Queries: $,\nEvents: $,", jen.Lit(h.Query.Query.Name), h.History.Events)
	}
	if len(totals) > 0 {
		members.Add("Add: func(t *$, v *$) {\n$\n},\nMerge: func(t, later *$) {\n$\n},", h.totals, h.values, add, h.totals, merge)
	}
	if notes := h.notes(); len(notes) > 0 {
		members.Add("Note: func(key, id uint32, v *$, change int32) {\n$\n},", h.values, notes)
	}
	h.setup.Add("$.Start(&m.core, runtime.Summary[$, $]{\n$\n})", h.field, h.values, h.totals, members)
}

func keptValueOf(values string, field *ir.Field) expr.Value {
	return keptValue(values+"."+goname.Field(field), field.Optional)
}

func (h *history) counts(value *ir.Field) string {
	return h.name(value, lower(h.stem)+"Distinct"+goname.Field(value))
}

func (h *history) ranks(value *ir.Field) string {
	return h.name(value, lower(h.stem)+"Ranks"+goname.Field(value))
}

// notes keeps the counts and the ranks up with the event v, which has the id id.
func (h *history) notes() (body block) {
	for _, value := range h.Counted {
		h.addField(h.counts(value), code("runtime.ValueCounts[$]", keyPartType(value.Type.Kind)))
		h.setup.Add("$.Start(&m.core)", h.counts(value))
		body.Append(h.withDistinct(value, "$.Note(key, value, $(value), change)"))
	}
	for _, value := range h.Ranked {
		h.addField(h.ranks(value), code("runtime.RankTree"))
		h.setup.Add("$.Start(&m.core)", h.ranks(value))
		v := keptValueOf("v", value)
		if value.Type.Kind != ir.Float {
			v.Code = expr.Atom("float64($)", v.Code)
		}
		body.Append(expr.If(v.Valid, lines("$.Note(key, id, $, change)", h.ranks(value), v.Code.Code())))
	}
	return body
}

// withDistinct runs a statement, whose first two places are the counts and a hash function, for a value of v as the counts know it.
func (h *history) withDistinct(field *ir.Field, statement string, args ...any) block {
	v := keptValueOf("v", field)
	value := asKeyPart(expr.Value{Code: expr.Computed(v.Code, field.Type)}, field.Type.Kind).Code
	if field.Type.Kind == ir.Float {
		value = expr.Atom("runtime.DistinctFloat($, id)", v.Code)
	}
	body := append(lines("value := $", value.Code()), code(statement, append([]any{h.counts(field), hashOfKind(field.Type.Kind)}, args...)...))
	return scoped(v.Valid, body, true)
}

// record returns a call that adds the event on offer.
func (h *history) record() block {
	name := h.name(h.History, "record"+h.stem)
	speller, key := h.eventSpeller(), h.keys.keyOf(&nfa.Side{Key: h.key(h.Var.Key)})
	test := key.valid
	for _, c := range h.Conds {
		test = expr.And(test, speller.Holds(c.Expr).From(place(c.Pos)))
	}
	var values block
	for i, value := range h.Values {
		values.Add("$: $,", goname.Field(value), h.storedValue(speller, h.Exprs[i], value.Optional))
	}
	table := h.field + ".Keys"
	body := append(h.keys.keepKey(table, key.scratch), code("$.Record(key, now, ${\n$\n})", h.field, h.values, values))
	body = append(lines("value := $", key.code), declare(body, code("$.FindOrInsert(value, $(value), true)", table, h.keys.hash()), "key", "k", "added")...)
	h.extras = append(h.extras, h.methodDecl(name, "adds an event to its key's history, if it qualifies.", "(e *$, now int64) {\n$\n}", h.names.Event(h.Var.Event), expr.If(test, body)))
	return lines("$(e, now)", name)
}

// recall spells an aggregate over a history, in its stored type.
func (g *generator) recall(s expr.Speller, e *ir.Call) expr.Value {
	r := e.Func.Recall
	h := g.histories[r.History]
	method := g.helper(h.History, "recall"+h.stem, func(name string) jen.Code {
		return g.methodDecl(name, "returns a key's history as of a time.", "(value $, now int64) *runtime.Recalled[$, $] {\nreturn $.At(value, $(value), now)\n}",
			h.keys.keyType, h.values, h.totals, h.field, h.keys.hash())
	})
	key := h.keys.keyBy(s, h.key(e.Args[1:]))
	v := h.read(r.Aggregate, expr.Atom("$($, $)", method, key.code, s.Value(e.Args[0]).Code))
	v.Valid, v.Kept = expr.And(key.valid, v.Valid), true
	return v
}

// read computes an aggregate from a runtime.Recalled.
func (h *history) read(a *ir.Aggregate, recalled term) expr.Value {
	member := func(name string) term { return expr.Atom("$.$", recalled, name) }
	switch totals := plan.TotalsOf(a); {
	case a.Field == nil:
		return expr.Value{Code: member("Len")}
	case a.Func == ir.List:
		return expr.Value{Code: expr.Atom("$($)", h.listMethod(a), recalled)}
	case a.Distinct:
		return expr.Value{Code: expr.Atom("$.Len($)", h.counts(a.Field), member("Key"))}
	case a.Func.Info().Rank != ir.NoRank:
		ranks, key := h.ranks(a.Field), member("Key")
		return expr.Value{Code: expr.Atom("$.Percentile($, $)", ranks, key, jen.Lit(a.Rank)), Valid: expr.Atom("$.Holds($)", ranks, key)}
	case totals != nil:
		var kept []term
		for _, t := range totals {
			kept = append(kept, member("Totals."+h.total(t)))
		}
		return aggregateValue(a, kept)
	}
	v := expr.Value{Code: member(map[ir.AggregateFunc]string{ir.First: "First.", ir.Last: "Last."}[a.Func] + goname.Field(a.Field))}
	if v.Valid = expr.Test("$ > 0", member("Len")); a.Field.Optional {
		v.Code, v.Valid = expr.Atom("$.Value", v.Code), expr.Atom("$.Valid", v.Code)
	}
	return v
}

func (h *history) listMethod(a *ir.Aggregate) string {
	base := "list" + h.stem + map[bool]string{true: "Distinct"}[a.Distinct] + goname.Field(a.Field)
	return h.helper(a.Field, base, func(name string) jen.Code {
		goType, buffer, v := h.names.Type(a.Field.Type, false), h.name(a.Field, base+"Items"), keptValueOf("v", a.Field)
		h.addField(buffer, code("runtime.Buffer[$]", goType))
		h.setup.Add("$.Reserve(m.core.Reserve)", buffer)
		var begin block
		each := expr.If(v.Valid, lines("items = append(items, $)", v.Code.Code()))
		if a.Distinct {
			begin.Add("$.BeginList()", h.counts(a.Field))
			each = h.withDistinct(a.Field, "if $.First(r.Key, value, $(value)) {\nitems = append(items, $)\n}", v.Code.Code())
		}
		return h.methodDecl(name, "lays out the values of a history.", `(r *runtime.Recalled[$, $]) []$ {
			items := $.Take(&m.core.Outbox, int(r.Len))[:0]
			$
			for id := $.Oldest(r.Key); id != 0; id = $.Events.At(id).Next {
				v := &$.Events.At(id).State.Values
				$
			}
			return items
		}`, h.values, h.totals, goType, buffer, begin, h.field, h.field, h.field, each)
	})
}

// describe adds the history to the snapshot.Matcher s.
func (h *history) describe() jen.Code {
	return code("s.AddTable(snapshot.History(&$, $, $, $, $))", h.field, len(h.keys.Kinds), h.keys.hash(), h.queryConstant(h.Query),
		fmt.Sprint(slices.Index(h.Query.Query.Histories, h.History.History)+1))
}
