// Package rulesets writes the benchmarks' large programs, with their inputs.
package rulesets

import (
	"fmt"
	"strconv"
	"strings"
)

// Input says how a set is fed. Every query of a set that is fed has one int column.
type Input int

const (
	None    Input = iota // it is only built
	Keyed                // the events A to D of the usual stream
	Records              // JSON lines, which are events of the type P
)

// Set is a large program.
type Set struct {
	Input Input
	Text  func() (string, error)
}

// The sets that have a size are named by one of these and a number, as Name does.
const (
	UnrelatedRules = "unrelated"
	ListItems      = "lists"
	EventTypes     = "types"
	Alternatives   = "alternatives"
	Fields         = "fields"
	Folds          = "folds"
)

// S1 as it is given, and with functions in the place of ILIKE.
const (
	S1Given     = "s1"
	S1Respelled = "s1respelled"
)

// Name is that of the set of a kind and a size.
func Name(kind string, size int) string { return fmt.Sprint(kind, size) }

var sized = map[string]struct {
	input Input
	text  func(size int) string
}{
	UnrelatedRules: {Keyed, func(n int) string { return Unrelated(n).Text() }},
	ListItems:      {Records, func(n int) string { return NewLists(n).Text() }},
	EventTypes:     {None, eventTypes},
	Alternatives:   {None, alternatives},
	Fields:         {None, fields},
	Folds:          {Records, folds},
}

// Find returns the set that has a name.
func Find(name string) (Set, bool) {
	if name == S1Given || name == S1Respelled {
		return Set{Records, func() (string, error) {
			s1, err := LoadS1()
			if err != nil || name == S1Given {
				return s1.Text, err
			}
			return respell(s1.Text), nil
		}}, true
	}
	kind := strings.TrimRight(name, "0123456789")
	size, err := strconv.Atoi(name[len(kind):])
	s, found := sized[kind]
	return Set{s.input, func() (string, error) { return s.text(size), nil }}, found && err == nil
}

// Match is a query, by its position, with its column and its end in milliseconds.
type Match struct {
	Query  int
	X, End int64
}
