package operate

// A caller names parts of keys. Each name stands for the domains of the values that have it, so it also
// reaches a key in which another event calls the same thing otherwise. A table is searched only if its
// keys have further parts; otherwise the key is looked up.

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/snapshot"
)

// OpenRun is a match in progress.
type OpenRun struct {
	Query string
	// Key has the value of each part, by its name.
	Key   map[string]any
	Start time.Time
	// After names the step that it took last, or one for each way in which its events fit the pattern.
	After []string
}

// OpenRuns lists the runs of a key, by query and then by age. The arguments are as for Forget.
func (m *Methods) OpenRuns(name string, value any, more ...any) ([]OpenRun, error) {
	wanted, err := m.description().parseKey(append([]any{name, value}, more...))
	if err != nil {
		return nil, err
	}
	byQuery := map[int][]OpenRun{}
	err = m.withState(func(d *Matcher, tables []snapshot.Table) {
		for i := range tables {
			if t := &tables[i]; t.HoldsRuns() {
				for _, id := range wanted.in(d, t) {
					t.EachUse(id, d.isOpen, func(user int, thread snapshot.Thread) {
						u := &t.Users[user]
						byQuery[u.Query] = d.addThread(byQuery[u.Query], t, u, thread)
					})
				}
			}
		}
	})
	var all []OpenRun
	for _, query := range slices.Sorted(maps.Keys(byQuery)) {
		slices.SortStableFunc(byQuery[query], func(a, b OpenRun) int {
			return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(fmt.Sprint(a.Key), fmt.Sprint(b.Key)))
		})
		all = append(all, byQuery[query]...)
	}
	return all, err
}

func (d *Matcher) addThread(runs []OpenRun, t *snapshot.Table, u *snapshot.User, thread snapshot.Thread) []OpenRun {
	query := d.query(u.Query)
	if thread.First {
		key := map[string]any{}
		for i, v := range query.Key {
			key[d.Values[v].Name] = d.Values[v].show(loadPart(t.Key[i]))
		}
		runs = append(runs, OpenRun{Query: d.Core.ByQuery[u.Query].Name, Key: key, Start: runtime.Time(thread.Start)})
	}
	run := &runs[len(runs)-1]
	for _, p := range u.Places {
		if p.Value == thread.Place && !slices.Contains(run.After, query.Steps[p.Node]) {
			run.After = append(run.After, query.Steps[p.Node])
		}
	}
	return runs
}

// Forget ends the runs of a key with no match, and drops all else that it has: its suppression, its history, what a
// leading NOT remembers, and its events that are held for lateness.
//
// The name is a part of a key as BY has it, such as "user", "Login.user" or "lower(user)". Every key that has this
// value for it is meant, in all queries. More names and values, in turn, narrow that to the keys that have them all.
func (m *Methods) Forget(name string, value any, more ...any) error {
	own := m.description()
	wanted, err := own.parseKey(append([]any{name, value}, more...))
	if err != nil {
		return err
	}
	err = m.withState(func(d *Matcher, tables []snapshot.Table) {
		for i := range tables {
			for _, id := range wanted.in(d, &tables[i]) {
				tables[i].Forget(id)
			}
		}
		wanted.forgetTexts(&d.Core.Text)
	})
	if err != nil {
		return err
	}
	byInbox := map[*runtime.Inbox][]*KeyValue{}
	for i, v := range own.Values {
		byInbox[v.Inbox] = append(byInbox[v.Inbox], &own.Values[i])
	}
	m.core.ForgetHeld(func(b *runtime.Inbox, e unsafe.Pointer) bool {
		m.core.Text.Reset()
		return wanted.fits(byInbox[b], func(i int) (part, bool) { return byInbox[b][i].read(e) })
	})
	wanted.forgetTexts(&m.core.Text)
	return nil
}

// wantedKey has, for each name, its value in each domain that it stands for.
type wantedKey []map[int]part

func (d *Matcher) parseKey(pairs []any) (wanted wantedKey, err error) {
	for pair := range slices.Chunk(pairs, 2) {
		name, named := pair[0].(string)
		if !named || len(pair) < 2 {
			return nil, errors.New("cepgen: a key is given as names and values, in turn")
		}
		parts := map[int]part{}
		var refuses *KeyValue
		for _, v := range d.named(name) {
			if p, fits := v.parse(pair[1]); fits {
				parts[v.Domain] = p
			} else {
				refuses = v
			}
		}
		switch {
		case len(parts) > 0:
			wanted = append(wanted, parts)
		case refuses != nil:
			return nil, fmt.Errorf("cepgen: the key %s is of type %s, and not %T", name, refuses.goType, pair[1])
		default:
			return nil, fmt.Errorf("cepgen: no query has a key named %q; %s", name, d.keyNames())
		}
	}
	return wanted, nil
}

// named returns the values with a name. Failing any, case and underscores do not count, since a query may call
// the Go field UserId user_id.
func (d *Matcher) named(name string) (values []*KeyValue) {
	loosely := func(a, b string) bool {
		return strings.EqualFold(strings.ReplaceAll(a, "_", ""), strings.ReplaceAll(b, "_", ""))
	}
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, loosely} {
		for i, v := range d.Values {
			if same(name, v.Name) || same(name, v.Event+"."+v.Name) {
				values = append(values, &d.Values[i])
			}
		}
		if values != nil {
			break
		}
	}
	return values
}

func (d *Matcher) keyNames() string {
	var names []string
	for _, v := range d.Values {
		names = append(names, v.Name)
	}
	if slices.Sort(names); names == nil {
		return "none has a key"
	}
	return "the names are " + strings.Join(slices.Compact(names), ", ")
}

// keyOf returns the value behind each part of a table's keys.
func (d *Matcher) keyOf(t *snapshot.Table) (values []*KeyValue) {
	query := d.query(t.Users[0].Query)
	key := query.Key
	if t.HoldsHistory() {
		key = key[:len(key)-query.Implied]
	}
	for _, v := range key {
		values = append(values, &d.Values[v])
	}
	return values
}

// fits reports whether each name has its value among some parts.
func (w wantedKey) fits(values []*KeyValue, read func(i int) (part, bool)) bool {
	for _, parts := range w {
		found := false
		for i, v := range values {
			if want, named := parts[v.Domain]; named && !found {
				p, valid := read(i)
				found = valid && p == want
			}
		}
		if !found {
			return false
		}
	}
	return true
}

// in returns the ids of the wanted keys in a table.
func (w wantedKey) in(d *Matcher, t *snapshot.Table) []uint32 {
	values := d.keyOf(t)
	fixed := make([]bool, len(values))
	for _, parts := range w {
		var named []int
		for i, v := range values {
			if _, has := parts[v.Domain]; has {
				named = append(named, i)
			}
		}
		switch len(named) {
		case 0:
			return nil
		case 1:
			fixed[named[0]] = true
			parts[values[named[0]].Domain].store(t.Key[named[0]], &d.Core.Seed)
		}
	}
	fits := func() bool { return w.fits(values, func(i int) (part, bool) { return loadPart(t.Key[i]), true }) }
	if slices.Contains(fixed, false) {
		return t.Select(fits)
	}
	if id := t.Find(); id != 0 && fits() {
		return []uint32{id}
	}
	return nil
}

func (w wantedKey) forgetTexts(text *runtime.Text) {
	for _, parts := range w {
		for _, p := range parts {
			text.Forget(p.text)
		}
	}
}
