// Package rewrite brings a pattern to its normal form: NOT stands on steps only, groups are flat,
// no operand is repeated, and a name that means one event stands once. Operands keep their order.
package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/diag"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

type rewriter struct {
	report *diag.Reporter
	// operands are the bare names that are, or stand for, an operand of AND.
	operands map[*syntax.Step]bool
}

// Normalize returns the normal form of p, or nil after reporting why it has none.
func Normalize(p syntax.Pattern, report *diag.Reporter) syntax.Pattern {
	r := rewriter{report: report, operands: map[*syntax.Step]bool{}}
	before := report.ErrorCount()
	r.checkPrecedence(p)
	p = r.pushNot(p, nil)
	if report.ErrorCount() == before {
		p = r.simplify(p)
		r.checkRepeatedNames(p)
	}
	if report.ErrorCount() > before {
		return nil
	}
	return p
}

// checkPrecedence refuses A ; NOT B OR C, which reads as if NOT covered C.
func (r *rewriter) checkPrecedence(p syntax.Pattern) {
	parts := syntax.Parts(p)
	for i, part := range parts {
		r.checkPrecedence(part)
		seq := asGroup(part, syntax.Seq)
		if asGroup(p, syntax.Or) == nil || i == len(parts)-1 || seq == nil || seq.Bracketed {
			continue
		}
		if not, ok := seq.Parts[len(seq.Parts)-1].(*syntax.Not); ok && !not.Bracketed {
			r.report.Errorf(not.Pos, "a NOT just before OR needs parentheses").
				Hintf("write A ; NOT (B OR C) if neither may come, or (A ; NOT B) OR C for two alternatives")
		}
	}
}

func asGroup(p syntax.Pattern, op syntax.GroupOp) *syntax.Group {
	if g, ok := p.(*syntax.Group); ok && g.Op == op {
		return g
	}
	return nil
}

// pushNot applies De Morgan's laws. Not is the negation that is still to be applied to p, if any.
func (r *rewriter) pushNot(p syntax.Pattern, not *syntax.Not) syntax.Pattern {
	switch p := p.(type) {
	case *syntax.Not:
		if not != nil {
			return r.pushNot(p.Body, nil)
		}
		return r.pushNot(p.Body, p)
	case *syntax.Repeat:
		if not != nil {
			r.refuseNot(not, "a repetition")
		}
		return &syntax.Repeat{Pos: p.Pos, Body: r.pushNot(p.Body, nil), Min: p.Min, Max: p.Max}
	case *syntax.Group:
		return r.pushNotInto(p, not)
	}
	if not != nil {
		return &syntax.Not{Pos: not.Pos, Body: p}
	}
	return p
}

func (r *rewriter) pushNotInto(g *syntax.Group, not *syntax.Not) syntax.Pattern {
	pushed := &syntax.Group{Pos: g.Pos, Op: g.Op}
	switch {
	case not == nil:
	case g.Op == syntax.And:
		pushed.Op = syntax.Or
	case g.Op == syntax.Or:
		pushed.Op = syntax.And
	default:
		r.refuseNot(not, "a sequence")
		not = nil
	}
	for _, part := range g.Parts {
		pushed.Parts = append(pushed.Parts, r.pushNot(part, not))
	}
	return pushed
}

func (r *rewriter) refuseNot(not *syntax.Not, what string) {
	r.report.Errorf(not.Pos, "NOT cannot apply to %s", what).Hintf("name it as a query of its own, and negate that query")
}

// simplify works from the leaves up, so that a name is lifted no further than it must be.
func (r *rewriter) simplify(p syntax.Pattern) syntax.Pattern {
	switch p := p.(type) {
	case *syntax.Repeat:
		p.Body = r.simplify(p.Body)
	case *syntax.Group:
		for i, part := range p.Parts {
			p.Parts[i] = r.simplify(part)
		}
		switch p.Op {
		case syntax.And:
			return r.and(p.Parts)
		case syntax.Or:
			return join(syntax.Or, distinct(flatten(syntax.Or, p.Parts)))
		}
		return join(syntax.Seq, r.lift(flatten(syntax.Seq, p.Parts)))
	}
	return p
}

func join(op syntax.GroupOp, parts []syntax.Pattern) syntax.Pattern {
	if len(parts) == 1 {
		return parts[0]
	}
	return &syntax.Group{Pos: parts[0].At(), Op: op, Parts: parts}
}

func flatten(op syntax.GroupOp, parts []syntax.Pattern) []syntax.Pattern {
	var flat []syntax.Pattern
	for _, part := range parts {
		if g := asGroup(part, op); g != nil && !guardsOwnGaps(g) {
			flat = append(flat, g.Parts...)
		} else {
			flat = append(flat, part)
		}
	}
	return flat
}

// guardsOwnGaps reports whether g is a complete p AND NOT N. Flattening it would widen the guard.
func guardsOwnGaps(g *syntax.Group) bool {
	return g.Op == syntax.And && slices.ContainsFunc(g.Parts, IsAbsence) && mostEvents(g) > 1
}

// IsAbsence reports whether a pattern in normal form holds nothing but negated steps.
func IsAbsence(p syntax.Pattern) bool {
	switch p := p.(type) {
	case *syntax.Not:
		return true
	case *syntax.Group:
		return !slices.ContainsFunc(p.Parts, func(part syntax.Pattern) bool { return !IsAbsence(part) })
	}
	return false
}

// mostEvents counts no further than 2.
func mostEvents(p syntax.Pattern) int {
	most := 0
	switch p := p.(type) {
	case *syntax.Step:
		most = 1
	case *syntax.Repeat:
		if most = mostEvents(p.Body); p.Max != 1 {
			most *= 2
		}
	case *syntax.Group:
		for _, part := range p.Parts {
			if p.Op == syntax.Or {
				most = max(most, mostEvents(part))
			} else {
				most += mostEvents(part)
			}
		}
	}
	return min(most, 2)
}

// distinct drops the operands that repeat an earlier one.
func distinct(parts []syntax.Pattern) []syntax.Pattern {
	seen := map[string]bool{}
	return slices.DeleteFunc(parts, func(part syntax.Pattern) bool {
		key := identity(part)
		repeated := key != "" && seen[key]
		seen[key] = true
		return repeated
	})
}

// identity is equal for patterns of bare names that mean the same, and empty for other patterns.
func identity(p syntax.Pattern) string {
	var keys []string
	for _, part := range syntax.Parts(p) {
		keys = append(keys, identity(part))
	}
	if slices.Contains(keys, "") {
		return ""
	}
	switch p := p.(type) {
	case *syntax.Not:
		return "¬" + keys[0]
	case *syntax.Group:
		if p.Op != syntax.Seq {
			slices.Sort(keys)
		}
		return fmt.Sprintf("(%d %s)", p.Op, strings.Join(keys, " "))
	}
	if step := bare(p); step != nil {
		return ir.FormatName(step.Type.Text)
	}
	return ""
}

// bare returns p if it is a type's name and nothing more.
func bare(p syntax.Pattern) *syntax.Step {
	if step, ok := p.(*syntax.Step); ok && step.Var == nil && step.Filter == nil && !step.Any {
		return step
	}
	return nil
}
