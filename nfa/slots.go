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
	// Count, on a Distinct list in a loop of a queue, counts the values among those events, which may repeat.
	Count *Slot
}

type slotKey struct {
	Kind    SlotKind
	Var     *ir.Var
	Event   *ir.Event // of the kinds that follow a type, not a variable
	Field   *ir.Field
	Ordinal int

	Accumulator ir.Accumulator // of Running
}

// SlotKind is what a slot holds.
type SlotKind uint8

const (
	Position  SlotKind = iota // the place of a region
	Counter                   // rounds of a repetition
	Came                      // a step that a term waits for has come
	Spent                     // a copy no longer waits for a step
	Blocked                   // a negated event has come
	Blockers                  // the negated events that have come
	FirstSeen                 // the key's count of events at the run's start
	Role                      // in a graph: whether the node is a thread or an event
	Unfolded                  // in a queue: the run's aggregates cover only its share of the events
	Suffix                    // in a queue: the Length of a Distinct slot
	Values                    // in a queue: the Count of a Distinct slot

	Previous    // Field of the Event before Var's latest
	HadPrevious // there was one
	First
	Latest
	Running // an Accumulator over Field, or over Var's events
	LatestEvent
	Events
	Distinct // the first event with each value of Field
	Seen     // Var has an event
	TypeLatest
	TypeSeen
)

// Content is the sort of value in a slot.
type Content uint8

const (
	Flag Content = iota
	PlaceID
	Whole
	FieldValue
	EventList
	Accumulated
)

// InLoop is how a queue keeps a slot up to date for all the runs that repeat one step.
type InLoop uint8

const (
	Impossible InLoop = iota // the family cannot be a queue
	OnEntry                  // it is set as a run enters the loop
	Shared                   // the key holds it for all
	Subtracted               // the key holds a running total, and each run its value on entry
	Folded                   // each run holds its share of the events, and shares are merged
)

// slotInfo is what a kind of slot can do.
type slotInfo struct {
	word    string // in explain and in generated code
	content Content
	control bool // it steers the thread, so threads that differ in it cannot be merged
	// phase, if not 0, says that steps update it, and in which order: a slot comes before any that it reads.
	phase  int
	ofType bool // every step of its Event updates it, and not only those of its Var
	inLoop InLoop
	merges bool // a graph can add what one event alone puts there to a thread
}

var slotKinds = [...]slotInfo{
	Position:    {word: "operand", content: PlaceID, control: true},
	Counter:     {word: "rounds", content: Whole, control: true, inLoop: Subtracted},
	Came:        {word: "came", control: true},
	Spent:       {word: "spent", control: true},
	Blocked:     {word: "blocked", control: true},
	Blockers:    {word: "blockers", content: EventList, control: true},
	FirstSeen:   {word: "firstSeen", content: Whole},
	Role:        {word: "role", content: Whole},
	Unfolded:    {word: "unfolded"},
	Suffix:      {word: "suffix", content: Whole},
	Values:      {word: "values", content: Whole},
	Previous:    {word: "previous", content: FieldValue, phase: 1},
	HadPrevious: {word: "hadPrevious", phase: 2},
	First:       {word: "first", content: FieldValue, phase: 3, inLoop: OnEntry, merges: true},
	Latest:      {content: FieldValue, phase: 4, inLoop: Shared, merges: true},
	Running:     {content: Accumulated, phase: 5, merges: true},
	LatestEvent: {word: "event", content: EventList, phase: 6, merges: true},
	Events:      {word: "events", content: EventList, phase: 7, inLoop: Shared, merges: true},
	Distinct:    {word: "distinct", content: EventList, phase: 8, inLoop: Shared},
	Seen:        {word: "seen", phase: 9, inLoop: OnEntry, merges: true},
	TypeLatest:  {word: "latest", content: FieldValue, phase: 10, ofType: true},
	TypeSeen:    {word: "seen", phase: 11, ofType: true},
}

// Word names the slot's kind.
func (s *Slot) Word() string {
	if s.Kind == Running {
		return s.Accumulator.Info().Word
	}
	return slotKinds[s.Kind].word
}

// Content returns the sort of value in the slot.
func (s *Slot) Content() Content { return slotKinds[s.Kind].content }

// InLoop says how a queue keeps the slot.
func (s *Slot) InLoop() InLoop {
	switch {
	case s.Field != nil && (s.Field.Type.List || s.Kind == Latest && s.Field.Type.Kind == ir.Go):
		return Impossible
	case s.Kind == Distinct && (s.Field.Type.Kind == ir.Go || s.Field.Type.Kind == ir.Record): // it has no hash
		return Impossible
	case s.Kind != Running:
		return slotKinds[s.Kind].inLoop
	case s.Accumulator.Info().Subtracts:
		return Subtracted
	}
	return Folded
}

// controlSlot ties a region, counter or flag to the nodes of the pattern that it serves.
type controlSlot struct {
	slot   *Slot
	node   ir.Pattern
	step   *ir.Step // of Came
	region *Region
}

// IsList reports whether the slot refers to stored events of Var's type.
func (s *Slot) IsList() bool { return s.Content() == EventList }

func (f *Family) slot(key slotKey) *Slot {
	if f.slots[key] == nil {
		f.slots[key] = &Slot{slotKey: key, Decides: slotKinds[key.Kind].control}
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
		slices.SortStableFunc(s.Updates, func(a, b *Slot) int {
			return cmp.Or(slotKinds[a.Kind].phase-slotKinds[b.Kind].phase, cmp.Compare(a.Accumulator, b.Accumulator))
		})
	}
}

func (s *Slot) follows(step *Step) bool {
	if slotKinds[s.Kind].ofType {
		return s.Event == step.Var.Event
	}
	return slotKinds[s.Kind].phase > 0 && s.Var == step.Var
}

func (m *Member) steps() []*Step {
	var steps []*Step
	for _, n := range m.path {
		steps = append(steps, n.steps...)
	}
	return steps
}
