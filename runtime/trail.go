package runtime

// A list of events is a chain of cells from its latest event back, so lists that grew from one list
// share its cells. Each cell remembers the child last made from it: when many runs add one event to
// one list, they all get that child, and a closure costs one cell an event however many runs hold it.

// List names a list of events in a Trail. The zero List is empty.
type List uint32

// Trail holds the events of one type that runs keep, each once, and the lists that they are in.
// Lists share their older part and count their references.
type Trail[E any] struct {
	cells     pages[cell]
	events    pages[keptEvent[E]]
	freeCell  List
	freeEvent uint32
	current   uint32 // the event on offer, once it is stored
	held      *int
	trimmed   []uint32
}

type cell struct {
	rest List
	// child is the list last made from this one. Runs that add one event to one list share it.
	child               List
	event, refs, length uint32
}

type keptEvent[E any] struct {
	event E
	refs  uint32 // in a free one, the next free id
}

// Init makes room for the events that core's options reserve, and counts them as held there.
func (t *Trail[E]) Init(core *Core) {
	t.cells.init(1, core.Reserve)
	t.events.init(1, core.Reserve)
	t.held, t.trimmed = &core.Held, make([]uint32, 0, core.Reserve)
}

func (t *Trail[E]) cell(l List) *cell { return t.cells.at(uint32(l)) }

// Begin says that a new event is on offer.
func (t *Trail[E]) Begin() { t.current = 0 }

// Store returns the place for the event on offer, or nil if it is stored already. Append must follow.
func (t *Trail[E]) Store() *E {
	if t.current != 0 {
		return nil
	}
	if t.current = t.freeEvent; t.current == 0 {
		t.current = t.events.ids.extend()
	}
	kept := t.events.at(t.current)
	t.freeEvent, kept.refs = kept.refs, 0
	return &kept.event
}

// Append returns l with the event on offer added. It takes over the caller's reference to l.
func (t *Trail[E]) Append(l List) List { return t.extend(l, t.current) }

// AppendLast is Append for the latest event of another list.
func (t *Trail[E]) AppendLast(l, other List) List { return t.extend(l, t.cell(other).event) }

func (t *Trail[E]) extend(l List, event uint32) List {
	parent := t.cell(l)
	if twin := t.cell(parent.child); twin.event == event && twin.rest == l {
		twin.refs++
		t.Release(l)
		return parent.child
	}
	id := t.freeCell
	if id == 0 {
		id = List(t.cells.ids.extend())
	}
	c := t.cell(id)
	t.freeCell = c.rest
	*c = cell{rest: l, event: event, refs: 1, length: parent.length + 1}
	parent.child = id
	t.events.at(event).refs++
	*t.held++
	return id
}

// Retain adds a reference to l.
func (t *Trail[E]) Retain(l List) { t.cell(l).refs++ }

// Release drops a reference to l, and frees what nothing else holds.
func (t *Trail[E]) Release(l List) {
	for l != 0 {
		c := t.cell(l)
		if c.refs--; c.refs > 0 {
			return
		}
		t.releaseEvent(c.event)
		rest := c.rest
		*c = cell{rest: t.freeCell}
		t.freeCell, l = l, rest
		*t.held--
	}
}

func (t *Trail[E]) releaseEvent(id uint32) {
	kept := t.events.at(id)
	if kept.refs--; kept.refs > 0 {
		return
	}
	*kept = keptEvent[E]{refs: t.freeEvent}
	t.freeEvent = id
	if t.current == id {
		t.current = 0
	}
}

// Len returns the number of events in l.
func (t *Trail[E]) Len(l List) int { return int(t.cell(l).length) }

// Last returns the latest event of l, or a zero event if l is empty.
func (t *Trail[E]) Last(l List) *E { return &t.events.at(t.cell(l).event).event }

// Rest returns l without its latest event.
func (t *Trail[E]) Rest(l List) List { return t.cell(l).rest }

// Trim returns a list that ends with the latest n events of l, and is not much longer. It takes
// over the caller's reference to l.
func (t *Trail[E]) Trim(l List, n int) List {
	const slack = 16
	if t.Len(l) <= 2*n+slack {
		return l
	}
	return t.Latest(l, max(n, 0))
}

// Latest returns a list of just the latest n events of l. It takes over the caller's reference to l.
func (t *Trail[E]) Latest(l List, n int) List {
	if t.Len(l) <= n {
		return l
	}
	t.trimmed = t.trimmed[:0]
	for at := l; len(t.trimmed) < n; at = t.Rest(at) {
		t.trimmed = append(t.trimmed, t.cell(at).event)
	}
	var short List
	for i := n - 1; i >= 0; i-- {
		short = t.extend(short, t.trimmed[i])
	}
	t.Release(l)
	return short
}

// EventID tells the latest event of l from the other stored events.
func (t *Trail[E]) EventID(l List) uint32 { return t.cell(l).event }
