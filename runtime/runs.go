package runtime

// Chain is one key's runs in one automaton, oldest first.
type Chain struct{ Oldest, Newest, Len uint32 }

// Run is a match in progress.
type Run[S any] struct {
	State      S // first, since an empty last field would be padded
	Start      int64
	Key        uint32 // the id of its key's entry
	Next, Prev uint32 // in its key's chain; the oldest run's Prev means nothing

	newer, older uint32 // in its tier
}

// Runs holds the runs of one automaton. Each is in its key's chain, and in one tier: a list of all
// keys' runs by age, which is the order in which a window closes on them. Runs start in tier 0, and
// move on to the next as each of the automaton's windows closes. Tier i is a ring through id i.
type Runs[S any] struct {
	items pages[Run[S]]
	free  uint32
	tiers uint32
	Len   int
}

// Init sets the number of tiers, and makes room for reserve runs.
func (p *Runs[S]) Init(tiers, reserve int) {
	p.items.init(tiers, reserve)
	p.tiers = uint32(tiers)
	for tier := range p.tiers {
		ring := p.items.at(tier)
		ring.newer, ring.older = tier, tier
	}
}

// At returns the run with this id.
func (p *Runs[S]) At(id uint32) *Run[S] { return p.items.at(id) }

// Prepare must come before Add or New.
func (p *Runs[S]) Prepare() {
	if p.free == 0 {
		p.grow()
	}
}

//go:noinline
func (p *Runs[S]) grow() { p.free = p.items.ids.extend() }

// Add starts a run with a zero state, as the newest of its chain.
func (p *Runs[S]) Add(chain *Chain, key uint32, start int64) (uint32, *Run[S]) {
	id, r := p.New(key, start)
	p.Enlist(id, r)
	p.Link(chain, id, r)
	return id, r
}

// New returns a run with a zero state. Enlist and Link must follow.
func (p *Runs[S]) New(key uint32, start int64) (id uint32, r *Run[S]) {
	id = p.free
	r = p.items.at(id)
	p.free, r.Next, r.Key, r.Start = r.Next, 0, key, start
	p.Len++
	return
}

// Enlist makes a new run the newest of tier 0.
func (p *Runs[S]) Enlist(id uint32, r *Run[S]) {
	ring := p.items.at(0)
	older := ring.older
	p.items.at(older).newer = id
	r.newer, r.older, ring.older = 0, older, id
}

// Link makes a new run the newest of a chain. With no older run it writes to the links of id 0,
// which nothing reads. That saves a branch that cannot be predicted.
func (p *Runs[S]) Link(chain *Chain, id uint32, r *Run[S]) {
	newest, oldest := chain.Newest, chain.Oldest
	p.items.at(newest).Next = id
	if newest == 0 {
		oldest = id
	}
	r.Prev, chain.Oldest, chain.Newest = newest, oldest, id
	chain.Len++
}

// Remove ends a run.
func (p *Runs[S]) Remove(chain *Chain, id uint32, r *Run[S]) {
	next, prev, oldest, newest := r.Next, Only(chain.Oldest != id, r.Prev), chain.Oldest, chain.Newest
	p.items.at(prev).Next = next
	p.items.at(next).Prev = prev
	if prev == 0 {
		oldest = next
	}
	if next == 0 {
		newest = prev
	}
	chain.Oldest, chain.Newest = oldest, newest
	chain.Len--
	p.Delist(r)
	p.Free(id, r)
}

// Shift unlinks the oldest run, given its Next. With Delist and Free, it is a quicker Remove.
func (c *Chain) Shift(next uint32) {
	newest := c.Newest
	if next == 0 {
		newest = 0
	}
	c.Oldest, c.Newest = next, newest
	c.Len--
}

// Delist takes a run out of its tier.
func (p *Runs[S]) Delist(r *Run[S]) {
	older, newer := r.older, r.newer
	p.items.at(older).newer, p.items.at(newer).older = newer, older
}

// Free recycles a run that is in no chain and no tier.
func (p *Runs[S]) Free(id uint32, r *Run[S]) {
	var zero S
	r.State, r.Next, p.free = zero, p.free, id
	p.Len--
}

// First returns the oldest run of a tier, or nil.
func (p *Runs[S]) First(tier uint32) (uint32, *Run[S]) {
	id := p.items.at(tier).newer
	if id == tier {
		return 0, nil
	}
	return id, p.items.at(id)
}

// Oldest returns the oldest run of all, or nil.
func (p *Runs[S]) Oldest() (id uint32, r *Run[S]) {
	for tier := p.tiers; tier > 0 && r == nil; tier-- {
		id, r = p.First(tier - 1)
	}
	return id, r
}

// Promote makes a run the newest of a tier.
func (p *Runs[S]) Promote(id uint32, r *Run[S], tier uint32) {
	p.Delist(r)
	ring := p.items.at(tier)
	r.newer, r.older = tier, ring.older
	p.items.at(ring.older).newer = id
	ring.older = id
}

// All yields every run, oldest first.
func (p *Runs[S]) All(yield func(uint32, *Run[S]) bool) {
	for tier := p.tiers; tier > 0; tier-- {
		for id := p.items.at(tier - 1).newer; id != tier-1; id = p.items.at(id).newer {
			if !yield(id, p.items.at(id)) {
				return
			}
		}
	}
}
