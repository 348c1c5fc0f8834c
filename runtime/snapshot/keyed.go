package snapshot

// These methods reach single keys of a table, for package operate. A key passes through Table.Key.

import (
	"slices"
	"strings"

	"github.com/cepgen/cepgen/runtime"
)

// Find returns the id of the key that is in t.Key, or 0.
func (t *Table) Find() uint32 { return t.keys.find() }

// Select returns the ids of the keys for which wanted holds, as each is in t.Key.
func (t *Table) Select(wanted func() bool) (ids []uint32) {
	for id := range t.keys.layout.IDs {
		if t.keys.read(id); wanted() {
			ids = append(ids, id)
		}
	}
	return ids
}

// Forget ends all that the table holds for a key.
func (t *Table) Forget(id uint32) { t.state.ForgetKey(id) }

// HoldsRuns tells a table of runs from one of what keys remember besides.
func (t *Table) HoldsRuns() bool { return t.runs != nil }

// HoldsHistory tells the table of a HISTORY clause, whose keys have only the parts of BY.
func (t *Table) HoldsHistory() bool { return strings.HasPrefix(t.Users[0].Part, "history ") }

// Stored returns the number of runs, and whether that is the same for every user and takes no search.
func (t *Table) Stored() (runs int, exact bool) {
	return *t.runs, len(t.Alive) == 0 && t.slotOf(roleFact) == nil
}

// slotOf points to the slot of a fact that all users have alike, or is nil.
func (t *Table) slotOf(fact string) any {
	facts := t.Users[0].Facts
	if i := slices.IndexFunc(facts, func(f Fact) bool { return f.Name == fact }); i >= 0 {
		return t.Slots[facts[i].Slot]
	}
	return nil
}

// EachUse visits each thread of a key, or with 0 of all keys, once for each user that it serves and for which
// isOpen holds. The thread is First if it is that user's first in its run. Of a graph it visits only the
// nodes that start runs.
func (t *Table) EachUse(id uint32, isOpen func(query int, start, eventsSince int64) bool, visit func(user int, thread Thread)) {
	role, _ := t.slotOf(roleFact).(*int8)
	age, counted := t.slotOf(ageFact).(*int64)
	if !counted {
		age = new(int64)
	}
	run, latest := 0, make([]int, len(t.Users))
	*t.only = id
	t.Each(func(thread Thread) {
		if role != nil && *role != runtime.NodeStarts && *role != runtime.NodeRestored {
			return
		}
		if thread.First {
			run++
		}
		for user := range t.Users {
			if (len(t.Alive) == 0 || t.Alive[user/64]>>(user%64)&1 != 0) && isOpen(t.Users[user].Query, thread.Start, *age) {
				thread.First, latest[user] = latest[user] != run, run
				visit(user, thread)
			}
		}
	})
	*t.only = 0
}
