package ir

// An aggregate of an expression, as in sum(p.price * p.n), is an aggregate of a field that no event has:
// one with a Formula. It is computed as a variable takes an event, and from then on is stored, shared and
// saved like any other field. It is not among its event's Fields.

// FormulaField returns a field whose value is e, an expression over the event at hand. The checker makes
// one for each event type and text, so that equal formulas are one field.
func FormulaField(e Expr, pos Pos) *Field {
	return &Field{Name: "(" + FormatExpr(e, nil) + ")", Pos: pos, Type: e.Type(), Optional: Nullable(e, nil), Formula: e}
}

// Of returns the field's value for v's latest event, or with a nil v for the event at hand.
func (f *Field) Of(v *Var) Expr {
	if f.Formula == nil {
		return &FieldRef{Var: v, Field: f}
	}
	return Rewrite(f.Formula, func(e Expr) Expr {
		if ref, ok := e.(*FieldRef); ok {
			return &FieldRef{Var: v, Field: ref.Field}
		}
		return e
	})
}

// InspectAll is Inspect, but goes on into the formulas that aggregates take.
func InspectAll(e Expr, visit func(Expr)) {
	Inspect(e, func(e Expr) {
		visit(e)
		if a, ok := e.(*Aggregate); ok && a.Field != nil {
			Inspect(a.Field.Formula, visit)
		}
	})
}
