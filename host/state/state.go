// Package state reads and writes checkpoints: where a program is in its inputs and outputs, and its
// matcher's snapshot. docs/operations.md defines the format.
package state

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"time"
)

// Version is the version of the format that Encode writes.
const Version = 1

const (
	magic    = "cepgen state\n"
	wordSize = 4
)

// ErrDamaged is wrapped by the error for a checkpoint that is cut short or altered.
var ErrDamaged = errors.New("it is damaged")

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// State is one checkpoint.
type State struct {
	Identity string `json:"identity"`
	// Closed says that the program ended by itself, and wrote nothing after this checkpoint.
	Closed  bool    `json:"closed,omitempty"`
	Inputs  []Input `json:"inputs"`
	Out     *Output `json:"out,omitempty"`
	Rejects *Output `json:"rejects,omitempty"`
	// Sorted is how far a sort has got, by time. Until it is done, Inputs say where it began.
	Sorted *Mark `json:"sorted,omitempty"`

	Newest     int64      `json:"newest"`              // the latest time that the matcher has seen
	Quiet      Quiet      `json:"quiet,omitzero"`      // of live input
	Sent       int64      `json:"sent"`                // all matches ever written
	Counts     Counts     `json:"counts"`              // since the last run that came to its end
	Summarized Summarized `json:"summarized,omitzero"` // the matcher's counters at that end

	Snapshot []byte `json:"-"`
}

// Quiet ties the time of the events to the clock on the wall.
type Quiet struct {
	Event int64     `json:"event"`
	Since time.Time `json:"since"`
}

// Counts are the figures of a summary that the matcher does not keep.
type Counts struct {
	Matches    int64 `json:"matches"`
	Bad        int64 `json:"bad"`
	Late       int64 `json:"late"`
	PassedOver int64 `json:"passed_over"`
	Losses     int64 `json:"losses"`
}

// Summarized are those that it does.
type Summarized struct {
	Events     int64 `json:"events"`
	Keyless    int64 `json:"keyless"`
	Suppressed int64 `json:"suppressed"`
	Evicted    int64 `json:"evicted"`
}

// Input is where one input has got to.
type Input struct {
	Name   string       `json:"name,omitempty"` // of its `in`
	Key    string       `json:"key"`            // its path, or its address without secrets
	File   *Fingerprint `json:"file,omitempty"` // of a file that is not followed: what has been read
	Ended  bool         `json:"ended,omitempty"`
	Cursor string       `json:"cursor,omitempty"` // of a live source
	Place  Place        `json:"place,omitzero"`
	Within Within       `json:"within,omitzero"`
}

// Within stands in the message that follows a cursor, after some of its records.
type Within struct {
	Message uint32 `json:"message"` // its checksum
	Taken   int64  `json:"taken"`
}

// Place is a point at which decoding can start again, and what to skip from there on.
type Place struct {
	Line     int    `json:"line,omitempty"` // 0 for the start
	Offset   int64  `json:"offset,omitempty"`
	Verbatim bool   `json:"verbatim,omitempty"` // Offset counts the file's own bytes
	Memory   Memory `json:"memory,omitzero"`

	Taken      Mark  `json:"taken,omitzero"` // by line, or in XML and JSON by offset
	PassedOver int64 `json:"passed_over,omitempty"`

	// What was detected, and must not change when the file grows.
	Format    string `json:"format,omitempty"`
	Decimal   string `json:"decimal,omitempty"`
	DateOrder string `json:"date_order,omitempty"`
}

// Memory is a decoder's; see decode.Memory.
type Memory struct {
	Year      int   `json:"year,omitempty"`
	Day       int   `json:"day,omitempty"`
	Dated     bool  `json:"dated,omitempty"`
	ByArrival bool  `json:"by_arrival,omitempty"`
	Latest    int64 `json:"latest,omitempty"`
}

// Mark stands after the first Count entries at one line, offset or time. Unlike a count of all
// entries, it keeps its meaning when the rules declare other events.
type Mark struct {
	At    int64 `json:"at"`
	Count int64 `json:"count"`
	Bad   bool  `json:"bad,omitempty"` // the last of them was a bad record
}

// Add moves m past one more entry.
func (m *Mark) Add(at int64, bad bool) {
	if at > m.At || m.Count == 0 {
		*m = Mark{At: at}
	}
	m.Count++
	m.Bad = bad
}

// Output is what a file held.
type Output struct {
	Name string      `json:"name"` // without its folder
	File Fingerprint `json:"file"`
	// Inode tells a file that was still empty from others.
	Inode uint64 `json:"inode,omitempty"`
}

// Encode returns the bytes of a checkpoint.
func (s *State) Encode() ([]byte, error) {
	places, err := json.Marshal(s)
	data := make([]byte, 0, len(magic)+len(places)+len(s.Snapshot)+3*wordSize)
	data = binary.LittleEndian.AppendUint32(append(data, magic...), Version)
	data = binary.LittleEndian.AppendUint32(data, uint32(len(places)))
	data = append(append(data, places...), s.Snapshot...)
	return binary.LittleEndian.AppendUint32(data, crc32.Checksum(data, castagnoli)), err
}

// Decode reads a whole checkpoint, or none of it.
func Decode(data []byte) (*State, error) {
	body, isState := bytes.CutPrefix(data, []byte(magic))
	if !isState || len(body) < 3*wordSize {
		return nil, fmt.Errorf("%w, or is no state file at all", ErrDamaged)
	}
	end := len(data) - wordSize
	if crc32.Checksum(data[:end], castagnoli) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, fmt.Errorf("%w: its checksum does not hold", ErrDamaged)
	}
	if version := binary.LittleEndian.Uint32(body); version != Version {
		return nil, fmt.Errorf("it is of version %d, and this cepgen reads up to %d: upgrade it", version, Version)
	}
	size, body := binary.LittleEndian.Uint32(body[wordSize:]), body[2*wordSize:len(body)-wordSize]
	s := new(State)
	if uint64(size) > uint64(len(body)) || json.Unmarshal(body[:size], s) != nil {
		return nil, fmt.Errorf("%w: its places cannot be read", ErrDamaged)
	}
	s.Snapshot = body[size:]
	return s, nil
}
