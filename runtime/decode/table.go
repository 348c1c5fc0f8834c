package decode

import (
	"reflect"
	"unsafe"
)

// A table is a slice of some event's struct. It knows that type by reflection, which it needs only to
// grow, so a program with many types has no code for each.

type table struct {
	null       any // a nil pointer to the struct
	first      unsafe.Pointer
	size       uintptr // of one event
	used, room int32
	// set lists the optional fields that a Layout has set. All others are zero, so to clear these
	// clears the events, however wide they are.
	set []storedField
}

type storedField struct {
	offset uintptr // from the table's start
	kind   fieldKind
}

func (b *Batch) table(eventType int32) *table {
	if missing := int(eventType) + 1 - len(b.tables); missing > 0 {
		b.tables = append(b.tables, make([]table, missing)...)
	}
	return &b.tables[eventType]
}

func (t *table) assign(null any) { *t = table{null: null, size: reflect.TypeOf(null).Elem().Size()} }

func (t *table) at(index int32) unsafe.Pointer { return unsafe.Add(t.first, uintptr(index)*t.size) }

func (t *table) grow() {
	event, room := reflect.TypeOf(t.null).Elem(), max(2*int(t.room), 1)
	events := reflect.MakeSlice(reflect.SliceOf(event), room, room)
	if t.used > 0 {
		reflect.Copy(events, reflect.SliceAt(event, t.first, int(t.used)))
	}
	t.first, t.room = events.UnsafePointer(), int32(room)
}

func (t *table) reset() {
	for _, f := range t.set {
		clearOptional(unsafe.Add(t.first, f.offset), f.kind)
	}
	t.used, t.set = 0, t.set[:0]
}
