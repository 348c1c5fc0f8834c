package lane

import (
	"testing"
	"time"

	"github.com/cepgen/cepgen/host/clock"
	"github.com/cepgen/cepgen/host/state"
)

// A file that was written during a stop must not hold the other files of its folder back.
func TestAFileOfABacklogIsNotAwaited(t *testing.T) {
	began := time.Unix(1772359200, 0)
	written, now := began.Add(-time.Minute), began.Add(clock.LeastAllowance+time.Second)
	l := &Lane{Pace: clock.NewInput(state.Pace{CaughtUp: true}, began), feed: &feed{began: began}, Chunk: new(Chunk)}
	l.Chunk.Arrived, l.Chunk.written = began, written
	l.Believe(written.UnixNano())
	l.Heard(now)
	other := clock.NewInput(state.Pace{}, began)
	later := clock.Event{From: &other, Time: written.Add(30 * time.Second).UnixNano(), Arrived: began}
	if new(clock.Clock).Awaits(later, clock.View{Input: &l.Pace, Next: clock.NoTime, Since: began}, now) {
		t.Error("a later event of another file waits for it")
	}
}
