package random

import (
	"fmt"
	"slices"
	"strings"
)

// recalled are the reads of a history h. Its floats are small, so that their sums are the same in any order.
var recalled = []string{
	"count(h)", "count(h.n)", "sum(h.v)", "sum(h.f)", "avg(h.n)", "min(h.g)", "max(h.t)", "max(h.due)", "h.s", "h.n", "first(h.addr)", "last(h.ts)",
	"count(DISTINCT h.t)", "count(DISTINCT h.g)", "count(DISTINCT h.addr)", "list(h.n)", "list(DISTINCT h.s)", "sum(h.v * h.w)", "max(upper(h.s))",
	"median(h.n)", "percentile(h.g, 0.9)",
}

// withHistory sometimes gives a query one, which its conditions and columns read.
func (d *draft) withHistory(q Query) Query {
	if !d.chance(20) {
		return q
	}
	of := pick(d.dice, slices.Concat(inputTypes, d.types))
	clause := "HISTORY " + of.name
	if d.chance(40) {
		clause += "(" + d.filter(of) + ")"
	}
	q.Clauses = append(slices.Clone(q.Clauses), clause+" h OVER "+d.oneOf("2s", "6s", "20s", "1 EVENTS", "5 EVENTS"))
	for i, c := range q.Clauses {
		if strings.HasPrefix(c, "BY x") {
			q.Clauses[i] += " = h.k"
		}
	}
	reads := recalled
	if !of.has("addr") { // it is a query's matches
		reads = []string{"count(h)", "h.start"}
	}
	q.Where, q.Columns = slices.Clip(q.Where), slices.Clip(q.Columns)
	if v := pick(d.dice, d.vars); d.chance(60) {
		q.Where = append(q.Where, d.oneOf("count(h) < 4", v.name+".v >= count(h) % 3", v.name+".v != coalesce(h.v, 0)"))
	}
	for i := range min(len(q.Columns), 1) * d.between(1, 4) {
		q.Columns = append(q.Columns, fmt.Sprintf("%s AS past%d", pick(d.dice, reads), i))
	}
	return q
}

// unordered makes a query of one step take events as they arrive.
func (d *draft) unordered(c clauses) clauses {
	if len(d.parts) == 1 && d.parts[0].Op == opStep && d.chance(70) {
		c.selection, c.suppress = "MATCH UNORDERED", ""
	}
	return c
}
