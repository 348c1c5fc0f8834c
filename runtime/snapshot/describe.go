package snapshot

// Generated code says where its values lie, and the functions of this file and of runs.go make the tables of that.
// They are not inlined, since a large matcher has hundreds of calls of them to compile.

import (
	"net/netip"
	"reflect"

	"github.com/cepgen/cepgen/runtime"
)

// AddTable adds to Tables.
//
//go:noinline
func (m *Matcher) AddTable(t Table) { m.Tables = append(m.Tables, t) }

// AddHeld adds to Held.
//
//go:noinline
func (m *Matcher) AddHeld(h Held) { m.Held = append(m.Held, h) }

// AddStore makes a store known to Store.
//
//go:noinline
func (m *Matcher) AddStore(s Store) {
	if m.stores == nil {
		m.stores = map[string]Store{}
	}
	m.stores[s.self().name] = s
}

// Store returns the store of an event type.
//
//go:noinline
func (m *Matcher) Store(event string) Store { return m.stores[event] }

// fieldsOf points to the fields of a struct, in order, given a pointer to it.
func fieldsOf(pointer reflect.Value) []any {
	v := pointer.Elem()
	pointers := make([]any, v.NumField())
	for i := range pointers {
		field := v.Field(i)
		pointers[i] = reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Interface()
	}
	return pointers
}

// StoredIn describes the events that runs keep. The names are those of their fields, in order.
//
//go:noinline
func StoredIn(lists *runtime.Lists, name string, fields ...string) Store {
	return &store{newEventType(name, fields, lists.LastEvent(0).Type()), lists}
}

// HeldIn is StoredIn for the events that wait out the lateness.
//
//go:noinline
func HeldIn(inbox *runtime.Inbox, name string, fields ...string) Held {
	at := func(id uint32) reflect.Value { return reflect.NewAt(inbox.Type, inbox.At(id)).Elem() }
	return Held{newEventType(name, fields, inbox.Type), inbox.Kind, at, inbox.Add}
}

// Keys is a table of keys, each with a state of type K. They pass one at a time through parts.
type Keys[K any] struct {
	parts []any
	read  func(id uint32) *K
	add   func() (uint32, *K)
	table keyTable
}

// keyTable is a table of keys, whatever their type. It hashes and finds the key that is in parts, and read puts one there.
type keyTable struct {
	layout *runtime.KeyLayout
	len    func() int
	hash   func() uint32
	find   func() (id uint32)
	read   func(id uint32)
}

// KeysIn describes a table. A key of several parts is a struct of them.
//
//go:noinline
func KeysIn[V comparable, K any](table *runtime.Keys[V, K], parts int, hash func(V) uint32) Keys[K] {
	value := new(V)
	keys := Keys[K]{
		parts: []any{value},
		read: func(id uint32) *K {
			*value = table.At(id).Key
			return &table.At(id).State
		},
		table: keyTable{
			layout: &table.Layout, len: table.Len,
			hash: func() uint32 { return hash(*value) },
			find: func() uint32 {
				id, _ := table.Find(*value, hash(*value))
				return id
			},
			read: func(id uint32) { *value = table.At(id).Key },
		},
	}
	if parts > 1 {
		keys.parts = fieldsOf(reflect.ValueOf(value))
	}
	keys.add = func() (uint32, *K) {
		for _, part := range keys.parts {
			if addr, ok := part.(*netip.Addr); ok {
				*addr = addr.Unmap() // the first release kept a key as Go pushed it
			}
		}
		id, state, _ := table.FindOrInsert(*value, hash(*value), true)
		return id, state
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
		Users: users, Key: keys.parts, keys: keys.table, state: memos, Clear: func() { event = 0 },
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

// UsersOf returns the users of a table whose automaton shares its code. Each has one of some meanings.
func UsersOf(queries, chosen []int32, meanings []User) []User {
	users := make([]User, len(queries))
	for i, query := range queries {
		users[i] = meanings[chosen[i]]
		users[i].Query = int(query)
	}
	return users
}
