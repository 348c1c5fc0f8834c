package operate

import (
	"math"
	"net/netip"
	"reflect"
	"time"
	"unsafe"

	"github.com/cepgen/cepgen/runtime"
)

// KeyValue is what an event of one type gives for one part of a key, such as the user of a Login.
type KeyValue struct {
	Event, Name string
	// Inbox is nil for the matches of a query.
	Inbox *runtime.Inbox
	// Domain is the same for values that some key equates.
	Domain int

	goType reflect.Type
	// One of these computes it. The first two save the commonest keys a call on each event.
	text   func(e unsafe.Pointer) (string, bool)
	number func(e unsafe.Pointer) (int64, bool)
	other  func(e unsafe.Pointer) (part, bool)
}

// read returns an event's value, and false if that is null.
func (v *KeyValue) read(e unsafe.Pointer) (p part, valid bool) {
	switch {
	case v.text != nil:
		p.text, valid = v.text(e)
	case v.number != nil:
		p.number, valid = v.number(e)
	default:
		return v.other(e)
	}
	return p, valid
}

// part is one part of a key, as a key table compares it. At most one field is set.
type part struct {
	number int64
	text   string
	ip     netip.Addr
}

var (
	bytesType = reflect.TypeFor[[]byte]()
	timeType  = reflect.TypeFor[time.Time]()
	ipType    = reflect.TypeFor[netip.Addr]()
)

// AddValue adds to Values. The function read is a func(*E) (T, bool), which computes it or says that it is null. It
// is not generic, since the Go compiler would make this again for each of hundreds of event types.
//
//go:noinline
func (d *Matcher) AddValue(event, name string, inbox *runtime.Inbox, domain int, read any) {
	f := reflect.New(reflect.TypeOf(read))
	f.Elem().Set(reflect.ValueOf(read))
	v := KeyValue{Event: event, Name: name, Inbox: inbox, Domain: domain, goType: f.Type().Elem().Out(0)}
	switch read := f.UnsafePointer(); {
	case v.goType == bytesType:
		v.other = converted(read, func(b []byte) part { return part{text: unsafe.String(unsafe.SliceData(b), len(b))} })
	case v.goType == timeType:
		v.other = converted(read, func(t time.Time) part { return part{number: runtime.Nanos(t)} })
	case v.goType == ipType:
		v.other = converted(read, func(ip netip.Addr) part { return part{ip: ip} })
	case v.goType.Kind() == reflect.String:
		v.text = *(*func(unsafe.Pointer) (string, bool))(read)
	case v.goType.Kind() == reflect.Float64:
		v.other = converted(read, func(f float64) part { return part{number: runtime.FloatKey(f)} })
	case v.goType.Kind() == reflect.Bool:
		v.other = converted(read, boolPart)
	default:
		v.number = *(*func(unsafe.Pointer) (int64, bool))(read)
	}
	d.Values = append(d.Values, v)
}

func converted[T any](function unsafe.Pointer, convert func(T) part) func(unsafe.Pointer) (part, bool) {
	read := *(*func(unsafe.Pointer) (T, bool))(function)
	return func(e unsafe.Pointer) (part, bool) {
		value, valid := read(e)
		return convert(value), valid
	}
}

func boolPart(b bool) part { return part{number: runtime.Pick[int64](b, 1, 0)} }

// parse converts a user's value, unless it is of the wrong type.
func (v *KeyValue) parse(value any) (p part, fits bool) {
	given := reflect.ValueOf(value)
	switch kind := v.goType.Kind(); {
	case !given.IsValid():
	case v.goType == timeType:
		t, fits := value.(time.Time)
		return part{number: runtime.Nanos(t)}, fits
	case v.goType == ipType:
		ip, fits := value.(netip.Addr)
		if raw, isBytes := bytesOf(given); isBytes {
			ip, fits = netip.AddrFromSlice(raw)
		}
		return part{ip: ip.Unmap()}, fits
	case kind == reflect.String && given.Kind() == kind:
		return part{text: given.String()}, true
	case kind == reflect.String || v.goType == bytesType:
		raw, fits := bytesOf(given)
		return part{text: string(raw)}, fits
	case kind == reflect.Bool && given.Kind() == kind:
		return boolPart(given.Bool()), true
	case kind == reflect.Float64 && (given.CanFloat() || given.CanInt()):
		return part{number: runtime.FloatKey(given.Convert(v.goType).Float())}, true
	case kind == reflect.Int64 && (given.CanInt() || given.CanUint()):
		return part{number: given.Convert(v.goType).Int()}, true
	}
	return part{}, false
}

// bytesOf returns the items of an array or a slice of bytes.
func bytesOf(v reflect.Value) (raw []byte, isBytes bool) {
	if kind := v.Kind(); kind != reflect.Array && kind != reflect.Slice || v.Type().Elem().Kind() != reflect.Uint8 {
		return nil, false
	}
	for _, item := range v.Seq2() {
		raw = append(raw, byte(item.Uint()))
	}
	return raw, true
}

// show is the reverse of parse.
func (v *KeyValue) show(p part) any {
	switch kind := v.goType.Kind(); {
	case v.goType == bytesType:
		return []byte(p.text)
	case v.goType == timeType:
		return runtime.Time(p.number)
	case v.goType == ipType:
		return p.ip
	case kind == reflect.String:
		return p.text
	case kind == reflect.Float64:
		return math.Float64frombits(uint64(p.number))
	case kind == reflect.Bool:
		return p.number != 0
	}
	return reflect.ValueOf(p.number).Convert(v.goType).Interface()
}

// loadPart reads one of a snapshot.Table's Key, and store sets one.
func loadPart(pointer any) part {
	switch p := pointer.(type) {
	case *runtime.TextKey:
		return part{text: p.String()}
	case *netip.Addr:
		return part{ip: *p}
	}
	return part{number: *pointer.(*int64)}
}

func (p part) store(pointer any, seed *runtime.Seed) {
	switch to := pointer.(type) {
	case *runtime.TextKey:
		*to = seed.Text(p.text)
	case *netip.Addr:
		*to = p.ip
	default:
		*to.(*int64) = p.number
	}
}
