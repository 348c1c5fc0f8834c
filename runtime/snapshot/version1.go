package snapshot

import (
	"io"
	"reflect"

	"github.com/cepgen/cepgen/runtime"
)

// Files generated for version 1 of the runtime use these names. Nothing else may.

// Event describes a struct of events: its fields' names, and a function that points to them.
type Event[E any] struct {
	Name   string
	Fields []string
	Point  func(*E) []any
}

func (e Event[E]) eventType() eventType {
	variable := new(E)
	return eventType{e.Name, e.Fields, reflect.ValueOf(variable).Elem(), e.Point(variable)}
}

// In returns the store of such events.
func (e Event[E]) In(events *runtime.Trail[E]) Store { return &store{e.eventType(), &events.Lists} }

// Waiting describes the pool in which such events wait, and their Kind in runtime.Waiting.
func (e Event[E]) Waiting(pool *runtime.Pool[E], kind uint32) Held {
	return Held{
		eventType: e.eventType(), kind: kind,
		at: func(id uint32) reflect.Value { return reflect.ValueOf(pool.At(id)).Elem() },
		add: func() uint32 {
			id, _ := pool.Get()
			return id
		},
	}
}

// Restore is Read for a matcher whose parts do not move when it is reset.
func Restore(r io.Reader, m *Matcher, reset func()) error {
	return Read(r, func() *Matcher { return m }, reset)
}
