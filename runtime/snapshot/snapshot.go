// Package snapshot writes and reads the state of generated matchers. docs/snapshots.md defines the
// format. Generated code describes its state in the types of this file, as pointers to values whose
// types only it knows; hence the use of any.
package snapshot

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/runtime"
)

// Version is the version of the format that Write produces.
const Version = 2

const magic = "cepgen snapshot\n"

// ErrDamaged is wrapped by the error for a snapshot that is cut short or altered.
var ErrDamaged = errors.New("cepgen: the snapshot is damaged")

// ChangedError names the queries whose runs cannot be restored, because they have changed.
type ChangedError struct {
	Queries []string
	// Reasons says, for each, why its runs cannot be carried over. It is nil without Options.CarryOver.
	Reasons []string
	// Misfits says that all of them would keep their runs in a matcher that is built with --general for them.
	Misfits bool
}

// Explain lists the queries, each with its reason.
func (e *ChangedError) Explain() string {
	all := slices.Clone(e.Queries)
	for i, reason := range e.Reasons {
		all[i] += " (" + reason + ")"
	}
	return strings.Join(all, ", ")
}

func (e *ChangedError) Error() string {
	keep := runtime.Pick(e.Misfits, " build with --general "+strings.Join(e.Queries, ",")+" to keep their runs, or", "")
	return fmt.Sprintf("cepgen: changed since the snapshot: %s;%s name a query in Options.StartEmpty to start it with no runs", e.Explain(), keep)
}

// Matcher is the state of a generated matcher.
type Matcher struct {
	Core    *runtime.Core
	Queries []Query
	Tables  []Table
	Held    []Held

	stores map[string]Store
}

// Query identifies a query, and the version of it that made its state.
type Query struct {
	Name, Print string
	Outline     string // see package outline; empty if the query has no state, and in version 1
}

// Table is runs that some queries share. Its values pass one thread at a time through the variables
// that Key, Slots and Alive point to.
type Table struct {
	Users []User
	Key   []any
	Slots []any
	Alive []uint64 // a bit for each user; empty if every thread serves them all
	// Threads says that a run may have several. Order, if set, is a slot's index for each place
	// that counts rounds; the runs of a key must then come furthest first.
	Threads bool
	Order   map[int]int

	// Each is called twice for a snapshot. It must give the same threads, with the same lists, both times.
	Each  func(visit func(Thread))
	Add   func(Thread)
	Clear func() // zeroes the variables

	keys       keyTable      // zero if there is no key, or the generated code is of version 1
	mostRounds map[int]int64 // by place, as in Stage

	state runtime.KeyState
	only  *uint32 // the id of the key that Each keeps to, or 0; nil unless it is a table of runs
	runs  *int
}

// Thread is what a thread has besides its slots.
type Thread struct {
	Start       int64
	Place, Rank int
	First       bool // of its run
}

// User is what a table means to one query.
type User struct {
	Query int // in Matcher.Queries
	// Part tells the tables of one query apart: "runs", or something that its keys remember.
	Part   string
	Places []Place
	Facts  []Fact
}

// Place ties the value of a place to the node of the pattern that it stands for.
type Place struct{ Value, Node int }

// Fact says what a slot means to a query.
type Fact struct {
	Name   string
	Slot   int
	Places []Place // of a slot that holds a place
	Most   int64   // if not 0, a count beyond it means no more than it does
}

// List is a slot that refers to stored events. With a Length, only that many of the latest are meant.
type List struct {
	Store  Store
	List   *runtime.List
	Length *int64
	// Count, if set, says that only the first event with each value of a field is meant, and how many
	// those are. Field is its index among the store's.
	Count *int64
	Field int
}

// listsOf returns, for each slot of a table, the List that it is, or nil.
func listsOf(t *Table) []*List {
	lists := make([]*List, len(t.Slots))
	for i, slot := range t.Slots {
		if list, ok := slot.(List); ok {
			lists[i] = &list
		}
	}
	return lists
}

// Store is the stored events of one type.
type Store interface{ self() *store }

type store struct {
	eventType
	lists *runtime.Lists
}

func (s *store) self() *store { return s }

// last points to the fields of a list's latest event. They are good until the next call.
func (s *store) last(l runtime.List) []any { return s.fieldsOf(s.lists.LastEvent(l)) }

// Held is the events of one type that wait out the lateness.
type Held struct {
	eventType
	kind uint32
	at   func(id uint32) reflect.Value
	add  func() uint32
}
