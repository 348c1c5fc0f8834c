package wire

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// Version is the first byte of a batch. The rest, in Go's varints, is
//
//	newest, bound.Time, bound.Seq, rest(bound), event...
//	event = kind*2 + (1 if rest follows), change of Time, change of Seq, [rest], size, fields
//	rest  = Arrival - Time, Input, Agent, size, Path
const Version = 1

// Progress is what a batch says about its sender.
type Progress struct {
	Bound  Stamp // no later batch holds an event before it
	Newest int64 // the latest time that has been seen, in events that were not sent too
}

// Event is one event of a batch.
type Event struct {
	Stamp  Stamp
	Kind   uint32 // its type in the group that receives it, and whether it is a marker
	Fields []byte
}

// Builder gathers the events for one partition.
type Builder struct {
	data     []byte
	time     int64
	seq      uint64
	unsorted bool // perhaps
}

func (b *Builder) add(s *Stamp, kind uint32, fields []byte) {
	if len(b.data) > 0 && (s.Time < b.time || len(s.Path) > 0) {
		b.unsorted = true
	}
	head, plain := uint64(kind)<<1, s.plain()
	if !plain {
		head |= 1
	}
	data := binary.AppendUvarint(b.data, head)
	data = binary.AppendVarint(data, s.Time-b.time)
	data = binary.AppendVarint(data, int64(s.Seq-b.seq))
	if !plain {
		data = s.appendRest(data)
	}
	b.data = append(binary.AppendUvarint(data, uint64(len(fields))), fields...)
	b.time, b.seq = s.Time, s.Seq
}

// Reset empties b, and keeps its storage.
func (b *Builder) Reset() { *b = Builder{data: b.data[:0]} }

// rebuild puts the events in order, and leaves out those that drop returns true for.
func (b *Builder) rebuild(drop func(Event) bool) {
	var events []Event
	for r := (Reader{rest: ReadFields(b.data)}); r.Next(); {
		events = append(events, r.Event)
	}
	events = slices.DeleteFunc(events, drop)
	slices.SortFunc(events, func(x, y Event) int { return x.Stamp.compare(&y.Stamp) })
	*b = Builder{data: make([]byte, 0, cap(b.data))}
	for i := range events {
		b.add(&events[i].Stamp, events[i].Kind, events[i].Fields)
	}
	b.unsorted = false
}

// Seal returns a batch of the events so far, in the order of their stamps.
func (b *Builder) Seal(p Progress) []byte {
	if b.unsorted {
		b.rebuild(func(Event) bool { return false })
	}
	const headRoom = 64
	batch := append(make([]byte, 0, headRoom+len(b.data)), Version)
	batch = binary.AppendVarint(batch, p.Newest)
	batch = binary.AppendVarint(batch, p.Bound.Time)
	batch = binary.AppendUvarint(batch, p.Bound.Seq)
	return append(p.Bound.appendRest(batch), b.data...)
}

// Reader goes through a batch.
type Reader struct {
	Progress
	Event // the current one

	rest  Fields
	agent uint32
}

// Open starts on a batch, which must never change afterwards. An agent does not know its place
// among the others, so agent is added to the Agent of every stamp.
func Open(batch []byte, agent uint32) (*Reader, error) {
	if len(batch) == 0 {
		return nil, ErrDamaged
	}
	if batch[0] != Version {
		return nil, fmt.Errorf("a batch of events has version %d, and this cepgen reads version %d", batch[0], Version)
	}
	r := &Reader{rest: ReadFields(batch[1:]), agent: agent}
	r.Newest, r.Bound.Time, r.Bound.Seq = r.rest.Int(), r.rest.Int(), r.rest.unsigned()
	r.Bound.readRest(&r.rest)
	if r.Bound.Agent += agent; r.Bound.IsLast() {
		r.Bound = Last
	}
	return r, r.Err()
}

// Next moves to the next event. It reports false at the end, and at a fault.
func (r *Reader) Next() bool {
	if r.rest.at == len(r.rest.data) {
		return false
	}
	head, s := r.rest.unsigned(), &r.Stamp
	r.Kind = uint32(head >> 1)
	s.Time += r.rest.Int()
	s.Seq += uint64(r.rest.Int())
	if head&1 != 0 {
		s.readRest(&r.rest)
	} else {
		s.Arrival, s.Input, s.Agent, s.Path = s.Time, 0, 0, nil
	}
	s.Agent += r.agent
	r.Fields = r.rest.bytes()
	return !r.rest.damaged
}

// Err reports whether the batch is damaged, as far as it has been read.
func (r *Reader) Err() error {
	if r.rest.damaged {
		return ErrDamaged
	}
	return nil
}
