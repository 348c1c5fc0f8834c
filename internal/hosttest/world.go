package hosttest

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cepgen/cepgen/host"
	"github.com/cepgen/cepgen/host/live"
)

// World is all that lies outside the program. Its addresses are nats://NAME for a log that can be read
// again, --listen for senders, and nats://out for the sink. Tests that have one cannot run in parallel.
type World struct {
	// Send is the sink. It takes one match.
	Send func(ctx context.Context, m live.Match) error

	t        *testing.T
	mutex    sync.Mutex
	logs     map[string][]string
	listener live.Receiver
	stopped  <-chan struct{} // the listener's end
	status   live.Status
}

// poll is how often a log is looked at.
const poll = 100 * time.Millisecond

// NewWorld returns one with empty logs, and moves the test to an empty folder.
func NewWorld(t *testing.T) *World {
	w := &World{t: t, logs: map[string][]string{}}
	t.Chdir(t.TempDir())
	live.Register(live.Protocol{Source: w.openLog, Sink: w.openSink}, "nats")
	live.Register(live.Protocol{Source: w.openListener}, "listen")
	return w
}

// Write adds some records to a log, all at once.
func (w *World) Write(log string, records ...string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.logs[log] = append(w.logs[log], strings.Join(records, ""))
}

func (w *World) written(log string, from int) []string {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.logs[log][from:]
}

func (w *World) openLog(ctx context.Context, a *live.Address, s live.Settings) (live.Source, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.status = s.Status
	return func(r live.Receiver) error {
		read, _ := strconv.Atoi(s.Cursor)
		for r.Up(); ctx.Err() == nil; time.Sleep(poll) {
			for _, text := range w.written(a.Host, read) {
				read++
				cursor := strconv.Itoa(read)
				if r.Message(live.Message{Data: []byte(text), Cursor: func() string { return cursor }}) != nil {
					return nil
				}
			}
		}
		return nil
	}, nil
}

func (w *World) openListener(ctx context.Context, _ *live.Address, s live.Settings) (live.Source, error) {
	return func(r live.Receiver) error {
		w.mutex.Lock()
		w.listener, w.stopped, w.status = r, ctx.Done(), s.Status
		w.mutex.Unlock()
		r.Up()
		<-ctx.Done()
		return nil
	}, nil
}

// Post sends records to the listener, and reports whether it answered.
func (w *World) Post(records ...string) (live.Tally, bool) {
	w.mutex.Lock()
	r, stopped := w.listener, w.stopped
	w.mutex.Unlock()
	answer := make(chan live.Tally, 1)
	if r == nil || r.Message(live.Message{Data: []byte(strings.Join(records, "")), Done: func(t live.Tally) { answer <- t }}) != nil {
		return live.Tally{}, false
	}
	select {
	case tally := <-answer:
		return tally, true
	case <-stopped:
		return live.Tally{}, len(answer) > 0
	}
}

// Status is that of the latest run.
func (w *World) Status() live.Status {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.status
}

type sink struct {
	*World
	ctx context.Context
}

func (w *World) openSink(ctx context.Context, _ *live.Address, _ live.Settings) (live.Sink, error) {
	return sink{w, ctx}, nil
}

func (s sink) Send(_ context.Context, matches []live.Match) (int, error) {
	if err := s.World.Send(s.ctx, matches[0]); err != nil {
		return 0, err
	}
	return 1, nil
}

func (sink) Close() {}

// Run is the program, while it runs and after.
type Run struct {
	Out, Err text
	Status   int

	t    *testing.T
	stop func()
	done chan struct{}
}

// text is a strings.Builder for several goroutines.
type text struct {
	mutex sync.Mutex
	b     strings.Builder
}

func (t *text) Write(p []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.b.Write(p)
}

func (t *text) String() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.b.String()
}

// Start starts the program.
func (w *World) Start(args ...string) *Run {
	ctx, stop := context.WithCancel(context.Background())
	r := &Run{t: w.t, stop: stop, done: make(chan struct{})}
	go func() {
		defer close(r.done)
		r.Status = host.Run(ctx, Program, args, &r.Out, &r.Err)
	}()
	return r
}

// Stop is a signal, and then Wait.
func (r *Run) Stop() *Run {
	r.stop()
	return r.Wait()
}

// Wait waits for the program to end.
func (r *Run) Wait() *Run {
	<-r.done
	return r
}

// Exits checks the exit status, and that standard error has some texts.
func (r *Run) Exits(status int, says ...string) *Run {
	r.t.Helper()
	var faults []string
	if r.Status != status {
		faults = append(faults, fmt.Sprintf("status %d, want %d", r.Status, status))
	}
	for _, want := range says {
		if !strings.Contains(r.Err.String(), want) {
			faults = append(faults, fmt.Sprintf("it did not say %q", want))
		}
	}
	if faults != nil {
		r.t.Errorf("%s:\n%s", strings.Join(faults, "; "), &r.Err)
	}
	return r
}

// Prints checks standard output so far.
func (r *Run) Prints(want ...string) *Run {
	r.t.Helper()
	if got := r.Out.String(); got != strings.Join(want, "") {
		r.t.Errorf("it printed\n%swant\n%sand said\n%s", got, strings.Join(want, ""), &r.Err)
	}
	return r
}

// Simulate runs a subtest in a world whose time passes only while all wait.
func Simulate(t *testing.T, name string, test func(*testing.T, *World)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(26*365*24*time.Hour + 137*time.Millisecond) // from the year 2000, and off the whole second
			test(t, NewWorld(t))
			time.Sleep(time.Minute) // for the timers that a stopped run leaves
		})
	})
}
