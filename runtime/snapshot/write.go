package snapshot

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"reflect"
	"slices"

	"github.com/cepgen/cepgen/runtime"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Write writes a matcher's state.
func Write(w io.Writer, m *Matcher) error {
	if err := m.Core.Enter(); err != nil {
		return err
	}
	defer m.Core.Leave()
	s := &writer{stores: map[Store]*storeWriter{}}
	var tables encoder
	tables.count(len(m.Tables))
	for i := range m.Tables {
		s.table(&tables, &m.Tables[i])
	}
	s.header(m)
	s.held(m)
	s.count(len(s.order))
	for _, store := range s.order {
		store.flush(&s.encoder)
	}
	s.data = append(s.data, tables.data...)
	for _, err := range []error{s.err, tables.err} {
		if err != nil {
			return err
		}
	}
	if _, err := w.Write(Seal(s.data)); err != nil {
		return fmt.Errorf("cepgen: writing the snapshot: %w", err)
	}
	return nil
}

// Seal frames the body of a snapshot: its mark, version and length before it, and a checksum after.
func Seal(body []byte) []byte {
	data := binary.LittleEndian.AppendUint32([]byte(magic), Version)
	data = append(binary.LittleEndian.AppendUint64(data, uint64(len(body))), body...)
	return binary.LittleEndian.AppendUint32(data, crc32.Checksum(data, castagnoli))
}

type writer struct {
	encoder
	stores map[Store]*storeWriter
	order  []*storeWriter
}

func (s *writer) header(m *Matcher) {
	s.int(m.Core.Clock)
	s.int(m.Core.Newest())
	counts := counters(&m.Core.Counts)
	s.count(len(counts))
	for _, n := range counts {
		s.int(*n)
	}
	s.count(len(m.Queries))
	for _, q := range m.Queries {
		s.text(q.Name)
		s.text(q.Print)
	}
}

func (s *writer) held(m *Matcher) {
	s.count(len(m.Held))
	for _, h := range m.Held {
		s.text(h.name)
		s.texts(h.fields)
	}
	waiting := m.Core.AllWaiting()
	s.count(len(waiting))
	for _, w := range waiting {
		kind := slices.IndexFunc(m.Held, func(h Held) bool { return h.kind == w.Kind })
		s.count(kind)
		s.int(w.At)
		s.values(m.Held[kind].at(w.ID))
	}
}

func (e *encoder) places(places []Place) {
	e.count(len(places))
	for _, p := range places {
		e.count(p.Value)
		e.count(p.Node)
	}
}

func (s *writer) table(out *encoder, t *Table) {
	out.count(len(t.Key))
	out.count(len(t.Slots))
	for _, slot := range t.Slots {
		if list, ok := slot.(List); ok {
			out.count(s.store(list.Store).number)
		} else {
			out.count(0)
		}
	}
	out.count(len(t.Users))
	for _, u := range t.Users {
		out.count(u.Query)
		out.text(u.Part)
		out.places(u.Places)
		out.count(len(u.Facts))
		for _, f := range u.Facts {
			out.text(f.Name)
			out.count(f.Slot)
			out.places(f.Places)
		}
	}
	t.Each(func(thread Thread) { s.thread(out, t, thread) })
	out.tag(endOfTable)
}

// Each thread starts with one of these.
const (
	endOfTable byte = iota
	newRun
	sameRun
)

func (s *writer) thread(out *encoder, t *Table, thread Thread) {
	if out.tag(runtime.Pick(thread.First, newRun, sameRun)); thread.First {
		out.int(thread.Start)
		out.values(t.Key)
	}
	for i := range (len(t.Users) + 7) / 8 {
		if len(t.Alive) == 0 {
			out.tag(0xff)
		} else {
			out.tag(byte(t.Alive[i/8] >> (i % 8 * 8)))
		}
	}
	out.count(thread.Place)
	out.count(thread.Rank)
	for _, slot := range t.Slots {
		list, ok := slot.(List)
		if !ok {
			out.value(reflect.ValueOf(slot).Elem())
			continue
		}
		length := list.Store.trail().Len(*list.List)
		if list.Length != nil {
			length = min(length, int(*list.Length))
		}
		out.tag(runtime.Pick(list.repeats(), tagRepeats, tagEvents))
		out.count(s.store(list.Store).cell(*list.List))
		out.count(length)
		if list.repeats() {
			out.count(list.Field)
			out.count(int(*list.Count))
		}
	}
}

// storeWriter numbers the events and cells of one store from 1, each before what refers to it.
type storeWriter struct {
	Store
	number        int
	eventNumbers  map[uint32]int
	cellNumbers   map[runtime.List]int
	events, cells encoder
}

func (s *writer) store(store Store) *storeWriter {
	if s.stores[store] == nil {
		s.stores[store] = &storeWriter{
			Store: store, number: len(s.order) + 1, eventNumbers: map[uint32]int{}, cellNumbers: map[runtime.List]int{},
		}
		s.order = append(s.order, s.stores[store])
	}
	return s.stores[store]
}

func (s *storeWriter) cell(list runtime.List) int {
	var unwritten []runtime.List
	for l := list; l != 0 && s.cellNumbers[l] == 0; l = s.trail().Rest(l) {
		unwritten = append(unwritten, l)
	}
	for _, l := range slices.Backward(unwritten) {
		event := s.trail().EventID(l)
		if s.eventNumbers[event] == 0 {
			s.eventNumbers[event] = len(s.eventNumbers) + 1
			s.events.values(s.fieldsOf(l))
		}
		s.cellNumbers[l] = len(s.cellNumbers) + 1
		s.cells.count(s.cellNumbers[s.trail().Rest(l)])
		s.cells.count(s.eventNumbers[event])
	}
	return s.cellNumbers[list]
}

func (s *storeWriter) flush(out *encoder) {
	name, fields := s.describe()
	out.text(name)
	out.texts(fields)
	out.count(len(s.eventNumbers))
	out.data = append(out.data, s.events.data...)
	out.count(len(s.cellNumbers))
	out.data = append(out.data, s.cells.data...)
	if s.events.err != nil {
		out.err = s.events.err
	}
}
