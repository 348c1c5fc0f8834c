package snapshot

// Threads go into the matcher as they are read, since a table is saved in order of age. They wait to be
// sorted in two cases, both after a change of sharing or strategy. A table whose queries come from
// several saved ones takes its threads at the end. And a queue that is given a run of several threads
// takes those with that start together.

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"

	"github.com/cepgen/cepgen/runtime"
)

type part struct {
	query int
	name  string
}

// target is a table of the matcher.
type target struct {
	*Table
	lists   []*List // by slot; nil where it is no list
	unfound int     // users that keep their runs, but that no saved table has had yet
	merges  bool    // it may have more than one feed
	mixed   bool    // its arrivals need sorting
	waiting []arrival
	check   *queueCheck // on a trial, if it needs one
}

// targetUser is one of a target's Users.
type targetUser struct {
	*target
	user int
}

// arrival is a thread for some queries of a target.
type arrival struct {
	Thread
	feed    *feed
	saved   *savedThread
	landing int
	rounds  int64
	age     int64
}

func (l *loader) loadTables() {
	targets, wanted, kept := make([]target, len(l.matcher.Tables)), map[part][]targetUser{}, l.keptQueries()
	edits := map[int]*edit{} // by the matcher's queries
	for old, e := range l.edits {
		if e != nil {
			edits[l.kept[old]] = e
		}
	}
	for i := range targets {
		t := &targets[i]
		t.Table = &l.matcher.Tables[i]
		t.lists = listsOf(t.Table)
		for j, u := range t.Users {
			if p := (part{u.Query, u.Part}); kept[u.Query] && (edits[u.Query] == nil || edits[u.Query].fills(u.Part)) {
				wanted[p], t.unfound = append(wanted[p], targetUser{t, j}), t.unfound+1
			}
		}
	}
	l.each(func() {
		var from *savedTable
		if l.record(func() { from = l.table(len(l.saved.queries), l.stores) }) {
			from.edited = l.editedUsers(from)
			l.loadThreads(from, l.feeds(from, wanted))
		}
	})
	for i := range targets {
		if l.admit(&targets[i]); targets[i].check != nil && targets[i].check.broken {
			l.blame(&targets[i])
		}
	}
}

// feeds finds where a saved table's users go, and strikes them off the wanted ones.
func (l *loader) feeds(from *savedTable, wanted map[part][]targetUser) (feeds []*feed) {
	byTarget := map[*target]*feed{}
	for i, u := range from.users {
		now, kept := l.kept[u.Query]
		if !kept {
			continue
		}
		if from.edited != nil && from.edited[i] != nil {
			if !from.edited[i].carries() {
				continue
			}
			u.Part = from.edited[i].move.To.Name
		}
		for _, to := range wanted[part{now, u.Part}] {
			f := byTarget[to.target]
			if f == nil {
				f = &feed{from: from, to: to.target}
				byTarget[to.target], feeds = f, append(feeds, f)
			}
			l.translate(f, i, to.user)
			to.unfound--
		}
		delete(wanted, part{now, u.Part})
	}
	for _, f := range feeds {
		slices.SortFunc(f.users, func(a, b translation) int { return cmp.Compare(a.to, b.to) })
		f.to.mixed = f.to.mixed || f.to.merges
		f.to.merges = f.to.merges || f.to.unfound > 0
		if l.trial && l.edits != nil && f.to.check == nil && f.mayBreakQueue() {
			f.to.check = l.newQueueCheck(f.to)
		}
	}
	return feeds
}

func (l *loader) loadThreads(from *savedTable, feeds []*feed) {
	if l.threadGroup == nil {
		l.threadGroup = make([]savedThread, runtime.FetchAhead)
	}
	group, slots := l.threadGroup, len(from.stores)
	for i := range group {
		group[i].values = slices.Grow(group[i].values[:0], slots)[:slots]
	}
	var last *savedThread // of the group before, with its own copy of the key
	for n, ended := 0, false; !ended && l.record(func() { n, ended = l.threads(from, group, last) }) && n > 0; {
		for i := 0; i < n && from.edited != nil; i++ {
			l.sift(from, &group[i])
		}
		for _, f := range feeds {
			l.fetchKeys(f, group[:n])
			for i := range n {
				l.deliver(f, &group[i])
			}
		}
		if last == nil {
			last = new(savedThread)
		}
		last.Start, last.key = group[n-1].Start, append(last.key[:0], group[n-1].key...)
	}
}

// cachedKeys is about the most that stay in the cache.
const cachedKeys = 1 << 15

// fetchKeys has the waits for memory of some threads overlap.
func (l *loader) fetchKeys(f *feed, threads []savedThread) {
	t := f.to
	if t.keys.len == nil || t.keys.len() < cachedKeys || l.trial || t.merges || f.from.edited != nil {
		return
	}
	for i := range threads {
		l.setKey(t, threads[i].key)
		l.ahead.Expect(t.keys.layout, t.keys.hash())
	}
	l.ahead.Fetch()
}

func (l *loader) setKey(t *target, parts []byte) {
	key := l.at(parts)
	for _, part := range t.Key {
		key.into(part)
	}
}

// deliver adds a thread to a feed's target, or has it wait.
func (l *loader) deliver(f *feed, saved *savedThread) {
	if *l.err != nil {
		return
	}
	t := f.to
	if len(t.waiting) > 0 && !t.merges && t.waiting[0].Start != saved.Start {
		l.admit(t)
	}
	t.mixed = t.mixed || !saved.alone && t.Order != nil
	f.opening = f.opening || saved.First
	route := l.route(f, saved)
	if l.trial && f.from.edited != nil && !t.Threads {
		f.checkThreads(saved, route.alive)
	}
	landings := route.landings
	waits := t.merges || t.mixed && (!saved.alone || len(t.waiting) > 0)
	if waits && len(landings) > 0 {
		saved = saved.clone()
	}
	for i := range landings {
		thread := Thread{saved.Start, landings[i].place, saved.Rank, f.opening || !t.Threads}
		if f.opening = false; waits {
			t.waiting = append(t.waiting, arrival{thread, f, saved, i, l.rounds(t, saved, &landings[i]), l.age(saved, &landings[i])})
		} else {
			l.add(f, saved, &landings[i], thread)
		}
	}
}

func (s *savedThread) clone() *savedThread {
	c := &savedThread{s.Thread, s.alone, bytes.Clone(s.key), bytes.Clone(s.alive), slices.Clone(s.values)}
	for i, value := range c.values {
		c.values[i] = bytes.Clone(value)
	}
	return c
}

// rounds returns how often a thread has been round the loop of its stage in a queue.
func (l *loader) rounds(t *target, saved *savedThread, at *landing) int64 {
	if slot, counts := t.Order[at.place]; counts && at.facts[slot].old != nil {
		return l.at(saved.values[at.facts[slot].old.Slot]).integer()
	}
	return 0
}

// admit adds the threads that wait, in order of age. In a queue, of two with one start, the one that
// has come further is the older.
func (l *loader) admit(t *target) {
	if t.mixed {
		older := func(a, b arrival) int {
			if t.Order == nil {
				return cmp.Compare(a.Start, b.Start)
			}
			return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.Place, a.Place), cmp.Compare(b.rounds, a.rounds))
		}
		slices.SortStableFunc(t.waiting, older)
		for from, to := 0, 1; to <= len(t.waiting); to++ {
			if to == len(t.waiting) || older(t.waiting[from], t.waiting[to]) != 0 {
				mergeByAge(t.waiting[from:to])
				from = to
			}
		}
	}
	for _, a := range t.waiting {
		if landings := l.route(a.feed, a.saved).landings; *l.err == nil {
			l.add(a.feed, a.saved, &landings[a.landing], a.Thread)
		}
	}
	t.waiting = nil
}

// add sets the variables of a feed's target to a thread, and adds that.
func (l *loader) add(f *feed, saved *savedThread, at *landing, thread Thread) {
	t := f.to
	t.Clear()
	l.setKey(t, l.keyOf(at.edited, saved))
	copy(t.Alive, at.alive)
	for i, fact := range at.facts {
		if t.lists[i] != nil {
			continue
		}
		if value := l.value(fact, saved); value != nil {
			l.fact(l.at(value), fact, t.Slots[i])
		}
	}
	for i, list := range t.lists { // these come last, since one may set a count
		if list == nil {
			continue
		}
		if value := l.value(at.facts[i], saved); value != nil {
			l.list(l.at(value), f.from.storeOf(at.facts[i]), *list)
		}
	}
	for _, p := range at.patches {
		l.apply(p, saved, at.facts[p.into].now == nil)
	}
	if t.check != nil && *l.err == nil {
		l.checkQueue(f, saved, at)
	}
	if !l.trial && *l.err == nil {
		t.Add(thread)
	}
}

func (l *loader) fact(d *decoder, f factPair, slot any) {
	switch {
	case f.now.Places != nil:
		reflect.ValueOf(slot).Elem().SetUint(uint64(l.place(int(d.integer()), f.old.Places, f.now.Places)))
	case f.now.Most != 0:
		reflect.ValueOf(slot).Elem().SetInt(min(d.integer(), f.now.Most))
	default:
		d.into(slot)
	}
}
