package runtime

// An event that can go straight to the queries is offered to all of them at once. One that is late, or has to
// wait, is first offered as it arrives, to the UNORDERED queries alone. In its turn it is then offered to all: those
// queries find their matches again for the ones that read them, but do not report them twice.

// unordered is the part of a core that serves such queries.
type unordered struct {
	// Arriving says that an event is on offer out of its turn.
	Arriving bool
	// Needed says that such an event, or a match of it, is of a type that some query needs in order.
	Needed bool
	// onArrival has a 1 for each query that is matched so.
	onArrival string
}

// ReportOnArrival names the queries that are matched as events arrive, by a digit for each.
func (c *Core) ReportOnArrival(queries string) { c.onArrival = queries }

// hasReported reports whether a query's match was delivered when its event arrived.
func (c *Core) hasReported(query int32) bool {
	return c.onArrival != "" && c.Reorders() && !c.Arriving && c.onArrival[query] == '1'
}

// ReceiveUnordered is Receive for a type that such queries take.
func ReceiveUnordered[E any](b *Inbox, e *E, now int64, inRange bool) error {
	c := b.core
	if !inRange || now >= c.Clock && !c.Reorders() {
		return Receive(b, e, now, inRange)
	}
	if err := c.Enter(); err != nil {
		return err
	}
	*(*E)(b.passing) = *e
	if waits, err := b.arrive(now); !waits {
		return err
	}
	id := b.Add()
	*(*E)(b.At(id)) = *e
	b.hold(id, now)
	return nil
}

// arrive offers the passing event out of its turn, and reports whether it is to be held. If not, it leaves the matcher.
func (b *Inbox) arrive(now int64) (waits bool, err error) {
	c := b.core
	if now >= c.Clock && c.isFull(now) {
		c.Leave()
		return false, ErrHeldLimit
	}
	c.Arriving, c.Needed = true, false
	b.offer(b.passing, now)
	switch c.Arriving = false; {
	case now < c.Clock && c.Needed:
		c.Counts.Late++
		err = ErrLate
	case c.Needed:
		c.accept(now)
		return true, nil
	default:
		c.accept(now)
		c.release()
	}
	c.Leave()
	return false, err
}

// PassUnordered is Pass for a program with such queries, in which an event that none reads is never late.
func (c *Core) PassUnordered(now int64, inRange bool) error {
	return c.Pass(max(now, c.Clock), inRange)
}

// Reach is AdvanceTo for a cluster's worker, whose next event is one that its agent found late.
func (c *Core) Reach(now int64) { _ = c.AdvanceTo(Time(now)) } // the push that follows has the same error

// Forgive takes the error of a worker's push. A late event is none, and is not counted again if its agent has.
func (c *Core) Forgive(err error, counted bool) error {
	if err != ErrLate {
		return err
	}
	c.Counts.Late -= Pick[int64](counted, 1, 0)
	return nil
}
