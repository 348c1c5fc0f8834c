package lane

import (
	"context"
	"fmt"
	"iter"
	"os"
	"time"

	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/host/sharedfile"
	"github.com/cepgen/cepgen/host/source"
	"github.com/cepgen/cepgen/runtime/decode"
)

// openFinite opens a file or a pipe. That waits for a pipe's first record, unless ctx ends.
func (l *Lane) openFinite(ctx context.Context) error {
	file := os.Stdin
	opened := make(chan error, 1)
	go func() {
		var err error
		if l.Path != source.Stdin {
			file, err = sharedfile.Open(l.Path)
		}
		if err == nil {
			l.in, err = l.openText(file)
		}
		opened <- err
	}()
	select {
	case err := <-opened:
		if l.Path != source.Stdin {
			l.file = file
		}
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (l *Lane) openText(file *os.File) (*input.Input, error) {
	options, err := pinned(l.options, l.place)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", l.Name, err)
	}
	in, err := input.New(l.Name, file, options)
	if err != nil {
		return nil, err
	}
	if err := skipTo(in, l.place, file); err != nil {
		return nil, fmt.Errorf("%s: cannot resume: %w", l.Name, err)
	}
	return in, nil
}

func (l *Lane) close() {
	l.stop()
	if l.file != nil {
		l.file.Close()
	}
}

// start sets an input going that has an end. With one worker a file is read by the main loop itself,
// if that may wait. A pipe never is, since the loop must hear a signal while the pipe is silent.
func (l *Lane) start(ctx context.Context, mayWait bool) {
	workers := l.set.Workers
	l.spare = make(spares, readAhead*workers+2)
	c := &cutter{in: l.in, lane: l, memory: decode.Memory(l.place.Memory), awaitsEnd: l.set.AwaitsEnd && !l.in.Compressed}
	l.place.Numbers = l.numbers(l.place.Numbers)
	c.origin = decode.Origin{Name: l.Name, Numbers: l.place.Numbers}
	l.begin(startOf(l.in, l.place))
	if workers > 1 || l.in.Size == 0 || !mayWait {
		l.startWorkers(ctx, c, workers)
		return
	}
	decoder := c.newDecoder()
	l.next, l.stop = iter.Pull(func(yield func(*Chunk) bool) {
		for p := range c.chunks {
			p.decode(decoder)
			if last := p.err != nil; !yield(p) || last || ctx.Err() != nil {
				return
			}
		}
	})
}

// readAhead is how many chunks each worker may have ready before the main loop takes them. It keeps
// the workers busy, and lets a slow consumer slow the input.
const readAhead = 4

func (l *Lane) startWorkers(ctx context.Context, c *cutter, workers int) {
	ctx, l.stop = context.WithCancel(ctx)
	inOrder := make(chan *Chunk, readAhead*workers)
	undecoded := make(chan *Chunk, cap(inOrder))
	go func() {
		defer close(undecoded)
		defer close(inOrder)
		for p := range c.chunks {
			select {
			case inOrder <- p:
				undecoded <- p
			case <-ctx.Done():
				return
			}
		}
	}()
	if l.decodesInOrder() {
		workers = 1
	}
	decodeChunk, settle := (*Chunk).decode, func(*Chunk) {}
	if workers > 1 {
		q := newSequence(c)
		decodeChunk, settle = q.decodeEarly, q.settle
	}
	for range workers {
		go func() {
			decoder := c.newDecoder()
			for p := range undecoded {
				decodeChunk(p, decoder)
				p.ready <- struct{}{}
			}
		}()
	}
	l.inOrder = inOrder
	l.next = func() (*Chunk, bool) {
		p := l.early
		if l.early = nil; p == nil && l.inOrder != nil {
			select {
			case p = <-l.inOrder:
			case <-ctx.Done():
			}
		}
		if p == nil {
			return nil, false
		}
		<-p.ready
		if settle(p); p.err != nil {
			l.inOrder = nil
		}
		return p, true
	}
}

// Await waits for so long at most, and reports whether Fetch would then not wait for a pipe.
func (l *Lane) Await(d time.Duration) bool {
	if l.in.Size > 0 || l.inOrder == nil || l.early != nil || len(l.inOrder) > 0 {
		return true
	}
	select {
	case l.early = <-l.inOrder:
		return true
	case <-time.After(d):
		return false
	}
}

// Fetch waits for the next chunk of an input that has an end, and reports whether there is one.
func (l *Lane) Fetch() bool {
	p, more := l.next()
	if more {
		l.take(p)
		l.account(p)
	}
	return more
}

// decodesInOrder reports whether a record's time can depend on those before it: through the year
// that rolls over, or through its arrival.
func (l *Lane) decodesInOrder() bool {
	return l.options.Values.Year != 0 || l.Input != "" || l.asksArrival
}
