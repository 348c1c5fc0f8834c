package snapshot

import (
	"fmt"
	"io"
	"slices"

	"github.com/cepgen/cepgen/runtime"
)

// Read replaces a matcher's state with a snapshot's. It calls reset, which must make the matcher
// new, only once the whole snapshot has been found good.
func Read(r io.Reader, describe func() *Matcher, reset func()) error {
	m := describe()
	if m.Core.InHandler() {
		return runtime.ErrBusy
	}
	body, err := Open(r)
	if err != nil {
		return err
	}
	d := &decoder{data: body, err: &err, seed: &m.Core.Seed}
	s := d.snapshot()
	if err != nil {
		return err
	}
	l := &loader{decoder: d, matcher: m, saved: s, trial: true}
	dropped, refusal := l.matchQueries()
	if refusal != nil {
		return refusal
	}
	if l.load(); err != nil {
		return err
	}
	reset()
	l.matcher, l.trial = describe(), false
	l.load()
	if m.Core.OnDropped != nil {
		for _, name := range dropped {
			m.Core.OnDropped(name)
		}
	}
	return err
}

// loader fills a matcher from a snapshot. On a trial it reads everything, and adds nothing.
type loader struct {
	*decoder
	matcher *Matcher
	saved   *saved
	trial   bool
	kept    map[int]int // from the snapshot's queries to the matcher's
	stores  map[storePair]*storeLoader
}

func (l *loader) mayStartEmpty(name string) bool {
	return slices.Contains(l.matcher.Core.StartEmpty, name) || slices.Contains(l.matcher.Core.StartEmpty, "*")
}

// matchQueries finds the queries that keep their state, and returns the names of those that lose it.
func (l *loader) matchQueries() (dropped []string, err error) {
	current := map[string]int{}
	for i, q := range l.matcher.Queries {
		current[q.Name] = i
	}
	l.kept = map[int]int{}
	var changed []string
	for i, q := range l.saved.queries {
		switch now, exists := current[q.Name]; {
		case exists && l.matcher.Queries[now].Print == q.Print:
			l.kept[i] = now
		case exists && !l.mayStartEmpty(q.Name):
			changed = append(changed, q.Name)
		default:
			dropped = append(dropped, q.Name)
		}
	}
	if changed != nil {
		return nil, &ChangedError{changed}
	}
	return dropped, nil
}

func (l *loader) load() {
	core := l.matcher.Core
	if !l.trial {
		core.Clock = l.saved.clock
		core.Advance(l.saved.newest)
		for i, counter := range counters(&core.Counts) {
			if i < len(l.saved.counts) {
				*counter = l.saved.counts[i]
			}
		}
	}
	l.loadHeld()
	l.stores = map[storePair]*storeLoader{}
	sources := l.sources()
	for i := range l.matcher.Tables {
		l.loadTable(&l.matcher.Tables[i], sources)
	}
	for _, store := range l.stores {
		store.release()
	}
}

func (l *loader) loadHeld() {
	for _, h := range l.saved.held {
		from := l.saved.heldTypes[h.kind]
		i := slices.IndexFunc(l.matcher.Held, func(held Held) bool { return held.name == from.name })
		if i < 0 {
			continue // no query reads the type any more
		}
		held := l.matcher.Held[i]
		var fields []any
		if l.trial {
			fields = held.spare()
		} else {
			var id uint32
			id, fields = held.add()
			l.matcher.Core.HoldRestored(runtime.Waiting{At: h.at, Kind: held.kind, ID: id})
		}
		if missing := l.fillEvent(from, h.values, held.fields, fields); missing != "" && !l.mayStartEmpty(held.name) && *l.err == nil {
			*l.err = fmt.Errorf("cepgen: the snapshot's %s events, held for lateness, have no field %s; name %s in Options.StartEmpty to leave it zero",
				held.name, missing, held.name)
		}
	}
}

// fillEvent reads the fields that both declarations have. It returns one that only the new one has,
// unless those are all optional.
func (l *loader) fillEvent(from savedType, values []byte, names []string, fields []any) (missing string) {
	d := l.at(values)
	for _, name := range from.fields {
		if i := slices.Index(names, name); i >= 0 {
			d.into(fields[i])
		} else {
			d.skip(1)
		}
	}
	for _, name := range names {
		if name[len(name)-1] != '?' && !slices.Contains(from.fields, name) {
			return name
		}
	}
	return ""
}

type storePair struct {
	from *savedStore
	to   Store
}

// storeLoader builds the lists of one store as runs ask for them. It holds a reference to each.
type storeLoader struct {
	storePair
	events, cells []runtime.List
}

func (s *storeLoader) release() {
	for _, list := range slices.Concat(s.cells, s.events) {
		s.to.trail().Release(list)
	}
}

func (l *loader) store(pair storePair) *storeLoader {
	if l.stores[pair] == nil {
		l.stores[pair] = &storeLoader{pair, make([]runtime.List, len(pair.from.events)), make([]runtime.List, len(pair.from.cells))}
		if _, names := pair.to.describe(); l.trial {
			for _, values := range pair.from.events[1:] {
				l.fillEvent(pair.from.savedType, values, names, pair.to.scratch())
			}
		}
	}
	return l.stores[pair]
}

// list reads a slot that refers to stored events.
func (l *loader) list(d *decoder, from *savedStore, slot List) {
	repeats := d.peek(tagRepeats)
	if d.expect(runtime.Pick(repeats, tagRepeats, tagEvents)); from == nil {
		d.fail("a value is of the wrong type")
		return
	}
	s := l.store(storePair{from, slot.Store})
	cell := d.below(len(from.cells))
	length := d.below(from.cells[cell].length + 1)
	field, count := 0, length
	if repeats {
		field, count = d.repeated(from.fields, slot.Store, length)
	}
	if slot.Count != nil {
		*slot.Count = int64(count)
	}
	if slot.Length != nil {
		*slot.Length = int64(length)
	}
	if l.trial {
		return
	}
	list := l.cell(s, cell)
	if repeats && slot.Count == nil {
		*slot.List = firsts(slot.Store, list, length, field)
		return
	}
	if s.to.trail().Retain(list); slot.Length == nil {
		list = s.to.trail().Latest(list, length)
	}
	*slot.List = list
}

func (l *loader) cell(s *storeLoader, last int) runtime.List {
	var unbuilt []int
	for n := last; n != 0 && s.cells[n] == 0; n = s.from.cells[n].rest {
		unbuilt = append(unbuilt, n)
	}
	for _, n := range slices.Backward(unbuilt) {
		c := s.from.cells[n]
		if s.events[c.event] == 0 {
			var fields []any
			s.events[c.event], fields = s.to.add()
			_, names := s.to.describe()
			l.fillEvent(s.from.savedType, s.from.events[c.event], names, fields)
		}
		s.to.trail().Retain(s.cells[c.rest])
		s.cells[n] = s.to.trail().AppendLast(s.cells[c.rest], s.events[c.event])
	}
	return s.cells[last]
}
