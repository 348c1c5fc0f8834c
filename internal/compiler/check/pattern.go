package check

import (
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/rewrite"
	"github.com/cepgen/cepgen/internal/compiler/shape"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

// filter is a step's condition, which waits to be checked until every variable is known.
type filter struct {
	leaf ir.Pattern
	own  *ir.Var
	expr syntax.Expr
}

// lower turns a pattern in normal form into the program's. It returns nil after an error.
func (q *query) lower(p syntax.Pattern) ir.Pattern {
	switch p := p.(type) {
	case *syntax.Step:
		return q.lowerStep(p)
	case *syntax.Not:
		return q.lowerNot(p)
	case *syntax.Repeat:
		return q.repeat(p, q.lower(p.Body))
	case *syntax.Group:
		parts := make([]ir.Pattern, len(p.Parts))
		for i, part := range p.Parts {
			parts[i] = q.lower(part)
		}
		switch {
		case slices.Contains(parts, nil):
			return nil
		case p.Op == syntax.And:
			return q.lowerAnd(p, parts)
		case p.Op == syntax.Or:
			return alternatives(parts)
		}
		for _, part := range parts[:len(parts)-1] {
			q.refuseClosing(part, "nothing may follow %s")
		}
		return sequence(parts)
	}
	return nil
}

// closingStep returns TIMEOUT or END if the step is one. An event type of exactly that spelling wins.
func (q *query) closingStep(s *syntax.Step) ir.Pattern {
	if d := q.types[s.Type.Text]; s.Type.Quoted || d != nil && d.query != q {
		return nil
	}
	switch strings.ToUpper(s.Type.Text) {
	case "TIMEOUT":
		return &ir.Timeout{Pos: s.At()}
	case "END":
		return &ir.End{Pos: s.At()}
	}
	return nil
}

func (q *query) lowerStep(s *syntax.Step) ir.Pattern {
	if closing := q.closingStep(s); closing != nil {
		if s.Any || s.Filter != nil || s.Var != nil {
			q.report.Errorf(s.At(), "%s is no event, so it takes no variable, filter or ANY", strings.ToUpper(s.Type.Text))
		}
		return closing
	}
	v := q.variable(s, false)
	if v == nil {
		return nil
	}
	step := &ir.Step{Pos: s.At(), Var: v, Any: s.Any}
	q.filters = append(q.filters, filter{step, v, s.Filter})
	return step
}

func (q *query) lowerNot(p *syntax.Not) ir.Pattern {
	s := p.Body.(*syntax.Step)
	if q.closingStep(s) != nil || s.Any {
		q.report.Errorf(p.Pos, "NOT cannot apply to TIMEOUT, END or an ANY step")
		return nil
	}
	v := q.variable(s, true)
	if v == nil {
		return nil
	}
	not := &ir.Not{Pos: s.At(), Var: v}
	q.filters = append(q.filters, filter{not, v, s.Filter})
	return not
}

func (q *query) lowerAnd(g *syntax.Group, parts []ir.Pattern) ir.Pattern {
	var present, absent []ir.Pattern
	for i, part := range parts {
		q.refuseClosing(part, "%s cannot stand under AND")
		if rewrite.IsAbsence(g.Parts[i]) {
			absent = append(absent, part)
		} else {
			present = append(present, part)
		}
	}
	if present == nil {
		return sequence(absent)
	}
	body := q.conjunction(g.Pos, present)
	if absent == nil {
		return body
	}
	guard := &ir.Guard{Body: body, Absent: sequence(absent)}
	if _, most := shape.Events(body); most < 2 {
		q.report.Errorf(ir.Find[*ir.Not](guard.Absent)[0].Pos, "AND NOT guards the gaps between events, but the pattern beside it has no gap").
			Hintf("write A ; NOT N for an absence after A, or NOT N ; A for one before it")
	}
	return guard
}

func (c *checker) conjunction(pos ir.Pos, parts []ir.Pattern) ir.Pattern {
	if len(parts) == 1 {
		return parts[0]
	}
	if len(parts) > c.limits.And {
		c.report.Limit(pos, "the number of operands of this AND", c.limits.And, "", "--max-and")
	}
	return &ir.And{Parts: parts}
}

// flattened replaces each part of type G by its own parts.
func flattened[G ir.Pattern](parts []ir.Pattern) (flat []ir.Pattern) {
	for _, part := range parts {
		if _, same := part.(G); same {
			flat = append(flat, ir.Parts(part)...)
		} else {
			flat = append(flat, part)
		}
	}
	return flat
}

func sequence(parts []ir.Pattern) ir.Pattern {
	if len(parts) == 1 {
		return parts[0]
	}
	return &ir.Seq{Parts: flattened[*ir.Seq](parts)}
}

func alternatives(parts []ir.Pattern) ir.Pattern {
	if len(parts) == 1 {
		return parts[0]
	}
	return &ir.Or{Parts: flattened[*ir.Or](parts)}
}

func (c *checker) repeat(r *syntax.Repeat, body ir.Pattern) ir.Pattern {
	switch {
	case max(r.Min, r.Max) > c.limits.Repeat:
		c.report.Limit(r.Pos, "this repeat count", c.limits.Repeat, "", "--max-repeat")
	case r.Max == 0:
		c.report.Errorf(r.Pos, "a repetition must allow at least one round").Hintf("for an absence, write NOT")
	case r.Max != ir.Unbounded && r.Min > r.Max:
		c.report.Errorf(r.Pos, "this repetition asks for at least %d rounds, but at most %d", r.Min, r.Max)
	case body == nil, r.Min == 1 && r.Max == 1:
		return body
	default:
		fewest, most := shape.Events(body)
		if most == 0 {
			c.report.Errorf(r.Pos, "only a pattern that takes events can be repeated or optional")
			return nil
		}
		if r.Max != 1 {
			c.refuseClosing(body, "%s cannot be repeated: nothing may follow it")
		}
		if fewest == 0 {
			return &ir.Repeat{Body: body, Max: r.Max}
		}
		return &ir.Repeat{Body: body, Min: r.Min, Max: r.Max}
	}
	return nil
}

func (c *checker) refuseClosing(p ir.Pattern, format string) {
	for _, timeout := range ir.Find[*ir.Timeout](p) {
		c.report.Errorf(timeout.Pos, format, "TIMEOUT")
	}
	for _, end := range ir.Find[*ir.End](p) {
		c.report.Errorf(end.Pos, format, "END")
	}
}

// checkPatternFits checks what the pattern needs of the query's clauses.
func (q *query) checkPatternFits() {
	if _, most := shape.Events(q.Pattern); most == 0 {
		q.report.Errorf(q.Pos, "a match needs at least one event, but this pattern takes none").
			Hintf("say what the absence follows, as in A ; NOT B")
		return
	}
	for _, end := range ir.Find[*ir.End](q.Pattern) {
		if q.Selection != ir.MatchStrict {
			q.report.Errorf(end.Pos, "END needs MATCH STRICT").Hintf("add MATCH STRICT, or end the pattern with TIMEOUT")
		}
	}
	if q.Each {
		for _, not := range shape.First[*ir.Not](q.Pattern) {
			q.report.Errorf(not.Pos, "a NOT that can start the pattern cannot go with WITHIN EACH").Hintf("it looks back for a fixed time: write WITHIN %s", ir.FormatDuration(q.Window))
		}
	}
	if q.Window != ir.Forever {
		return
	}
	const hint = "add one, such as WITHIN 10m"
	for _, timeout := range ir.Find[*ir.Timeout](q.Pattern) {
		q.report.Errorf(timeout.Pos, "TIMEOUT needs a time window").Hintf(hint)
	}
	for _, not := range shape.First[*ir.Not](q.Pattern) {
		q.report.Errorf(not.Pos, "a NOT that can start the pattern needs a time window").Hintf(hint)
	}
	for _, not := range shape.Last[*ir.Not](q.Pattern) {
		q.report.Errorf(not.Pos, "a NOT that can end the pattern needs a time window").Hintf(hint)
	}
}
