package decode

import "slices"

// With an Index, a candidate is tested only against the patterns that it wakes, in their order. A
// pattern of a stream has two entries: an even one for its selecting the node, and the next for the
// node's having its shape.

// Pattern is a tree pattern that owns the bindings from First up to End.
type Pattern struct {
	Matches    func(*Tree, Node) bool
	First, End int
}

// Selector is a declared event. It takes the nodes that its Pattern selects, or with no FROM, those
// whose type or tag is Tag.
type Selector struct {
	Pattern Pattern
	Tag     Tag
	// One of these builds the event.
	Read   func(*Tree, Node)
	Layout *Layout
}

func (s *Selector) build(t *Tree, n Node) {
	if s.Layout != nil {
		t.Build(n, s.Layout)
	} else {
		s.Read(t, n)
	}
}

// fewPatterns is how many of one stream it is quicker to try than to wake.
const fewPatterns = 4

// indexing is the part of a Tree that serves an automaton with an Index, and wide events.
type indexing struct {
	patterns *waker
	fields   map[*Index]*waker
	drops    uint64 // how often nodes have been dropped

	firstEntry []int32 // by stream, and once more for the end
	streamOf   []int32 // by entry
	fitting    []int   // the places in fits that are not Unfit
}

func (t *Tree) prepareIndex() {
	a := t.automaton
	switch {
	case a.Index == nil:
	case a.Selectors != nil:
		t.patterns = newWaker(t, a.Index, t.selects)
	default:
		t.patterns, t.firstEntry = newWaker(t, a.Index, t.fitsEntry), []int32{0}
		for i, s := range a.Streams {
			t.streamOf = append(t.streamOf, slices.Repeat([]int32{int32(i)}, 2*len(s.Tries))...)
			t.firstEntry = append(t.firstEntry, int32(len(t.streamOf)))
		}
		t.fits = make([]Fit, len(t.streamOf)/2)
	}
}

func (t *Tree) fieldWaker(x *Index) *waker {
	w := t.fields[x]
	if w == nil {
		if t.fields == nil {
			t.fields = map[*Index]*waker{}
		}
		w = newWaker(t, x, nil)
		t.fields[x] = w
	}
	return w
}

func (t *Tree) matches(p *Pattern, n Node) bool { return t.Matches(n, p.First, p.End, p.Matches) }

func (t *Tree) selects(entry int32, n Node) bool {
	s := &t.automaton.Selectors[entry]
	if s.Tag == 0 {
		return t.matches(&s.Pattern, n)
	}
	return t.IsRecord(n, t.names[s.Tag-1]) || t.IsOutermost(n, s.Tag, t.automaton.IsEvent)
}

func (t *Tree) selectIndexed(n Node) {
	for _, entry := range t.patterns.wake(n) {
		if t.awaited != None {
			return
		}
		if s := &t.automaton.Selectors[entry]; t.selects(entry, n) {
			t.Fields(n, s.build)
		}
	}
}

func (t *Tree) selectIndexedStreams(n Node) {
	for woken := t.patterns.wake(n); len(woken) > 0 && t.awaited == None; {
		stream, count := int(t.streamOf[woken[0]]), 1
		for count < len(woken) && woken[count] < t.firstEntry[stream+1] {
			count++
		}
		t.take(stream, n, t.fitEntries(stream, n, woken[:count]))
		woken = woken[count:]
	}
}

// entriesOf returns those of a stream's entries that may fit n, which may be None.
func (t *Tree) entriesOf(stream int, n Node) []int32 {
	first, end := t.firstEntry[stream], t.firstEntry[stream+1]
	switch {
	case n == None:
		return nil
	case end-first <= 2*fewPatterns:
		return t.patterns.all[first:end]
	}
	woken := t.patterns.wake(n)
	from, _ := slices.BinarySearch(woken, first)
	to, _ := slices.BinarySearch(woken, end)
	return woken[from:to]
}

// fitEntries does what a Stream's Fit would, given those of its entries that may fit.
func (t *Tree) fitEntries(stream int, n Node, entries []int32) (best Fit) {
	for _, i := range t.fitting {
		t.fits[i] = Unfit
	}
	t.fitting = t.fitting[:0]
	for _, entry := range entries {
		if i := int(entry-t.firstEntry[stream]) / 2; t.fits[i] == Unfit && t.fitsEntry(entry, n) {
			t.fits[i], t.fitting = Selected-Fit(entry&1), append(t.fitting, i)
			best = max(best, t.fits[i])
		}
	}
	return best
}

func (t *Tree) fitsEntry(entry int32, n Node) bool {
	stream := t.streamOf[entry]
	t.shapeOnly = entry&1 != 0
	fits := t.matches(&t.automaton.Streams[stream].Tries[(entry-t.firstEntry[stream])/2], n)
	t.shapeOnly = false
	return fits
}

// Fitting returns the places of the patterns that are not Unfit, for the Read of a Stream with Tries.
func (t *Tree) Fitting() []int { return t.fitting }
