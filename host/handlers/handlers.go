// Package handlers fills in a generated Handlers struct from tables. A composite literal would do the
// same, but one with thousands of closures is slow to compile.
package handlers

import (
	"fmt"
	"reflect"
)

// Set sets one field of the struct that handlers points to. The handler is a func(*M), where M is
// laid out as that field's match is but may have other names. So one function can serve every query
// whose columns have the same types.
func Set(handlers any, index int, handler any) {
	field, function := reflect.ValueOf(handlers).Elem().Field(index), reflect.ValueOf(handler)
	if !sameLayout(field.Type().In(0), function.Type().In(0)) {
		panic(fmt.Sprintf("handlers: a %v cannot stand for a %v", function.Type(), field.Type()))
	}
	reflect.NewAt(function.Type(), field.Addr().UnsafePointer()).Elem().Set(function)
}

// sameLayout reports whether a and b differ only in the names of generated structs and their fields.
// Those never refer to themselves, and a type of the user's is the same on both sides.
func sameLayout(a, b reflect.Type) bool {
	if a == b || a.Kind() != b.Kind() {
		return a == b
	}
	switch a.Kind() {
	case reflect.Pointer, reflect.Slice:
		return sameLayout(a.Elem(), b.Elem())
	case reflect.Struct:
		same := a.NumField() == b.NumField()
		for i := 0; same && i < a.NumField(); i++ {
			same = sameLayout(a.Field(i).Type, b.Field(i).Type)
		}
		return same
	}
	return false
}
