package rewrite

import (
	"slices"

	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

// and joins operands, less each bare name that another operand already supplies: (A ; B) AND B is A ; B.
func (r *rewriter) and(parts []syntax.Pattern) syntax.Pattern {
	parts = distinct(flatten(syntax.And, parts))
	supplied := map[string][]*syntax.Step{}
	for _, part := range parts {
		if bare(part) == nil {
			for name, steps := range sureNames(part) {
				supplied[name] = steps
			}
		}
	}
	parts = slices.DeleteFunc(parts, func(part syntax.Pattern) bool {
		step := bare(part)
		if step == nil {
			return false
		}
		r.operands[step] = true
		for _, other := range supplied[step.Type.Text] {
			r.operands[other] = true
		}
		return supplied[step.Type.Text] != nil
	})
	return join(syntax.And, parts)
}

// sureNames returns the bare names that every match of p takes outside any repetition, with their steps.
func sureNames(p syntax.Pattern) map[string][]*syntax.Step {
	if step := bare(p); step != nil {
		return map[string][]*syntax.Step{step.Type.Text: {step}}
	}
	g, ok := p.(*syntax.Group)
	if !ok {
		return nil
	}
	names, count := map[string][]*syntax.Step{}, map[string]int{}
	for _, part := range g.Parts {
		for name, steps := range sureNames(part) {
			names[name] = append(names[name], steps...)
			count[name]++
		}
	}
	for name := range names {
		if g.Op == syntax.Or && count[name] < len(g.Parts) {
			delete(names, name)
		}
	}
	return names
}

// lift takes a name that several ANDs of a sequence share, and sets it beside the stretch that they
// span: (P AND S) ; (P AND T) is P AND (S ; T).
func (r *rewriter) lift(parts []syntax.Pattern) []syntax.Pattern {
	last := map[string]int{}
	for i, part := range parts {
		for _, step := range liftable(part) {
			last[step.Type.Text] = i
		}
	}
	var lifted []syntax.Pattern
	for start := 0; start < len(parts); {
		end, shared := start, map[string]bool{}
		for i := start; i <= end; i++ {
			for _, step := range liftable(parts[i]) {
				if name := step.Type.Text; last[name] > i {
					end, shared[name] = max(end, last[name]), true
				}
			}
		}
		if end == start {
			lifted = append(lifted, parts[start])
		} else {
			lifted = append(lifted, r.liftOut(parts[start:end+1], shared))
		}
		start = end + 1
	}
	return flatten(syntax.Seq, lifted)
}

// liftable returns the bare operands of p, if it is an AND that guards no gap.
func liftable(p syntax.Pattern) []*syntax.Step {
	and := asGroup(p, syntax.And)
	if and == nil || slices.ContainsFunc(and.Parts, IsAbsence) {
		return nil
	}
	var steps []*syntax.Step
	for _, part := range and.Parts {
		if step := bare(part); step != nil {
			steps = append(steps, step)
		}
	}
	return steps
}

func (r *rewriter) liftOut(stretch []syntax.Pattern, shared map[string]bool) syntax.Pattern {
	var outside, inside []syntax.Pattern
	for _, part := range stretch {
		if liftable(part) == nil {
			inside = append(inside, part)
			continue
		}
		var kept []syntax.Pattern
		for _, operand := range syntax.Parts(part) {
			if step := bare(operand); step != nil && shared[step.Type.Text] {
				outside = append(outside, operand)
			} else {
				kept = append(kept, operand)
			}
		}
		if kept != nil {
			inside = append(inside, join(syntax.And, kept))
		}
	}
	if inside != nil {
		rest := join(syntax.Seq, flatten(syntax.Seq, inside))
		if IsAbsence(rest) { // it guarded a gap between events that have just become the same ones
			return join(syntax.Seq, stretch)
		}
		outside = append(outside, rest)
	}
	return r.and(outside)
}

// checkRepeatedNames refuses a name that should be one event, but still stands twice in one match.
// It returns a step for each bare name in p, an operand of AND if there is one.
func (r *rewriter) checkRepeatedNames(p syntax.Pattern) map[string]*syntax.Step {
	switch p := p.(type) {
	case *syntax.Step:
		if bare(p) != nil {
			return map[string]*syntax.Step{p.Type.Text: p}
		}
	case *syntax.Repeat:
		if _, single := p.Body.(*syntax.Step); !single {
			return r.checkRepeatedNames(p.Body)
		}
	case *syntax.Group:
		names := map[string]*syntax.Step{}
		for _, part := range p.Parts {
			for name, step := range r.checkRepeatedNames(part) {
				other := names[name]
				if other != nil && (p.Op == syntax.And || p.Op == syntax.Seq && (r.operands[other] || r.operands[step])) {
					r.report.Errorf(step.At(), "it is unclear whether %s is one event here, or several", name).
						Hintf("give each its own variable, as in %s x and %s y, or write it once", name, name)
				}
				if other == nil || r.operands[step] {
					names[name] = step
				}
			}
		}
		return names
	}
	return nil
}
