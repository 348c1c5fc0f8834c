package program

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
)

// WithKeys returns p with a column for each part of each printed query's key, for an output that wants keys.
func WithKeys(p *ir.Program) *ir.Program {
	keyed := func(q *ir.Query) bool { return len(q.Vars[0].Key) > 0 }
	if !slices.ContainsFunc(printed(p), keyed) {
		return p
	}
	p = p.Clone()
	for _, q := range printed(p) {
		sure := ir.Sure(q.Pattern)
		for part := range q.Vars[0].Key {
			value := keyPart(q, part, sure)
			q.Columns = append(q.Columns, &ir.Column{Name: freeName(q), Pos: q.Pos, Expr: value, Nullable: ir.Nullable(value, sure), Key: true})
		}
	}
	return p
}

// keyPart reads a part of the key where that costs a run nothing: from a variable for which the columns
// do so already, or else from the last, whose event is at hand unless time completes the match.
func keyPart(q *ir.Query, part int, sure ir.VarSet) ir.Expr {
	var last *ir.Var
	var cases []ir.Expr
	for _, v := range slices.Backward(q.Vars) {
		switch value := v.Read(v.Key[part]); {
		case sure[v] && isReturned(q, value):
			return asWritten(value)
		case sure[v] && last == nil:
			last = v
		case !v.Negated:
			absent := &ir.Call{Op: ir.OpIsNull, Args: []ir.Expr{&ir.FieldRef{Var: v, Field: v.Event.Time}}, T: ir.Type{Kind: ir.Bool}}
			cases = append(cases, &ir.Call{Op: ir.OpNot, Args: []ir.Expr{absent}, T: absent.T}, value)
		}
	}
	if last != nil {
		return asWritten(last.Read(last.Key[part]))
	}
	if len(cases) == 2 {
		return cases[1]
	}
	// No variable is sure to hold an event, as in A | B, but one of them does.
	return &ir.Call{Op: ir.OpCase, Args: slices.Delete(cases, len(cases)-2, len(cases)-1), T: cases[1].Type()}
}

// asWritten gives a key of a Go type, such as a UUID, in place of its bytes.
func asWritten(e ir.Expr) ir.Expr {
	if value := ir.BytesIn(e); value != nil {
		return value
	}
	return e
}

// isReturned reports whether the columns read all the fields that e does.
func isReturned(q *ir.Query, e ir.Expr) bool {
	read, all := map[ir.FieldRef]bool{}, true
	for _, c := range q.Columns {
		ir.Inspect(c.Expr, func(e ir.Expr) {
			switch e := e.(type) {
			case *ir.FieldRef:
				read[*e] = true
			case *ir.VarRef:
				read[ir.FieldRef{Var: e.Var}] = true
			}
		})
	}
	ir.Inspect(e, func(e ir.Expr) {
		if ref, ok := e.(*ir.FieldRef); ok {
			all = all && (read[*ref] || read[ir.FieldRef{Var: ref.Var}])
		}
	})
	return all
}

func freeName(q *ir.Query) string {
	for n := 1; ; n++ {
		name := fmt.Sprint("KeyPart", n)
		if !slices.ContainsFunc(q.Columns, func(c *ir.Column) bool { return goname.Column(c) == name }) {
			return name
		}
	}
}

// appendKey starts the line of the match m with its key, if the output wants that: see host/sink/keys.go.
func (l *line) appendKey(out string) gosrc.Block {
	if len(l.key) == 0 {
		return nil
	}
	return gosrc.Block{gosrc.Code("if $.Keyed {\n$\n}", out, gosrc.Block(block(func(a *appender) {
		for i, part := range l.key {
			a.text(map[bool]string{true: "[", false: ","}[i == 0])
			jsonNotation.value(a, jen.Id("m").Dot(part.name), part.t, part.nullable)
		}
		a.text("]")
	})))}
}
