package tree

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Limits say how large a decoder may be and still be spelled as plain code, which is quick to run and
// easy to read. Past each, that part becomes data, which is quick to compile. None changes a result.
type Limits struct {
	Patterns int // of one source, that are each tried on every candidate
	Lines    int // regular expressions that are each tried on every line
	Events   int // types that each have code of their own
	Fields   int // of one event, that each have a statement; all events together may have eight times that
	Names    int // and states, that are the cases of a switch
	Function int // cases, statements or terms in any one function; at least 2
}

// UsualLimits are those of Build.
var UsualLimits = Limits{Patterns: 16, Lines: 2, Events: 32, Fields: 64, Names: 64, Function: 64}

// Layout says that an event's fields are described as data.
type Layout struct {
	// Index finds the fields that a node may have, by their places. It is nil if all are looked for.
	Index *Index
}

// Described returns the fields that a Layout covers. Each of the others has a statement.
func Described(e *ir.Event) []*ir.Field {
	return slices.DeleteFunc(slices.Clone(e.Fields), func(f *ir.Field) bool { return f.Type.List || f.Computed != nil })
}

// fit chooses the forms that keep a source's decoder within the plan's limits.
func (plan *Plan) fit(s *Source) {
	limits := plan.Limits
	s.Tabled = len(s.Names) > limits.Names || len(s.Events)+len(s.Lines) > limits.Events
	if a := s.Automaton; a != nil {
		cases := 0
		for _, state := range a.States {
			cases += len(state.Cases)
		}
		shares := slices.ContainsFunc(a.States, func(s *State) bool { return s.Like != nil })
		s.Tabled = s.Tabled || shares || len(a.States) > limits.Names || cases > 4*limits.Names
		s.Index = indexPatterns(s, limits)
		s.PathsAreData = s.Index != nil || plan.ManyEvents
	}
	if len(s.Lines) > limits.Lines {
		s.LineIndex = indexLines(s.Lines)
	}
	s.Layouts = map[*ir.Event]*Layout{}
	for _, e := range slices.Concat(s.Events, s.Lines) {
		wide := len(e.Fields) > limits.Fields
		if e.Input != nil || e.Struct != nil || !wide && !plan.ManyEvents {
			continue
		}
		s.Layouts[e] = &Layout{}
		if s.Automaton == nil || e.Line != "" {
			s.Sparse = true
		} else if wide {
			s.Layouts[e].Index, s.PathsAreData = indexFields(e), true
		}
	}
	for i := range s.Streams {
		s.Streams[i].Sparse = s.Index != nil && len(s.Streams[i].Patterns) > limits.Patterns
	}
}

func hasManyEvents(p *ir.Program, limits Limits) bool {
	fields := 0
	for _, e := range p.Events {
		fields += min(len(e.Fields), limits.Fields)
	}
	return len(p.Events) > limits.Events || fields > 8*limits.Fields
}
