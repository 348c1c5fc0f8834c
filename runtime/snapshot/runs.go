package snapshot

import (
	"reflect"

	"github.com/cepgen/cepgen/runtime"
)

// Layout is how the threads of an automaton lie in memory. S is a thread's state, and K a key's.
type Layout[S, K any] struct {
	Users []User
	Keys  Keys[K]
	// Thread is the variable that threads pass through. All the other pointers point into it.
	Thread *S
	Slots  []any
	Alive  []uint64
	Place  any // to an unsigned number; nil in a queue
	// FirstSeen, with a count window, is the key's count of events when the run started.
	FirstSeen *int64
	Seen      func(*K) int64
	// Opened, if set, is told of each restored run.
	Opened func(k *K, id uint32)
}

func (l *Layout[S, K]) table(state runtime.KeyState, runs *int) Table {
	return Table{
		Users: l.Users, Key: l.Keys.parts, Slots: l.Slots, Alive: l.Alive, Clear: func() { *l.Thread = *new(S) },
		state: state, only: new(uint32), runs: runs, keys: l.Keys.table,
	}
}

// age turns the key's count at the start into the count since, and back.
func (l *Layout[S, K]) age(k *K) {
	if l.FirstSeen != nil {
		*l.FirstSeen = l.Seen(k) - *l.FirstSeen
	}
}

func (l *Layout[S, K]) place() reflect.Value { return reflect.ValueOf(l.Place).Elem() }

func open[R, S, K any](runs *runtime.RunSet[R], l *Layout[S, K], start int64) (k *K, id uint32, r *runtime.Run[R]) {
	key, k := l.Keys.add()
	id, r = runs.Open(runs.Automaton.Chain(key), key, start)
	if l.Opened != nil {
		l.Opened(k, id)
	}
	return k, id, r
}

// Single describes runs that each have one thread.
func Single[S, K any](runs *runtime.RunSet[S], l Layout[S, K]) Table {
	t, place := l.table(runs, &runs.Len), l.place()
	t.Each = func(visit func(Thread)) {
		for _, r := range runs.OfKey(*t.only) {
			*l.Thread = r.State
			l.age(l.Keys.read(r.Key))
			visit(Thread{Start: r.Start, Place: int(place.Uint()), First: true})
		}
	}
	t.Add = func(saved Thread) {
		k, _, r := open(runs, &l, saved.Start)
		place.SetUint(uint64(saved.Place))
		l.age(k)
		r.State = *l.Thread
	}
	return t
}

// Threads describes runs that may have several.
func Threads[S, K any](runs *runtime.RunSet[runtime.Bundle], threads *runtime.Threads[S], l Layout[S, K]) Table {
	t, place := l.table(runs, &runs.Len), l.place()
	t.Threads = true
	t.Each = func(visit func(Thread)) {
		for _, r := range runs.OfKey(*t.only) {
			k := l.Keys.read(r.Key)
			for id := r.State.First; id != 0; id = threads.At(id).Next {
				*l.Thread = threads.At(id).State
				l.age(k)
				visit(Thread{Start: r.Start, Place: int(place.Uint()), Rank: int(threads.At(id).Rank), First: id == r.State.First})
			}
		}
	}
	var k *K
	var r *runtime.Run[runtime.Bundle]
	var link *uint32
	t.Add = func(saved Thread) {
		if saved.First {
			k, _, r = open(runs, &l, saved.Start)
			link = &r.State.First
		}
		place.SetUint(uint64(saved.Place))
		l.age(k)
		id, thread := threads.Add()
		thread.State, thread.Rank = *l.Thread, uint32(saved.Rank)
		*link, link = id, &thread.Next
		r.State.Len++
	}
	return t
}

// Stage is one stage of a queue, the youngest first.
type Stage[S, K any] struct {
	Place int
	// First points to the id of its oldest run. The last stage has none: it begins the key's chain.
	First func(*K) *uint32
	// Rounds points to the counter of its loop, if any. With MostRounds, a run that has had so many is
	// in the next stage.
	Rounds     *int64
	MostRounds int64
	// Read, if set, fills Layout.Thread from a run and the key's totals. Share moves what that has
	// in common with the stage into the totals, which are otherwise zero.
	Read  func(*K, *runtime.Run[S])
	Share func(*K)
}

// Queue describes runs that lie in stages.
func Queue[S, K any](runs *runtime.RunSet[S], l Layout[S, K], stages []Stage[S, K]) Table {
	t, bounded := l.table(runs, &runs.Len), stages[:len(stages)-1]
	t.Order, t.mostRounds = map[int]int{}, map[int]int64{}
	for _, st := range stages {
		for i, slot := range l.Slots {
			if rounds, ok := slot.(*int64); ok && rounds == st.Rounds {
				t.Order[st.Place], t.mostRounds[st.Place] = i, st.MostRounds
			}
		}
	}
	var reached numbers // the stage of each key's latest run, if another follows
	t.Each = func(visit func(Thread)) {
		for id, r := range runs.OfKey(*t.only) {
			k, stage := l.Keys.read(r.Key), len(bounded)
			if id != runs.Automaton.Chain(r.Key).Oldest {
				stage = int(reached.get(r.Key))
			}
			for i := len(bounded) - 1; i >= 0; i-- {
				if id == *bounded[i].First(k) {
					stage = i
				}
			}
			if r.Next != 0 {
				reached.set(r.Key, uint32(stage))
			}
			st := &stages[stage]
			if *l.Thread = r.State; st.Read != nil {
				st.Read(k, r)
			}
			l.age(k)
			visit(Thread{Start: r.Start, Place: st.Place, First: true})
		}
	}
	t.Add = func(saved Thread) {
		k, id, r := open(runs, &l, saved.Start)
		l.age(k)
		i := 0
		for i < len(bounded) && (stages[i].Place != saved.Place || stages[i].MostRounds > 0 && *stages[i].Rounds >= stages[i].MostRounds) {
			i++
		}
		if stages[i].Share != nil {
			stages[i].Share(k)
		}
		for _, st := range bounded[i:] {
			if first := st.First(k); *first == 0 {
				*first = id
			}
		}
		r.State = *l.Thread
	}
	return t
}
