// Package stored holds matchers with every kind of state, and the snapshots that released versions
// wrote of them. Its tests keep those snapshots readable.
package stored

//go:generate go tool cepgen-build rules.ceq
//go:generate go tool cepgen-build edited.ceq --prefix Edited
