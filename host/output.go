package host

import "io"

// outputBatch is how much output gathers before it is written, unless the input pauses first.
const outputBatch = 64 << 10

// Output collects the lines that a matcher's handlers print.
type Output struct {
	buffer  []byte
	matches int64
	byQuery []int64   // matches for each of Program.Queries; nil for a shard
	writer  io.Writer // nil for a shard's, which is emptied into another Output
	err     error     // the first failed write; later lines are dropped
}

// Buffer returns the slice to which a handler appends one match.
func (o *Output) Buffer() []byte { return o.buffer }

// Commit takes back the slice from Buffer, with one more line in it.
func (o *Output) Commit(buffer []byte) {
	o.buffer = buffer
	o.matches++
	o.spill()
}

// CommitFor is Commit for a match of the query that has this index in Program.Queries.
func (o *Output) CommitFor(query int, buffer []byte) {
	if query < len(o.byQuery) {
		o.byQuery[query]++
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
