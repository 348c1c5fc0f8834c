package runtime

// The clock is the time up to which events have been matched. An event that is in order, with no
// window due before it, goes straight to the queries. Any other takes the slow way through its Inbox:
// it is refused, or held until the clock reaches it, and each window that ends before it closes first.

import (
	"cmp"
	"slices"
	"time"
)

// parts are what a matcher has registered with its core.
type parts struct {
	inboxes []*Inbox  // by kind
	windows []*window // by timer
	endless []endless
	census  []func(*Stats)
	waiters []waiter
}

// endless is an automaton with an END that only draining brings.
type endless struct {
	level  int
	endAll func()
	runs   *int
}

// Start prepares a core. The matcher's other parts then start with it.
func (c *Core) Start(o Options) { c.Init(o, 0) }

// Resume sets the clock and the newest time to those of a snapshot.
func (c *Core) Resume(clock, newest int64) {
	c.Clock, c.resumed = clock, clock
	c.Advance(newest)
}

// TakeClock gives a new matcher the time of another.
func (c *Core) TakeClock(from *Core) {
	c.Clock, c.newest, c.resumed = from.Clock, from.newest, from.resumed
}

// Reached is the time up to which no event is left to match. That is the Clock, unless a snapshot that had
// more lateness has just brought held events from before it.
func (c *Core) Reached() int64 {
	if c.Ready() {
		return c.reorder.first
	}
	return c.Clock
}

// TurnOf returns the time at which a match enters the stream. That is its end, unless an edit has
// shortened its window into the past: those that read it must still get their events in order.
func (c *Core) TurnOf(end time.Time) int64 {
	if c.Arriving {
		return end.UnixNano()
	}
	return max(end.UnixNano(), c.resumed)
}

// AdvanceTo says that time has reached t.
func (c *Core) AdvanceTo(t time.Time) error {
	now, inRange := EventTime(t)
	if !inRange {
		return ErrTimeRange
	}
	return c.call(func() { c.Advance(now) }, nil)
}

// Flush matches the events that are held for lateness.
func (c *Core) Flush() error { return c.call(c.CatchUp, nil) }

// Drain flushes, and then closes every window.
func (c *Core) Drain() error { return c.call(c.CatchUp, c.closeAll) }

// call moves the clock, matches all that it has reached, and then does what is left, if anything.
func (c *Core) call(move, rest func()) error {
	if err := c.Enter(); err != nil {
		return err
	}
	move()
	if c.release(); c.shards != nil {
		c.shards.Advance()
	}
	if rest != nil {
		rest()
	}
	c.Leave()
	return nil
}

// Skip counts a Direct event of a type that no query reads.
func (c *Core) Skip(now int64) {
	c.Clock = now
	c.Counts.Events++
}

// Pass is Receive for an event of a type that no query reads.
func (c *Core) Pass(now int64, inRange bool) error {
	if inRange && c.hasRoomFor(now) {
		c.accept(now)
	} else if err := c.Accept(now, inRange); err != nil {
		return err
	}
	c.release()
	c.Leave()
	return nil
}

// release matches the held events that the clock has reached, and closes windows up to it.
func (c *Core) release() {
	if c.shards != nil {
		c.forward()
		return
	}
	for c.Ready() {
		held := c.reorder.pop()
		if kind, id, found := c.reorder.likelyNext(); found { // is fetched while this one is matched
			c.fetched += uint32(*(*byte)(c.inboxes[kind].At(id)))
		}
		if held.At > c.Due {
			c.closeWindows(held.At)
		}
		c.inboxes[held.Kind].release(held.ID, held.At)
	}
	if c.Clock > c.Due {
		c.closeWindows(c.Clock)
	}
}

// closeWindows closes the windows that end before now, in the order in which they do.
func (c *Core) closeWindows(now int64) {
	for now > c.Due {
		timer := c.Fire()
		c.Turn++
		c.Text.Reset()
		w := c.windows[timer.ID]
		w.armed = false
		w.close(timer.At)
		if c.Pending() && !c.Together(timer) {
			c.Deliver()
		}
	}
}

// closeAll closes every window. An END that no window bounds happens first, and again for any runs
// that the closing windows' matches start.
func (c *Core) closeAll() {
	if c.shards != nil {
		c.shards.Drain()
		return
	}
	slices.SortStableFunc(c.endless, func(a, b endless) int { return cmp.Compare(a.level, b.level) })
	for done := false; !done; {
		for _, e := range c.endless {
			c.Turn++
			if e.endAll(); c.Pending() {
				c.Deliver()
			}
		}
		c.closeWindows(Never)
		done = !slices.ContainsFunc(c.endless, func(e endless) bool { return *e.runs > 0 })
	}
}
