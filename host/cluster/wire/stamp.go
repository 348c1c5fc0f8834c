// Package wire is how events travel between the processes of a cluster: their place in the order of
// all events, their fields, and the batches that hold them.
package wire

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
)

// Stamp is an event's place in the order in which one process would match it. No two events of a
// feed have the same, so a merge by stamps gives one order however the batches arrive.
//
// One process merges its inputs by the newest time that each has shown, of equal ones the first input
// first, and then puts late events in their places by time. The members are compared in that order.
type Stamp struct {
	Time    int64  `json:"time"`
	Arrival int64  `json:"arrival"` // the newest time that the agent had seen, this one included
	Input   uint32 `json:"input"`   // the place of its `in` statement
	Agent   uint32 `json:"agent"`   // the agent's place in the list of agents
	Seq     uint64 `json:"seq"`     // counts the agent's events
	// Path is empty for an agent's event. A derived event has the stamp of its cause, and a path that
	// is longer by one step.
	Path []byte `json:"path,omitempty"`
}

// First is before every event, and Last after every one.
var (
	First = Stamp{Time: math.MinInt64, Arrival: math.MinInt64}
	Last  = Stamp{Time: math.MaxInt64, Arrival: math.MaxInt64}
)

// IsLast reports whether s is after every event.
func (s *Stamp) IsLast() bool { return s.Time == Last.Time }

// Before reports whether s comes before other.
func (s *Stamp) Before(other *Stamp) bool {
	if s.Time != other.Time {
		return s.Time < other.Time
	}
	return s.compare(other) < 0
}

func (s *Stamp) compare(other *Stamp) int {
	return cmp.Or(
		cmp.Compare(s.Time, other.Time), cmp.Compare(s.Arrival, other.Arrival), cmp.Compare(s.Input, other.Input),
		cmp.Compare(s.Agent, other.Agent), cmp.Compare(s.Seq, other.Seq), bytes.Compare(s.Path, other.Path),
	)
}

// plain reports whether Time and Seq say all there is to say.
func (s *Stamp) plain() bool {
	return s.Arrival == s.Time && s.Input == 0 && s.Agent == 0 && len(s.Path) == 0
}

// appendRest appends all but Time and Seq.
func (s *Stamp) appendRest(b []byte) []byte {
	b = binary.AppendVarint(b, s.Arrival-s.Time)
	b = binary.AppendUvarint(b, uint64(s.Input))
	b = binary.AppendUvarint(b, uint64(s.Agent))
	return append(binary.AppendUvarint(b, uint64(len(s.Path))), s.Path...)
}

func (s *Stamp) readRest(f *Fields) {
	s.Arrival = s.Time + f.Int()
	s.Input, s.Agent = uint32(f.unsigned()), uint32(f.unsigned())
	s.Path = f.bytes()
}
