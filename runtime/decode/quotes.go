package decode

// For record(), the tokenizer keeps the input from the start of the first record or candidate that is
// not decided yet, and a Tree notes where each candidate starts and ends. Candidates do not move before
// they are decided, so their extents lie in a slice beside the nodes.

import (
	"fmt"

	"github.com/cepgen/cepgen/runtime/scan"
)

// extent is a stretch of the input, by offsets.
type extent struct{ start, end int64 }

// quoting is the part of an output that serves record().
type quoting struct {
	quotes bool // the program asks for it
	input  tokenizer
	row    []byte // the text of the row or the line at hand
	isRow  bool
	from   int64 // where the flat record at hand starts

	again *scan.JSON // reads a quoted record for Raw
}

// startQuote says that a flat record starts at an offset.
func (o *output) startQuote(offset int64) {
	if o.from = offset; o.quotes {
		o.input.Retain(offset)
	}
}

// Quote returns the text of the record.
func (r *Record) Quote() string {
	if r.isRow {
		return r.keep(r.row)
	}
	return r.quote(extent{r.from, r.offset})
}

// Quote returns the text of a candidate. That of a JSON scalar or of a cell is its value.
func (t *Tree) Quote(n Node) string {
	switch v := &t.nodes[n]; {
	case v.kind == null:
		return "null"
	case !t.isXML && v.kind != composite:
		return t.keep(t.text[v.value.start:v.value.end])
	case t.isRow:
		return t.keep(t.row)
	}
	return t.quote(t.extents[n])
}

func (b *Builder) quote(e extent) string {
	text := b.input.Since(e.start)
	if text == nil {
		b.blame("record()", fmt.Errorf("the text passes the limit of %d bytes for one record; --max-record-size raises it", b.maxRecord))
		return ""
	}
	return b.keep(scan.Trim(text[:e.end-e.start]))
}

// noteStart takes the candidate that has just opened. Its first token is the latest.
func (t *Tree) noteStart() {
	start := t.input.Offset() - int64(len("{"))
	if s, isXML := t.input.(*scan.XML); isXML {
		start = s.TokenOffset()
	}
	if t.noteExtent(t.top, extent{start: start}); t.waiting == t.top {
		t.input.Retain(start)
	}
}

func (t *Tree) noteExtent(n Node, e extent) {
	t.extents = append(t.extents, make([]extent, max(int(n)+1-len(t.extents), 0))...)
	t.extents[n] = e
}
