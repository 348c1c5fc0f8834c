package stored

import (
	"fmt"
	"net/netip"
	"testing"
	"time"
)

const (
	streamLength = 400
	stoppedAt    = 250 // the number of events that the stored snapshots have seen
)

var options = Options{Lateness: time.Second}

// eventAt returns an *A, *B or *C. It is arithmetic on i alone, so that no change to a random
// number generator can part the stream from the stored snapshots.
func eventAt(i int) any {
	mixed := uint64(i+1) * 0x9e3779b97f4a7c15
	mixed = (mixed ^ mixed>>31) * 0xbf58476d1ce4e5b9
	pick := func(n uint64) int64 {
		mixed = mixed*6364136223846793005 + 1
		return int64(mixed >> 33 % n)
	}
	ts, n, x := 1_800_000_000_000+int64(i)*300-pick(900), pick(4), float64(pick(40))/4
	user := []string{"ann", "", "a name too long to be packed into a key", "zoë"}[pick(4)]
	switch pick(3) {
	case 0:
		return &A{ts, user, n, x, Optional[string]{Value: "seen"[:4*(n%2)], Valid: n%2 == 1}, netip.AddrFrom4([4]byte{192, 0, 2, byte(i)})}
	case 1:
		b := &B{Ts: ts, User: user, N: n, X: x}
		if n > 0 {
			b.Due.Set(time.UnixMilli(ts).UTC().Add(time.Hour))
		}
		return b
	}
	return &C{ts, user, n, n%2 == 0}
}

func push(m *Matcher, i int) error {
	switch e := eventAt(i).(type) {
	case *A:
		return m.PushA(e)
	case *B:
		return m.PushB(e)
	default:
		return m.PushC(e.(*C))
	}
}

// recorder keeps each query's matches as text.
type recorder map[string][]string

func record[M any](r recorder, query string) func(*M) {
	return func(match *M) { r[query] = append(r[query], fmt.Sprint(*match)) }
}

func newRecorded() (*Matcher, recorder) {
	r := recorder{}
	return NewMatcher(Handlers{
		Steps: record[StepsMatch](r, "Steps"), Shares: record[SharesMatch](r, "Shares"), Totals: record[TotalsMatch](r, "Totals"),
		Threads: record[ThreadsMatch](r, "Threads"), Absent: record[AbsentMatch](r, "Absent"),
		Linked: record[LinkedMatch](r, "Linked"), Reader: record[ReaderMatch](r, "Reader"),
	}, options), r
}

// play pushes a part of the stream, and drains at the end of the whole.
func play(t testing.TB, m *Matcher, from, to int) {
	t.Helper()
	for i := from; i < to; i++ {
		must(t, push(m, i))
	}
	if to == streamLength {
		must(t, m.Drain())
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
