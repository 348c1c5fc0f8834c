package codegen

// This file describes the matcher to runtime/operate, and spells nfa/plan/keys.go for it.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa/plan"
)

// methods is the name of the matcher's embedded operate.Methods.
func (g *generator) methods() string { return g.names.Private("Methods") }

// emitDescription declares the method that describes the matcher, given the list of its queries.
func (g *generator) emitDescription(queryList string) {
	describe := g.name(nil, "describe")
	g.decls.Add("// $ gives the matcher QueryStats, OpenRuns and Forget.\ntype $ = operate.Methods", g.methods(), g.methods())
	g.setup.Add("operate.Start(&m.$, &m.core, $, $)", g.methods(), queryList, describe)

	body := append(lines("d.State, d.Reset, d.Expect, d.Handlers = m.state, $, m.expectKeys, &m.handlers", g.name(nil, "reset")), g.another(), g.keyings())
	if g.Keys.Obstacle != "" {
		body.Add("d.Obstacle = $", jen.Lit(g.Keys.Obstacle))
	} else if len(g.Keys.ShardBy) > 0 {
		body.Add("d.ShardBy = []int{$}", numberList(g.Keys.ShardBy))
	}
	var values block
	for _, v := range g.Keys.Values {
		inbox := "nil"
		if v.Event.Query == nil && g.Event(v.Event).Read {
			inbox = "&" + g.inbox(g.Event(v.Event))
		}
		values.Add("d.AddValue($, $, $, $, $)", jen.Lit(v.Event.Name), jen.Lit(v.Name()), inbox, v.Domain, g.readKeyValue(v))
	}
	body.Append(g.inParts("describe", signature{code("d *operate.Matcher"), "d"}, values))
	g.method(describe, "says how to find the matcher's keys, and how to shard it.", "(d *operate.Matcher) {\n$\n}", body)
}

// another sets the function that makes a shard.
func (g *generator) another() jen.Code {
	var follow block
	if len(g.Program.Params) > 0 {
		follow.Add("other.params = m.params")
	}
	if len(g.Program.Sets) > 0 {
		follow.Add("$(other.sets, m.sets)", setsName("Follow"))
	}
	const head = "d.New = func(o $) (*operate.Methods, func()) {"
	options, constructor := g.names.Public("Options"), g.names.Constructor()
	if follow == nil {
		return code(head+" return &$(m.handlers, o).$, nil }", options, constructor, g.methods())
	}
	return code(head+"\nother := $(m.handlers, o)\nreturn &other.$, func() {\n$\n}\n}", options, constructor, g.methods(), follow)
}

// keyings sets the keys and steps of the queries. Queries that are alike have one entry between them.
func (g *generator) keyings() jen.Code {
	var distinct block
	var chosen []int
	numbers := map[string]int{}
	for _, q := range g.Queries {
		keying := g.keying(q)
		if _, known := numbers[keying]; !known {
			numbers[keying] = len(distinct)
			distinct.Add("$,", keying)
		}
		chosen = append(chosen, numbers[keying])
	}
	if len(chosen) == 1 {
		return code("d.Queries = []operate.Query{$}", g.keying(g.Queries[0]))
	}
	keyings, table := g.global(nil, "Keyings"), g.global(nil, "KeyingOf")
	g.extras.Add("var $ = []operate.Query{\n$\n}", keyings, distinct)
	if len(distinct) == len(chosen) {
		return code("d.Queries = $", keyings)
	}
	g.extras.Add("var $ = []int32{$}", table, numberList(chosen))
	return code("d.Queries, d.Chosen = $, $", keyings, table)
}

// keying spells an operate.Query.
func (g *generator) keying(q *plan.Query) string {
	var members []string
	if key := g.Keys.ByQuery[q.Index]; key != nil && (q.Family.Strategy.HasRuns || q.Query.Histories != nil) {
		var numbers []int
		for _, v := range key {
			numbers = append(numbers, v.Number)
		}
		members = append(members, "Key: []int{"+numberList(numbers)+"}", "Steps: []string{"+restingSteps(q)+"}")
		if implied := len(key) - len(q.Query.Vars[0].Key); implied > 0 {
			members = append(members, fmt.Sprint("Implied: ", implied))
		}
	}
	if q.TimeWindow > 0 {
		members = append(members, fmt.Sprint("Window: ", int64(q.TimeWindow)))
	}
	if q.CountWindow > 0 {
		members = append(members, fmt.Sprint("Events: ", q.CountWindow))
	}
	return "{" + strings.Join(members, ", ") + "}"
}

// restingSteps spells the names of the nodes that a thread can rest after, by their numbers.
func restingSteps(q *plan.Query) string {
	var steps []string
	nodes := ir.Find[ir.Pattern](q.Query.Pattern)
	for _, p := range q.Meaning().Places {
		if step := fmt.Sprintf("%d: %s", p.Node, strconv.Quote(stepNames(nodes[p.Node-1]))); !slices.Contains(steps, step) {
			steps = append(steps, step)
		}
	}
	return strings.Join(steps, ", ")
}

// stepNames names a step, or those of an AND.
func stepNames(p ir.Pattern) string {
	var names []string
	for _, step := range ir.Find[*ir.Step](p) {
		names = append(names, step.Var.Name)
	}
	return strings.Join(names, " AND ")
}

// readKeyValue spells a function that gives an event's value, and whether it has one.
func (g *generator) readKeyValue(v *plan.KeyValue) jen.Code {
	t, speller := v.Expr.Type(), g.eventSpeller()
	var goType jen.Code = g.names.Type(ir.Type{Kind: t.Kind}, false)
	var value expr.Value
	if field, plain := v.Unwrapped().(*ir.FieldRef); plain && field != v.Expr { // its bytes need no copy
		value, goType = speller.Stored(field), code("[]byte")
		value.Code = expr.Atom("$[:]", value.Code)
	} else {
		value = speller.Value(v.Expr)
	}
	switch t.Kind {
	case ir.Time:
		value.Code = expr.Atom("runtime.Time($)", value.Code)
	case ir.Duration:
		value.Code = expr.Atom("time.Duration($)", value.Code)
	case ir.Float:
		value.Valid = expr.And(value.Valid, expr.Not(expr.Atom("math.IsNaN($)", value.Code)))
	}
	event := g.names.Event(v.Event)
	if value.Valid.IsTrue() {
		return code("func(e *$) ($, bool) { return $, true }", event, goType, value.Code.Code())
	}
	return code("func(e *$) (value $, valid bool) {\n$\nreturn value, valid\n}", event, goType,
		expr.If(value.Valid, lines("value, valid = $, true", value.Code.Code())))
}
