package random

import (
	"regexp"
	"slices"
)

// Smaller returns sources that are a little simpler than s, the boldest cuts first. Not all are valid.
func (s Source) Smaller() []Source {
	var smaller []Source
	for _, queries := range Cuts(s.Queries) {
		smaller = append(smaller, Source{queries, s.Schema})
	}
	for i, q := range s.Queries {
		for _, simpler := range q.smaller() {
			smaller = append(smaller, Source{replace(s.Queries, i, simpler), s.Schema})
		}
	}
	return smaller
}

// Cuts returns items less a half, less a quarter, and so on down to less one item.
func Cuts[T any](items []T) [][]T {
	var cuts [][]T
	for size := (len(items) + 1) / 2; size > 0; size /= 2 {
		for from := 0; from < len(items); from += size {
			cuts = append(cuts, slices.Concat(items[:from], items[min(from+size, len(items)):]))
		}
	}
	return cuts
}

func replace[T any](items []T, i int, item T) []T {
	return slices.Concat(items[:i], []T{item}, items[i+1:])
}

func (q Query) smaller() []Query {
	var smaller []Query
	add := func(change func(*Query)) {
		c := q
		change(&c)
		smaller = append(smaller, c)
	}
	for _, columns := range Cuts(q.Columns) {
		if len(columns) > 0 {
			add(func(c *Query) { c.Columns = columns })
		}
	}
	for _, p := range q.Pattern.smaller() {
		add(func(c *Query) {
			c.Pattern = p
			c.Where, c.Columns = p.stillBound(q.Where), p.stillBound(q.Columns)
		})
	}
	for _, terms := range Cuts(q.Where) {
		add(func(c *Query) { c.Where = terms })
	}
	for _, clauses := range Cuts(q.Clauses) {
		add(func(c *Query) { c.Clauses = clauses })
	}
	return smaller
}

var varName = regexp.MustCompile(`\b[xy]\d+\b`)

// stillBound keeps the texts that name only variables of p.
func (p Pattern) stillBound(texts []string) []string {
	bound := varName.FindAllString(p.String(), -1)
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool {
		return slices.ContainsFunc(varName.FindAllString(text, -1), func(v string) bool { return !slices.Contains(bound, v) })
	})
}

func (p Pattern) smaller() []Pattern {
	smaller := slices.Clone(p.Parts)
	if p.Filter != "" {
		smaller = append(smaller, Pattern{Op: p.Op, Type: p.Type, Var: p.Var})
	}
	if p.Op == opAnyStep {
		smaller = append(smaller, Pattern{Type: p.Type, Filter: p.Filter, Var: p.Var})
	}
	for i, part := range p.Parts {
		if len(p.Parts) > 2 {
			smaller = append(smaller, node(p.Op, slices.Concat(p.Parts[:i], p.Parts[i+1:])...))
		}
		for _, simpler := range part.smaller() {
			smaller = append(smaller, node(p.Op, replace(p.Parts, i, simpler)...))
		}
	}
	return smaller
}
