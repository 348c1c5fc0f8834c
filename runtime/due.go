package runtime

// NextDue returns the earliest time, up to limit, to which advancing would release a held event or,
// if windows is set, close a window. Advancing no further keeps as few events as possible from
// being late.
func (c *Core) NextDue(limit int64, windows bool) (int64, bool) {
	due := int64(Never)
	if windows && c.Due < Never {
		due = c.Due + 1
	}
	if len(c.reorder) > 0 {
		due = min(due, c.reorder[0].at)
	}
	if due == Never || due > c.horizon(limit) {
		return 0, false
	}
	return due + max(int64(c.Lateness), 0), true
}
