package ir

import "slices"

// MayGiveNull reports whether a built-in function can be null though none of its operands is.
func (e *Call) MayGiveNull() bool {
	within := func(arg Expr, most int64) bool {
		c, ok := arg.(*Const)
		return ok && 0 <= c.Int && c.Int <= most
	}
	switch last := len(e.Args) - 1; e.Op {
	case OpSubstr:
		return len(e.Args) == 3 && !within(e.Args[last], 1<<63-1)
	case OpNetwork:
		return !within(e.Args[1], 32) || !within(e.Args[last], 128)
	}
	return e.Op.Info().Partial
}

// Results returns the values among which an OpCase chooses.
func (e *Call) Results() (results []Expr) {
	for branch := range slices.Chunk(e.Args, 2) {
		results = append(results, branch[len(branch)-1])
	}
	return results
}

func (p *printer) choice(e *Call) {
	p.WriteString("CASE")
	for branch := range slices.Chunk(e.Args, 2) {
		if len(branch) == 2 {
			p.WriteString(" WHEN ")
			p.expr(branch[0], 0)
			p.WriteString(" THEN ")
			p.expr(branch[1], 0)
		} else if c, ok := branch[0].(*Const); !ok || !c.Null {
			p.WriteString(" ELSE ")
			p.expr(branch[0], 0)
		}
	}
	p.WriteString(" END")
}
