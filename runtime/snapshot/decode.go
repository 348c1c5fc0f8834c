package snapshot

import (
	"encoding/binary"
	"fmt"
	"math"
	"net/netip"
	"reflect"
	"strings"
	"time"
	"unsafe"

	"github.com/cepgen/cepgen/runtime"
)

// decoder reads bytes that may be damaged. After its first fault it reads only zeros.
type decoder struct {
	data   []byte
	err    *error
	seed   *runtime.Seed
	copies *runtime.Text // if set, makes the strings of values
}

func (d *decoder) fail(what string) {
	if d.data = nil; *d.err == nil {
		*d.err = fmt.Errorf("%w: %s", ErrDamaged, what)
	}
}

// stop is fail for an error that is ready made.
func (d *decoder) stop(err error) {
	if d.data = nil; *d.err == nil {
		*d.err = err
	}
}

func (d *decoder) bytes(n int) []byte {
	if n > len(d.data) {
		d.stop(errShort)
		return make([]byte, min(n, 8))
	}
	taken := d.data[:n]
	d.data = d.data[n:]
	return taken
}

func (d *decoder) byte() byte {
	if len(d.data) == 0 {
		d.stop(errShort)
		return 0
	}
	b := d.data[0]
	d.data = d.data[1:]
	return b
}

func (d *decoder) uvarint() uint64 {
	if len(d.data) > 0 && d.data[0] < 0x80 {
		return uint64(d.byte())
	}
	n, size := binary.Uvarint(d.data)
	switch {
	case size > 0:
		d.data = d.data[size:]
	case size == 0:
		d.stop(errShort)
	default:
		d.fail("a number is malformed")
	}
	return n
}

// below reads a number that must be less than limit.
func (d *decoder) below(limit int) int {
	n := d.uvarint()
	if n >= uint64(limit) {
		d.fail("a number is out of range")
		return 0
	}
	return int(n)
}

// count reads the number of some things that each take at least a byte.
func (d *decoder) count() int {
	n := d.uvarint()
	if n > uint64(len(d.data)) {
		d.stop(errShort)
		return 0
	}
	return int(n)
}

func (d *decoder) number() int  { return d.below(math.MaxInt32) }
func (d *decoder) text() string { return string(d.bytes(d.count())) }

func (d *decoder) int() int64 {
	n := d.uvarint()
	return int64(n>>1) ^ -int64(n&1)
}

// integer reads a value that must be one.
func (d *decoder) integer() int64 {
	d.expect(tagInt)
	return d.int()
}

// borrowed reads a value that must be a string. The result lies in the decoder's bytes.
func (d *decoder) borrowed() string {
	d.expect(tagString)
	raw := d.bytes(d.count())
	return unsafe.String(unsafe.SliceData(raw), len(raw))
}

// time reads a value that must be one.
func (d *decoder) time() time.Time {
	d.expect(tagTime)
	t := time.Unix(d.int(), d.int()).UTC()
	if offset := d.int(); offset != 0 {
		return t.In(time.FixedZone("", int(offset)))
	}
	return t
}

// keep copies a borrowed string.
func (d *decoder) keep(s string) string {
	if d.copies != nil {
		return d.copies.Copy(s)
	}
	return strings.Clone(s)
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
		switch d.byte() {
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
				d.stop(errShort)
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
	if d.byte() != tag {
		d.fail("a value is of the wrong type")
	}
}

func (d *decoder) peek(tag byte) bool { return len(d.data) > 0 && d.data[0] == tag }

// into is the reverse of encoder.from.
func (d *decoder) into(pointer any) {
	switch p := pointer.(type) {
	case *int64:
		*p = d.integer()
	case *string:
		*p = d.keep(d.borrowed())
	case *runtime.TextKey:
		*p = d.seed.Text(d.borrowed())
		p.Long = d.keep(p.Long)
	default:
		d.value(reflect.ValueOf(p).Elem())
	}
}

func (d *decoder) value(v reflect.Value) {
	if d.inForm(v) {
		return
	}
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(d.peek(tagTrue))
		d.expect(runtime.Pick(v.Bool(), tagTrue, tagFalse))
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		v.SetInt(d.integer())
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64, reflect.Uintptr:
		v.SetUint(uint64(d.integer()))
	case reflect.Float32, reflect.Float64:
		d.expect(tagFloat)
		v.SetFloat(math.Float64frombits(binary.LittleEndian.Uint64(d.bytes(8))))
	case reflect.String:
		v.SetString(d.keep(d.borrowed()))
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
		d.into(p)
	case *netip.Addr:
		if d.expect(tagIP); p.UnmarshalBinary(d.bytes(d.count())) != nil {
			d.fail("an address is malformed")
		}
	case *time.Time:
		*p = d.time()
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
