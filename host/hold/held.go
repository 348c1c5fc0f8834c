package hold

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/host/live"
)

// Past these bounds on what no pipeline has asked for yet, the source waits.
const (
	waitingPieces = 64
	waitingBytes  = 1 << 20
)

// held is a live.Receiver to its source, and a Source to pipelines.
type held struct {
	Request
	live.Monitor
	id     int
	leases int // the Holder's mutex guards it
	ctx    context.Context
	cancel func()
	run    live.Source
	done   chan struct{}

	mutex   sync.Mutex
	news    sync.Cond // for those who wait in Next
	room    sync.Cond // for those who wait in add
	started bool
	state   Delivery // without pieces
	pieces  map[int64]*kept
	answers map[int64]func(live.Tally)
	cursor  func() string
	keeps   bool
	waiting struct{ pieces, bytes int }
}

// kept is a piece that has not been released.
type kept struct {
	Piece
	cursor   func() string
	text     *tape
	finished chan error
}

func newHeld(id int, r Request) *held {
	s := &held{Request: r, id: id, done: make(chan struct{}), pieces: map[int64]*kept{}, answers: map[int64]func(live.Tally){}}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.news.L, s.room.L, s.state.Change = &s.mutex, &s.mutex, 1
	return s
}

// close reports whether the source was running.
func (s *held) close() (running bool) {
	s.cancel()
	s.change(func() { running = s.started && !s.state.Ended })
	s.room.Broadcast()
	return running
}

func (s *held) change(alter func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	alter()
	s.state.Change++
	s.news.Broadcast()
}

// These methods are live.Receiver's.

func (s *held) Up() { s.Monitor.Up(); s.change(func() {}) }
func (s *held) Down(cause error, catchesUp bool) {
	s.Monitor.Down(cause, catchesUp)
	s.change(func() {})
}
func (s *held) Lost(count int64, cause string) { s.Monitor.Lost(count, cause); s.change(func() {}) }

const noLanes = "hold: a source that has lanes cannot be held"

func (s *held) Lane(string, live.Source)                     { panic(noLanes) }
func (s *held) Partition(string, func(live.Partition) error) { panic(noLanes) }

func (s *held) Message(m live.Message) error {
	piece := Piece{HasCursor: m.Cursor != nil, Origin: m.Origin, Data: bytes.Clone(m.Data), Fault: Describe(m.Err), More: m.More}
	return s.add(&kept{Piece: piece, cursor: m.Cursor}, m.Done)
}

// Stream waits while pipelines read the text. Its cursor must stay the same meanwhile.
func (s *held) Stream(stream live.Stream) error {
	k := &kept{Piece: Piece{IsText: true, Resumes: stream.Resumes}, finished: make(chan error, 1)}
	if k.HasCursor = stream.Cursor != nil; k.HasCursor {
		k.Cursor = stream.Cursor()
	}
	if file, ok := stream.Reader.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			k.Size = info.Size()
		}
	}
	k.text = newTape(input.NewUnpacker(stream.Reader, s.Encoding), s.MaxKept)
	if err := s.add(k, stream.Done); err != nil {
		return err
	}
	select {
	case err := <-k.finished:
		return err
	case <-s.ctx.Done():
		k.text.seal()
		return errStopped
	}
}

func (s *held) add(k *kept, done func(live.Tally)) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for s.ctx.Err() == nil && (s.state.Shut || s.waiting.pieces >= waitingPieces || s.waiting.bytes >= waitingBytes) {
		s.room.Wait()
	}
	if s.ctx.Err() != nil {
		return errStopped
	}
	s.state.Piece++
	k.ID, s.pieces[s.state.Piece] = s.state.Piece, k
	if k.Awaited = done != nil; k.Awaited {
		s.answers[k.ID] = done
	}
	if k.IsText {
		k.text.keep(s.keeps)
	}
	s.waiting.pieces++
	s.waiting.bytes += len(k.Data)
	s.news.Broadcast()
	return nil
}

// These are Source's.

func (s *held) ID() int { return s.id }

func (s *held) Next(ctx context.Context, had Receipt) (Delivery, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.started {
		s.started = true
		go s.serve()
	}
	if s.state.Receipt == had {
		defer context.AfterFunc(ctx, func() { s.change(func() {}) })()
	}
	for s.state.Receipt == had && ctx.Err() == nil {
		s.news.Wait()
	}
	if ctx.Err() != nil {
		return Delivery{}, ctx.Err()
	}
	d := s.state
	if d.Link = s.Link(); had.Piece == 0 {
		for _, id := range slices.Sorted(maps.Keys(s.pieces)) {
			d.Pieces = append(d.Pieces, s.pieces[id].Piece)
		}
	} else {
		d.Pieces = make([]Piece, 0, d.Piece-had.Piece)
		for id := had.Piece + 1; id <= d.Piece; id++ {
			if k := s.pieces[id]; k != nil { // or else the caller has been replaced
				d.Pieces = append(d.Pieces, k.Piece)
			}
		}
	}
	s.waiting.pieces, s.waiting.bytes = 0, 0
	s.room.Broadcast()
	return d, nil
}

func (s *held) serve() {
	defer close(s.done)
	err := s.run(s)
	s.change(func() { s.state.Ended, s.state.Fault = true, Describe(err) })
}

func (s *held) Read(ctx context.Context, piece, offset int64, space []byte) Stretch {
	s.mutex.Lock()
	k := s.pieces[piece]
	s.mutex.Unlock()
	if k == nil {
		return Stretch{Ended: true, Fault: errStopped.Error()}
	}
	return k.text.read(ctx, offset, space)
}

func (s *held) Report(r Report) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch k := s.pieces[r.Piece]; {
	case r.Step == Answered:
		if answer := s.answers[r.Piece]; answer != nil {
			delete(s.answers, r.Piece)
			answer(r.Tally)
		}
	case k == nil:
	case r.Step == Passed:
		k.text.pass(r.Offset)
	case r.Step == Finished:
		s.finish(k, r.Fault)
	case r.Step == Released:
		s.finish(k, r.Fault) // the matcher may be quicker than the reader's own report
		if delete(s.pieces, r.Piece); k.cursor != nil {
			s.cursor = k.cursor
		}
	}
}

// finish lets the source go on after a text, the first time.
func (s *held) finish(k *kept, fault string) {
	if !k.IsText || k.Finished {
		return
	}
	if k.Finished = true; fault != "" {
		delete(s.answers, k.ID)
	}
	k.text.seal()
	k.finished <- Fault(fault)
}

func (s *held) Cursor() string {
	s.mutex.Lock()
	cursor := s.cursor
	s.mutex.Unlock()
	return cursor()
}

func (s *held) Keep(keeps bool) (err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.keeps = keeps
	for _, k := range s.pieces {
		if k.IsText && !k.text.keep(keeps) && keeps {
			err = fmt.Errorf("%s is in the middle of a document that is past the limit of %d bytes for reading one again; "+
				"try once it has ended, or raise --max-record-size", s.Monitor.Name, s.MaxKept)
		}
	}
	return err
}

func (s *held) Shut() { s.change(func() { s.state.Shut = true }) }
