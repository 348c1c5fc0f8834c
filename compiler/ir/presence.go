package ir

import (
	"maps"
	"slices"
)

// VarSet is a set of variables.
type VarSet map[*Var]bool

// Sure returns the variables that hold an event in every match of p.
func Sure(p Pattern) VarSet {
	sure := VarSet{}
	switch p := p.(type) {
	case *Step:
		sure[p.Var] = true
	case *Or:
		sure = Sure(p.Parts[0])
		for _, part := range p.Parts[1:] {
			other := Sure(part)
			maps.DeleteFunc(sure, func(v *Var, _ bool) bool { return !other[v] })
		}
	case *Repeat:
		if p.Min > 0 {
			sure = Sure(p.Body)
		}
	default:
		for _, part := range Parts(p) {
			maps.Copy(sure, Sure(part))
		}
	}
	return sure
}

// Repeats reports whether v can hold several events in one match of p.
func Repeats(p Pattern, v *Var) bool { return mostEvents(p, v) > 1 }

// mostEvents counts no further than 2.
func mostEvents(p Pattern, v *Var) int {
	most := 0
	switch p := p.(type) {
	case *Step:
		if p.Var == v {
			most = 1
		}
	case *Or:
		for _, part := range p.Parts {
			most = max(most, mostEvents(part, v))
		}
	case *Repeat:
		if most = mostEvents(p.Body, v); p.Max != 1 {
			most *= 2
		}
	default:
		for _, part := range Parts(p) {
			most += mostEvents(part, v)
		}
	}
	return min(most, 2)
}

// Nullable reports whether e can be null when the variables in sure hold an event. It decides the
// Go type of a column, so its answers are part of the generated API.
func Nullable(e Expr, sure VarSet) bool {
	switch e := e.(type) {
	case *Const:
		return e.Null
	case *FieldRef:
		return e.Field.Optional || e.Var != nil && !sure[e.Var]
	case *VarRef:
		return !e.List && !sure[e.Var]
	case *Aggregate:
		info := e.Func.Info()
		return info.Empty == EmptyNull && (info.Fewest > 1 || e.Field.Optional || !sure[e.Var])
	case *Prev:
		return e.Field != nil
	case *Call:
		return callNullable(e, sure)
	}
	return false
}

func callNullable(e *Call, sure VarSet) bool {
	switch e.Op {
	case OpIsNull, OpIsTrue:
		return false
	case OpItem, OpNumber, OpCompareInt:
		return true
	case OpLookup:
		if e.Args[1].(*Lookup).Field != nil {
			return true
		}
	case OpGo:
		if e.Func.MayFail() {
			return true
		}
	case OpCoalesce:
		return !slices.ContainsFunc(e.Args, func(arg Expr) bool { return !Nullable(arg, sure) })
	case OpCase:
		return slices.ContainsFunc(e.Results(), func(arg Expr) bool { return Nullable(arg, sure) })
	case OpDiv, OpMod:
		if divisor, ok := e.Args[1].(*Const); !ok || divisor.Int == 0 && divisor.Float == 0 {
			return true
		}
	}
	return e.MayGiveNull() || slices.ContainsFunc(e.StrictArgs(), func(arg Expr) bool { return Nullable(arg, sure) })
}
