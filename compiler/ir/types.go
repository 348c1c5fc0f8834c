package ir

import "time"

// Kind is the sort of a value.
type Kind uint8

const (
	Int Kind = iota
	Float
	String
	Bool
	IP
	Time     // computed as nanoseconds since 1970, whatever its Unit
	Duration // computed as nanoseconds
	Record   // a whole event; only a column has this kind
	Go       // a value of one of the user's types, which is only passed on
)

func (k Kind) String() string {
	return [...]string{"int", "float", "string", "bool", "ip", "time", "duration", "event", "Go value"}[k]
}

// Type is the type of a field, column or expression. The items of a list are never null.
type Type struct {
	Kind  Kind
	Unit  time.Duration // of a Time that is stored and printed as a number; otherwise 0
	Event *Event        // of a Record
	Go    *GoType       // of the Kind Go
	List  bool
}

// Element is the type of a list's items.
func (t Type) Element() Type {
	t.List = false
	return t
}

func (t Type) String() string {
	switch {
	case t.List:
		return "list of " + t.Element().String()
	case t.Kind == Record:
		return t.Event.Name
	case t.Kind == Go:
		return t.Go.Text
	case t.Unit != 0:
		return "time(" + unitNames[t.Unit] + ")"
	}
	return t.Kind.String()
}

var unitNames = map[time.Duration]string{time.Second: "s", time.Millisecond: "ms", time.Microsecond: "us", time.Nanosecond: "ns"}
