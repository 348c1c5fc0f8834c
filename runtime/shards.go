package runtime

// A matcher with Shards matches nothing itself. It still refuses late events and puts the others in
// order, by the slow way of its inboxes, and then hands each to the shards in place of its own queries.
// So a shard is a matcher with no lateness that sees some of the keys, and the time of all.

import "unsafe"

// Shards is several matchers that stand behind one.
type Shards interface {
	// Forward takes over an event in an inbox. It must Free it once that has been matched.
	Forward(b *Inbox, id uint32, at int64)
	// Advance lets time pass up to what the matcher has Reached, and Drain then closes every window.
	Advance()
	Drain()
	// Count adds the shards' figures.
	Count(*Stats)
	// SettingsChanged hands on parameters and sets, once the events so far have been matched.
	SettingsChanged()
}

// ShardTo sends all later events to s, or with nil, to the matcher's own queries.
func (c *Core) ShardTo(s Shards) {
	if c.shards, c.state = s, c.state|reordering; s == nil && c.Lateness <= 0 && c.reorder.len == 0 {
		c.state &^= reordering
	}
}

// StartShard gives a new matcher the time that another, in front of it, has reached.
func (c *Core) StartShard(front *Core) { c.Clock, c.resumed = front.Reached(), front.resumed }

// SettingsChanged must follow each change of a parameter, a set or a table.
func (c *Core) SettingsChanged() {
	if c.shards != nil {
		c.shards.SettingsChanged()
	}
}

// forward is release for a matcher with shards.
func (c *Core) forward() {
	for c.Ready() {
		held := c.reorder.pop()
		c.shards.Forward(c.inboxes[held.Kind], held.ID, held.At)
	}
}

// Offer takes an event of some kind through a shard's queries.
func (c *Core) Offer(kind uint32, e unsafe.Pointer, now int64) {
	c.state, c.Clock = busy, now
	if now > c.Due {
		c.closeWindows(now)
	}
	c.inboxes[kind].offer(e, now)
	c.state = 0
}

// Free gives back the place of an event that was forwarded.
func (b *Inbox) Free(id uint32) { b.free = append(b.free, id) }
