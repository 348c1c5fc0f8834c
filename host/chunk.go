package host

import (
	"errors"
	"io"
	"time"

	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/runtime/decode"
	"github.com/cepgen/cepgen/runtime/scan"
)

// chunk is a stretch of one input. It is read, then decoded, then pushed, and then used again.
type chunk struct {
	// block is the text to decode. Where the decoder reads for itself, it is a copy for --rejects.
	block input.Block
	raw   bool // block is still to be decoded into batch
	batch decode.Batch
	ready chan struct{} // tells the main loop that a worker has decoded it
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
	quoted   scan.Position // the line of block that --rejects looked up last, and its index there

	// The rest is for live input.
	opens  *state.Place // this chunk starts a text, there
	cursor func() string
	label
	closes  bool // it is the last chunk with its label
	last    bool // of its source
	large   bool
	arrived time.Time
}

// label is what the chunks of one message, or of one text, have in common.
type label struct {
	receipt *receipt
	message uint32 // the checksum of a message that would come again after a restart; otherwise 0
}

// receipt is the answer that a sender is waiting for.
type receipt struct {
	live.Tally
	done func(live.Tally)
}

func (p *chunk) decode(d *decode.Decoder) {
	if p.raw {
		if err := d.Decode(p.block.Data, p.block.At, &p.batch); err != nil {
			p.err, p.end = err, scan.Position{}
		}
		p.raw, p.decoded, p.memory = false, true, d.Memory()
	}
}

// onlyOnce reports whether p's source has no way to send it again.
func (p *chunk) onlyOnce() bool { return p.cursor == nil && p.receipt == nil }

// mark returns what a state.Mark knows e by.
func (p *chunk) mark(e *decode.Entry) int64 {
	if p.config != nil && !input.Splittable(p.config.Format) {
		return e.Offset
	}
	return int64(e.Line)
}

// spares holds chunks whose events nothing refers to any more.
type spares chan *chunk

func (s spares) take() *chunk {
	select {
	case p := <-s:
		p.batch.Reset()
		p.block.Data, p.origin = p.block.Data[:0], origin{}
		return p
	default:
		return &chunk{ready: make(chan struct{}, 1)}
	}
}

func (s spares) give(p *chunk) {
	select {
	case s <- p:
	default:
	}
}

// cutter cuts one text into chunks.
type cutter struct {
	in      *input.Input
	source  *source
	memory  decode.Memory // at the place where reading starts
	streams *decode.Decoder
}

func (c *cutter) newDecoder() *decode.Decoder {
	decoder := c.source.newDecoder()
	decoder.Configure(c.in.Config)
	decoder.Recall(c.memory)
	return decoder
}

func (c *cutter) emptyChunk() *chunk {
	p := c.source.spare.take()
	p.config = &c.in.Config
	return p
}

// chunks yields the text's chunks in order.
func (c *cutter) chunks(yield func(*chunk) bool) {
	if c.in.Splittable() {
		c.blocks(yield)
	} else {
		c.stream(yield)
	}
}

func (c *cutter) blocks(yield func(*chunk) bool) {
	for {
		p := c.emptyChunk()
		err := c.in.NextBlock(&p.block)
		if err == nil {
			p.raw = true
		} else if tooLarge, ok := errors.AsType[*scan.Error](err); ok {
			p.batch.Reject(tooLarge.Line, 0, err)
		} else if err == io.EOF {
			return
		} else {
			p.err = err
		}
		// A last line that has no end may yet grow, so the place to start again stays before it.
		if next := c.in.Next(); next.Line > p.block.At.Line {
			p.end, p.verbatim = next, c.in.Verbatim()
		}
		if last := p.err != nil; !yield(p) || last {
			return
		}
	}
}

var errUnwanted = errors.New("the run has ended")

// stream serves formats in which only the decoder can tell where a record ends.
func (c *cutter) stream(yield func(*chunk) bool) {
	var text io.Reader = c.in
	var recent *transcript
	if c.source.keepsText {
		recent = &transcript{reader: c.in, at: c.in.Start, limit: c.in.Config.Limits.RecordSize()}
		text = recent
	}
	p := c.emptyChunk()
	c.streams = c.newDecoder()
	err := c.streams.Stream(text, c.in.Start, &p.batch, func(*decode.Batch) (*decode.Batch, error) {
		if recent != nil {
			recent.copyTo(p)
		}
		if !yield(p) {
			return nil, errUnwanted
		}
		p = c.emptyChunk()
		return &p.batch, nil
	})
	if err != nil && !errors.Is(err, errUnwanted) {
		p.err = err
		yield(p)
	}
}
