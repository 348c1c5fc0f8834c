package runtime

import "unsafe"

// Files generated for version 1 use these names. Nothing else may.

// Letter is a PendingMatch.
type Letter = PendingMatch

// Verdict is a ContextState.
type Verdict struct {
	Turn, Visit uint64
	Letter      int
	Held        bool
}

// Holder is an evictor.
type Holder struct {
	Queries string
	Weigh   func(key uint32) (runs, weight int)
	Oldest  func(now int64) (key uint32, found, expired bool)
	Evict   func(key uint32)
}

func (h *Holder) queries() string                       { return h.Queries }
func (h *Holder) size(key uint32) (runs, size int)      { return h.Weigh(key) }
func (h *Holder) oldest(now int64) (uint32, bool, bool) { return h.Oldest(now) }
func (h *Holder) evict(key uint32)                      { h.Evict(key) }

// Shed is RunSet.EnforceLimits.
func (c *Core) Shed(h *Holder, key uint32, now int64) { c.enforceLimits(h, key, now) }

// Post is Enqueue.
func (o *Outbox) Post(query, index int32) { o.Enqueue(query, index) }

// Draft is InsertIf.
func (t *Keys[K, S]) Draft(key K, hash, missing uint32) (id uint32) {
	return t.InsertIf(key, hash, missing)
}

// UsualTimeIn is EventTimeIn, but says no to times before 1970.
func UsualTimeIn(n, unit int64) (int64, bool) {
	return n * unit, uint64(n) < uint64((maxSecond+1)*1e9/unit)
}

// Pool recycles values of one type. Its zero value works.
type Pool[T any] struct {
	items pages[pooled[T]]
	free  uint32 // one more than the first free id
}

type pooled[T any] struct {
	value T
	next  uint32
}

// Reserve makes room for n values. It is for a pool that has not been used.
func (p *Pool[T]) Reserve(n int) { p.items.init(0, n) }

// Get returns a zero value and its id.
func (p *Pool[T]) Get() (uint32, *T) {
	if p.items.ids.item == nil {
		p.Reserve(0)
	}
	if p.free == 0 {
		p.free = p.items.ids.extend() + 1
	}
	id := p.free - 1
	item := p.items.at(id)
	p.free = item.next
	return id, &item.value
}

// At returns the value with this id.
func (p *Pool[T]) At(id uint32) *T { return &p.items.at(id).value }

// Put recycles a value.
func (p *Pool[T]) Put(id uint32) {
	*p.items.at(id) = pooled[T]{next: p.free}
	p.free = id + 1
}

// Trail is a Kept and its Lists.
type Trail[E any] struct{ Lists }

func (t *Trail[E]) kept() *Kept[E] { return (*Kept[E])(unsafe.Pointer(t)) }

// Init is Kept.Start.
func (t *Trail[E]) Init(core *Core) { t.kept().Start(core) }

// Store is Kept.Store.
func (t *Trail[E]) Store() *E { return t.kept().Store() }

// Last is Kept.Last.
func (t *Trail[E]) Last(l List) *E { return t.kept().Last(l) }
