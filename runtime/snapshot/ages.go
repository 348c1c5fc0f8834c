package snapshot

// A count window ends a key's runs from the oldest on, so those with one start must be in order of the
// events since their first. Sorting by that would also reorder the runs of different keys, which decides
// the order of their timeouts. So the saved tables are merged: each keeps its order, and gives up its
// next run once no other holds an older one of that key.

import "slices"

// ageFact is held under a count window.
const ageFact = "events since the first"

// age returns a thread's ageFact, or 0.
func (l *loader) age(saved *savedThread, at *landing) int64 {
	for _, fact := range at.facts {
		if fact.old != nil && fact.old.Name == ageFact {
			return l.at(saved.values[fact.old.Slot]).integer()
		}
	}
	return 0
}

// mergeByAge orders arrivals that nothing else tells apart. Those of one feed stand together.
func mergeByAge(tied []arrival) {
	if tied[0].feed == tied[len(tied)-1].feed || !slices.ContainsFunc(tied, func(a arrival) bool { return a.age > 0 }) {
		return
	}
	var feeds [][]arrival
	ages := map[string][]int64{} // of each key's runs that are left, the oldest last
	for i, a := range tied {
		if i == 0 || a.feed != tied[i-1].feed {
			feeds = append(feeds, nil)
		}
		if feeds[len(feeds)-1] = append(feeds[len(feeds)-1], a); a.First {
			ages[string(a.saved.key)] = append(ages[string(a.saved.key)], a.age)
		}
	}
	for _, left := range ages {
		slices.Sort(left)
	}
	take := func(a *arrival) bool {
		left := ages[string(a.saved.key)]
		if a.First && a.age == left[len(left)-1] {
			ages[string(a.saved.key)] = left[:len(left)-1]
			return true
		}
		return !a.First
	}
	for merged, before := 0, -1; merged > before; { // it stalls only once all are merged, or on tables out of order
		before = merged
		for i := range feeds {
			for ; len(feeds[i]) > 0 && take(&feeds[i][0]); feeds[i] = feeds[i][1:] {
				tied[merged] = feeds[i][0]
				merged++
			}
		}
		if merged == before {
			copy(tied[merged:], slices.Concat(feeds...))
		}
	}
}
