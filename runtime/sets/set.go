package sets

import (
	"math"
	"net/netip"
	"unsafe"

	"github.com/cepgen/cepgen/runtime"
)

// Set is one matcher's use of a set or a table.
type Set struct {
	content *Content
	// latest is the row that was last found. An expression asks for one key several times.
	latest int

	stamps [][]uint32 // for each literal of each of the patterns, the epoch in which it was last seen
	epoch  uint32
	text   runtime.Text
	core   *runtime.Core // of its matcher
}

// Start returns a Set for each declaration, with its first content.
func Start(all []*Declared) []Set {
	sets := make([]Set, len(all))
	for i, d := range all {
		sets[i].use(d.First())
	}
	return sets
}

// Declared returns the statement that s stands for.
func (s *Set) Declared() *Declared { return s.content.declared }

// Replace makes c the content from the next event on. It must have been made for s.Declared().
func (s *Set) Replace(c *Content) {
	if c.declared != s.Declared() {
		panic("sets: the " + s.Declared().String() + " was given a content that was made for another declaration")
	}
	if s.use(c); s.core != nil {
		s.core.SettingsChanged()
	}
}

// Join tells a matcher's sets of its core, which must hear when one is replaced.
func Join(all []Set, core *runtime.Core) {
	for i := range all {
		all[i].core = core
	}
}

// Follow gives a matcher's sets the contents of another's.
func Follow(all, leaders []Set) {
	for i := range all {
		if c := leaders[i].content; c != all[i].content {
			all[i].use(c)
		}
	}
}

func (s *Set) use(c *Content) {
	s.content, s.latest, s.stamps = c, noRow, nil
	for _, p := range c.patterns {
		s.stamps = append(s.stamps, make([]uint32, len(p.needing)))
	}
}

// HasString reports whether a text is in the set.
func (s *Set) HasString(item string) bool { return s.content.findText(item) != noRow }

// HasInt reports whether a number is in the set.
func (s *Set) HasInt(item int64) bool { return s.content.findInt(uint64(item)) != noRow }

// HasIP reports whether an address is in the set, or in one of its networks.
func (s *Set) HasIP(item netip.Addr) bool {
	c, stored := s.content, item.As16()
	return item.IsValid() && (c.networks != nil && c.networks.Has(item) || c.findText(unsafe.String(&stored[0], addressBytes)) != noRow)
}

// Row is a row of a table, or none. Every value of none is null.
type Row struct {
	content *Content
	number  int
}

// ByString finds the row with a key.
func (s *Set) ByString(key string) Row {
	if c := s.content; s.latest == noRow || c.text(c.key(s.latest)) != key {
		s.latest = c.findText(key)
	}
	return Row{s.content, s.latest}
}

// ByInt finds the row with a key.
func (s *Set) ByInt(key int64) Row {
	if c := s.content; s.latest == noRow || c.key(s.latest) != uint64(key) {
		s.latest = c.findInt(uint64(key))
	}
	return Row{s.content, s.latest}
}

// ByIP finds the row with a key.
func (s *Set) ByIP(key netip.Addr) Row {
	stored := key.As16()
	return s.ByString(unsafe.String(&stored[0], runtime.Pick(key.IsValid(), addressBytes, 0)))
}

// Found reports whether there is such a row.
func (r Row) Found() bool { return r.number != noRow }

// Has reports whether a column is not null.
func (r Row) Has(column int) bool {
	return r.Found() && !r.content.nulls[r.number*r.content.width+column]
}

func (r Row) cell(column int) uint64 {
	if !r.Found() {
		return 0
	}
	return r.content.cells[r.number*r.content.width+column]
}

// Int reads a whole number, or a time in nanoseconds. Like the methods below, it gives zero for null.
func (r Row) Int(column int) int64 { return int64(r.cell(column)) }

// Float reads a number.
func (r Row) Float(column int) float64 { return math.Float64frombits(r.cell(column)) }

// Bool reads true or false.
func (r Row) Bool(column int) bool { return r.cell(column) != 0 }

// Text reads a text, which stays valid.
func (r Row) Text(column int) string { return r.content.text(r.cell(column)) }

// IP reads an address.
func (r Row) IP(column int) netip.Addr {
	if r.cell(column) == 0 {
		return netip.Addr{}
	}
	return addressOf(r.Text(column))
}
