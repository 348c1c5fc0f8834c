// Package place puts each term of a query's conditions on the step, or the NOT, that it decides.
package place

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/diag"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/shape"
	"github.com/cepgen/cepgen/internal/compiler/typing"
)

// Term is one operand of a condition's top-level AND.
type Term struct {
	Pos  ir.Pos
	Expr ir.Expr // in which each Prev has Before set to the variable that it names
	Uses []Use   // as written: folding may have taken some out of Expr
}

// Use is one mention of a variable.
type Use struct {
	Var       *ir.Var
	Pos       ir.Pos
	Aggregate bool
}

// Placer places terms on one pattern.
type Placer struct {
	root   ir.Pattern
	report *diag.Reporter
	leaves map[*ir.Var][]ir.Pattern // each variable's steps or NOTs, in written order
	routes map[ir.Pattern][]turn
}

// New indexes a pattern.
func New(root ir.Pattern, report *diag.Reporter) *Placer {
	p := &Placer{root: root, report: report, leaves: map[*ir.Var][]ir.Pattern{}, routes: map[ir.Pattern][]turn{}}
	p.index(root, nil)
	return p
}

// Where places a term of WHERE.
func (p *Placer) Where(t Term) {
	if len(t.Uses) == 0 && ir.Recalls(t.Expr) != nil {
		for _, step := range shape.First[*ir.Step](p.root) {
			step.Conds = append(step.Conds, p.conds(step, step.Var, t, nil)...)
		}
		return
	}
	if len(t.Uses) == 0 {
		p.report.Errorf(t.Pos, "each term of WHERE must name a variable")
		return
	}
	if i := slices.IndexFunc(t.Uses, func(u Use) bool { return u.Var.Negated }); i >= 0 {
		for _, leaf := range p.leaves[t.Uses[i].Var] {
			p.onNot(leaf.(*ir.Not), t)
		}
		return
	}
	carriers := p.carriers(t)
	for _, step := range carriers {
		if !p.checkOwnEvent(step, t) {
			return
		}
		awaits, ok := p.awaits(step, carriers)
		if !ok {
			p.report.Errorf(t.Pos, "this term spans too many alternatives under AND").Hintf("split it, or move it to HAVING")
			return
		}
		for _, cond := range p.conds(step, step.Var, t, nil) {
			cond.Awaits = awaits
			step.Conds = append(step.Conds, cond)
		}
	}
}

// Filter places a term of the filter that is written on a step or a NOT.
func (p *Placer) Filter(leaf ir.Pattern, t Term) {
	step, ok := leaf.(*ir.Step)
	if !ok {
		p.onNot(leaf.(*ir.Not), t)
		return
	}
	for _, use := range t.Uses {
		if use.Var.Negated || use.Var != step.Var && !p.stands(use.Var, step, earlier) {
			p.report.Errorf(use.Pos, "a filter can name only its own event and those before it, and %s is neither", use.Var.Name).
				Hintf("move this term to WHERE")
			return
		}
	}
	step.Conds = append(step.Conds, p.conds(step, step.Var, t, nil)...)
}

// carriers returns the steps that t names and that no other such step comes after.
func (p *Placer) carriers(t Term) []*ir.Step {
	named := ir.VarSet{}
	for _, use := range t.Uses {
		named[use.Var] = true
	}
	carriers := lastNamed(p.root, named)
	// A stream may use one pair in several places. They share a variable, and a term applies to each.
	for _, last := range carriers {
		if !p.Ambiguous(last.Var) {
			continue
		}
		for _, leaf := range p.leaves[last.Var] {
			step := leaf.(*ir.Step)
			follows := func(u Use) bool { return u.Var != step.Var && p.stands(u.Var, step, later) }
			if !slices.Contains(carriers, step) && !slices.ContainsFunc(t.Uses, follows) {
				carriers = append(carriers, step)
			}
		}
	}
	return carriers
}

func lastNamed(node ir.Pattern, named ir.VarSet) (steps []*ir.Step) {
	if step, ok := node.(*ir.Step); ok && named[step.Var] {
		return []*ir.Step{step}
	}
	_, ordered := node.(*ir.Seq)
	for _, part := range ir.Parts(node) {
		own := lastNamed(part, named)
		if ordered && own != nil {
			steps = nil
		}
		steps = append(steps, own...)
	}
	return steps
}

// checkOwnEvent refuses a term that says nothing about the event that it would decide on.
func (p *Placer) checkOwnEvent(step *ir.Step, t Term) bool {
	if slices.ContainsFunc(t.Uses, func(u Use) bool { return u.Var == step.Var && !u.Aggregate }) {
		return true
	}
	use := t.Uses[slices.IndexFunc(t.Uses, func(u Use) bool { return u.Var == step.Var })]
	p.report.Errorf(use.Pos, "this term names %s, its last variable, only inside an aggregate, but WHERE decides on each event before it is taken", use.Var.Name).
		Hintf("judge the whole match with HAVING, or ask for a number of events with %s{n,}", use.Var.Name)
	return false
}

func (p *Placer) onNot(not *ir.Not, t Term) {
	ahead := p.ahead(not)
	for _, use := range t.Uses {
		name := use.Var.Name
		switch {
		case use.Var == not.Var && use.Aggregate:
			p.report.Errorf(use.Pos, "%s is negated, so it has no events to aggregate", name)
		case use.Var == not.Var:
			continue
		case use.Var.Negated:
			p.report.Errorf(use.Pos, "a term cannot name two negated variables, %s and %s", not.Var.Name, name).Hintf("write a term for each")
		case ahead[use.Var] && use.Aggregate && !p.stands(use.Var, not, earlier, guarded):
			p.report.Errorf(use.Pos, "a condition on the negated %s cannot aggregate %s, which comes after it", not.Var.Name, name)
		case ahead[use.Var] || p.stands(use.Var, not, earlier, exclusive):
			continue
		default:
			p.report.Errorf(use.Pos, "a condition on the negated %s can name only earlier variables and the step right after, and %s is neither", not.Var.Name, name)
		}
		return
	}
	if p.recallsLate(not, t, ahead) {
		p.report.Errorf(t.Pos, "this condition on the negated %s is checked only after that event has passed, so it cannot read a history", not.Var.Name).
			Hintf("put the comparison with the history in a term of its own")
		return
	}
	not.Conds = append(not.Conds, p.conds(not, not.Var, t, ahead)...)
}

// recallsLate reports whether a term reads a history, and is not checked as the negated event arrives.
func (p *Placer) recallsLate(not *ir.Not, t Term, ahead ir.VarSet) bool {
	histories, leads := ir.Recalls(t.Expr), slices.Contains(shape.First[*ir.Not](p.root), not)
	return histories != nil && slices.ContainsFunc(t.Uses, func(u Use) bool { return u.Var != not.Var && (leads || ahead[u.Var]) }) ||
		leads && slices.ContainsFunc(histories, func(h *ir.History) bool { return h.Var.Event.Query != nil })
}

// conds rewrites a term from the view of the leaf that carries it.
func (p *Placer) conds(leaf ir.Pattern, own *ir.Var, t Term, ahead ir.VarSet) []*ir.Cond {
	p.warnIfAlwaysNull(leaf, own, t)
	e := ir.Rewrite(t.Expr, func(e ir.Expr) ir.Expr {
		switch e := e.(type) {
		case *ir.FieldRef:
			if e.Var == own {
				return &ir.FieldRef{Field: e.Field}
			}
			return &ir.FieldRef{Var: e.Var, Field: e.Field, Ahead: ahead[e.Var]}
		case *ir.Prev:
			return &ir.Prev{Event: e.Event, Field: e.Field}
		}
		return e
	})
	e = ir.RecallAt(e, &ir.FieldRef{Field: own.Event.Time}, own.Key)
	return typing.Conds(t.Pos, typing.Or(append(p.excuses(leaf, own, t), e)...))
}

// excuses are the conditions under which a term holds because it has nothing to compare with yet.
func (p *Placer) excuses(leaf ir.Pattern, own *ir.Var, t Term) []ir.Expr {
	var lacking []*ir.Event
	needed := 0 // of own's events
	ir.Inspect(t.Expr, func(e ir.Expr) {
		switch e := e.(type) {
		case *ir.Prev:
			if !slices.Contains(lacking, e.Event) && !p.surelyHas(leaf, e.Event) {
				lacking = append(lacking, e.Event)
			}
		case *ir.Aggregate:
			if info := e.Func.Info(); e.Var == own && info.Empty != ir.EmptyZero {
				needed = max(needed, 1, info.Fewest)
			}
		}
	})
	var excuses []ir.Expr
	if needed > 0 {
		excuses = append(excuses, typing.FewerEvents(own, needed))
	}
	for _, event := range lacking {
		excuses = append(excuses, typing.Not(&ir.Prev{Event: event}))
	}
	if step, ok := leaf.(*ir.Step); ok && lacking != nil && slices.Contains(shape.First[*ir.Step](p.root), step) {
		p.report.Warnf(t.Pos, "prev has no earlier event on a first step, so this term lets any event start a run").
			Hintf("put a step before %s to compare its first event with", own.Name)
	}
	return excuses
}

// warnIfAlwaysNull points out a term that reads another alternative than the one that it is on.
func (p *Placer) warnIfAlwaysNull(leaf ir.Pattern, own *ir.Var, t Term) {
	for _, use := range t.Uses {
		if use.Var != own && typing.NeedsEvent(t.Expr, use.Var) && !p.stands(use.Var, leaf, earlier, concurrent, guarded) &&
			!slices.ContainsFunc(p.routes[leaf], loops) && !(own.Negated && p.stands(use.Var, leaf, later)) {
			p.report.Warnf(use.Pos, "this term can never hold for %s: %s is in another alternative, and so is null there", own.Name, use.Var.Name)
			return
		}
	}
}
