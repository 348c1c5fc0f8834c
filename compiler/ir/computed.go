package ir

import "slices"

// Provenance is something that a decoder knows of the record at hand. It occurs only in a Field's
// Computed, and is never null.
type Provenance uint8

const (
	Arrival      Provenance = iota // when it was read
	RecordOrigin                   // the name of its file, topic or subject
	RecordText
	RecordNumber
)

// Provenances are all of them, by the names of their functions.
var Provenances = map[string]Provenance{"arrival": Arrival, "origin": RecordOrigin, "record": RecordText, "record_number": RecordNumber}

func (p Provenance) Type() Type {
	return Type{Kind: [...]Kind{Arrival: Time, RecordOrigin: String, RecordText: String, RecordNumber: Int}[p]}
}

func (p Provenance) String() string {
	return [...]string{Arrival: "arrival()", RecordOrigin: "origin()", RecordText: "record()", RecordNumber: "record_number()"}[p]
}

// Asks reports whether one of the event's computed fields needs p, or a member that reads itself.
func (e *Event) Asks(p Provenance) (asks bool) {
	asks = p == RecordText && slices.ContainsFunc(e.Decoded(), func(f *Field) bool { return f.Origin != nil && f.Origin.ReadsItself })
	for _, f := range e.Computed {
		Inspect(f.Computed, func(part Expr) { asks = asks || part == p })
	}
	return asks
}
