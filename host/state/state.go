// Package state reads and writes checkpoints: where a program is in its inputs and outputs, and its
// matcher's snapshot. docs/operations.md defines the format.
package state

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"time"
)

// Version is the version of the format that Encode writes.
const Version = 2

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
	Sent       int64      `json:"sent"`                // all matches ever found
	Unsent     []byte     `json:"unsent,omitempty"`    // the lines of the last of them, which a sink has not taken
	Counts     Counts     `json:"counts"`              // since the last run that came to its end
	Summarized Summarized `json:"summarized,omitzero"` // the matcher's counters at that end
}

// Quiet ties the time of the events to the clock on the wall.
type Quiet struct {
	Event int64     `json:"event"`
	Since time.Time `json:"since"`
}

// Counts are the figures of a summary that the matcher does not keep.
type Counts struct {
	Matches     int64 `json:"matches"`
	Bad         int64 `json:"bad"`
	Late        int64 `json:"late"`
	PassedOver  int64 `json:"passed_over"`
	Losses      int64 `json:"losses"`
	Undelivered int64 `json:"undelivered,omitempty"` // matches that a sink would not take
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
	Lane   string       `json:"lane,omitempty"` // of a source that has several
	File   *Fingerprint `json:"file,omitempty"` // of a file that is not followed: what has been read
	Ended  bool         `json:"ended,omitempty"`
	Cursor string       `json:"cursor,omitempty"` // of a live source
	Place  Place        `json:"place,omitzero"`
	Within Within       `json:"within,omitzero"`
	Pace   Pace         `json:"pace,omitzero"`
}

// Pace is what the clock has learnt of a live input.
type Pace struct {
	Slowest  time.Duration `json:"slowest,omitempty"`   // the longest that its events have lately been delayed
	Newest   Quiet         `json:"newest,omitzero"`     // its latest event, and when that arrived
	CaughtUp bool          `json:"caught_up,omitempty"` // that was in no backlog from before the first start
}

// Within stands in the message that follows a cursor, after some of its records.
type Within struct {
	Message uint32 `json:"message"`           // its checksum
	Mark    Mark   `json:"mark,omitzero"`     // by offset
	Taken   int64  `json:"taken,omitempty"`   // entries after Mark; version 1 has only these
	Numbers int64  `json:"numbers,omitempty"` // as in a Place
}

// Place is a point at which decoding can start again, and what to skip from there on.
type Place struct {
	Line     int    `json:"line,omitempty"` // 0 for the start
	Offset   int64  `json:"offset,omitempty"`
	Verbatim bool   `json:"verbatim,omitempty"` // Offset counts the file's own bytes
	Memory   Memory `json:"memory,omitzero"`
	Numbers  int64  `json:"numbers,omitempty"` // what record_number() counts from, if it is called

	Taken      Mark  `json:"taken,omitzero"` // by line, or in XML and JSON by offset
	PassedOver int64 `json:"passed_over,omitempty"`

	// What was detected, and must not change when the file grows.
	Format    string `json:"format,omitempty"`
	Decimal   string `json:"decimal,omitempty"`
	DateOrder string `json:"date_order,omitempty"`
}

// Memory is a decoder's; see decode.Memory.
type Memory struct {
	Year      int    `json:"year,omitempty"`
	Day       int    `json:"day,omitempty"`
	Dated     bool   `json:"dated,omitempty"`
	ByArrival bool   `json:"by_arrival,omitempty"`
	Latest    int64  `json:"latest,omitempty"`
	Previous  int64  `json:"previous,omitempty"`
	Header    string `json:"header,omitempty"`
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

// Encode writes a checkpoint, and has snapshot write the matcher's part of it.
func (s *State) Encode(w io.Writer, snapshot func(io.Writer) error) error {
	places, err := json.Marshal(s)
	if err != nil {
		return err
	}
	out, sum := bufio.NewWriter(w), crc32.New(castagnoli)
	summed := io.MultiWriter(out, sum)
	head := binary.LittleEndian.AppendUint32([]byte(magic), Version)
	head = binary.LittleEndian.AppendUint32(head, uint32(len(places)))
	_, _ = summed.Write(append(head, places...)) // Flush has any error of w, in its own words
	if err = snapshot(summed); err == nil {
		_, _ = out.Write(binary.LittleEndian.AppendUint32(nil, sum.Sum32()))
	}
	return cmp.Or(out.Flush(), err)
}

// Decode checks a whole checkpoint. It then returns its places, and the part of r that is the snapshot.
func Decode(r *io.SectionReader) (s *State, snapshot io.Reader, err error) {
	const headSize = int64(len(magic) + 2*wordSize)
	head, end := make([]byte, headSize), r.Size()-wordSize
	if end >= headSize {
		if _, err := r.ReadAt(head, 0); err != nil {
			return nil, nil, err
		}
	}
	head, isState := bytes.CutPrefix(head, []byte(magic))
	if !isState {
		return nil, nil, fmt.Errorf("%w, or is no state file at all", ErrDamaged)
	}
	if err := checkSum(r, end); err != nil {
		return nil, nil, err
	}
	if version := binary.LittleEndian.Uint32(head); version == 0 || version > Version {
		return nil, nil, fmt.Errorf("it is of version %d, and this cepgen reads up to %d: upgrade it", version, Version)
	}
	size := int64(binary.LittleEndian.Uint32(head[wordSize:]))
	body := io.NewSectionReader(r, headSize, end-headSize)
	places, err := io.ReadAll(io.LimitReader(body, size))
	if err != nil {
		return nil, nil, err
	}
	if s = new(State); size > body.Size() || json.Unmarshal(places, s) != nil {
		return nil, nil, fmt.Errorf("%w: its places cannot be read", ErrDamaged)
	}
	return s, body, nil
}

// checkSum compares the bytes before end with the checksum after them.
func checkSum(r io.ReaderAt, end int64) error {
	all, sum, want := io.NewSectionReader(r, 0, end+wordSize), crc32.New(castagnoli), make([]byte, wordSize)
	if _, err := io.CopyN(sum, all, end); err != nil {
		return err
	}
	if _, err := io.ReadFull(all, want); err != nil {
		return err
	}
	if sum.Sum32() != binary.LittleEndian.Uint32(want) {
		return fmt.Errorf("%w: its checksum does not hold", ErrDamaged)
	}
	return nil
}
