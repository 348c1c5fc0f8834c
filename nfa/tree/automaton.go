package tree

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// The subset construction turns the graph into an automaton. A state is the set of edges that a
// node's children may take, with what is done with the node itself. A deep edge stays in the set all
// the way down. A node that no edge takes, and under which none can be taken, has no state and is
// skipped. Where many deep edges stay, the states that have them share one state's transitions, and
// list only the tags that their other edges take.

// An automaton may have baseStates states, and statesPerEdge more for each step of the program.
// Beyond that it holds every node, which costs memory but changes no result.
const (
	baseStates    = 1000
	statesPerEdge = 4
)

// mostWork bounds the edges that are visited in all. The states that are left then hold every node.
const mostWork = 20_000_000

// Automaton gives each node a state, from its parent's state and its tag.
type Automaton struct {
	States                []*State
	XMLStart, RecordStart *State // of what stands above a document
	AnyRecord             *State // of a record whose type is not known yet

	Documents   []string // the top-level elements that are not wrappers
	AnyDocument bool     // none is
	// Shadowed is the name in a first step that finds nothing under a wrapper, since AnyDocument is set.
	Shadowed string
	Prefixed bool // some step names a prefix
	Joins    bool // a dotted key can stand for some steps
}

// State is a state of an Automaton. A nil one skips the node.
type State struct {
	Number int      // from 1
	Way    []string // tags that lead here; "" is any
	Handling
	Cases []Case
	Other *State // for any other tag
	Like  *State // if set, any other tag leads where it does from here

	edges []*edge
}

// Handling says what a decoder does with a node.
type Handling struct {
	Named     bool // a step names it; otherwise it only leads to such nodes
	Valued    bool // its text is read
	Candidate bool // a pattern may select it
	Keep      Retention
}

// Case is the transition on some tags.
type Case struct {
	Names []string
	To    *State
}

// Leaf reports whether nothing inside the node is named.
func (s *State) Leaf() bool { return len(s.Cases) == 0 && s.Other == nil && s.Like == nil }

// Rows groups the states that are not leaves, so that those with the same transitions stand together.
func (a *Automaton) Rows() (rows [][]*State) {
	places := map[string]int{}
	for _, s := range a.States {
		if s.Leaf() {
			continue
		}
		key := s.transitions()
		if _, ok := places[key]; !ok {
			places[key], rows = len(rows), append(rows, nil)
		}
		rows[places[key]] = append(rows[places[key]], s)
	}
	return rows
}

// transitions is a text that is equal for states whose children get the same states.
func (s *State) transitions() string {
	var moves []string
	for _, c := range s.Cases {
		for _, name := range c.Names {
			moves = append(moves, fmt.Sprintf("%q %d", name, c.To.Number))
		}
	}
	if s.Other != nil {
		moves = append(moves, fmt.Sprint("* ", s.Other.Number))
	}
	if s.Like != nil {
		moves = append(moves, fmt.Sprint("like ", s.Like.Number))
	}
	slices.Sort(moves)
	return strings.Join(moves, ",")
}

type subsets struct {
	*Automaton
	known      map[string]*State
	prefixed   map[string][]string // the program's names that have a prefix or an @, by what follows it
	limit      int
	mostCases  int // that a state has for its deep edges, rather than share them
	work       int
	alike      map[effect]*edge // the first edge to any child that has it
	everything *State
}

// effect is all that an edge does, if nothing follows it.
type effect struct {
	valued, candidate bool
	keep, keepInside  Retention
}

func determinise(g *graph, mostCases int) *Automaton {
	a := &Automaton{Documents: g.documents.list, AnyDocument: g.anyDocument, Joins: g.joins}
	if g.anyDocument {
		a.Shadowed = g.rooted
	}
	b := &subsets{Automaton: a, known: map[string]*State{}, limit: baseStates + statesPerEdge*g.edges, mostCases: mostCases}
	b.prefixed, b.alike = map[string][]string{}, map[effect]*edge{}
	for _, name := range g.names.list {
		if _, local, ok := strings.Cut(name, ":"); ok {
			a.Prefixed, b.prefixed[local] = true, append(b.prefixed[local], name)
		}
		if local, ok := strings.CutPrefix(name, "@"); ok {
			b.prefixed[local] = append(b.prefixed[local], name)
		}
	}

	a.XMLStart = b.add(nil, Handling{}, slices.Concat(g.root.edges, g.xmlRoot.edges))
	a.RecordStart = a.XMLStart
	if len(g.recordRoot.edges) > 0 {
		a.RecordStart = b.add(nil, Handling{}, slices.Concat(g.root.edges, g.recordRoot.edges))
	}
	for i := 0; i < len(a.States); i++ {
		s := a.States[i]
		switch {
		case s == b.everything:
		case b.work > mostWork && !b.isStart(s) && len(s.edges) > 0:
			s.Other = b.holdEverything()
		default:
			b.expand(s)
		}
		if s == a.RecordStart {
			a.AnyRecord = b.successor(s, "", s.edges)
		}
	}
	return a
}

func (b *subsets) add(way []string, h Handling, edges []*edge) *State {
	s := &State{Number: len(b.States) + 1, Way: way, Handling: h, edges: edges}
	b.States = append(b.States, s)
	return s
}

func (b *subsets) isStart(s *State) bool { return s == b.XMLStart || s == b.RecordStart }

// isOwn reports whether an edge takes a name, and only among children.
func isOwn(e *edge) bool { return !e.deep && e.name != "" }

// shared returns a state with all of s's edges but its own, if those are many and it is not s itself.
func (b *subsets) shared(s *State) *State {
	edges := slices.DeleteFunc(slices.Clone(s.edges), isOwn)
	if len(edges) <= b.mostCases || b.isStart(s) {
		return nil
	}
	for i, e := range edges {
		// Each pattern with braces has an edge to any child, and most of those do the same.
		if !e.deep && len(e.to.edges) == 0 {
			effect := effect{e.to.valued, e.to.candidate, e.to.keep, e.to.keepInside}
			b.alike[effect] = cmp.Or(b.alike[effect], e)
			edges[i] = b.alike[effect]
		}
	}
	slices.SortFunc(edges, byID)
	if edges = slices.Compact(edges); s.Handling == (Handling{}) && slices.Equal(edges, s.edges) {
		return nil
	}
	key := identity(Handling{}, edges)
	if b.known[key] == nil {
		b.known[key] = b.add(s.Way, Handling{}, edges)
	}
	return b.known[key]
}

func (b *subsets) expand(s *State) {
	s.Like = b.shared(s)
	own := map[string]bool{}
	for _, e := range s.edges {
		if isOwn(e) {
			own[e.name] = true
			for _, name := range b.prefixed[e.name] {
				own[name] = true
			}
		}
	}
	var tags nameSet
	var wild []*edge
	takers := map[string][]*edge{}
	take := func(tag string, e *edge) {
		if s.Like == nil || own[tag] {
			tags.add(tag)
			takers[tag] = append(takers[tag], e)
		}
	}
	for _, e := range s.edges {
		if e.name == "" {
			wild = append(wild, e)
			continue
		}
		take(e.name, e)
		for _, name := range b.prefixed[e.name] {
			take(name, e)
		}
	}
	if s.Like == nil {
		s.Other = b.successor(s, "", wild)
	}
	cases := map[*State]int{}
	for _, tag := range tags.list {
		to := b.successor(s, tag, slices.Concat(takers[tag], wild))
		if i, ok := cases[to]; ok {
			s.Cases[i].Names = append(s.Cases[i].Names, tag)
		} else if to != s.Other {
			cases[to] = len(s.Cases)
			s.Cases = append(s.Cases, Case{[]string{tag}, to})
		}
	}
}

// successor returns the state of a child that the given edges of its parent take.
func (b *subsets) successor(parent *State, tag string, taken []*edge) *State {
	isDocument := b.isStart(parent)
	b.work += len(parent.edges)
	h := Handling{Named: len(taken) > 0}
	var edges []*edge
	insideEvent := false
	for _, e := range taken {
		h.Valued, h.Candidate = h.Valued || e.to.valued, h.Candidate || e.to.candidate
		if h.Keep = max(h.Keep, e.to.keep); !isDocument {
			h.Keep = max(h.Keep, e.to.keepInside)
		}
		edges, insideEvent = append(edges, e.to.edges...), insideEvent || e.outermost
	}
	for _, e := range parent.edges {
		if e.deep && !(e.outermost && insideEvent) {
			edges = append(edges, e)
			if e.carries && (!isDocument || e.to.keep > KeepNone) {
				h.Keep = KeepAll
			}
		}
	}
	if !h.Named && len(edges) == 0 {
		return nil
	}
	slices.SortFunc(edges, byID)
	edges = slices.Compact(edges)

	key := identity(h, edges)
	if b.known[key] == nil {
		if len(b.States) >= b.limit && !isDocument {
			return b.holdEverything()
		}
		b.known[key] = b.add(append(slices.Clone(parent.Way), tag), h, edges)
	}
	return b.known[key]
}

func byID(a, b *edge) int { return cmp.Compare(a.id, b.id) }

func identity(h Handling, edges []*edge) string {
	key := fmt.Append(nil, h)
	for _, e := range edges {
		key = append(key, byte(e.id), byte(e.id>>8), byte(e.id>>16), byte(e.id>>24))
	}
	return string(key)
}

func (b *subsets) holdEverything() *State {
	if b.everything == nil {
		b.everything = b.add([]string{"anything"}, Handling{true, true, true, KeepAll}, nil)
		b.everything.Other = b.everything
	}
	return b.everything
}
