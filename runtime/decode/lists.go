package decode

// A list is read in two steps. Generated code first gathers the values on the field's path, and then
// names the method that converts them. The items lie in the batch, as its strings do. Each was a node,
// so the limit on a record bounds their number.

import (
	"net/netip"
	"slices"
	"time"
)

// listStore holds the lists of one type until it is reset. When it grows, earlier ones stay in the old storage.
type listStore[T any] struct {
	items []T
	size  int // of all that was taken since the reset
}

func (s *listStore[T]) reset() { s.items, s.size = s.items[:0], 0 }

func (s *listStore[T]) take(n int) []T {
	if s.size += n; n > cap(s.items)-len(s.items) {
		s.items = make([]T, 0, max(2*cap(s.items), s.size, 64))
	}
	start := len(s.items)
	s.items = s.items[:start+n]
	return s.items[start : start : start+n]
}

// listStores has a listStore for each type of item.
type listStores struct {
	strings listStore[string]
	ints    listStore[int64]
	floats  listStore[float64]
	bools   listStore[bool]
	ips     listStore[netip.Addr]
	times   listStore[time.Time]
}

func (s *listStores) reset() {
	s.strings.reset()
	s.ints.reset()
	s.floats.reset()
	s.bools.reset()
	s.ips.reset()
	s.times.reset()
}

func (b *Batch) listStores() *listStores {
	if b.lists == nil {
		b.lists = new(listStores)
	}
	return b.lists
}

// Gather adds a value to those of the next list.
func (b *Builder) Gather(v *Value) { b.gathered = append(b.gathered, *v) }

// HasGathered reports whether the next list has an item so far.
func (b *Builder) HasGathered(ofStrings bool) bool {
	for i := range b.gathered {
		if v := &b.gathered[i]; v.HasValue() || ofStrings && v.HasText() {
			return true
		}
	}
	return false
}

// Reach notes a node on the path of a list. Nodes may come in any order, and more than once.
func (t *Tree) Reach(n Node) { t.reached = append(t.reached, n) }

// ReachDotted notes the nodes that dotted keys give to a path, if it has reached no others.
func (t *Tree) ReachDotted(n Node, up int, path []Step) {
	if len(t.reached) == 0 && t.HasDotted() {
		t.route(n, up, true).reaches(t.Ancestor(n, up), path, func(c Node) bool {
			t.Reach(c)
			return false
		})
	}
}

// GatherReached gathers the values of those nodes, in document order.
func (t *Tree) GatherReached() {
	slices.SortFunc(t.reached, t.order)
	for _, n := range slices.Compact(t.reached) {
		t.Gather(t.Value(n))
	}
	t.reached = t.reached[:0]
}

// convertAll makes a list of the gathered values that are not null.
func convertAll[T any](b *Builder, store *listStore[T], has func(*Value) bool, convert func(*Value) T) []T {
	if len(b.gathered) == 0 {
		return nil
	}
	list := store.take(len(b.gathered))
	for i := range b.gathered {
		if v := &b.gathered[i]; has(v) {
			list = append(list, convert(v))
		}
	}
	b.gathered = b.gathered[:0]
	return list
}

// Strings is String for the gathered values.
func (b *Builder) Strings(field string) []string {
	return convertAll(b, &b.batch.listStores().strings, (*Value).HasText, func(v *Value) string { return b.String(v, field) })
}

// Ints is Int for the gathered values.
func (b *Builder) Ints(field string) []int64 {
	return convertAll(b, &b.batch.listStores().ints, (*Value).HasValue, func(v *Value) int64 { return b.Int(v, field) })
}

// Floats is Float for the gathered values.
func (b *Builder) Floats(field string) []float64 {
	return convertAll(b, &b.batch.listStores().floats, (*Value).HasValue, func(v *Value) float64 { return b.Float(v, field) })
}

// Bools is Bool for the gathered values.
func (b *Builder) Bools(field string) []bool {
	return convertAll(b, &b.batch.listStores().bools, (*Value).HasValue, func(v *Value) bool { return b.Bool(v, field) })
}

// IPs is IP for the gathered values.
func (b *Builder) IPs(field string) []netip.Addr {
	return convertAll(b, &b.batch.listStores().ips, (*Value).HasValue, func(v *Value) netip.Addr { return b.IP(v, field) })
}

// Dates is Date for the gathered values.
func (b *Builder) Dates(field, layout string) []time.Time {
	return convertAll(b, &b.batch.listStores().times, (*Value).HasValue, func(v *Value) time.Time { return b.Date(v, field, layout) })
}

// UnitTimes is UnitTime for the gathered values.
func (b *Builder) UnitTimes(field string, unit time.Duration) []int64 {
	return convertAll(b, &b.batch.listStores().ints, (*Value).HasValue, func(v *Value) int64 { return b.UnitTime(v, field, unit) })
}
