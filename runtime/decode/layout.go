package decode

import (
	"net/netip"
	"reflect"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/cepgen/cepgen/runtime"
)

// A large program describes its events as data, where a small one has a statement for each field.
// The fields' types and offsets are read from the struct once. An event is then built from its
// required fields and those that the record has, in the order declared, so that the same fault is
// reported first. The others are null already: see table.

// Layout says how to build a declared event.
type Layout struct {
	Event  string
	Kind   int32
	Struct any // a nil pointer to it
	Fields []Field
	Time   int // the place in Fields of the event's time
	// Index, if set, finds the fields that a node may have. Its entries are their places.
	Index *Index

	once     sync.Once
	stores   []store         // by field
	required []int32         // fields
	optional map[int][]int32 // fields, by cell
}

// Field says where a field is found, and how it is read.
type Field struct {
	Name, Go string // in the declaration, and in the struct
	// Cell is the field's place in a Record, which an attribute may fill unless ChildOnly is set.
	Cell      int
	ChildOnly bool
	// In a tree, the field is the node that Find gives, or the first on Path, or else the member
	// with that Tag.
	Tag  Tag
	Path []Step
	Find func(t *Tree, n Node) Node
	// A field with several paths has them here instead, as in Either.
	Cells []int
	Paths []Alternative

	Layout string        // of a time
	Unit   time.Duration // of a time that is a number
}

type fieldKind uint8

const (
	stringField fieldKind = iota
	wholeField
	floatField
	boolField
	addressField
	timeField
)

var fieldKinds = map[reflect.Type]fieldKind{
	reflect.TypeFor[string](): stringField, reflect.TypeFor[int64](): wholeField, reflect.TypeFor[float64](): floatField,
	reflect.TypeFor[bool](): boolField, reflect.TypeFor[netip.Addr](): addressField, reflect.TypeFor[time.Time](): timeField,
}

// store is where and what a field is in its struct.
type store struct {
	offset   uintptr
	kind     fieldKind
	optional bool
}

func (l *Layout) resolve() {
	members := map[string]reflect.StructField{}
	for member := range reflect.TypeOf(l.Struct).Elem().Fields() {
		members[member.Name] = member
	}
	l.optional = map[int][]int32{}
	for i, f := range l.Fields {
		member := members[f.Go]
		kind, required := fieldKinds[member.Type]
		if required {
			l.required = append(l.required, int32(i))
		} else {
			value, _ := member.Type.FieldByName("Value")
			kind = fieldKinds[value.Type]
			for _, cell := range f.cells() {
				l.optional[cell] = append(l.optional[cell], int32(i))
			}
		}
		l.stores = append(l.stores, store{member.Offset, kind, !required})
	}
}

// Build makes an event from the record's cells.
func (r *Record) Build(l *Layout) { r.endLayout(l, r.Fill(l)) }

// Fill is Build for an event that has further fields. The caller sets those, and calls End.
func (r *Record) Fill(l *Layout) unsafe.Pointer {
	event := r.startLayout(l)
	if len(l.optional) <= len(r.filled) {
		for i := range l.Fields {
			r.read(l, i, event, r.cellOf(l, i))
		}
	} else {
		r.present = append(r.present[:0], l.required...)
		for _, cell := range r.filled {
			r.present = append(r.present, l.optional[cell]...)
		}
		slices.Sort(r.present)
		for _, i := range slices.Compact(r.present) {
			r.read(l, int(i), event, r.cellOf(l, int(i)))
		}
	}
	return event
}

func (f *Field) cells() []int {
	if f.Cells != nil {
		return f.Cells
	}
	return []int{f.Cell}
}

func (r *Record) cellOf(l *Layout, i int) *Value {
	f := &l.Fields[i]
	switch {
	case f.Cells != nil:
		return r.Either(l.stores[i].kind == stringField, f.Cells...)
	case f.ChildOnly:
		return r.ChildCell(f.Cell)
	}
	return r.Cell(f.Cell)
}

// Build makes an event from the selected node n.
func (t *Tree) Build(n Node, l *Layout) { t.endLayout(l, t.Fill(n, l)) }

// Fill is Build for an event that has further fields. The caller sets those, and calls End.
func (t *Tree) Fill(n Node, l *Layout) unsafe.Pointer {
	event := t.startLayout(l)
	if l.Index == nil {
		for i := range l.Fields {
			t.read(l, i, event, t.valueOf(n, l, i))
		}
	} else {
		for _, i := range t.fieldWaker(l.Index).wake(n) {
			t.read(l, int(i), event, t.valueOf(n, l, int(i)))
		}
	}
	return event
}

func (t *Tree) valueOf(n Node, l *Layout, i int) *Value {
	f := &l.Fields[i]
	switch {
	case f.Paths != nil:
		return t.Either(n, f.Paths, l.stores[i].kind == stringField)
	case f.Path != nil && f.Find != nil:
		return t.Sole(n, f.Find(t, n), f.Path)
	case f.Path != nil:
		return t.Sole(n, t.Along(n, f.Path), f.Path)
	case f.Find != nil:
		return t.Value(f.Find(t, n))
	}
	return t.MemberValue(n, f.Tag)
}

func (b *Builder) startLayout(l *Layout) unsafe.Pointer {
	l.once.Do(l.resolve)
	return b.Start(l.Kind, l.Struct)
}

func (b *Builder) endLayout(l *Layout, event unsafe.Pointer) {
	at := unsafe.Add(event, l.stores[l.Time].offset)
	if unit := l.Fields[l.Time].Unit; unit != 0 {
		b.End(l.Event, *(*int64)(at)*int64(unit))
	} else {
		b.End(l.Event, (*time.Time)(at).UnixNano())
	}
}

// read converts a value to the field with that place.
func (b *Builder) read(l *Layout, i int, event unsafe.Pointer, v *Value) {
	f, s := &l.Fields[i], l.stores[i]
	if s.optional {
		if !v.HasText() || s.kind != stringField && !v.HasValue() {
			return
		}
		t := &b.batch.tables[l.Kind]
		t.set = append(t.set, storedField{uintptr(b.entry.index)*t.size + s.offset, s.kind})
	}
	switch at := unsafe.Add(event, s.offset); {
	case s.kind == stringField:
		put(at, s.optional, b.String(v, f.Name))
	case f.Unit != 0:
		put(at, s.optional, b.UnitTime(v, f.Name, f.Unit))
	case s.kind == wholeField:
		put(at, s.optional, b.Int(v, f.Name))
	case s.kind == floatField:
		put(at, s.optional, b.Float(v, f.Name))
	case s.kind == boolField:
		put(at, s.optional, b.Bool(v, f.Name))
	case s.kind == addressField:
		put(at, s.optional, b.IP(v, f.Name))
	case i != l.Time:
		put(at, s.optional, b.Date(v, f.Name, f.Layout))
	case f.Layout != "":
		put(at, s.optional, b.LayoutTime(v, f.Name, f.Layout))
	default:
		put(at, s.optional, b.Time(v, f.Name))
	}
}

func put[T any](at unsafe.Pointer, optional bool, value T) {
	if optional {
		(*runtime.Optional[T])(at).Set(value)
	} else {
		*(*T)(at) = value
	}
}

func clearOptional(at unsafe.Pointer, kind fieldKind) {
	switch kind {
	case stringField:
		unset[string](at)
	case wholeField:
		unset[int64](at)
	case floatField:
		unset[float64](at)
	case boolField:
		unset[bool](at)
	case addressField:
		unset[netip.Addr](at)
	case timeField:
		unset[time.Time](at)
	}
}

func unset[T any](at unsafe.Pointer) { *(*runtime.Optional[T])(at) = runtime.Optional[T]{} }
