package decode

import "unsafe"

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
	Entries    []Entry   // in input order
	PassedOver int64     // records that fitted no declaration
	Seen       []string  // descriptions of the first few of those that the decoder met
	Unselected int       // entries that stand for such records, since those break stream statements' runs
	ByArrival  bool      // some entries have the time of their arrival, for want of another
	Several    []Several // the fields that had values to spare
	Joined     Joined

	tables []table // by type
	inUse  []int32 // the types that have events
	causes []error
	text   arena
	lists  *listStores
}

// Joined counts the rows of a table that a stray quote may have made of several.
type Joined struct {
	Rows        int
	First, Last int // the lines of the first
}

// Reset empties b and keeps its storage. Its events and their strings are no longer valid.
func (b *Batch) Reset() {
	b.Entries, b.PassedOver, b.Seen, b.Unselected, b.ByArrival = b.Entries[:0], 0, nil, 0, false
	b.causes, b.Several = b.causes[:0], b.Several[:0]
	b.Joined = Joined{}
	b.text.reset()
	if b.lists != nil {
		b.lists.reset()
	}
	for _, eventType := range b.inUse {
		b.tables[eventType].reset()
	}
	b.inUse = b.inUse[:0]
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
	t := &b.tables[e.Type]
	_ = t.null.(*E)
	return (*E)(t.at(e.index))
}

// Pointer is Event for programs with many types, in which each use of a generic function would take
// long to compile.
func (b *Batch) Pointer(e *Entry) unsafe.Pointer { return b.tables[e.Type].at(e.index) }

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
