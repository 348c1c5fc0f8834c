package runtime

import (
	"math"
	"slices"
)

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
	case len(c.reorder) >= c.MaxHeld && min(now, c.reorder[0].at) > c.horizon(now):
		err = ErrHeldLimit
	default:
		c.Counts.Events++
		c.Advance(now)
		return nil
	}
	c.Leave()
	return err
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
func (c *Core) Hold(w Waiting) {
	c.arrived++
	c.reorder.push(heapItem{w.At, c.arrived, w.Kind, w.ID})
}

// Ready reports whether the clock has reached a held event.
func (c *Core) Ready() bool { return len(c.reorder) > 0 && c.reorder[0].at <= c.Clock }

// Release takes the earliest held event.
func (c *Core) Release() Waiting {
	item := c.reorder.pop()
	return Waiting{item.at, item.kind, item.id}
}

// ReserveHeld is the number of events of each type to make room for.
func (c *Core) ReserveHeld() int { return Pick(c.Lateness > 0, c.Reserve, 0) }

// Newest returns the newest time seen.
func (c *Core) Newest() int64 { return max(c.newest, c.Clock) }

// AllWaiting returns the held events, in the order in which they will be released.
func (c *Core) AllWaiting() []Waiting {
	rest := Core{reorder: slices.Clone(c.reorder)}
	all := make([]Waiting, len(rest.reorder))
	for i := range all {
		all[i] = rest.Release()
	}
	return all
}

// HoldRestored is Hold for an event from a snapshot, which may have had more lateness than this
// matcher allows.
func (c *Core) HoldRestored(w Waiting) {
	c.state |= reordering
	c.Hold(w)
}
