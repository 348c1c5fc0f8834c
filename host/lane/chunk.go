package lane

import (
	"time"

	"github.com/cepgen/cepgen/host/clock"
	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/runtime/decode"
	"github.com/cepgen/cepgen/runtime/scan"
)

// Chunk is a stretch of one input. It is read, then decoded, then pushed, and then used again.
type Chunk struct {
	// block is the text to decode. Where the decoder reads for itself, it is a copy for --rejects.
	block   input.Block
	raw     bool // block is still to be decoded into batch
	Batch   decode.Batch
	ready   chan struct{} // tells the main loop that a worker has decoded it
	records batch         // the storage of origin.batch
	origin
}

// origin is what a chunk tells besides its records.
type origin struct {
	err    error // why the input ends early, after this chunk
	config *scan.Config

	// end is where decoding could start again after this chunk, if its Line is not 0.
	end      scan.Position
	verbatim bool
	decoded  bool // memory is set
	memory   decode.Memory
	assumed  string        // the Header that a worker decoded it with
	guessed  bool          // that worker lacked a Previous
	quoted   scan.Position // the line of block that --rejects looked up last, and its index there
	// boundary is the latest at which a held text could be cut after this chunk. Memory is then set too.
	boundary decode.Boundary

	// The rest is for live input.
	opens  *state.Place // this chunk starts a text, there
	cursor func() string
	batch  *batch // of a partition
	label
	closes  bool // it is the last chunk with its label
	last    bool // of its source
	large   bool
	Arrived time.Time
	written time.Time // of a followed file
	// concurrent says that another sender was waiting for an answer as it arrived.
	concurrent bool
}

// label is what the chunks of one message, or of one text, have in common.
type label struct {
	receipt   *receipt
	piece     *piece // of a held source
	isMessage bool
	message   uint32        // the checksum of a message that would come again after a restart; otherwise 0
	from      decode.Origin // of a message
}

// receipt is the answer that a sender is waiting for.
type receipt struct {
	live.Tally
	done func(live.Tally)
	feed *feed
}

func (p *Chunk) decode(d *decode.Decoder) {
	if p.raw {
		if err := d.Decode(p.block.Data, p.block.At, &p.Batch); err != nil {
			p.err, p.end = err, scan.Position{}
		}
		p.raw, p.decoded, p.memory = false, true, d.Memory()
	}
}

// Resent reports whether p's source would send it again after a restart.
func (p *Chunk) Resent() bool { return p.isKept() || p.receipt != nil }

// isKept reports whether a cursor can bring p again.
func (p *Chunk) isKept() bool { return p.cursor != nil || p.message != 0 }

// Tally returns the answer that p's sender is waiting for, or nil.
func (p *Chunk) Tally() *live.Tally {
	if p.receipt == nil {
		return nil
	}
	return &p.receipt.Tally
}

// events yields the times of entries that are no bad records, and reports whether to go on.
func events(entries []decode.Entry, yield func(int64) bool) bool {
	for i := range entries {
		if e := &entries[i]; e.Type != decode.Rejected && !yield(e.Time) {
			return false
		}
	}
	return true
}

// first returns the time of the first event among some entries, or clock.NoTime.
func first(entries []decode.Entry) int64 {
	first := int64(clock.NoTime)
	events(entries, func(at int64) bool { first = at; return false })
	return first
}

// mark returns what a state.Mark knows e by.
func (p *Chunk) mark(e *decode.Entry) int64 {
	if p.isMessage || p.config != nil && !input.Splittable(p.config.Format) {
		return e.Offset
	}
	return int64(e.Line)
}

// spares holds chunks whose events nothing refers to any more.
type spares chan *Chunk

func (s spares) take() *Chunk {
	select {
	case p := <-s:
		p.Batch.Reset()
		p.block.Data, p.origin = p.block.Data[:0], origin{}
		return p
	default:
		return &Chunk{ready: make(chan struct{}, 1)}
	}
}

func (s spares) give(p *Chunk) {
	select {
	case s <- p:
	default:
	}
}
