package decode

import (
	"math"
	"net/netip"
	"strconv"
	"time"

	"github.com/cepgen/cepgen/runtime/scan"
)

// A constructor's document is never printed and parsed. Generated code calls Open, Write and Close
// in the order of its parts, and those drive a Tree as the XML reader would.

// Built reads the documents of a built stream straight from their constructor's calls.
type Built struct {
	tree   *Tree
	batch  Batch
	starts []int // where the text of each open element starts
}

// NewBuilt takes over a decoder that has a tree automaton.
func NewBuilt(d *Decoder) *Built {
	b := &Built{tree: d.tree}
	d.Configure(scan.Config{Values: scan.Values{Decimal: scan.DecimalPoint}, Limits: scan.Limits{MaxRecord: math.MaxInt32}})
	d.out.start(&b.batch, nil, nil)
	b.tree.clock = clockFixed
	return b
}

// Begin starts a document with that time.
func (b *Built) Begin(now int64) {
	b.batch.Reset()
	b.tree.restart(b.tree.automaton.XMLStart, true)
	b.tree.beginDocument()
	b.tree.latest = time.Unix(0, now).UTC()
}

// Open starts an element.
func (b *Built) Open(prefix, name string) {
	t := b.tree
	l := t.xmlLabel(bytesOf(prefix), bytesOf(name))
	state := t.childState(l)
	t.open(state, l, bytesOf(name), 1)
	b.starts = append(b.starts, t.beginText(state))
}

// Close ends the innermost open element.
func (b *Built) Close() {
	t, last := b.tree, len(b.starts)-1
	t.endText(t.nodes[t.top].state, b.starts[last])
	b.starts = b.starts[:last]
	t.close()
}

// Batch returns the events of the document, once its root is closed. They last until Begin.
func (b *Built) Batch() *Batch { return &b.batch }

// Scalar is the Go type of a column.
type Scalar interface {
	int64 | float64 | string | bool | netip.Addr | time.Time | time.Duration
}

// Write adds a value to the text of the open element.
func Write[T Scalar](b *Built, value T) {
	if t := b.tree; t.collecting > 0 {
		t.chars = appendText(t.chars, value)
	}
}

// WriteList adds values with spaces between them.
func WriteList[T Scalar](b *Built, values []T) {
	for i, value := range values {
		if i > 0 {
			Write(b, " ")
		}
		Write(b, value)
	}
}

// appendText spells a value as a printed constructor does.
func appendText[T Scalar](b []byte, value T) []byte {
	switch v := any(value).(type) {
	case string:
		return append(b, v...)
	case int64:
		return strconv.AppendInt(b, v, 10)
	case bool:
		return strconv.AppendBool(b, v)
	case netip.Addr:
		return v.AppendTo(b)
	case time.Time:
		return v.UTC().AppendFormat(b, time.RFC3339Nano)
	case time.Duration:
		return strconv.AppendFloat(b, v.Seconds(), 'f', -1, 64)
	case float64:
		if size := math.Abs(v); size != 0 && (size < 1e-6 || size >= 1e21) {
			return strconv.AppendFloat(b, v, 'e', -1, 64)
		}
		return strconv.AppendFloat(b, v, 'f', -1, 64)
	}
	return b
}
