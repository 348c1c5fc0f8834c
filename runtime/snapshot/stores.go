package snapshot

// Stores come before the runs that refer to them. So each is built whole, in the matcher's store for
// the event type of the same name, and what no run has taken is let go at the end. A query's
// fingerprint covers that name.

import (
	"github.com/cepgen/cepgen/runtime"
)

// savedStore holds a reference to each list that it has built.
type savedStore struct {
	savedType
	to    *store // nil if no query that keeps its runs needs it
	built bool   // not so without to, or on a trial
	count uint32 // of cells
	// cells has each one's list if they are built, and otherwise only its length.
	cells numbers

	// Under Options.CarryOver, these keep it readable as it was saved.
	events         [][]byte
	rests, eventOf numbers // by cell
}

func (s *savedStore) length(cell uint32) int {
	if s.built {
		return s.to.lists.Len(runtime.List(s.cells.get(cell)))
	}
	return int(s.cells.get(cell))
}

// neededStores returns, by name, those that the queries which keep their runs refer to.
func (l *loader) neededStores() map[string]*store {
	needed, kept := map[string]*store{}, l.keptQueries()
	for _, t := range l.matcher.Tables {
		for _, u := range t.Users {
			for _, f := range u.Facts {
				if list, ok := t.Slots[f.Slot].(List); ok && kept[u.Query] {
					needed[list.Store.self().name] = list.Store.self()
				}
			}
		}
	}
	return needed
}

func (l *loader) keptQueries() []bool {
	kept := make([]bool, len(l.matcher.Queries))
	for _, now := range l.kept {
		kept[now] = true
	}
	return kept
}

func (l *loader) loadStores() {
	needed := l.neededStores()
	l.stores = []*savedStore{nil}
	l.each(func() {
		s := new(savedStore)
		var count int
		l.record(func() {
			if s.savedType = l.savedType(); len(s.fields) > 0 {
				count = l.number()
			} else {
				count = l.count() // such events take no bytes, but their cells do
			}
		})
		s.to = needed[s.name]
		s.built = s.to != nil && !l.trial
		events := l.loadEvents(s, count)
		l.loadCells(s, events, count)
		for n := 1; n <= count && s.built && *l.err == nil; n++ {
			s.to.lists.ReleaseEvent(events.get(uint32(n)))
		}
		l.stores = append(l.stores, s)
	})
}

// loadEvents returns the id of each event by its number, if the store is built.
func (l *loader) loadEvents(s *savedStore, count int) *numbers {
	var ids numbers
	var c conversion
	if s.to != nil {
		c = convert(s.savedType, &s.to.eventType)
	}
	var values []byte
	for n := 1; n <= count && l.record(func() { values = l.skip(len(s.fields)) }); n++ {
		if s.to != nil {
			c.read(l.at(values))
		}
		if l.edits != nil {
			s.events = append(s.events, values)
		}
		if s.built {
			id, event := s.to.lists.NewEvent()
			event.Set(s.to.variable)
			ids.set(uint32(n), id)
		}
	}
	return &ids
}

func (l *loader) loadCells(s *savedStore, ids *numbers, events int) {
	l.each(func() {
		var rest, event uint32
		switch {
		case !l.record(func() { rest, event = uint32(l.below(int(s.count)+1)), uint32(l.below(events+1)) }):
		case event == 0:
			l.fail("a list holds no event")
		case s.built:
			list := runtime.List(s.cells.get(rest))
			s.to.lists.Retain(list)
			s.add(uint32(s.to.lists.AppendEvent(list, ids.get(event))))
		default:
			s.add(s.cells.get(rest) + 1)
		}
		if l.edits != nil {
			s.rests.set(s.count, rest)
			s.eventOf.set(s.count, event)
		}
	})
}

func (s *savedStore) add(cell uint32) {
	s.count++
	s.cells.set(s.count, cell)
}

func (l *loader) releaseStores() {
	for _, s := range l.stores[1:] {
		for n := uint32(1); n <= s.count && s.built; n++ {
			s.to.lists.Release(runtime.List(s.cells.get(n)))
		}
	}
}

// list reads a slot that refers to stored events.
func (l *loader) list(d *decoder, from *savedStore, slot List) {
	to, repeats := slot.Store.self(), d.peek(tagRepeats)
	if d.expect(runtime.Pick(repeats, tagRepeats, tagEvents)); from == nil || from.to != to {
		d.fail("a value is of the wrong type")
		return
	}
	cell := uint32(d.below(int(from.count) + 1))
	length := d.below(from.length(cell) + 1)
	field, count := 0, length
	if repeats {
		field, count = d.repeated(from.fields, to.fields, length)
	}
	if slot.Count != nil {
		*slot.Count = int64(count)
	}
	if slot.Length != nil {
		*slot.Length = int64(length)
	}
	if l.trial || *l.err != nil {
		return
	}
	list := runtime.List(from.cells.get(cell))
	if repeats && (slot.Count == nil || count == 0) { // a derived one is yet to be counted
		if *slot.List = firsts(to, list, length, field); slot.Count != nil {
			*slot.Length = int64(to.lists.Len(*slot.List))
			*slot.Count = *slot.Length
		}
		return
	}
	if to.lists.Retain(list); slot.Length == nil {
		list = to.lists.Latest(list, length)
	}
	*slot.List = list
}
