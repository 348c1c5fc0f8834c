package lane

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/runtime/decode"
	"github.com/cepgen/cepgen/runtime/scan"
)

// cutter cuts one text into chunks.
type cutter struct {
	in      *input.Input
	lane    *Lane
	memory  decode.Memory // at the place where reading starts
	origin  decode.Origin
	streams *decode.Decoder
	piece   *piece // that the text is, if its source is held
	// awaitsEnd says that a last line with no end is left for a later run.
	awaitsEnd bool
}

func (l *Lane) newCutter(in *input.Input, place state.Place, text *piece) *cutter {
	c := &cutter{in: in, lane: l, memory: decode.Memory(place.Memory), piece: text}
	if text != nil && text.from.At.Line > 0 {
		c.memory = text.from.Memory
	}
	return c
}

func (c *cutter) newDecoder() *decode.Decoder {
	decoder := c.lane.newDecoder()
	decoder.Configure(c.in.Config)
	decoder.Recall(c.memory)
	decoder.SetOrigin(c.origin)
	return decoder
}

func (c *cutter) emptyChunk() *Chunk {
	p := c.lane.spare.take()
	p.config, p.piece = &c.in.Config, c.piece
	return p
}

// chunks yields the text's chunks in order.
func (c *cutter) chunks(yield func(*Chunk) bool) {
	if c.in.Splittable() {
		c.blocks(yield)
	} else {
		c.stream(yield)
	}
}

func (c *cutter) blocks(yield func(*Chunk) bool) {
	for {
		p := c.emptyChunk()
		err := c.in.NextBlock(&p.block)
		if err == nil && c.awaitsEnd && c.isUnfinished(p.block.Data) {
			c.lane.unfinished.Store(int64(p.block.At.Line))
			return
		} else if err == nil {
			p.raw = true
		} else if tooLarge, ok := errors.AsType[*scan.Error](err); ok {
			p.Batch.Reject(tooLarge.Line, 0, err)
		} else if err == io.EOF {
			return
		} else {
			p.err = err
		}
		// A last line that has no end may yet grow, so the place to start again stays before it.
		if next := c.in.Next(); next.Line > p.block.At.Line {
			if p.end, p.verbatim = next, c.in.Verbatim(); !c.in.IsEventLog() {
				p.boundary.At = next
			}
		}
		if last := p.err != nil; !yield(p) || last {
			return
		}
	}
}

// isUnfinished reports whether a block is a last record that may yet grow.
func (c *cutter) isUnfinished(text []byte) bool {
	record := bytes.TrimSpace(text)
	if c.in.Whole(text) || len(record) == 0 {
		return false
	}
	return c.in.Config.Format == scan.FormatCSV || record[0] != '{' && record[0] != '[' || !json.Valid(record)
}

var errUnwanted = errors.New("the run has ended")

// stream serves formats in which only the decoder can tell where a record ends.
func (c *cutter) stream(yield func(*Chunk) bool) {
	var text io.Reader = c.in
	var recent *transcript
	if c.lane.set.KeepsText {
		recent = &transcript{reader: c.in, at: c.in.Start, limit: c.in.Config.Limits.RecordSize()}
		text = recent
	}
	p := c.emptyChunk()
	c.streams = c.newDecoder()
	deliver := func(*decode.Batch) (*decode.Batch, error) {
		if recent != nil {
			recent.copyTo(p)
		}
		if p.boundary, p.memory = c.streams.Boundary(), c.streams.Memory(); !yield(p) {
			return nil, errUnwanted
		}
		p = c.emptyChunk()
		return &p.Batch, nil
	}
	var err error
	if c.piece == nil {
		err = c.streams.Stream(text, c.in.Start, &p.Batch, deliver)
	} else {
		err = c.streams.StreamFrom(text, c.piece.from.Boundary, &p.Batch, deliver)
	}
	if err != nil && !errors.Is(err, errUnwanted) {
		p.err = err
		yield(p)
	}
}
