// Package sink is the last stage of a pipeline: it takes matches to standard output, a file or a
// network address, and keeps the files fit to be resumed and rotated.
package sink

import (
	"bytes"
	"io"
)

// outputBatch is how much output gathers before it is written, unless the input pauses first.
const outputBatch = 64 << 10

// Output collects the lines that a matcher's handlers print.
type Output struct {
	buffer  []byte
	Matches int64
	Keyed   bool      // lines start with their keys; see keys.go
	ByQuery []int64   // matches for each query that prints; nil for a shard
	writer  io.Writer // nil if the lines stay until Clear
	err     error     // the first failed write; later lines are dropped
}

// Buffer returns the slice to which a handler appends one match.
func (o *Output) Buffer() []byte { return o.buffer }

// Commit takes back the slice from Buffer, with one more line in it.
func (o *Output) Commit(buffer []byte) {
	o.buffer = buffer
	o.Matches++
	o.spill()
}

// CommitFor is Commit for a match of the query that has this index in ByQuery.
func (o *Output) CommitFor(query int, buffer []byte) {
	if query < len(o.ByQuery) {
		o.ByQuery[query]++
	}
	o.Commit(buffer)
}

func (o *Output) spill() {
	if len(o.buffer) >= outputBatch && o.writer != nil {
		o.flush()
	}
}

func (o *Output) flush() {
	if len(o.buffer) > 0 && o.err == nil {
		_, o.err = o.writer.Write(o.buffer)
	}
	o.buffer = o.buffer[:0]
}

// Clear forgets the matches so far.
func (o *Output) Clear() {
	o.buffer, o.Matches = o.buffer[:0], 0
	clear(o.ByQuery)
}

// Append adds matches that were printed elsewhere.
func (o *Output) Append(lines []byte) {
	o.buffer = append(o.buffer, lines...)
	o.Matches += int64(bytes.Count(lines, []byte{'\n'}))
	o.spill()
}
