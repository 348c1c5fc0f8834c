package runtime

// An event turns each thread of a run into branches: its forks, and itself if it stays. Sorting the
// branches by their parent's rank, and then by step, keeps the list in order of preference without
// comparing any events. A thread is then dropped for the queries that a preferred one with the same
// future already serves.

import (
	"cmp"
	"math"
	"slices"
)

// Thread is one of the ways in which a run may still match.
type Thread[S any] struct {
	State S
	Next  uint32
	// Rank orders the threads of a run by preference. Threads that took the same events by the same
	// steps have one rank.
	Rank uint32
}

// Bundle is the state of a run that has threads: a list of them, the preferred one first.
type Bundle struct{ First, Len uint32 }

// Branch is a thread as it comes out of one event.
type Branch struct {
	ID         uint32
	rank, step uint32
}

const stayed = math.MaxUint32

// Fresh reports whether the thread took the event.
func (b Branch) Fresh() bool { return b.step != stayed }

// Threads holds the threads of one automaton's runs.
type Threads[S any] struct {
	items pages[Thread[S]]
	free  uint32
	// Branches collects what becomes of one run's threads during one event.
	Branches []Branch
	count    *int
}

// mostReserved bounds the room that Options.Reserve makes for the threads of one run.
const mostReserved = 4096

// Init makes room for the threads that core's options reserve, and counts them there.
func (p *Threads[S]) Init(core *Core) {
	p.items.init(1, 2*core.Reserve)
	p.Branches, p.count = make([]Branch, 0, min(core.Reserve, mostReserved)), &core.threads
}

// At returns the thread with this id.
func (p *Threads[S]) At(id uint32) *Thread[S] { return p.items.at(id) }

// Add returns a thread with a zero state, in no list.
func (p *Threads[S]) Add() (uint32, *Thread[S]) {
	id := p.free
	if id == 0 {
		id = p.items.ids.extend()
	}
	t := p.items.at(id)
	p.free, t.Next = t.Next, 0
	*p.count++
	return id, t
}

// Remove frees a thread that is in no list.
func (p *Threads[S]) Remove(id uint32) {
	*p.items.at(id) = Thread[S]{Next: p.free}
	p.free = id
	*p.count--
}

// Fork returns a copy of a thread, which is to take the event by the step with this written order.
func (p *Threads[S]) Fork(parent *Thread[S], step uint32) *S {
	id, t := p.Add()
	t.State = parent.State
	p.Branches = append(p.Branches, Branch{id, parent.Rank, step})
	return &t.State
}

// Stay records a thread as it was before the event. It ranks after those that forked from it.
func (p *Threads[S]) Stay(id uint32, t *Thread[S]) {
	p.Branches = append(p.Branches, Branch{id, t.Rank, stayed})
}

func compareBranches(a, b Branch) int {
	return cmp.Compare(uint64(a.rank)<<32|uint64(a.step), uint64(b.rank)<<32|uint64(b.step))
}

// Weave sorts Branches by preference, ranks them anew and makes them the run's list. It reports
// whether any two have one rank.
func (p *Threads[S]) Weave(run *Bundle) (ties bool) {
	if !slices.IsSortedFunc(p.Branches, compareBranches) {
		slices.SortStableFunc(p.Branches, compareBranches)
	}
	link, rank := &run.First, uint32(0)
	for i, b := range p.Branches {
		if i > 0 && compareBranches(p.Branches[i-1], b) == 0 {
			ties = true
		} else {
			rank++
		}
		t := p.items.at(b.ID)
		*link, t.Rank = b.ID, rank
		link = &t.Next
	}
	*link, run.Len = 0, uint32(len(p.Branches))
	return ties
}

// Futures finds the threads of a run that no later condition can tell apart. F is all that those
// conditions can read, and Q is a set of queries.
type Futures[F comparable, Q any] struct {
	seen  []future[F, Q]
	index map[F]int // kept only while there are too many to scan
}

type future[F comparable, Q any] struct {
	key     F
	queries Q
}

const longestScan = 16

// Init makes room for runs of n threads.
func (f *Futures[F, Q]) Init(n int) {
	n = min(n, mostReserved)
	f.seen, f.index = make([]future[F, Q], 0, n), make(map[F]int, n)
}

// Reset forgets the threads of the last run.
func (f *Futures[F, Q]) Reset() {
	if len(f.index) > 0 {
		clear(f.index)
	}
	f.seen = f.seen[:0]
}

// Served returns the queries for which a preferred thread has this future, for the caller to add to.
func (f *Futures[F, Q]) Served(key F) *Q {
	for i := range f.seen[:min(len(f.seen), longestScan)] {
		if f.seen[i].key == key {
			return &f.seen[i].queries
		}
	}
	if len(f.seen) >= longestScan {
		if i, ok := f.index[key]; ok {
			return &f.seen[i].queries
		}
		f.index[key] = len(f.seen)
	}
	f.seen = append(f.seen, future[F, Q]{key: key})
	return &f.seen[len(f.seen)-1].queries
}
