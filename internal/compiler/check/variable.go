package check

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

// variable is a name in a pattern. In A ; NOT A the type's name stands for both a step and an absence.
type variable struct {
	present, absent *ir.Var
	pos             ir.Pos // where it was written last
	explicit        bool
}

// main is the variable that a column of this name reads.
func (v *variable) main() *ir.Var {
	if v.present != nil {
		return v.present
	}
	return v.absent
}

// variable declares a step's variable, or finds the one that it shares. It returns nil after an error.
func (q *query) variable(s *syntax.Step, negated bool) *ir.Var {
	event := q.eventType(s.Type)
	if event == nil {
		return nil
	}
	name := s.Type
	if s.Var != nil {
		name = *s.Var
	}
	entry := q.variables[name.Text]
	if entry == nil {
		entry = &variable{}
		q.variables[name.Text], q.names = entry, append(q.names, name.Text)
	} else if other := entry.main(); other.Event != event {
		q.report.Errorf(name.Pos, "variable %s is already an event of type %s", name.Text, other.Event.Name)
		return nil
	}
	entry.pos, entry.explicit = name.Pos, entry.explicit || s.Var != nil
	slot := &entry.present
	if negated {
		slot = &entry.absent
	}
	if *slot == nil {
		*slot = &ir.Var{Name: name.Text, Event: event, Negated: negated}
		q.Vars = append(q.Vars, *slot)
	}
	return *slot
}

// checkVariables refuses a variable that is used twice, and keeps the names of the rest apart.
func (q *query) checkVariables() {
	for _, name := range q.names {
		entry := q.variables[name]
		both := entry.present != nil && entry.absent != nil
		if entry.explicit && (both || q.placer.Ambiguous(entry.main())) {
			q.report.Errorf(entry.pos, "variable %s is used twice", name).Hintf("only the alternatives of an OR may share a variable")
		} else if both {
			entry.absent.Name = "not_" + name
			for slices.ContainsFunc(q.Vars, func(v *ir.Var) bool { return v != entry.absent && v.Name == entry.absent.Name }) {
				entry.absent.Name += "_"
			}
		}
	}
}

// varsOf returns the variables of a type.
func (q *query) varsOf(event *ir.Event) []*ir.Var {
	return slices.DeleteFunc(slices.Clone(q.Vars), func(v *ir.Var) bool { return v.Event != event })
}

// unknownVariable reports a name that is no variable, with the likeliest reason.
func (q *query) unknownVariable(name syntax.Name) {
	note := q.report.Errorf(name.Pos, "unknown variable %s", name.Text)
	for _, v := range q.Vars {
		if v.Event.Name == name.Text {
			note.Hintf("the pattern calls this event %s", v.Name)
		}
	}
	note.Suggest(name.Text, q.names).Suggest(name.Text, q.paramNames()).Choices("the variables are", q.names)
}
