package lane

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cepgen/cepgen/host/hold"
	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/source"
	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/runtime/decode"
)

// Config says how all the inputs are read.
type Config struct {
	NewDecoder func(input string) *decode.Decoder
	Text       input.Options
	Workers    int
	KeepsText  bool // for Chunk.Quote
	KeepsPlace bool // for checkpoints, or for a change of rules
	Durable    bool // checkpoints outlast the run
	// Holder, if set, has the sources that could not be opened again by other rules.
	Holder hold.Opener
	// Hurry, once closed, keeps Open from waiting for a pipe that is held.
	Hurry <-chan struct{}
	// Alone says that these events meet none that another process has read, before or elsewhere.
	Alone bool
	// AwaitsEnd says that a file's last line is left for a later run if it has no end.
	AwaitsEnd bool
	LeaveOut  func(path string) bool // files of a followed folder that are no input
	Say       func(format string, args ...any)
}

// Set is the lanes of one pipeline.
type Set struct {
	Config
	Lanes []*Lane
	// Live says that some input may never end.
	Live bool

	Records, PassedOver int64
	CutShort            bool // an input could not be read to its end

	ctx      context.Context
	cancel   func()
	wake     chan struct{}
	losses   atomic.Int64
	receipts []*receipt // of what has been matched, and is not yet acknowledged
	retired  []state.Input
	// predecessor is nil unless the lanes go on from another pipeline's.
	predecessor *Handover

	mutex   sync.Mutex
	started []*Lane // by their sources, and not yet in Lanes

	several severalCounts
}

// NewSet makes a lane for each input, and opens none.
func NewSet(bindings []source.Binding, c Config) *Set {
	s := &Set{Config: c, wake: make(chan struct{}, 1)}
	// A source outlasts a signal, so that it can acknowledge what the last checkpoint covers.
	s.ctx, s.cancel = context.WithCancel(context.Background())
	for rank, b := range bindings {
		s.Lanes, s.Live = append(s.Lanes, s.newLane(b, b.Name(), rank)), s.Live || b.Kind.IsLive()
	}
	return s
}

// Open refuses what is wrong with the inputs. It may wait for a pipe's first record, until ctx ends.
func (s *Set) Open(ctx context.Context, settings live.Settings) error {
	for _, l := range s.Lanes {
		if s.Live {
			l.feed = newFeed(l)
		}
		if l.succeed(); !l.Kind.IsLive() {
			if err := l.openFinite(ctx); err != nil {
				return err
			}
		} else if err := l.feed.open(settings); err != nil {
			return fmt.Errorf("%s: %w", l.Name, err)
		}
	}
	return nil
}

// Start sets the inputs going. Those that have an end stop with ctx.
func (s *Set) Start(ctx context.Context) {
	s.Thaw()
	for _, l := range s.Lanes {
		if !l.Kind.IsLive() {
			l.start(ctx, !s.Live)
		}
		if s.Live {
			l.feed.start()
		}
	}
}

// Close ends the sources.
func (s *Set) Close() {
	s.cancel()
	for _, l := range slices.Backward(s.Lanes) {
		l.close()
	}
}

// Wake is told whenever a live lane has something new.
func (s *Set) Wake() <-chan struct{} { return s.wake }

// Losses counts the times that input was lost.
func (s *Set) Losses() int64 {
	for _, l := range s.Lanes {
		if l.held != nil && l.feed != nil {
			losses := max(l.feed.Link().Losses, l.held.losses)
			s.losses.Add(losses - l.held.losses)
			l.held.losses = losses
		}
	}
	return s.losses.Load()
}

// Awaited reports whether some sender waits for Acknowledge.
func (s *Set) Awaited() bool { return len(s.receipts) > 0 }

// Acknowledge answers the senders of all that has been released, and tells the partitions.
func (s *Set) Acknowledge() {
	for _, r := range s.receipts {
		r.feed.unanswered.Add(-1)
		r.done(r.Tally)
	}
	s.receipts = s.receipts[:0]
	for _, l := range s.Lanes {
		if l.unsaved != nil {
			l.unsaved()
			l.unsaved = nil
		}
	}
}

// Lane is live.Receiver's.
func (f *feed) Lane(name string, run live.Source) { f.branch(name, func(own *feed) { own.run = run }) }

// branch starts a lane, whose feed prepare completes.
func (f *feed) branch(name string, prepare func(*feed)) {
	parent, s := f.lane, f.lane.set
	l := s.newLane(parent.Binding, name, parent.Rank)
	if l.parent, l.branch, l.spare = parent, name, make(spares, queuedChunks); l.Kind == source.FollowedSet {
		l.Kind, l.Path = source.FollowedFile, name
	}
	f.branches.Store(true)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if saved, known := parent.savedLanes[name]; known {
		l.placeAt(&saved)
	}
	l.feed = newFeed(l)
	l.succeed()
	prepare(l.feed)
	l.feed.start()
	s.started = append(s.started, l)
	f.poke()
}

// Adopt adds to Lanes those that sources have started, and drops those of them that have ended.
func (s *Set) Adopt() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, l := range s.started {
		delete(l.parent.savedLanes, l.branch)
	}
	s.Lanes = slices.DeleteFunc(append(s.Lanes, s.started...), func(l *Lane) bool { return l.Ended && l.parent != nil })
	s.started = s.started[:0]
}

func (s *Set) hasStarted() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return len(s.started) > 0
}

// Progress says how much has been read, if every input has a size.
func (s *Set) Progress() (percent int64, known bool) {
	var read, size int64
	for _, l := range s.Lanes {
		if l.in == nil || l.in.Size == 0 {
			return 0, false
		}
		read, size = read+l.in.Progress(), size+l.in.Size
	}
	return min(100, 100*read/max(size, 1)), true
}

// Describe tells, at the end, of guesses about the inputs and of those that gave nothing.
func (s *Set) Describe() {
	for _, l := range s.Lanes {
		l.describe()
	}
	for _, f := range s.several.fields {
		s.saySeveral(f)
	}
}
