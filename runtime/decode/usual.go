package decode

import "slices"

// usual remembers, for each state, something about each child of the latest node in that state. The
// next such node tends to have the same children in the same order, which then need no lookup.
type usual[Child any] [][]Child

// mostUsual bounds how many children are remembered for each state. Later ones share the last place.
const mostUsual = 64

// of returns the usual children in a state.
func (u usual[Child]) of(state State) []Child {
	if number := int(state / Numbered); number < len(u) {
		return u[number]
	}
	return nil
}

// grow is of, but makes a place for the nth child.
func (u *usual[Child]) grow(state State, n int) []Child {
	number := int(state / Numbered)
	if number >= len(*u) {
		*u = slices.Concat(*u, make([][]Child, number+1-len(*u)))
	}
	children := &(*u)[number]
	if missing := min(n+1, mostUsual) - len(*children); missing > 0 {
		*children = append(*children, make([]Child, missing)...)
	}
	return *children
}
