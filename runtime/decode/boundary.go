package decode

import (
	"io"
	"strings"

	"github.com/cepgen/cepgen/runtime/scan"
)

// Boundary is a point between two records of JSON or XML, with all that another decoder needs to go on
// from there. The zero value is the start of a text.
type Boundary struct {
	At      scan.Position
	Wrapper string // the start tag of the element around the records
	InList  bool   // they are the items of an array
}

// StreamFrom is Stream for a reader that stands at a boundary. It keeps Boundary up to date.
func (d *Decoder) StreamFrom(r io.Reader, from Boundary, b *Batch, deliver Deliver) error {
	d.out.start(b, nil, deliver)
	d.boundary, d.marksBoundaries = from, true
	d.reader = flushingReader{io.MultiReader(strings.NewReader(from.Wrapper), r), &d.out}
	at := scan.Position{Line: max(from.At.Line, 1) - strings.Count(from.Wrapper, "\n"), Offset: from.At.Offset - int64(len(from.Wrapper))}
	if d.tokenizer().ResetReader(&d.reader, at); from.InList {
		d.json.ResumeList()
	}
	return d.run()
}

// Boundary is the end of the latest sound record that StreamFrom has read.
func (d *Decoder) Boundary() Boundary { return d.boundary }

func (d *Decoder) endJSONRecord() {
	if d.marksBoundaries {
		d.boundary = Boundary{At: d.json.Position(), InList: d.json.InList()}
	}
}

func (d *Decoder) endXMLRecord(wrapper string) {
	if d.marksBoundaries {
		d.boundary = Boundary{At: d.xml.Position(), Wrapper: wrapper}
	}
}
