package random

import (
	"fmt"
	"strings"
)

// This file writes queries under which a key's runs pile up: each opens on a common event, and has
// a condition that seldom holds. burststream.go writes their streams, in which A is the commonest type.

// burst adds one query of each form, and then some that share a prefix with one of them.
func (w *writer) burst() {
	forms := []func(dice) Query{
		loopTotal, loopTotal, loopExtreme, loopDistinct, loopList, comparedPair, comparedPair,
		linkedChain, plainAnd, alternatives, guardedGap, leadingNot, everyMatch,
	}
	for _, form := range forms {
		w.fill(len(w.Source.Queries)+1, func() Query { return form(w.dice) })
	}
	stems := w.Source.Queries
	w.fill(len(stems)+3, func() Query { return w.relative(pick(w.dice, stems)) })
}

// relative keeps q's pattern, and changes the window or adds a step.
func (d dice) relative(q Query) Query {
	q.Clauses = append([]string{d.burstWindow()}, q.Clauses[1:]...)
	if last := q.Pattern.String(); d.chance(60) && !strings.HasSuffix(last, opTimeout) && !strings.HasSuffix(last, opEnd) {
		q.Pattern = sequence(q.Pattern, step(d.oneOf("B", "C", "D"), d.oneOf("", d.seldom()), "z"))
	}
	return q
}

func step(of, filter, name string) Pattern { return Pattern{Type: of, Filter: filter, Var: name} }

func sequence(parts ...Pattern) Pattern {
	if len(parts) == 1 {
		return parts[0]
	}
	return node(opSeq, parts...)
}

func (d dice) perhapsAny(percent int, p Pattern) Pattern {
	if d.chance(percent) {
		p.Op = opAnyStep
	}
	return p
}

func (d dice) mostly() string { return d.oneOf("", "", "", "", "v > 0", "w < 70") }
func (d dice) seldom() string { return d.oneOf("w < 3", "w > 75", "w = 7", "v = 0 AND w < 30") }

func (d dice) burstWindow() string {
	return d.oneOf("WITHIN 6s", "WITHIN 8s", "WITHIN 10s", "WITHIN 13s")
}

// burstQuery gives a pattern its clauses, of which the window is always the first.
func (d dice) burstQuery(p Pattern, where []string, having string, columns ...string) Query {
	clauses := []string{d.burstWindow()}
	add := func(percent int, texts ...string) {
		if d.chance(percent) {
			clauses = append(clauses, pick(d, texts))
		}
	}
	add(90, "BY k")
	add(12, "WITHIN 40 EVENTS", "WITHIN 70 EVENTS")
	add(12, "UNTIL D(w < 4)", "UNTIL C(w = 7)", "UNTIL A(w = 7 AND v < 2)")
	add(6, "SUPPRESS 2s", "SUPPRESS UNTIL D(w < 20)")
	switch having {
	case "":
	case matchAny:
		return Query{Pattern: p, Where: where, Clauses: append(clauses, matchAny), Columns: named(columns)}
	default:
		clauses = append(clauses, "HAVING "+having)
	}
	add(4, "MATCH STRICT")
	add(50, "CONTEXT RECENT", "CONTEXT LONGEST", "CONTEXT CHRONICLE", "CONTEXT DISJOINT", "CONTEXT DISJOINT")
	return Query{Pattern: p, Where: where, Clauses: clauses, Columns: named(columns)}
}

const matchAny = "MATCH ANY"

// tail is an expression with a value that it seldom goes below, and one that it seldom goes above.
type tail struct{ of, low, high string }

func (d dice) beyond(tails ...tail) string {
	t := pick(d, tails)
	op, bound := d.oneOf(">", ">="), t.high
	switch roll := d.IntN(100); {
	case roll < 30:
		op, bound = d.oneOf("<", "<="), t.low
	case roll < 38:
		op, bound = "=", d.oneOf(t.low, t.high)
	case roll < 41:
		op = "!="
	}
	text := t.of + " " + op + " " + bound
	if d.chance(20) {
		text = bound + " " + strings.NewReplacer("<", ">", ">", "<").Replace(op) + " " + t.of
	}
	if d.chance(20) {
		text += d.oneOf(" AND count(a) > 20", " AND end - start >= 4s", " OR count(a) > 45", " AND max(a.w) > 77", " AND sum(a.v) > 50",
			" AND count(DISTINCT a.w) <= 12", " AND count(DISTINCT a.v) = 3")
	}
	return text
}

// loop puts a repetition of A, called a, alone or among other steps.
func (d dice) loop(having string, columns ...string) Query {
	parts := []Pattern{node(d.oneOf("+", "+", "+", "+", "{3,}", "{18,}", "{2,30}"), step("A", d.mostly(), "a"))}
	var where []string
	switch roll := d.IntN(100); {
	case roll < 15:
		parts = []Pattern{step(d.oneOf("A", "B"), "", "o"), parts[0]}
		columns = append(columns, "o.id")
		if d.chance(40) {
			where = []string{d.oneOf("a.v = o.v", "a.w >= o.w")}
		} else if having != "" && d.chance(40) {
			having = d.oneOf("sum(a.w) > 30 * o.w + 500", "sum(a.f) < o.f - 25", "min(a.w) <= o.w - 70")
		}
	case roll < 20:
		parts = []Pattern{node(opAnd, step("C", "", "p"), d.perhapsAny(60, step("B", "w < 20", "o"))), parts[0]}
		where = []string{"a.v = o.v"}
	}
	switch roll := d.IntN(100); {
	case roll < 15, having == "" && roll < 45:
		parts = append(parts, node(opTimeout))
	case roll < 30, having == "":
		parts = append(parts, step(d.oneOf("B", "C"), d.seldom(), "b"))
	}
	return d.burstQuery(sequence(parts...), where, having, append(columns, d.oneOf("count(a)", "first(a.id)", "a.id"))...)
}

func loopTotal(d dice) Query {
	having := d.beyond(
		tail{"sum(a.w)", "2", "1500"}, tail{"sum(a.v)", "0", "70"}, tail{"sum(a.n)", "-250", "120"},
		tail{"sum(a.n)", "-9000000000000000000", "9000000000000000000"}, tail{"sum(a.n)", "-250.5", "120.5"},
		tail{"sum(a.f)", "-50", "20.25"}, tail{"sum(a.g)", "-12", "25.5"}, tail{"sum(a.g)", "-1000000", "1000000"},
		tail{"avg(a.w)", "12", "65"}, tail{"avg(a.n)", "-30", "20"}, tail{"avg(a.f)", "-6.5", "4"}, tail{"avg(a.g)", "-2", "3.5"},
		tail{"median(a.w)", "12", "65"}, tail{"percentile(a.g, 0.3)", "0", "0.5"}, tail{"percentile(a.n, 0.9)", "-1", "20"},
		tail{"sum(a.v * a.w)", "2", "3000"}, tail{"count(a)", "1", "35"})
	return d.loop(having, d.oneOf("stddev(a.f)", "sum(a.w)", "sum(a.n)", "sum(a.f)", "sum(a.g)", "avg(a.f)", "avg(a.w)", "max(a.w)"))
}

func loopExtreme(d dice) Query {
	f := pick(d, []tail{{"w", "1", "78"}, {"n", "-49", "39"}, {"f", "-9.75", "7.75"}, {"g", "-3.75", "4.75"}})
	of := d.oneOf("min", "max") + "(a." + f.of + ")"
	having := d.beyond(tail{of, f.low, f.high}, tail{of, f.low, f.high}, tail{of, f.low, f.high}, tail{"max(a.w) - min(a.w)", "0", "77"})
	return d.loop(having, d.oneOf(of, of, "min(a.s)", "max(a.due)", "sum(a.w)"))
}

func loopDistinct(d dice) Query {
	f := pick(d, []tail{{"w", "1", "30"}, {"n", "0", "25"}, {"s", "1", "22"}, {"addr", "1", "20"}, {"g", "0", "18"}, {"due", "1", "22"}})
	of := "count(DISTINCT a." + f.of + ")"
	return d.loop(d.beyond(tail{of, f.low, f.high}), d.oneOf(of, "list(DISTINCT a."+f.of+")", "sum(a.w)"))
}

func loopList(d dice) Query {
	return d.loop("", d.oneOf("list", "list", "count")+"(DISTINCT a."+d.oneOf("w", "v", "n", "s", "t", "addr", "f", "g")+")")
}

// In these conditions x is the event on offer, and y is a stored one. Each seldom holds.
var (
	equalities = []string{
		"x.w = y.w", "y.w = x.w", "x.w = y.w + 1", "x.w - 2 = y.w", "x.n = y.n", "x.n = y.w", "x.n + 1 = y.n - 1", "x.f = y.f", "x.g = y.g",
		"x.f = y.w", "x.f * 2 = y.g", "x.s = y.s", "lower(x.s) = lower(y.s)", "x.t = y.s", "x.addr = y.addr", "x.due = y.due", "x.due = y.ts + 3s",
	}
	inequalities = []string{
		"x.w > y.w + 65", "x.w - 60 >= y.w", "x.w < y.w - 65", "y.w >= x.w + 60", "x.w - y.w > 65", "x.w * 8 < y.w", "x.w <= y.w / 10",
		"x.n > y.n + 60", "x.n - 60 >= y.n", "y.n - x.n > 60", "-x.n > y.n + 70", "x.n < y.n * 2 - 90", "x.w + y.w < 15",
		"x.f > y.f + 14", "x.f <= y.f - 14.5", "x.g >= y.g + 7", "x.g < y.g - 7", "x.g > y.w", "x.f > y.f * (1 + 20%) + 14",
		"x.due > y.due + 30s", "x.due < y.ts - 15s", "x.ts - y.ts >= 5s", "x.ts >= y.due + 18s",
		"x.s < y.s", "x.s >= y.s", "x.t > y.t", "x.addr < y.addr", "x.addr >= y.addr", "x.w > y.w", "x.g <= y.g",
	}
)

func (d dice) link(forms []string, offered, stored string) string {
	return strings.NewReplacer("x.", offered+".", "y.", stored+".").Replace(pick(d, forms))
}

// links is one condition between two steps, or now and then two.
func (d dice) links(equal int, offered, stored string) []string {
	forms := inequalities
	if d.chance(equal) {
		forms = equalities
	}
	terms := []string{d.link(forms, offered, stored)}
	if d.chance(20) {
		terms = append(terms, d.link([]string{"x.v = y.v", "x.v != y.v", "x.w >= y.w", "x.ok = y.ok", "x.f < y.f", "(x.v = y.v OR x.w > y.w)"}, offered, stored))
	}
	return terms
}

func comparedPair(d dice) Query {
	parts := []Pattern{step("A", d.mostly(), "a"), d.perhapsAny(10, step(d.oneOf("A", "B", "B"), d.mostly(), "b"))}
	where := d.links(30, "b", "a")
	switch roll := d.IntN(100); {
	case roll < 15:
		parts = append(parts, step("C", "", "c"))
		where = append(where, d.links(30, "c", d.oneOf("a", "b"))...)
	case roll < 30:
		parts = []Pattern{parts[0], step("C", "", "c"), parts[1]}
	case roll < 36:
		parts[1] = node(d.oneOf("{2}", "+"), parts[1])
	}
	return d.burstQuery(sequence(parts...), where, "", "a.id", "b.id")
}

func linkedChain(d dice) Query {
	parts, columns := []Pattern{step("A", d.mostly(), "a")}, []string{"a.id"}
	var where []string
	names := []string{"a", "b", "c", "e"}[:pick(d, []int{3, 3, 3, 4})]
	for i, name := range names[1:] {
		parts = append(parts, d.perhapsAny(55, step(d.oneOf("A", "B", "B", "C"), "", name)))
		forms := equalities
		if i > 0 && d.chance(50) {
			forms = []string{"x.v = y.v", "x.v = y.v + 1", "x.t = y.t", "x.w > y.w + 40"}
		}
		where, columns = append(where, d.link(forms, name, d.oneOf(names[i], names[i], names[i], "a"))), append(columns, name+".id")
	}
	return d.burstQuery(sequence(parts...), where, "", columns...)
}

func plainAnd(d dice) Query {
	parts := []Pattern{step("A", d.mostly(), "a"), step(d.oneOf("B", "B", "B", "A"), d.mostly(), "b"), step("C", d.seldom(), "c")}
	p := node(opAnd, shuffled(d, parts)...)
	switch roll := d.IntN(100); {
	case roll < 15:
		p = sequence(node(opAnd, parts[0], parts[1]), parts[2])
	case roll < 30:
		p = sequence(parts[0], node(opAnd, parts[1], parts[2]))
	case roll < 40:
		p = node(opAnd, append(parts, step("D", "", "e"))...)
	}
	var where []string
	if d.chance(15) {
		where = d.links(60, "b", "a")
	}
	return d.burstQuery(p, where, "", []string{"a.id", "b.id", "c.id"}[:d.between(1, 3)]...)
}

func alternatives(d dice) Query {
	a, b, c, e := step("A", d.mostly(), "a"), step("B", d.oneOf("", d.seldom()), "b"), step("C", d.seldom(), "c"), step("D", d.seldom(), "e")
	p := pick(d, []Pattern{
		sequence(a, node(opOr, b, c), e), sequence(node(opOr, a, b), node(opOr, c, e)), sequence(a, node(opOr, sequence(b, c), e)),
		sequence(node("+", node(opOr, a, b)), c, node("?", e)), sequence(a, node("?", b), node(opOr, c, e)),
	})
	var where []string
	if d.chance(40) {
		where = d.links(50, "b", "a")
	}
	return d.burstQuery(p, where, "", "a.id", "b.id", "c.id", "e.id")
}

func guardedGap(d dice) Query {
	parts := []Pattern{step("A", d.mostly(), "a"), node(opNot, step(d.oneOf("A", "B", "B"), "", "x"))}
	where, columns := d.links(75, "x", "a"), []string{"a.id"}
	if d.chance(70) {
		filter := d.seldom()
		if d.chance(50) {
			filter, where = "", append(where, d.links(70, "c", d.oneOf("a", "a", "a", "x"))...)
		}
		parts, columns = append(parts, step("C", filter, "c")), append(columns, "c.id")
	}
	return d.burstQuery(sequence(parts...), where, "", columns...)
}

func leadingNot(d dice) Query {
	parts := []Pattern{node(opNot, step("A", d.mostly(), "x")), step(d.oneOf("B", "B", "A"), d.mostly(), "b")}
	if d.chance(25) {
		parts = append(parts, step("C", d.seldom(), "c"))
	}
	return d.burstQuery(sequence(parts...), d.links(80, "b", "x"), "", "b.id")
}

// everyMatch thins out its middle steps, since their events multiply the threads.
func everyMatch(d dice) Query {
	parts, columns := []Pattern{step("A", d.mostly(), "a")}, []string{"a.id"}
	for i := range pick(d, []int{0, 1, 1, 2, 2}) {
		name := fmt.Sprint("m", i)
		parts, columns = append(parts, step(d.oneOf("B", "C"), d.oneOf("w < 12", "v = 1 AND ok"), name)), append(columns, name+".id")
	}
	var where []string
	if d.chance(20) {
		where = []string{d.link([]string{"x.v = y.v", "x.w > y.w + 20"}, "e", "a")}
	}
	parts = append(parts, step(d.oneOf("D", "D", "C"), d.oneOf("w < 8", "w > 72"), "e"))
	return d.burstQuery(sequence(parts...), where, matchAny, append(columns, "e.id")[d.IntN(2):]...)
}
