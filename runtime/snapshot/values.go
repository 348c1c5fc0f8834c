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
	case reflect.Slice:
		e.reference(v)
	case reflect.Array:
		e.items(v.Len(), v.Index)
	case reflect.Struct:
		e.structure(v)
	case reflect.Pointer, reflect.Map, reflect.Interface, reflect.Func, reflect.Chan:
		e.reference(v)
	default:
		e.err = fmt.Errorf("cepgen: a run holds a %s, which a snapshot cannot", v.Type())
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
		e.tag(tagString)
		e.text(p.String())
	case *netip.Addr:
		raw, _ := p.MarshalBinary() // it cannot fail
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

// decoder reads a body whose checksum holds. After its first fault it reads only zeros.
type decoder struct {
	data []byte
	err  *error
	seed *runtime.Seed
}

func (d *decoder) fail(what string) {
	if d.data = nil; *d.err == nil {
		*d.err = fmt.Errorf("%w: %s", ErrDamaged, what)
	}
}

// at returns a decoder for other bytes of the same body.
func (d *decoder) at(data []byte) *decoder { return &decoder{data, d.err, d.seed} }

func (d *decoder) bytes(n int) []byte {
	if n > len(d.data) {
		d.fail("it ends too soon")
		return make([]byte, min(n, 8))
	}
	taken := d.data[:n]
	d.data = d.data[n:]
	return taken
}

// below reads a number that must be less than limit.
func (d *decoder) below(limit int) int {
	n, size := binary.Uvarint(d.data)
	if size <= 0 || n >= uint64(limit) {
		d.fail("a number is out of range")
		return 0
	}
	d.data = d.data[size:]
	return int(n)
}

// count reads the number of some things that each take at least a byte.
func (d *decoder) count() int   { return d.below(len(d.data)) }
func (d *decoder) number() int  { return d.below(math.MaxInt32) }
func (d *decoder) text() string { return string(d.bytes(d.count())) }

func (d *decoder) int() int64 {
	n, size := binary.Varint(d.data)
	if size <= 0 {
		d.fail("a number is malformed")
		return 0
	}
	d.data = d.data[size:]
	return n
}

func (d *decoder) texts() []string {
	all := make([]string, d.count())
	for i := range all {
		all[i] = d.text()
	}
	return all
}

// skip passes over n values, and returns their bytes.
func (d *decoder) skip(n int) []byte {
	from := d.data
	for ; n > 0 && *d.err == nil; n-- {
		switch d.bytes(1)[0] {
		case tagNull, tagFalse, tagTrue:
		case tagInt:
			d.int()
		case tagFloat:
			d.bytes(8)
		case tagString, tagIP:
			d.bytes(d.count())
		case tagTime:
			d.int()
			d.int()
			d.int()
		case tagItems:
			if n += d.count(); n > len(d.data)+1 {
				d.fail("a list is too long")
			}
		case tagRepeats:
			d.number()
			d.number()
			fallthrough
		case tagEvents:
			d.number()
			d.number()
		default:
			d.fail("a value is of no known type")
		}
	}
	return from[:len(from)-len(d.data)]
}

func (d *decoder) expect(tag byte) {
	if d.bytes(1)[0] != tag {
		d.fail("a value is of the wrong type")
	}
}

func (d *decoder) peek(tag byte) bool { return len(d.data) > 0 && d.data[0] == tag }

func (d *decoder) into(pointer any) { d.value(reflect.ValueOf(pointer).Elem()) }

func (d *decoder) value(v reflect.Value) {
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(d.peek(tagTrue))
		d.expect(runtime.Pick(v.Bool(), tagTrue, tagFalse))
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		d.expect(tagInt)
		v.SetInt(d.int())
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64, reflect.Uintptr:
		d.expect(tagInt)
		v.SetUint(uint64(d.int()))
	case reflect.Float32, reflect.Float64:
		d.expect(tagFloat)
		v.SetFloat(math.Float64frombits(binary.LittleEndian.Uint64(d.bytes(8))))
	case reflect.String:
		d.expect(tagString)
		v.SetString(d.text())
	case reflect.Slice:
		d.expect(tagItems)
		n := d.count()
		if v.SetZero(); n > 0 {
			v.Set(reflect.MakeSlice(v.Type(), n, n))
		}
		for i := range n {
			d.value(v.Index(i))
		}
	case reflect.Array:
		d.items(v.Len(), v.Index)
	case reflect.Struct:
		d.structure(v)
	case reflect.Pointer, reflect.Map, reflect.Interface, reflect.Func, reflect.Chan:
		d.reference(v)
	default:
		d.fail("a value is of the wrong type")
	}
}

func (d *decoder) items(n int, item func(int) reflect.Value) {
	if d.expect(tagItems); d.count() != n {
		d.fail("a value has the wrong number of parts")
	}
	for i := range n {
		d.value(item(i))
	}
}

func (d *decoder) structure(v reflect.Value) {
	switch p := v.Addr().Interface().(type) {
	case *runtime.TextKey:
		d.expect(tagString)
		*p = d.seed.Text(d.text())
	case *netip.Addr:
		if d.expect(tagIP); p.UnmarshalBinary(d.bytes(d.count())) != nil {
			d.fail("an address is malformed")
		}
	case *time.Time:
		d.expect(tagTime)
		*p = time.Unix(d.int(), d.int()).UTC()
		if offset := d.int(); offset != 0 {
			*p = p.In(time.FixedZone("", int(offset)))
		}
	default:
		switch {
		case !isOptional(v.Type()):
			d.items(v.NumField(), func(i int) reflect.Value { return member(v, i) })
		case d.peek(tagNull):
			d.expect(tagNull)
			v.SetZero()
		default:
			d.value(v.Field(0))
			v.Field(1).SetBool(true)
		}
	}
}
