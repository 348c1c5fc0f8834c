package sets

import (
	"errors"
	"fmt"
	"math"
	"net/netip"
	"unsafe"

	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/index"
)

// Builder makes a Content. Give it a value for each column in turn, and then end the row.
type Builder struct {
	content *Content
	texts   []byte
	fault   error // of the open row
}

// NewBuilder starts on an empty content.
func (d *Declared) NewBuilder() *Builder {
	c := &Content{declared: d, width: len(d.Columns), slots: make([]slot, 8)}
	for _, p := range d.Patterns {
		c.patterns = append(c.patterns, &patterns{Pattern: p})
	}
	return &Builder{content: c}
}

func (b *Builder) add(cell uint64, null bool) {
	b.content.cells, b.content.nulls = append(b.content.cells, cell), append(b.content.nulls, null)
}

// Null gives an optional column no value.
func (b *Builder) Null() { b.add(0, true) }

// Int adds a whole number, or a time in nanoseconds.
func (b *Builder) Int(n int64) { b.add(uint64(n), false) }

// Float adds a number.
func (b *Builder) Float(f float64) { b.add(math.Float64bits(f), false) }

// Bool adds true or false.
func (b *Builder) Bool(v bool) { b.Int(runtime.Pick[int64](v, 1, 0)) }

// String adds a copy of a text.
func (b *Builder) String(text string) {
	b.add(uint64(len(b.texts))<<32|uint64(len(text)), false)
	b.texts = append(b.texts, text...)
	b.content.texts = unsafe.String(unsafe.SliceData(b.texts), len(b.texts))
}

// IP adds an address, without its zone.
func (b *Builder) IP(a netip.Addr) { b.Network(netip.PrefixFrom(a, a.BitLen())) }

// Network adds a network, or an address with all its bits.
func (b *Builder) Network(p netip.Prefix) {
	const mappedBits = 96
	if !p.IsValid() {
		b.fault = errors.New("the address or network is not valid")
	}
	if p.Addr().Is4In6() && p.Bits() >= mappedBits {
		p = netip.PrefixFrom(p.Addr().Unmap(), p.Bits()-mappedBits)
	}
	var stored [addressBytes + 1]byte
	*(*[addressBytes]byte)(stored[:]), stored[addressBytes] = p.Masked().Addr().As16(), byte(p.Bits())
	b.String(unsafe.String(&stored[0], runtime.Pick(p.IsSingleIP(), addressBytes, len(stored))))
}

// EndRow drops an item that a set has already. After an error the Builder is of no use.
func (b *Builder) EndRow() error {
	c := b.content
	row := c.Len() - 1
	switch {
	case b.fault != nil:
		return b.fault
	case len(b.texts)+8*len(c.cells) > MaxBytes:
		return fmt.Errorf("the %s is larger than the limit of %d bytes", c.declared, MaxBytes)
	}
	hash, earlier := b.find(c.key(row))
	switch {
	case earlier != noRow && c.declared.Table:
		return fmt.Errorf("the key %.100s is in the table twice", c.appendCell(nil, row, 0))
	case earlier != noRow:
		if c.declared.Columns[0].Kind != Int {
			b.texts = b.texts[:c.key(row)>>32]
			c.texts = c.texts[:len(b.texts)]
		}
		c.cells, c.nulls = c.cells[:row], c.nulls[:row]
		return nil
	case row == MaxEntries:
		return fmt.Errorf("the %s has more than the limit of %d entries", c.declared, MaxEntries)
	}
	for _, p := range c.patterns {
		if err := p.add(c.text(c.key(row))); err != nil {
			return err
		}
	}
	b.insert(slot{hash, int32(row + 1)})
	return nil
}

func (b *Builder) find(key uint64) (hash uint32, row int) {
	c := b.content
	if c.declared.Columns[0].Kind == Int {
		return hashInt(key), c.findInt(key)
	}
	return hashText(c.text(key)), c.findText(c.text(key))
}

func (b *Builder) insert(s slot) {
	c := b.content
	if old := c.slots; 2*int(s.row) > len(old) {
		c.slots = make([]slot, 2*len(old))
		for _, s := range old {
			if s.row != 0 {
				b.place(s)
			}
		}
	}
	b.place(s)
}

func (b *Builder) place(s slot) {
	slots := b.content.slots
	mask := uint32(len(slots) - 1)
	at := s.hash & mask
	for slots[at].row != 0 {
		at = (at + 1) & mask
	}
	slots[at] = s
}

// Finish returns the content, and ends the use of b.
func (b *Builder) Finish() *Content {
	c := b.content
	if c.declared.Columns[0].Kind == Network {
		var networks []netip.Prefix
		for _, cell := range c.cells {
			if stored := c.text(cell); len(stored) > addressBytes {
				networks = append(networks, networkOf(stored))
			}
		}
		if networks != nil {
			c.networks = index.NewAddressSet(nil, networks)
		}
	}
	for _, p := range c.patterns {
		p.finish()
	}
	return c
}

// Fill replaces the content of s with some entries, each of whose values add gives to a Builder.
// After an error the content is as it was.
func Fill[T any](s *Set, entries []T, add func(*Builder, T)) error {
	b := s.Declared().NewBuilder()
	for i, entry := range entries {
		add(b, entry)
		if err := b.EndRow(); err != nil {
			return fmt.Errorf("%s, entry %d: %w", s.Declared(), i, err)
		}
	}
	s.Replace(b.Finish())
	return nil
}
