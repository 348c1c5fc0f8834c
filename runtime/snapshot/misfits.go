package snapshot

// A query's strategy rests on what its conditions rule out, and runs from before an edit need not have kept
// to that. A trial looks for the two kinds of run that a faster strategy would get wrong. One has several
// threads where there is room for one. The other breaks a queue, in which the runs of a key lie in stages by
// age, and those in a loop hold ever shorter suffixes of the same events.

import (
	"bytes"
	"slices"

	"github.com/cepgen/cepgen/runtime/outline"
)

// checkThreads is told of each thread of a feed, with the users that it is alive for.
func (f *feed) checkThreads(saved *savedThread, alive []byte) {
	if saved.First {
		f.met = append(f.met[:0], alive...)
		return
	}
	for _, tr := range f.users {
		if u := tr.edited; u != nil && u.Now.Strategy != outline.Graph && has(alive, tr.from) && has(f.met, tr.from) {
			u.loss = outline.Forked
		}
	}
	for i := range alive {
		f.met[i] |= alive[i]
	}
}

// queueCheck follows the runs that a queue is given, which come in order of age.
type queueCheck struct {
	totals []total
	latest map[string]*queued // by key
	broken bool
}

// total is a value that a queue keeps once for all the runs at a place.
type total struct {
	*outline.Value
	place, slot int
}

// queued is how far the latest run of a key has come.
type queued struct {
	place  int
	rounds int64
	totals []heldValue // of the latest run in that stage that has each
}

type heldValue struct {
	bytes []byte
	store *savedStore
}

// mayBreakQueue reports whether a feed's runs need checking. Those that one queue has held need none.
func (f *feed) mayBreakQueue() bool {
	return f.to.Order != nil && (f.to.merges || slices.ContainsFunc(f.users, func(tr translation) bool {
		return tr.edited != nil && (tr.edited.Old.Strategy != outline.Queue || tr.edited.move.Merges)
	}))
}

func (l *loader) newQueueCheck(t *target) *queueCheck {
	c := &queueCheck{latest: map[string]*queued{}}
	for _, u := range t.Users {
		for _, part := range l.outline(l.matcher.Queries[u.Query]).Parts {
			for _, v := range part.Values {
				if v.Loop == 0 {
					continue
				}
				place := u.Places[slices.IndexFunc(u.Places, func(p Place) bool { return p.Node == v.Loop })]
				if found := (total{v, place.Value, factNamed(u.Facts, v.Fact).Slot}); !slices.ContainsFunc(c.totals, found.same) {
					c.totals = append(c.totals, found)
				}
			}
		}
	}
	return c
}

func (t total) same(other total) bool { return t.place == other.place && t.slot == other.slot }

// checkQueue is told of each run of a queue.
func (l *loader) checkQueue(f *feed, saved *savedThread, at *landing) {
	c, rounds := f.to.check, l.rounds(f.to, saved, at)
	if rounds > 0 {
		rounds = min(rounds, at.facts[f.to.Order[at.place]].now.Most)
	}
	key := l.at(l.keyOf(at.edited, saved)).skip(len(f.to.Key))
	older := c.latest[string(key)]
	if older == nil {
		older = &queued{at.place, rounds, make([]heldValue, len(c.totals))}
		c.latest[string(key)] = older
	}
	c.broken = c.broken || at.place > older.place || at.place == older.place && rounds > older.rounds
	if most := f.to.mostRounds[at.place]; at.place != older.place || most > 0 && older.rounds >= most { // it has left the loop
		clear(older.totals)
	}
	older.place, older.rounds = at.place, rounds
	for i, t := range c.totals {
		pair := at.facts[t.slot]
		if t.place != at.place || pair.now == nil {
			continue
		}
		held := heldValue{l.value(pair, saved), f.from.storeOf(pair)}
		c.broken = c.broken || older.totals[i].bytes != nil && !l.covers(t.Value, older.totals[i], held)
		older.totals[i] = held
	}
}

// covers reports whether a younger run's value could be that of a suffix of an older one's events.
func (l *loader) covers(v *outline.Value, older, younger heldValue) bool {
	switch {
	case v.Kind == outline.Count:
		return younger.bytes == nil || l.at(older.bytes).integer() >= l.at(younger.bytes).integer()
	case v.Kind == outline.Min || v.Kind == outline.Max:
		return !l.beats(v.Kind, younger.bytes, older.bytes)
	case v.Kind == outline.Latest:
		return bytes.Equal(older.bytes, younger.bytes)
	case older.store == nil || younger.store != older.store:
		return false
	}
	all, some := l.savedList(older.store, older.bytes), l.savedList(younger.store, younger.bytes)
	if v.Kind == outline.Distinct && all.cell != some.cell {
		field, seen := fieldIndex(all.fields, storedName(v)), map[string]bool{}
		if field < 0 {
			return false
		}
		for _, value := range l.fieldValues(all, field) {
			seen[l.distinctForm(value)] = true
		}
		return !slices.ContainsFunc(l.fieldValues(some, field), func(value []byte) bool { return !seen[l.distinctForm(value)] })
	}
	for n := some.length; n > 0 && all.cell != some.cell; n-- {
		if all.eventOf.get(all.cell) != some.eventOf.get(some.cell) {
			return false
		}
		all.cell, some.cell = all.rests.get(all.cell), some.rests.get(some.cell)
	}
	return all.length >= some.length
}

// blame refuses the rewritten queries of a broken queue. If it has none, an earlier edit has left runs
// that only now come into a queue, and all its queries are refused.
func (l *loader) blame(t *target) {
	var queries, rewritten []int // in the snapshot
	for old, now := range l.kept {
		if slices.ContainsFunc(t.Users, func(u User) bool { return u.Query == now }) {
			queries = append(queries, old)
			if e := l.edits[old]; e != nil && e.rewritten && e.open && e.fills("runs") {
				rewritten = append(rewritten, old)
			}
		}
	}
	if rewritten != nil {
		queries = rewritten
	}
	for _, q := range queries {
		l.edits[q] = &edit{name: l.saved.queries[q].Name, open: true, loss: outline.Overtaken}
	}
}

// leavesGeneral reports whether a query was built with --general, and so may have misfits, but no longer is.
func (l *loader) leavesGeneral(old, now Query) bool {
	return old.Outline != now.Outline && l.outline(old).Strategy == outline.General && l.outline(now).Strategy != outline.General
}
