package decode

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/cepgen/cepgen/runtime"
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

// Raw returns the text of a member that one of the user's types decodes itself from, or nil if it is
// absent or null. That is JSON, found in the quoted record, or else the text v of a cell or an element.
func (b *Builder) Raw(v *Value, record, field string, required bool, path ...string) (content []byte, isJSON bool) {
	if b.IsJSON() {
		if content = b.find(bytesOf(record), path); content != nil && string(content) != "null" {
			return content, true
		}
	}
	if v.HasValue() || v.kind == composite {
		return b.Content(v, field), false // in JSON, it has a dotted key
	} else if required {
		b.fail(v, field, errBlank)
	}
	return nil, false
}

// IsJSON reports whether the record is.
func (b *Builder) IsJSON() bool {
	_, ok := b.input.(*scan.JSON)
	return ok
}

// Content returns the one text of a cell or an element, or nil if there is none.
func (b *Builder) Content(v *Value, field string) []byte {
	switch {
	case v.several:
		b.blame(field, errSeveral)
	case v.kind == composite:
		b.blame(field, errComposite)
	case v.HasText():
		return v.text
	}
	return nil
}

var errSeveral = errors.New("has several values, which only JSON can give it")

// find returns the value at the end of a path of keys, as it is spelled.
func (b *Builder) find(value []byte, path []string) []byte {
	if len(path) == 0 {
		return value
	}
	if b.again == nil {
		b.again = new(scan.JSON)
	}
	s := b.again
	s.Limits = b.input.(*scan.JSON).Limits
	if s.Reset(value, scan.Position{}); !s.Record() || s.Peek() != scan.Object {
		return nil
	}
	s.Value()
	for key, ok := s.Member(); ok; key, ok = s.Member() {
		found, from := string(key) == path[0], s.Offset()
		if s.Skip(); found {
			return b.find(scan.Trim(value[from:s.Offset()]), path[1:])
		}
	}
	return nil
}

// Whole is Raw for a type that decodes itself from the record, which must then be JSON.
func (b *Builder) Whole(record string) (content []byte, isJSON bool) {
	if !b.IsJSON() {
		b.blame("", errors.New("its Go type can be read only from JSON"))
		return nil, false
	}
	return bytesOf(record), true
}

// Check rejects the record for an error, unless that is nil.
func (b *Builder) Check(field string, err error) {
	if err != nil {
		b.blame(field, err)
	}
}

// Sound reports whether no field has been at fault, so that the user's methods can be called.
func (b *Builder) Sound() bool { return b.fault == nil }

// Flattened takes the result of reading a user's struct, and whether that gave the event a time.
func (b *Builder) Flattened(err error, timeField string, inRange bool) {
	if errors.Is(err, runtime.ErrTimeRange) || err == nil && !inRange {
		b.blame(timeField, errUnsetTime)
	}
	b.Check("", err)
}

var errUnsetTime = errors.New("the event's time is unset, or outside the years 1678 to 2261")
