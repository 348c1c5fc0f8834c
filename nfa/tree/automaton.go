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
// skipped.

// An automaton may have baseStates states, and statesPerEdge more for each step of the program.
// Beyond that it holds every node, which costs memory but changes no result.
const (
	baseStates    = 1000
	statesPerEdge = 4
)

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
}

// State is a state of an Automaton. A nil one skips the node.
type State struct {
	Number int      // from 1
	Way    []string // tags that lead here; "" is any
	Handling
	Cases []Case
	Other *State // for any other tag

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
func (s *State) Leaf() bool { return len(s.Cases) == 0 && s.Other == nil }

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
	slices.Sort(moves)
	return strings.Join(moves, ",")
}

type subsets struct {
	*Automaton
	known      map[string]*State
	prefixed   map[string][]string // the program's names that have a prefix or an @, by what follows it
	limit      int
	everything *State
}

func determinise(g *graph) *Automaton {
	a := &Automaton{Documents: g.documents.list, AnyDocument: g.anyDocument}
	if g.anyDocument {
		a.Shadowed = g.rooted
	}
	b := &subsets{Automaton: a, known: map[string]*State{}, limit: baseStates + statesPerEdge*g.edges}
	b.prefixed = map[string][]string{}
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
		if s != b.everything {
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

func (b *subsets) expand(s *State) {
	var tags nameSet
	var wild []*edge
	takers := map[string][]*edge{}
	take := func(tag string, e *edge) {
		tags.add(tag)
		takers[tag] = append(takers[tag], e)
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
	s.Other = b.successor(s, "", wild)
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
	isDocument := parent == b.XMLStart || parent == b.RecordStart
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
	slices.SortFunc(edges, func(a, b *edge) int { return cmp.Compare(a.id, b.id) })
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
