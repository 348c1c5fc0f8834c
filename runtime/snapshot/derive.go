package snapshot

// An edited query may ask for a value that its runs hold in another form: in their key or start, in a stored
// event, as a list to be summed, or by their place. Each is worked out as the bytes that the new query
// would have saved.

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/outline"
)

// derivation is an outline.Fill, with its source found in a saved table.
type derivation struct {
	outline.Fill
	slot   int         // of the source, or -1 if that is the key, the start or the thread's own place
	places []Place     // if the source is a place
	store  *savedStore // if it is stored events
	field  int         // among those of the store
}

func (l *loader) derivation(t *savedTable, u *User, fill outline.Fill) *derivation {
	d, name := &derivation{Fill: fill, slot: -1, places: u.Places}, fill.To.Of
	if from := fill.From; from != nil && slices.Contains([]outline.Kind{outline.Key, outline.Tie, outline.Start, outline.Time}, from.Kind) {
		return d
	} else if from != nil {
		name = from.Fact
	} else if name == "" {
		return d
	}
	fact := factNamed(u.Facts, name)
	if fact == nil {
		l.fail("it lacks " + name)
		return d
	}
	d.slot, d.places, d.store = fact.Slot, fact.Places, t.stores[fact.Slot]
	if d.store != nil && fill.From != nil && fill.From.Field != "" {
		if d.field = slices.Index(d.store.fields, storedName(fill.From)); d.field < 0 {
			l.fail("a list is of a field that is not stored")
		}
	}
	return d
}

func storedName(v *outline.Value) string { return v.Field + " " + v.Type }

var timeUnits = map[string]time.Duration{"time(s)": time.Second, "time(ms)": time.Millisecond, "time(us)": time.Microsecond, "time(ns)": time.Nanosecond}

// openScreen is a sum that every screen lets through, whatever is added to it.
const openScreen = math.MinInt64 / 4

// derive returns nil where a variable has no event.
func (l *loader) derive(d *derivation, saved *savedThread) []byte {
	var held []byte
	if d.slot >= 0 {
		held = saved.values[d.slot]
	}
	switch to, from := d.To, d.From; {
	case *l.err != nil:
		return nil
	case from == nil && to.Kind == outline.Screen:
		return encoded(int64(openScreen))
	case from == nil:
		place := saved.Place
		if held != nil {
			place = int(l.at(held).integer())
		}
		return encoded(slices.ContainsFunc(d.places, func(p Place) bool { return p.Value == place && slices.Contains(to.At, p.Node) }))
	case from.Kind == outline.Start || from.Kind == outline.Time:
		if unit := timeUnits[from.Type]; unit != 0 {
			return encoded(saved.Start / int64(unit))
		}
		return encoded(runtime.Time(saved.Start))
	case d.slot < 0:
		return l.nth(saved.key, from.KeyPart())
	case d.store != nil:
		return l.deriveFromEvents(d, held)
	case to.Kind == outline.Has && from.Kind == outline.Count:
		return encoded(l.at(held).integer() > 0)
	case to.Kind == outline.FloatSum && from.Kind == outline.Sum:
		return encoded(runtime.Sum{High: l.number64(held)})
	}
	return held
}

func (l *loader) deriveFromEvents(d *derivation, held []byte) []byte {
	list := l.savedList(d.store, held)
	switch kind := d.To.Kind; {
	case kind == d.From.Kind && kind != outline.Latest:
		return held
	case kind == outline.Has:
		return encoded(list.length > 0)
	case kind == outline.Count && d.To.Field == "":
		return encoded(int64(list.length))
	case list.length == 0:
		return nil
	case kind == outline.Event || kind == outline.Whole:
		return counted(tagEvents, int(list.cell), 1)
	case kind == outline.Distinct:
		return counted(tagRepeats, int(list.cell), list.length, d.field, 0)
	case kind == outline.Latest:
		list.length = 1
	}
	values := l.fieldValues(list, d.field)
	if d.To.Kind == outline.Latest || d.To.Kind == outline.First {
		return values[0]
	}
	return l.aggregate(d.To.Kind, slices.DeleteFunc(values, isNull))
}

// aggregate accumulates some values as the steps that took them would have.
func (l *loader) aggregate(kind outline.Kind, values [][]byte) []byte {
	var whole int64
	var sum runtime.Sum
	var deviation runtime.Deviation
	var extreme []byte
	for _, v := range values {
		switch kind {
		case outline.Count:
			whole++
		case outline.Sum:
			whole += l.at(v).integer()
		case outline.FloatSum:
			sum.Add(l.number64(v))
		case outline.Deviation:
			deviation.Add(l.number64(v))
		default:
			if extreme == nil || l.beats(kind, v, extreme) {
				extreme = v
			}
		}
	}
	switch kind {
	case outline.Count, outline.Sum:
		return encoded(whole)
	case outline.FloatSum:
		return encoded(sum)
	case outline.Deviation:
		return encoded(deviation)
	}
	return extreme
}

// beats reports whether a value would replace a Min or a Max. Any other replaces a null or a NaN.
func (l *loader) beats(kind outline.Kind, v, extreme []byte) bool {
	absent := func(v []byte) bool { return isNull(v) || v[0] == tagFloat && math.IsNaN(l.number64(v)) }
	if absent(v) || absent(extreme) {
		return !absent(v)
	}
	var order int
	switch v[0] {
	case tagFloat:
		order = cmp.Compare(l.number64(v), l.number64(extreme))
	case tagString:
		order = cmp.Compare(l.at(v).borrowed(), l.at(extreme).borrowed())
	case tagTime:
		order = l.at(v).time().Compare(l.at(extreme).time())
	default:
		order = cmp.Compare(l.at(v).integer(), l.at(extreme).integer())
	}
	return order == runtime.Pick(kind == outline.Min, -1, 1)
}

// number64 reads an integer or a float.
func (l *loader) number64(value []byte) (f float64) {
	if d := l.at(value); d.peek(tagInt) {
		return float64(d.integer())
	}
	l.at(value).into(&f)
	return f
}

func isNull(value []byte) bool { return len(value) == 0 || value[0] == tagNull }

func encoded[T any](value T) []byte {
	data, _ := AppendValue(nil, &value) // those of this file hold no references
	return data
}

func counted(tag byte, counts ...int) []byte {
	data := []byte{tag}
	for _, n := range counts {
		data = binary.AppendUvarint(data, uint64(n))
	}
	return data
}

// nth returns one of some values.
func (l *loader) nth(values []byte, n int) []byte {
	d := l.at(values)
	d.skip(n)
	return d.skip(1)
}

// savedList is the latest events of a list in a saved store.
type savedList struct {
	*savedStore
	cell   uint32
	length int
}

func (l *loader) savedList(s *savedStore, value []byte) savedList {
	d := l.at(value)
	if tag := d.byte(); tag != tagEvents && tag != tagRepeats {
		d.fail("a value is of the wrong type")
	}
	cell := uint32(d.below(int(s.count) + 1))
	return savedList{s, cell, d.below(s.length(cell) + 1)}
}

// fieldValues returns a field of each of a list's events, in order.
func (l *loader) fieldValues(list savedList, field int) [][]byte {
	values := make([][]byte, list.length)
	for i := range slices.Backward(values) {
		values[i], list.cell = l.nth(list.events[list.eventOf.get(list.cell)-1], field), list.rests.get(list.cell)
	}
	return values
}

// keyOf returns a thread's key as an edited user now has it.
func (l *loader) keyOf(u *editedUser, saved *savedThread) []byte {
	if u == nil || len(u.key) == 0 {
		return saved.key
	}
	key := bytes.Clone(l.at(saved.key).skip(len(u.move.From.Kinds)))
	for _, part := range u.key {
		key = append(key, l.derive(part, saved)...)
	}
	return key
}

// patch is a field of a slot's latest event that is known from elsewhere.
type patch struct {
	*derivation
	list  *List
	into  int // its slot
	field int // among those of the matcher's store
}

// apply sets the field. That is its true value, so it does not matter who else holds the event. A slot
// for which nothing was saved first gets an event of its own.
func (l *loader) apply(p patch, saved *savedThread, unsaved bool) {
	value, store := l.derive(p.derivation, saved), p.list.Store.self()
	if value == nil {
		return
	}
	if l.at(value).into(store.pointers[p.field]); l.trial {
		return
	}
	if *p.list.List == 0 && unsaved {
		id, _ := store.lists.NewEvent()
		*p.list.List = store.lists.AppendEvent(0, id)
		store.lists.ReleaseEvent(id)
	}
	if *p.list.List != 0 {
		member(store.lists.LastEvent(*p.list.List), p.field).Set(member(store.variable, p.field))
	}
}
