// Package decode turns records into events. It holds the part of a generated decoder that does not
// depend on the program: reading tokens, converting values, and batches.
//
// Users rely on [Intake], which a matcher's Intake method returns, for its fields, and on the errors
// [Error] and [FieldError]. Every other name is only for generated code and for cepgen's host. Those
// keep their signatures, so that files which were generated earlier still compile, but are not meant
// to be called by hand.
package decode

import (
	"cmp"
	"io"

	"github.com/cepgen/cepgen/runtime/index"
	"github.com/cepgen/cepgen/runtime/scan"
)

// batchSize is the number of entries at which Stream hands a batch over.
const batchSize = 1024

// Program is the generated part of a decoder.
type Program struct {
	// Names are the members and columns that the program reads. A name's index is its cell in a
	// Record, and the first is "type".
	Names []string
	Lines []Line
	// LineIndex, if set, finds the Lines that may match. The ids of its conditions are their places.
	LineIndex *Conditions
	// Sparse says that some flat event has a Layout, which asks which cells a record has.
	Sparse bool

	// These say that some computed field calls arrival(), record() or record_number().
	AsksArrival, AsksText, AsksNumber bool

	// Tree is set if the program has selectors or paths. Otherwise Reader and Untyped serve.
	Tree *Automaton

	Reader  func(name []byte) func(*Record) // for a record of that type or tag, or nil
	Untyped func(*Record)                   // for a record with no type, or nil

	// Cell is not called. Files that older versions generated still set it.
	Cell func(name []byte) int
}

// strategy is a way to read documents: into the cells of a Record, or by a Tree.
type strategy interface {
	setHeader(d scan.Dialect)
	readRow(cells [][]byte)

	isDocument(s *scan.XML) bool
	enterWrapper(s *scan.XML)
	leaveWrapper()
	readXML(s *scan.XML)

	// tag is the type or tag of the latest JSON or CSV record, or nil.
	tag() []byte
}

// Decoder reads one input. It is not safe for concurrent use.
type Decoder struct {
	program  Program
	format   scan.Format
	dialect  scan.Dialect // as configured
	out      output
	record   Record
	strategy strategy

	tree                        *Tree // the strategy, if it is one
	jsonTemplates, xmlTemplates templates

	json  scan.JSON
	xml   scan.XML
	csv   scan.CSV
	lines scan.Lines

	linePatterns []linePattern
	lineIndex    index.State
	reader       flushingReader
	documentTag  []byte
	cells        [][]byte

	boundary        Boundary
	marksBoundaries bool
}

// New returns a decoder for a generated program.
func New(p Program) *Decoder {
	d := &Decoder{program: p}
	d.out.quotes = p.AsksText
	d.record = Record{Builder: Builder{output: &d.out}, program: &d.program, names: newNameTable(p.Names), cells: make([]Value, len(p.Names))}
	d.record.picker.Choose = d.record.memberNumber
	d.strategy, d.xml.Taken = &d.record, d.out.taken
	if p.Tree != nil {
		d.tree = newTree(&d.program, &d.out)
		d.strategy = d.tree
	}
	d.Configure(scan.Config{Format: scan.FormatJSON})
	return d
}

// Fields returns the names that the program reads from a record.
func (d *Decoder) Fields() []string { return d.program.Names }

// ReadsLines reports whether the program has FROM LINE events.
func (d *Decoder) ReadsLines() bool { return len(d.program.Lines) > 0 }

// ReadsOnlyLines reports whether the program has no other events, so that any text is lines to it.
func (d *Decoder) ReadsOnlyLines() bool {
	return d.ReadsLines() && d.program.Tree == nil && d.program.Reader == nil
}

// Shadowed returns the Automaton's, if there is one.
func (d *Decoder) Shadowed() string {
	if d.program.Tree == nil {
		return ""
	}
	return d.program.Tree.Shadowed
}

// Configure prepares d for an input that is already UTF-8.
func (d *Decoder) Configure(c scan.Config) {
	d.format, d.out.values = c.Format, c.Values
	d.setLimits(c.Limits)
	d.json.Lines = c.Format == scan.FormatJSONLines
	d.xml.Decoded = true
	d.dialect, d.csv.Dialect = c.Dialect, c.Dialect
	if c.Format == scan.FormatCSV {
		d.strategy.setHeader(c.Dialect)
	}
}

func (d *Decoder) setLimits(l scan.Limits) {
	d.json.Limits, d.xml.Limits, d.csv.Limits, d.lines.Limits = l, l, l, l
	if d.out.maxRecord = l.RecordSize(); d.tree != nil {
		d.tree.inner.Limits = l
	}
}

// Decode appends the events and the bad records in data to b. Their strings may point into data.
// An error means that the rest of the input cannot be read.
func (d *Decoder) Decode(data []byte, at scan.Position, b *Batch) error {
	return d.decodeBytes(data, at, b, nil)
}

func (d *Decoder) decodeBytes(data []byte, at scan.Position, b *Batch, deliver Deliver) error {
	d.out.start(b, data, deliver)
	d.tokenizer().Reset(data, at)
	return d.run()
}

// Deliver takes a batch that has something to tell, and returns an empty one to fill next.
type Deliver func(full *Batch) (*Batch, error)

// Stream decodes r to its end, starting in b. It delivers the batch when it is full, before each
// read, and at the end. It returns the error of r or of deliver; other faults are entries.
func (d *Decoder) Stream(r io.Reader, at scan.Position, b *Batch, deliver Deliver) error {
	d.out.start(b, nil, deliver)
	d.reader = flushingReader{r, &d.out}
	d.tokenizer().ResetReader(&d.reader, at)
	return d.run()
}

// flushingReader keeps events from waiting in a batch while the input is quiet.
type flushingReader struct {
	io.Reader
	out *output
}

func (r *flushingReader) Read(p []byte) (int, error) {
	if r.out.flush(); r.out.stop != nil {
		return 0, r.out.stop
	}
	return r.Reader.Read(p)
}

type tokenizer interface {
	Reset(data []byte, at scan.Position)
	ResetReader(r io.Reader, at scan.Position)
	Offset() int64
	Retain(offset int64)
	Since(offset int64) []byte
}

func (d *Decoder) tokenizer() tokenizer {
	switch d.format {
	case scan.FormatXML:
		return &d.xml
	case scan.FormatCSV:
		return &d.csv
	case scan.FormatLines:
		return &d.lines
	}
	return &d.json
}

func (d *Decoder) run() error {
	d.out.input, d.out.isRow = d.tokenizer(), d.format == scan.FormatCSV || d.format == scan.FormatLines
	switch d.format {
	case scan.FormatXML:
		d.runXML()
	case scan.FormatCSV:
		d.runCSV()
	case scan.FormatLines:
		d.runLines()
	default:
		d.runJSON()
	}
	d.out.flush()
	return cmp.Or(d.out.stop, d.out.readError)
}

func (d *Decoder) runJSON() {
	s, out := &d.json, &d.out
	for out.ready() && s.Record() {
		line := s.Line()
		out.beginRecord(line)
		if out.place = s.Offset(); d.tree == nil {
			out.startQuote(out.place)
			d.record.readJSON(s)
		} else {
			d.jsonTemplates.readJSON(d.tree, s)
		}
		if err := s.Err(); err != nil {
			out.broken(err, line, s.Offset())
		} else if d.endJSONRecord(); !out.fitted {
			out.passOver(describeRecord, d.strategy.tag())
		}
	}
	out.brokenEnd(s.Err(), s.Offset())
}

func (d *Decoder) runXML() {
	s, out := &d.xml, &d.out
	depth := 0 // of documents: 1 inside a wrapper
	bare, wrapper := false, ""
	defer d.strategy.leaveWrapper()
	for out.ready() {
		if d.tree != nil {
			if name := d.xmlTemplates.readXML(d.tree, s); name != nil {
				if bare = false; !out.fitted {
					out.passOver(describeElement, name)
				}
				d.endXMLRecord(wrapper)
				continue
			}
		}
		switch {
		case s.Child():
			d.documentTag = append(d.documentTag[:0], s.Name()...)
			line, start := s.Line(), s.TokenOffset()
			out.beginRecord(line)
			if out.place = start; depth == 0 && !d.strategy.isDocument(s) {
				depth, bare = 1, len(s.Attrs()) > 0 && start >= d.boundary.At.Offset
				if d.marksBoundaries {
					wrapper = string(s.Since(start))
				}
				d.strategy.enterWrapper(s)
				continue
			}
			bare = false
			s.BeginRecord()
			d.strategy.readXML(s)
			if s.Err() != nil {
				out.brokenElement(s, d.documentTag, line)
				if !s.Recover(depth) {
					return
				}
				continue
			}
			if s.EndRecord(); !out.fitted {
				out.passOver(describeElement, d.documentTag)
			}
			if d.endXMLRecord(wrapper); d.tree != nil {
				d.xmlTemplates.learnXML(d.tree, s.Since(start), d.documentTag)
			}
		case s.Err() != nil:
			if !s.Unclosed() {
				out.broken(s.Err(), 0, s.Offset())
			}
			if s.Unclosed() || !s.Recover(depth) {
				return
			}
		case depth == 1:
			// A would-be wrapper with attributes and no children was a record.
			if bare {
				out.passOver(describeElement, d.documentTag)
			}
			depth, wrapper = 0, ""
			d.endXMLRecord(wrapper)
			d.strategy.leaveWrapper()
		default:
			return
		}
	}
}
