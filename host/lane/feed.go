package lane

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cepgen/cepgen/host/fileset"
	"github.com/cepgen/cepgen/host/follow"
	"github.com/cepgen/cepgen/host/hold"
	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/source"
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

const maxNotes = 20

// feed is the live.Receiver of one source. It decodes on the source's goroutines, and queues chunks
// for the main loop.
type feed struct {
	live.Monitor
	ctx   context.Context
	lane  *Lane
	run   live.Source
	began time.Time
	queue chan *Chunk
	large chan struct{} // a token for each large chunk that has not been pushed
	// backlogUntil is the time up to which more input is expected, in nanoseconds since 1970.
	backlogUntil atomic.Int64
	// knowsBacklog is the Behind of the latest text, if that has one.
	knowsBacklog atomic.Pointer[func() bool]
	senders      atomic.Int32 // that admit has let in
	unanswered   atomic.Int32 // senders
	closing      atomic.Bool
	undecided    atomic.Pointer[string] // why its text has no format yet
	branches     atomic.Bool            // it only starts lanes
	partition    *partition             // nil unless it is one

	mutex   sync.Mutex
	resume  state.Place
	within  state.Within // until the first message
	memory  decode.Memory
	options input.Options
	notes   map[string]bool

	decoding sync.Mutex // of messages
	decoder  *decode.Decoder
	messages int
}

func newFeed(s *Lane) *feed {
	return &feed{
		Monitor: live.Monitor{Name: s.Name, Say: s.set.Say, Dialed: s.Dials() && s.parent == nil},
		ctx:     s.set.ctx, lane: s, began: time.Now(),
		queue: make(chan *Chunk, queuedChunks), large: make(chan struct{}, queuedLarge),
		resume: s.place, within: s.within, memory: decode.Memory(s.place.Memory), options: s.options, notes: map[string]bool{},
	}
}

// open prepares a live source, and refuses what is wrong with it before anything runs.
func (f *feed) open(settings live.Settings) (err error) {
	s := f.lane
	s.spare, settings.Lanes = make(spares, queuedChunks), map[string]string{}
	for name, saved := range s.savedLanes {
		settings.Lanes[name] = saved.Cursor
	}
	if settings.Input = s.Input; s.cursor != nil {
		settings.Cursor = s.cursor()
	}
	switch {
	case s.holds():
		f.senders.Add(1)
		f.run, err = f.takeHeld, s.openHeld(settings)
	case s.Kind == source.FollowedFile:
		f.run, err = follow.Open(f.ctx, s.Path, settings)
	case s.Kind == source.FollowedSet:
		f.branches.Store(true)
		f.run, err = follow.OpenSet(f.ctx, fileset.Set{Pattern: s.Path, LeaveOut: s.set.LeaveOut}, settings)
	default:
		f.run, err = hold.Open(f.ctx, s.Binding, settings)
	}
	return err
}

// start runs the source on a goroutine of its own.
func (f *feed) start() {
	s, done := f.lane, make(chan struct{})
	if s.Kind == source.Network && s.held == nil {
		s.stop = func() {
			select {
			case <-done:
			case <-time.After(hold.CloseGrace):
			}
		}
	} else if !s.Kind.IsLive() {
		f.run = f.pump
	}
	go func() {
		defer close(done)
		err := f.run(f)
		if err != nil {
			err = fmt.Errorf("%s: %w", s.Name, err)
		}
		_ = f.send(&Chunk{origin: origin{last: true, err: err}}, 0) // it fails only if nobody is left to tell
	}()
}

// pump passes on the chunks of an input that has an end.
func (f *feed) pump(live.Receiver) error {
	f.Up()
	for p, more := f.lane.next(); more && f.send(p, 0) == nil; {
		p, more = f.lane.next()
	}
	return nil
}

// send queues a chunk that was made of so many bytes.
func (f *feed) send(p *Chunk, size int) error {
	if p.large = size > largeChunk; p.large {
		select {
		case f.large <- struct{}{}:
		case <-f.ctx.Done():
			return errUnwanted
		}
	}
	p.Arrived, p.concurrent = time.Now(), f.unanswered.Load() > 1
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
	case f.lane.set.wake <- struct{}{}:
	default:
	}
}

func (f *feed) newReceipt(done func(live.Tally), of *piece) *receipt {
	if done == nil {
		return nil
	}
	f.unanswered.Add(1)
	r := &receipt{done: done, feed: f}
	if of != nil {
		r.Tally = of.from.Tally
	}
	return r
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
	return f.message(m, nil)
}

// message queues the chunks of a message, which may be a piece of a held source.
func (f *feed) message(m live.Message, held *piece) error {
	label := label{receipt: f.newReceipt(m.Done, held), piece: held, isMessage: true}
	if m.Cursor != nil && len(m.Data) > 0 && f.lane.set.KeepsPlace {
		label.message = crc32.ChecksumIEEE(m.Data) | 1
	}
	label.from = f.originOf(m, label)
	format, obvious := input.Obvious(m.Data, f.lane.options)
	if !obvious && m.Err == nil {
		if m.Err = f.read(live.Stream{Reader: bytes.NewReader(m.Data)}, label); errors.Is(m.Err, errUnwanted) {
			return m.Err
		} else if m.Err == nil {
			m.Data = nil
		}
	}
	p := f.lane.spare.take()
	p.cursor, p.label, p.closes = m.Cursor, label, true
	p.block.Data = append(p.block.Data, m.Data[:min(len(m.Data), largeChunk)]...)
	f.decodeMessage(p, format, m.Err)
	defer f.expectMore(m.More, morePause)
	return f.send(p, 0)
}

func (f *feed) decodeMessage(p *Chunk, format scan.Format, fault error) {
	f.decoding.Lock()
	defer f.decoding.Unlock()
	if fault == nil && len(p.block.Data) == 0 {
		return
	}
	if f.messages++; fault != nil {
		p.Batch.Reject(f.messages, 0, fault)
		return
	}
	if f.decoder == nil {
		f.decoder = f.lane.newDecoder()
	}
	o := &f.lane.options
	f.decoder.Configure(scan.Config{Format: format, Values: o.Values, Limits: o.Limits})
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.decoder.Recall(f.memory)
	f.decoder.SetOrigin(p.from)
	p.raw, p.block.At = true, scan.Position{Line: f.messages}
	p.decode(f.decoder)
	f.memory = p.memory
}
