package snapshot

// A body is read through a window, one record at a time: a heading, an event, a cell or some threads.
// A record that runs past the window is parsed again once there is more, so parsing must have no other
// effect. Its values are decoded afterwards, from bytes that are all there. So no count in a damaged
// body can claim more memory than the body has bytes for.

import "strings"

// windowSize is how much of a body is in memory, unless one record is longer.
const windowSize = 64 << 10

// reader's data is the unread part of the window.
type reader struct {
	decoder
	window []byte
	rest   *frame // nil if the whole body is in memory
}

func (r *reader) hasMore() bool { return r.rest != nil && r.rest.left > 0 }

// record parses one, and reports whether all is well. Its bytes are good until the next.
func (r *reader) record(parse func()) bool {
	for *r.err == nil {
		from := r.data
		if parse(); *r.err == nil {
			return true
		}
		if *r.err == errShort && r.hasMore() {
			r.slide(from)
		}
	}
	return false
}

// slide moves the start of a record to the front of the window, and reads on.
func (r *reader) slide(kept []byte) {
	if size := min(int64(max(windowSize, 2*len(kept))), int64(len(kept))+r.rest.left); size > int64(len(r.window)) {
		r.window = make([]byte, size)
	}
	var n int
	n, *r.err = r.rest.Read(r.window[copy(r.window, kept):])
	r.data = r.window[:len(kept)+n]
}

// each reads a count, and then has that many things read, each in records of its own.
func (r *reader) each(read func()) {
	var n int
	for r.record(func() { n = r.number() }); n > 0 && *r.err == nil; n-- {
		read()
	}
}

// repeat reads a count, and then that many things, within one record.
func (d *decoder) repeat(read func()) {
	for n := d.count(); n > 0 && *d.err == nil; n-- {
		read()
	}
}

// heading is what comes before the held events.
type heading struct {
	clock, newest int64
	counts        []int64
	queries       []Query
	heldTypes     []savedType
}

type savedType struct {
	name   string
	fields []string
}

func (d *decoder) savedType() savedType { return savedType{d.text(), d.texts()} }

func (d *decoder) query() Query {
	q := Query{Name: d.text()}
	q.Print, q.Outline, _ = strings.Cut(d.text(), "\n")
	return q
}

func (d *decoder) heading() heading {
	h := heading{clock: d.int(), newest: d.int()}
	d.repeat(func() { h.counts = append(h.counts, d.int()) })
	d.repeat(func() { h.queries = append(h.queries, d.query()) })
	d.repeat(func() { h.heldTypes = append(h.heldTypes, d.savedType()) })
	return h
}

// savedTable is what comes before a table's threads.
type savedTable struct {
	keyParts int
	stores   []*savedStore // for each slot; nil where it is no list
	users    []User
	edited   []*editedUser
}

func (d *decoder) places() (places []Place) {
	d.repeat(func() { places = append(places, Place{d.number(), d.number()}) })
	return places
}

func (d *decoder) table(queries int, stores []*savedStore) *savedTable {
	t := &savedTable{keyParts: d.number()}
	d.repeat(func() { t.stores = append(t.stores, stores[d.below(len(stores))]) })
	d.repeat(func() {
		u := User{Query: d.below(queries), Part: d.text(), Places: d.places()}
		d.repeat(func() {
			u.Facts = append(u.Facts, Fact{Name: d.text(), Slot: d.below(len(t.stores)), Places: d.places()})
		})
		t.users = append(t.users, u)
	})
	return t
}

// savedThread is a thread with its values still in bytes.
type savedThread struct {
	Thread
	alone      bool // in its run
	key, alive []byte
	values     [][]byte // by slot
}

// threads reads the next threads of a table into all, and returns how many. Unless it says that the table
// has ended, that is at least one. The first may belong to the run of before, which is nil if none came before.
func (d *decoder) threads(t *savedTable, all []savedThread, before *savedThread) (n int, ended bool) {
	for start := len(d.data); n < len(all) && start-len(d.data) < windowSize/8 && *d.err == nil; n++ {
		s := &all[n]
		switch mark := d.byte(); {
		case mark == endOfTable:
			return n, true
		case mark == newRun:
			s.First, s.Start, s.key = true, d.int(), d.skip(t.keyParts)
		case mark == sameRun && before != nil:
			s.First, s.Start, s.key = false, before.Start, before.key
		default:
			d.fail("a thread has no run")
		}
		s.alive = d.bytes((len(t.users) + 7) / 8)
		s.Place, s.Rank = d.number(), d.number()
		for i := range s.values {
			s.values[i] = d.skip(1)
		}
		if len(d.data) == 0 {
			d.stop(errShort)
		}
		s.alone, before = s.First && !d.peek(sameRun), s
	}
	return n, false
}
