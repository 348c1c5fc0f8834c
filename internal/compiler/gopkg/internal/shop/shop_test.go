package shop

import (
	"bytes"
	"encoding/json"
	"errors"
	gomath "math"
	"math/rand/v2"
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/cepgen/cepgen/internal/compiler/gopkg/internal/shop/geo"
	engine "github.com/cepgen/cepgen/runtime"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func at(minutes int) Meta { return Meta{PlacedAt: noon.Add(time.Duration(minutes) * time.Minute)} }

func some[T any](v T) Optional[T] { return Optional[T]{Value: v, Valid: true} }

func must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateComparable(netip.Addr{}), cmp.AllowUnexported(event{}), cmpopts.EquateEmpty(),
		cmp.Transformer("time", func(s Stamp) time.Time { return time.Time(s) })); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// matches collects what the handlers are given.
type matches struct {
	Teleports []*TeleportMatch
	Fields    []*FieldsMatch
	Heavy     []*HeavyMatch
	Calls     []*CallsMatch
}

func (all *matches) matcher(options Options) *Matcher {
	return NewMatcher(Handlers{
		Teleport: func(m *TeleportMatch) { all.Teleports = append(all.Teleports, m.Clone()) },
		Fields:   func(m *FieldsMatch) { all.Fields = append(all.Fields, m.Clone()) },
		Heavy:    func(m *HeavyMatch) { all.Heavy = append(all.Heavy, m.Clone()) },
		Calls:    func(m *CallsMatch) { all.Calls = append(all.Calls, m.Clone()) },
	}, options)
}

func TestFieldsKeepTheirTypesAndNilIsNull(t *testing.T) {
	var got matches
	m := got.matcher(Options{})
	full := Order{Meta: at(0), Extra: &Extra{"n"}, Customer: "ann", Status: Paid, Quantity: -128, Price: 0.1,
		Ship: &Address{"Oslo", new(int16(-2))}, From: net.ParseIP("10.0.0.1"), Cancelled: &noon, Place: geo.Point{X: 99}}
	full.Session = gomath.MaxUint64
	must(t, m.PushOrder(&full), m.PushOrder(&Order{Meta: at(0), Status: Paid, Price: 0.1}),
		m.PushOrder(&Order{Meta: at(0), Status: Open, Price: 0.1}), m.PushOrder(&Order{Meta: at(0), Status: Paid, Price: 0.1, Delay: time.Hour}))
	same(t, got.Fields, []*FieldsMatch{{
		Start: noon, End: noon, Customer: "ann", Qty: -128, Price: 0.1, Session: gomath.MaxUint64, Note: some("n"), City: some("Oslo"),
		Floor: some[int16](-2), From: some(netip.MustParseAddr("10.0.0.1")), Cancelled: some(noon), Place: geo.Point{X: 99},
	}, {Start: noon, End: noon, Price: 0.1}})
}

func TestAHugeUint64IsAKeyButNoQuantity(t *testing.T) {
	var got matches
	m := got.matcher(Options{})
	order := func(session, size uint64) *Order { return &Order{Meta: Meta{noon, session}, Bytes: size} }
	must(t, m.PushOrder(order(1<<63+1, 2000)), m.PushOrder(order(1, 3000)), m.PushOrder(order(1<<63+1, 4000)))
	if err := m.PushOrder(order(1, 1<<63)); !errors.Is(err, engine.ErrRange) || !strings.Contains(err.Error(), "Order.Bytes") {
		t.Errorf("2^63 bytes gave %v", err)
	}
	same(t, got.Heavy, []*HeavyMatch{{Start: noon, End: noon, Bytes: 6000, Orders: []Order{*order(1<<63+1, 2000), *order(1<<63+1, 4000)}}})
	same(t, m.Stats().Events, 3)
}

func TestCalls(t *testing.T) {
	var got matches
	m := got.matcher(Options{})
	must(t,
		m.PushOrder(&Order{Meta: Meta{noon, gomath.MaxUint64}, Extra: &Extra{"A@B.C"}, Quantity: 7, Price: 9, Bytes: 127, Ship: &Address{"x", new(int16(7))}}),
		m.PushOrder(&Order{Meta: at(0), Extra: &Extra{"ZZZZZ"}, Quantity: 7, Bytes: 128}),
		m.PushOrder(&Order{Meta: at(0), Quantity: -7}))
	same(t, got.Calls, []*CallsMatch{
		{Start: noon, End: noon, Total: 63, Twice: some[int64](254), Domain: some("b.c"), Hash: some[int64](gomath.MaxInt64), Largest: 9, City: some("X"), Share: some[int64](2)},
		{Start: noon, End: noon, Homeless: true, Largest: 7},
	})
}

func TestAPanicInAFunctionFailsTheMatcher(t *testing.T) {
	m := NewMatcher(Handlers{}, Options{})
	func() {
		defer func() { same(t, recover() != nil, true) }()
		must(t, m.PushOrder(&Order{Meta: at(0), Quantity: 7, Ship: &Address{Floor: new(int16(0))}}))
	}()
	for _, err := range []error{m.PushOrder(&Order{Meta: at(1)}), m.Flush(), m.Snapshot(new(bytes.Buffer))} {
		if !errors.Is(err, engine.ErrFailed) {
			t.Errorf("after a panic: %v", err)
		}
	}
}

func TestAParameterChangesUnderOpenRunsAndSnapshots(t *testing.T) {
	var got matches
	first, second := got.matcher(Options{}), got.matcher(Options{})
	trip := func(minutes int, x float64) *Order { return &Order{Meta: at(minutes), Place: geo.Point{X: x}} }
	must(t, first.PushOrder(trip(0, 0)), first.PushOrder(trip(60, 500)))
	same(t, len(got.Teleports), 0)

	var saved bytes.Buffer
	second.SetMaxSpeed(100)
	must(t, first.Snapshot(&saved), second.Restore(&saved), second.PushOrder(trip(120, 500)))
	same(t, got.Teleports, []*TeleportMatch{{Start: noon, End: at(120).PlacedAt, A: *trip(0, 0), B: *trip(120, 500)}})

	if second.SetParam("max_speed", "fast") == nil || second.SetParam("speed", "1") == nil {
		t.Error("SetParam took a bad value or name")
	}
	must(t, second.SetParam("max_speed", "1"), second.PushOrder(trip(180, 505)))
	same(t, len(got.Teleports), 2)
}

func randomOrder(r *rand.Rand, minutes int) Order {
	o := Order{Meta: at(minutes), Customer: CustomerID(rune('a' + r.IntN(3))), Status: Status(r.IntN(2)), Quantity: int8(6 + r.IntN(2)),
		Price: float32(r.IntN(2)) / 10, Bytes: uint64(r.IntN(2000)), Delay: time.Duration(r.IntN(3)) * time.Hour / 2, Place: geo.Point{X: float64(r.IntN(200)), Y: 1}}
	o.Session = []uint64{0, 0, gomath.MaxUint64}[r.IntN(3)]
	if r.IntN(2) == 0 {
		o.Extra, o.From = &Extra{"x@" + strings.Repeat("Y", r.IntN(5))}, net.IP{10, 0, 0, byte(r.IntN(9))}
	}
	if r.IntN(2) == 0 {
		o.Ship, o.Cancelled = &Address{City: strings.Repeat("c", r.IntN(4)), Floor: new(int16(1 + r.IntN(9)))}, new(o.PlacedAt.Add(time.Hour))
	}
	return o
}

// The same orders must match alike as structs, as JSON, and when they are reused, held and restored.
func TestEveryWayInGivesTheSameMatches(t *testing.T) {
	var plain, decoded, tried matches
	direct, reading, held := plain.matcher(Options{}), decoded.matcher(Options{}), tried.matcher(Options{Lateness: 5 * time.Minute})
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 400 {
		order := randomOrder(r, i)
		text, err := json.Marshal(order)
		must(t, err, direct.PushOrder(&order), reading.PushJSON(text), held.PushOrder(&order))
		clear(text)
		clear(order.From)
		if order.Extra != nil {
			order.Note = "gone"
		}
		if order.Ship != nil {
			order.Ship.City, *order.Ship.Floor, *order.Cancelled = "gone", 0, time.Time{}
		}
		if i%37 == 0 {
			var saved bytes.Buffer
			must(t, held.Snapshot(&saved))
			held = tried.matcher(Options{Lateness: 5 * time.Minute})
			must(t, held.Restore(&saved))
		}
	}
	must(t, held.Flush())
	if min(len(plain.Teleports), len(plain.Fields), len(plain.Heavy), len(plain.Calls)) < 10 {
		t.Fatal("too few matches to tell")
	}
	for _, m := range plain.Teleports {
		if m.A.Ship != nil && (m.A.Ship.City == "gone" || *m.A.Ship.Floor == 0) {
			t.Fatal("a match shares memory with a pushed event")
		}
	}
	same(t, decoded, plain)
	same(t, tried, plain)
}

func TestRecordsThatAStructCouldNotHoldAreBad(t *testing.T) {
	const record = `{"placed_at":"2026-03-01T12:00:00Z","customer":"a","status":0,"place":{"x":0,"y":0},`
	for rest, want := range map[string]string{`"qty":128}`: "-128 to 127", `"qty":1,"bytes":-1}`: "Bytes", `"qty":1,"price":1e39}`: "float32", `"price":1}`: "missing",
		`"qty":1,"session":-1}`: "negative", `"qty":1,"session":18446744073709551616}`: "too large", `"qty":1,"bytes":9223372036854775808}`: "too large"} {
		if err := NewMatcher(Handlers{}, Options{}).PushJSON([]byte(record + rest)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", rest, err, want)
		}
	}
	if err := NewCartMatcher(CartHandlers{}, CartOptions{}).PushJSON([]byte(`{"type":"Add","Millis":1}`)); err == nil || !strings.Contains(err.Error(), "only pushed from Go") {
		t.Errorf("a record for a struct with slices gave %v", err)
	}
}

func TestSlicesMapsAndByteKeys(t *testing.T) {
	var got []*CartGiftMatch
	handlers := CartHandlers{Gift: func(m *CartGiftMatch) { got = append(got, m.Clone()) }}
	m := NewCartMatcher(handlers, CartOptions{})
	first := func() event {
		return event{Millis: noon.UnixMilli(), ID: UUID{15: 1}, Tags: []string{"gift"}, Counts: map[string]*int{"a": new(1)}, Due: Stamp(noon), depth: new((*uint16)(nil))}
	}
	e := first()
	must(t, m.PushAdd(&e))
	e.Tags[0], *e.Counts["a"], e.Counts["b"] = "changed", 2, nil
	e.Tags = []string{"x", "y"}
	for range 40 { // threads that cannot merge would pass the limit
		must(t, m.PushAdd(&e))
	}
	var saved bytes.Buffer
	must(t, m.Snapshot(&saved))
	m = NewCartMatcher(handlers, CartOptions{})
	last := event{Millis: e.Millis, ID: UUID{15: 2}, Tags: []string{"wrap"}, Via: netip.MustParseAddr("10.1.1.1"), depth: new(new(uint16(3)))}
	must(t, m.Restore(&saved), m.PushAdd(&last))
	same(t, len(got), 0)
	last.ID = e.ID
	must(t, m.PushAdd(&last))
	same(t, got, []*CartGiftMatch{{Start: noon, End: noon, First: first(), ID: e.ID, Due: noon.Add(time.Hour)}})
	same(t, m.Stats().Evicted, 0)
}

func TestAStructWithPrivateParts(t *testing.T) {
	var levels []int64
	m := NewCartMatcher(CartHandlers{Again: func(m *CartAgainMatch) { levels = append(levels, m.Levels) }}, CartOptions{})
	ping := geo.Ping{Device: "d", Level: -3}
	if err := m.PushPing(&ping); !errors.Is(err, engine.ErrTimeRange) {
		t.Errorf("an unset time gave %v", err)
	}
	for _, minutes := range []int{0, 5} {
		ping.Seen = at(minutes).PlacedAt
		must(t, m.PushPing(&ping))
	}
	must(t, m.Drain())
	same(t, levels, []int64{-6})
}

func TestPushingAllocatesNothing(t *testing.T) {
	m := NewMatcher(Handlers{}, Options{Reserve: 1000})
	order := Order{Meta: at(0), Customer: "ann", Status: Paid, Quantity: 7, Price: 0.1, Bytes: 2000}
	push := func() {
		for i := range 1000 {
			order.PlacedAt, order.Place.X = order.PlacedAt.Add(time.Second), float64(i%2*50)
			if err := m.PushOrder(&order); err != nil {
				t.Fatal(err)
			}
		}
	}
	order.Session = 1 // with none, Hash allocates its error
	same(t, testing.AllocsPerRun(3, push), 0)
	same(t, m.Stats().Matches > 4000, true)
}
