package host

import (
	"context"
	"fmt"
	"io/fs"
	"iter"
	"os"

	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/runtime/decode"
)

// source is one open input, and the place that the merge has reached in it.
type source struct {
	binding
	name       string // in messages
	rank       int    // of equal times, the lower rank goes first
	options    input.Options
	newDecoder func() *decode.Decoder
	keepsText  bool // for --rejects
	keepsPlace bool // for checkpoints
	spare      spares

	// An input that has an end is opened at the start. A live one has a feed instead.
	file *os.File // nil for standard input
	in   *input.Input
	feed *feed
	// next returns the next chunk, decoded. It reports false at the end, and once the execution is stopped.
	next func() (*chunk, bool)
	stop func()

	chunk *chunk
	rest  []decode.Entry // of chunk, still to be pushed
	ended bool
	bookmark

	fitted     bool // some record has fitted a declaration, or was bad
	byArrival  bool
	passedOver int64
	lastLate   lateMark
	seen       []string // descriptions of the first few records passed over
}

func newSource(p *Program, b binding, o *Options) *source {
	s := &source{
		binding: b, name: b.name(), options: o.input, keepsText: o.rejects != "", keepsPlace: o.keepsState(),
		newDecoder: func() *decode.Decoder { return p.NewDecoder(b.input) },
		stop:       func() {},
	}
	decoder := s.newDecoder()
	if s.options.Lines = decoder.ReadsLines(); !decoder.ReadsOnlyLines() {
		s.options.Fields = decoder.Fields()
	}
	s.options.Shadowed = decoder.Shadowed()
	return s
}

// openFinite opens a file or a pipe. That waits for a pipe's first record, unless ctx ends.
func (s *source) openFinite(ctx context.Context) error {
	file := os.Stdin
	opened := make(chan error, 1)
	go func() {
		var err error
		if s.path != stdinPath {
			file, err = os.Open(s.path)
		}
		if err == nil {
			s.in, err = s.openText(file)
		}
		opened <- err
	}()
	select {
	case err := <-opened:
		if s.path != stdinPath {
			s.file = file
		}
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (s *source) openText(file *os.File) (*input.Input, error) {
	options, err := pinned(s.options, s.place)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.name, err)
	}
	in, err := input.New(s.name, file, options)
	if err != nil {
		return nil, err
	}
	if err := skipTo(in, s.place, file); err != nil {
		return nil, fmt.Errorf("%s: cannot resume: %w", s.name, err)
	}
	return in, nil
}

func (s *source) close() {
	s.stop()
	if s.file != nil {
		s.file.Close()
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

// start sets an input going that has an end. With one worker a file is read by the main loop itself,
// if that may wait. A pipe never is, since the loop must hear a signal while the pipe is silent.
func (s *source) start(ctx context.Context, workers int, mayWait bool) {
	s.spare = make(spares, readAhead*workers+2)
	c := &cutter{in: s.in, source: s, memory: decode.Memory(s.place.Memory)}
	s.begin(startOf(s.in, s.place))
	if workers > 1 || s.in.Size == 0 || !mayWait {
		s.startWorkers(ctx, c, workers)
		return
	}
	decoder := c.newDecoder()
	s.next, s.stop = iter.Pull(func(yield func(*chunk) bool) {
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

func (s *source) startWorkers(ctx context.Context, c *cutter, workers int) {
	ctx, s.stop = context.WithCancel(ctx)
	inOrder := make(chan *chunk, readAhead*workers)
	undecoded := make(chan *chunk, cap(inOrder))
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
	if s.decodesInOrder() {
		workers = 1
	}
	for range workers {
		go func() {
			decoder := c.newDecoder()
			for p := range undecoded {
				p.decode(decoder)
				p.ready <- struct{}{}
			}
		}()
	}
	failed := false
	s.next = func() (*chunk, bool) {
		if failed {
			return nil, false
		}
		select {
		case p, more := <-inOrder:
			if more {
				<-p.ready
				failed = p.err != nil
			}
			return p, more
		case <-ctx.Done():
			return nil, false
		}
	}
}

// decodesInOrder reports whether a record's time can depend on those before it: through the year
// that rolls over, or through its arrival.
func (s *source) decodesInOrder() bool { return s.options.Values.Year != 0 || s.input != "" }

// saved describes s for a checkpoint.
func (s *source) saved() (state.Input, error) {
	saved := state.Input{Name: s.input, Key: s.key(), Ended: s.ended, Place: s.placeNow(), Within: s.withinNow()}
	if s.cursor != nil {
		saved.Cursor = s.cursor()
	}
	if s.file == nil || s.kind != finiteFile {
		return saved, nil
	}
	read, err := state.Take(s.file, max(s.in.Progress(), s.readBefore))
	if err != nil {
		return saved, fmt.Errorf("%s has shrunk while it was read; --follow reads a file that is rotated", s.name)
	}
	saved.File = &read
	return saved, nil
}
