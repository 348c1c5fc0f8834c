package runtime

// A type with a text or JSON form of its own, such as big.Int, is a value, though its parts are private
// and generated code cannot copy them. Detach does so by reflection. It copies slices and maps, and
// follows a pointer unless that leads to another kind of struct, whose identity may matter, or back to a
// type that it is already inside. The compiler warns of those (internal/compiler/gopkg/keep.go).

import (
	"encoding"
	"reflect"
	"slices"
)

// Detach replaces what a value refers to with copies.
func Detach[T any](value *T) {
	var within [8]reflect.Type
	detach(reflect.ValueOf(value).Elem(), within[:0])
}

func detach(v reflect.Value, within []reflect.Type) {
	t := v.Type()
	within = append(within, t)
	switch v.Kind() {
	case reflect.Struct:
		if codec := CodecOf(t); codec != nil {
			v.Set(reflect.ValueOf(codec.Clone(v.Addr().Interface())).Elem())
			return
		}
		for i := range v.NumField() {
			if field := v.Field(i); mayRefer(field.Kind()) {
				detach(reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem(), within)
			}
		}
	case reflect.Array:
		detachItems(v, within)
	case reflect.Pointer, reflect.Slice, reflect.Map:
		if !v.IsNil() && !slices.Contains(within, t.Elem()) {
			detachReference(v, within)
		}
	}
}

func detachReference(v reflect.Value, within []reflect.Type) {
	switch t := v.Type(); v.Kind() {
	case reflect.Slice:
		items := reflect.MakeSlice(t, v.Len(), v.Len())
		reflect.Copy(items, v)
		v.Set(items)
		detachItems(v, within)
	case reflect.Map:
		entries := reflect.MakeMapWithSize(t, v.Len())
		for key, item := range v.Seq2() {
			entries.SetMapIndex(key, detached(item, within).Elem())
		}
		v.Set(entries)
	default:
		if t.Elem().Kind() != reflect.Struct || CodecOf(t.Elem()) != nil || HasOwnForm(v.Interface()) {
			v.Set(detached(v.Elem(), within))
		}
	}
}

// detached returns a pointer to a copy.
func detached(v reflect.Value, within []reflect.Type) reflect.Value {
	clone := reflect.New(v.Type())
	clone.Elem().Set(v)
	detach(clone.Elem(), within)
	return clone
}

func detachItems(v reflect.Value, within []reflect.Type) {
	for i := 0; i < v.Len() && mayRefer(v.Type().Elem().Kind()); i++ {
		detach(v.Index(i), within)
	}
}

func mayRefer(k reflect.Kind) bool {
	return k == reflect.Struct || k == reflect.Array || k == reflect.Pointer || k == reflect.Slice || k == reflect.Map
}

// HasOwnForm reports whether what a pointer points to writes itself as text or JSON.
func HasOwnForm(pointer any) bool {
	switch pointer.(type) {
	case encoding.TextMarshaler, interface{ MarshalJSON() ([]byte, error) }:
		return true
	}
	return false
}
