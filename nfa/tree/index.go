package tree

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa/index"
)

// An index lets a candidate pay for the patterns that nearly fit it, and not for all. Each pattern has
// a need (needs.go), of which the rarest facts are chosen to wake it (rarest.go). The facts that look
// at the same nodes form a probe, and their tests go into a predicate index, with a subject for each
// probe. The decoder feeds that one node at a time, and tests in full the patterns that wake.
//
// A text that may or may not be a number rejects the node at which some pattern reads it. So every
// site that is read as a number has a probe, and such a text wakes everything.

// Index finds which entries may fit a node.
type Index struct {
	// Entries names each. For patterns, they are a source's Events, or else two for each pattern of
	// each of its Streams: for selecting a node, and for its shape.
	Entries []string
	Always  []int // the entries that nothing can wake
	Probes  []*Probe
	// Conditions holds the probes' tests, and Wakes gives the entry of each. It is nil if there are none.
	Conditions *index.Index
	Wakes      []int
}

// NoSubject marks a probe with no test that a value can pass.
const NoSubject = -1

// Probe wakes entries by what it finds at a site.
type Probe struct {
	Look
	Subject int   // in Conditions, or NoSubject
	Entries []int // all that it may wake
	Joint   []int // those that it must wake if it finds several nodes
}

// entry is something to wake. One that is not wanted never is, unless all are.
type entry struct {
	name     string
	need     *need
	unwanted bool
}

// indexPatterns returns nil if a source has few enough patterns to try them all.
func indexPatterns(s *Source, limits Limits) *Index {
	count := len(s.Selectors) + len(s.Tagged)
	for _, stream := range s.Streams {
		count += len(stream.Patterns)
	}
	if count <= limits.Patterns || s.Untyped != nil {
		return nil
	}
	var f needFinder
	var entries []entry
	for _, e := range s.Events {
		if matchers := s.Selectors[e]; matchers != nil {
			var needs []*need
			for _, m := range matchers {
				needs = append(needs, f.pattern(m, false))
			}
			entries = append(entries, entry{name: e.Name, need: anyOf(needs...)})
		} else if e.Input == nil {
			entries = append(entries, entry{name: e.Name, need: exists(Site{Anchor: e.Name})})
		}
	}
	for _, stream := range s.Streams {
		shapes := map[string]bool{}
		for _, p := range stream.Patterns {
			// Unless its values are read, it matters only that some pattern has the shape.
			shape := shapeOf(p.Pattern)
			entries = append(entries, entry{name: "$" + p.Name, need: f.pattern(p.Matcher, false)},
				entry{"the shape of $" + p.Name, f.pattern(p.Matcher, true), shapes[shape] && p.Values == nil})
			shapes[shape] = true
		}
	}
	return newIndex(entries, f.numbers)
}

// shapeOf is a text that is equal for patterns that have the same shape.
func shapeOf(p *ir.TreePattern) string {
	steps := slices.Clone(p.Root.Path.Steps)
	last := steps[len(steps)-1]
	steps[len(steps)-1] = &ir.PathStep{Axis: last.Axis, Name: last.Name}
	shape := *p
	shape.Root = &ir.Branch{Path: &ir.Path{Steps: steps}, Children: p.Root.Children}
	shape.Where = slices.DeleteFunc(slices.Clone(p.Where), func(cond *ir.Cond) bool { return !newTerm(cond).Shape })
	return shape.String()
}

func indexFields(e *ir.Event) *Index {
	var f needFinder
	var entries []entry
	for _, field := range Described(e) {
		entry := entry{name: field.Name}
		if field.Optional {
			entry.need = f.field(field)
		}
		entries = append(entries, entry)
	}
	return newIndex(entries, f.numbers)
}

// indexLines returns nil if no expression needs any literal.
func indexLines(events []*ir.Event) *index.Index {
	var sources []string
	for _, e := range events {
		sources = append(sources, e.Line)
	}
	if x := index.BuildPrefilter("line", sources); len(x.Subjects) > 0 {
		return x
	}
	return nil
}

type indexBuilder struct {
	*Index
	probes map[Look]*Probe
	fields map[*Probe]*ir.Field // that stand for their values
	conds  []ir.Expr
}

func newIndex(entries []entry, numbers []Site) *Index {
	b := indexBuilder{Index: &Index{}, probes: map[Look]*Probe{}, fields: map[*Probe]*ir.Field{}}
	uses := rarity{}
	for _, e := range entries {
		if b.Entries = append(b.Entries, e.name); !e.unwanted {
			e.need.joinBounds()
			uses.count(e.need)
		}
	}
	for i, e := range entries {
		switch {
		case e.unwanted:
		case e.need == nil:
			b.Always = append(b.Always, i)
		default:
			facts, _ := uses.wakers(e.need)
			for _, f := range facts {
				b.add(f, i)
			}
		}
	}
	b.buildConditions()
	for _, at := range numbers {
		b.probe(Look{at, ReadsNumber})
	}
	return b.Index
}

func (b *indexBuilder) probe(look Look) *Probe {
	p := b.probes[look]
	if p == nil {
		p = &Probe{Look: look, Subject: NoSubject}
		b.probes[look], b.Probes = p, append(b.Probes, p)
	}
	return p
}

func (b *indexBuilder) add(f *fact, entry int) {
	p := b.probe(f.Look)
	if p.Entries = appendOnce(p.Entries, entry); f.test == nil {
		return
	}
	if f.joint {
		p.Joint = appendOnce(p.Joint, entry)
	}
	if b.fields[p] == nil {
		b.fields[p] = &ir.Field{Name: f.Look.String(), Type: ir.Type{Kind: ir.String}, Optional: true}
		if f.Reads == ReadsNumber || f.Reads == ReadsWhole {
			b.fields[p].Type = floatType
		}
	}
	b.Wakes, b.conds = append(b.Wakes, entry), append(b.conds, ir.Rewrite(f.test, func(e ir.Expr) ir.Expr {
		if e == reading {
			return &ir.FieldRef{Field: b.fields[p]}
		}
		return e
	}))
}

// appendOnce appends to a sorted list.
func appendOnce(entries []int, entry int) []int {
	if len(entries) > 0 && entries[len(entries)-1] == entry {
		return entries
	}
	return append(entries, entry)
}

func (b *indexBuilder) buildConditions() {
	if b.conds == nil {
		return
	}
	if b.Conditions = index.Build(b.conds); len(b.Conditions.Opaque)+len(b.Conditions.Always) > 0 {
		panic("tree: a fact's test cannot be indexed")
	}
	subjects := map[*ir.Field]int{}
	for i, s := range b.Conditions.Subjects {
		subjects[s.Expr.(*ir.FieldRef).Field] = i
	}
	for p, field := range b.fields {
		if subject, ok := subjects[field]; ok {
			p.Subject = subject
		}
	}
}
