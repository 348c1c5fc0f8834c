// Package scan turns bytes into tokens and values for generated decoders. Its tokenizers, JSON,
// XML, CSV and Lines, pull from a slice or from a window on a reader, and allocate nothing once
// their buffers have grown to the input.
//
// The slices that they return alias the input, and are valid until the next pull. Those that come
// after Hold stay valid until Release, and on a slice all others do until the next Reset.
//
// An error is sticky: every later pull reports that there is no more, so a decoder need only check
// Err at the end of a record.
//
// Users rely on the settings of a matcher's Intake, which are the fields of [Values] and [Limits]
// with the constants of [DateOrder] and [Decimal], and on [Error]. Every other name is only for
// decoders and for cepgen's host. Those keep their signatures, but are not meant to be called by hand.
package scan

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"
)

// Config is all that a decoder must know about one input.
type Config struct {
	Format  Format
	Dialect Dialect // of CSV
	Values  Values
	Limits  Limits
}

// Format is the syntax of an input.
type Format uint8

const (
	Detect Format = iota // not known yet
	FormatJSONLines
	FormatJSON
	FormatCSV
	FormatXML
	FormatLines
)

var formatNames = []string{"", "jsonl", "json", "csv", "xml", "lines"}

func (f Format) String() string { return formatNames[f] }

// Set reads the value of a flag.
func (f *Format) Set(name string) error { return choose(f, formatNames, name) }

// Type names the value of a flag in help text.
func (*Format) Type() string { return "format" }

// choose stores the index of name in names, whose first entry stands for no choice.
func choose[T ~uint8](choice *T, names []string, name string) error {
	i := slices.Index(names, strings.ToLower(name))
	if i < 0 {
		return fmt.Errorf("must be one of %s", strings.Join(names[1:], ", "))
	}
	*choice = T(i)
	return nil
}

// Default limits on input.
const (
	DefaultMaxRecord = 16 << 20
	DefaultMaxDepth  = 256
)

// Limits bounds the memory that input can claim. Zero means the default.
type Limits struct {
	MaxRecord int // bytes of one record or selected node
	MaxDepth  int // levels of nesting
}

// RecordSize is the limit on a record's bytes that is in force.
func (l Limits) RecordSize() int {
	if l.MaxRecord > 0 {
		return l.MaxRecord
	}
	return DefaultMaxRecord
}

func (l Limits) depth() int {
	if l.MaxDepth > 0 {
		return l.MaxDepth
	}
	return DefaultMaxDepth
}

// TooLarge is the error for a record on the given line that is past the limit on size.
func (l Limits) TooLarge(line int) *Error {
	cause := fmt.Sprintf("the record is larger than the limit of %d bytes; --max-record-size raises it", l.RecordSize())
	return &Error{Line: line, Cause: cause, Limit: true}
}

func (l Limits) tooDeep(line int) *Error {
	cause := fmt.Sprintf("the record nests deeper than the limit of %d levels; --max-depth raises it", l.depth())
	return &Error{Line: line, Cause: cause, Limit: true}
}

// Position is a place in an input's UTF-8 text. The zero value is its start.
type Position struct {
	Line   int // from 1
	Offset int64
}

// Error is a fault in the syntax of input, or input past a limit.
type Error struct {
	Line  int
	Cause string
	Limit bool
}

func (e *Error) Error() string { return e.Cause }

// String gives b as a string without copying it. The string is valid as long as b is.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
