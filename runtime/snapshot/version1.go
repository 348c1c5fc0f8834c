package snapshot

import (
	"io"

	"github.com/cepgen/cepgen/runtime"
)

// Files generated for version 1 of the runtime use these names. Nothing else may.

// Event describes a struct of events: its fields' names, and a function that points to them.
type Event[E any] struct {
	Name   string
	Fields []string
	Point  func(*E) []any
}

// In returns the store of such events.
func (e Event[E]) In(events *runtime.Trail[E]) Store {
	return &store{
		name: e.Name, fields: e.Fields, events: events,
		last:  func(l runtime.List) []any { return e.Point(events.Last(l)) },
		next:  func() []any { return e.Point(events.Store()) },
		spare: func() []any { return e.Point(new(E)) },
	}
}

// Waiting describes the pool in which such events wait, and their Kind in runtime.Waiting.
func (e Event[E]) Waiting(pool *runtime.Pool[E], kind uint32) Held {
	return Held{
		kind: kind, name: e.Name, fields: e.Fields,
		at:    func(id uint32) []any { return e.Point(pool.At(id)) },
		spare: func() []any { return e.Point(new(E)) },
		add: func() (uint32, []any) {
			id, event := pool.Get()
			return id, e.Point(event)
		},
	}
}

// Restore is Read for a matcher whose parts do not move when it is reset.
func Restore(r io.Reader, m *Matcher, reset func()) error {
	return Read(r, func() *Matcher { return m }, reset)
}
