// Package random writes seeded query files and event streams that reach every part of the
// language for flat events.
package random

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/oracle"
	"github.com/cepgen/cepgen/internal/script"
)

// Kind is a sort of query file.
type Kind string

const (
	Mixed   Kind = "mixed"   // unrelated queries of any form
	Knots   Kind = "knots"   // deeply nested patterns with NOT everywhere
	Derived Kind = "derived" // queries that read each other
	Family  Kind = "family"  // queries with a common prefix
	Crowd   Kind = "crowd"   // more than 64 that differ mostly in a constant
	Linear  Kind = "linear"  // plain keyed sequences with running totals, under floods
	Linked  Kind = "linked"  // no BY, but equalities in WHERE
	Many    Kind = "many"    // a large rule set: shapes that recur with other constants
	Burst   Kind = "burst"   // dozens to hundreds of open runs on one key
)

// rota gives each seed its kind.
var rota = []Kind{Mixed, Family, Linear, Derived, Mixed, Linked, Family, Knots, Derived, Burst, Many, Crowd}

// KindOf tells what New will write for a seed.
func KindOf(seed uint64) Kind { return rota[seed%uint64(len(rota))] }

// Case is a valid query file with streams for it.
type Case struct {
	Seed    uint64
	Source  Source
	Scripts []script.Script
	Refused []error // why the compiler refused the queries that were left out
}

// Compile checks the source.
func (s Source) Compile() (*ir.Program, error) { return Compile(s.Text()) }

// Compile checks a query file, and builds in the tables that a Source declares.
func Compile(text string) (*ir.Program, error) {
	p, diagnostics := compiler.Compile([]compiler.Source{{Name: "random.ceq", Text: text}}, compiler.Options{})
	if err := diagnostics.Err(); err != nil {
		return nil, err
	}
	for _, set := range p.Sets {
		if set.Table {
			buildIn(set)
		}
	}
	return p, nil
}

// New returns the case of a seed, with the given number of streams.
func New(seed uint64, streams int) Case {
	w := &writer{dice: dice{Rand: rand.New(rand.NewPCG(seed, 1))}, Case: Case{Seed: seed}}
	kind := KindOf(seed)
	if kind == Many {
		w.vocabulary = newVocabulary(w.dice)
	}
	for range max(streams, probes) {
		w.Scripts = append(w.Scripts, w.stream(kind))
	}
	w.Source.Schema.Lists = seed%5 < 2
	if seed%7 == 0 || seed%7 == 3 {
		w.Source.Schema.Computed = dice{Rand: rand.New(rand.NewPCG(seed, 4))}.computedFields()
	}
	// The queries do not depend on the number of streams.
	w.dice = dice{Rand: rand.New(rand.NewPCG(seed, 2)), lists: w.Source.Schema.Lists, tables: seed%7 == 1 || seed%7 == 4}
	switch kind {
	case Mixed:
		if seed%uint64(len(rota)) == 0 {
			w.fill(1, w.everyExpression)
		}
		w.fill(10, w.mixed)
	case Knots:
		w.fill(10, w.knot)
	case Derived:
		w.derived()
	case Family:
		w.family(5)
		w.family(10)
	case Crowd:
		w.crowd()
	case Many:
		w.many()
	case Burst:
		w.burst()
	case Linear:
		w.fill(8, w.linear)
	case Linked:
		w.fill(8, w.linked)
	}
	w.Scripts = w.Scripts[:streams]
	return w.Case
}

type writer struct {
	dice
	Case
	vocabulary vocabulary // only for Many
}

func (w *writer) nextName() string { return fmt.Sprintf("Q%d", len(w.Source.Queries)) }

// add keeps q if it is valid, but seldom if it never matches.
func (w *writer) add(q Query) bool {
	q.Name = w.nextName()
	with := Source{append(slices.Clip(w.Source.Queries), q), w.Source.Schema}
	p, err := with.Only(q.Name).Compile()
	if err != nil {
		w.Refused = append(w.Refused, err)
		return false
	}
	if kind := KindOf(w.Seed); kind != Crowd && kind != Burst && !w.matches(p, q.Name) && w.chance(85) {
		return false
	}
	w.Source = with
	return true
}

// probes is how many of a case's streams a query is tried on before it is kept.
const probes = 3

func (w *writer) matches(p *ir.Program, name string) bool {
	return slices.ContainsFunc(w.Scripts[:probes], func(s script.Script) bool {
		lines, _ := oracle.Play(p, s, 5000) // the matches before the budget ran out will do
		return slices.ContainsFunc(lines, func(l script.Line) bool { return l.Query == name })
	})
}

// fill adds queries until there are total, or until it is plain that none is valid.
func (w *writer) fill(total int, next func() Query) {
	for tries := 6 * total; tries > 0 && len(w.Source.Queries) < total; tries-- {
		w.add(next())
	}
}

// draft uses few types, so that steps often compete for an event.
func (w *writer) draft() *draft {
	return &draft{dice: w.dice, types: shuffled(w.dice, inputTypes)[:pick(w.dice, []int{1, 2, 2, 3, 3, 3, 4})]}
}

func (w *writer) mixed() Query {
	if w.chance(3) {
		return w.lifted()
	}
	d := w.draft()
	d.open(pick(w.dice, []int{1, 2, 2, 3, 3, 3, 4, 4, 5}))
	d.close()
	c := d.clauses()
	if len(d.vars) > 1 && (w.chance(10) || len(w.Source.Queries) == 5) {
		c.key = d.sidedKey()
	}
	return d.withHistory(d.query(d.unordered(c), d.having(), d.columns()))
}

func (w *writer) knot() Query {
	d := w.draft()
	d.knotty = true
	d.open(w.between(2, 5))
	d.close()
	return d.query(d.clauses(), "", named(d.identities()))
}

// everyExpression has a column for each operator and function, which chance alone would often miss.
func (w *writer) everyExpression() Query {
	d := w.draft()
	d.chain(2)
	t := d.results()
	var values []string
	for kind := ir.Int; kind <= ir.Duration; kind++ {
		for _, form := range slices.Concat(forms[kind], tests[kind]) {
			values = append(values, t.fill("("+strings.ReplaceAll(form, "{x}", t.value(kind, 0))+")", 0))
		}
	}
	return d.query(clauses{window: d.window()}, "", named(values))
}

// lifted repeats a bare name under AND.
func (w *writer) lifted() Query {
	d := &draft{dice: w.dice, types: shuffled(w.dice, inputTypes)}
	var bare []Pattern
	for _, of := range d.types[:3] {
		d.vars = append(d.vars, variable{name: of.name, of: of})
		bare = append(bare, Pattern{Type: of.name})
	}
	d.parts = []Pattern{node(opAnd, bare[0], bare[1]), node(opAnd, bare[0], bare[2])}
	d.correlate()
	return d.query(d.clauses(), d.having(), d.columns())
}

func (w *writer) derived() {
	var readable []eventType
	key := w.oneOf("", "BY k", "BY k", "BY s")
	for tries := 0; tries < 40 && len(w.Source.Queries) < 8; tries++ {
		d := w.draft()
		if len(readable) > 1 {
			d.types = append(shuffled(w.dice, readable)[:w.between(1, 2)], d.types[:w.IntN(2)]...)
		}
		d.open(w.between(1, 3))
		d.close()
		c := d.clauses()
		if w.chance(70) {
			c.key = key
		}
		if c = d.unordered(c); len(readable) >= 5 {
			w.add(d.withHistory(d.query(c, d.having(), d.columns())))
			continue
		}
		if c.selection == "MATCH ANY" { // readers would multiply its many matches
			c.selection = ""
		}
		c.key = w.oneOf(key, key, "")
		columns, of := d.exports(w.nextName(), c.key)
		if w.add(d.query(c, "", columns)) {
			readable = append(readable, of)
		}
	}
	w.Source.Queries = shuffled(w.dice, w.Source.Queries)
}

// family adds relatives of one query until there are total.
func (w *writer) family(total int) {
	var stem *draft
	var common clauses
	plain, before := w.chance(40), len(w.Source.Queries)
	w.fill(total, func() Query {
		if len(w.Source.Queries) == before {
			stem = w.draft()
			if plain {
				stem.chain(w.between(1, 2))
				common = clauses{key: stem.key(), window: stem.window()}
			} else {
				stem.knotty = w.chance(40)
				stem.open(w.between(1, 3))
				common = stem.clauses()
			}
		}
		d := stem.fork()
		if w.chance(25) {
			d.parts = []Pattern{w.reordered(node(opSeq, d.parts...))}
			d.where = shuffled(w.dice, d.where)
		}
		switch roll := w.IntN(100); {
		case roll < 75 && plain:
			d.chain(w.between(1, 2))
		case roll < 75:
			d.extend(w.between(1, 2))
		}
		d.close()
		q := d.query(d.vary(common), d.having(), d.columns())
		if w.chance(30) {
			q = renamed(q)
		}
		return q
	})
}

// vary changes a few of a family's clauses.
func (d *draft) vary(c clauses) clauses {
	other := d.clauses()
	swap := func(percent int, clause *string, with string) {
		if d.chance(percent) {
			*clause = with
		}
	}
	swap(40, &c.window, d.window())
	swap(40, &c.context, other.context)
	swap(40, &c.suppress, other.suppress)
	swap(15, &c.count, other.count)
	swap(15, &c.until, other.until)
	swap(8, &c.selection, other.selection)
	swap(5, &c.key, other.key)
	return c
}

func (d dice) reordered(p Pattern) Pattern {
	p.Parts = slices.Clone(p.Parts)
	for i, part := range p.Parts {
		p.Parts[i] = d.reordered(part)
	}
	if p.Op == opAnd || p.Op == opOr {
		p.Parts = shuffled(d, p.Parts)
	}
	return p
}

func renamed(q Query) Query {
	rename := func(text string) string {
		return varName.ReplaceAllStringFunc(text, func(name string) string { return strings.Replace(name, "x", "y", 1) })
	}
	renameAll := func(texts []string) (renamed []string) {
		for _, text := range texts {
			renamed = append(renamed, rename(text))
		}
		return renamed
	}
	var inPattern func(p Pattern) Pattern
	inPattern = func(p Pattern) Pattern {
		p.Var, p.Parts = rename(p.Var), slices.Clone(p.Parts)
		for i, part := range p.Parts {
			p.Parts[i] = inPattern(part)
		}
		return p
	}
	return Query{q.Name, inPattern(q.Pattern), renameAll(q.Where), renameAll(q.Clauses), renameAll(q.Columns)}
}
