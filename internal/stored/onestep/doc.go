// Package onestep holds queries of one step. The first release added every field of the event to
// their keys, and its snapshots of them must still open.
package onestep

//go:generate go tool cepgen-build rules.ceq
