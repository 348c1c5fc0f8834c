package random

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// This file writes large rule sets. A shape is a query with holes, such as «wide», and each rule
// fills them with constants of its own.

// textTests are conditions on a text, which stands as $. A hole's second word is the case of its
// constant, and # is that of the text.
var textTests = []string{
	"$ = «text #»", "$ != «text #»", "$ IN («texts #»)", "$ NOT IN («texts #»)", "$ LIKE «like #»", "$ NOT LIKE «like #»",
	"$ GLOB «glob #»", "$ IGLOB «glob any»", "$ NOT IGLOB ANY («globs any»)", "$ IGLOB ANY («globs any»)", "$ GLOB ALL («glob #», «glob #»)",
	"($ IGLOB ANY («globs any»)) IS NOT TRUE", "($ NOT LIKE ANY («likes #»)) IS TRUE", "$ MATCHES ANY («regexps»)",
	"$ ILIKE «like any»", "$ ILIKE «like any»", "$ NOT ILIKE «like any»", "contains($, «infix #»)", "contains($, «infix #»)",
	"starts_with($, «prefix #»)", "ends_with($, «suffix #»)", "$ MATCHES «regexp #»", "$ MATCHES «regexp #»", "contains(«text #», $)",
}

var rangeTests = []string{
	"w BETWEEN «range»", "w BETWEEN «range»", "w NOT BETWEEN «range»", "(w >= «low» AND w < «high»)", "(w > «low» AND w <= «high»)",
	"w > «wide»", "«wide» >= w", "(w = «wide» OR v = «small»)", "w IN («wides»)", "w NOT IN («wides»)", "w < «float» * 30", "v = «small»", "v != «small»",
	"n = «sign»", "n < «sign»", "n NOT IN («sign», 7)", "coalesce(n, «sign») >= «sign»", "f > «float»", "f IN («floats»)",
	"g <= «float»", "g = «float»", "g != «float»", "NOT g > «float»", "len(s) > «small»",
}

var otherTests = []string{
	"addr = «address»", "addr != «address»", "addr IN («addresses»)", "addr IN CIDR(«networks»)", "addr IN CIDR(«networks»)",
	"addr NOT IN CIDR(«networks»)", "t IS NULL", "n IS NOT NULL", "ok", "NOT ok", "w > v * «events»",
}

func (d dice) textTest() string {
	if test := pick(d, textTests); d.lists && strings.HasPrefix(test, "$ ") && d.chance(50) {
		return strings.NewReplacer("$", d.oneOf("any(tags)", "any(tags)", "all(tags)"), "#", "").Replace(test)
	}
	text := d.oneOf("s", "s", "s", "t", "t", `coalesce(t, "")`, "coalesce(t, s)")
	folding := d.oneOf("", "", "lower", "lower", "upper")
	if folding != "" {
		if d.chance(10) {
			text = d.oneOf("lower(", "upper(") + text + ")"
		}
		text = folding + "(" + text + ")"
	}
	return strings.NewReplacer("$", text, "#", folding).Replace(pick(d, textTests))
}

// holedFilter is a condition on an input event alone.
func (d dice) holedFilter(depth int) string {
	if depth > 0 && d.chance(55) {
		form := d.oneOf("($ OR $)", "($ OR $ OR $)", "($ AND $)", "($ AND NOT ($))", "NOT ($ AND $)", "NOT ($ OR $)",
			"($ AND NOT coalesce($, FALSE))", "coalesce($, FALSE)", "coalesce($, TRUE)", "(($) IS NULL OR $)")
		parts := strings.Split(form, "$")
		for i := range parts[1:] {
			parts[i] += d.holedFilter(depth - 1)
		}
		return strings.Join(parts, "")
	}
	return d.oneOf(d.textTest(), d.textTest(), d.textTest(), pick(d, rangeTests), pick(d, rangeTests), pick(d, otherTests))
}

// outlines are the sequences that shapes are made from. P, Q and R stand for event types, and (?) for
// a filter. Between them they reach each strategy, context and kind of ending.
var outlines = []struct{ pattern, clauses string }{
	{"P(?) x0 ; Q(?) x1", ""},
	{"P(?) x0 ; Q(?) x1+ ; R(?) x2", "HAVING count(x1) <= «small»"},
	{"P(?) x0 ; NOT Q(?) ; R(?) x1", "SUPPRESS «seconds»"},
	{"P(?) x0 ; Q(?) x1 ; NOT R(?)", ""},
	{"NOT Q(?) ; P(?) x0 ; R x1", ""},
	{"P(?) x0{2} ; Q(?) x1", "CONTEXT DISJOINT"},
	{"P(?) x0 ; Q(?) x1", "WHERE x1.w > x0.w - «low» CONTEXT CHRONICLE"},
	{"P(?) x0 ; Q(?) x1 ; R x2", "WHERE x1.v != x0.v AND (x2.v > x1.v OR x2.w < «wide») UNTIL R(?)"},
	{"P(?) x0 ; (Q(?) x1 | R(?) x2)", "CONTEXT RECENT"},
	{"P(?) x0 ; (Q(?) x1 AND R(?) x2)", "SUPPRESS UNTIL P(?)"},
	{"P(?) x0 ; Q(?) x1* ; TIMEOUT", "HAVING sum(x1.w) >= «low»"},
	{"P(?) x0 ; P(?) x1* ; END", "MATCH STRICT"},
	{"P(?) x0 ; Q(?) x1", "MATCH STRICT"},
	{"P(?) x0+ ; P(?) x1", "HAVING avg(x0.f) > «float» CONTEXT LONGEST"},
	{"P(?) x0 ; Q(?) x1", "MATCH ANY"},
	{"P(?) x0 ; ANY Q(?) x1 ; R(?) x2", "WHERE (x2.v > x1.v OR contains(x0.s, «infix»))"},
	{"P(?) x0 ; Q(?) x1", "WITHIN «events» EVENTS"},
}

// shape is a query with holes, from just after PATTERN.
type shape struct {
	text  string
	types []string // what P, Q and R stand for, unless each rule has its own
}

var (
	hole        = regexp.MustCompile(`«[^»]*»`)
	filterHole  = regexp.MustCompile(`\(\?\)`)
	typeHole    = regexp.MustCompile(`\b[PQR]\b`)
	manyKeys    = []string{"", "BY k", "BY k", "BY k", "BY k", "BY n", "BY ok, k", "BY len(s) % 2"}
	manyColumns = []string{"x0.w + «small» AS c1", "«text» AS c1", "x0.s AS c1, x0.n AS c2", "x0.s ILIKE «like any» AS c1", "x0.s IGLOB ANY («globs any») AS c1",
		"count(x0) AS c1", "lower(x0.t) AS c1"}
)

func (w *writer) typeNames() (names []string) {
	for _, t := range shuffled(w.dice, inputTypes) {
		names = append(names, t.name)
	}
	return names
}

// shape gives an outline its filters, key and columns.
func (w *writer) shape(pattern, clauses string, depth int) shape {
	text := filterHole.ReplaceAllStringFunc(pattern+" "+clauses, func(string) string { return "(" + w.holedFilter(depth) + ")" })
	columns := "list(x0.id) AS c0, " + pick(w.dice, manyColumns)
	if strings.Contains(pattern, "x1") {
		columns += ", " + w.oneOf("x1.id", "sum(x1.id)", "list(x1.id)") + " AS c3"
		if !strings.Contains(clauses, "EVENTS") || w.chance(50) {
			text += " WITHIN «seconds»"
		}
	}
	key := pick(w.dice, manyKeys)
	if w.chance(25) {
		key = "«key»"
	}
	s := shape{text: text + " " + key + " RETURN " + columns}
	if w.chance(50) {
		s.types = w.typeNames()
	}
	return s
}

// rule fills a shape's holes.
func (w *writer) rule(s shape) Query {
	if s.types == nil {
		s.types = w.typeNames()
	}
	text := typeHole.ReplaceAllStringFunc(s.text, func(name string) string { return s.types[name[0]-'P'] })
	if w.chance(15) {
		text = strings.NewReplacer("AS c", "AS d", "x0", "y0").Replace(text)
	}
	return Query{Pattern: Pattern{Type: w.filled(text)}}
}

func (w *writer) filled(text string) string {
	return hole.ReplaceAllStringFunc(text, func(name string) string {
		if name = strings.Trim(name, "«»"); name == "key" {
			return pick(w.dice, manyKeys)
		}
		return w.vocabulary.constant(w.dice, name)
	})
}

func (w *writer) many() {
	total := w.between(100, 150)
	repeat := func(times int, s shape) {
		w.fill(min(total, len(w.Source.Queries)+times), func() Query { return w.rule(s) })
	}

	for _, i := range w.Perm(len(outlines)) {
		repeat(pick(w.dice, []int{2, 3, 3, 6}), w.shape(outlines[i].pattern, outlines[i].clauses, w.IntN(2)))
	}

	// These share a prefix, and part at their last step.
	for _, last := range []string{w.oneOf(rangeTests[:5]...), w.textTest()} {
		s := w.shape(w.filled("P("+w.holedFilter(0)+") x0 ; ")+w.oneOf("", "R ; ", "NOT R(v = 1) ; ")+"Q("+last+") x1", "", 0)
		s.types = w.typeNames()
		repeat(7, s)
	}

	// Each reader of one shape reads another query of one shape.
	first := len(w.Source.Queries)
	repeat(3, shape{text: "P(" + w.holedFilter(1) + ") x0" + w.oneOf("", "{2}", " ; NOT Q") + " BY k WITHIN «seconds» RETURN x0.id, x0.s, x0.w"})
	reader := w.oneOf("%s(w > «low») x0 ; P(v != «small») x1", "P(w < «high») x0 ; %s(s NOT LIKE «like») x1", "%s(w > «low») x0 ; NOT P(v = «small») x1")
	for _, read := range slices.Clone(w.Source.Queries[first:]) {
		repeat(2, shape{text: fmt.Sprintf(reader, read.Name) + " BY k WITHIN «seconds» RETURN x0.id"})
	}

	for tries := 0; tries < total && len(w.Source.Queries) < total; tries++ {
		clauses := w.oneOf("", "", "", "", "SUPPRESS «seconds»", "HAVING x0.w > «low»")
		repeat(pick(w.dice, []int{1, 1, 2, 4}), w.shape("P(?) x0", clauses, w.IntN(3)))
	}
	w.Source.Queries = shuffled(w.dice, w.Source.Queries)
}
