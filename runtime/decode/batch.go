package decode

import (
	"slices"
	"unsafe"
)

// A batch keeps the events of each type in a slice of that type's struct, and one list of entries
// gives their order across types. Strings point into the input if that outlives the batch, and into
// the batch's arena if not. All three are reused, so a batch that has grown allocates nothing.

// Rejected is the Type of an Entry that stands for a bad record.
const Rejected = -1

// Entry is one event of a Batch, or one bad record.
type Entry struct {
	Time   int64 // in nanoseconds since 1970; 0 for a bad record
	Offset int64 // of the first input byte that was unread when the entry was made
	Line   int   // where its record or node starts
	Type   int32 // the event's place among those of the program, or Rejected
	index  int32 // in the type's table, or in causes
}

// Batch holds decoded events until they are pushed. The zero value is empty. A batch may be filled
// on one goroutine and read on another, and serves one program only.
type Batch struct {
	Entries    []Entry  // in input order
	PassedOver int64    // records that fitted no declaration
	Seen       []string // descriptions of the first few of those that the decoder met
	Unselected int      // entries that stand for such records, since those break stream statements' runs
	ByArrival  bool     // some entries have the time of their arrival, for want of another

	tables []table
	causes []error
	text   arena
}

// table holds the events of one type.
type table interface{ reset() }

type tableOf[E any] struct{ events []E }

func (t *tableOf[E]) reset() { t.events = t.events[:0] }

// Reset empties b and keeps its storage. Its events and their strings are no longer valid.
func (b *Batch) Reset() {
	b.Entries, b.PassedOver, b.Seen, b.Unselected, b.ByArrival = b.Entries[:0], 0, nil, 0, false
	b.causes = b.causes[:0]
	b.text.reset()
	for _, t := range b.tables {
		if t != nil {
			t.reset()
		}
	}
}

// Empty reports whether b has nothing to tell.
func (b *Batch) Empty() bool { return len(b.Entries) == 0 && b.PassedOver == 0 }

// Cause says what is wrong with the bad record that e stands for.
func (b *Batch) Cause(e *Entry) error { return b.causes[e.index] }

// Reject adds a bad record.
func (b *Batch) Reject(line int, offset int64, cause error) {
	b.Entries = append(b.Entries, Entry{Offset: offset, Line: line, Type: Rejected, index: int32(len(b.causes))})
	b.causes = append(b.causes, cause)
}

// Event returns the event that e stands for. E must be the struct of e.Type.
func Event[E any](b *Batch, e *Entry) *E {
	return &b.tables[e.Type].(*tableOf[E]).events[e.index]
}

// grow makes room for one more event of a type, and returns it, zeroed, with its index.
func grow[E any](b *Batch, eventType int32) (*E, int32) {
	if missing := int(eventType) + 1 - len(b.tables); missing > 0 {
		b.tables = slices.Concat(b.tables, make([]table, missing))
	}
	t, ok := b.tables[eventType].(*tableOf[E])
	if !ok {
		t = new(tableOf[E])
		b.tables[eventType] = t
	}
	var zero E
	t.events = append(t.events, zero)
	last := len(t.events) - 1
	return &t.events[last], int32(last)
}

// arena stores text until it is reset. When it grows, earlier text stays in the old storage.
type arena struct {
	buffer []byte
	size   int // of all that was stored since the reset
}

func (a *arena) reset() { a.buffer, a.size = a.buffer[:0], 0 }

func (a *arena) keep(text []byte) []byte {
	a.size += len(text)
	if len(text) > cap(a.buffer)-len(a.buffer) {
		a.buffer = make([]byte, 0, max(2*cap(a.buffer), a.size, 1024))
	}
	start := len(a.buffer)
	a.buffer = append(a.buffer, text...)
	return a.buffer[start:len(a.buffer):len(a.buffer)]
}

// alias views text as a string, which is valid for as long as the bytes do not change.
func alias(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// bytesOf views s as bytes, which must not be changed.
func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
