package hold

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/sharedfile"
	"github.com/cepgen/cepgen/host/source"
)

// CloseGrace is how long a source may take to say goodbye.
const CloseGrace = 2 * time.Second

// Holder has the held sources of a process. Each lasts for as long as some Lease has it.
type Holder struct {
	Status live.Status // for listeners
	Say    func(format string, args ...any)

	mutex   sync.Mutex
	sources []*held
	opened  int
	closing sync.WaitGroup
}

// Lease is one pipeline's claim on sources.
type Lease struct {
	holder  *Holder
	sources []*held
	closed  bool
}

// NewLease returns one that has none yet.
func (h *Holder) NewLease() *Lease { return &Lease{holder: h} }

// Wait lets the sources that have been closed say goodbye.
func (h *Holder) Wait() { h.closing.Wait() }

// Open is Opener's.
func (l *Lease) Open(r Request) (Source, error) {
	h := l.holder
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if l.closed {
		return nil, errStopped
	}
	at := slices.IndexFunc(h.sources, func(s *held) bool { return s.serves(r.Binding) && !slices.Contains(l.sources, s) })
	if at < 0 {
		s, err := h.open(r)
		if err != nil {
			return nil, err
		}
		at, h.sources = len(h.sources), append(h.sources, s)
	}
	s := h.sources[at]
	s.leases++
	l.sources = append(l.sources, s)
	return s, nil
}

// Find returns the source of that ID, or nil.
func (l *Lease) Find(id int) Source {
	l.holder.mutex.Lock()
	defer l.holder.mutex.Unlock()
	for _, s := range l.sources {
		if s.id == id {
			return s
		}
	}
	return nil
}

// Close ends the sources that no other lease has, and returns the names of those that were running.
func (l *Lease) Close() (ended []string) {
	h := l.holder
	h.mutex.Lock()
	defer h.mutex.Unlock()
	for _, s := range l.sources {
		if s.leases--; s.leases > 0 {
			continue
		}
		running := s.close()
		if running {
			ended = append(ended, s.Monitor.Name)
		}
		if running && s.Kind == source.Network {
			h.closing.Go(func() {
				select {
				case <-s.done:
				case <-time.After(CloseGrace):
				}
			})
		}
	}
	h.sources = slices.DeleteFunc(h.sources, func(s *held) bool { return s.leases == 0 })
	l.sources, l.closed = nil, true
	return ended
}

// serves reports whether s is what a binding names. A pipe is the same whether or not it is live.
func (s *held) serves(b source.Binding) bool {
	return s.Input == b.Input && s.Path == b.Path && slices.Equal(addressOf(s.Binding), addressOf(b))
}

// addressOf spells all of an address, its secrets too.
func addressOf(b source.Binding) (parts []string) {
	if a := b.Address; a != nil {
		parts = []string{a.URL(), a.User.String(), a.Options.Encode()}
	}
	return parts
}

func (h *Holder) open(r Request) (s *held, err error) {
	h.opened++
	s = newHeld(h.opened, r)
	s.Monitor.Name, s.Say, s.Dialed = r.Name(), h.Say, r.Dials()
	r.Settings.Status, r.Settings.Say = h.Status, h.Say
	if s.run, err = Open(s.ctx, r.Binding, r.Settings); err != nil {
		s.close()
	}
	return s, err
}

var errStopped = errors.New("the run has ended")

// Open prepares the source of a pipe or an address, whether or not it is to be held.
func Open(ctx context.Context, b source.Binding, settings live.Settings) (live.Source, error) {
	if b.Address == nil {
		return func(r live.Receiver) error { return readPipe(b.Path, r) }, nil
	}
	protocol, err := b.Address.Protocol()
	if err != nil {
		return nil, err
	}
	run, err := protocol.Source(ctx, b.Address, settings)
	if err != nil {
		return nil, b.Address.Hide(err)
	}
	return run, nil
}

func readPipe(path string, r live.Receiver) (err error) {
	r.Up()
	pipe := os.Stdin
	if path != source.Stdin {
		if pipe, err = sharedfile.Open(path); err != nil {
			return err
		}
		defer pipe.Close()
	}
	return r.Stream(live.Stream{Reader: pipe})
}
