package snapshot

import (
	"fmt"
	"reflect"

	"github.com/cepgen/cepgen/runtime"
)

// History describes one of a query's histories, which count from 1. Each event is stored as a run.
func History[K comparable, V, T any](h *runtime.History[K, V, T], parts int, hash func(K) uint32, query, number int) Table {
	keys, values := KeysIn(&h.Keys, parts, hash), new(V)
	t := Table{
		Users: []User{{Query: query, Part: fmt.Sprint("history ", number)}},
		Key:   keys.parts, keys: keys.table, state: h, Slots: fieldsOf(reflect.ValueOf(values)), Clear: func() { *values = *new(V) },
		Each: func(visit func(Thread)) {
			for _, e := range h.Events.All {
				keys.read(e.Key)
				*values = e.State.Values
				visit(Thread{Start: e.Start, First: true})
			}
		},
		Add: func(saved Thread) {
			key, _ := keys.add()
			h.Restore(key, saved.Start, *values)
		},
	}
	for slot := range t.Slots {
		t.Users[0].Facts = append(t.Users[0].Facts, Fact{Name: fmt.Sprint("value ", slot+1), Slot: slot})
	}
	return t
}
