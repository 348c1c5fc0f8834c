package ir

import "strconv"

// Item stands for each item in turn, in the test of an OpAny or an OpAll.
type Item struct {
	T     Type
	Depth int // the number of such tests around that one
}

func (e *Item) Type() Type { return e.T }

// Name tells the item from those of the tests around it.
func (e *Item) Name() string {
	if e.Depth == 0 {
		return "item"
	}
	return "item" + strconv.Itoa(e.Depth+1)
}

func (e *Item) String() string { return "$" + e.Name() }

// Quantifies reports whether the operator is OpAny or OpAll. No part of its test can be computed outside it.
func (op Op) Quantifies() bool { return op == OpAny || op == OpAll }
