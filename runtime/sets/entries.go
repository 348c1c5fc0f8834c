package sets

// Generated code holds a content as one string, which Go compiles at once. A row is a line, with a tab
// between its values. A text is quoted as in Go, a time is its nanoseconds, and null is nothing.

import (
	"math"
	"net/netip"
	"strconv"
	"strings"
)

// Entries spells the content for Declared.Entries.
func (c *Content) Entries() string {
	var b []byte
	for row := range c.Len() {
		for column := range c.width {
			b = append(c.appendCell(b, row, column), '\t')
		}
		b[len(b)-1] = '\n'
	}
	return string(b)
}

func (c *Content) appendCell(b []byte, row, column int) []byte {
	at := row*c.width + column
	switch cell, kind := c.cells[at], c.declared.Columns[column].Kind; {
	case c.nulls[at]:
		return b
	case kind == String:
		return strconv.AppendQuote(b, c.text(cell))
	case kind == Float:
		return strconv.AppendFloat(b, math.Float64frombits(cell), 'g', -1, 64)
	case kind != IP && kind != Network:
		return strconv.AppendInt(b, int64(cell), 10)
	case len(c.text(cell)) == addressBytes:
		return addressOf(c.text(cell)).AppendTo(b)
	}
	return networkOf(c.text(c.cells[at])).AppendTo(b)
}

func (d *Declared) parse(entries string) (*Content, error) {
	b := d.NewBuilder()
	for line := range strings.Lines(entries) {
		line = strings.TrimSuffix(line, "\n")
		for i := range d.Columns {
			var cell string
			cell, line, _ = strings.Cut(line, "\t")
			if err := b.parseCell(d.Columns[i].Kind, cell); err != nil {
				return nil, err
			}
		}
		if err := b.EndRow(); err != nil {
			return nil, err
		}
	}
	return b.Finish(), nil
}

func (b *Builder) parseCell(kind Kind, cell string) error {
	switch {
	case cell == "":
		b.Null()
		return nil
	case kind == String:
		text, err := strconv.Unquote(cell)
		b.String(text)
		return err
	case kind == Float:
		f, err := strconv.ParseFloat(cell, 64)
		b.Float(f)
		return err
	case kind == IP || kind == Network:
		p, err := ParseNetwork(cell)
		b.Network(p)
		return err
	}
	n, err := strconv.ParseInt(cell, 10, 64)
	b.Int(n)
	return err
}

// ParseNetwork reads a network such as 10.0.0.0/8, or an address.
func ParseNetwork(text string) (netip.Prefix, error) {
	if strings.Contains(text, "/") {
		return netip.ParsePrefix(text)
	}
	a, err := netip.ParseAddr(text)
	return netip.PrefixFrom(a, a.BitLen()), err
}
