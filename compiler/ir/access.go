package ir

import (
	"maps"
	"slices"
)

// Access is one step on the way from a Go value to a part of it. Many can lead nowhere, and the part is then null.
type Access struct {
	Sort   AccessSort
	Name   string     // of a field or a method
	Second FuncSecond // of a method
	Key    GoCode     // of an entry, or a position from 1; empty for the second argument of a Func
	Type   *GoType    // of IfHolds
	Oneof  *Oneof
	// OfArray says that ToEachItem is not in a slice.
	OfArray bool
}

// AccessSort is the sort of an Access.
type AccessSort uint8

const (
	ToField   AccessSort = iota
	ToPointee            // unless the pointer is nil
	ToAddress
	ToResult // of a method with no arguments
	ToEntry
	ToItem
	ToEachItem // which makes the part a list
	ToLength
	ToTrue
	ToCase // the name of the member that a Oneof holds

	// These stay where they are, if a condition holds.

	IfNotNil
	IfTrue  // the method Name gives true
	IfSet   // the field Name is not nil
	IfHolds // the field Name holds a Type
)

// MayFail reports whether the step can lead nowhere.
func (a Access) MayFail() bool {
	switch a.Sort {
	case ToField, ToAddress, ToLength, ToTrue:
		return false
	case ToResult:
		return a.Second == SecondBool || a.Second == SecondError
	}
	return true
}

// Oneof is a group of a message's fields, of which at most one is set.
type Oneof struct {
	Names []string
	Tests []Access // for each, on the message
}

// Enum names the values of a protobuf enum, or the members of a oneof.
type Enum struct {
	Name   string
	Values map[string]*Const
	Type   *GoType // nil for a oneof
}

// EnumOf returns the names that the values of e have, or nil.
func EnumOf(e Expr) *Enum {
	var field *Field
	switch e := e.(type) {
	case *FieldRef:
		field = e.Field
	case *Prev:
		field = e.Field
	case *Aggregate:
		if e.Func.Info().Picks || e.Func == List {
			field = e.Field
		}
	case *Call:
		switch {
		case e.Op == OpItem || e.Op == OpCoalesce && e.T.Kind == Int:
			return EnumOf(e.Args[0])
		case e.Op == OpGo && e.Func.Recall != nil:
			return EnumOf(e.Func.Recall.Aggregate)
		case e.Op == OpGo:
			return e.Func.Result.Enum
		}
	}
	if field == nil {
		return nil
	}
	return field.Enum
}

// WithNames returns e for people to read: a number that is compared with an enum has its name, if it has one.
func WithNames(e Expr) Expr {
	return Rewrite(e, func(e Expr) Expr {
		call, ok := e.(*Call)
		if !ok || call.Op != OpIn && !call.Op.Info().Compares || EnumOf(call.Args[0]) == nil {
			return e
		}
		values := EnumOf(call.Args[0]).Values
		for _, name := range slices.Sorted(maps.Keys(values)) {
			for i, arg := range call.Args {
				if number, ok := arg.(*Const); ok && *number == *values[name] {
					call.Args[i] = &Const{T: Type{Kind: String}, String: name}
				}
			}
		}
		return call
	})
}
