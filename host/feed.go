package host

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cepgen/cepgen/host/follow"
	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/runtime/decode"
	"github.com/cepgen/cepgen/runtime/scan"
)

// These bound what a source holds while the main loop is busy. Past them, the source waits.
const (
	queuedChunks = 64
	queuedLarge  = 2
	largeChunk   = 256 << 10
)

const (
	// closeGrace is how long a source may take to say goodbye.
	closeGrace = 2 * time.Second
	maxNotes   = 20
)

// feed is the live.Receiver of one source. It decodes on the source's goroutines, and queues chunks
// for the main loop.
type feed struct {
	ctx    context.Context
	source *source
	report *report
	run    live.Source
	queue  chan *chunk
	large  chan struct{} // a token for each large chunk that has not been pushed
	wake   chan struct{} // of the main loop
	// backlogUntil is the time up to which more input is expected, in nanoseconds since 1970.
	backlogUntil atomic.Int64
	// knowsBacklog is the Behind of the latest text, if that has one.
	knowsBacklog atomic.Pointer[func() bool]
	senders      atomic.Int32 // that admit has let in
	closing      atomic.Bool

	mutex   sync.Mutex
	link    link
	resume  state.Place
	memory  decode.Memory
	options input.Options
	notes   map[string]bool

	decoding sync.Mutex // of messages
	decoder  *decode.Decoder
	messages int
}

func newFeed(ctx context.Context, s *source, wake chan struct{}, report *report) *feed {
	return &feed{
		ctx: ctx, source: s, report: report, wake: wake,
		queue: make(chan *chunk, queuedChunks), large: make(chan struct{}, queuedLarge),
		resume: s.place, memory: decode.Memory(s.place.Memory), options: s.options, notes: map[string]bool{},
	}
}

// open prepares a live source, and refuses what is wrong with it before anything runs.
func (f *feed) open(settings live.Settings) (err error) {
	s := f.source
	s.spare = make(spares, queuedChunks)
	if settings.Input = s.input; s.cursor != nil {
		settings.Cursor = s.cursor()
	}
	switch s.kind {
	case livePipe:
		f.run = f.readPipe
	case followedFile:
		f.run, err = follow.Open(f.ctx, s.path, settings)
	default:
		var protocol live.Protocol
		if protocol, err = s.address.Protocol(); err != nil {
			return err
		}
		if f.run, err = protocol.Source(f.ctx, s.address, settings); err != nil {
			return s.address.Hide(err)
		}
	}
	return err
}

func (f *feed) readPipe(r live.Receiver) (err error) {
	r.Up()
	pipe := os.Stdin
	if f.source.path != stdinPath {
		if pipe, err = os.Open(f.source.path); err != nil {
			return err
		}
		defer pipe.Close()
	}
	return r.Stream(live.Stream{Reader: pipe})
}

// start runs the source on a goroutine of its own.
func (f *feed) start() {
	s, done := f.source, make(chan struct{})
	if s.kind == network {
		s.stop = func() {
			select {
			case <-done:
			case <-time.After(closeGrace):
			}
		}
	} else if !s.kind.isLive() {
		f.run = f.pump
	}
	go func() {
		defer close(done)
		err := f.run(f)
		if err != nil {
			err = fmt.Errorf("%s: %w", s.name, err)
		}
		_ = f.send(&chunk{origin: origin{last: true, err: err}}, 0) // it fails only if nobody is left to tell
	}()
}

// pump passes on the chunks of an input that has an end.
func (f *feed) pump(live.Receiver) error {
	f.Up()
	for p, more := f.source.next(); more && f.send(p, 0) == nil; {
		p, more = f.source.next()
	}
	return nil
}

// send queues a chunk that was made of so many bytes.
func (f *feed) send(p *chunk, size int) error {
	if p.large = size > largeChunk; p.large {
		select {
		case f.large <- struct{}{}:
		case <-f.ctx.Done():
			return errUnwanted
		}
	}
	p.arrived = time.Now()
	select {
	case f.queue <- p:
	case <-f.ctx.Done():
		return errUnwanted
	}
	f.poke()
	return nil
}

func (f *feed) poke() {
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

func newReceipt(done func(live.Tally)) *receipt {
	if done == nil {
		return nil
	}
	return &receipt{done: done}
}

// admit counts a sender that waits for an answer, until it calls leave. After a signal, it keeps new
// ones out, so that what they send is taken whole or not at all.
func (f *feed) admit() bool {
	if f.senders.Add(1); !f.closing.Load() {
		return true
	}
	f.leave()
	<-f.ctx.Done()
	return false
}

func (f *feed) leave() { f.senders.Add(-1) }

func (f *feed) Message(m live.Message) error {
	if m.Done != nil {
		if !f.admit() {
			return errUnwanted
		}
		defer f.leave()
	}
	label := label{receipt: newReceipt(m.Done)}
	if m.Cursor != nil && len(m.Data) > 0 && f.source.keepsPlace {
		label.message = crc32.ChecksumIEEE(m.Data) | 1
	}
	format, obvious := input.Obvious(m.Data, f.source.options)
	if !obvious && m.Err == nil {
		if m.Err = f.read(live.Stream{Reader: bytes.NewReader(m.Data)}, label); errors.Is(m.Err, errUnwanted) {
			return m.Err
		} else if m.Err == nil {
			m.Data = nil
		}
	}
	p := f.source.spare.take()
	p.cursor, p.label, p.closes = m.Cursor, label, true
	p.block.Data = append(p.block.Data, m.Data[:min(len(m.Data), largeChunk)]...)
	f.decodeMessage(p, format, m.Err)
	defer f.expectMore(m.More, morePause)
	return f.send(p, 0)
}

func (f *feed) decodeMessage(p *chunk, format scan.Format, fault error) {
	f.decoding.Lock()
	defer f.decoding.Unlock()
	if fault == nil && len(p.block.Data) == 0 {
		return
	}
	if f.messages++; fault != nil {
		p.batch.Reject(f.messages, 0, fault)
		return
	}
	if f.decoder == nil {
		f.decoder = f.source.newDecoder()
	}
	o := &f.source.options
	f.decoder.Configure(scan.Config{Format: format, Values: o.Values, Limits: o.Limits})
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.decoder.Recall(f.memory)
	p.raw, p.block.At = true, scan.Position{Line: f.messages}
	p.decode(f.decoder)
	f.memory = p.memory
}

func (f *feed) Stream(s live.Stream) error {
	if s.Done != nil {
		if !f.admit() {
			return errUnwanted
		}
		defer f.leave()
	}
	receipt := newReceipt(s.Done)
	err := f.read(s, label{receipt: receipt})
	if receipt == nil || errors.Is(err, errUnwanted) {
		return err
	}
	p := f.source.spare.take()
	if err == nil {
		p.receipt, p.closes = receipt, true
	} else {
		p.batch.Reject(1, 0, err)
	}
	return cmp.Or(f.send(p, 0), err)
}

// read queues the chunks of one text.
func (f *feed) read(s live.Stream, label label) error {
	text := &meter{Reader: s.Reader, feed: f}
	if _, text.whole = s.Reader.(*bytes.Reader); !text.whole {
		defer f.expectMore(false, 0)
	}
	if s.Behind != nil {
		f.knowsBacklog.Store(&s.Behind)
	}
	in, place, err := f.openText(s, text)
	if err != nil {
		return err
	}
	c := &cutter{in: in, source: f.source, memory: decode.Memory(place.Memory)}
	send := func(p *chunk) error {
		if p.label = label; s.Cursor != nil {
			p.cursor = fixed(s.Cursor())
		}
		size := max(text.unsent, len(p.block.Data))
		text.unsent = 0
		return f.send(p, size)
	}
	if s.Cursor != nil {
		first := c.emptyChunk()
		first.opens = &place
		err = send(first)
	}
	var decoder *decode.Decoder
	if in.Splittable() {
		decoder = c.newDecoder()
	} else {
		text.hidesFault = s.Cursor == nil && label.receipt == nil
	}
	for p := range c.chunks {
		p.decode(decoder)
		if p.err != nil && decoder != nil && len(bytes.TrimSpace(p.block.Data)) > 0 && s.Cursor == nil {
			p.batch.Reject(p.block.At.Line, 0, errors.New("the record was cut short"))
		}
		fault := p.err
		if err = cmp.Or(err, send(p), fault); err != nil {
			break
		}
	}
	f.remember(in, cmp.Or(decoder, c.streams))
	return cmp.Or(err, text.fault)
}

func (f *feed) openText(s live.Stream, text *meter) (*input.Input, state.Place, error) {
	f.mutex.Lock()
	options, place := f.options, state.Place{Memory: state.Memory(f.memory)}
	if s.Resumes {
		place = f.resume
	}
	f.mutex.Unlock()
	options, err := pinned(options, place)
	if err != nil {
		return nil, place, err
	}
	in, err := input.New(f.source.name, text, options)
	if err != nil {
		return nil, place, errors.Unwrap(err) // without the name
	}
	f.note(in)
	seeker, _ := s.Reader.(io.Seeker)
	return in, startOf(in, place), skipTo(in, place, seeker)
}

// remember keeps for the source's next text what this one has settled.
func (f *feed) remember(in *input.Input, decoder *decode.Decoder) {
	f.note(in)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.memory = decoder.Memory()
	if values := in.Config.Values; f.source.kind == followedFile {
		if f.options.Values.DateOrder = values.DateOrder; values.Decimal != scan.DecimalUnsure {
			f.options.Values.Decimal = values.Decimal
		}
	}
}

// note tells of each guess at once, since the summary may be months away.
func (f *feed) note(in *input.Input) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for _, note := range in.Notes() {
		if !f.notes[note] && len(f.notes) < maxNotes {
			f.notes[note] = true
			f.report.say("%s: %s", f.source.name, note)
		}
	}
}

func (f *feed) Lane(name string, _ live.Source) { f.Lost(0, name+" is not read") }
