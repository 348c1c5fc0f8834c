package snapshot

import (
	"encoding/binary"
	"fmt"
	"math"
	"net/netip"
	"reflect"
	"strings"
	"time"

	"github.com/cepgen/cepgen/runtime"
)

// Each value starts with one of these.
const (
	tagNull byte = iota
	tagFalse
	tagTrue
	tagInt
	tagFloat
	tagString
	tagIP
	tagTime
	tagItems   // a count, and that many values
	tagEvents  // a cell's number, and how many events from there back
	tagRepeats // the same, then a field's number and how many values it has in those events
)

type encoder struct {
	data  []byte
	err   error
	depth int // of references
}

func (e *encoder) count(n int)  { e.data = binary.AppendUvarint(e.data, uint64(n)) }
func (e *encoder) int(n int64)  { e.data = binary.AppendVarint(e.data, n) }
func (e *encoder) tag(tag byte) { e.data = append(e.data, tag) }

func (e *encoder) text(s string) {
	e.count(len(s))
	e.data = append(e.data, s...)
}

func (e *encoder) texts(all []string) {
	e.count(len(all))
	for _, s := range all {
		e.text(s)
	}
}

func (e *encoder) values(pointers []any) {
	for _, p := range pointers {
		e.from(p)
	}
}

// from writes what a pointer points to. The commonest types need no reflection.
func (e *encoder) from(pointer any) {
	switch p := pointer.(type) {
	case *int64:
		e.tag(tagInt)
		e.int(*p)
	case *string:
		e.tag(tagString)
		e.text(*p)
	case *runtime.TextKey:
		e.tag(tagString)
		e.text(p.String())
	default:
		e.value(reflect.ValueOf(p).Elem())
	}
}

var optionalPackage = reflect.TypeFor[runtime.Optional[int]]().PkgPath()

func isOptional(t reflect.Type) bool {
	return t.PkgPath() == optionalPackage && strings.HasPrefix(t.Name(), "Optional[")
}

func (e *encoder) value(v reflect.Value) {
	switch v.Kind() {
	case reflect.Bool:
		e.tag(runtime.Pick(v.Bool(), tagTrue, tagFalse))
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		e.tag(tagInt)
		e.int(v.Int())
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64, reflect.Uintptr:
		e.tag(tagInt)
		e.int(int64(v.Uint()))
	case reflect.Float32, reflect.Float64:
		e.tag(tagFloat)
		e.data = binary.LittleEndian.AppendUint64(e.data, math.Float64bits(v.Float()))
	case reflect.String:
		e.tag(tagString)
		e.text(v.String())
	case reflect.Slice, reflect.Map:
		e.composite(v, e.reference)
	case reflect.Array:
		e.composite(v, func(v reflect.Value) { e.items(v.Len(), v.Index) })
	case reflect.Struct:
		e.composite(v, e.structure)
	case reflect.Pointer, reflect.Interface, reflect.Func, reflect.Chan:
		e.reference(v)
	default:
		e.err = fmt.Errorf("cepgen: a run holds a %s, %w", v.Type(), errUnstorable)
	}
}

func (e *encoder) items(n int, item func(int) reflect.Value) {
	e.tag(tagItems)
	e.count(n)
	for i := range n {
		e.value(item(i))
	}
}

func (e *encoder) structure(v reflect.Value) {
	switch p := v.Addr().Interface().(type) {
	case *runtime.TextKey:
		e.from(p)
	case *netip.Addr:
		raw, _ := p.AppendBinary(make([]byte, 0, 16)) // it cannot fail
		e.tag(tagIP)
		e.text(string(raw))
	case *time.Time:
		_, offset := p.Zone()
		e.tag(tagTime)
		e.int(p.Unix())
		e.int(int64(p.Nanosecond()))
		e.int(int64(offset))
	default:
		switch {
		case !isOptional(v.Type()):
			e.items(v.NumField(), func(i int) reflect.Value { return member(v, i) })
		case v.Field(1).Bool():
			e.value(v.Field(0))
		default:
			e.tag(tagNull)
		}
	}
}

// member is a struct's field, exported or not.
func member(v reflect.Value, i int) reflect.Value {
	field := v.Field(i)
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}
