package decode

import (
	"fmt"
	"math"
	"strconv"

	"github.com/cepgen/cepgen/runtime/scan"
)

// InRange refuses a whole number that its field in a Go struct could not hold.
func (b *Builder) InRange(n, least, most int64, field string) int64 {
	if (n < least || n > most) && b.fault == nil {
		b.fault = &FieldError{Field: field, Err: fmt.Errorf("%d is not from %d to %d", n, least, most)}
	}
	return n
}

// Unsigned reads a uint64, and returns the int64 that has its bits.
func (b *Builder) Unsigned(v *Value, field string) int64 {
	if n, err := strconv.ParseUint(scan.String(v.text), 10, 64); err == nil {
		return int64(n)
	}
	n := b.Int(v, field) // other spellings, such as 1e3, and what is no number
	if n < 0 && b.fault == nil {
		b.fault = &FieldError{Field: field, Err: fmt.Errorf("%d is negative", n)}
	}
	return n
}

// Single rounds a number as its float32 field would, and refuses one that is too large for it.
func (b *Builder) Single(f float64, field string) float64 {
	rounded := float64(float32(f))
	if math.IsInf(rounded, 0) && !math.IsInf(f, 0) && b.fault == nil {
		b.fault = &FieldError{Field: field, Err: fmt.Errorf("%g is too large for a float32", f)}
	}
	return rounded
}

// Refuse rejects a record whose event can only be pushed as a struct.
func (b *Builder) Refuse(event, reason string) {
	b.reject(fmt.Errorf("%s cannot be read from a record, only pushed from Go: %s", event, reason))
}

// Ensure returns a pointer, which it first sets if it is nil.
func Ensure[P ~*T, T any](p *P) *T {
	if *p == nil {
		*p = new(T)
	}
	return *p
}
