package decode

import (
	"errors"
	"fmt"
	"net/netip"
	"time"
	"unsafe"

	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/scan"
)

// kind says what a Value holds. Those from number on have text.
type kind uint8

const (
	absent    kind = iota
	null           // JSON's
	blank          // an empty cell: null, unless a required string reads it
	composite      // a JSON object
	number         // a JSON number, which no option about decimal marks may touch
	text
)

// Value is the content of a member, cell, attribute or element.
type Value struct {
	text    []byte
	kind    kind
	several bool   // it is the first of several
	stamp   uint64 // in a Record's cell: when it was filled
}

// HasText reports whether v gives an optional string a value.
func (v *Value) HasText() bool { return v.kind > blank }

// HasValue reports whether v gives an optional field of any other type a value.
func (v *Value) HasValue() bool {
	return v.kind > blank && (v.kind != text || !scan.Missing(v.text))
}

func jsonKind(k scan.Kind) kind {
	switch k {
	case scan.Number:
		return number
	case scan.Text, scan.Bool:
		return text
	case scan.Object, scan.Array:
		return composite
	}
	return null
}

func cellKind(cell []byte) kind {
	if scan.IsBlank(cell) {
		return blank
	}
	return text
}

var (
	errMissing   = errors.New("is missing")
	errNull      = errors.New("is null")
	errBlank     = errors.New("is empty")
	errComposite = errors.New("holds an object or a list, not a value")
	errNotObject = errors.New("the record is not a JSON object")
)

// FieldError says why a record could not become an event.
type FieldError struct {
	Event, Field string
	Err          error

	conversion string // the function that would give null for this value, if any
	isTime     bool   // the field is the event's time, which cannot be optional
}

func (e *FieldError) Error() string {
	switch e.Err {
	case errMissing, errNull, errBlank, errComputedNull:
		if e.isTime {
			return fmt.Sprintf("%s: field %s %v, and an event needs its time; give it the right path, or several with |, or pass such records over with FROM", e.Event, e.Field, e.Err)
		}
		return fmt.Sprintf("%s: field %s %v; if it may be, declare its type with ?", e.Event, e.Field, e.Err)
	case errComposite:
		return fmt.Sprintf("%s: field %s %v", e.Event, e.Field, e.Err)
	}
	if e.Field == "" { // the record as a whole is at fault
		return fmt.Sprintf("%s: %v", e.Event, e.Err)
	}
	if e.conversion != "" {
		return fmt.Sprintf("%s: field %s: %v; to keep such records, read it as a string and apply %s, which gives null", e.Event, e.Field, e.Err, e.conversion)
	}
	return fmt.Sprintf("%s: field %s: %v", e.Event, e.Field, e.Err)
}

func (e *FieldError) Unwrap() error { return e.Err }

// Builder converts values to the fields of an event, between Begin and End. It remembers the first
// fault, so generated code checks for none.
type Builder struct {
	*output
	entry Entry
	fault *FieldError
}

// building is the memory that a Builder uses for one event at a time.
type building struct {
	gathered []Value // for a list
	several  []Several

	// Made holds the strings that computed fields make.
	Made runtime.Text
	core *runtime.Core
}

// Begin starts an event of the type with that index.
func Begin[E any](b *Builder, eventType int32) *E {
	t := b.batch.table(eventType)
	if _, ok := t.null.(*E); !ok {
		t.assign((*E)(nil))
	}
	var zero E
	event := (*E)(b.add(t, eventType))
	*event = zero
	return event
}

// Start is Begin for programs with many types. Null is a nil pointer to the event's struct, and the
// caller clears the event.
func (b *Builder) Start(eventType int32, null any) unsafe.Pointer {
	t := b.batch.table(eventType)
	if t.null != null {
		t.assign(null)
	}
	return b.add(t, eventType)
}

func (b *Builder) add(t *table, eventType int32) unsafe.Pointer {
	if t.used == 0 {
		b.batch.inUse = append(b.batch.inUse, eventType)
	}
	if t.used == t.room {
		t.grow()
	}
	b.entry.Type, b.entry.index = eventType, t.used
	t.used++
	return t.at(b.entry.index)
}

// End adds the event to the batch with its time, or rejects the record if a field was at fault.
func (b *Builder) End(event string, nanoseconds int64) {
	if len(b.several) > 0 {
		b.endSeveral(event)
	}
	if b.fault != nil {
		b.fault.Event, b.fault.isTime = event, b.fault.isTime && nanoseconds == 0 // other times leave it set
		b.reject(b.fault)
		b.fault = nil
		return
	}
	b.fitted = true
	// A literal would be built on the stack and copied in wider pieces, which stalls the processor.
	b.batch.Entries = append(b.batch.Entries, Entry{})
	e := &b.batch.Entries[len(b.batch.Entries)-1]
	e.Time, e.Offset, e.Line, e.Type, e.index = nanoseconds, b.offset, b.line, b.entry.Type, b.entry.index
}

func (b *Builder) fail(v *Value, field string, err error) {
	if v.kind < number {
		err = [...]error{errMissing, errNull, errBlank, errComposite}[v.kind]
	}
	if b.fault == nil {
		b.fault = &FieldError{Field: field, Err: err}
	}
}

// failToConvert is fail for a type that has a to_ function.
func (b *Builder) failToConvert(v *Value, field string, err error, conversion string) {
	if b.fault == nil {
		b.fail(v, field, err)
		b.fault.conversion = conversion
	}
}

// failTime is fail for a field that may be the event's time.
func (b *Builder) failTime(v *Value, field string, err error) {
	if b.fault == nil {
		b.fail(v, field, err)
		b.fault.isTime = true
	}
}

// String reads a string.
func (b *Builder) String(v *Value, field string) string {
	if v.several {
		b.noteSeveral(field, "string")
	}
	if v.kind < number && v.kind != blank {
		b.fail(v, field, nil)
	}
	return b.keep(v.text)
}

// Int reads an int.
func (b *Builder) Int(v *Value, field string) int64 {
	if v.several {
		b.noteSeveral(field, "int")
	}
	n, ok := scan.PlainInt(v.text)
	if ok {
		return n
	}
	var err error
	if v.kind == number {
		n, err = scan.Int(v.text)
	} else {
		n, err = b.values.Int(v.text)
	}
	if err != nil {
		b.failToConvert(v, field, err, "to_int")
	}
	return n
}

// Float reads a float.
func (b *Builder) Float(v *Value, field string) (f float64) {
	if v.several {
		b.noteSeveral(field, "float")
	}
	var err error
	if v.kind == number {
		f, err = scan.Float(v.text)
	} else {
		f, err = b.values.Float(v.text)
	}
	if err != nil {
		b.failToConvert(v, field, err, "to_float")
	}
	return f
}

// Bool reads a bool.
func (b *Builder) Bool(v *Value, field string) bool {
	if v.several {
		b.noteSeveral(field, "bool")
	}
	truth, err := b.values.Bool(v.text)
	if err != nil {
		b.fail(v, field, err)
	}
	return truth
}

// IP reads an ip.
func (b *Builder) IP(v *Value, field string) netip.Addr {
	if v.several {
		b.noteSeveral(field, "ip")
	}
	address, err := b.values.IP(v.text)
	if err != nil {
		b.failToConvert(v, field, err, "to_ip")
	}
	return address
}

// Time reads a time.
func (b *Builder) Time(v *Value, field string) time.Time {
	if v.several {
		b.noteSeveral(field, "time")
	}
	nanoseconds, err := b.values.Time(v.text)
	if err != nil {
		b.failTime(v, field, err)
	}
	return time.Unix(0, nanoseconds).UTC()
}

// LayoutTime reads a time("layout").
func (b *Builder) LayoutTime(v *Value, field, layout string) time.Time {
	if v.several {
		b.noteSeveral(field, "time")
	}
	nanoseconds, err := b.values.LayoutTime(v.text, layout)
	if err != nil {
		b.failTime(v, field, err)
	}
	return time.Unix(0, nanoseconds).UTC()
}

// Date reads a time other than the event's own, in a layout unless that is empty.
func (b *Builder) Date(v *Value, field, layout string) time.Time {
	if v.several {
		b.noteSeveral(field, "time")
	}
	date, err := b.values.Date(v.text, layout)
	if err != nil && layout == "" {
		b.failToConvert(v, field, err, "to_time")
	} else if err != nil {
		b.fail(v, field, err)
	}
	return date
}

// UnitTime reads a time that is a number of units.
func (b *Builder) UnitTime(v *Value, field string, unit time.Duration) int64 {
	if v.several {
		b.noteSeveral(field, "time")
	}
	n, err := b.values.UnitTime(v.text, unit)
	if err != nil {
		b.failTime(v, field, err)
	}
	return n
}
