package ir

// Pattern is a node of a query's pattern. NOT has been moved inward and repeated names have been
// lifted. Nodes form a tree: none stands in two places.
type Pattern interface{ pattern() }

// Step takes one event.
type Step struct {
	Pos   Pos
	Var   *Var
	Any   bool
	Conds []*Cond // its filter and its terms of WHERE, split at AND
}

// Cond is one condition on a step, a Not or a Trigger. It is met when Expr is true, not null.
type Cond struct {
	Pos  Pos
	Expr Expr
	// Awaits is set on a term that spans the operands of an And. The term is checked only once
	// every entry has come, and holds until then.
	Awaits []Await
}

// Await has come when one of Steps has taken an event since the thread last entered And.
type Await struct {
	And   *And
	Steps []*Step
}

// Seq is its parts, one after another.
type Seq struct{ Parts []Pattern }

// Or is one of its parts.
type Or struct{ Parts []Pattern }

// And is all of its parts, interleaved in any way. No part holds a Timeout or an End, and each can
// take an event.
type And struct{ Parts []Pattern }

// Repeat is Min to Max rounds of Body. Every round takes an event; where Body can be empty, Min is 0.
type Repeat struct {
	Body     Pattern
	Min, Max int // Max is Unbounded, or at least 1
}

// Unbounded is the Max of *, + and {n,}.
const Unbounded = -1

// Not guards the gap between the event before it and the step after it. Inside an operand of an
// And, both belong to that operand if it has such steps, and otherwise lie outside the And. With no
// event before it, the gap opens one window before the run's first event. With no step after it,
// the gap lasts until the window closes.
//
// Conditions with an Ahead field are checked when the step after the gap is tried, and the others
// when the negated event arrives.
type Not struct {
	Pos   Pos
	Var   *Var
	Conds []*Cond
}

// Guard is Body AND Absent. Absent is made of Not, Seq (all of) and Or (one of), and must hold
// between each two consecutive events that one pass through Body takes. Body holds no Timeout or End.
type Guard struct{ Body, Absent Pattern }

// Timeout happens when the time window closes. Nothing follows it, and no Repeat of more than one
// round holds it.
type Timeout struct{ Pos Pos }

// End happens when a strict run can go no further. It stands where a Timeout may.
type End struct{ Pos Pos }

func (*Step) pattern()    {}
func (*Seq) pattern()     {}
func (*Or) pattern()      {}
func (*And) pattern()     {}
func (*Repeat) pattern()  {}
func (*Not) pattern()     {}
func (*Guard) pattern()   {}
func (*Timeout) pattern() {}
func (*End) pattern()     {}

// Parts returns the nodes directly under p.
func Parts(p Pattern) []Pattern {
	switch p := p.(type) {
	case *Seq:
		return p.Parts
	case *Or:
		return p.Parts
	case *And:
		return p.Parts
	case *Repeat:
		return []Pattern{p.Body}
	case *Guard:
		return []Pattern{p.Body, p.Absent}
	}
	return nil
}

// Find returns the nodes of type N in p, in written order.
func Find[N Pattern](p Pattern) []N {
	var found []N
	var visit func(Pattern)
	visit = func(p Pattern) {
		if n, ok := p.(N); ok {
			found = append(found, n)
		}
		for _, part := range Parts(p) {
			visit(part)
		}
	}
	visit(p)
	return found
}
