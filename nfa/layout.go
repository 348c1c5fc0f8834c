package nfa

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Size returns the bytes that a slot takes on a 64-bit machine, and its alignment.
func (f *Family) Size(s *Slot) (size, align int) {
	const word = 8
	switch s.Content() {
	case Flag:
		return 1, 1
	case PlaceID:
		if len(f.Steps) < 1<<7 {
			return 1, 1
		}
		return 4, 4
	case Whole:
		if s.Kind == Role {
			return 1, 1
		}
		if s.Kind == Counter && f.Stages == nil { // in a stage it holds a difference of running totals
			return 4, 4
		}
		return word, word
	case EventList:
		return 4, 4
	case Accumulated:
		if words := s.Accumulator.Info().Words; words > 0 {
			return words * word, word
		}
		return fieldSize(s.Field.Type, true)
	case FieldValue:
		return fieldSize(s.Field.Type, s.Field.Optional)
	}
	panic("nfa: a slot has no size")
}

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
		return s == f.Root.Slot && !f.Strategy.StoresPlace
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
	if len(f.Members) == 1 && !f.Strategy.Splits || !f.Strategy.HasRuns {
		return 0
	}
	return (len(f.Members) + 63) / 64
}

// RunBytes is the size of a run with one thread, less any events that it has stored.
func (f *Family) RunBytes() int {
	const links, threadLinks = 32, 16
	if !f.Strategy.HasRuns {
		return 0
	}
	bytes := 8 * f.SetWords()
	for _, s := range f.Layout() {
		size, _ := f.Size(s)
		bytes += size
	}
	if f.Strategy.Splits {
		bytes += threadLinks
	}
	return links + (bytes+7)/8*8
}
