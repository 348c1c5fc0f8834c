package runtime

// Runs close in the order in which they started, so a window needs one timer, for its oldest run, and
// none for the others. A window that reports nothing as it closes is swept a little late, some dozens
// of runs at a time; a run that has outlived it is then turned away if it reaches a match.

import (
	"time"
	"unsafe"
)

// Forever is the length of a window that never closes.
const Forever time.Duration = -1

// Automaton is what the runtime needs to know of one, to close its windows and to enforce the limits.
type Automaton[S any] struct {
	Queries string   // whose runs they are, for people
	Keys    KeyTable // nil if there is no key
	// Chain returns a key's runs.
	Chain func(key uint32) *Chain
	// End ends the oldest run of a key, and frees the key if that leaves it idle.
	End func(id uint32, r *Run[S])
	// Size, if set, counts the threads and stored events that a run holds.
	Size    func(r *Run[S]) int
	Windows []Window[S] // the shortest first
	// Waits says that draining could complete its runs.
	Waits bool
	// Independent says that no event visits a run once it has started. Only the limits on the whole
	// matcher then apply.
	Independent bool
	// Drain, if set, lets an END happen that no window brings, and ends the run.
	Drain func(id uint32, r *Run[S], at int64)
}

// Window is one of an automaton's windows.
type Window[S any] struct {
	Length time.Duration
	// Each says that it closes at the next boundary of a period of that length. It is then exact.
	Each bool
	// Exact says that it closes on time. Those that close at one instant do so by Level.
	Exact bool
	Level uint32
	// Close ends a run, or moves it on to the next window. Nil stands for Automaton.End.
	Close func(id uint32, r *Run[S], at int64)
}

// window is the timer of one tier of runs.
type window struct {
	armed, exact bool
	timer, level uint32
	length       int64
	each         *boundaries // of WITHIN EACH
	close        func(at int64)
}

// deadline is the last instant of a run's window.
func (w *window) deadline(start int64) int64 {
	if w.each != nil {
		return w.each.lastInstant(start)
	}
	return Deadline(start, w.length)
}

// addWindow gives w a timer.
func (c *Core) addWindow(w *window) {
	if w.armed = w.length == int64(Forever); !w.armed {
		w.timer, c.windows = c.Timers.add(), append(c.windows, w)
	}
}

// arm sets the timer for the oldest run of a window, which has so many.
func (c *Core) arm(w *window, start int64, runs int) {
	at := w.deadline(start)
	if !w.exact {
		at = SweepTime(start, w.length, runs)
	}
	w.armed = true
	c.Arm(w.timer, w.level, at)
}

// isOpen reports whether a timer that fires at some time leaves a run alone.
func (w *window) isOpen(start, at int64) bool {
	deadline := w.deadline(start)
	return deadline > at || deadline == at && !w.exact
}

// RunSet is the runs of one automaton, under its windows and the matcher's limits.
type RunSet[S any] struct {
	Runs[S]
	core   *Core
	first  window
	later  []window
	count  func(*Chain) int // if only some items of a chain are runs
	layout runLayout
	// LastSeen is the time of the latest event that the automaton saw. Only Drain needs it.
	LastSeen  int64
	Automaton Automaton[S]
}

// Start makes the set empty, and registers it.
func (p *RunSet[S]) Start(c *Core, a Automaton[S]) {
	p.core, p.Automaton, p.LastSeen, p.later = c, a, c.Clock, make([]window, len(a.Windows)-1)
	p.Init(len(a.Windows), c.Reserve)
	if r := p.At(0); a.Keys != nil {
		p.layout = runLayout{&p.items.ids, unsafe.Sizeof(*r), unsafe.Offsetof(r.Start), a.Chain}
		if keys := a.Keys.layout(); len(keys.runs) < mostFetched {
			keys.runs = append(keys.runs, p.layout)
		}
	}
	for i, w := range a.Windows {
		tier := uint32(i)
		*p.window(tier) = window{exact: w.Exact, level: w.Level, length: int64(w.Length), close: func(at int64) { p.close(tier, at) }}
		if own := p.window(tier); w.Each {
			own.exact, own.level, own.each = true, boundaryLevel, &boundaries{zone: c.Location, period: own.length, from: Never}
		}
		c.addWindow(p.window(tier))
	}
	if a.Waits {
		c.census = append(c.census, func(s *Stats) { s.Waiting += p.Len })
		c.waiters = append(c.waiters, waiter{&p.Len, &p.first, p.later})
	}
	if a.Drain != nil {
		c.endless = append(c.endless, endless{int(a.Windows[0].Level), p.drain, &p.Len})
	}
}

func (p *RunSet[S]) window(tier uint32) *window {
	if tier == 0 {
		return &p.first
	}
	return &p.later[tier-1]
}

// Open starts a run with a zero state, as the newest of its chain.
func (p *RunSet[S]) Open(chain *Chain, key uint32, now int64) (id uint32, r *Run[S]) {
	inline(func() {
		p.Prepare()
		id, r = p.New(key, now)
		p.Enlist(id, r)
		p.Link(chain, id, r)
		p.core.Runs++
		if !p.first.armed {
			p.core.arm(&p.first, now, p.Len)
		}
	})
	return id, r
}

// Drop ends a run.
func (p *RunSet[S]) Drop(chain *Chain, id uint32, r *Run[S]) {
	p.Remove(chain, id, r)
	p.core.Runs--
}

// DropOldest is a quicker Drop, for the oldest run of a chain.
func (p *RunSet[S]) DropOldest(chain *Chain, id uint32, r *Run[S]) {
	inline(func() {
		chain.Shift(r.Next)
		p.Delist(r)
		p.Free(id, r)
		p.core.Runs--
	})
}

// Outlive moves a run on to a later window.
func (p *RunSet[S]) Outlive(id uint32, r *Run[S], tier uint32) {
	p.Promote(id, r, tier)
	if w := p.window(tier); !w.armed {
		p.core.arm(w, r.Start, p.Len)
	}
}

func (p *RunSet[S]) close(tier uint32, at int64) {
	w, closeRun := p.window(tier), p.Automaton.Windows[tier].Close
	fetches, fetched := p.Len >= cachedRuns && p.Automaton.Keys != nil, 0
	newest, end := at-w.length, at // the latest start that is due, and the end of a match
	if w.each != nil {
		newest, end = at, at+1
	}
	for id, r := p.First(tier); r != nil; id, r = p.First(tier) {
		if fetches && fetched == 0 {
			fetched = p.core.fetchSweep(p.Automaton.Keys.layout(), &p.layout, tier, newest)
		}
		fetched--
		switch {
		case w.isOpen(r.Start, at):
			if !w.armed {
				p.core.arm(w, r.Start, p.Len)
			}
			return
		case closeRun == nil:
			p.Automaton.End(id, r)
		default:
			closeRun(id, r, end)
		}
	}
}

func (p *RunSet[S]) drain() {
	at := max(p.LastSeen, p.core.Clock)
	for id, r := p.Oldest(); r != nil; id, r = p.Oldest() {
		p.Automaton.Drain(id, r, at)
	}
}

// EnforceLimits ends runs until every limit on state is met, after an event has added to a key.
func (p *RunSet[S]) EnforceLimits(key uint32, now int64) {
	if keys := p.Automaton.Keys; keys != nil {
		keys.pin(key)
		defer keys.pin(0)
	}
	p.core.enforceLimits(p, key, now)
}

func (p *RunSet[S]) queries() string { return p.Automaton.Queries }

func (p *RunSet[S]) size(key uint32) (runs, size int) {
	chain := p.Automaton.Chain(key)
	if runs = int(chain.Len); p.Automaton.Independent {
		runs = min(runs, 1)
	}
	if size = runs; runs > 0 && p.Automaton.Size != nil {
		size += p.Automaton.Size(p.At(chain.Oldest))
	}
	if runs > 0 && p.count != nil {
		runs = p.count(chain)
	}
	return runs, size
}

func (p *RunSet[S]) oldest(now int64) (key uint32, found, expired bool) {
	_, r := p.Oldest()
	if r == nil {
		return 0, false, false
	}
	last := p.window(p.tiers - 1)
	return r.Key, true, !last.exact && last.length != int64(Forever) && Expired(r.Start, now, last.length)
}

func (p *RunSet[S]) evict(key uint32) {
	id := p.Automaton.Chain(key).Oldest
	p.Automaton.End(id, p.At(id))
}
