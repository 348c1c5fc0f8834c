package snapshot

// Generated code says where its values lie, and the functions of this file and of runs.go make the tables of that.

import (
	"reflect"

	"github.com/cepgen/cepgen/runtime"
)

// fieldsOf points to the fields of a struct, in order.
func fieldsOf[T any](value *T) []any {
	v := reflect.ValueOf(value).Elem()
	pointers := make([]any, v.NumField())
	for i := range pointers {
		field := v.Field(i)
		pointers[i] = reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Interface()
	}
	return pointers
}

// StoredIn describes the events that runs keep. The names are those of E's fields, in order.
func StoredIn[E any](events *runtime.Trail[E], name string, fields ...string) Store {
	return Event[E]{name, fields, fieldsOf[E]}.In(events)
}

// HeldIn is StoredIn for the events that wait out the lateness.
func HeldIn[E any](inbox *runtime.Inbox[E], name string, fields ...string) Held {
	return Event[E]{name, fields, fieldsOf[E]}.Waiting(&inbox.Held, inbox.Kind)
}

// Keys is a table of keys, each with a state of type K. They pass one at a time through parts.
type Keys[K any] struct {
	parts []any
	read  func(id uint32) *K
	add   func() (uint32, *K)
}

// KeysIn describes a table. A key of several parts is a struct of them.
func KeysIn[V comparable, K any](table *runtime.Keys[V, K], parts int, hash func(V) uint32) Keys[K] {
	value := new(V)
	keys := Keys[K]{
		parts: []any{value},
		read: func(id uint32) *K {
			*value = table.At(id).Key
			return &table.At(id).State
		},
		add: func() (uint32, *K) {
			id, state, _ := table.FindOrInsert(*value, hash(*value), true)
			return id, state
		},
	}
	if parts > 1 {
		keys.parts = fieldsOf(value)
	}
	return keys
}

// NoKeys describes the one state of the queries that have no key.
func NoKeys[K any](state *K) Keys[K] {
	return Keys[K]{read: func(uint32) *K { return state }, add: func() (uint32, *K) { return 0, state }}
}

// Memos describes what keys remember. The store is nil if that is only a time.
func Memos[K any](memos *runtime.Memos, keys Keys[K], store Store, users []User) Table {
	var event runtime.List
	t := Table{
		Users: users, Key: keys.parts, Clear: func() { event = 0 },
		Each: func(visit func(Thread)) {
			for _, memo := range memos.All {
				keys.read(memo.Key)
				event = memo.State
				visit(Thread{Start: memo.Start, First: true})
			}
		},
		Add: func(saved Thread) {
			key, _ := keys.add()
			memos.Restore(key, saved.Start, event)
		},
	}
	if store != nil {
		t.Slots = []any{List{Store: store, List: &event}}
	}
	return t
}
