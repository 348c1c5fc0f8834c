package lane_test

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/internal/hosttest"
)

func TestALastLineWithNoEnd(t *testing.T) {
	const order, whole = "type,ts,id\nOrder,1,12345\n", `{"type":"Order","ts":1,"id":7}`
	for name, c := range map[string]struct {
		text, more string
		flag       string
		status     int
		says       string
	}{
		"waits":                       {order + "Pay,2,12", "345\n", "--sort=false", 0, "1 event, 1 match"},
		"waits inside quotes":         {order + "Pay,2,\"12\n", "\"\n", "--sort=false", 0, "1 event, 0 matches, 0 bad"},
		"is taken if it is whole":     {whole, "\n", "--sort=false", 0, "0 events"},
		"is taken under --drain":      {order + "Pay,2,12345", "\n", "--drain", 0, "0 events"},
		"is a loss if it grows, then": {order + "Pay,2,12", "345\n", "--drain", 1, "in:3: the line was taken as it stood"},
	} {
		t.Run(name, func(t *testing.T) {
			w := hosttest.NewWorld(t)
			var run *hosttest.Run
			for _, text := range []string{c.text, c.text + c.more} {
				if err := os.WriteFile("in", []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
				run = w.Start("in", "--state=state", c.flag).Wait()
			}
			run.Exits(c.status, c.says)
		})
	}
}

func TestTheLanesOfASourceAreMergedAndResumed(t *testing.T) {
	hosttest.Simulate(t, "two", func(t *testing.T, w *hosttest.World) {
		start := time.Now().Add(-24 * time.Hour)
		texts := map[string]string{"pays": hosttest.Record("Pay", 1, start.Add(time.Second)), "orders": hosttest.Record("Order", 1, start)}
		live.Register(live.Protocol{Source: func(ctx context.Context, _ *live.Address, s live.Settings) (live.Source, error) {
			return func(r live.Receiver) error {
				for _, name := range []string{"pays", "orders"} {
					r.Lane(name, func(r live.Receiver) (err error) {
						if r.Up(); s.Lanes[name] != "read" {
							err = r.Message(live.Message{Data: []byte(texts[name]), Cursor: func() string { return "read" }})
						}
						<-ctx.Done()
						return err
					})
					time.Sleep(time.Second)
				}
				r.Up()
				<-ctx.Done()
				return nil
			}, nil
		}}, "nats")
		for _, want := range []string{hosttest.Match("Paid", 1), ""} {
			run := w.Start("nats://topic", "--state=state")
			time.Sleep(time.Minute)
			run.Stop().Exits(0).Prints(want)
		}
	})
}
