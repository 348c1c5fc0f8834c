package ir

import "reflect"

// Clone returns a copy of p that shares no node with it. What is one node in p is one in the copy.
//
// Queries, events and variables all refer to each other, so none can be copied alone. Reflection
// finds every such reference, in whatever fields the nodes come to have.
func (p *Program) Clone() *Program {
	clone := p
	copies{}.detach(reflect.ValueOf(&clone).Elem())
	return clone
}

// copies maps each pointer that has been met to its copy.
type copies map[any]reflect.Value

// detach replaces all that v refers to with copies. Private fields, as of a netip.Addr, stay shared.
func (c copies) detach(v reflect.Value) {
	if !v.CanSet() || v.IsZero() {
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		clone, met := c[v.Interface()]
		if !met {
			clone = reflect.New(v.Type().Elem())
			c[v.Interface()] = clone // before its parts, which may lead back to it
			clone.Elem().Set(v.Elem())
			c.detach(clone.Elem())
		}
		v.Set(clone)
	case reflect.Interface:
		v.Set(c.of(v.Elem()))
	case reflect.Struct:
		for i := range v.NumField() {
			c.detach(v.Field(i))
		}
	case reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for i := range v.Len() {
			c.detach(v.Index(i))
		}
	case reflect.Map:
		clone := reflect.MakeMap(v.Type())
		for key, value := range v.Seq2() {
			clone.SetMapIndex(c.of(key), c.of(value))
		}
		v.Set(clone)
	}
}

func (c copies) of(v reflect.Value) reflect.Value {
	clone := reflect.New(v.Type()).Elem()
	clone.Set(v)
	c.detach(clone)
	return clone
}
