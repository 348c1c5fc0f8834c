package lane

import (
	"context"
	"iter"
	"os"
	"time"

	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/sharedfile"
	"github.com/cepgen/cepgen/host/source"
	"github.com/cepgen/cepgen/runtime/decode"
)

// openFinite opens a file or a pipe. That waits for a pipe's first record, unless ctx ends, or a held one is
// left to open later because the set is in a hurry.
func (l *Lane) openFinite(ctx context.Context) error {
	if !l.holds() {
		l.opening = make(chan opened, 1)
		go func(result chan<- opened) { result <- l.openFile() }(l.opening)
		return l.awaitOpening(ctx, nil)
	}
	if err := l.openHeld(live.Settings{}); err != nil {
		return err
	}
	if l.opening = make(chan opened, 1); l.set.predecessor != nil {
		return nil // the pipe is another's until Start
	}
	l.openPipe()
	return l.awaitOpening(ctx, l.set.Hurry)
}

// opened is the result of opening an input that has an end.
type opened struct {
	file *os.File // nil for standard input
	text *piece   // if it is held
	in   *input.Input
	err  error
}

func (l *Lane) awaitOpening(ctx context.Context, hurry <-chan struct{}) error {
	select {
	case o := <-l.opening:
		l.opened, l.opening = o, nil
		return o.err
	case <-hurry:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (l *Lane) openFile() (o opened) {
	file := os.Stdin
	if l.Path != source.Stdin {
		if file, o.err = sharedfile.Open(l.Path); o.err != nil {
			return o
		}
		o.file = file
	}
	o.in, o.err = openAt(l.Name, file, file, l.options, l.place)
	return o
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
	if l.opening != nil {
		if l.set.predecessor != nil {
			l.openPipe()
		}
		l.begins = func() { l.start(ctx, mayWait) }
		return
	}
	workers := l.set.Workers
	l.spare = make(spares, readAhead*workers+2)
	place := l.place
	if l.text != nil {
		place = l.text.from.Place
	}
	place.Numbers = l.numbers(place.Numbers)
	c := l.newCutter(l.in, place, l.text)
	c.origin, c.awaitsEnd = decode.Origin{Name: l.Name, Numbers: place.Numbers}, l.set.AwaitsEnd && !l.in.Compressed && l.text == nil
	if place = startOf(l.in, place); l.text == nil {
		l.begin(place)
	} else {
		l.enter(&Chunk{origin: origin{opens: &place, label: label{piece: l.text}}})
	}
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
	if l.opening != nil {
		select {
		case l.opened = <-l.opening:
			l.opening = nil
		case <-time.After(d):
			return false
		}
		if l.opened.err != nil {
			l.set.CutShort = true
			l.set.Say("%v", l.opened.err)
			return true
		}
		l.begins()
	}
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
	if l.opened.err != nil {
		return false
	}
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
