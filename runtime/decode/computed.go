package decode

import (
	"cmp"
	"errors"
	"time"

	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/scan"
)

var (
	errComputedNull   = errors.New("is computed as null")
	errComputedNoTime = errors.New("the computed time is null, and an event needs its time")
	errComputedTime   = errors.New("the computed time is outside the years 1678 to 2261")
)

// Core serves the functions of computed fields that need a time zone. It is that of the input's times.
func (b *Builder) Core() *runtime.Core {
	if b.core == nil {
		b.core = new(runtime.Core)
	}
	b.core.Location = cmp.Or(b.values.Location, time.UTC)
	return b.core
}

// Settings serves the to_ functions, which read a text as this input's fields are read.
func (b *Builder) Settings() scan.Settings { return b.values.Settings() }

// Lasting makes a computed string last as long as the batch.
func (b *Builder) Lasting(s string) string { return b.keep(bytesOf(s)) }

// ComputedNull rejects the record, for a field that has no ?.
func (b *Builder) ComputedNull(field string) { b.blame(field, errComputedNull) }

// ComputedNoTime is ComputedNull for the event's time, which can have none.
func (b *Builder) ComputedNoTime(field string) { b.blame(field, errComputedNoTime) }

// EventTime returns a computed time, and rejects the record unless an event can have that.
func (b *Builder) EventTime(nanoseconds int64, field string) int64 {
	if _, inRange := runtime.EventTimeIn(nanoseconds, 1); !inRange {
		b.blame(field, errComputedTime)
	} else if b.fault == nil {
		b.values.Computed(nanoseconds)
	}
	return nanoseconds
}

func (b *Builder) blame(field string, cause error) {
	if b.fault == nil {
		b.fault = &FieldError{Field: field, Err: cause}
	}
}
