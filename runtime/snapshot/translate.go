package snapshot

// The queries that shared a table in the snapshot need not be those that share one now. So each
// thread is translated for each of its queries, and those that land at one place share it again.
// Most threads land where an earlier one did, so the latest routes are remembered.

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/runtime/outline"
)

// feed takes threads from a saved table to a current one.
type feed struct {
	from    *savedTable
	to      *target
	users   []translation
	spent   []spentFlag
	opening bool // no thread of the run at hand has landed yet
	alive   []byte
	met     []byte   // the users that the run at hand has had a thread for
	routes  [8]route // by place
}

// translation is the part of a feed that serves one query.
type translation struct {
	from, to int // its bits
	old, now *User
	facts    []factPair
	edited   *editedUser
	patches  []patch
}

// factPair has either an old fact, which is taken as it is, or a derivation.
type factPair struct {
	old, now *Fact
	derived  *derivation
}

// value returns the bytes of a pair in a thread, or nil if the slot stays zero.
func (l *loader) value(pair factPair, saved *savedThread) []byte {
	switch {
	case pair.old != nil:
		return saved.values[pair.old.Slot]
	case pair.derived != nil:
		return l.derive(pair.derived, saved)
	}
	return nil
}

func (t *savedTable) storeOf(pair factPair) *savedStore {
	if pair.derived != nil {
		return pair.derived.store
	}
	return t.stores[pair.old.Slot]
}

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

	edited  *editedUser // any of its users that is
	patches []patch
}

// roleFact marks the nodes of a runtime.Graph. A thread that lacks it is a runtime.NodeRestored.
const roleFact = "role"

// isFlag reports whether a fact is one that a matcher may have no need of. It is then false.
func isFlag(name string) bool {
	return strings.HasPrefix(name, "spent ") || strings.HasPrefix(name, "blocked ")
}

// steers reports whether a fact follows from the pattern alone, so that no edit that keeps runs can change it.
func (f *Fact) steers() bool {
	return f.Places != nil || f.Most != 0 || isFlag(f.Name) || f.Name == roleFact
}

func factNamed(facts []Fact, name string) *Fact {
	if i := slices.IndexFunc(facts, func(f Fact) bool { return f.Name == name }); i >= 0 {
		return &facts[i]
	}
	return nil
}

// translate adds a user to a feed.
func (l *loader) translate(f *feed, from, to int) {
	tr := translation{from: from, to: to, old: &f.from.users[from], now: &f.to.Users[to]}
	implied := 0
	if f.from.edited != nil && f.from.edited[from] != nil {
		tr.edited = f.from.edited[from]
		implied = len(tr.edited.key)
		l.translateEdited(f, &tr)
	}
	// Further parts are passed over: the first release added them to the keys of queries of one step.
	if f.from.keyParts+implied < len(f.to.Key) {
		l.fail("a key has the wrong number of parts")
	}
	for i := range tr.now.Facts {
		switch now, old := &tr.now.Facts[i], factNamed(tr.old.Facts, tr.now.Facts[i].Name); {
		case tr.edited != nil && !now.steers():
		case old != nil:
			tr.facts = append(tr.facts, factPair{old: old, now: now})
		case !isFlag(now.Name) && now.Name != roleFact:
			l.fillFromKey(f, &tr, now)
		}
	}
	if factNamed(tr.old.Facts, roleFact) != nil && factNamed(tr.now.Facts, roleFact) == nil {
		l.fail("the runs of " + l.matcher.Queries[tr.now.Query].Name + " are a graph, and this matcher keeps them as threads")
	}
	for _, fact := range tr.old.Facts {
		if isFlag(fact.Name) && factNamed(tr.now.Facts, fact.Name) == nil {
			f.spent = append(f.spent, spentFlag{fact.Slot, from})
		}
	}
	f.users = append(f.users, tr)
}

// translateEdited goes by the outlines, since a fact's name may now have another meaning.
func (l *loader) translateEdited(f *feed, tr *translation) {
	for _, fill := range tr.edited.move.Values {
		now, d := factNamed(tr.now.Facts, fill.To.Fact), l.derivation(f.from, tr.old, fill)
		switch list := f.to.lists[now.Slot]; {
		case list != nil && fill.To.Kind == outline.Latest:
			tr.patches = append(tr.patches, patch{d, list, now.Slot, slices.Index(list.Store.self().fields, storedName(fill.To))})
		case fill.To.Kind == outline.Age:
			tr.facts = append(tr.facts, factPair{old: tr.edited.age, now: now})
		default:
			tr.facts = append(tr.facts, factPair{now: now, derived: d})
		}
	}
}

// fillFromKey supplies a fact that an unchanged query has come to need. That happens when its key is
// passed on with its matches, as to a new query that reads them.
func (l *loader) fillFromKey(f *feed, tr *translation, now *Fact) {
	q := l.matcher.Queries[tr.now.Query]
	fill, found := l.outline(q).FromKey(tr.now.Part, now.Name)
	if !found || f.to.lists[now.Slot] != nil || now.steers() {
		l.fail("it lacks " + now.Name + " of " + q.Name)
	} else if fill.To != nil {
		tr.facts = append(tr.facts, factPair{now: now, derived: l.derivation(f.from, tr.old, fill)})
	}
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
func (l *loader) route(f *feed, saved *savedThread) *route {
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
		return r
	}
	r.place, r.alive, r.landings = saved.Place, append(r.alive[:0], alive...), r.landings[:0]
	for i := range f.users {
		tr := &f.users[i]
		if !has(alive, tr.from) {
			continue
		}
		at := r.landingAt(l.place(saved.Place, tr.old.Places, tr.now.Places), f.to.Table)
		if len(at.alive) > 0 {
			at.alive[tr.to/64] |= 1 << (tr.to % 64)
		}
		for _, pair := range tr.facts {
			at.facts[pair.now.Slot] = pair
		}
		at.edited, at.patches = cmp.Or(at.edited, tr.edited), append(at.patches, tr.patches...)
	}
	return r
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
	at.place, at.edited, at.patches = place, nil, at.patches[:0]
	clear(at.alive)
	clear(at.facts)
	return at
}
