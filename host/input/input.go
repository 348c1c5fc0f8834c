// Package input opens files as people save them. It undoes compression and text encodings, finds
// the format and a table's dialect, and cuts the text into blocks of whole records.
package input

import (
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/cepgen/cepgen/host/sharedfile"
	"github.com/cepgen/cepgen/runtime/scan"
)

// Options holds what the user and the program know about an input. The rest is detected.
type Options struct {
	Format    scan.Format
	Encoding  string // a name such as utf-16le or shift_jis
	Delimiter string // of a table: one character, or comma, semicolon, tab, pipe or space
	NoHeader  bool   // a table's first row is a record
	NoQuotes  bool   // a quote in a table is a character like any other
	Values    scan.Values
	Limits    scan.Limits

	// Fields lists the names that the program reads from a record. They tell a header from a title.
	Fields []string
	// Lines says that the program has FROM LINE events, so that plain text is not a table.
	Lines bool
	// FitsLine, if set, reports whether one of them takes a line. Text before any such line may be a banner.
	FitsLine func(line []byte) bool
	// Undecided, if set, is called before waiting for more, when whole lines have come that tell no format.
	Undecided func(first []byte)
	// Shadowed is the name in a pattern's first step, if a /* beside it leaves XML with no wrapper.
	Shadowed string
	// Live says that the input may never end.
	Live bool
	// Unpacked, if set, says that the input is the text of an Unpacker.
	Unpacked *Unpacked
}

// Input is an open input, as UTF-8 text.
type Input struct {
	Name   string
	Config scan.Config
	Start  scan.Position // where the records start
	// Compressed says that the text was packed, and so is not being written.
	Compressed bool
	Size       int64 // of a regular file; otherwise 0

	file    io.Closer
	raw     counter
	text    *lookahead
	next    scan.Position // of the next block
	notes   []string
	guesser *encodingGuesser
	holes   *holeSkipper
	log     *eventLog

	unpacked *Unpacked

	direct   bool  // only guesser and holes stand between the file and the text
	markSize int64 // of a byte-order mark that was dropped
}

// Open opens a file, or standard input for "-". It waits for enough input to tell the format.
func Open(path string, o Options) (*Input, error) {
	if path == "-" {
		return New("stdin", os.Stdin, o)
	}
	file, err := sharedfile.Open(path)
	if err != nil {
		return nil, err
	}
	in, err := New(path, file, o)
	if err != nil {
		file.Close()
		return nil, err
	}
	in.file = file
	return in, nil
}

// New reads an input from r, which Close leaves open. It waits for enough input to tell the format.
func New(name string, r io.Reader, o Options) (*Input, error) {
	in := newInput(name, r, o)
	if file, ok := r.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			in.Size = info.Size()
		} else if err == nil && info.IsDir() {
			return nil, fmt.Errorf("%s: is a folder, not a file", name)
		}
	}
	if err := in.prepare(o); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	in.next = in.Start
	return in, nil
}

func newInput(name string, r io.Reader, o Options) *Input {
	in := &Input{
		Name:     name,
		Config:   scan.Config{Format: o.Format, Values: o.Values, Limits: o.Limits},
		Start:    scan.Position{Line: 1},
		unpacked: o.Unpacked,
	}
	if in.raw.source = r; o.Unpacked != nil {
		in.Size = o.Unpacked.Size
	}
	return in
}

// unpack sets text, and reports whether that is no text yet, but an event log.
func (in *Input) unpack(encoding string) (isLog bool, err error) {
	raw := &lookahead{source: &in.raw}
	if in.text = raw; in.unpacked != nil {
		return isEventLog(raw), nil
	}
	data, err := decompress(raw)
	if err != nil {
		return false, err
	}
	if in.text, in.Compressed = data, data != raw; isEventLog(data) {
		return true, nil
	}
	decoded, err := in.decode(data, encoding)
	if err != nil {
		return false, err
	}
	in.markSize = in.Progress() - int64(len(raw.head))
	in.text = withLineFeeds(decoded)
	in.direct = data == raw && in.guesser != nil && in.text == decoded
	return false, nil
}

func (in *Input) prepare(o Options) error {
	if _, err := parseDelimiter(o.Delimiter); err != nil {
		return err
	}
	if isLog, err := in.unpack(o.Encoding); err != nil {
		return err
	} else if isLog {
		return in.openEventLog(in.text, o)
	}
	for in.Size > 0 && in.text.grow() { // a file can be sampled without waiting
	}
	if o.Format == scan.Detect {
		in.Config.Format = detect(in.text, o)
	}
	if len(in.text.head) == 0 && in.text.err != nil && in.text.err != io.EOF {
		return in.text.err
	}
	if in.Config.Format == scan.FormatXML && o.Shadowed != "" {
		in.note("a pattern starts with /*, so no element was taken for a wrapper, and /%s selects only at the top level; //%[1]s selects at any depth", o.Shadowed)
	}
	if in.Config.Format == scan.FormatCSV && o.NoHeader {
		in.readHeaderless(o)
	} else if in.Config.Format == scan.FormatCSV {
		return in.readHeader(o)
	}
	return nil
}

// Read reads the text from Start on. It must not be mixed with NextBlock.
func (in *Input) Read(p []byte) (int, error) { return in.text.Read(p) }

// Close closes a file that Open opened.
func (in *Input) Close() error {
	if in.log.close(); in.file == nil {
		return nil
	}
	return in.file.Close()
}

// Progress is the number of bytes read so far, before decompression. Any goroutine may ask.
func (in *Input) Progress() int64 { return in.raw.count.Load() }

// Notes lists the guesses made about the input that a user should know of. Any goroutine may ask.
func (in *Input) Notes() []string {
	notes := slices.Clone(in.notes)
	if in.unpacked != nil {
		return append(notes, in.unpacked.Notes()...)
	}
	if in.guesser != nil && in.guesser.converted.Load() {
		notes = append(notes, "bytes that are not UTF-8 were read as Windows-1252; --encoding names another encoding")
	}
	if in.holes != nil && in.holes.skipped.Load() {
		notes = append(notes, "NUL bytes before a line were passed over; truncating a file that is being written leaves them, and so does a power cut")
	}
	return notes
}

// Doubt gives a warning if the time of an input's first event was probably misread, or else "".
func Doubt(first time.Time) string {
	const dayOf2000, dayOf2050 = 36526, 54789 // as spreadsheets count
	if seconds := first.Unix(); seconds < dayOf2000 || seconds > dayOf2050 {
		return ""
	}
	return fmt.Sprintf("the first time, %d, was read as seconds since 1970; if it is a spreadsheet's day number, "+
		"format the column as dates and save it again", first.Unix())
}

func (in *Input) note(format string, args ...any) {
	in.notes = append(in.notes, fmt.Sprintf(format, args...))
}

type counter struct {
	source io.Reader
	count  atomic.Int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.source.Read(p)
	c.count.Add(int64(n))
	return n, err
}
