package runtime

import "math"

// Accept enters the matcher for an event that is not Direct, or says why it is refused. The
// caller then holds the event, if a query reads its type, and releases what is ready.
func (c *Core) Accept(now int64, inRange bool) error {
	err := c.Enter()
	switch {
	case err != nil:
		return err
	case !inRange:
		err = ErrTimeRange
	case now < c.Clock:
		c.Counts.Late++
		err = ErrLate
	case c.isFull(now):
		err = ErrHeldLimit
	default:
		c.accept(now)
		return nil
	}
	c.Leave()
	return err
}

// isFull reports whether an event would have to wait, with no room for it.
func (c *Core) isFull(now int64) bool {
	return c.reorder.len >= c.MaxHeld && min(now, c.reorder.first) > c.horizon(now)
}

// hasRoomFor reports whether this is the usual case under lateness, in which accept can stand for Accept.
func (c *Core) hasRoomFor(now int64) bool {
	return c.state == reordering && now >= c.Clock && c.reorder.len < c.MaxHeld
}

func (c *Core) accept(now int64) {
	c.state |= busy
	c.Counts.Events++
	c.Advance(now)
}

func (c *Core) horizon(newest int64) int64 {
	lateness := max(int64(c.Lateness), 0)
	if newest < math.MinInt64+lateness {
		return math.MinInt64
	}
	return newest - lateness
}

// Advance notes that a time has been seen. The clock follows at the distance of the lateness.
func (c *Core) Advance(now int64) {
	c.newest = max(c.newest, now)
	c.Clock = max(c.Clock, c.horizon(c.newest))
}

// CatchUp moves the clock to the newest time seen.
func (c *Core) CatchUp() { c.Clock = max(c.Clock, c.newest) }

// Waiting is an event held for lateness: its time, its type, and its id in that type's pool.
type Waiting struct {
	At       int64
	Kind, ID uint32
}

// Hold queues an event. Equal times keep their order of arrival.
func (c *Core) Hold(w Waiting) { c.reorder.push(w) }

// Ready reports whether the clock has reached a held event.
func (c *Core) Ready() bool { return c.reorder.len > 0 && c.reorder.first <= c.Clock }

// Release takes the earliest held event.
func (c *Core) Release() Waiting { return c.reorder.pop() }

// ReserveHeld is the number of events of each type to make room for.
func (c *Core) ReserveHeld() int { return Pick(c.Lateness > 0, c.Reserve, 0) }

// Newest returns the newest time seen.
func (c *Core) Newest() int64 { return max(c.newest, c.Clock) }

// AllWaiting returns the held events, in the order in which they will be released.
func (c *Core) AllWaiting() []Waiting { return c.reorder.all() }

// HoldRestored is Hold for an event from a snapshot, which may have had more lateness than this
// matcher allows.
func (c *Core) HoldRestored(w Waiting) {
	c.state |= reordering
	c.Hold(w)
}
