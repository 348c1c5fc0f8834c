// Package livetest stands in for a program, in the tests of live sources and sinks.
package livetest

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cepgen/cepgen/host/live"
)

const patience = 60 * time.Second

// Run is a source that is running, and the receiver of what it gets.
type Run struct {
	t      *testing.T
	ctx    context.Context
	cancel func()
	ended  chan struct{}
	err    error

	mutex    sync.Mutex
	takes    int // messages with data, before it stalls
	messages []string
	log      []string
	lost     int64
	cursor   func() string
}

// Start opens a source and runs it. Each message is at once covered by a checkpoint.
func Start(t *testing.T, address string, s live.Settings) *Run {
	return StartStalling(t, address, s, -1)
}

// StartStalling is like Start, but stalls after so many messages, and says "stalled".
func StartStalling(t *testing.T, address string, s live.Settings, messages int) *Run {
	t.Helper()
	r := &Run{t: t, takes: messages, ended: make(chan struct{}), cursor: func() string { return s.Cursor }}
	r.ctx, r.cancel = context.WithCancel(t.Context())
	a, protocol := parse(t, address)
	settings := s
	settings.Say, settings.MaxRecord = r.note, 1<<20
	source, err := protocol.Source(r.ctx, a, settings)
	go func() {
		defer close(r.ended)
		if r.err = err; err == nil {
			r.err = source(r)
		}
	}()
	t.Cleanup(func() { r.Stop() })
	return r
}

func parse(t *testing.T, address string) (*live.Address, live.Protocol) {
	t.Helper()
	a, err := live.Parse(address)
	Check(t, err)
	protocol, err := a.Protocol()
	Check(t, err)
	return a, protocol
}

// Check ends the test at an error.
func Check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *Run) locked(f func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	f()
}

func (r *Run) note(format string, args ...any) {
	r.locked(func() { r.log = append(r.log, fmt.Sprintf(format, args...)) })
}

func (r *Run) Up()                             { r.note("up") }
func (r *Run) Down(cause error, _ bool)        { r.note("down: %v", cause) }
func (r *Run) Lane(name string, _ live.Source) { r.t.Errorf("the source started the lane %s", name) }

func (r *Run) Partition(name string, _ func(live.Partition) error) { r.Lane(name, nil) }

func (r *Run) Lost(count int64, cause string) {
	r.locked(func() { r.lost += count })
	r.note("lost %d: %s", count, cause)
}

func (r *Run) Stream(s live.Stream) error {
	data, err := io.ReadAll(s.Reader)
	if err != nil {
		return err
	}
	return r.Message(live.Message{Data: data, Cursor: s.Cursor, Done: s.Done})
}

func (r *Run) Message(m live.Message) error {
	if len(m.Data) > 0 && r.stalls() {
		r.note("stalled")
		<-r.ctx.Done()
	}
	if err := r.ctx.Err(); err != nil {
		return err
	}
	if m.Err != nil {
		r.note("bad: %v", m.Err)
	}
	r.locked(func() {
		if len(m.Data) > 0 {
			r.messages = append(r.messages, strings.TrimSpace(string(m.Data)))
		}
		if m.Cursor != nil {
			r.cursor = m.Cursor
		}
	})
	if m.Done != nil {
		m.Done(live.Tally{})
	}
	return nil
}

func (r *Run) stalls() (stalls bool) {
	r.locked(func() { stalls = len(r.messages) == r.takes })
	return stalls
}

// Until waits for a condition.
func (r *Run) Until(what string, holds func() bool) {
	r.t.Helper()
	for start, ended := time.Now(), false; !holds(); {
		if ended || time.Since(start) > patience {
			r.t.Fatalf("waited in vain for %s; the messages are %.500s, and the log is\n%s", what, fmt.Sprint(r.Messages()), r.Log())
		}
		select {
		case <-r.ended:
			ended = true
			r.note("ended: %v", r.err)
		case <-time.After(2 * time.Millisecond):
		}
	}
}

// Messages returns the data that has come.
func (r *Run) Messages() (messages []string) {
	r.locked(func() { messages = slices.Clone(r.messages) })
	return messages
}

// Gets waits for the last of some messages, and checks that just those have come.
func (r *Run) Gets(want ...string) *Run {
	r.t.Helper()
	r.Until(want[len(want)-1], func() bool { return slices.Contains(r.Messages(), want[len(want)-1]) })
	if got := r.Messages(); !slices.Equal(got, want) {
		r.t.Fatalf("got %q, want %q; the log is\n%s", got, want, r.Log())
	}
	return r
}

// Log has a line for all else that the source has told: "up", "down: ", "lost N: ", "bad: ", and what it said.
func (r *Run) Log() (log string) {
	r.locked(func() { log = strings.Join(r.log, "\n") })
	return log
}

// Logs waits for a pattern in the log.
func (r *Run) Logs(pattern string) *Run {
	r.t.Helper()
	compiled := regexp.MustCompile("(?m)" + pattern)
	r.Until(pattern, func() bool { return compiled.MatchString(r.Log()) })
	return r
}

// Loses checks the count of lost messages. With none, no other loss or bad record may have been named either.
func (r *Run) Loses(want int64) *Run {
	r.t.Helper()
	var got int64
	r.locked(func() { got = r.lost })
	if log := r.Log(); got != want || want == 0 && regexp.MustCompile(`(?m)^(lost|bad)`).MatchString(log) {
		r.t.Fatalf("want %d lost; the log is\n%s", want, log)
	}
	return r
}

// Fails waits for the source to end with an error that holds some text.
func (r *Run) Fails(text string) {
	r.t.Helper()
	r.Logs("^ended: .*" + regexp.QuoteMeta(text))
}

// Cursor returns the source's place after the latest message.
func (r *Run) Cursor() (cursor string) {
	r.locked(func() { cursor = r.cursor() })
	return cursor
}

// Stop ends the source, and returns the settings that a restart would give it.
func (r *Run) Stop() live.Settings {
	r.cancel()
	<-r.ended
	return live.Settings{Durable: true, Cursor: r.Cursor()}
}

// Sink opens a sink.
func Sink(t *testing.T, address string) live.Sink {
	t.Helper()
	a, protocol := parse(t, address)
	sink, err := protocol.Sink(t.Context(), a, live.Settings{Say: t.Logf})
	Check(t, err)
	t.Cleanup(sink.Close)
	return sink
}

// Matches makes a match of each text.
func Matches(texts ...string) (matches []live.Match) {
	for i, text := range texts {
		matches = append(matches, live.Match{Number: int64(i + 1), Query: "Q", Text: []byte(text + "\n")})
	}
	return matches
}

// Numbers spells the numbers from first to last.
func Numbers(first, last int) (texts []string) {
	for n := first; n <= last; n++ {
		texts = append(texts, fmt.Sprint(n))
	}
	return texts
}
