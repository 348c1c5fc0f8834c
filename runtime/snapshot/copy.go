package snapshot

// Matchers of one generated file have the same tables, so threads can go from one to another with no
// bytes between. That spreads a matcher's state over shards, and gathers it again. A table takes its
// threads in order of age, so those of several matchers are merged.

import (
	"iter"
	"reflect"

	"github.com/cepgen/cepgen/runtime"
)

// CopyClock gives a new matcher the time, the counts and the held events of another.
func CopyClock(from, to *Matcher) {
	to.Core.TakeClock(from.Core)
	to.Core.AddCounts(from.Core)
	types := map[uint32]int{}
	for i, h := range from.Held {
		types[h.kind] = i
	}
	for _, w := range from.Core.AllWaiting() {
		source, target := &from.Held[types[w.Kind]], &to.Held[types[w.Kind]]
		id := target.add()
		target.at(id).Set(source.at(w.ID))
		to.Core.HoldRestored(runtime.Waiting{At: w.At, Kind: w.Kind, ID: id})
	}
}

// Spread adds all that the keys of a matcher hold to shards that hold nothing. For each table, router
// returns a function that picks the shard of the key at hand.
func Spread(whole *Matcher, shards []*Matcher, router func(*Table) func() int) {
	c := copier{}
	for i := range whole.Tables {
		source := &whole.Tables[i]
		pick := router(source)
		source.Each(func(thread Thread) { c.thread(source, shards[pick()], i, thread) })
	}
	c.release()
}

// Gather is the reverse, and also adds up the counts.
func Gather(shards []*Matcher, whole *Matcher) {
	c := copier{}
	for i := range whole.Tables {
		var sources []*Table
		for _, m := range shards {
			sources = append(sources, &m.Tables[i])
		}
		byAge(sources, func(source *Table, thread Thread) { c.thread(source, whole, i, thread) })
	}
	c.release()
	for _, m := range shards {
		whole.Core.AddCounts(m.Core)
	}
}

// byAge visits the threads of several tables, the oldest first. Those of one run stay together.
func byAge(tables []*Table, visit func(*Table, Thread)) {
	type cursor struct {
		*Table
		head Thread
		more bool
		next func() (Thread, bool)
	}
	cursors := make([]cursor, len(tables))
	for i, t := range tables {
		next, stop := iter.Pull(func(yield func(Thread) bool) {
			wanted := true
			t.Each(func(thread Thread) { wanted = wanted && yield(thread) })
		})
		defer stop()
		cursors[i] = cursor{Table: t, next: next}
		cursors[i].head, cursors[i].more = next()
	}
	for oldest := &cursors[0]; ; oldest.head, oldest.more = oldest.next() {
		for i := range cursors {
			if c := &cursors[i]; c.more && (!oldest.more || c.head.Start < oldest.head.Start) {
				oldest = c
			}
		}
		if !oldest.more {
			return
		}
		visit(oldest.Table, oldest.head)
	}
}

// copier has a listCopier for each pair of stores.
type copier map[[2]*runtime.Lists]*listCopier

// thread adds the thread that is in the variables of a table to another matcher's table of that number.
func (c copier) thread(from *Table, m *Matcher, table int, thread Thread) {
	to := &m.Tables[table]
	to.Clear()
	copy(to.Alive, from.Alive)
	for i, part := range from.Key {
		if text, ok := part.(*runtime.TextKey); ok && text.Long != "" {
			*to.Key[i].(*runtime.TextKey) = m.Core.Seed.Text(text.Long) // it holds a seeded hash
		} else {
			assign(to.Key[i], part)
		}
	}
	for i, slot := range from.Slots {
		if _, isList := slot.(List); !isList {
			assign(to.Slots[i], slot)
		}
	}
	for i, slot := range from.Slots { // these come last, since one may set a count
		if list, isList := slot.(List); isList {
			c.list(list, to.Slots[i].(List))
		}
	}
	to.Add(thread)
}

func assign(to, from any) {
	switch from := from.(type) {
	case *int64:
		*to.(*int64) = *from
	case *runtime.TextKey:
		*to.(*runtime.TextKey) = *from
	default:
		reflect.ValueOf(to).Elem().Set(reflect.ValueOf(from).Elem())
	}
}

func (c copier) list(from, to List) {
	pair := [2]*runtime.Lists{from.Store.self().lists, to.Store.self().lists}
	lists := c[pair]
	if lists == nil {
		lists = &listCopier{from: pair[0], to: pair[1]}
		c[pair] = lists
	}
	*to.List = lists.copy(*from.List)
	if lists.to.Retain(*to.List); from.Length != nil {
		*to.Length = min(*from.Length, int64(lists.to.Len(*to.List)))
	}
	if from.Count != nil {
		*to.Count = min(*from.Count, *to.Length)
	}
}

// listCopier copies each cell and each event once, so that lists go on sharing. It holds a reference to every cell that it makes.
type listCopier struct {
	from, to      *runtime.Lists
	cells, events numbers // the copies, by the ids of the originals
	made, missing []runtime.List
}

func (c *listCopier) copy(list runtime.List) runtime.List {
	for c.missing = c.missing[:0]; list != 0 && c.cells.get(uint32(list)) == 0; list = c.from.Rest(list) {
		c.missing = append(c.missing, list)
	}
	copied := runtime.List(c.cells.get(uint32(list)))
	for i := len(c.missing) - 1; i >= 0; i-- {
		cell := c.missing[i]
		c.to.Retain(copied)
		if event := c.events.get(c.from.EventID(cell)); event != 0 {
			copied = c.to.AppendEvent(copied, event)
		} else {
			event, place := c.to.NewEvent()
			place.Set(c.from.LastEvent(cell))
			copied = c.to.AppendEvent(copied, event)
			c.to.ReleaseEvent(event)
			c.events.set(c.from.EventID(cell), event)
		}
		c.cells.set(uint32(cell), uint32(copied))
		c.made = append(c.made, copied)
	}
	return copied
}

func (c copier) release() {
	for _, lists := range c {
		for _, list := range lists.made {
			lists.to.Release(list)
		}
	}
}
