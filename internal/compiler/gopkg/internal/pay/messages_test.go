package pay

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/cepgen/cepgen/internal/compiler/gopkg/internal/pay/pb"
	"github.com/cepgen/cepgen/runtime"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 123456789, time.UTC)

const (
	full = `"userId": "ann", "at": "2026-03-01T12:00:00.123456789Z", "cents": "9007199254740993", "status": "STATUS_PAID", "tip": 0,
		"card": {"last4": "4242"}, "tags": ["app", "web"], "items": [{"sku": "a", "cents": 5}, {"sku": "b"}, {"cents": 0}],
		"labels": {"shop": ""}, "took": "1.5s", "coupon": "", "earlier": ["STATUS_DECLINED", 7]`
	bare = `"at": "2026-03-01T12:00:00.123456789Z", "status": 1, "iban": ""`
)

func some[T any](v T) Optional[T] { return Optional[T]{Value: v, Valid: true} }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// parse gives a message as a service would have it, from its wire format.
func parse[M proto.Message](t *testing.T, m M, members string) M {
	t.Helper()
	must(t, protojson.Unmarshal([]byte("{"+members+"}"), m))
	wire, err := proto.Marshal(m)
	must(t, err)
	must(t, proto.Unmarshal(wire, m))
	return m
}

func TestEachAPIGivesTheSameFields(t *testing.T) {
	want := map[string]ReadOpenMatch{
		full: {
			Start: noon, End: noon, UserId: "ann", At: noon, Cents: 9007199254740993, Status: pb.Status_STATUS_PAID, Tip: some[int32](0),
			Method: some("card"), Last4: some("4242"), Took: some(1500 * time.Millisecond), Coupon: some(""), Shop: some(""),
			Prices: []int64{5, 0}, Sku: some("b"), Items: 3, Web: true, Retried: true,
		},
		bare: {Start: noon, End: noon, At: noon, Status: pb.Status_STATUS_PAID, Method: some("iban"), Iban: some(""), Cardless: true},
	}
	for members, want := range want {
		var got []ReadOpenMatch
		m := NewMatcher(Handlers{
			ReadOpen:   func(match *ReadOpenMatch) { got = append(got, *match.Clone()) },
			ReadHybrid: func(match *ReadHybridMatch) { got = append(got, ReadOpenMatch(*match.Clone())) },
			ReadOpaque: func(match *ReadOpaqueMatch) { got = append(got, ReadOpenMatch(*match.Clone())) },
		}, Options{})
		must(t, m.PushOpen(parse(t, &pb.Payment{}, members)))
		must(t, m.PushHybrid(parse(t, &pb.Hybrid{}, members)))
		must(t, m.PushOpaque(parse(t, &pb.Opaque{}, members)))
		for _, event := range []string{"Open", "Hybrid", "Opaque"} {
			must(t, m.PushJSON(fmt.Appendf(nil, `{"type": %q, %s}`, event, strings.ReplaceAll(members, "\n", ""))))
		}
		if diff := cmp.Diff([]ReadOpenMatch{want, want, want, want, want, want}, got); diff != "" {
			t.Errorf("-want +got:\n%s", diff)
		}
	}
}

func TestAMessageNeedsItsTime(t *testing.T) {
	m := NewMatcher(Handlers{}, Options{})
	for i, err := range []error{
		m.PushOpen(nil), m.PushOpaque(&pb.Opaque{}), m.PushEnvelope(&Envelope{}),
		m.PushOpen(&pb.Payment{At: &timestamppb.Timestamp{Seconds: 1 << 62}}),
	} {
		if !errors.Is(err, runtime.ErrTimeRange) {
			t.Errorf("push %d gave %v", i, err)
		}
	}
	for record, want := range map[string]string{
		`{"type": "Open"}`: "field At: the event's time is unset",
		`{"type": "Open", "at": "9999-01-01T00:00:00Z"}`:   "outside the years",
		`{"type": "Opaque", "cents": "many"}`:              `"many"`,
		`{"type": "Envelope", "offset": 1, "payment": []}`: "field Payment",
	} {
		if err := m.PushJSON([]byte(record)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", record, err)
		}
	}
}

// Every event is one message, which is changed in place down to its inner pointers.
func TestAReusedMessageChangesNothing(t *testing.T) {
	play := func(t *testing.T, o Options, batched, restarts bool, lastCard string) (got []*TwiceMatch, pushed []*pb.Opaque) {
		handlers := Handlers{Twice: func(match *TwiceMatch) { got = append(got, match.Clone()) }}
		m := NewMatcher(handlers, o)
		e, batch := &Envelope{Payment: parse(t, &pb.Opaque{}, full)}, m.NewBatch()
		for i, card := range []string{"1111", "2222", lastCard} {
			e.Offset = int64(2 - i)
			e.Payment.GetCard().Last4, e.Payment.GetItems()[0].Sku, e.Payment.GetLabels()["shop"] = card, fmt.Sprint("sku", i), card
			e.Payment.GetAt().Seconds++
			if pushed = append(pushed, proto.CloneOf(e.Payment)); batched {
				batch.AddEnvelope(e)
			} else {
				must(t, m.PushEnvelope(e))
			}
			if restarts {
				var saved bytes.Buffer
				must(t, m.Snapshot(&saved))
				m = NewMatcher(handlers, o)
				must(t, m.Restore(&saved))
			}
		}
		e.Payment.GetCard().Last4 = "gone"
		must(t, batch.Push(nil))
		must(t, m.Drain())
		return got, pushed
	}
	for _, c := range []struct {
		lateness          time.Duration
		batched, restarts bool
	}{{}, {lateness: time.Hour}, {batched: true}, {restarts: true}, {lateness: time.Hour, restarts: true}} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			if got, _ := play(t, Options{Lateness: c.lateness}, c.batched, c.restarts, "3333"); got != nil {
				t.Errorf("three cards gave the match %v", got[0])
			}
			got, pushed := play(t, Options{Lateness: c.lateness}, c.batched, c.restarts, "1111")
			want := []*TwiceMatch{{
				Start: noon.Add(time.Second), End: noon.Add(3 * time.Second), First: Envelope{2, pushed[0]},
				Card: some(pushed[0].GetCard()), Between: pushed[1:2], Items: some(pushed[0].GetItems()),
			}}
			if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func TestACloneHasItsOwnMessages(t *testing.T) {
	match := &TwiceMatch{Card: some(&pb.Card{Last4: "1111"}), Between: []*pb.Opaque{parse(t, &pb.Opaque{}, full)}}
	clone := match.Clone()
	clone.Card.Value.Last4 = "2222"
	clone.Between[0].GetCard().Last4 = "2222"
	if match.Card.Value.Last4 != "1111" || match.Between[0].GetCard().Last4 != "4242" {
		t.Errorf("the match became %v", match)
	}
}

func TestScalarsOfMessagesAllocateNothing(t *testing.T) {
	for _, lateness := range []time.Duration{0, 10 * time.Second} {
		matches := 0
		m := NewMatcher(Handlers{
			ReadOpen: func(*ReadOpenMatch) { matches++ }, ReadHybrid: func(*ReadHybridMatch) { matches++ }, ReadOpaque: func(*ReadOpaqueMatch) { matches++ },
		}, Options{Lateness: lateness})
		open, hybrid, opaque, batch := parse(t, &pb.Payment{}, full), parse(t, &pb.Hybrid{}, full), parse(t, &pb.Opaque{}, full), m.NewBatch()
		allocations := testing.AllocsPerRun(1, func() {
			for range 1000 {
				open.At.Seconds++
				hybrid.GetAt().Seconds++
				opaque.GetAt().Seconds++
				batch.AddOpaque(opaque)
				must(t, errors.Join(m.PushOpen(open), m.PushHybrid(hybrid), m.PushOpaque(opaque), batch.Push(nil)))
			}
		})
		if allocations != 0 || matches < 7000 {
			t.Errorf("with a lateness of %v, %d matches took %v allocations", lateness, matches, allocations)
		}
	}
}

func BenchmarkPush(b *testing.B) {
	m, e := NewMatcher(Handlers{}, Options{}), &Envelope{Offset: 1, Payment: &pb.Opaque{}}
	if err := protojson.Unmarshal([]byte("{"+full+"}"), e.Payment); err != nil {
		b.Fatal(err)
	}
	for name, push := range map[string]func() error{
		"scalars": func() error { return m.PushOpaque(e.Payment) },
		"kept":    func() error { return m.PushEnvelope(e) },
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				e.Payment.GetAt().Seconds += 61 // so that one run is open
				if err := push(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
