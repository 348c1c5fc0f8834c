package host

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"

	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/runtime/decode"
	"github.com/cepgen/cepgen/runtime/scan"
)

// piece is a stretch of one input. It is read, then decoded, then pushed, and then used again.
type piece struct {
	block input.Block
	raw   bool // block is still to be decoded into batch
	batch decode.Batch
	ready chan struct{} // tells the run loop that a worker has decoded it
	err   error         // why the input ends early, after this piece
}

// source is one open input.
type source struct {
	binding
	in         *input.Input
	newDecoder func() *decode.Decoder
	spare      chan *piece

	// next returns the next piece, decoded. It reports false at the end, and once the run is stopped.
	next func() (*piece, bool)
	stop func()

	fitted     bool // some record has fitted a declaration, or was bad
	passedOver int64
	seen       []string // descriptions of the first few records passed over
}

// openSources opens every input, or none. Opening a pipe waits for its first record.
func openSources(ctx context.Context, p *Program, bindings []binding, o input.Options) ([]*source, error) {
	type result struct {
		source *source
		err    error
	}
	var sources []*source
	for _, b := range bindings {
		opened := make(chan result, 1)
		go func() {
			s, err := openSource(p, b, o)
			opened <- result{s, err}
		}()
		var r result
		select {
		case r = <-opened:
		case <-ctx.Done():
			r.err = context.Cause(ctx)
		}
		if r.err != nil {
			closeSources(sources)
			return nil, r.err
		}
		sources = append(sources, r.source)
	}
	return sources, nil
}

func openSource(p *Program, b binding, o input.Options) (*source, error) {
	decoder := p.NewDecoder(b.input)
	if o.Lines = decoder.ReadsLines(); !decoder.ReadsOnlyLines() {
		o.Fields = decoder.Fields()
	}
	in, err := input.Open(b.path, o)
	if err != nil {
		return nil, err
	}
	return &source{binding: b, in: in, stop: func() { in.Close() }, newDecoder: func() *decode.Decoder {
		decoder := p.NewDecoder(b.input)
		decoder.Configure(in.Config)
		return decoder
	}}, nil
}

func closeSources(sources []*source) {
	for _, s := range sources {
		s.stop()
	}
}

// isFile reports whether s reads the given file.
func (s *source) isFile(file fs.FileInfo) bool {
	info, err := os.Stat(s.path)
	if s.path == stdinPath {
		info, err = os.Stdin.Stat()
	}
	return err == nil && os.SameFile(info, file)
}

// start sets s going. With one worker a file is read by the run loop itself. A pipe never is, since
// the loop must hear a signal while the pipe is silent.
func (s *source) start(ctx context.Context, workers int) {
	s.spare = make(chan *piece, readAhead*workers+2)
	if workers > 1 || s.in.Size == 0 {
		s.startWorkers(ctx, workers)
		return
	}
	decoder := s.newDecoder()
	next, stop := iter.Pull(func(yield func(*piece) bool) {
		for p := range s.read {
			p.decode(decoder)
			if !yield(p) || ctx.Err() != nil {
				return
			}
		}
	})
	s.next, s.stop = next, func() {
		stop()
		s.in.Close()
	}
}

// readAhead is how many pieces each worker may have ready before the run loop takes them. It keeps
// the workers busy, and lets a slow consumer slow the input.
const readAhead = 4

func (s *source) startWorkers(ctx context.Context, workers int) {
	ctx, s.stop = context.WithCancel(ctx)
	inOrder := make(chan *piece, readAhead*workers)
	undecoded := make(chan *piece, cap(inOrder))
	go func() {
		defer s.in.Close()
		defer close(undecoded)
		defer close(inOrder)
		for p := range s.read {
			select {
			case inOrder <- p:
				undecoded <- p
			case <-ctx.Done():
				return
			}
		}
	}()
	if s.decodesInOrder() {
		workers = 1
	}
	for range workers {
		go func() {
			decoder := s.newDecoder()
			for p := range undecoded {
				p.decode(decoder)
				p.ready <- struct{}{}
			}
		}()
	}
	s.next = func() (*piece, bool) {
		select {
		case p, more := <-inOrder:
			if more {
				<-p.ready
			}
			return p, more
		case <-ctx.Done():
			return nil, false
		}
	}
}

// decodesInOrder reports whether a record's time can depend on those before it: through the year
// that rolls over, or through its arrival.
func (s *source) decodesInOrder() bool { return s.in.Config.Values.Year != 0 || s.input != "" }

// read yields the input's pieces in order.
func (s *source) read(yield func(*piece) bool) {
	if s.in.Splittable() {
		s.readBlocks(yield)
	} else {
		s.readStream(yield)
	}
}

func (s *source) readBlocks(yield func(*piece) bool) {
	for {
		p := s.emptyPiece()
		err := s.in.NextBlock(&p.block)
		if err == nil {
			p.raw = true
		} else if tooLarge, ok := errors.AsType[*scan.Error](err); ok {
			p.batch.Reject(tooLarge.Line, 0, err)
		} else if err == io.EOF {
			return
		} else {
			p.err = err
		}
		if last := p.err != nil; !yield(p) || last {
			return
		}
	}
}

var errUnwanted = errors.New("the run has ended")

// readStream serves formats in which only the decoder can tell where a record ends.
func (s *source) readStream(yield func(*piece) bool) {
	p := s.emptyPiece()
	err := s.newDecoder().Stream(s.in, s.in.Start, &p.batch, func(*decode.Batch) (*decode.Batch, error) {
		if !yield(p) {
			return nil, errUnwanted
		}
		p = s.emptyPiece()
		return &p.batch, nil
	})
	if err != nil && !errors.Is(err, errUnwanted) {
		p.err = err
		yield(p)
	}
}

func (s *source) emptyPiece() *piece {
	select {
	case p := <-s.spare:
		p.batch.Reset()
		return p
	default:
		return &piece{ready: make(chan struct{}, 1)}
	}
}

// recycle takes back a piece whose events nothing refers to any more.
func (s *source) recycle(p *piece) {
	select {
	case s.spare <- p:
	default:
	}
}

func (p *piece) decode(d *decode.Decoder) {
	if p.raw {
		d.Decode(p.block.Data, p.block.At, &p.batch)
		p.raw = false
	}
}
