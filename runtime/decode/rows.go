package decode

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/cepgen/cepgen/runtime/scan"
)

func (d *Decoder) runCSV() {
	s, out := &d.csv, &d.out
	for out.ready() {
		var bare []byte
		var starts []int
		out.startQuote(s.Offset())
		if d.program.Tree == nil {
			bare, starts = s.NextBare()
		}
		if bare == nil && !s.Next() {
			break
		}
		if s.NewHeader || s.Joined > 0 {
			d.heedTable()
		}
		out.beginRecord(s.Line())
		if out.place = s.Offset(); out.quotes {
			out.row = s.Text(out.from)
		}
		entries := len(out.batch.Entries)
		if out.offset = s.Offset(); bare != nil {
			d.record.readBareRow(bare, starts)
		} else if err := s.Err(); err == nil {
			d.strategy.readRow(s.Fields)
		} else {
			out.broken(err, s.Line(), s.Offset())
			out.fitted = true
		}
		if !out.fitted {
			out.passOver(describeRecord, d.strategy.tag())
		}
		// A row of names cannot be an event, since that needs a time.
		if last := len(out.batch.Entries) - 1; !out.fitted || last >= entries && out.batch.Entries[last].Type == Rejected {
			d.refuseNewHeader(bare, starts)
		}
	}
	out.brokenEnd(s.Err(), s.Offset())
}

// heedTable acts on what the tokenizer has noticed on its way to the latest row.
func (d *Decoder) heedTable() {
	s, joined := &d.csv, &d.out.batch.Joined
	if s.NewHeader {
		d.strategy.setHeader(s.Dialect)
	}
	if s.Joined > 0 {
		if joined.Rows++; joined.Rows == 1 {
			joined.First, joined.Last = s.Line(), s.Joined
		}
	}
	s.NewHeader, s.Joined = false, 0
}

// refuseNewHeader ends the input at a header that moves a column which the program reads, as in files
// that were joined. The rows after it would be misread.
func (d *Decoder) refuseNewHeader(bare []byte, starts []int) {
	if tag := d.strategy.tag(); !d.out.fitted && tag != nil && !namesColumn(d.csv.Dialect.Header, tag) {
		return // the quick way for rows of other types
	}
	cells := d.csv.Fields
	if bare != nil {
		cells = d.cells[:0]
		for i := range d.csv.Dialect.Header {
			cells = append(cells, bare[starts[i]:starts[i+1]-1])
		}
		d.cells = cells
	}
	names := 0
	for _, cell := range cells {
		if namesColumn(d.csv.Dialect.Header, cell) {
			names++
		}
	}
	if names < 2 || 2*names < len(cells) {
		return
	}
	var next scan.Dialect
	for _, cell := range cells {
		next.Header = append(next.Header, string(cell))
	}
	if !slices.Equal(findColumns(next, d.program.Names), findColumns(d.csv.Dialect, d.program.Names)) {
		d.out.readError = fmt.Errorf("line %d is a header with other columns than the first; give each table as an input of its own", d.csv.Line())
	}
}

func namesColumn(header []string, cell []byte) bool {
	return len(cell) > 0 && slices.ContainsFunc(header, func(name string) bool { return len(name) == len(cell) && bytes.EqualFold(bytesOf(name), cell) })
}
