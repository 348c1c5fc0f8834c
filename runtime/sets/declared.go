// Package sets holds a matcher's sets and tables. A set is a table of one column.
//
// A [Declared] is a SET or TABLE statement, and a [Content] its entries, which never change and may
// be shared. Each matcher has a [Set], whose content can be replaced between events. Users rely on
// Set.Replace, Set.Declared and the limits; the other names are for generated code and cepgen's host.
package sets

import (
	"fmt"
	"strings"
	"sync"
	"time"
)

// The limits on one set or table.
const (
	MaxEntries  = 20_000_000
	MaxBytes    = 1 << 30   // of its texts, with 8 more for each value
	MaxPatterns = 1_000_000 // entries of a set that LIKE or GLOB reads
	MaxRegexps  = 10_000    // entries of a set that MATCHES reads
)

// Kind is the type of a column.
type Kind uint8

// The kinds. Only a set holds Networks, among which are single addresses.
const (
	String Kind = iota
	Int
	Float
	Bool
	IP
	Time
	Network
)

// Column is a field of a table, or the items of a set.
type Column struct {
	Name     string
	Kind     Kind
	Optional bool
	Path     []string      // the names that lead to it in a row
	Layout   string        // of a time, or empty
	Unit     time.Duration // of a time that is a number
}

// Declared is a SET or TABLE statement.
type Declared struct {
	Name     string
	Table    bool
	Columns  []Column  // the first is the key
	Patterns []Pattern // the ways in which queries read the items as patterns
	// File, if not empty, must be read before a matcher is made. Otherwise Entries is the content, as
	// Content.Entries spells it.
	File, Entries string

	lock  sync.Mutex
	first *Content
}

func (d *Declared) String() string {
	if d.Table {
		return "table " + d.Name
	}
	return "set " + d.Name
}

// StartWith gives c to every matcher that is made from now on.
func (d *Declared) StartWith(c *Content) {
	d.lock.Lock()
	defer d.lock.Unlock()
	d.first = c
}

// First returns the content with which a matcher starts. Entries is parsed once in a process.
func (d *Declared) First() *Content {
	d.lock.Lock()
	defer d.lock.Unlock()
	if d.first == nil && d.File != "" {
		panic(fmt.Sprintf("sets: the %s has not been read from %s", d, d.File))
	}
	if d.first == nil {
		var err error
		if d.first, err = d.parse(d.Entries); err != nil {
			panic("sets: the generated data is damaged: " + err.Error())
		}
	}
	return d.first
}

// Find returns the place of the set or table of that name.
func Find(all []*Declared, name string) (int, error) {
	var names []string
	for i, d := range all {
		if d.Name == name {
			return i, nil
		}
		names = append(names, d.Name)
	}
	if names == nil {
		return 0, fmt.Errorf("there is no set or table %s; the queries declare none", name)
	}
	return 0, fmt.Errorf("there is no set or table %s; the queries declare %s", name, strings.Join(names, ", "))
}
