package runtime

// In a large rule set an event is not offered to each automaton. Its index says which filters it
// fits, each filter belongs to one visit, and only those visits are made. An automaton with a step
// that has no filter must see every event of that type, but only while it has runs: its visit joins a
// standing list as it starts one, and is dropped when it is next found to have none.

// Visit is one automaton's part in one type of event, as a generated table gives it.
type Visit struct {
	Automaton int32 // its number, from 1
	Code, Row int32 // the generated function that it runs, and its place among those that share it
	Filters   int32 // how many of the index's conditions are its own; the visits take them in turn
	Due       Due
	Lists     bool // the filters that are fit must be listed
	Ordered   bool // in a program with UNORDERED queries: it needs events in order
}

// Due is when a visit is made.
type Due uint8

const (
	WhenFit     Due = iota // the event fits one of its filters
	WhenRunning            // that, or the automaton has runs
	Always
)

// Woken is a visit, with the filters that the event on offer fits. They are numbered from 0.
type Woken struct {
	Fits      uint64 // of the first 64
	Code, Row int32
	Ordered   bool
	due       bool
	standing  bool
	lists     bool
	Listed    []int32 // all of them
	runs      *int
	waker     *Waker
}

// Waker finds the visits that are due for one type of event.
type Waker struct {
	visits   []Woken
	filters  []filter // by condition
	due      []*Woken
	always   int // the first so many of due
	standing []*Woken
}

type filter struct{ visit, number int32 }

// Watchers holds, by automaton, the visits that are due while it has runs.
type Watchers [][]*Woken

// Start sets up a waker from its table. Its standing visits begin on the list, as runs may be restored.
func (w *Waker) Start(table []Visit, watchers Watchers) {
	*w = Waker{visits: make([]Woken, len(table)), due: make([]*Woken, 0, len(table))}
	for i, visit := range table {
		v := &w.visits[i]
		*v = Woken{Code: visit.Code, Row: visit.Row, Ordered: visit.Ordered, lists: visit.Lists, waker: w}
		if v.lists {
			v.Listed = make([]int32, 0, visit.Filters)
		}
		for number := range visit.Filters {
			w.filters = append(w.filters, filter{int32(i), number})
		}
		switch visit.Due {
		case Always:
			w.add(v)
			w.always++
		case WhenRunning:
			v.standing, w.standing, watchers[visit.Automaton] = true, append(w.standing, v), append(watchers[visit.Automaton], v)
		}
	}
}

func (w *Waker) add(v *Woken) {
	if !v.due {
		v.due, w.due = true, append(w.due, v)
	}
}

// Begin forgets the last event.
//
//go:noinline
func (w *Waker) Begin() {
	for i, v := range w.due {
		if v.Fits, v.due = 0, i < w.always; v.lists {
			v.Listed = v.Listed[:0]
		}
	}
	w.due = w.due[:w.always]
}

// Fit notes that the event on offer meets some conditions.
//
//go:noinline
func (w *Waker) Fit(conditions ...int32) {
	for _, condition := range conditions {
		f := w.filters[condition]
		v := &w.visits[f.visit]
		if v.Fits |= 1 << uint32(f.number); v.lists {
			v.Listed = append(v.Listed, f.number)
		}
		w.add(v)
	}
}

// Visit returns a visit by its place in the table.
func (w *Waker) Visit(i int32) *Woken { return &w.visits[i] }

// Due returns the visits to make, once all the conditions that hold are known.
func (w *Waker) Due() []*Woken {
	if len(w.standing) > 0 {
		w.addStanding()
	}
	return w.due
}

//go:noinline
func (w *Waker) addStanding() {
	still := w.standing[:0]
	for _, v := range w.standing {
		if v.standing = *v.runs > 0; v.standing {
			still = append(still, v)
			w.add(v)
		}
	}
	w.standing = still
}

// Watch tells an automaton's standing visits where it counts its runs.
func (w Watchers) Watch(automaton int32, runs *int) {
	for _, v := range w[automaton] {
		v.runs = runs
	}
}

// Rouse puts an automaton's visits on their standing lists, as it may have started a run.
func (w Watchers) Rouse(automaton int32) {
	for _, v := range w[automaton] {
		if !v.standing {
			v.standing, v.waker.standing = true, append(v.waker.standing, v)
		}
	}
}
