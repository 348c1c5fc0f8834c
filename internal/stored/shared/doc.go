// Package shared holds a snapshot with what version 2 added: a graph, and a list that runs share under DISTINCT.
package shared

//go:generate go tool cepgen-build rules.ceq
