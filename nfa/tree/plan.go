// Package tree merges a program's selectors, tree patterns and field paths into automata over tags.
// An automaton says which nodes a decoder must look at, and for how long it must hold them.
package tree

import (
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa/index"
)

// Plan says how a program's inputs are decoded.
type Plan struct {
	Sources []*Source // the EVENT declarations, if there are any, and then each input that is read
	// Read are the sources that take bytes, and Default is the one that serves a caller who names no
	// input: the EVENT declarations, or else the only input. It may be nil.
	Read    []*Source
	Default *Source
	Named   bool // a caller can name some input
	// Built are the sources that read the documents of a query's constructor, and Producers are
	// those queries.
	Built     []*Source
	Producers []Producer
	// Pushed are the events that come from outside the matcher.
	Pushed []*ir.Event

	Limits Limits
	// ManyEvents says that no type may have code of its own where data will do, nor use a generic function.
	ManyEvents bool
}

// Producer is a query whose matches, as documents, some sources read.
type Producer struct {
	Query   *ir.Query
	Readers []*Source
}

// Source is what one decoder reads.
type Source struct {
	Input  *ir.Input   // nil for the EVENT declarations
	Events []*ir.Event // that come from records, as declared
	Lines  []*ir.Event // that come from lines
	// Untyped is the event that takes records with no type, or nil.
	Untyped *ir.Event
	// Names are the members, attributes and groups that are read. The first is "type".
	Names []string
	// Cells are the indexes in Names, in order, of those that fill the fields of flat records.
	Cells []int
	// Automaton is nil if every event is a flat record, whose fields can go straight to cells.
	Automaton *Automaton

	// Tabled says that names and transitions are looked up in tables, and not by switches.
	Tabled bool
	// Layouts has the events that are built from a description. Sparse says that some are flat.
	Layouts map[*ir.Event]*Layout
	Sparse  bool
	// LineIndex finds the Lines that may match, by their places. It is nil if all are tried.
	LineIndex *index.Index

	cells map[string]int // by name

	// The rest is set only with an Automaton.

	// Selectors holds the matchers of each event that has a FROM, and Tagged names the other
	// declared events, which are found by their type or tag.
	Selectors map[*ir.Event][]*Matcher
	Tagged    []string
	// Streams has an entry for each event of an Input.
	Streams []Stream
	// Slots are the lists of nodes that the matchers bind.
	Slots []*Slot
	// Index finds the patterns that may fit a node. It is nil if all are tried.
	Index *Index
	// PathsAreData says that the runtime follows the paths that it can, in place of loops for each.
	PathsAreData bool
}

// Stream is an event of a stream statement.
type Stream struct {
	Event    *ir.Event
	Patterns []StreamPattern
	Sparse   bool // only the patterns that fit are visited to fill the event
}

// StreamPattern is a pattern with the fields that it fills.
type StreamPattern struct {
	*Matcher
	Flags  []*ir.Field // true if it selects the node
	Values []*ir.Field // read from its bindings, if at least its shape fits
	Shape  *Shape      // nil if it backtracks; of no use under an Index
}

// Build plans the decoders of p.
func Build(p *ir.Program) *Plan { return BuildWithin(p, UsualLimits) }

// BuildWithin is Build with other limits.
func BuildWithin(p *ir.Program, limits Limits) *Plan {
	declared := &Source{}
	byInput := map[*ir.Input][]*ir.Event{}
	for _, e := range p.Events {
		switch {
		case e.Input != nil:
			byInput[e.Input] = append(byInput[e.Input], e)
		case e.Line != "":
			declared.Lines = append(declared.Lines, e)
		default:
			declared.Events = append(declared.Events, e)
		}
	}
	plan := &Plan{Limits: limits, ManyEvents: hasManyEvents(p, limits)}
	if count := len(declared.Events) + len(declared.Lines); count > 0 {
		if count == 1 && len(declared.Events) == 1 && declared.Events[0].From == nil {
			declared.Untyped = declared.Events[0]
		}
		plan.Sources = append(plan.Sources, declared)
	}
	for _, in := range p.Inputs {
		if events := byInput[in]; events != nil || in.Query == nil {
			plan.Sources = append(plan.Sources, &Source{Input: in, Events: events})
		}
	}
	for _, s := range plan.Sources {
		s.plan(limits)
		plan.fit(s)
	}
	plan.connect(p)
	return plan
}

// connect says where each source's documents come from.
func (plan *Plan) connect(p *ir.Program) {
	readers := map[*ir.Query][]*Source{}
	for _, s := range plan.Sources {
		if s.Input != nil && s.Input.Query != nil {
			plan.Built, readers[s.Input.Query] = append(plan.Built, s), append(readers[s.Input.Query], s)
		} else {
			plan.Read, plan.Named = append(plan.Read, s), plan.Named || s.Input != nil
		}
	}
	if read := plan.Read; len(read) == 1 || len(read) > 0 && read[0].Input == nil {
		plan.Default = read[0]
	}
	for _, q := range p.Queries {
		if readers[q] != nil {
			plan.Producers = append(plan.Producers, Producer{q, readers[q]})
		}
	}
	plan.Pushed = slices.DeleteFunc(slices.Clone(p.Events), func(e *ir.Event) bool { return e.Query != nil })
}

func (s *Source) plan(limits Limits) {
	names := nameSet{list: []string{"type"}, has: map[string]bool{"type": true}}
	flat := s.Lines
	if s.Input == nil && !slices.ContainsFunc(s.Events, needsTree) {
		flat = slices.Concat(s.Events, s.Lines)
	} else {
		s.Automaton = determinise(newGraph(s, &names), limits.Names)
		s.planMatchers()
	}
	for _, e := range flat {
		for _, f := range e.Decoded() {
			for _, path := range FieldPaths(f) {
				names.add(path.Steps[0].Name)
			}
		}
	}
	s.Names, s.cells = names.list, map[string]int{}
	for cell, name := range s.Names {
		s.cells[name] = cell
	}
	for _, e := range flat {
		for _, f := range e.Decoded() {
			s.Cells = append(s.Cells, s.CellsOf(f)...)
		}
	}
	slices.Sort(s.Cells)
	s.Cells = slices.Compact(s.Cells)
}

func (s *Source) planMatchers() {
	s.Selectors = map[*ir.Event][]*Matcher{}
	matchers := map[*ir.TreePattern]*Matcher{} // several streams may share a pattern
	for _, e := range s.Events {
		switch {
		case e.Input != nil:
			stream := Stream{Event: e}
			for _, p := range patterns(e) {
				if matchers[p] == nil {
					matchers[p] = s.addMatcher(p, p.Name)
				}
				stream.Patterns = append(stream.Patterns, newStreamPattern(e, matchers[p]))
			}
			stream.shareShapes()
			s.Streams = append(s.Streams, stream)
		case e.From != nil:
			for _, p := range e.From.Alternatives() {
				s.Selectors[e] = append(s.Selectors[e], s.addMatcher(p, e.Name))
			}
		default:
			s.Tagged = append(s.Tagged, e.Name)
		}
	}
}

func (s *Source) addMatcher(p *ir.TreePattern, name string) *Matcher {
	m := newMatcher(p, name, len(s.Slots))
	s.Slots = append(s.Slots, m.Slots...)
	return m
}

func newStreamPattern(e *ir.Event, m *Matcher) StreamPattern {
	p := StreamPattern{Matcher: m}
	for _, f := range e.Fields {
		switch {
		case f.Capture == nil || f.Capture.Pattern != m.Pattern:
		case f.Capture.Value == nil:
			p.Flags = append(p.Flags, f)
		default:
			p.Values = append(p.Values, f)
		}
	}
	return p
}

// Cell returns the index in Names of the name that fills a field of a flat record, and says whether
// an attribute may fill it too.
func (s *Source) Cell(f *ir.Field) (cell int, orAttribute bool) {
	step := FieldPath(f).Steps[0]
	return s.cells[step.Name], step.Axis != ir.Child
}

// CellsOf is Cell for each of a field's paths.
func (s *Source) CellsOf(f *ir.Field) (cells []int) {
	for _, path := range FieldPaths(f) {
		cells = append(cells, s.cells[path.Steps[0].Name])
	}
	return cells
}

func needsTree(e *ir.Event) bool {
	return e.From != nil || strings.Contains(e.Name, ":") || slices.ContainsFunc(e.Decoded(), func(f *ir.Field) bool {
		return f.Type.List || slices.ContainsFunc(FieldPaths(f), isDeep)
	})
}

// isDeep reports whether a path is more than the name of a cell.
func isDeep(path *ir.Path) bool {
	if path.Up > 0 || len(path.Steps) != 1 {
		return true
	}
	step := path.Steps[0]
	return step.Axis != ir.Child && step.Axis != ir.ChildOrAttribute ||
		step.Name == "" || strings.ContainsAny(step.Name, ":@") || len(step.Filters) > 0
}

// FieldPaths returns each of the paths that a declared field tries. A computed field has none, nor has
// one that reads itself from the whole record.
func FieldPaths(f *ir.Field) []*ir.Path {
	if f.Computed != nil || f.Origin != nil && len(FieldPath(f).Steps) == 0 {
		return nil
	}
	return FieldPath(f).Alternatives()
}

// FieldPath returns the path from which a declared field is read.
func FieldPath(f *ir.Field) *ir.Path {
	if f.Path != nil {
		return f.Path
	}
	return &ir.Path{Pos: f.Pos, Steps: []*ir.PathStep{{Axis: ir.ChildOrAttribute, Name: f.Name}}}
}

// patterns returns the tree patterns of a stream statement's event.
func patterns(e *ir.Event) (all []*ir.TreePattern) {
	for _, f := range e.Fields {
		if f.Capture != nil && !slices.Contains(all, f.Capture.Pattern) {
			all = append(all, f.Capture.Pattern)
		}
	}
	return all
}

// nameSet keeps names in the order in which they came.
type nameSet struct {
	list []string
	has  map[string]bool
}

func (s *nameSet) add(name string) {
	if s.has == nil {
		s.has = map[string]bool{}
	}
	if name != "" && !s.has[name] {
		s.list, s.has[name] = append(s.list, name), true
	}
}
