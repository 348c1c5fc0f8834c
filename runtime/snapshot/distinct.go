package snapshot

import (
	"net/netip"
	"reflect"
	"slices"
	"time"

	"github.com/cepgen/cepgen/runtime"
)

// A queue's runs share one list for a field under DISTINCT, so a value may come again among a run's
// events. Such a slot is written with tagRepeats. A matcher whose runs each have a list of their own
// keeps only the first event with each value as it reads one.

// repeats reports whether a value comes again among the events of a slot.
func (l List) repeats() bool { return l.Count != nil && *l.Count < *l.Length }

// firsts returns a list of the first event with each value of a field, among a list's latest n events.
func firsts(store *store, list runtime.List, n, field int) (kept runtime.List) {
	var cells []runtime.List
	for ; len(cells) < n; list = store.lists.Rest(list) {
		cells = append(cells, list)
	}
	seen := map[any]bool{}
	for _, cell := range slices.Backward(cells) {
		if value, valid := compared(store.last(cell)[field]); valid && !seen[value] {
			seen[value], kept = true, store.lists.AppendLast(kept, cell)
		}
	}
	return kept
}

// compared returns what DISTINCT compares of a field, given a pointer to it.
func compared(pointer any) (value any, valid bool) {
	v, valid := reflect.ValueOf(pointer).Elem(), true
	if isOptional(v.Type()) {
		v, valid = v.Field(0), v.Field(1).Bool()
	}
	switch v := v.Interface().(type) {
	case time.Time:
		return runtime.Nanos(v), valid
	case netip.Addr:
		return v.Unmap(), valid
	}
	if !v.Comparable() { // only in a snapshot that no matcher wrote
		return nil, valid
	}
	return v.Interface(), valid
}

// distinctForm is the same for saved values that DISTINCT takes for one, such as 0 and -0.
func (l *loader) distinctForm(value []byte) string {
	switch d := l.at(value); {
	case d.peek(tagFloat) && l.number64(value) == 0:
		value = encoded(0.0)
	case d.peek(tagTime):
		value = encoded(d.time().UTC())
	case d.peek(tagIP):
		var address netip.Addr
		d.into(&address)
		value = encoded(address.Unmap())
	}
	return string(value)
}

// repeated reads what follows the cell and the length after tagRepeats. The field is one of the matcher's.
func (d *decoder) repeated(saved, names []string, length int) (field, count int) {
	i, count := d.below(len(saved)), d.below(length+1)
	if *d.err != nil {
		return 0, 0
	}
	if field = fieldIndex(names, saved[i]); field < 0 {
		d.fail("a list is of a field that is not stored")
	}
	return field, count
}
