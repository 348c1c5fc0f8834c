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
	Field    *Field // nil in count(v)
	Distinct bool   // with Count and List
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

// Op names an operator or a built-in function. "Whole" kinds are Int, Time and Duration.
type Op uint8

const (
	OpAnd Op = iota // two or more operands, in SQL's three-valued logic
	OpOr
	OpNot
	OpIsNull // never null

	OpEq // both operands have one Kind; Bool has no order
	OpNe
	OpLt
	OpLe
	OpGt
	OpGe
	OpIn     // Args[1:] are constants of Args[0]'s Kind, distinct and not null
	OpInCIDR // Args[1:] are string constants that spell prefixes

	OpAdd // both operands are Float, or both whole; whole numbers wrap around
	OpSub
	OpMul
	OpDiv     // Float only; null for a zero divisor
	OpMod     // whole only; null for a zero divisor
	OpNeg     // Float or whole
	OpConvert // whole to Float, or Float to whole: truncated, saturating, and 0 for NaN

	OpAbs   // Float or whole
	OpRound // Float to Float, halves away from zero; an Int constant may give the decimal places
	OpLower
	OpUpper
	OpLen // in code points
	OpContains
	OpStartsWith
	OpEndsWith
	OpLike    // Args[1] is the pattern: % is any text, _ one code point, and \ escapes either
	OpILike   // the same, with both sides in lower case
	OpMatches // Args[1] is a constant regular expression, not anchored
	OpCoalesce
	OpHour    // 0 to 23, in the matcher's time zone
	OpWeekday // 0 for Sunday to 6, in the matcher's time zone

	OpNumber      // String to Float; null unless the text, less surrounding space, is a decimal number
	OpCompareInt  // a String and an Int to -1, 0 or 1, exactly; null if OpNumber is
	OpCompareText // two Strings to -1, 0 or 1: as numbers if both spell one, or else as text

	OpDistance // four Floats, the latitude and longitude of two places in degrees, to kilometres over the globe

	OpGo // applies Func, to any number of operands; see Call.StrictArgs for nulls
)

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

func (e *Aggregate) Type() Type { return e.Func.Info().Gives(e.FieldType()) }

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
	Inspect(e, func(e Expr) {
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
