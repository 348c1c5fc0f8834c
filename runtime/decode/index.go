package decode

import (
	"slices"

	"github.com/cepgen/cepgen/runtime/index"
)

// An Index finds which of many entries, such as patterns, may fit a node. Each entry waits for some
// probes, of which one must succeed if it fits. A probe looks at the nodes of one name at one depth
// under an anchor, which is the node itself or an ancestor, and asks either that there be one or that
// its value pass a condition. All the conditions on one probe are judged at once. Package nfa/tree
// chooses the probes, and waker runs them.

// Conditions is the text of an index of conditions on values.
type Conditions = index.Source

// Index is the generated part of a waker.
type Index struct {
	Entries int     // how many there are
	Always  []int32 // those that wait for nothing
	Probes  []Probe
	// Conditions holds the probes' conditions, and Wakes gives the entry of each.
	Conditions *Conditions
	Wakes      []int32
}

// Unbounded is any number of levels.
const Unbounded = -1

// NoSubject marks a probe with no condition that a value can pass.
const NoSubject = -1

// Probe is a test of some nodes near the one at hand.
type Probe struct {
	// The anchor has the tag Anchor, and stands Up levels above the node at hand.
	Up     int
	Anchor Tag
	// The nodes have that Tag, and stand Down levels below the anchor.
	Down      int
	Tag       Tag
	Attribute bool // only the anchor's attributes count

	Reads   Reading
	Subject int     // in Conditions, or NoSubject
	Entries []int32 // all that wait for it
	// Joint are the entries whose condition joins several, which different nodes might pass.
	Joint []int32
}

// Reading is what a Probe takes from a node.
type Reading uint8

const (
	ReadsNothing Reading = iota
	ReadsText
	ReadsNumber
	ReadsWhole // a number, as CompareInt reads it
	ReadsTag
)

// anchor is how a scope is found from the node at hand.
type anchor struct {
	up  int32
	tag Tag
}

// scope holds the probes that have one anchor.
type scope struct {
	own, wild []*probe         // of the anchor itself, and of nodes with any tag
	named     map[Tag][]*probe // of the others
	reach     int              // the most levels that one looks down

	// While the anchor is open, only its tag is known, and in XML its attributes. These entries wait
	// for an attribute, and for anything else.
	onAttribute, onContent []int32

	// woken is what the latest scan found. It stands for node until the tree drops any.
	woken []int32
	node  Node
	drops uint64
	doubt bool // some text may or may not be a number
}

type probe struct {
	Probe
	scan uint64 // the latest in which it met a node
}

// addProbe files a probe under its anchor.
func (w *waker) addProbe(p *probe) {
	key := anchor{int32(p.Up), p.Anchor}
	s := w.scopes[key]
	if s == nil {
		s = &scope{named: map[Tag][]*probe{}}
		w.scopes[key] = s
	}
	w.height = farthest(w.height, p.Up)
	s.reach = farthest(s.reach, p.Down)
	switch {
	case p.Down == 0:
		s.own = append(s.own, p)
	case p.Tag == Any:
		s.wild = append(s.wild, p)
	default:
		s.named[p.Tag] = append(s.named[p.Tag], p)
	}
	switch {
	case p.Attribute:
		s.onAttribute = append(s.onAttribute, p.Entries...)
	case p.Down != 0 || p.Reads != ReadsNothing:
		s.onContent = append(s.onContent, p.Entries...)
	}
	if p.Up != 0 && p.Anchor != Any {
		w.onType[p.Up] = append(w.onType[p.Up], p.Entries...)
	}
}

func farthest(levels, other int) int {
	if other == Unbounded {
		return int(unclosed)
	}
	return max(levels, other)
}

func sortedOnce(entries []int32) []int32 {
	slices.Sort(entries)
	return slices.Compact(entries)
}
