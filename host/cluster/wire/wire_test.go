package wire

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"
)

type place struct {
	Name string
	tags []string
	Next *place
}

// every holds a field of each type.
type every struct {
	Int      int64
	Duration time.Duration
	Float    float64
	String   string
	Bool     bool
	Time     time.Time
	IP, None netip.Addr
	Place    place
}

var sampleFields = every{
	math.MinInt64, time.Minute, -1.5, "é\xff", true, time.Date(1, 2, 3, 4, 5, 6, 7, time.UTC),
	netip.MustParseAddr("fe80::1%eth0"), netip.Addr{}, place{"a", []string{"b"}, &place{Name: "c"}},
}

func (e every) append(r *Router) []byte {
	b := AppendFloat(AppendDuration(AppendInt(r.Fields(), e.Int), e.Duration), e.Float)
	b = AppendTime(AppendBool(AppendString(b, e.String), e.Bool), e.Time)
	return AppendValue(r, AppendIP(AppendIP(b, e.IP), e.None), e.Place)
}

func readEvery(data []byte) (every, error) {
	f := ReadFields(data)
	e := every{f.Int(), f.Duration(), f.Float(), f.String(), f.Bool(), f.Time(), f.IP(), f.IP(), ReadValue(&f, place{})}
	return e, f.Err()
}

var (
	sampleProgress = Progress{Bound: Stamp{Time: 40, Arrival: 50, Input: 1, Seq: 3}, Newest: 50}
	sampleStamps   = []Stamp{
		{Time: -7, Arrival: -7},
		{Time: 45, Arrival: 50, Input: 1, Agent: 2, Seq: 2, Path: []byte{9}},
		{Time: 50, Arrival: 50, Seq: 1},
	}
)

// version1 must stay readable, and must be what is written for as long as Version is 1.
const version1 = "0164500314010000000d00000368040a010201094effffffffffffffffff0180e0ba84bf03000000000000f8bf03c3a9ff01" +
	"9bf0b1f6ce030714fe80000000000000000000000000000165746830000803050161080105016208010803050163080000040a0100"

func oneBuilder() *Router { return &Router{Groups: [][]Builder{make([]Builder, 1)}} }

func sampleBatch() []byte {
	r := oneBuilder()
	for _, i := range []int{0, 2, 1} {
		r.Stamp = sampleStamps[i]
		if i == 1 {
			r.Send(0, 0, uint32(i), sampleFields.append(r))
		} else {
			r.Send(0, 0, uint32(i), nil)
		}
	}
	return r.Groups[0][0].Seal(sampleProgress)
}

func readAll(batch []byte) (p Progress, events []Event, err error) {
	r, err := Open(batch, 0)
	if err != nil {
		return p, nil, err
	}
	for r.Next() {
		events = append(events, r.Event)
	}
	return r.Progress, events, r.Err()
}

func TestVersion1(t *testing.T) {
	stored, _ := hex.DecodeString(version1)
	if written := sampleBatch(); !bytes.Equal(written, stored) {
		t.Errorf("the format has changed: %x", written)
	}
	progress, events, err := readAll(stored)
	if err != nil || len(events) != len(sampleStamps) || progress.Newest != 50 || progress.Bound.compare(&sampleProgress.Bound) != 0 {
		t.Fatal(progress, events, err)
	}
	for i, e := range events {
		if e.Kind != uint32(i) || e.Stamp.compare(&sampleStamps[i]) != 0 {
			t.Errorf("event %d is %v", i, e)
		}
	}
	if got, err := readEvery(events[1].Fields); err != nil || !reflect.DeepEqual(got, sampleFields) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := Open([]byte{2, 0}, 0); !strings.Contains(fmt.Sprint(err), "version 2") {
		t.Errorf("a later version gives %v", err)
	}
}

// A change in these would send a key's events to a partition that does not hold its state.
func TestHashesNeverChange(t *testing.T) {
	got := fmt.Sprintf("%x %x %x %x %x", HashInt(1, -2), HashString(0, "ann"), HashFloat(0, 1.5), HashBool(3, true), HashIP(0, netip.MustParseAddr("10.0.0.1")))
	if want := "1f9b169df08b3b57 a4755a0df45dec05 b4e69408b7880000 c99d164a14627b88 9d5977d7242971b8"; got != want {
		t.Errorf("got %s", got)
	}
	if HashFloat(1, math.Copysign(0, -1)) != HashFloat(1, 0) {
		t.Error("the two zeros are different keys")
	}
}

func TestKeysSpreadEvenly(t *testing.T) {
	for name, hash := range map[string]func(int64) uint64{
		"ints":      func(i int64) uint64 { return HashInt(0, i) },
		"multiples": func(i int64) uint64 { return HashInt(0, i<<32) },
		"strings":   func(i int64) uint64 { return HashString(0, fmt.Sprint("user", i)) },
	} {
		r := &Router{Groups: [][]Builder{make([]Builder, 7)}}
		for i := range int64(7000) {
			r.Send(0, hash(i), 0, nil)
		}
		for i := range r.Groups[0] {
			if _, events, _ := readAll(r.Groups[0][i].Seal(Progress{})); len(events) < 850 || len(events) > 1150 {
				t.Errorf("%s: partition %d has %d of 7000 keys", name, i, len(events))
			}
		}
	}
}

func TestFieldsThatAreCutShortOrTooLongAreDamaged(t *testing.T) {
	data := sampleFields.append(oneBuilder())
	for size := range len(data) {
		if _, err := readEvery(data[:size]); err == nil {
			t.Errorf("%d of %d bytes pass", size, len(data))
		}
	}
	if _, err := readEvery(append(data, 0)); err == nil {
		t.Error("a byte too many passes")
	}
}

func TestAValueThatCannotTravelIsAnError(t *testing.T) {
	r := oneBuilder()
	if AppendValue(r, nil, struct{ C chan int }{make(chan int)}); !strings.Contains(fmt.Sprint(r.Err), "cannot be sent") {
		t.Errorf("got %v", r.Err)
	}
}

func TestDropBeforeCountsAnEventOnce(t *testing.T) {
	r := &Router{Groups: [][]Builder{make([]Builder, 1), make([]Builder, 1)}}
	for i := range 5 {
		r.Stamp = Stamp{Time: int64(i), Arrival: int64(i), Seq: uint64(i)}
		r.Send(0, 0, 0, nil)
		r.Send(1, 0, 0, nil)
	}
	dropped := r.DropBefore(3)
	if _, events, _ := readAll(r.Groups[1][0].Seal(Progress{})); dropped != 3 || len(events) != 2 || events[0].Stamp.Time != 3 {
		t.Errorf("dropped %d, and left %v", dropped, events)
	}
}

func FuzzReadingNeverPanics(f *testing.F) {
	sample := sampleBatch()
	for i := range sample {
		changed := bytes.Clone(sample)
		changed[i] ^= 0xff
		f.Add(changed)
	}
	f.Fuzz(func(t *testing.T, batch []byte) {
		_, events, _ := readAll(batch)
		for _, e := range events {
			_, _ = readEvery(e.Fields)
		}
	})
}
