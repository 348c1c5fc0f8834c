package nfa

import (
	"cmp"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Slot is one thing that a thread stores.
type Slot struct {
	slotKey
	// Decides says that a condition reads it, so threads that differ in it cannot be merged.
	Decides bool
	// Length, on a list in a queue, counts how many of the list's latest events are the run's own.
	Length *Slot
}

type slotKey struct {
	Kind    SlotKind
	Var     *ir.Var
	Event   *ir.Event // of the kinds that follow a type, not a variable
	Field   *ir.Field
	Ordinal int
}

// SlotKind is what a slot holds. A step updates its slots in this order.
type SlotKind uint8

const (
	Position  SlotKind = iota // the place of a lane
	Counter                   // rounds of a repetition
	Came                      // a step that a term waits for has come
	Spent                     // a copy no longer waits for a step
	Blocked                   // a negated event has come
	Blockers                  // the negated events that have come
	FirstSeen                 // the key's count of events at the run's start
	Unfolded                  // in a queue: the run's aggregates cover only its share of the events

	Previous    // Field of the Event before Var's latest
	HadPrevious // there was one
	First
	Latest
	Count // of Var's events, or with a Field of those where it is not null
	WholeSum
	FloatSum
	Least
	Greatest
	LatestEvent
	Events
	Distinct // the first event with each value of Field
	Seen     // Var has an event
	TypeLatest
	TypeSeen
)

// controlSlot ties a lane, counter or flag to the nodes of the pattern that it serves.
type controlSlot struct {
	slot *Slot
	node ir.Pattern
	step *ir.Step // of Came
	lane *Lane
}

// IsList reports whether the slot refers to stored events of Var's type.
func (s *Slot) IsList() bool {
	return s.Kind == Blockers || s.Kind == LatestEvent || s.Kind == Events || s.Kind == Distinct
}

func (f *Family) slot(key slotKey) *Slot {
	if f.slots[key] == nil {
		f.slots[key] = &Slot{slotKey: key, Decides: key.Kind < FirstSeen}
		f.Slots = append(f.Slots, f.slots[key])
	}
	return f.slots[key]
}

// planUpdates gives each step the slots that any of its queries needs it to fill.
func (f *Family) planUpdates() {
	for _, s := range f.Steps {
		s.Leaf = !slices.ContainsFunc(f.In(s.Owners), func(m *Member) bool { return !slices.Contains(m.Passing, s.Var) })
	}
	for _, m := range f.Members {
		for _, s := range m.steps() {
			for _, slot := range m.Slots {
				if !s.Leaf && slot.follows(s) && !slices.Contains(s.Updates, slot) {
					s.Updates = append(s.Updates, slot)
				}
			}
		}
	}
	for _, s := range f.Steps {
		slices.SortStableFunc(s.Updates, func(a, b *Slot) int { return cmp.Compare(a.Kind, b.Kind) })
	}
}

func (s *Slot) follows(step *Step) bool {
	if s.Kind == TypeLatest || s.Kind == TypeSeen {
		return s.Event == step.Var.Event
	}
	return s.Kind >= Previous && s.Var == step.Var
}

func (m *Member) steps() []*Step {
	var steps []*Step
	for _, n := range m.path {
		steps = append(steps, n.steps...)
	}
	return steps
}

// Size returns the bytes that a slot takes on a 64-bit machine, and its alignment.
func (f *Family) Size(s *Slot) (size, align int) {
	const word = 8
	switch s.Kind {
	case Position:
		if len(f.Steps) < 1<<7 {
			return 1, 1
		}
		return 4, 4
	case Counter:
		if f.Strategy == Queue {
			return word, word // it holds a difference of running totals
		}
		return 4, 4
	case Came, Spent, Blocked, Unfolded, HadPrevious, Seen, TypeSeen:
		return 1, 1
	case Blockers, LatestEvent, Events, Distinct:
		return 4, 4
	case FirstSeen, Count, WholeSum:
		return word, word
	case FloatSum:
		return 2 * word, word
	}
	return fieldSize(s.Field.Type, s.Nullable())
}

// Nullable reports whether a slot that holds a field's value holds a flag for null too.
func (s *Slot) Nullable() bool { return s.Field.Optional || s.Kind == Least || s.Kind == Greatest }

func fieldSize(t ir.Type, nullable bool) (size, align int) {
	size, align = 8, 8
	switch {
	case t.List:
		return 24, 8
	case t.Kind == ir.IP, t.Kind == ir.Time && t.Unit == 0:
		size = 24
	case t.Kind == ir.Go:
		size, align = t.Go.Size, t.Go.Align
	case t.Kind == ir.String:
		size = 16
	case t.Kind == ir.Bool:
		size, align = 1, 1
	}
	if nullable {
		size += align
	}
	return size, align
}

// Layout returns the slots that a thread stores, ordered so that they need no padding.
func (f *Family) Layout() []*Slot {
	slots := slices.DeleteFunc(slices.Clone(f.Slots), func(s *Slot) bool {
		return s == f.Root.Slot && f.Strategy <= Queue // there, a run's place is where it stands
	})
	slices.SortStableFunc(slots, func(a, b *Slot) int {
		_, x := f.Size(a)
		_, y := f.Size(b)
		return y - x
	})
	return slots
}

// SetWords is the length of the bit set that says which queries a thread serves, or 0 for none.
func (f *Family) SetWords() int {
	if len(f.Members) == 1 && f.Strategy != Threads || f.Strategy == Instant {
		return 0
	}
	return (len(f.Members) + 63) / 64
}

// RunBytes is the size of a run with one thread, less any events that it has stored.
func (f *Family) RunBytes() int {
	const links, threadLinks = 32, 16
	if f.Strategy == Instant {
		return 0
	}
	bytes := 8 * f.SetWords()
	for _, s := range f.Layout() {
		size, _ := f.Size(s)
		bytes += size
	}
	if f.Strategy == Threads {
		bytes += threadLinks
	}
	return links + (bytes+7)/8*8
}
