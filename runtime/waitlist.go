package runtime

// A key with many runs does not offer an event to each. Each run says what it waits for: a way on, such
// as a step, and if that step compares the event with a stored value, the value's hash or its rank. An
// event then looks up the ways that it fits, and only the runs that it finds are offered it, oldest
// first. They are judged as ever, so a lookup may find too many, and must never find too few.
//
// The waits of one key, way and hash form a heap by rank. It is melded along a random path, which gives
// expected logarithmic time for any input, and with equal ranks it is a list. Runs are listed only once
// an event asks, from the oldest on, so nothing here is in a snapshot.

import (
	"cmp"
	"hash/maphash"
	"slices"
)

// FewRuns is the most runs of a key that are quicker to visit than to look up.
const FewRuns = 16

// Waitlist finds the runs that an event may move. Its zero value works once it is started.
type Waitlist struct {
	runs  []listedRun // by id
	core  *Core
	lists *waits
}

type listedRun struct {
	age   uint64 // from 1, in the order of their starts within a key; 0 if it is not listed
	first uint32 // of its waits
	found bool
}

// waits is made when it is first needed, since most keys never have many runs.
type waits struct {
	heaps       Keys[Way, uint32]
	items       pages[wait]
	free        uint32
	listed      uint64
	random      uint64
	found, path []uint32
}

// Way is something that runs of one key wait for.
type Way struct {
	Key, Number uint32
	Hash        uint64
}

type wait struct {
	rank      int64
	children  [2]uint32
	parent    uint32
	heap      uint32
	run, next uint32 // the run's next wait
}

// Start makes room for the runs that core's options reserve.
func (w *Waitlist) Start(core *Core) {
	if w.core = core; core.Reserve > FewRuns {
		w.prepare()
	}
}

func (w *Waitlist) prepare() {
	room := w.core.Reserve
	w.lists = &waits{random: w.core.Seed.a | 1, found: make([]uint32, 0, room), path: make([]uint32, 0, room)}
	w.lists.heaps.Init(2 * room)
	w.lists.items.init(1, 2*room)
	w.runs = make([]listedRun, 0, room+2*pageSize)
}

// Lists reports whether a run has said what it waits for.
func (w *Waitlist) Lists(id uint32) bool { return int(id) < len(w.runs) && w.runs[id].age != 0 }

// Unlisted returns the oldest of the runs from first to newest that is not listed, or what follows them.
func Unlisted[S any](w *Waitlist, runs *Runs[S], first, newest uint32) uint32 {
	for id := newest; ; id = runs.At(id).Prev {
		if w.Lists(id) {
			return runs.At(id).Next
		}
		if id == first {
			return id
		}
	}
}

// Begin forgets what a run waited for, before it says so anew.
func (w *Waitlist) Begin(id uint32) {
	if w.lists == nil {
		w.prepare()
	}
	for int(id) >= len(w.runs) {
		w.runs = append(w.runs, listedRun{})
	}
	r := &w.runs[id]
	if w.clear(r); r.age == 0 {
		w.lists.listed++
		r.age = w.lists.listed
	}
}

// Remove forgets a run that has ended.
func (w *Waitlist) Remove(id uint32) {
	if int(id) < len(w.runs) {
		w.remove(id)
	}
}

func (w *Waitlist) remove(id uint32) {
	w.clear(&w.runs[id])
	w.runs[id].age = 0
}

func (w *Waitlist) hash(way Way) uint32 {
	return Narrow(w.core.Seed.Mix(uint64(way.Key)<<32|uint64(way.Number), way.Hash))
}

// Await says that a run waits for a way, with a rank.
func (w *Waitlist) Await(run uint32, way Way, rank int64) {
	l := w.lists
	id := l.free
	if id == 0 {
		id = l.items.ids.extend()
	}
	item := l.items.at(id)
	heap, root, _ := l.heaps.FindOrInsert(way, w.hash(way), true)
	l.free, *item = item.next, wait{rank: rank, heap: heap, run: run, next: w.runs[run].first}
	w.runs[run].first = id
	l.meld(root, 0, id, *root)
}

// meld joins two heaps, and hangs them at link, under parent.
func (l *waits) meld(link *uint32, parent, a, b uint32) {
	for a != 0 && b != 0 {
		if l.items.at(a).rank < l.items.at(b).rank {
			a, b = b, a
		}
		l.random ^= l.random << 13
		l.random ^= l.random >> 7
		l.random ^= l.random << 17
		top := l.items.at(a)
		*link, top.parent, parent = a, parent, a
		link = &top.children[l.random&1]
		a = *link
	}
	*link = a | b
	l.items.at(a | b).parent = parent
}

func (w *Waitlist) clear(r *listedRun) {
	for l := w.lists; r.first != 0; {
		id := r.first
		item := l.items.at(id)
		root := &l.heaps.At(item.heap).State
		link := root
		if item.parent != 0 {
			siblings := &l.items.at(item.parent).children
			link = &siblings[Mask(siblings[1] == id)&1]
		}
		if l.meld(link, item.parent, item.children[0], item.children[1]); *root == 0 {
			l.heaps.Remove(item.heap)
		}
		r.first, item.next, l.free = item.next, l.free, id
	}
}

// Search calls found for the runs that wait for a way with at least some rank, until it returns true.
func (w *Waitlist) Search(way Way, least int64, found func(run uint32) bool) {
	l := w.lists
	_, root := l.heaps.Find(way, w.hash(way))
	for l.path = append(l.path[:0], *root); len(l.path) > 0; {
		id := l.path[len(l.path)-1]
		l.path = l.path[:len(l.path)-1]
		if item := l.items.at(id); id != 0 && item.rank >= least {
			if found(item.run) {
				return
			}
			for _, child := range item.children {
				if child != 0 {
					l.path = append(l.path, child)
				}
			}
		}
	}
}

// Find notes those runs for Found.
func (w *Waitlist) Find(way Way, least int64) {
	w.Search(way, least, func(id uint32) bool {
		if r := &w.runs[id]; !r.found {
			r.found, w.lists.found = true, append(w.lists.found, id)
		}
		return false
	})
}

// Found returns the runs that have been found, oldest first. Any that are older than first have left
// their stage of a queue, and are forgotten.
func (w *Waitlist) Found(first uint32) []uint32 {
	found, oldest := w.lists.found[:0], w.runs[first].age
	for _, id := range w.lists.found {
		if w.runs[id].found = false; w.runs[id].age < oldest {
			w.remove(id)
		} else {
			found = append(found, id)
		}
	}
	if w.lists.found = found[:0]; len(found) > 1 {
		slices.SortFunc(found, func(a, b uint32) int { return cmp.Compare(w.runs[a].age, w.runs[b].age) })
	}
	return found
}

// HashString hashes a text for a Way.
func (s *Seed) HashString(text string) uint64 { return maphash.String(s.text, text) }
