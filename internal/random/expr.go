package random

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
)

// variable is a name that expressions can use. In a filter the name is empty.
type variable struct {
	name             string
	of               eventType
	negated, repeats bool
}

func (v variable) read(f field) string { return strings.TrimPrefix(v.name+"."+f.name, ".") }

// terms writes expressions over some variables.
type terms struct {
	dice
	vars       []variable
	aggregates bool
	prev       []variable // those that prev may be asked about
}

var scalarKinds = []ir.Kind{ir.Int, ir.Int, ir.Int, ir.Int, ir.Float, ir.Float, ir.String, ir.String, ir.Time, ir.Duration, ir.IP, ir.Bool}

func (t terms) constant(kind ir.Kind) string {
	switch kind {
	case ir.Int:
		return fmt.Sprint(t.between(0, 4))
	case ir.Float:
		return t.oneOf("0.5", "1.0", "1.25", "2.5", "(75%)", "-0.25")
	case ir.String:
		return "'" + pick(t.dice, words) + "'"
	case ir.Duration:
		return t.oneOf("0s", "1s", "2s", "3000ms", "1m")
	case ir.Bool:
		return t.oneOf("TRUE", "FALSE")
	}
	return ""
}

// field reads a field of v, and is empty if v has none of that kind.
func (t terms) field(v variable, kind ir.Kind) string {
	fields := v.of.fieldsOf(kind)
	if len(fields) == 0 {
		return ""
	}
	f := pick(t.dice, fields)
	if (f.name == "id" || f.name == "w" || f.name == "k") && v.of.has("v") && t.chance(85) {
		f.name = "v"
	}
	return v.read(f)
}

// atom is a field, an aggregate or a constant. It is empty where the kind has none of them.
func (t terms) atom(kind ir.Kind) string {
	if len(t.prev) > 0 && t.chance(15) {
		if f := t.field(pick(t.dice, t.prev), kind); f != "" {
			return "prev(" + f + ")"
		}
	}
	if len(t.vars) == 0 {
		return t.constant(kind)
	}
	v := pick(t.dice, t.vars)
	f := t.field(v, kind)
	switch {
	case f == "":
		return t.constant(kind)
	case t.aggregates && (v.repeats && t.chance(65) || t.chance(10)):
		return t.aggregate(v, kind, f)
	}
	return f
}

// aggregate gives a value of a kind. f is one of v's fields of that kind.
func (t terms) aggregate(v variable, kind ir.Kind, f string) string {
	if kind == ir.Int && t.chance(25) {
		return "count(" + v.name + ")"
	}
	fits := func(result ir.Type) bool { return result.Kind == kind && !result.List }
	other := pick(t.dice, v.of.fields) // of any kind, since a function may give another than it takes
	if funcs := aggregatesOf(other.kind, fits); len(funcs) > 0 && t.chance(35) {
		return t.applyOne(funcs, v.read(other))
	}
	if own := (terms{dice: t.dice, vars: []variable{v}}); t.chance(30) {
		f = cmp.Or(own.fill(pick(t.dice, forms[kind]), 0), f)
	}
	return t.applyOne(aggregatesOf(kind, fits), f)
}

// aggregatesOf lists the functions that apply to a field of a kind, and give a wanted type.
func aggregatesOf(field ir.Kind, wanted func(result ir.Type) bool) (all []ir.AggregateInfo) {
	for _, a := range ir.Aggregates {
		if a.Accepts(field) && wanted(a.Gives(ir.Type{Kind: field})) {
			all = append(all, a)
		}
	}
	return all
}

func (d dice) applyOne(of []ir.AggregateInfo, field string) string {
	a := pick(d, of)
	if a.Distinct && d.chance(60) {
		field = "DISTINCT " + field
	}
	return a.Name + "(" + field + d.rank(&a) + ")"
}

// rank is the second argument of a function that takes one.
func (d dice) rank(a *ir.AggregateInfo) string {
	if a.Rank != ir.GivenRank {
		return ""
	}
	return d.oneOf(", 0", ", 0.25", ", 0.75", ", 0.875", ", 1")
}

// forms holds the compound expressions of each kind. A letter in braces stands for an operand.
var forms = map[ir.Kind][]string{
	ir.Int: {"({i} + {I})", "({i} - {I})", "({i} * {I})", "({i} % {I})", "abs({i} - 2)", "(-{i})", "len({s})",
		"coalesce({i}, {I})", "hour({t})", "weekday({t})", "floor({f})", "ceil({f})", "bit_and({i}, {I})", "to_int({f})",
		"to_int(concat(to_string({i}), {S}))", "CASE WHEN {b} THEN {I} WHEN {i} > 1 THEN {i} END"},
	ir.Float: {"({f} + {F})", "({f} - {I})", "({i} * {F})", "({f} / {F})", "({i} / {I})", "abs({f})", "(-{f})", "round({f})",
		"round({f}, 1)", "coalesce({f}, {F})", "({d} / 1s)", "sqrt({f})", "round(ln({i}), 3)", "to_float(to_string({f}))",
		"CASE WHEN {f} < 1 THEN {I} ELSE {f} END"},
	ir.String: {"lower({s})", "upper({s})", "coalesce({s}, {S})", "concat({s}, {S})", "substr({s}, {I} - 2)", "substr(upper({s}), {I} - 2, {i} - 1)",
		"split_part({s}, 'n', {i} - 2)", "replace({s}, 'n', {S})", "trim(concat(' ', {s}))", "extract(lower({s}), '(n+|b)$|o')", "to_string({d})",
		"to_string({t})", "to_string({a})", "to_string({b})", "CASE WHEN {i} > 1 THEN upper({s}) ELSE {S} END"},
	ir.Time: {"({t} + 1s)", "({t} - 2s)", "coalesce({t}, {t})", "to_time({i})", "to_time({f})", "to_time(to_string({t}))",
		"CASE WHEN {b} THEN {t} END"},
	ir.Duration: {"({t} - {t})", "({t} - {t})", "abs({t} - {t})", "({d} + {D})", "({d} * 2)"},
	ir.IP:       {"coalesce({a}, {a})", "network({a}, 16, 32)", "network({a}, {i} * 10)", "to_ip(to_string({a}))"},
	ir.Bool:     {"({i} > {I})", "({s} = {S})", "coalesce({b}, FALSE)", "CASE WHEN {i} > 1 THEN {b} ELSE {B} END"},
}

// tests holds the conditions on one operand of each kind, which stands as {x}.
var tests = map[ir.Kind][]string{
	ir.Int:   {"{x} IN (0, 2, 3)", "{x} IN primes", "near({x}, {I})", "{x} NOT IN (1, 4)", "{x} BETWEEN 1 AND {I}", "{x} % 2 = 0", "{x} IS NOT NULL", "{x} < {F}"},
	ir.Float: {"{x} BETWEEN 0 AND 2.5", "{x} IN (0.5, 1.0, 1.25, 2)", "{x} IS NULL", "{x} >= {I}"},
	ir.String: {"{x} IN ('ann', 'bob', '')", "{x} LIKE 'a%'", "{x} NOT IN staff", "{x} IGLOB ANY globs", "{x} GLOB ALL globs", "{x} MATCHES ANY staff",
		"{x} LIKE '_nn'", `{x} NOT LIKE '%\_%'`, "{x} ILIKE '%N%'", "{x} ILIKE 'éc_le'",
		"{x} MATCHES '^[aA]|b$'", "contains({x}, 'n')", "contains({x}, {S})", "starts_with({x}, 'a')", "ends_with({x}, 'n')",
		"{x} IS NULL", "lower({x}) = lower({S})", "{x} LIKE {s}", "{x} GLOB '[a-b]*'", "{x} IGLOB '*N?'", "{x} GLOB {s}",
		"{x} NOT GLOB ANY ('a*', '*[^n]', {S})", "{x} GLOB ALL ('*n*', '?*n')", "{x} IGLOB ALL ('A*', '*[M-O]')", "{x} LIKE ALL ('%n', 'a%')",
		"{x} ILIKE ALL ('%N', '_%')", "{x} MATCHES ALL ('n', '^a')", "{x} MATCHES ANY ('b$', '^A')", "({x} ILIKE ANY ('b%', '%E')) IS NOT TRUE",
		"{x} IGLOB ANY ('É*', '*x', 'b?b', '*y*', 'z', '[c-d]*', '*q*r', 'an', '*_*')"},
	ir.Time: {"{x} - {t} <= {D}", "hour({x}) < 12", "weekday({x}) <> 2", "{x} IS NOT NULL"},
	ir.IP:   {"{x} IN CIDR('10.0.0.0/8')", "{x} IN blocked", "NOT {x} IN CIDR('10.1.0.0/16', '2001:db8::/32')", "{x} <> '10.0.0.1'"},
	ir.Bool: {"{x}", "NOT {x}", "{x} IS TRUE", "{x} IS NOT TRUE"},
}

var operandKinds = map[byte]ir.Kind{'i': ir.Int, 'f': ir.Float, 's': ir.String, 't': ir.Time, 'd': ir.Duration, 'a': ir.IP, 'b': ir.Bool}

// fill writes the operands of a form. A capital letter is often a constant. It gives up, with an
// empty result, when some operand cannot be written.
func (t terms) fill(form string, depth int) string {
	before, after, found := strings.Cut(form, "{")
	if !found {
		return form
	}
	letter := after[0]
	kind := operandKinds[letter|0x20]
	operand := t.value(kind, depth)
	if letter < 'a' && t.chance(50) {
		operand = t.constant(kind)
	}
	rest := t.fill(" "+after[2:], depth)
	if operand == "" || rest == "" {
		return ""
	}
	return before + operand + rest[1:]
}

func (t terms) value(kind ir.Kind, depth int) string {
	if t.tables && depth >= 0 && len(lookups[kind]) > 0 && t.chance(15) {
		return t.fill(pick(t.dice, lookups[kind]), depth-1)
	}
	if len(t.vars) > 0 && (depth > 0 && t.chance(35) || kind == ir.Duration && t.chance(80)) {
		return t.fill(pick(t.dice, forms[kind]), depth-1)
	}
	return t.atom(kind)
}

// condition is about subject, whose own fields it reads at least once.
func (t terms) condition(subject variable, depth int) string {
	if depth > 0 && t.chance(15) {
		form := t.oneOf("(%s OR %s)", "(%s OR %s)", "NOT (%s AND %s)", "(%s OR NOT (%s))")
		return fmt.Sprintf(form, t.condition(subject, depth-1), t.condition(subject, depth-1))
	}
	if t.hasLists(subject) && t.chance(20) {
		if text := t.listTest(subject); text != "" {
			return text
		}
	}
	for {
		kind := pick(t.dice, scalarKinds)
		left := terms{dice: t.dice, vars: []variable{subject}}.value(kind, depth)
		if !strings.Contains(left, subject.name+".") && subject.name != "" {
			continue
		}
		if text := t.test(left, kind); text != "" {
			return text
		}
	}
}

func (t terms) test(left string, kind ir.Kind) string {
	if left == "" {
		return ""
	}
	if len(tests[kind]) > 0 && t.chance(35) {
		return t.fill(strings.ReplaceAll(pick(t.dice, tests[kind]), "{x}", left), 0)
	}
	right := t.value(kind, 1)
	if right == "" || right == left {
		return ""
	}
	op := t.oneOf("=", "!=", "<>", "<", "<=", "<=", ">", ">=", ">=")
	if kind == ir.Bool || kind == ir.IP {
		op = t.oneOf("=", "!=")
	}
	return left + " " + op + " " + right
}

// filter is a condition on an event alone.
func (d dice) filter(of eventType) string {
	if of.has("v") && d.chance(50) {
		return fmt.Sprintf("v %s %d", d.oneOf("=", "!=", "<", "<=", ">", ">="), d.between(1, 3))
	}
	self := variable{of: of}
	t := terms{dice: d}
	if d.chance(30) {
		t.vars = []variable{self}
	}
	return t.condition(self, 1)
}

func positive(vars []variable) []variable {
	return slices.DeleteFunc(slices.Clone(vars), func(v variable) bool { return v.negated })
}
