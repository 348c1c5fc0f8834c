package draft

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/runtime/scan"
)

// maxColumns bounds the work where keys are data, and every record brings new ones.
const maxColumns = 1000

// table lays the nodes of one shape out as records, with a column for each path to a value.
type table struct {
	shape   *shape
	columns []*column
	byPath  map[string]*column
}

// column is what one path finds in the records. Its cells are the first nodes.
type column struct {
	path    string   // as a query file spells it
	words   []string // the names along the path
	problem string   // why no field can read it
	// explicit says that the last word alone would not find it.
	explicit bool
	kind     string          // the type that reads it in all records, once that is known
	codes    bool            // all its values are numbers, or look like them
	hasParts bool            // in some record
	repeated string          // the first name on the path that a record can have more than once
	list     bool            // it is repeated, or in an array
	items    map[int][]*node // of a list: all its nodes, by record
	cells    map[int]*node   // by record
}

func (c *column) word() string { return c.words[len(c.words)-1] }

// route is a path on its way down a record.
type route struct {
	path        string
	words       []string
	unspellable bool
	explicit    bool
	repeated    string
	list        bool
}

func (r route) to(step, word string) route {
	r.explicit = r.path != "" || step != word
	if r.path != "" {
		step = r.path + "/" + step
	}
	r.path, r.words = step, append(slices.Clip(r.words), word)
	return r
}

func (r route) toShape(s *shape, predicate string) route {
	r.unspellable = r.unspellable || !canSpell(s.name)
	if parts := dottedParts(s); parts != nil {
		for _, part := range parts {
			r = r.to(part, part)
		}
		r.path += predicate
		return r
	}
	r = r.to(spellStep(s)+predicate, s.name)
	// A field with no path falls back on the attribute of its name.
	r.explicit = r.explicit || s.parent.byName["@\x00"+s.name] != nil || s.parent.byName["@"+s.name] != nil
	return r
}

func tabulate(s *shape) *table {
	t := &table{shape: s, byPath: map[string]*column{}}
	for record, n := range s.nodes {
		if n.isValue() && n.text != "" {
			t.set(record, route{path: ".", words: []string{"value"}, explicit: true}, n)
		}
		t.collect(record, route{}, s, n)
	}
	return t
}

func (t *table) collect(record int, from route, parent *shape, n *node) {
	positions := map[*shape]int{}
	for _, child := range n.children {
		s := parent.byName[child.label()]
		switch positions[s]++; {
		case s.pair != nil:
			t.collectPair(record, from, s, child)
		case s.tuple:
			r := from.toShape(s, fmt.Sprintf("[%d]", positions[s]))
			r.words[len(r.words)-1] += fmt.Sprint(" ", positions[s])
			t.set(record, r, child)
		default:
			r := from.toShape(s, "")
			if r.list = r.list || s.repeats(); s.most > 1 || s.inArray && s.children != nil {
				r.repeated = cmp.Or(r.repeated, s.name)
			}
			if t.set(record, r, child); s.isTelemetryValue() {
				t.collectTelemetry(record, r, s, child)
			} else {
				t.collect(record, r, s, child)
			}
		}
	}
}

func (t *table) collectPair(record int, from route, s *shape, n *node) {
	name := n.child(s.pair.name)
	if name == nil || name.kind != scan.Text {
		return
	}
	r := from.toShape(s, fmt.Sprintf("[%s = %s]", spellStep(s.pair.name), spellText(name.text)))
	r.words[len(r.words)-1] = name.text
	if value := s.pair.value; value != nil {
		r.path, n = r.path+"/"+spellStep(value), n.child(value)
	}
	if n != nil && n.children != nil && s.pair.value != nil {
		t.collectTelemetry(record, r, s.pair.value, n)
	} else if n != nil && (s.pair.value == nil || s.pair.value.children == nil) {
		t.set(record, r, n)
	}
}

func (t *table) set(record int, r route, n *node) {
	c := t.byPath[r.path]
	if c == nil && len(t.columns) == maxColumns {
		return
	}
	if c == nil {
		c = &column{path: r.path, words: r.words, explicit: r.explicit, repeated: r.repeated, cells: map[int]*node{}, items: map[int][]*node{}}
		if r.unspellable {
			c.problem = "no path can spell that name"
		}
		t.columns, t.byPath[r.path] = append(t.columns, c), c
	}
	c.hasParts = c.hasParts || !n.isValue() || len(n.children) > 0
	if c.list = c.list || r.list; r.list {
		c.items[record] = append(c.items[record], n)
	}
	if c.cells[record] == nil {
		c.cells[record] = n
	}
	if n.kind == scan.Invalid && n.name != "" {
		c.problem = "two columns have this name"
	}
}

// addParents adds what the records' parents say before them, such as the case that an event is part of.
func (t *table) addParents() {
	parent, record := t.shape.parent, 0
	if len(parent.nodes) < 2 {
		return
	}
	inherited := &table{byPath: map[string]*column{}}
	for _, p := range parent.nodes {
		var earlier node
		started := false
		for _, child := range p.children {
			if s := parent.byName[child.label()]; s == t.shape {
				inherited.collect(record, route{path: "..", words: []string{cmp.Or(parent.name, "parent")}}, parent, &earlier)
				record, started = record+1, true
			} else if !started && (s.pair != nil || s.children == nil && !s.repeats()) {
				earlier.children = append(earlier.children, child)
			}
		}
	}
	for _, c := range inherited.columns {
		c.words = []string{strings.Join(c.words, " ")}
		t.columns = append(t.columns, c)
	}
}

// values returns a column's cells in some records, with nil for each that lacks one.
func (c *column) values(records []int) []*node {
	cells := make([]*node, len(records))
	for i, record := range records {
		cells[i] = c.cells[record]
	}
	return cells
}

// nodes returns all that a field would read in some records.
func (c *column) nodes(records []int) (all []*node) {
	for _, record := range records {
		if items := c.items[record]; items != nil {
			all = append(all, items...)
		} else {
			all = append(all, c.cells[record])
		}
	}
	return all
}

func (t *table) records() []int {
	records := make([]int, len(t.shape.nodes))
	for i := range records {
		records[i] = i
	}
	return records
}
