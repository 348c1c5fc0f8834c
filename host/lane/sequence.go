package lane

import (
	"sync/atomic"

	"github.com/cepgen/cepgen/runtime/decode"
)

// Workers decode the chunks of one text in any order, though two things pass from one chunk to the next:
// the latest time, which settles the hour that repeats when clocks go back, and a header that has changed.
// Both seldom matter. So a worker starts each chunk with no time, and with the latest header known. As the
// chunks are taken in order, one for which that made a difference is decoded again.

// sequence is what the chunks that have been taken hand on to the next.
type sequence struct {
	cutter   *cutter
	decoder  *decode.Decoder // made when first needed
	previous int64
	header   atomic.Pointer[string]
}

func newSequence(c *cutter) *sequence {
	q := &sequence{cutter: c, previous: c.memory.Previous}
	q.header.Store(new(c.memory.Header))
	return q
}

// decodeEarly is for a worker.
func (q *sequence) decodeEarly(p *Chunk, d *decode.Decoder) {
	if p.raw {
		p.assumed = *q.header.Load()
		d.Recall(decode.Memory{Header: p.assumed})
		p.decode(d)
		p.guessed = d.Guessed()
	}
}

// settle takes the next chunk in order.
func (q *sequence) settle(p *Chunk) {
	if !p.decoded {
		return
	}
	header := *q.header.Load()
	if p.assumed != header || p.guessed && q.previous != 0 {
		if q.decoder == nil {
			q.decoder = q.cutter.newDecoder()
		}
		q.decoder.Recall(decode.Memory{Previous: q.previous, Header: header})
		p.Batch.Reset()
		p.raw = true
		p.decode(q.decoder)
	}
	if p.memory.Previous == 0 {
		p.memory.Previous = q.previous
	}
	if q.previous = p.memory.Previous; p.memory.Header != header {
		q.header.Store(new(p.memory.Header))
	}
}
