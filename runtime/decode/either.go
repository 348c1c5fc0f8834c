package decode

import "strings"

// A field with several paths takes the first that leads to a value. Records of one kind have only
// one of the spellings, so most paths lead nowhere, and a search would cost a visit to each child to
// learn that. One pass over a candidate notes which tags it holds at all, and a path that names any
// other is not followed.

// Alternative is one of a field's paths: as data, or as a function if it cannot be.
type Alternative struct {
	Path []Step
	Find func(t *Tree, n Node) Node
}

// census says which tags the nodes under a candidate have.
type census struct {
	counted  Node     // the candidate, or None
	round    uint64   // twice the number of censuses so far
	rounds   []uint64 // by tag: the latest round that met it, plus one if it did so twice
	distinct bool     // it is known without a census that no tag is there twice
}

// Either returns the value of the first path that gives one to a field, which isString says is a
// string. If none does, it returns the first that is null or empty, if any.
func (t *Tree) Either(n Node, paths []Alternative, isString bool) *Value {
	empty := None
	for i := range paths {
		p, found := &paths[i], None
		if p.Path == nil {
			found = p.Find(t, n)
		} else if t.mayLead(n, p.Path) {
			found = t.Along(n, p.Path)
		}
		if found == None {
			continue
		}
		if v := t.Value(found); v.gives(isString) && p.Path != nil {
			return t.Sole(n, found, p.Path)
		} else if v.gives(isString) {
			return v
		} else if empty == None && v.kind != composite {
			empty = found
		}
	}
	return t.Value(empty)
}

// mayLead reports whether the candidate n holds each name that a path has.
func (t *Tree) mayLead(n Node, path []Step) bool {
	if t.counted != n {
		t.takeCensus(n)
	}
	for i := 0; i < len(path) && path[i].Axis != ToJSON; i++ {
		if tag := path[i].Tag; tag != Any && t.rounds[tag] < t.round {
			return false
		}
	}
	return true
}

func (t *Tree) takeCensus(n Node) {
	if t.rounds == nil {
		t.rounds = make([]uint64, len(t.names)+1)
	}
	t.counted = n
	t.round += 2
	for nodes, i := t.nodes[n+1:t.limit(n)], 0; i < len(nodes); i++ {
		c := &nodes[i]
		if t.meet(c.tag); c.base != c.tag {
			t.meet(c.base)
		}
		if c.state&dotted != 0 {
			for part := range strings.SplitSeq(t.Name(n+1+Node(i)), ".") {
				t.meet(t.automaton.Tag(bytesOf(part)))
			}
		}
	}
}

func (c *census) meet(tag Tag) {
	if round := &c.rounds[tag]; *round < c.round {
		*round = c.round
	} else {
		*round = c.round + 1
	}
}

// gives reports whether v is a value, and not null, for a string or for a field of another type.
func (v *Value) gives(isString bool) bool {
	return v.kind >= number && (isString || v.HasValue())
}

// Either is Tree.Either for the cells with those indexes.
func (r *Record) Either(isString bool, cells ...int) *Value {
	empty := &r.missing
	for _, cell := range cells {
		if v := r.ChildCell(cell); v.gives(isString) {
			return v
		} else if empty == &r.missing && v.kind != composite {
			empty = v
		}
	}
	return empty
}
