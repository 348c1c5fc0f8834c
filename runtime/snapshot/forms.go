package snapshot

// A user's value is stored part by part, but for two sorts, which are stored as a string: a protobuf
// message in its wire format, and a value with a part that cannot be stored in a form of its own, if it
// has one. The tag tells a reader which it is.

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/cepgen/cepgen/runtime"
)

var errUnstorable = errors.New("which a snapshot cannot")

// form is a pair of methods of one value.
type form struct {
	write func() ([]byte, error)
	read  func([]byte) error
}

// formOf returns the most exact form that a value has.
func formOf(v reflect.Value) (f form, found bool) {
	pointer := v.Addr().Interface()
	if codec := runtime.CodecOf(v.Type()); codec != nil {
		return form{func() ([]byte, error) { return codec.ToWire(pointer) }, func(data []byte) error { return codec.FromWire(data, pointer) }}, true
	}
	if embedsAmongOthers(v.Type()) {
		return form{}, false
	}
	switch p := pointer.(type) {
	case interface {
		encoding.BinaryMarshaler
		encoding.BinaryUnmarshaler
	}:
		return form{p.MarshalBinary, p.UnmarshalBinary}, true
	case interface {
		MarshalJSON() ([]byte, error)
		UnmarshalJSON([]byte) error
	}:
		return form{p.MarshalJSON, p.UnmarshalJSON}, true
	case interface {
		encoding.TextMarshaler
		encoding.TextUnmarshaler
	}:
		return form{p.MarshalText, p.UnmarshalText}, true
	}
	return form{}, false
}

// embedsAmongOthers reports whether a struct's methods may be those of a part, which would lose the rest.
func embedsAmongOthers(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || t.NumField() < 2 {
		return false
	}
	return slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return f.Anonymous })
}

// composite writes a struct, an array, a slice or a map.
func (e *encoder) composite(v reflect.Value, byParts func(reflect.Value)) {
	if e.err != nil {
		return
	}
	start := len(e.data)
	if runtime.CodecOf(v.Type()) == nil {
		if byParts(v); !errors.Is(e.err, errUnstorable) {
			return
		}
	}
	f, found := formOf(v)
	if !found {
		return
	}
	data, err := f.write()
	if e.data, e.err = e.data[:start], nil; err != nil {
		e.err = fmt.Errorf("cepgen: a run holds a %s that cannot be stored: %w", v.Type(), err)
	}
	e.tag(tagString)
	e.text(string(data))
}

// inForm reads a composite value if it was stored as a string, and reports whether it was.
func (d *decoder) inForm(v reflect.Value) bool {
	if kind := v.Kind(); kind != reflect.Struct && kind != reflect.Array && kind != reflect.Slice && kind != reflect.Map || !d.peek(tagString) {
		return false
	}
	f, found := formOf(v)
	if !found {
		return false
	}
	v.SetZero() // it may share its parts with the value that was read before
	if err := f.read([]byte(d.borrowed())); err != nil {
		d.fail(fmt.Sprintf("a %s is malformed: %v", v.Type(), err))
	}
	return true
}
