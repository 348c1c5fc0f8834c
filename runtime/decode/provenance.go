package decode

// A document's number is its offset in its text, plus a number that the text starts at. So decoders that
// share a text agree without talking, and a text that is read again gets the same numbers. Texts start
// far apart: each a golden section of all 2^63 numbers after the one before, from a random first. Among
// a billion texts, any two are then gigabytes apart.

import (
	"math"
	"math/rand/v2"
	"sync/atomic"
	"time"
)

// Origin is where a text comes from.
type Origin struct {
	Name    string // of a file, a topic or a subject
	Numbers int64  // what record_number() counts from
}

var (
	numbersSeed = rand.Uint64()
	textCount   atomic.Uint64
)

// NewNumbers returns the Numbers of a text that is like no other, in any process. They are never 0.
func NewNumbers() int64 {
	const goldenSection = 0x9e3779b97f4a7c15
	return int64((numbersSeed+textCount.Add(1)*goldenSection)>>1 | 1)
}

// SetOrigin says where the texts that follow come from.
func (d *Decoder) SetOrigin(o Origin) { d.out.origin = o }

// AsksNumber reports whether the program needs an Origin's Numbers.
func (d *Decoder) AsksNumber() bool { return d.program.AsksNumber }

// AsksArrival reports whether the program takes the time at which it decodes each record.
func (d *Decoder) AsksArrival() bool { return d.program.AsksArrival }

// provenance is what an output knows of the document at hand.
type provenance struct {
	origin Origin
	// place is an offset that no other document of the text has: that of its start, or of a row's end.
	place int64

	arrival time.Time
	arrived int64 // the offset that had been read at that time, or negative
}

// Arrival returns the time at which the record or node was read. It never goes back, though the clock may.
func (b *Builder) Arrival() time.Time {
	if b.arrived != b.offset {
		if now := time.Now().Round(0).UTC(); now.After(b.arrival) {
			b.arrival = now
		}
		b.arrived = b.offset
	}
	return b.arrival
}

// Origin returns the name of the document's source.
func (b *Builder) Origin() string { return b.origin.Name }

// RecordNumber returns the document's number.
func (b *Builder) RecordNumber() int64 { return (b.origin.Numbers + b.place) & math.MaxInt64 }
