package runtime

// NextDue returns the earliest time, up to limit, to which advancing would release a held event or,
// if windows is set, close a window. Advancing no further keeps as few events as possible from
// being late.
func (c *Core) NextDue(limit int64, windows bool) (int64, bool) {
	due := int64(Never)
	if windows && c.Due < Never {
		due = c.Due + 1
	}
	if c.reorder.len > 0 {
		due = min(due, c.reorder.first)
	}
	if due == Never || due > c.horizon(limit) {
		return 0, false
	}
	return due + max(int64(c.Lateness), 0), true
}

// waiter is an automaton whose runs the closing of a window could complete.
type waiter struct {
	runs  *int
	first *window
	later []window
}

// Waits reports whether Stats would count any run as waiting. It stops at the first automaton that
// has one, and sweeps no other, so it can be asked for each window that closes.
func (c *Core) Waits() bool {
	sweeps := c.Enter() == nil
	if sweeps {
		defer c.Leave()
	}
	for _, w := range c.waiters {
		if *w.runs > 0 && sweeps {
			c.sweep(w.first)
			for i := range w.later {
				c.sweep(&w.later[i])
			}
		}
		if *w.runs > 0 {
			return true
		}
	}
	return false
}

// sweep ends the runs of a window that need not close on time, and has not.
func (c *Core) sweep(w *window) {
	if !w.exact {
		w.close(c.Reached())
	}
}
