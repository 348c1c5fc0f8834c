package runtime

import "time"

// Memo is something that keys remember for a time, apart from their runs: when a query last reported,
// or the events that a leading NOT may ask about.
type Memo struct {
	Queries string   // whose it is, for people
	Keys    KeyTable // nil if there is no key
	// Chain returns a key's memos, and its count of all the runs and memos that it holds.
	Chain  func(key uint32) (memos *Chain, uses *uint32)
	Window time.Duration
	// Release lets go of a remembered event. If it is nil, a key remembers only the latest time.
	Release func(List)
}

// Memos stores them as runs that never move. The state of each is its event, if any.
type Memos struct {
	Runs[List]
	Memo   Memo
	Waits  Waitlist // if a condition on the events is a lookup
	core   *Core
	window window
}

// Start makes the set empty, and registers it.
func (p *Memos) Start(c *Core, m Memo) {
	p.core, p.Memo, p.window = c, m, window{length: int64(m.Window), close: p.sweep}
	p.Init(1, c.Reserve)
	c.addWindow(&p.window)
}

// Counts reports whether a memo still counts at some time.
func (p *Memos) Counts(memo *Run[List], now int64) bool {
	return p.Memo.Window == Forever || !Expired(memo.Start, now, p.window.length)
}

// Remembers reports whether a chain of memos that hold only the latest time has one that still counts.
func (p *Memos) Remembers(chain *Chain, now int64) bool {
	return chain.Len > 0 && p.Counts(p.At(chain.Oldest), now)
}

// Note remembers an event, or only the present, for a key. At the limit on held events the oldest memo
// is forgotten; a key that has several loses its own.
func (p *Memos) Note(key uint32, now int64, event List) {
	if p.Restore(key, now, event); p.core.Held <= p.core.MaxHeld {
		return
	}
	victim := key
	if chain, _ := p.Memo.Chain(key); chain.Len < 2 {
		_, oldest := p.Oldest()
		victim = oldest.Key
	}
	if p.Forget(victim); victim != key {
		p.freeIfIdle(victim)
	}
	p.core.EvictedMemo(p.Memo.Queries)
}

// Restore is Note with no regard for the limit.
func (p *Memos) Restore(key uint32, now int64, event List) {
	if p.Memo.Release == nil {
		p.Forget(key)
		p.core.Held++
	}
	chain, uses := p.Memo.Chain(key)
	p.Prepare()
	_, memo := p.Add(chain, key, now)
	memo.State = event
	*uses++
	if !p.window.armed {
		p.core.arm(&p.window, now, p.Len)
	}
}

// Forget drops the oldest memo of a key, if it has any.
func (p *Memos) Forget(key uint32) {
	chain, uses := p.Memo.Chain(key)
	if chain.Len == 0 {
		return
	}
	memo := p.At(chain.Oldest)
	if p.Memo.Release == nil {
		p.core.Held--
	} else {
		p.Memo.Release(memo.State)
	}
	p.Waits.Remove(chain.Oldest)
	p.Remove(chain, chain.Oldest, memo)
	*uses--
}

func (p *Memos) freeIfIdle(key uint32) {
	if _, uses := p.Memo.Chain(key); *uses == 0 && p.Memo.Keys != nil {
		p.Memo.Keys.Release(key)
	}
}

func (p *Memos) sweep(at int64) {
	for _, memo := p.First(0); memo != nil; _, memo = p.First(0) {
		if p.window.isOpen(memo.Start, at) {
			if !p.window.armed {
				p.core.arm(&p.window, memo.Start, p.Len)
			}
			return
		}
		key := memo.Key
		p.Forget(key)
		p.freeIfIdle(key)
	}
}
