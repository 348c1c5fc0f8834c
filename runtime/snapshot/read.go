package snapshot

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
)

// saved is a snapshot, taken apart but with its values still in bytes.
type saved struct {
	clock, newest int64
	counts        []int64
	queries       []Query
	heldTypes     []savedType
	held          []savedHeld
	stores        []*savedStore
	tables        []*savedTable
}

type savedType struct {
	name   string
	fields []string
}

type savedHeld struct {
	kind   int
	at     int64
	values []byte
}

type savedStore struct {
	savedType
	events [][]byte    // by number; the first is unused
	cells  []savedCell // likewise
}

type savedCell struct{ rest, event, length int }

type savedTable struct {
	keyParts int
	stores   []*savedStore // for each slot; nil where it is no list
	users    []User
	threads  []savedThread
}

type savedThread struct {
	Thread
	key, alive, values []byte
}

// Open reads one snapshot and no further, checks it, and returns its body.
func Open(r io.Reader) ([]byte, error) {
	const versionSize, lengthSize, sumSize = 4, 8, 4
	var data bytes.Buffer
	read := func(n int64) error {
		_, err := io.CopyN(&data, r, n)
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("%w: it ends too soon", ErrDamaged)
		}
		return err
	}
	if err := read(int64(len(magic) + versionSize + lengthSize)); err != nil {
		return nil, err
	}
	head, isSnapshot := bytes.CutPrefix(data.Bytes(), []byte(magic))
	if !isSnapshot {
		return nil, fmt.Errorf("%w, or is no snapshot at all", ErrDamaged)
	}
	version, length, from := binary.LittleEndian.Uint32(head), binary.LittleEndian.Uint64(head[versionSize:]), data.Len()
	if err := read(int64(min(length, math.MaxInt64-sumSize)) + sumSize); err != nil {
		return nil, err
	}
	sealed := data.Bytes()[:data.Len()-sumSize]
	switch {
	case crc32.Checksum(sealed, castagnoli) != binary.LittleEndian.Uint32(data.Bytes()[len(sealed):]):
		return nil, fmt.Errorf("%w: its checksum does not hold", ErrDamaged)
	case version != Version:
		return nil, fmt.Errorf("cepgen: the snapshot is of version %d, and this cepgen reads up to %d: upgrade it", version, Version)
	}
	return sealed[from:], nil
}

func (d *decoder) snapshot() *saved {
	s := &saved{clock: d.int(), newest: d.int()}
	d.repeat(func() { s.counts = append(s.counts, d.int()) })
	d.repeat(func() { s.queries = append(s.queries, Query{d.text(), d.text()}) })
	d.repeat(func() { s.heldTypes = append(s.heldTypes, savedType{d.text(), d.texts()}) })
	d.repeat(func() {
		if h := (savedHeld{kind: d.below(len(s.heldTypes)), at: d.int()}); *d.err == nil {
			h.values = d.skip(len(s.heldTypes[h.kind].fields))
			s.held = append(s.held, h)
		}
	})
	s.stores = []*savedStore{nil}
	d.repeat(func() { s.stores = append(s.stores, d.store()) })
	d.repeat(func() { s.tables = append(s.tables, d.table(s)) })
	if len(d.data) > 0 {
		d.fail("it goes on past its end")
	}
	return s
}

// repeat reads a count, and then that many things.
func (d *decoder) repeat(read func()) {
	for n := d.count(); n > 0 && *d.err == nil; n-- {
		read()
	}
}

func (d *decoder) store() *savedStore {
	s := &savedStore{savedType: savedType{d.text(), d.texts()}, events: [][]byte{nil}, cells: []savedCell{{}}}
	d.repeat(func() { s.events = append(s.events, d.skip(len(s.fields))) })
	d.repeat(func() {
		c := savedCell{rest: d.below(len(s.cells)), event: d.below(len(s.events))}
		if c.length = s.cells[c.rest].length + 1; c.event == 0 {
			d.fail("a list holds no event")
		}
		s.cells = append(s.cells, c)
	})
	return s
}

func (d *decoder) places() (places []Place) {
	d.repeat(func() { places = append(places, Place{d.number(), d.number()}) })
	return places
}

func (d *decoder) table(s *saved) *savedTable {
	t := &savedTable{keyParts: d.count()}
	d.repeat(func() { t.stores = append(t.stores, s.stores[d.below(len(s.stores))]) })
	d.repeat(func() {
		u := User{Query: d.below(len(s.queries)), Part: d.text(), Places: d.places()}
		d.repeat(func() {
			u.Facts = append(u.Facts, Fact{Name: d.text(), Slot: d.below(len(t.stores)), Places: d.places()})
		})
		t.users = append(t.users, u)
	})
	var thread savedThread
	for *d.err == nil {
		switch mark := d.bytes(1)[0]; {
		case mark == endOfTable:
			return t
		case mark == newRun:
			thread.First, thread.Start = true, d.int()
			thread.key = d.skip(t.keyParts)
		case mark == sameRun && len(t.threads) > 0:
			thread.First = false
		default:
			d.fail("a thread has no run")
		}
		thread.alive = d.bytes((len(t.users) + 7) / 8)
		thread.Place, thread.Rank = d.number(), d.number()
		thread.values = d.skip(len(t.stores))
		t.threads = append(t.threads, thread)
	}
	return t
}
