package tree

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// All the paths of a source merge into one trie, whose edges test tags and nothing else. An edge for
// a // step is deep: it may be taken at any depth, so the trie is a nondeterministic automaton. Each
// place notes what its nodes are wanted for: their text, as candidates for a pattern, or as context
// that a later candidate reads through .. or a position.

// Retention says which closed nodes must stay for later candidates to read.
type Retention uint8

const (
	KeepNone  Retention = iota
	KeepFirst           // of each name under one parent
	KeepAll
)

// place is where some steps lead. Paths with a common beginning share their places.
type place struct {
	edges  []*edge
	byStep map[stepKey]*edge

	valued, candidate bool
	keep              Retention
	keepInside        Retention // the same, but not for a whole document
}

// stepKey is what a step asks of a node's tag. Predicates are tested later, on the nodes that are held.
type stepKey struct {
	name      string // empty for any
	attribute bool
	deep      bool
	outermost bool // of a deep edge: it does not go on below a node that such an edge has taken
}

type edge struct {
	stepKey
	id      int
	to      *place
	carries bool // of a deep edge: the nodes on the way must stay as context too
}

// graph is the nondeterministic form of a source's automaton.
type graph struct {
	root *place
	// An event with no FROM is found in one way in XML, and in another in records.
	xmlRoot, recordRoot *place
	documents           nameSet
	anyDocument         bool
	rooted              string // the name in some first step that only a document can take
	names               *nameSet
	edges               int
	joins               bool // a dotted key can stand for some steps
}

func newGraph(s *Source, names *nameSet) *graph {
	g := &graph{root: &place{}, xmlRoot: &place{}, recordRoot: &place{}, names: names}
	for _, e := range s.Events {
		switch {
		case e.Input != nil:
			for _, pattern := range patterns(e) {
				g.addTime(e.Input, g.addPattern(pattern))
			}
		case e.From != nil:
			before := g.anyDocument
			for _, pattern := range e.From.Alternatives() {
				g.addFields(e, g.addPattern(pattern))
			}
			if slices.ContainsFunc(e.From.Alternatives(), namesDocument) {
				g.anyDocument = before // that one is for XML, and a /* beside it for other records
			}
		default:
			g.addDeclared(e, e == s.Untyped)
		}
	}
	if s.Input != nil {
		// A document that fits no pattern has a time too.
		g.addTime(s.Input, trail{{place: g.root}, {place: g.follow(g.root, stepKey{}).to}})
	}
	return g
}

func namesDocument(p *ir.TreePattern) bool { return p.Root.Path.Steps[0].Name != "" }

func (g *graph) follow(from *place, key stepKey) *edge {
	e := from.byStep[key]
	if e == nil {
		e = &edge{stepKey: key, id: g.edges, to: &place{}}
		g.edges++
		if from.byStep == nil {
			from.byStep = map[stepKey]*edge{}
		}
		from.byStep[key], from.edges = e, append(from.edges, e)
	}
	return e
}

func (g *graph) step(from *place, s *ir.PathStep, deep bool) *edge {
	g.names.add(s.Name)
	return g.follow(from, stepKey{name: s.Name, attribute: s.Axis >= ir.Attribute, deep: deep || s.Axis == ir.Descendant})
}

// trail is the places from the root down to a selected node.
type trail []stop

type stop struct {
	*place
	deep bool // any number of nodes may lie between the stop before and this one
}

func (g *graph) addDeclared(e *ir.Event, untyped bool) {
	g.documents.add(e.Name)
	g.names.add(e.Name)
	element := g.follow(g.xmlRoot, stepKey{name: e.Name, deep: true, outermost: true}).to
	key := stepKey{name: e.Name}
	if untyped {
		key.name = ""
	}
	record := g.follow(g.recordRoot, key).to
	element.candidate, record.candidate = true, true
	g.addFields(e, trail{{place: g.xmlRoot}, {element, true}})
	g.addFields(e, trail{{place: g.recordRoot}, {place: record}})
}

func (g *graph) addPattern(p *ir.TreePattern) trail {
	steps := p.Root.Path.Steps
	g.documents.add(steps[0].Name)
	g.anyDocument = g.anyDocument || steps[0].Name == "" && !p.Bare
	if steps[0].Name != "" && steps[0].Axis == ir.Child && g.rooted == "" {
		g.rooted = steps[0].Name
	}
	way := trail{{place: g.root}}
	at := g.root
	for i, s := range steps {
		at = g.step(at, s, false).to
		way = append(way, stop{at, s.Axis == ir.Descendant})
		// A position counts earlier siblings, and an ancestor is tested while its children come and go.
		counts := slices.ContainsFunc(s.Filters, func(f ir.Filter) bool { return f.Cond == nil })
		if counts {
			at.keepInside = max(at.keepInside, retention(s.Name != "" && s.Filters[0].Position == 1))
		}
		g.addFilters(at, s, counts || i < len(steps)-1)
	}
	at.candidate, at.valued = true, at.valued || p.Bare && p.Bindings != nil
	g.addSiblings(at, p.Root.Children)
	return way
}

func retention(firstIsEnough bool) Retention {
	if firstIsEnough {
		return KeepFirst
	}
	return KeepAll
}

func (g *graph) addSiblings(parent *place, s ir.Siblings) {
	if s == nil {
		return
	}
	anyChild := g.follow(parent, stepKey{}).to // even those that nothing names tell what is adjacent
	switch s := s.(type) {
	case *ir.AnyNode:
		anyChild.valued = anyChild.valued || s.Binding != nil
	case *ir.Branch:
		g.addSiblings(g.addPath(parent, s.Path.Steps, use{}), s.Children)
	default:
		for _, part := range ir.SiblingParts(s) {
			g.addSiblings(parent, part)
		}
	}
}

// use says how a path is read.
type use struct {
	context   bool // from outside the candidate
	firstOnly bool
	floating  bool // from any node at or under the place
	inside    bool // never from an earlier document
}

func (g *graph) addPath(at *place, steps []*ir.PathStep, u use) *place {
	g.joins = g.joins || MayBeDotted(steps)
	for i, s := range steps {
		if s.Axis == ir.InJSON {
			// A text is parsed whole when it is needed, so the steps inside it only need their tags.
			at.valued, at, u = true, &place{}, use{}
			g.addFilters(at, s, false)
			continue
		}
		e := g.step(at, s, u.floating && i == 0)
		at = e.to
		if u.context {
			keep := retention(u.firstOnly && i == len(steps)-1 && s.Name != "" && len(s.Filters) == 0)
			if u.inside {
				at.keepInside = max(at.keepInside, keep)
			} else {
				at.keep = max(at.keep, keep)
			}
			e.carries = e.carries || s.Axis == ir.Descendant
		}
		g.addFilters(at, s, u.context)
	}
	return at
}

func (g *graph) addFilters(at *place, s *ir.PathStep, context bool) {
	for _, f := range s.Filters {
		ir.Inspect(f.Cond, func(e ir.Expr) {
			switch e := e.(type) {
			case *ir.NodeText:
				g.addPath(at, e.Path.Steps, use{context: context}).valued = true
			case *ir.NodeExists:
				g.addPath(at, e.Path.Steps, use{context: context, firstOnly: true})
			}
		})
	}
}

func (g *graph) addFields(e *ir.Event, way trail) {
	for _, f := range e.Decoded() {
		for _, path := range FieldPaths(f) {
			if path.Up == 0 {
				g.addPath(way[len(way)-1].place, path.Steps, use{}).valued = true
			} else {
				g.addAbove(way, path.Up, path.Steps, use{context: true, firstOnly: !f.Type.List})
			}
		}
	}
}

// addAbove adds a path that starts that many levels above the end of a trail.
func (g *graph) addAbove(way trail, levels int, steps []*ir.PathStep, u use) {
	i := len(way) - 1
	for ; levels > 0 && i > 0 && !way[i].deep; levels-- {
		i--
	}
	if levels == 0 {
		g.addPath(way[i].place, steps, u).valued = true
		return
	}
	if i == 0 {
		// Nothing lies above the root, but the path's names still need their tags.
		g.addPath(&place{}, steps, u)
		return
	}
	// Past a // step, it is not known which of the nodes above is meant.
	for ; levels > 0 && i > 0; levels-- {
		u.floating = way[i].deep
		i--
		g.addPath(way[i].place, steps, u).valued = true
	}
}

func (g *graph) addTime(in *ir.Input, way trail) {
	paths := []*ir.Path{in.Time}
	if in.Time == nil {
		paths = nil
		for _, name := range []string{"ts", "time", "timestamp"} {
			paths = append(paths, &ir.Path{Steps: []*ir.PathStep{{Axis: ir.ChildOrAttribute, Name: name}}})
		}
	}
	for _, path := range paths {
		// A longer path that starts at the wrapper names the document at hand, not the first.
		u := use{context: true, firstOnly: true, inside: len(path.Steps) > 1}
		for i, at := range way {
			u.floating = i+1 < len(way) && way[i+1].deep
			g.addPath(at.place, path.Steps, u).valued = true
		}
	}
}
