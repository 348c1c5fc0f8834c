package random

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
)

// clauses are those that related queries may have in common.
type clauses struct{ key, window, count, until, selection, context, suppress string }

var keys = [][]string{
	{"k"}, {"k"}, {"k"}, {"k"}, {"s"}, {"s"}, {"t"}, {"n"}, {"g"}, {"ok"}, {"addr"}, {"k", "ok"}, {"s", "k"}, {"t", "s"},
}

func (d *draft) allHave(names ...string) bool {
	return !slices.ContainsFunc(d.types, func(t eventType) bool {
		return slices.ContainsFunc(names, func(name string) bool { return !t.has(name) })
	})
}

func (d *draft) key() string {
	switch roll := d.IntN(100); {
	case roll < 25:
		return ""
	case roll < 38 && d.allHave("s", "v"):
		return "BY " + d.oneOf("lower(s)", "upper(s)", "lower(s)", "v % 2", "len(s), v % 2")
	}
	for range 5 {
		if key := pick(d.dice, keys); d.allHave(key...) {
			return "BY " + strings.Join(key, ", ")
		}
	}
	return ""
}

// sidedKey gives each variable a side of its own.
func (d *draft) sidedKey() string {
	var sides []string
	for _, v := range d.vars {
		sides = append(sides, v.name+"."+d.oneOf("k", "k", "v", "n"))
	}
	return "BY " + strings.Join(sides, " = ")
}

func (d *draft) window() string {
	if d.chance(12) && !strings.Contains(fmt.Sprint(d.parts), "NOT") {
		return fmt.Sprintf("WITHIN EACH %ds", pick(d.dice, []int{3, 8, 12, 12, 20, 30}))
	}
	return fmt.Sprintf("WITHIN %ds", pick(d.dice, []int{1, 3, 5, 8, 8, 12, 12, 20, 30}))
}

func (d *draft) context() string {
	return d.oneOf("", "", "", "CONTEXT RECENT", "CONTEXT LONGEST", "CONTEXT CHRONICLE", "CONTEXT DISJOINT")
}

func (d *draft) trigger() string {
	of := pick(d.dice, d.types)
	if d.chance(25) {
		return of.name
	}
	return of.name + "(" + d.filter(of) + ")"
}

func (d *draft) clauses() clauses {
	c := clauses{key: d.key(), window: d.window(), context: d.context()}
	if d.chance(12) {
		c.count = fmt.Sprintf("WITHIN %d EVENTS", d.between(2, 9))
	}
	if d.chance(12) || c.count != "" && d.chance(40) {
		c.window = ""
	}
	if d.chance(10) {
		c.until = "UNTIL " + d.trigger()
	}
	switch roll := d.IntN(100); {
	case roll < 14:
		c.selection = "MATCH STRICT"
	case roll < 26:
		c.selection, c.window = "MATCH ANY", fmt.Sprintf("WITHIN %ds", d.between(2, 6))
	}
	switch roll := d.IntN(100); {
	case roll < 7:
		c.suppress = fmt.Sprintf("SUPPRESS %ds", pick(d.dice, []int{1, 2, 5, 40}))
	case roll < 13:
		c.suppress = "SUPPRESS UNTIL " + d.trigger()
	}
	return c
}

// query puts the draft together with clauses, which give way to what the pattern needs.
func (d *draft) query(c clauses, having string, columns []string) Query {
	if d.strict {
		c.selection = "MATCH STRICT"
	}
	if c.selection == "MATCH ANY" {
		c.context = ""
	}
	if d.timed && c.window == "" {
		c.window = d.window()
	}
	all := []string{c.key, having, c.window, c.count, c.until, c.selection, c.context, c.suppress}
	q := Query{Pattern: node(opSeq, d.parts...), Where: d.where, Columns: columns}
	q.Clauses = slices.DeleteFunc(all, func(clause string) bool { return clause == "" })
	if len(d.parts) == 1 {
		q.Pattern = d.parts[0]
	}
	return q
}

func (d *draft) results() terms {
	t := terms{dice: d.dice, vars: positive(d.vars), aggregates: true}
	if d.chance(30) {
		t.prev = t.vars
	}
	return t
}

func (d *draft) having() string {
	if !d.chance(22) {
		return ""
	}
	t := d.results()
	if v := pick(d.dice, t.vars); v.repeats && d.chance(50) {
		return fmt.Sprintf("HAVING count(%s) %s %d", v.name, d.oneOf(">=", ">=", "=", "<"), d.between(2, 3))
	}
	for {
		kind := pick(d.dice, scalarKinds)
		if text := t.test(t.value(kind, 1), kind); text != "" {
			return "HAVING " + text
		}
	}
}

// columns sometimes show every event taken, and sometimes so little that a run can forget most.
func (d *draft) columns() []string {
	if d.chance(6) {
		return nil
	}
	t := d.results()
	var values []string
	if d.chance(45) {
		values = d.identities()
	}
	for want := len(values) + d.between(1, 4); len(values) < want; {
		v := pick(d.dice, t.vars)
		switch roll := d.IntN(100); {
		case roll < 10:
			f := pick(d.dice, v.of.fields)
			values = append(values, d.applyOne(aggregatesOf(f.kind, func(result ir.Type) bool { return result.List }), v.read(f)))
		case roll < 16 && d.hasLists(v):
			list, _ := t.list(v)
			values = append(values, d.oneOf(list, "len("+list+")", list+"[2]", list+"[len("+list+")]"))
		case roll < 25:
			values = append(values, "("+t.condition(v, 1)+")")
		default:
			if value := t.value(pick(d.dice, scalarKinds), 2); value != "" {
				values = append(values, value)
			}
		}
	}
	return named(values)
}

// identities tell exactly which events each variable took.
func (d *draft) identities() (values []string) {
	for _, v := range positive(d.vars) {
		values = append(values, "list("+v.name+".id)")
	}
	return values
}

func named(values []string) []string {
	for i := range values {
		values[i] += fmt.Sprintf(" AS c%d", i)
	}
	return values
}

// exports are the columns of a query that others read, named like the fields of the input.
func (d *draft) exports(name, key string) ([]string, eventType) {
	t := d.results()
	columns := []string{"sum(" + t.vars[0].name + ".id) AS id"}
	of := eventType{name, []field{{name: "start", kind: ir.Time}, {name: "end", kind: ir.Time}, {name: "id", kind: ir.Int}}}
	for _, f := range []field{{name: "k", kind: ir.Int}, {name: "v", kind: ir.Int}, {name: "f", kind: ir.Float}, {name: "s", kind: ir.String}} {
		of.fields = append(of.fields, f)
		if slices.Contains(strings.FieldsFunc(key, func(r rune) bool { return r == ' ' || r == ',' }), f.name) {
			continue
		}
		value := t.atom(f.kind)
		if f.name == "k" {
			value = pick(d.dice, t.vars).read(f)
		}
		columns = append(columns, value+" AS "+f.name)
	}
	return columns, of
}
