package sink_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/internal/hosttest"
)

func backlog(w *hosttest.World, matches int) (numbers []int64) {
	var records []string
	for id := range matches {
		records = append(records, hosttest.Record("Order", id, time.Now()), hosttest.Record("Pay", id, time.Now()))
		numbers = append(numbers, int64(id+1))
	}
	w.Write("a", records...)
	return numbers
}

func TestASlowSinkGetsEachMatchOnce(t *testing.T) {
	hosttest.Simulate(t, "across signals", func(t *testing.T, w *hosttest.World) {
		var got []int64
		w.Send = func(_ context.Context, m live.Match) error {
			if time.Sleep(50 * time.Millisecond); string(m.Text) != hosttest.Match("Paid", m.Number-1) || m.Query != "Paid" {
				t.Errorf("match %d is %s", m.Number, m.Text)
			}
			got = append(got, m.Number)
			return nil
		}
		want, args := backlog(w, 1000), []string{"nats://a", "--state=state", "--out=nats://out"}
		for range 2 {
			run := w.Start(args...)
			time.Sleep(time.Second)
			first, _ := os.ReadFile("state")
			time.Sleep(11 * time.Second)
			if second, _ := os.ReadFile("state"); slices.Equal(first, second) {
				t.Error("no checkpoint was written while matches were sent")
			}
			run.Stop().Exits(0, "that the output has not taken yet")
		}
		run := w.Start(args...)
		time.Sleep(time.Minute)
		if run.Stop().Exits(0); !slices.Equal(got, want) {
			t.Errorf("the sink got %v", got)
		}
	})
	hosttest.Simulate(t, "or its loss is named", func(t *testing.T, w *hosttest.World) {
		w.Send = func(context.Context, live.Match) error { time.Sleep(time.Second); return nil }
		backlog(w, 100)
		run := w.Start("nats://a", "--out=nats://out")
		time.Sleep(10 * time.Second)
		run.Stop().Exits(2, "with matches lost: the output had not taken 8")
	})
}

func TestAnUnwantedMatchIsSetAside(t *testing.T) {
	hosttest.Simulate(t, "with --rejects", func(t *testing.T, w *hosttest.World) {
		var got []int64
		w.Send = func(_ context.Context, m live.Match) error {
			if m.Number == 2 {
				return live.Unwanted{Cause: errors.New("400 Bad Request")}
			}
			got = append(got, m.Number)
			return nil
		}
		backlog(w, 3)
		args := []string{"nats://a", "--state=state", "--out=nats://out"}
		w.Start(args...).Wait().Exits(2, "400 Bad Request; with --rejects")
		run := w.Start(append(args, "--rejects=rejects")...)
		time.Sleep(time.Second)
		run.Stop().Exits(1, "match 2, of Paid, was refused", "The output refused 1 match")
		kept, _ := os.ReadFile("rejects")
		if !slices.Equal(got, []int64{1, 3}) || !strings.Contains(string(kept), `"line":2,"reason":"undelivered","cause":"400 Bad Request","record":"{\"query\":\"Paid\"`) {
			t.Errorf("the sink got %v, and the file has %s", got, kept)
		}
	})
}
