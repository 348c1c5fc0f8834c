package snapshot

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

// The queries that shared a table in the snapshot need not be those that share one now. So each
// thread is translated for each of its queries, and those that land at one place share it again.

type part struct {
	query int
	name  string
}

// source is where the snapshot has one part of a query.
type source struct {
	table *savedTable
	user  int
}

// translation takes one query's threads from a saved table to a current one.
type translation struct {
	from, to int // its bits
	old, now *User
	facts    [][2]*Fact // old and new
	spent    []int      // old slots that, if set, mark a copy which could never have matched
}

// arrival is a thread for some queries of a current table.
type arrival struct {
	Thread
	table  *savedTable
	saved  *savedThread
	users  []*translation
	rounds int64
}

func (l *loader) sources() map[part]source {
	sources := map[part]source{}
	for _, t := range l.saved.tables {
		for i, u := range t.users {
			if now, kept := l.kept[u.Query]; kept {
				sources[part{now, u.Part}] = source{t, i}
			}
		}
	}
	return sources
}

// roleFact marks the nodes of a runtime.Graph. A thread that lacks it is a runtime.NodeRestored.
const roleFact = "role"

// isFlag reports whether a fact is one that a matcher may have no need of. It is then false.
func isFlag(name string) bool {
	return strings.HasPrefix(name, "spent ") || strings.HasPrefix(name, "blocked ")
}

func (l *loader) translate(from source, to int, now *User) *translation {
	tr := &translation{from: from.user, to: to, old: &from.table.users[from.user], now: now}
	named := func(facts []Fact, name string) int {
		return slices.IndexFunc(facts, func(f Fact) bool { return f.Name == name })
	}
	for i, f := range now.Facts {
		if j := named(tr.old.Facts, f.Name); j >= 0 {
			tr.facts = append(tr.facts, [2]*Fact{&tr.old.Facts[j], &now.Facts[i]})
		} else if !isFlag(f.Name) && f.Name != roleFact {
			l.fail("it lacks " + f.Name + " of " + l.matcher.Queries[now.Query].Name)
		}
	}
	if named(tr.old.Facts, roleFact) >= 0 && named(now.Facts, roleFact) < 0 {
		l.fail("the runs of " + l.matcher.Queries[now.Query].Name + " are a graph, and this matcher keeps them as threads")
	}
	for _, f := range tr.old.Facts {
		if isFlag(f.Name) && named(now.Facts, f.Name) < 0 {
			tr.spent = append(tr.spent, f.Slot)
		}
	}
	return tr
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

func (l *loader) loadTable(t *Table, sources map[part]source) {
	var tables []*savedTable
	users := map[*savedTable][]*translation{}
	for i := range t.Users {
		if from, ok := sources[part{t.Users[i].Query, t.Users[i].Part}]; ok {
			if users[from.table] == nil {
				tables = append(tables, from.table)
			}
			users[from.table] = append(users[from.table], l.translate(from, i, &t.Users[i]))
		}
	}
	var arrivals []arrival
	mixed := len(tables) > 1
	for _, from := range tables {
		// Further parts are passed over: the first release added them to the keys of queries of one step.
		if from.keyParts < len(t.Key) {
			l.fail("a key has the wrong number of parts")
		}
		arrivals = l.arrivals(arrivals, t, from, users[from])
		mixed = mixed || slices.ContainsFunc(from.threads, func(s savedThread) bool { return !s.First })
	}
	if mixed {
		l.sort(arrivals, t)
	}
	for i := 0; i < len(arrivals) && *l.err == nil; i++ {
		if l.fill(t, &arrivals[i]); !l.trial {
			t.Add(arrivals[i].Thread)
		}
	}
}

func (l *loader) arrivals(all []arrival, t *Table, from *savedTable, users []*translation) []arrival {
	first := false
	for i := range from.threads {
		saved, before := &from.threads[i], len(all)
		first = first || saved.First
		for j, tr := range users {
			if *l.err != nil || saved.alive[tr.from/8]>>(tr.from%8)&1 == 0 || l.isSpent(saved, from, tr) {
				continue
			}
			place := l.place(saved.Place, tr.old.Places, tr.now.Places)
			at := slices.IndexFunc(all[before:], func(a arrival) bool { return a.Place == place })
			if at >= 0 {
				all[before+at].users = append(all[before+at].users, tr)
				continue
			}
			all = append(all, arrival{Thread: Thread{saved.Start, place, saved.Rank, first || !t.Threads}, table: from, saved: saved, users: users[j : j+1 : j+1]})
			first = false
		}
	}
	return all
}

func (l *loader) columns(saved *savedThread, from *savedTable) [][]byte {
	d, columns := l.at(saved.values), make([][]byte, len(from.stores))
	for i := range columns {
		columns[i] = d.skip(1)
	}
	return columns
}

func (l *loader) isSpent(saved *savedThread, from *savedTable, tr *translation) bool {
	return slices.ContainsFunc(tr.spent, func(slot int) bool { return l.at(l.columns(saved, from)[slot]).peek(tagTrue) })
}

// sort puts runs from several tables in order of age. In a queue, of two with one start, the one
// that has come further is the older.
func (l *loader) sort(arrivals []arrival, t *Table) {
	for i := range arrivals {
		a := &arrivals[i]
		for _, facts := range a.users[0].facts {
			if slot, counts := t.Order[a.Place]; counts && facts[1].Slot == slot {
				l.at(l.columns(a.saved, a.table)[facts[0].Slot]).into(&a.rounds)
			}
		}
	}
	slices.SortStableFunc(arrivals, func(a, b arrival) int {
		if t.Order == nil {
			return cmp.Compare(a.Start, b.Start)
		}
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.Place, a.Place), cmp.Compare(b.rounds, a.rounds))
	})
}

// fill sets a table's variables to a thread.
func (l *loader) fill(t *Table, a *arrival) {
	t.Clear()
	key := l.at(a.saved.key)
	for _, part := range t.Key {
		key.into(part)
	}
	columns, facts := l.columns(a.saved, a.table), make([][2]*Fact, len(t.Slots))
	for _, tr := range a.users {
		if len(t.Alive) > 0 {
			t.Alive[tr.to/64] |= 1 << (tr.to % 64)
		}
		for _, pair := range tr.facts {
			facts[pair[1].Slot] = pair
		}
	}
	// Lists come last, since one may set a count.
	for _, lists := range []bool{false, true} {
		for i, pair := range facts {
			list, isList := t.Slots[i].(List)
			switch old := pair[0]; {
			case old == nil || isList != lists:
			case isList:
				l.list(l.at(columns[old.Slot]), a.table.stores[old.Slot], list)
			default:
				l.fact(l.at(columns[old.Slot]), old, pair[1], t.Slots[i])
			}
		}
	}
}

func (l *loader) fact(d *decoder, old, now *Fact, slot any) {
	var n int64
	switch {
	case now.Places != nil:
		d.into(&n)
		reflect.ValueOf(slot).Elem().SetUint(uint64(l.place(int(n), old.Places, now.Places)))
	case now.Most != 0:
		d.into(&n)
		reflect.ValueOf(slot).Elem().SetInt(min(n, now.Most))
	default:
		d.into(slot)
	}
}
