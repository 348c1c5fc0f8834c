package runtime

// Chain is one key's runs in one automaton, oldest first.
type Chain struct{ Oldest, Newest, Len uint32 }

// Run is a match in progress.
type Run[S any] struct {
	State      S // first, since an empty last field would be padded
	Start      int64
	Key        uint32 // the id of its key's entry
	Next, Prev uint32 // in its key's chain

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

// Prepare must come before Add. Being apart, it leaves Add a function that calls no other.
func (p *Runs[S]) Prepare() {
	if p.free == 0 {
		p.grow()
	}
}

//go:noinline
func (p *Runs[S]) grow() { p.free = p.items.extend() }

// Add starts a run with a zero state, as the newest of its chain.
func (p *Runs[S]) Add(chain *Chain, key uint32, start int64) (uint32, *Run[S]) {
	id := p.free
	items := p.items // a copy, so that no store below makes the compiler load it again
	r, ring := items.at(id), items.at(0)
	p.free = r.Next
	r.Start, r.Key, r.Next, r.Prev, r.newer, r.older = start, key, 0, chain.Newest, 0, ring.older
	items.at(ring.older).newer = id
	ring.older = id
	// With no older run this writes to the ring's own links, which nothing reads. That saves a
	// branch that cannot be predicted.
	items.at(chain.Newest).Next = id
	oldest := chain.Oldest
	if oldest == 0 {
		oldest = id
	}
	chain.Oldest, chain.Newest = oldest, id
	chain.Len++
	p.Len++
	return id, r
}

// Remove ends a run.
func (p *Runs[S]) Remove(chain *Chain, id uint32, r *Run[S]) {
	items := p.items
	older, newer := r.older, r.newer
	items.at(older).newer, items.at(newer).older = newer, older
	next, prev, oldest, newest := r.Next, r.Prev, chain.Oldest, chain.Newest
	items.at(prev).Next = next
	items.at(next).Prev = prev
	if prev == 0 {
		oldest = next
	}
	if next == 0 {
		newest = prev
	}
	chain.Oldest, chain.Newest = oldest, newest
	chain.Len--
	p.Len--
	var zero S
	r.State, r.Next = zero, p.free
	p.free = id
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
	p.items.at(r.older).newer = r.newer
	p.items.at(r.newer).older = r.older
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
