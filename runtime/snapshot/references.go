package snapshot

import (
	"fmt"
	"reflect"
)

// deepestReference ends the walk of a user's value that leads back to itself.
const deepestReference = 200

// reference writes what a slice holds, or a pointer or a map within one of the user's values.
func (e *encoder) reference(v reflect.Value) {
	e.depth++
	defer func() { e.depth-- }()
	switch kind := v.Kind(); {
	case e.err != nil:
	case e.depth > deepestReference:
		e.err = fmt.Errorf("cepgen: a run holds a %s that is cyclic, or nested past a snapshot's limit of %d levels", v.Type(), deepestReference)
	case kind == reflect.Slice:
		e.items(v.Len(), v.Index)
	case v.IsNil():
		e.tag(tagNull)
	case kind == reflect.Pointer:
		e.items(1, func(int) reflect.Value { return v.Elem() })
	case kind == reflect.Map:
		var entries []reflect.Value
		for key, item := range v.Seq2() {
			entries = append(entries, addressable(key), addressable(item))
		}
		e.items(len(entries), func(i int) reflect.Value { return entries[i] })
	default:
		e.err = fmt.Errorf("cepgen: a run holds a %s, %w", v.Type(), errUnstorable)
	}
}

func addressable(v reflect.Value) reflect.Value {
	held := reflect.New(v.Type()).Elem()
	held.Set(v)
	return held
}

func (d *decoder) reference(v reflect.Value) {
	switch {
	case d.peek(tagNull) || len(d.data) == 0 || v.Kind() != reflect.Pointer && v.Kind() != reflect.Map:
		d.expect(tagNull)
		v.SetZero()
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.items(1, func(int) reflect.Value { return v.Elem() })
	default:
		d.expect(tagItems)
		v.Set(reflect.MakeMap(v.Type()))
		for range d.count() / 2 {
			key, item := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			d.value(key)
			d.value(item)
			v.SetMapIndex(key, item)
		}
	}
}
