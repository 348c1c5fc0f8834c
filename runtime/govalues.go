package runtime

import (
	"errors"
	"fmt"
	"net/netip"
	"unsafe"
)

// ErrRange refuses an event that is bound to a struct. The error that wraps it names the field.
var ErrRange = errors.New("is 2^63 or more, and the queries compute with it as an int64")

// OutOfRange wraps ErrRange for a field.
func OutOfRange(field string) error { return fmt.Errorf("cepgen: %s %w", field, ErrRange) }

// Integer is any Go type of whole numbers.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Fits reports whether T can hold n.
func Fits[T Integer](n int64) bool { return int64(T(n)) == n && (T(n) < 0) == (n < 0) }

// OrNil points to a value, or is nil for null.
func OrNil[T any](o *Optional[T]) *T {
	if !o.Valid {
		return nil
	}
	return &o.Value
}

// SliceIP reads a net.IP. One that holds no address is null.
func SliceIP(ip []byte) Optional[netip.Addr] {
	addr, ok := netip.AddrFromSlice(ip)
	return Optional[netip.Addr]{addr.Unmap(), ok}
}

// Bytes returns a lasting string with these bytes.
func (t *Text) Bytes(b []byte) string { return t.Copy(BytesView(b)) }

// KeepIn is Text.Keep for a string of any type, in place.
func KeepIn[S ~string](t *Text, s *S) { *s = S(t.Keep(string(*s))) }

// Copies makes lasting copies of what users' values point to, many to an allocation. Like Text, it
// never overwrites one, so a match may go on pointing to it.
type Copies[T any] struct{ chunk []T }

// One returns a pointer to a copy.
func (c *Copies[T]) One(p *T) *T { return &c.All(unsafe.Slice(p, 1))[0] }

// All returns a copy of a slice.
func (c *Copies[T]) All(items []T) []T {
	if len(items) == 0 {
		return items[:0:0]
	}
	if len(items) > cap(c.chunk)-len(c.chunk) {
		const fewest = 16
		c.chunk = make([]T, 0, max(len(items), fewest, 2*chunkSize/max(int(unsafe.Sizeof(items[0])), 1)))
	}
	from := len(c.chunk)
	c.chunk = append(c.chunk, items...)
	return c.chunk[from:len(c.chunk):len(c.chunk)]
}

// BytesView returns a string that lies in b, for a use that ends before b can change.
func BytesView(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Spare returns the storage of an earlier event's list, for that of the next. Within a handler it is
// still in use, and there is none.
func Spare[T any](c *Core, list []T) []T {
	if c.InHandler() {
		return nil
	}
	return list[:0]
}
