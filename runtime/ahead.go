package runtime

// Once state outgrows the cache, an event waits for memory three times in a row: for its key's bucket,
// for the entry that this names, and for that entry's runs. The waits of different events can overlap,
// if their loads stand together with no branch between them that depends on one. So some dozens of
// keys are taken through each of those steps in turn, by loads that change nothing. The sweep of a
// window does the like from the other end: runs, then entries, then buckets.

import "unsafe"

const (
	// FetchAhead is how many events to fetch for at once.
	FetchAhead = 64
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

// touch loads both ends of a run, which may be in two lines of the cache.
func (p *runLayout) touch(id uint32) uint32 {
	return uint32(*(*byte)(p.items.at(id, p.size))) + p.run(id).older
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
	for i := range keys {
		k := &keys[i]
		k.id = *k.table.bucket(k.hash)
	}
	for range 2 { // few chains are longer
		for i := range keys {
			k := &keys[i]
			e := k.table.entry(k.id)
			k.id ^= (k.id ^ e.next) & Mask(e.hash != k.hash)
		}
	}
	for _, k := range keys {
		for i := range k.table.runs {
			p := &k.table.runs[i]
			chain := p.chain(k.id)
			sum += p.touch(chain.Oldest) + p.run(chain.Newest).next
		}
	}
	return sum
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
	for i, key := range ids[:n] {
		ids[i] = t.entry(key).hash
	}
	for i, hash := range ids[:n] {
		ids[i] = *t.bucket(hash)
	}
	for _, first := range ids[:n] {
		sum += t.entry(first).next
	}
	c.fetched += sum
	return max(n, 1)
}
