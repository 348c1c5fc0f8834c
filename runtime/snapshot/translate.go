package snapshot

// The queries that shared a table in the snapshot need not be those that share one now. So each
// thread is translated for each of its queries, and those that land at one place share it again.
// Most threads land where an earlier one did, so the latest routes are remembered.

import (
	"bytes"
	"slices"
	"strings"
)

// feed takes threads from a saved table to a current one.
type feed struct {
	from    *savedTable
	to      *target
	users   []translation
	spent   []spentFlag
	opening bool // no thread of the run at hand has landed yet
	alive   []byte
	routes  [8]route // by place
}

// translation is the part of a feed that serves one query.
type translation struct {
	from, to int // its bits
	old, now *User
	facts    []factPair
}

type factPair struct{ old, now *Fact }

// spentFlag is an old slot that, if set, marks a copy which could never have matched for a user.
type spentFlag struct{ slot, user int }

// route says where the threads land that are at one place for one set of users.
type route struct {
	place    int
	alive    []byte
	landings []landing
}

// landing is a thread of the current table.
type landing struct {
	place int
	alive []uint64
	facts []factPair // by slot
}

// roleFact marks the nodes of a runtime.Graph. A thread that lacks it is a runtime.NodeRestored.
const roleFact = "role"

// isFlag reports whether a fact is one that a matcher may have no need of. It is then false.
func isFlag(name string) bool {
	return strings.HasPrefix(name, "spent ") || strings.HasPrefix(name, "blocked ")
}

// translate adds a user to a feed.
func (l *loader) translate(f *feed, from, to int) {
	tr := translation{from: from, to: to, old: &f.from.users[from], now: &f.to.Users[to]}
	named := func(facts []Fact, name string) int {
		return slices.IndexFunc(facts, func(f Fact) bool { return f.Name == name })
	}
	for i, fact := range tr.now.Facts {
		if j := named(tr.old.Facts, fact.Name); j >= 0 {
			tr.facts = append(tr.facts, factPair{&tr.old.Facts[j], &tr.now.Facts[i]})
		} else if !isFlag(fact.Name) && fact.Name != roleFact {
			l.fail("it lacks " + fact.Name + " of " + l.matcher.Queries[tr.now.Query].Name)
		}
	}
	if named(tr.old.Facts, roleFact) >= 0 && named(tr.now.Facts, roleFact) < 0 {
		l.fail("the runs of " + l.matcher.Queries[tr.now.Query].Name + " are a graph, and this matcher keeps them as threads")
	}
	for _, fact := range tr.old.Facts {
		if isFlag(fact.Name) && named(tr.now.Facts, fact.Name) < 0 {
			f.spent = append(f.spent, spentFlag{fact.Slot, from})
		}
	}
	f.users = append(f.users, tr)
}

func (l *loader) place(value int, old, now []Place) int {
	if len(now) == 0 {
		return 0
	}
	if i := slices.IndexFunc(old, func(p Place) bool { return p.Value == value }); i >= 0 {
		if j := slices.IndexFunc(now, func(p Place) bool { return p.Node == old[i].Node }); j >= 0 {
			return now[j].Value
		}
	}
	l.fail("a thread is at no place in its pattern")
	return now[0].Value
}

// route returns where a thread lands. That is good until the next call.
func (l *loader) route(f *feed, saved *savedThread) []landing {
	alive := saved.alive
	if len(f.spent) > 0 {
		f.alive = append(f.alive[:0], alive...)
		alive = f.alive
		for _, flag := range f.spent {
			if l.at(saved.values[flag.slot]).peek(tagTrue) {
				alive[flag.user/8] &^= 1 << (flag.user % 8)
			}
		}
	}
	r := &f.routes[saved.Place%len(f.routes)]
	if r.place == saved.Place && bytes.Equal(r.alive, alive) {
		return r.landings
	}
	r.place, r.alive, r.landings = saved.Place, append(r.alive[:0], alive...), r.landings[:0]
	for i := range f.users {
		tr := &f.users[i]
		if alive[tr.from/8]>>(tr.from%8)&1 == 0 {
			continue
		}
		at := r.landingAt(l.place(saved.Place, tr.old.Places, tr.now.Places), f.to.Table)
		if len(at.alive) > 0 {
			at.alive[tr.to/64] |= 1 << (tr.to % 64)
		}
		for _, pair := range tr.facts {
			at.facts[pair.now.Slot] = pair
		}
	}
	return r.landings
}

// landingAt finds or adds one, in the storage of an earlier route if there is any.
func (r *route) landingAt(place int, t *Table) *landing {
	for i := range r.landings {
		if r.landings[i].place == place {
			return &r.landings[i]
		}
	}
	r.landings = slices.Grow(r.landings, 1)[:len(r.landings)+1]
	at := &r.landings[len(r.landings)-1]
	if at.facts == nil {
		at.alive, at.facts = make([]uint64, len(t.Alive)), make([]factPair, len(t.Slots))
	}
	at.place = place
	clear(at.alive)
	clear(at.facts)
	return at
}
