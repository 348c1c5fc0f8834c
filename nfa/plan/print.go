package plan

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
)

// Explain describes what each type of event does.
func (p *Plan) Explain() string {
	var sections []string
	if p.Shapes != nil {
		sections = append(sections, p.explainShapes())
	}
	if cliffs := p.explainCliffs(); cliffs != "" {
		sections = append(sections, cliffs)
	}
	for _, e := range p.Events {
		if e.Read {
			lines := e.describe()
			for _, h := range e.Histories {
				lines = append(lines, h.describe())
			}
			sections = append(sections, fmt.Sprintf("event %s\n%s\n", e.Event.Name, strings.Join(indented(lines), "\n")))
		}
	}
	return strings.Join(sections, "\n")
}

func indented(lines []string) []string {
	for i := range lines {
		lines[i] = "  " + lines[i]
	}
	return lines
}

// explainCliffs names the queries whose cost grows with the open runs of a key.
func (p *Plan) explainCliffs() string {
	var b strings.Builder
	for _, f := range p.Families {
		model := f
		if f.Shape != nil {
			model = f.Shape.Model()
		}
		for _, why := range model.Cliffs {
			fmt.Fprintf(&b, "%s may visit every run of a key: %s\n", nfa.Names(f.Members), why)
		}
		for _, step := range model.Steps {
			if step.Any && !step.Leaf && model.Strategy.Splits && len(model.Cliffs) == 0 {
				fmt.Fprintf(&b, "%s may visit every thread of a run: it has one for each %s that it takes\n", nfa.Names(f.Members), step.Var.Name)
			}
		}
		for _, l := range f.Lookbacks {
			if l.Obstacle != "" {
				fmt.Fprintf(&b, "%s may visit all that a key remembers: %s\n", nfa.Names(f.Members), l.Obstacle)
			}
		}
	}
	return b.String()
}

func (s *Search) verb() string {
	if s == nil {
		return "visit"
	}
	return "look up"
}

func (p *Plan) explainShapes() string {
	lines := []string{fmt.Sprintf("large rule set: %d automata share the code of %d", len(p.Families), len(p.Shapes))}
	for _, s := range p.Shapes {
		if len(s.Rows) > 1 {
			var members []*nfa.Member
			for _, f := range s.Rows {
				members = append(members, f.Members...)
			}
			lines = append(lines, fmt.Sprintf("  automaton %d serves %s", s.Model().Number, nfa.Names(members)))
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

func (w *Wake) describe() (lines []string) {
	lines = append(lines, fmt.Sprintf("filters: %d, of automata: %d", len(w.Conds), len(w.Visits)))
	tried := w.Conds
	if w.Index != nil {
		lines, tried = append(lines, w.Index.Explain()...), nil
		for _, id := range w.Index.Always {
			tried = append(tried, w.Conds[id])
		}
	}
	for _, cond := range tried {
		lines = append(lines, fmt.Sprintf("every event tries the filter of %s at %s:%d", nfa.Names(cond.Visit.Family.Members), filepath.Base(cond.Pos.File), cond.Pos.Line))
	}
	for _, v := range w.Visits {
		switch names := nfa.Names(v.Family.Members); v.Due {
		case EveryEvent:
			lines = append(lines, "every event visits "+names)
		case WhenRunning:
			lines = append(lines, "every event visits "+names+", while it has runs")
		}
	}
	return lines
}

func (e *Event) describe() (lines []string) {
	if e.Wake != nil {
		return e.Wake.describe()
	}
	for _, s := range e.Switches {
		lines = append(lines, fmt.Sprintf("one switch on %s, with %d cases", ir.FormatExpr(s.Expr, nil), len(s.Cases)))
	}
	for _, t := range e.Tests {
		if t.Kind != Case && t.Kind != Side && len(t.users) > 1 {
			lines = append(lines, fmt.Sprintf("%s is evaluated once for %d steps", t, len(t.users)))
		}
	}
	for _, r := range e.Ends {
		lines = append(lines, fmt.Sprintf("first END, in the runs of automaton %d that cannot use it", r.Family.Number))
	}
	for _, r := range e.Routes {
		lines = append(lines, r.describe()...)
	}
	return lines
}

func (r *Route) describe() (lines []string) {
	var instant []*nfa.Member
	for match := range r.Instant.All {
		for _, q := range match.Owners {
			instant = append(instant, q.Member)
		}
	}
	if instant != nil {
		lines = append(lines, "may be a whole match of "+nfa.Names(instant))
	}
	if len(r.Visits) == 0 {
		return lines
	}
	probe := "with no key"
	switch inserts := r.Probe.Inserts; {
	case !r.Table.Hashed():
	case inserts.IsAlways():
		probe = fmt.Sprintf("find or add its key in table %d", r.Table.Number)
	case inserts.IsNever():
		probe = fmt.Sprintf("find its key in table %d", r.Table.Number)
	default:
		probe = fmt.Sprintf("find its key in table %d, or add it if %s", r.Table.Number, inserts)
	}
	lines = append(lines, r.When.clause()+probe)
	var told []*Reaction
	for reaction := range r.Visits.All {
		if !slices.Contains(told, reaction) {
			told, lines = append(told, reaction), append(lines, indented(reaction.describe())...)
		}
	}
	return lines
}

func (r *Reaction) describe() (lines []string) {
	if !r.Until.IsNever() {
		lines = append(lines, r.Until.clause()+"end every run")
	}
	for _, b := range r.Unmutes {
		lines = append(lines, b.When.clause()+"stop suppressing "+b.Do.Query.Name)
	}
	if r.Advance != nil {
		lines = append(lines, r.Advance.describe()...)
	}
	for _, b := range r.Remembers {
		lines = append(lines, b.When.clause()+"remember it for NOT "+b.Do.Var.Name)
	}
	for i := range lines {
		lines[i] = fmt.Sprintf("automaton %d: %s", r.Family.Number, lines[i])
	}
	return lines
}

func (a RunAdvance) describe(unit string) (lines []string) {
	if !a.Moves.IsNever() {
		lines = append(lines, a.Moves.clause()+a.Search.verb()+" each "+unit)
	}
	if !a.Starts.IsNever() {
		lines = append(lines, a.Starts.clause()+"start a run")
	}
	return lines
}

func (t *Test) String() string {
	if t.Kind == Side {
		return "it is under that step's key"
	}
	if call, ok := t.Expr.(*ir.Call); ok && call.Op == ir.OpOr {
		return "(" + ir.FormatExpr(t.Expr, nil) + ")"
	}
	return ir.FormatExpr(t.Expr, nil)
}

func (g Guard) String() string {
	if len(g.Cases) > 0 {
		return fmt.Sprintf("%s is one of %d cases", ir.FormatExpr(g.Cases[0].Switch.Expr, nil), len(g.Cases))
	}
	alternatives := make([]string, len(g.Any))
	for i, tests := range g.Any {
		texts := make([]string, len(tests))
		for j, t := range tests {
			texts[j] = t.String()
		}
		alternatives[i] = strings.Join(texts, " AND ")
	}
	return strings.Join(alternatives, " OR ")
}

// clause is "if ...: ", or nothing for a guard that tests nothing.
func (g Guard) clause() string {
	if g.IsAlways() {
		return ""
	}
	return "if " + g.String() + ": "
}
