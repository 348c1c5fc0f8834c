package runtime

// Once state outgrows the cache, an event waits for memory three times in a row: for its key's bucket,
// for the entry that this names, and for that entry's runs. The waits of different events can overlap,
// if their loads stand together with no branch between them that depends on one. So some hundreds of
// keys are taken through each of those steps in turn, by loads that change nothing. The sweep of a
// window does the like from the other end: runs, then entries, then buckets.
//
// Go has no prefetch instruction, and a processor looks only a few hundred instructions past a load that
// waits. So each step first works out its addresses, and then loads them in a loop that does nothing else.

import "unsafe"

const (
	// FetchAhead is how many events to fetch for at once.
	FetchAhead = 256
	// cachedRuns is about the most runs that stay in the cache.
	cachedRuns = 1 << 15
	sweepAhead = 32
	// mostFetched bounds the automata whose runs are fetched for a key. An event may visit few of many.
	mostFetched = 4
)

// Large reports whether the matcher holds enough for fetching ahead to pay.
func (c *Core) Large() bool { return c.Runs >= cachedRuns }

// KeyLayout says where the parts of a key table lie, whatever its types.
type KeyLayout struct {
	entries      *pageTable
	size, links  uintptr // of an entry, and the offset of its entryLinks
	buckets, old *buckets
	unsplit      *uint32
	runs         []runLayout
}

// entryLinks are the fields of an Entry between its key and its state.
type entryLinks struct{ hash, next uint32 }

// runLayout is KeyLayout for the runs of one automaton.
type runLayout struct {
	items       *pageTable
	size, links uintptr // of a run, and the offset of its runLinks
	chain       func(key uint32) *Chain
}

// runLinks are the last fields of a Run.
type runLinks struct {
	start                         int64
	key, next, prev, newer, older uint32
}

func (t *KeyLayout) bucket(hash uint32) *uint32 {
	if hash&t.old.mask < *t.unsplit {
		return t.old.at(hash)
	}
	return t.buckets.at(hash)
}

func (t *KeyLayout) entry(id uint32) *entryLinks {
	return (*entryLinks)(unsafe.Add(t.entries.at(id, t.size), t.links))
}

func (p *runLayout) run(id uint32) *runLinks {
	return (*runLinks)(unsafe.Add(p.items.at(id, p.size), p.links))
}

// load reads a byte at each address.
//
//go:noinline
func load(addresses []unsafe.Pointer) (sum uint32) {
	for _, p := range addresses {
		sum += uint32(*(*byte)(p))
	}
	return sum
}

// Ahead collects the keys that events are about to look up. Its zero value is empty.
type Ahead struct {
	keys []expectedKey
	sum  uint32 // of what was loaded, or the Go compiler would drop the loads
}

type expectedKey struct {
	table    *KeyLayout
	hash, id uint32
}

// Expect notes a key.
func (a *Ahead) Expect(table *KeyLayout, hash uint32) {
	a.keys = append(a.keys, expectedKey{table: table, hash: hash})
}

// Fetch brings what the keys hold into the cache, and forgets them.
func (a *Ahead) Fetch() {
	a.sum += fetchKeys(a.keys)
	a.keys = a.keys[:0]
}

func fetchKeys(keys []expectedKey) (sum uint32) {
	for ; len(keys) > FetchAhead; keys = keys[FetchAhead:] {
		sum += fetchKeys(keys[:FetchAhead])
	}
	if len(keys) == 0 {
		return sum
	}
	var at [3 * FetchAhead]unsafe.Pointer
	for i, k := range keys {
		at[i] = unsafe.Pointer(k.table.bucket(k.hash))
	}
	sum += load(at[:len(keys)])

	// The keys that may be there are moved to the front, without a branch.
	n := 0
	for i, k := range keys {
		k.id = *(*uint32)(at[i])
		keys[n] = k
		n += int(Mask(k.id != 0) & 1)
	}
	keys = keys[:n]
	for range 2 { // few chains are longer
		for i, k := range keys {
			first := k.table.entries.at(k.id, k.table.size)
			at[2*i], at[2*i+1] = first, unsafe.Add(first, k.table.size-1)
		}
		sum += load(at[:2*len(keys)])
		for i := range keys {
			k := &keys[i]
			e := (*entryLinks)(unsafe.Add(at[2*i], k.table.links))
			k.id ^= (k.id ^ e.next) & Mask(e.hash != k.hash)
		}
	}

	n = 0
	for _, k := range keys {
		for i := range k.table.runs {
			if n+3 > len(at) {
				sum, n = sum+load(at[:n]), 0
			}
			p := &k.table.runs[i]
			chain := p.chain(k.id)
			oldest := p.items.at(chain.Oldest, p.size)
			at[n], at[n+1], at[n+2] = oldest, unsafe.Add(oldest, p.size-1), unsafe.Pointer(&p.run(chain.Newest).next)
			n += 3
		}
	}
	return sum + load(at[:n])
}

// fetchSweep fetches what it takes to end the oldest runs of a tier, if they started by some time. It
// returns how many those are, and at least 1.
func (c *Core) fetchSweep(t *KeyLayout, p *runLayout, tier uint32, startedBy int64) int {
	var ids [sweepAhead]uint32
	n, sum := 0, uint32(0)
	for id := p.run(tier).newer; id != tier && n < len(ids); n++ {
		r := p.run(id)
		if r.start > startedBy {
			break
		}
		ids[n], id = r.key, r.newer
	}
	var at [2 * sweepAhead]unsafe.Pointer
	for i, key := range ids[:n] {
		first := t.entries.at(key, t.size)
		at[2*i], at[2*i+1] = first, unsafe.Add(first, t.size-1)
	}
	sum += load(at[:2*n])
	for i, key := range ids[:n] {
		at[i] = unsafe.Pointer(t.bucket(t.entry(key).hash))
	}
	sum += load(at[:n])
	for i := range n {
		at[i] = unsafe.Pointer(t.entry(*(*uint32)(at[i])))
	}
	sum += load(at[:n])
	c.fetched += sum
	return max(n, 1)
}
