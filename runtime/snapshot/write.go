package snapshot

// A body's length comes before it, and stores before the runs that refer to them. So the state is
// encoded twice, through one small buffer. The first pass numbers the stored events, measures the body,
// and finds any value that cannot be written. Only the second reaches the writer.

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/cepgen/cepgen/runtime"
)

var errUnsteady = errors.New("cepgen: a value that a run holds changed while the snapshot was written")

// Write writes a matcher's state.
func Write(w io.Writer, m *Matcher) error {
	if err := m.Core.Enter(); err != nil {
		return err
	}
	defer m.Core.Leave()
	s, waiting := &writer{stores: map[Store]*storeWriter{}}, m.Core.AllWaiting()
	s.tables(m)
	s.beforeTables(m, waiting)
	if s.flush(); s.err != nil {
		return s.err
	}

	s.data, s.out = append(s.data, frameHead(s.size)...), w
	total := int64(len(s.data)) + s.size
	if buffer, ok := w.(interface{ Grow(int) }); ok {
		buffer.Grow(int(total) + sumSize)
	}
	s.size = 0
	s.beforeTables(m, waiting)
	s.tables(m)
	if s.err == nil && s.size+int64(len(s.data)) != total {
		return errUnsteady
	}
	s.data = binary.LittleEndian.AppendUint32(s.data, crc32.Update(s.sum, castagnoli, s.data))
	s.flush()
	return s.err
}

type writer struct {
	encoder
	out    io.Writer // nil in the first pass
	size   int64     // of what has been flushed
	sum    uint32
	stores map[Store]*storeWriter
	order  []*storeWriter
}

// endRecord makes room for the next.
func (s *writer) endRecord() {
	if len(s.data) >= windowSize {
		s.flush()
	}
}

func (s *writer) flush() {
	if s.out != nil && s.err == nil {
		s.sum = crc32.Update(s.sum, castagnoli, s.data)
		if _, err := s.out.Write(s.data); err != nil {
			s.err = fmt.Errorf("cepgen: writing the snapshot: %w", err)
		}
	}
	s.size += int64(len(s.data))
	s.data = s.data[:0]
}

func (s *writer) beforeTables(m *Matcher, waiting []runtime.Waiting) {
	s.header(m)
	s.held(m, waiting)
	s.count(len(s.order))
	for _, store := range s.order {
		s.events(store)
	}
}

func (s *writer) tables(m *Matcher) {
	s.count(len(m.Tables))
	for i := range m.Tables {
		s.table(&m.Tables[i])
	}
}

func (s *writer) header(m *Matcher) {
	s.int(m.Core.Clock)
	s.int(m.Core.Newest())
	s.counters(m.Core)
	s.count(len(m.Queries))
	for _, q := range m.Queries {
		s.text(q.Name)
		s.text(q.Print + runtime.Pick(q.Outline == "", "", "\n") + q.Outline)
	}
}

func (s *writer) held(m *Matcher, waiting []runtime.Waiting) {
	s.count(len(m.Held))
	var kinds []uint32
	for _, h := range m.Held {
		kinds = append(kinds, h.kind)
		s.text(h.name)
		s.texts(h.fields)
	}
	s.count(len(waiting))
	for _, w := range waiting {
		kind := slices.Index(kinds, w.Kind)
		held := &m.Held[kind]
		s.count(kind)
		s.int(w.At)
		s.values(held.fieldsOf(held.at(w.ID)))
		s.endRecord()
	}
}

func (e *encoder) places(places []Place) {
	e.count(len(places))
	for _, p := range places {
		e.count(p.Value)
		e.count(p.Node)
	}
}

func (s *writer) table(t *Table) {
	s.count(len(t.Key))
	s.count(len(t.Slots))
	lists, stores := listsOf(t), make([]*storeWriter, len(t.Slots))
	for i, list := range lists {
		if list == nil {
			s.count(0)
		} else {
			stores[i] = s.store(list.Store)
			s.count(stores[i].number)
		}
	}
	s.count(len(t.Users))
	for _, u := range t.Users {
		s.count(u.Query)
		s.text(u.Part)
		s.places(u.Places)
		s.count(len(u.Facts))
		for _, f := range u.Facts {
			s.text(f.Name)
			s.count(f.Slot)
			s.places(f.Places)
		}
	}
	t.Each(func(thread Thread) {
		s.thread(t, thread)
		for i, list := range lists {
			if list == nil {
				s.from(t.Slots[i])
			} else {
				s.list(list, stores[i])
			}
		}
		s.endRecord()
	})
	s.tag(endOfTable)
}

// Each thread starts with one of these.
const (
	endOfTable byte = iota
	newRun
	sameRun
)

// thread writes what comes before the slots.
func (s *writer) thread(t *Table, thread Thread) {
	if s.tag(runtime.Pick(thread.First, newRun, sameRun)); thread.First {
		s.int(thread.Start)
		s.values(t.Key)
	}
	for i := range (len(t.Users) + 7) / 8 {
		if len(t.Alive) == 0 {
			s.tag(0xff)
		} else {
			s.tag(byte(t.Alive[i/8] >> (i % 8 * 8)))
		}
	}
	s.count(thread.Place)
	s.count(thread.Rank)
}

func (s *writer) list(list *List, store *storeWriter) {
	length := store.lists.Len(*list.List)
	if list.Length != nil {
		length = min(length, int(*list.Length))
	}
	if *list.List != 0 && store.cellNumber(*list.List) == 0 {
		if s.out != nil {
			s.err = errUnsteady
		}
		store.numberCells(*list.List)
	}
	s.tag(runtime.Pick(list.repeats(), tagRepeats, tagEvents))
	s.count(store.cellNumber(*list.List))
	s.count(length)
	if list.repeats() {
		s.count(list.Field)
		s.count(int(*list.Count))
	}
}

// storeWriter numbers the events and cells of one store from 1, each before what refers to it.
type storeWriter struct {
	*store
	number                    int
	events, cells             uint32
	eventNumbers, cellNumbers numbers // by id
	cellIDs                   numbers // by number
}

func (s *writer) store(store Store) *storeWriter {
	if s.stores[store] == nil {
		s.stores[store] = &storeWriter{store: store.self(), number: len(s.order) + 1}
		s.order = append(s.order, s.stores[store])
	}
	return s.stores[store]
}

func (s *storeWriter) cellNumber(l runtime.List) int { return int(s.cellNumbers.get(uint32(l))) }

func (s *storeWriter) eventNumber(l runtime.List) int {
	return int(s.eventNumbers.get(s.lists.EventID(l)))
}

// numberCells numbers those of a list that lack a number, and their events.
func (s *storeWriter) numberCells(list runtime.List) {
	before := s.cells
	for l := list; l != 0 && s.cellNumber(l) == 0; l = s.lists.Rest(l) {
		s.cells++
	}
	for l, n := list, s.cells; n > before; l, n = s.lists.Rest(l), n-1 {
		s.cellNumbers.set(uint32(l), n)
		s.cellIDs.set(n, uint32(l))
	}
	for n := before + 1; n <= s.cells; n++ {
		if l := runtime.List(s.cellIDs.get(n)); s.eventNumber(l) == 0 {
			s.events++
			s.eventNumbers.set(s.lists.EventID(l), s.events)
		}
	}
}

// events writes a store.
func (s *writer) events(store *storeWriter) {
	s.text(store.name)
	s.texts(store.fields)
	s.count(int(store.events))
	for n, written := uint32(1), 0; n <= store.cells; n++ {
		if l := runtime.List(store.cellIDs.get(n)); store.eventNumber(l) > written {
			written++
			s.values(store.last(l))
			s.endRecord()
		}
	}
	s.count(int(store.cells))
	for n := uint32(1); n <= store.cells; n++ {
		l := runtime.List(store.cellIDs.get(n))
		s.count(store.cellNumber(store.lists.Rest(l)))
		s.count(store.eventNumber(l))
		s.endRecord()
	}
}
