package wire

import (
	"encoding/binary"

	"github.com/cepgen/cepgen/runtime"
)

// Router takes events from generated code to the batches of their partitions.
type Router struct {
	// Stamp is the place of the event that is being sent.
	Stamp Stamp
	// Lag is how far that event is behind its stamp, which it is only if it is late.
	Lag int64
	// Unfiltered asks for events that no query can use too.
	Unfiltered bool
	// Text serves the conditions and keys that make or search a string.
	Text runtime.Text
	// Groups holds a builder for each partition of each group that is sent to.
	Groups [][]Builder
	// Sent counts the events and markers, and Size the bytes that are waiting.
	Sent int64
	Size int
	// Err is why some event could not be written. No batch may be sent after it.
	Err error

	fields  []byte
	cause   *Stamp
	derived uint64 // events so far from that cause
	path    []byte
}

// Fields returns the slice to which the fields of an event are appended for Send.
func (r *Router) Fields() []byte { return r.fields[:0] }

// Send adds the event at Stamp to the partition of a group that the hash of its key picks.
func (r *Router) Send(group int, hash uint64, kind uint32, fields []byte) {
	partitions := r.Groups[group]
	b := &partitions[(hash>>32)*uint64(len(partitions))>>32]
	before := len(b.data)
	b.add(&r.Stamp, kind, fields)
	r.fields = fields
	r.Sent++
	r.Size += len(b.data) - before
}

// Cause names the event that a matcher is about to take.
func (r *Router) Cause(s *Stamp) { r.cause, r.derived = s, 0 }

// Derive sets Stamp for the next event that a query's matches give. Such events come after their
// cause, by the query's place in the program, and each with all that follows from it.
func (r *Router) Derive(query uint32) {
	r.path = binary.BigEndian.AppendUint32(append(r.path[:0], r.cause.Path...), query)
	r.path = binary.BigEndian.AppendUint64(r.path, r.derived)
	r.derived++
	r.Stamp = *r.cause
	r.Stamp.Path = r.path
}

// DropBefore takes back an agent's waiting events that are earlier than a time, and counts them.
func (r *Router) DropBefore(time int64) int {
	dropped := map[uint64]bool{}
	for _, partitions := range r.Groups {
		for i := range partitions {
			partitions[i].rebuild(func(e Event) bool {
				if e.Stamp.Time < time {
					dropped[e.Stamp.Seq] = true
				}
				return e.Stamp.Time < time
			})
		}
	}
	return len(dropped)
}

// Reset empties every batch.
func (r *Router) Reset() {
	r.Size = 0
	for _, partitions := range r.Groups {
		for i := range partitions {
			partitions[i].Reset()
		}
	}
}
