package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"time"
	"unsafe"

	"github.com/cepgen/cepgen/runtime/snapshot"
)

// ErrDamaged is the error for a batch that cannot be read.
var ErrDamaged = errors.New("a batch of events is damaged")

// AppendInt appends a field, as do the other Append functions. Fields reads them back.
func AppendInt(b []byte, v int64) []byte { return binary.AppendVarint(b, v) }

// AppendDuration appends a duration.
func AppendDuration(b []byte, v time.Duration) []byte { return AppendInt(b, int64(v)) }

// AppendFloat appends every bit of a float.
func AppendFloat(b []byte, v float64) []byte {
	return binary.LittleEndian.AppendUint64(b, math.Float64bits(v))
}

// AppendString appends a string, which need not be UTF-8.
func AppendString(b []byte, v string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(v))), v...)
}

// AppendBool appends a bool.
func AppendBool(b []byte, v bool) []byte {
	if v {
		return append(b, 1)
	}
	return append(b, 0)
}

// AppendTime appends an instant of any year.
func AppendTime(b []byte, v time.Time) []byte {
	return binary.AppendUvarint(AppendInt(b, v.Unix()), uint64(v.Nanosecond()))
}

// AppendIP appends an address with its zone.
func AppendIP(b []byte, v netip.Addr) []byte {
	b, _ = v.AppendBinary(binary.AppendUvarint(b, uint64(v.BitLen()/8+len(v.Zone())))) // it never fails
	return b
}

// AppendValue appends a value of one of the user's Go types. One that cannot travel sets r.Err.
func AppendValue[T any](r *Router, b []byte, v T) []byte {
	b, err := snapshot.AppendValue(b, &v)
	if err != nil && r.Err == nil {
		r.Err = fmt.Errorf("a %T cannot be sent to a worker: %w", v, err)
	}
	return b
}

// ReadValue reads one, starting from its zero value.
func ReadValue[T any](f *Fields, v T) T {
	rest, err := snapshot.ReadValue(f.data[f.at:], &v)
	if f.at = len(f.data) - len(rest); err != nil {
		f.fail()
	}
	return v
}

// Fields reads the fields of one event. Past a fault it gives zero values, and Err tells of it.
type Fields struct {
	data    []byte
	at      int
	damaged bool
}

// ReadFields starts on data, to which the strings that it returns refer.
func ReadFields(data []byte) Fields { return Fields{data: data} }

// Err reports whether the fields that were read were not exactly those in the data.
func (f *Fields) Err() error {
	if f.damaged || f.at < len(f.data) {
		return ErrDamaged
	}
	return nil
}

func (f *Fields) fail() { f.at, f.damaged = len(f.data), true }

func (f *Fields) unsigned() uint64 {
	if f.at < len(f.data) && f.data[f.at] < 0x80 {
		f.at++
		return uint64(f.data[f.at-1])
	}
	v, size := binary.Uvarint(f.data[f.at:])
	if size <= 0 {
		f.fail()
		return 0
	}
	f.at += size
	return v
}

func (f *Fields) take(size uint64) []byte {
	if size > uint64(len(f.data)-f.at) {
		f.fail()
		return nil
	}
	from := f.at
	f.at += int(size)
	return f.data[from:f.at:f.at]
}

func (f *Fields) bytes() []byte { return f.take(f.unsigned()) }

// Int reads what AppendInt wrote, and likewise for the other types.
func (f *Fields) Int() int64 {
	v := f.unsigned()
	return int64(v>>1) ^ -int64(v&1)
}

// Duration reads a duration.
func (f *Fields) Duration() time.Duration { return time.Duration(f.Int()) }

// Float reads a float.
func (f *Fields) Float() float64 {
	if b := f.take(8); b != nil {
		return math.Float64frombits(binary.LittleEndian.Uint64(b))
	}
	return 0
}

// String reads a string, without copying it.
func (f *Fields) String() string {
	b := f.bytes()
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// Bool reads a bool.
func (f *Fields) Bool() bool { return f.unsigned() != 0 }

// Time reads an instant, in UTC.
func (f *Fields) Time() time.Time {
	seconds := f.Int()
	return time.Unix(seconds, int64(f.unsigned())).UTC()
}

// IP reads an address.
func (f *Fields) IP() (v netip.Addr) {
	if v.UnmarshalBinary(f.bytes()) != nil {
		f.damaged = true
	}
	return v
}
