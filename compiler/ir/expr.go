package ir

import (
	"net/netip"
	"slices"
)

// Expr is a typed expression. Nodes are immutable and may be shared. Unless a node says otherwise,
// it is null when an operand is.
type Expr interface{ Type() Type }

// Const is a literal. The member that T.Kind calls for holds it; Int holds times and durations too.
type Const struct {
	T      Type
	Null   bool
	Int    int64
	Float  float64 // finite
	String string
	Bool   bool
	IP     netip.Addr
}

// FieldRef reads a field of Var's latest event, and is null if it has none. A nil Var means the
// event at hand: the one that a step, Not, key or trigger is offered.
type FieldRef struct {
	Var   *Var
	Field *Field
	// Ahead is set only in a Not's conditions: when the step tried after the gap belongs to Var,
	// the event on offer is read instead.
	Ahead bool
}

// VarRef is a variable as a whole column: its event, or with List all of its events.
type VarRef struct {
	Var  *Var
	List bool
}

// Aggregate summarises the events that Var has taken. First and Last read those events' fields,
// null or not; the others pass over nulls. Over nothing, Count and Sum are 0, List is empty, and
// the others are null.
type Aggregate struct {
	Func     AggregateFunc
	Var      *Var
	Field    *Field  // nil in count(v); it has a Formula where the argument is an expression
	Distinct bool    // with Count and List
	Rank     float64 // of Median and Percentile, from 0 to 1
}

// Prev reads a field of the thread's latest event of a type. In HAVING and RETURN, Before is set,
// and only events earlier than its latest one count. With a nil Field it is a bool, never null,
// that says whether there is such an event.
type Prev struct {
	Event  *Event
	Field  *Field
	Before *Var
}

// Bound is the start of the match, or its end. It occurs in Having, Columns and Exports.
type Bound struct{ End bool }

// Call applies an operator or a built-in function.
type Call struct {
	Op   Op
	Args []Expr
	T    Type
	Func *Func // of OpGo
}

func (e *Const) Type() Type    { return e.T }
func (e *FieldRef) Type() Type { return e.Field.Type }
func (e *VarRef) Type() Type   { return Type{Kind: Record, Event: e.Var.Event, List: e.List} }
func (e *Bound) Type() Type    { return Type{Kind: Time} }
func (e *Call) Type() Type     { return e.T }

func (e *Prev) Type() Type {
	if e.Field == nil {
		return Type{Kind: Bool}
	}
	return e.Field.Type
}

func (e *Aggregate) Type() Type {
	if e.Func == First || e.Func == Last {
		return e.Field.Type // which may be a list
	}
	return e.Func.Info().Gives(e.FieldType())
}

// FieldType is the type of the values that e is given. It means nothing in count(v).
func (e *Aggregate) FieldType() Type {
	if e.Field == nil {
		return Type{}
	}
	return e.Field.Type.Element()
}

// Inspect calls visit on e and then on everything under it. A nil e has nothing to visit.
func Inspect(e Expr, visit func(Expr)) {
	if e == nil {
		return
	}
	visit(e)
	if call, ok := e.(*Call); ok {
		for _, arg := range call.Args {
			Inspect(arg, visit)
		}
	}
}

// NoteFields adds the fields that e reads to used.
func NoteFields(e Expr, used map[*Field]bool) {
	InspectAll(e, func(e Expr) {
		switch e := e.(type) {
		case *FieldRef:
			used[e.Field] = true
		case *Aggregate:
			used[e.Field] = true
		case *Prev:
			used[e.Field] = true
		case *VarRef:
			for _, f := range e.Var.Event.Fields {
				used[f] = true
			}
		}
	})
}

// Rewrite returns a copy of e in which change has replaced each node, operands first.
func Rewrite(e Expr, change func(Expr) Expr) Expr {
	if e == nil {
		return nil
	}
	if call, ok := e.(*Call); ok {
		changed := *call
		changed.Args = slices.Clone(call.Args)
		for i, arg := range call.Args {
			changed.Args[i] = Rewrite(arg, change)
		}
		e = &changed
	}
	return change(e)
}
