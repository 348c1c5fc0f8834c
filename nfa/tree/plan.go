// Package tree merges a program's selectors, tree patterns and field paths into automata over tags.
// An automaton says which nodes a decoder must look at, and for how long it must hold them.
package tree

import (
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Plan says how a program's inputs are decoded.
type Plan struct {
	Sources []*Source // the EVENT declarations, if there are any, and then each input that is read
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
	// Automaton is nil if every event is a flat record, whose fields can go straight to cells.
	Automaton *Automaton
}

// Build plans the decoders of p.
func Build(p *ir.Program) *Plan {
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
	plan := &Plan{}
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
		s.plan()
	}
	return plan
}

func (s *Source) plan() {
	names := nameSet{list: []string{"type"}, has: map[string]bool{"type": true}}
	flat := s.Lines
	if s.Input == nil && !slices.ContainsFunc(s.Events, needsTree) {
		flat = slices.Concat(s.Events, s.Lines)
	} else {
		s.Automaton = determinise(newGraph(s, &names))
	}
	for _, e := range flat {
		for _, f := range e.Fields {
			names.add(FieldPath(f).Steps[0].Name)
		}
	}
	s.Names = names.list
}

func needsTree(e *ir.Event) bool {
	return e.From != nil || strings.Contains(e.Name, ":") || slices.ContainsFunc(e.Fields, func(f *ir.Field) bool {
		path := FieldPath(f)
		if path.Up > 0 || len(path.Steps) != 1 {
			return true
		}
		step := path.Steps[0]
		return step.Axis != ir.Child && step.Axis != ir.ChildOrAttribute ||
			step.Name == "" || strings.ContainsAny(step.Name, ":@") || len(step.Filters) > 0
	})
}

// FieldPath returns the path from which a declared field is read.
func FieldPath(f *ir.Field) *ir.Path {
	if f.Path != nil {
		return f.Path
	}
	return &ir.Path{Pos: f.Pos, Steps: []*ir.PathStep{{Axis: ir.ChildOrAttribute, Name: f.Name}}}
}

// Patterns returns the tree patterns of a stream statement's event.
func Patterns(e *ir.Event) []*ir.TreePattern {
	var patterns []*ir.TreePattern
	for _, f := range e.Fields {
		if f.Capture != nil && !slices.Contains(patterns, f.Capture.Pattern) {
			patterns = append(patterns, f.Capture.Pattern)
		}
	}
	return patterns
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
