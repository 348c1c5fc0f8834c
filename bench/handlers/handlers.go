// Package handlers sets all the handlers of a large rule set. Code with a function for each rule
// could take longer to compile than the matcher.
package handlers

import (
	"reflect"
	"time"
	"unsafe"
)

// match is the layout of the matches of a query with one int column.
type match struct {
	Start, End time.Time
	X          int64
}

// All returns a matcher's Handlers, whose queries must each have one int column. A match is reported
// with its query's position, that column, and its end in milliseconds.
//
// A handler from reflect.MakeFunc would allocate and be slow. These cost what a user's would.
func All[H any](report func(query int, x, end int64)) (all H) {
	fields := reflect.ValueOf(&all).Elem()
	for i := range fields.NumField() {
		if t := fields.Field(i).Type().In(0).Elem(); !sameLayout(t, reflect.TypeFor[match]()) {
			panic(t.String() + " has other columns than one int")
		}
		*(*func(*match))(unsafe.Pointer(fields.Field(i).UnsafeAddr())) = func(m *match) { report(i, m.X, m.End.UnixMilli()) }
	}
	return all
}

func sameLayout(a, b reflect.Type) bool {
	same := a.NumField() == b.NumField()
	for i := 0; same && i < a.NumField(); i++ {
		same = a.Field(i).Type == b.Field(i).Type
	}
	return same
}
