package check

import (
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/lint"
	"github.com/cepgen/cepgen/internal/compiler/place"
	"github.com/cepgen/cepgen/internal/compiler/rewrite"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
	"github.com/cepgen/cepgen/internal/compiler/typing"
	"github.com/cepgen/cepgen/internal/compiler/words"
)

// query is a query while it is being checked.
type query struct {
	*checker
	*ir.Query
	variables map[string]*variable
	names     []string // of variables, in written order
	aliases   []string // given by AS in RETURN
	filters   []filter
	placer    *place.Placer
	keyNames  [][]string // for each part of the key, the names under which readers see it
	unbounded bool       // it says WITHIN FOREVER
	sound     bool       // its check has ended without errors
}

func (c *checker) newQuery(name syntax.Name, text string) *query {
	return &query{
		checker:   c,
		Query:     &ir.Query{Name: name.Text, Pos: name.Pos, Text: text, Window: ir.Forever, Suppress: ir.Never},
		variables: map[string]*variable{},
	}
}

// checkQuery checks a query once, either in its turn or when another first reads it.
func (c *checker) checkQuery(d *declaration) *query {
	if d.query == nil {
		d.query = c.newQuery(d.name, d.file.Source(d.source.Span))
		c.reading = append(c.reading, d.name.Text)
		defined := d.query.definedWords(func() { d.query.check(d.source) })
		d.query.Words = append(words.Of(d.file, d.source.Span, d.query.KeyedVars(), remarks(d.source)...), defined...)
		d.query.Hidden = d.source.Private
		c.reading = c.reading[:len(c.reading)-1]
	}
	return d.query
}

func (q *query) check(source *syntax.Query) {
	before := q.report.ErrorCount()
	clauses := q.gather(source.Clauses)
	q.setModes(clauses.Match, clauses.Context)
	triggersKnown := q.setTriggers(clauses)
	if normal := rewrite.Normalize(source.Pattern, q.report); normal != nil {
		q.Pattern = q.lower(normal)
	}
	if q.Pattern == nil {
		return
	}
	q.placer = place.New(q.Pattern, q.report)
	q.checkVariables()
	q.checkPatternFits()
	if !q.setHistories(source.Clauses) {
		return
	}
	if q.Unordered {
		q.checkUnordered(clauses.Match)
	}
	q.setKeys(clauses.By)
	q.setColumns(clauses.Return)
	q.placeConditions(clauses.Where)
	if clauses.Having != nil {
		q.setHaving(q.in(&queryScope{query: q, clause: inHaving}).Condition(clauses.Having))
	}
	if q.sound = triggersKnown && q.report.ErrorCount() == before; q.sound {
		lint.Query(q.Query, lint.Options{Unbounded: q.unbounded}, q.report)
	}
}

func (q *query) setHaving(e ir.Expr) {
	if !typing.IsTrue(e) {
		q.Having = e
	}
}

func (q *query) placeConditions(where syntax.Expr) {
	for _, f := range q.filters {
		for _, term := range q.terms(f.expr, inFilter, f.own) {
			q.placer.Filter(f.leaf, term)
		}
	}
	for _, term := range q.terms(where, inWhere, nil) {
		q.placer.Where(term)
	}
}

// terms returns those terms of a condition that have no errors.
func (q *query) terms(e syntax.Expr, in clause, own *ir.Var) (terms []place.Term) {
	for _, written := range syntax.Terms(q.expand(e, &queryScope{query: q, clause: in, own: own})) {
		scope := &queryScope{query: q, clause: in, own: own}
		if checked := q.in(scope).Condition(written); checked != nil {
			terms = append(terms, place.Term{Pos: written.At(), Expr: checked, Uses: scope.uses})
		}
	}
	return terms
}

// gather merges a query's clauses into one, and sets its windows.
func (q *query) gather(written []*syntax.Clause) (all syntax.Clause) {
	seen := map[string]bool{}
	for _, c := range written {
		if c.Within != nil {
			q.setWindow(c.At(), c.Within)
			continue
		}
		if c.History != nil || q.repeatsClause(c.Span, seen) {
			continue
		}
		all.By, all.Return = append(all.By, c.By...), append(all.Return, c.Return...)
		q.setMeta(c.Meta)
		keep(&all.Where, c.Where)
		keep(&all.Having, c.Having)
		keep(&all.Until, c.Until)
		keep(&all.Match, c.Match)
		keep(&all.Context, c.Context)
		keep(&all.Suppress, c.Suppress)
	}
	return all
}

// keep stores value unless it is the zero of its type.
func keep[T comparable](slot *T, value T) {
	if value != *new(T) {
		*slot = value
	}
}

func (c *checker) repeatsClause(clause syntax.Span, seen map[string]bool) bool {
	word := strings.ToUpper(clause.Tokens[0].Value)
	repeated := seen[word]
	if seen[word] = true; repeated {
		note := c.report.Errorf(clause.At(), "%s is given twice", word)
		if word == "WHERE" || word == "HAVING" {
			note.Hintf("join the conditions with AND")
		}
	}
	return repeated
}

func (q *query) setModes(match, context *syntax.Name) {
	if match != nil {
		choices := []string{"NEXT", "STRICT", "ANY", "UNORDERED"}
		if i := q.choice(*match, "MATCH", choices...); choices[i] == "UNORDERED" {
			q.Unordered = true
		} else {
			q.Selection = ir.Selection(i)
		}
	}
	if context != nil {
		q.Context = ir.Context(q.choice(*context, "CONTEXT", "CONTINUOUS", "RECENT", "LONGEST", "CHRONICLE", "DISJOINT"))
	}
	if q.Selection != ir.MatchAny {
		return
	}
	if q.Context = ir.Continuous; context != nil {
		q.report.Errorf(context.Pos, "MATCH ANY reports every match, so it takes no CONTEXT")
	}
}

func (c *checker) choice(written syntax.Name, clause string, choices ...string) int {
	i := slices.Index(choices, strings.ToUpper(written.Text))
	if i < 0 {
		c.report.Errorf(written.Pos, "unknown %s %s", clause, written.Text).Suggest(written.Text, choices).Choices("the choices are", choices)
	}
	return max(i, 0)
}

// setTriggers reports whether the types that the triggers name are known.
func (q *query) setTriggers(clauses syntax.Clause) bool {
	known := true
	trigger := func(s *syntax.Trigger, clause string) *ir.Trigger {
		event := q.eventType(s.Type.Name)
		if event == nil {
			known = false
			return nil
		}
		t := &ir.Trigger{Event: event}
		scope := eventScope{checker: q.checker, event: event, where: "the filter of " + clause}
		for _, term := range syntax.Terms(s.Filter) {
			t.Conds = append(t.Conds, typing.Conds(term.At(), q.in(scope).Condition(term))...)
		}
		return t
	}
	if clauses.Until != nil {
		q.Until = trigger(clauses.Until, "UNTIL")
	}
	if quiet := clauses.Suppress; quiet != nil && quiet.Until != nil {
		q.SuppressUntil = trigger(quiet.Until, "SUPPRESS UNTIL")
	} else if quiet != nil {
		q.Suppress = q.duration(quiet.For, "SUPPRESS")
	}
	return known
}
