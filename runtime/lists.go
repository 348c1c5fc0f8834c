package runtime

import (
	"reflect"
	"unsafe"
)

// A list of events is a chain of cells from its latest event back, so lists that grew from one list
// share its cells. Each cell remembers the child last made from it: when many runs add one event to
// one list, they all get that child, and a closure costs one cell an event however many runs hold it.

// List names a list of events in Lists. The zero List is empty.
type List uint32

// Kept holds the events of one type that runs keep, each once.
type Kept[E any] struct{ Lists Lists }

// Start makes room for the events that core's options reserve, and counts them as held there.
func (k *Kept[E]) Start(core *Core) {
	k.Lists.start(core, reflect.TypeFor[keptEvent[E]](), func(e unsafe.Pointer) { *(*keptEvent[E])(e) = keptEvent[E]{} })
}

// Store returns the place for the event on offer, or nil if it is stored already. Append must follow.
func (k *Kept[E]) Store() *E {
	if kept := (*keptEvent[E])(k.Lists.store()); kept != nil {
		return &kept.event
	}
	return nil
}

// Last returns the latest event of l, or a zero event if l is empty.
func (k *Kept[E]) Last(l List) *E {
	return &(*keptEvent[E])(k.Lists.event(k.Lists.cell(l).event)).event
}

// Lists holds the lists that those events are in. They share their older part and count their
// references. It knows nothing of the events' type, so that the Go compiler makes it only once.
type Lists struct {
	cells     pages[cell]
	events    pageTable
	size      uintptr
	clear     func(unsafe.Pointer)
	freeCell  List
	freeEvent uint32
	current   uint32 // the event on offer, once it is stored
	held      *int
	trimmed   []uint32
	weak      []*List // references that do not count, and become empty when their list is freed

	eventType   reflect.Type
	eventOffset uintptr // in a keptEvent
}

type cell struct {
	rest List
	// child is the list last made from this one. Runs that add one event to one list share it.
	child               List
	event, refs, length uint32
}

type keptEvent[E any] struct {
	refs  uint32 // in a free one, the next free id
	event E
}

//go:noinline
func (t *Lists) start(core *Core, event reflect.Type, clear func(unsafe.Pointer)) {
	t.cells.init(1, core.Reserve)
	t.events.init(event, 1, core.Reserve)
	t.eventType, t.eventOffset = event.Field(1).Type, event.Field(1).Offset
	t.size, t.clear, t.held, t.trimmed = event.Size(), clear, &core.Held, make([]uint32, 0, core.Reserve)
}

func (t *Lists) event(id uint32) unsafe.Pointer { return t.events.at(id, t.size) }
func (t *Lists) refs(id uint32) *uint32         { return (*uint32)(t.event(id)) }

func (t *Lists) cell(l List) *cell { return t.cells.at(uint32(l)) }

// Begin says that a new event is on offer.
func (t *Lists) Begin() { t.current = 0 }

func (t *Lists) store() unsafe.Pointer {
	if t.current != 0 {
		return nil
	}
	if t.current = t.freeEvent; t.current == 0 {
		t.current = t.events.extend()
	}
	t.freeEvent, *t.refs(t.current) = *t.refs(t.current), 0
	return t.event(t.current)
}

// LastEvent is Kept.Last, for code that does not know the type.
func (t *Lists) LastEvent(l List) reflect.Value { return t.reflected(t.cell(l).event) }

// NewEvent stores a zero event that is in no list, and returns its id and place. ReleaseEvent must follow.
func (t *Lists) NewEvent() (uint32, reflect.Value) {
	t.Begin()
	t.store()
	*t.refs(t.current) = 1
	return t.current, t.reflected(t.current)
}

func (t *Lists) reflected(id uint32) reflect.Value {
	return reflect.NewAt(t.eventType, unsafe.Add(t.event(id), t.eventOffset)).Elem()
}

// AppendEvent is Append for an event from NewEvent.
func (t *Lists) AppendEvent(l List, id uint32) List { return t.extend(l, id) }

// Append returns l with the event on offer added. It takes over the caller's reference to l.
func (t *Lists) Append(l List) List { return t.extend(l, t.current) }

// AppendLast is Append for the latest event of another list.
func (t *Lists) AppendLast(l, other List) List { return t.extend(l, t.cell(other).event) }

func (t *Lists) extend(l List, event uint32) List {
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
	*t.refs(event)++
	*t.held++
	return id
}

// Retain adds a reference to l.
func (t *Lists) Retain(l List) { t.cell(l).refs++ }

// Release drops a reference to l, and frees what nothing else holds.
func (t *Lists) Release(l List) {
	for l != 0 {
		c := t.cell(l)
		if c.refs--; c.refs > 0 {
			return
		}
		t.ReleaseEvent(c.event)
		for _, weak := range t.weak {
			*weak = Pick(*weak == l, 0, *weak)
		}
		rest := c.rest
		*c = cell{rest: t.freeCell}
		t.freeCell, l = l, rest
		*t.held--
	}
}

// ReleaseEvent drops a reference to an event.
func (t *Lists) ReleaseEvent(id uint32) {
	refs := t.refs(id)
	if *refs--; *refs > 0 {
		return
	}
	t.clear(unsafe.Pointer(refs))
	*refs, t.freeEvent = t.freeEvent, id
	if t.current == id {
		t.current = 0
	}
}

// Len returns the number of events in l.
func (t *Lists) Len(l List) int { return int(t.cell(l).length) }

// Rest returns l without its latest event.
func (t *Lists) Rest(l List) List { return t.cell(l).rest }

// Trim returns a list that ends with the latest n events of l, and is not much longer. It takes
// over the caller's reference to l.
func (t *Lists) Trim(l List, n int) List {
	const slack = 16
	if t.Len(l) <= 2*n+slack {
		return l
	}
	return t.Latest(l, max(n, 0))
}

// Latest returns a list of just the latest n events of l. It takes over the caller's reference to l.
func (t *Lists) Latest(l List, n int) List {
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
func (t *Lists) EventID(l List) uint32 { return t.cell(l).event }
