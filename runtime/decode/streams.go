package decode

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// Each candidate that a stream's patterns select gives an event. A document in which they select
// nothing gives one too, at its end, since it must break that stream's runs. Its key comes from the
// first node that had a pattern's shape, which is pinned until then. An event's time is the nearest
// one at or above its node; an input that has none takes the time of arrival.

// Stream is the generated part of an event of a stream statement.
type Stream struct {
	// Fit tries the event's patterns on n, and writes how each fits to fits.
	Fit func(t *Tree, n Node, fits []Fit)
	// Read builds the event from the bindings that Fit left.
	Read     func(t *Tree, fits []Fit, at time.Time)
	Patterns int
	// Tries stand in for Fit if the automaton has an Index.
	Tries []Pattern
}

// streams is the part of a Tree that serves stream statements.
type streams struct {
	selected, shaped []bool // for each Stream: whether this document has had such a node
	taken            []int  // the streams that have selected the candidate at hand
	fits             []Fit
	tried            trial // that fits and the bindings tell of, if there is no Index

	timeTags [3]Tag // of ts, time and timestamp
	clock    clock
	latest   time.Time
}

// trial is a stream's patterns being tried on a node, since nodes were last dropped.
type trial struct {
	stream int
	node   Node
	drops  uint64
}

// clock says where an input's times come from.
type clock uint8

const (
	clockUnknown clock = iota
	clockDocument
	clockArrival
	clockFixed // latest, in a built stream
)

var errNoTime = errors.New("the document has no time, though earlier ones of this input had")

func (t *Tree) fit(stream int, n Node) Fit {
	s := &t.automaton.Streams[stream]
	if s.Fit == nil {
		return t.fitEntries(stream, n, t.entriesOf(stream, n))
	}
	t.fits = append(t.fits[:0], make([]Fit, s.Patterns)...)
	t.tried = trial{stream, n, t.drops}
	if n == None {
		return Unfit
	}
	s.Fit(t, n, t.fits)
	best := Unfit
	for _, fit := range t.fits {
		best = max(best, fit)
	}
	return best
}

func (t *Tree) selectStreams(n Node) {
	t.taken = t.taken[:0]
	if t.automaton.Index != nil {
		t.selectIndexedStreams(n)
	} else {
		for i := 0; i < len(t.automaton.Streams) && t.awaited == None; i++ {
			t.take(i, n, t.fit(i, n))
		}
	}
	if t.awaited == None {
		for _, i := range t.taken {
			t.selected[i] = true
		}
	}
}

// take acts on how n fits a stream, unless that may yet change.
func (t *Tree) take(stream int, n Node, fit Fit) {
	switch {
	case t.awaited != None:
	case fit == Selected:
		t.taken = append(t.taken, stream)
		t.emit(&t.automaton.Streams[stream], n, true)
	case fit == Shaped && !t.shaped[stream] && !t.selected[stream]:
		t.shaped[stream] = true
		for a := n; a > root; a = t.Parent(a) {
			t.nodes[a].pinned = true
		}
	}
}

// finishStreams gives one event to each stream that has selected nothing in the document.
func (t *Tree) finishStreams() {
	before := len(t.batch.Entries)
	for i := range t.automaton.Streams {
		if t.selected[i] {
			continue
		}
		s, entries := &t.automaton.Streams[i], len(t.batch.Entries)
		t.prepare(t.document)
		t.emit(s, t.firstShaped(i), false)
		t.checkEvaluation(entries)
	}
	added := t.batch.Entries[before:]
	if len(added) > 0 && !slices.Contains(t.selected, true) && !slices.Contains(t.shaped, true) && added[len(added)-1].Type != Rejected {
		t.batch.Unselected, t.fitted = t.batch.Unselected+len(added), false
	}
}

// firstShaped returns the first node that has the shape of one of a stream's patterns, with its
// bindings set, or else the document.
func (t *Tree) firstShaped(stream int) Node {
	for n := t.document; t.shaped[stream] && int(n) < len(t.nodes); n++ {
		if t.nodes[n].pinned && t.nodes[n].state&Candidate != 0 && t.isShaped(stream, n) {
			return n
		}
	}
	t.fit(stream, None)
	return t.document
}

// isShaped is fit for a node that is not selected. Often that was the latest to be tried.
func (t *Tree) isShaped(stream int, n Node) bool {
	if t.tried == (trial{stream, n, t.drops}) && n == t.document {
		return slices.Contains(t.fits, Shaped)
	}
	return t.fit(stream, n) == Shaped
}

func (t *Tree) emit(s *Stream, n Node, selected bool) {
	if t.clock != clockFixed && !t.readTime(n, selected) {
		return
	}
	s.Read(t, t.fits, t.latest)
}

// readTime sets latest to the time of n, and reports whether an event is to be built. A document
// that is not selected and has no time stands at the time of the one before.
func (t *Tree) readTime(n Node, selected bool) bool {
	if v := t.ownTime(n); v != nil {
		t.clock = clockDocument
		return t.parseTime(v)
	}
	source := t.findTime(n, t.nodes[n].end)
	t.awaited = None
	if source == None && t.clock != clockArrival {
		if t.exhausted(t.document); t.awaited != None {
			return false
		}
		source = t.findTime(n, unclosed)
	}
	switch {
	case source != None:
		t.clock = clockDocument
		return t.parseTime(t.Value(source))
	case selected && t.clock == clockDocument:
		t.rejectOnce(errNoTime)
		return false
	case selected || t.clock == clockArrival:
		if now := time.Now().UTC(); now.After(t.latest) {
			t.latest = now
		}
		t.clock, t.batch.ByArrival = clockArrival, true
	}
	return t.clock != clockUnknown
}

func (t *Tree) parseTime(v *Value) bool {
	var ns int64
	var err error
	switch a := t.automaton; {
	case v.kind == composite:
		err = fmt.Errorf("it %w", errComposite)
	case a.TimeUnit != 0:
		ns, err = t.values.UnitTime(v.text, a.TimeUnit)
		ns *= int64(a.TimeUnit)
	case a.TimeLayout != "":
		ns, err = t.values.LayoutTime(v.text, a.TimeLayout)
	default:
		ns, err = t.values.Time(v.text)
	}
	if err != nil {
		t.rejectOnce(fmt.Errorf("the time: %w", err))
		return false
	}
	t.latest = time.Unix(0, ns).UTC()
	return true
}

// rejectOnce rejects the node at hand, unless that has just been done for another stream.
func (t *Tree) rejectOnce(cause error) {
	if entries := t.batch.Entries; len(entries) > 0 {
		last := &entries[len(entries)-1]
		if last.Type == Rejected && last.Line == t.line && last.Offset == t.offset && t.batch.Cause(last).Error() == cause.Error() {
			return
		}
	}
	t.reject(cause)
}

// ownTime is findTime for the usual node, which is small and has just one child or attribute that
// is named like a time. It returns that one's value, or else nil.
func (t *Tree) ownTime(n Node) *Value {
	nodes, found := t.nodes, None
	if t.automaton.Time != nil || nodes[n].end-n > wideNode {
		return nil
	}
	for c, end := n+1, nodes[n].end; c < end; c = nodes[c].end {
		if tag := nodes[c].base; tag == t.timeTags[0] || tag == t.timeTags[1] || tag == t.timeTags[2] {
			if found != None {
				return nil
			}
			found = c
		}
	}
	if v := t.Value(found); v.HasValue() {
		return v
	}
	return nil
}

// findTime looks for a time at n and then at each ancestor, among the nodes that end by limit.
func (t *Tree) findTime(n, limit Node) Node {
	usable := func(c Node) bool { return t.nodes[c].end <= limit && t.Value(c).HasValue() }
	for a := n; a != None; a = t.Parent(a) {
		if t.automaton.Time != nil {
			if c := t.automaton.Time(t, a); usable(c) {
				return c
			}
			continue
		}
		for _, tag := range t.timeTags {
			if c := t.Child(a, None, tag); usable(c) {
				return c
			}
			if c := t.Attribute(a, None, tag); usable(c) {
				return c
			}
		}
	}
	return None
}
