package input

import (
	"bytes"
	"io"
	"sync/atomic"
)

// shortestHole is how many NUL bytes within a line are taken to have cut it short. Fewer may be padding.
const shortestHole = 128

// holeSkipper drops the NUL bytes before a line. A file has them where it was truncated under a writer
// that kept its place, or where a power cut lost what had been written.
type holeSkipper struct {
	source  io.Reader
	skipped atomic.Bool
	midLine bool
	run     int // of NUL bytes within the line
}

func (h *holeSkipper) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 { // a decoder gives up on a reader that keeps giving nothing
		n, err = h.read(p)
	}
	return n, err
}

func (h *holeSkipper) read(p []byte) (int, error) {
	n, err := h.source.Read(p)
	if n > 0 && bytes.IndexByte(p[:n], 0) < 0 {
		h.midLine, h.run = !endsLine(p[n-1]), 0
		return n, err
	}
	out := p[:0]
	for _, c := range p[:n] {
		switch {
		case c != 0:
			h.run = 0
		case !h.midLine:
			continue
		default:
			if h.run++; h.run == shortestHole {
				c = '\n'
				h.skipped.Store(true)
			}
		}
		out, h.midLine = append(out, c), !endsLine(c)
	}
	if len(out) < n {
		h.skipped.Store(true)
	}
	return len(out), err
}

func endsLine(c byte) bool { return c == '\n' || c == '\r' }
