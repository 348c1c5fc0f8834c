package snapshot

// A snapshot is restored whole or not at all. A new matcher is filled as the bytes come, and reset if
// they turn out bad. Any other has state to lose, so the body is first read into memory, checked, and
// tried without effect.

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/cepgen/cepgen/runtime"
)

// Read replaces a matcher's state with a snapshot's, or fails and leaves it as it was. The function
// reset must make the matcher new.
func Read(r io.Reader, describe func() *Matcher, reset func()) error {
	m := describe()
	if m.Core.InHandler() {
		return runtime.ErrBusy
	}
	var dropped []string
	var err error
	switch renew := func() *Matcher { reset(); return describe() }; {
	case m.Core.CarryOver:
		dropped, err = carryOver(r, m, renew)
	case isNew(m.Core):
		dropped, err = fillNew(r, m, reset)
	default:
		dropped, err = replace(r, m, renew)
	}
	if err == nil && m.Core.OnDropped != nil {
		for _, name := range dropped {
			m.Core.OnDropped(name)
		}
	}
	return err
}

func isNew(core *runtime.Core) bool {
	return core.Newest() == math.MinInt64 && core.Counts == runtime.Stats{} && core.Runs == 0 && core.Stats() == runtime.Stats{}
}

func fillNew(r io.Reader, m *Matcher, reset func()) (dropped []string, err error) {
	body, err := openFrame(r)
	if err != nil {
		return nil, err
	}
	whole := false
	defer func() { // r may panic
		if !whole {
			reset()
		}
	}()
	dropped, err = (&loader{reader: reader{rest: body}, matcher: m}).load(body.left)
	err = cmp.Or(body.finish(), err) // damage explains any other refusal
	whole = err == nil
	return dropped, err
}

func replace(r io.Reader, m *Matcher, renew func() *Matcher) (dropped []string, err error) {
	body, err := Open(r)
	if err != nil {
		return nil, err
	}
	all := reader{decoder: decoder{data: body}}
	if _, err := (&loader{reader: all, matcher: m, trial: true}).load(int64(len(body))); err != nil {
		return nil, err
	}
	return (&loader{reader: all, matcher: renew()}).load(int64(len(body)))
}

// loader fills a matcher from a snapshot. On a trial it reads everything, and adds nothing.
type loader struct {
	reader
	values  decoder // see at
	matcher *Matcher
	trial   bool
	saved   heading
	kept    map[int]int   // from the snapshot's queries to the matcher's
	stores  []*savedStore // by number; the first is nil

	// These are for Options.CarryOver, under which the whole body is in memory.
	edits   []*edit         // by the snapshot's queries
	emptied map[string]bool // queries that cannot carry over, and may start empty

	threadGroup []savedThread
	ahead       runtime.Ahead
}

// largeBody is the size from which equal strings are worth a table that makes them share their bytes.
const largeBody = 1 << 20

// load returns the names of the queries that lose their state.
func (l *loader) load(size int64) (dropped []string, err error) {
	l.err, l.values = &err, decoder{err: &err, seed: &l.matcher.Core.Seed}
	if size >= largeBody {
		l.values.copies = new(runtime.Text)
	}
	if !l.record(func() { l.saved = l.heading() }) {
		return nil, err
	}
	if dropped = l.matchQueries(); err != nil {
		return nil, err
	}
	l.loadCore()
	l.loadHeld()
	l.loadStores()
	l.loadTables()
	if len(l.data) > 0 || l.hasMore() {
		l.fail("it goes on past its end")
	}
	if err == nil {
		l.releaseStores()
	}
	return dropped, err
}

// at returns a decoder for some values of a record. It is good until the next call.
func (l *loader) at(values []byte) *decoder {
	l.values.data = values
	return &l.values
}

func (l *loader) mayStartEmpty(name string) bool {
	return slices.Contains(l.matcher.Core.StartEmpty, name) || slices.Contains(l.matcher.Core.StartEmpty, "*")
}

// matchQueries finds the queries that keep their state, and returns the names of those that lose it.
func (l *loader) matchQueries() (dropped []string) {
	current := map[string]int{}
	for i, q := range l.matcher.Queries {
		current[q.Name] = i
	}
	l.kept = map[int]int{}
	if l.matcher.Core.CarryOver {
		l.edits = make([]*edit, len(l.saved.queries))
	}
	var changed, unchecked []string
	for i, q := range l.saved.queries {
		switch now, exists := current[q.Name]; {
		case l.emptied[q.Name]:
			dropped = append(dropped, q.Name)
		case exists && l.edits != nil:
			l.kept[i], l.edits[i] = now, l.compare(q, l.matcher.Queries[now])
		case exists && l.matcher.Queries[now].Print == q.Print:
			if l.kept[i] = now; l.leavesGeneral(q, l.matcher.Queries[now]) {
				unchecked = append(unchecked, q.Name)
			}
		case exists && !l.mayStartEmpty(q.Name):
			changed = append(changed, q.Name)
		default:
			dropped = append(dropped, q.Name)
		}
	}
	if changed != nil {
		l.stop(&ChangedError{Queries: changed})
	} else if unchecked != nil {
		l.stop(&ChangedError{Queries: unchecked, Misfits: true})
	}
	return dropped
}

func (l *loader) loadCore() {
	if l.trial {
		return
	}
	core := l.matcher.Core
	core.Resume(l.saved.clock, l.saved.newest)
	l.saved.loadCounters(core)
}

func (l *loader) loadHeld() {
	type heldType struct {
		*Held // nil if no query reads the type any more
		conversion
	}
	types := make([]heldType, len(l.saved.heldTypes))
	for i, from := range l.saved.heldTypes {
		if j := slices.IndexFunc(l.matcher.Held, func(h Held) bool { return h.name == from.name }); j >= 0 {
			types[i] = heldType{&l.matcher.Held[j], convert(from, &l.matcher.Held[j].eventType)}
		}
	}
	l.each(func() {
		var kind int
		var at int64
		var values []byte
		if !l.record(func() {
			if kind, at = l.below(len(types)), l.int(); *l.err == nil {
				values = l.skip(len(l.saved.heldTypes[kind].fields))
			}
		}) || types[kind].Held == nil {
			return
		}
		held := &types[kind]
		switch held.read(l.at(values)); {
		case *l.err != nil:
		case held.missing != "" && !l.mayStartEmpty(held.name):
			*l.err = fmt.Errorf("cepgen: the snapshot's %s events, held for lateness, have no field %s; declare it optional, or name %s in Options.StartEmpty (--start-empty) to leave it zero",
				held.name, held.missing, held.name)
		case !l.trial:
			id := held.add()
			held.at(id).Set(held.variable)
			l.matcher.Core.HoldRestored(runtime.Waiting{At: at, Kind: held.kind, ID: id})
		}
	})
}
