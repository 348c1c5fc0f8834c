package wire

// A *whole* event names its type and its fields, so that the program of other rules can read it:
//
//	whole = type:text lag:int [name:text present:bool value:text]
//
// Only the few events around a change of rules travel so. Reflection serves them, and spares every program the code.

import (
	"encoding/binary"
	"net/netip"
	"reflect"
	"slices"
	"time"
	"unsafe"
)

// EventType describes the struct of some events.
type EventType struct {
	Name   string
	Struct reflect.Type
	Fields []Field
	// Send routes one. It is nil if no group reads them.
	Send func(r *Router, event unsafe.Pointer)
}

// Field is a member of that struct.
type Field struct {
	Name     string // with its type, so that one which has changed that is another
	GoName   string
	Optional bool
	Read     bool // by some query
}

// SendWhole adds the event at Stamp to the only partition of a group.
func (r *Router) SendWhole(group int, t *EventType, event unsafe.Pointer) {
	e := reflect.NewAt(t.Struct, event).Elem()
	b := binary.AppendUvarint(AppendInt(AppendString(r.Fields(), t.Name), r.Lag), uint64(len(t.Fields)))
	var value []byte
	for _, f := range t.Fields {
		v, present := e.FieldByName(f.GoName), true
		if f.Optional {
			v, present = v.Field(0), v.Field(1).Bool()
		}
		value = appendValue(value[:0], v)
		b = append(binary.AppendUvarint(AppendBool(AppendString(b, f.Name), present), uint64(len(value))), value...)
	}
	r.Send(group, 0, 0, b)
}

// RouteWhole sends a whole event on, if it is of one of some types, and is not late or takesLate is set. It returns
// the name of a field that a query reads and the event lacks, if there is one. Such a field is null or zero.
func (r *Router) RouteWhole(e *Event, types map[string]*EventType, takesLate bool) (lacking string, err error) {
	f := ReadFields(e.Fields)
	t, lag := types[f.String()], f.Int()
	if t == nil || t.Send == nil || lag != 0 && !takesLate {
		return "", nil
	}
	event, given := reflect.New(t.Struct), make([]bool, len(t.Fields))
	for range f.Count() {
		name, present, value := f.String(), f.Bool(), ReadFields(f.bytes())
		at := slices.IndexFunc(t.Fields, func(f Field) bool { return f.Name == name })
		if at < 0 {
			continue
		}
		v := event.Elem().FieldByName(t.Fields[at].GoName)
		if given[at] = present || t.Fields[at].Optional; t.Fields[at].Optional {
			v.Field(1).SetBool(present)
			v = v.Field(0)
		}
		if value.readValue(v); value.Err() != nil {
			return "", ErrDamaged
		}
	}
	if err := f.Err(); err != nil {
		return "", err
	}
	for i, field := range t.Fields {
		if field.Read && !given[i] {
			lacking = t.Name + "." + field.Name
		}
	}
	r.Stamp, r.Lag = e.Stamp, lag
	t.Send(r, event.UnsafePointer())
	return lacking, r.Err
}

func appendValue(b []byte, v reflect.Value) []byte {
	switch v.Kind() {
	case reflect.Int64:
		return AppendInt(b, v.Int())
	case reflect.Float64:
		return AppendFloat(b, v.Float())
	case reflect.String:
		return AppendString(b, v.String())
	case reflect.Bool:
		return AppendBool(b, v.Bool())
	case reflect.Slice:
		b = binary.AppendUvarint(b, uint64(v.Len()))
		for i := range v.Len() {
			b = appendValue(b, v.Index(i))
		}
		return b
	}
	if t, isTime := reflect.TypeAssert[time.Time](v); isTime {
		return AppendTime(b, t)
	}
	return AppendIP(b, v.Interface().(netip.Addr))
}

func (f *Fields) readValue(v reflect.Value) {
	switch {
	case v.Kind() == reflect.Int64:
		v.SetInt(f.Int())
	case v.Kind() == reflect.Float64:
		v.SetFloat(f.Float())
	case v.Kind() == reflect.String:
		v.SetString(f.String())
	case v.Kind() == reflect.Bool:
		v.SetBool(f.Bool())
	case v.Kind() == reflect.Slice:
		count := f.Count()
		v.Set(reflect.MakeSlice(v.Type(), count, count))
		for i := range count {
			f.readValue(v.Index(i))
		}
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(f.Time()))
	default:
		v.Set(reflect.ValueOf(f.IP()))
	}
}
