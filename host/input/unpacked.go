package input

// Reading has two halves. Unpacking undoes compression and encodings, and depends on no rules. It has state
// that cannot be saved, so it stays in one process for as long as its stream lasts. Finding the format
// depends on the rules, and its result is plain data, with which another program can go on in mid-text.

import (
	"io"
	"sync/atomic"

	"github.com/cepgen/cepgen/runtime/scan"
)

// Unpacker gives an input as UTF-8 text. An event log is only decompressed.
type Unpacker struct {
	source   io.Reader
	encoding string
	in       atomic.Pointer[Input]
	err      error
}

// NewUnpacker reads nothing yet. The encoding is as in Options.
func NewUnpacker(r io.Reader, encoding string) *Unpacker {
	return &Unpacker{source: r, encoding: encoding}
}

func (u *Unpacker) Read(p []byte) (int, error) {
	if u.in.Load() == nil {
		in := newInput("", u.source, Options{})
		_, u.err = in.unpack(u.encoding)
		u.in.Store(in)
	}
	if u.err != nil {
		return 0, u.err
	}
	return u.in.Load().Read(p)
}

// Notes is as for an Input.
func (u *Unpacker) Notes() []string {
	if in := u.in.Load(); in != nil {
		return in.Notes()
	}
	return nil
}

// Unpacked is what an Unpacker's text does not show of its input.
type Unpacked struct {
	Size  int64 // of a regular file; otherwise 0
	Notes func() []string
}

// Syntax is all that was detected about a text.
type Syntax struct {
	Format    scan.Format
	Dialect   scan.Dialect
	Decimal   scan.Decimal
	DateOrder scan.DateOrder
}

// SyntaxOf takes it from an Input's Config.
func SyntaxOf(c *scan.Config) Syntax {
	return Syntax{c.Format, c.Dialect, c.Values.Decimal, c.Values.DateOrder}
}

// Continue reads on in an Unpacker's text, from a position between two records at which r stands.
func Continue(name string, r io.Reader, o Options, s Syntax, at scan.Position) *Input {
	o.Format, o.Values.Decimal, o.Values.DateOrder = s.Format, s.Decimal, s.DateOrder
	in := newInput(name, r, o)
	in.Config.Dialect, in.Start, in.next, in.text = s.Dialect, at, at, &lookahead{source: &in.raw}
	in.raw.count.Store(at.Offset)
	if s.Format == scan.FormatCSV && !o.NoHeader {
		header, fields := candidate{Dialect: s.Dialect}, withDottedColumns(o.Fields, s.Dialect.Header)
		header.count(o.Fields)
		in.noteMissingColumns(header, fields)
	}
	return in
}

// IsEventLog reports whether the text is made from an event log, so that its offsets are none of the input's.
func (in *Input) IsEventLog() bool { return in.log != nil }
