package lane

import (
	"fmt"
	"time"

	"github.com/cepgen/cepgen/host/console"
	"github.com/cepgen/cepgen/host/source"
)

// Link is the state of a source's connection.
type Link struct {
	Up     bool
	Cause  string // why it is down
	Breaks int64
	Losses int64
	Lost   int64 // messages, as far as they were counted

	tried, catchesUp bool
	since            time.Time // when it last came up
}

// Link returns the state of a live lane's connection. Any goroutine may ask.
func (l *Lane) Link() Link { return l.feed.linkNow() }

// Queued counts the chunks that wait in a live lane. Any goroutine may ask.
func (l *Lane) Queued() int { return len(l.feed.queue) }

func (f *feed) linkNow() Link {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.link
}

func (f *feed) Up() {
	f.mutex.Lock()
	was := f.link
	f.link.Up, f.link.tried, f.link.since, f.link.Cause = true, true, time.Now(), ""
	f.mutex.Unlock()
	if !was.Up && f.lane.Kind == source.Network && !f.lane.Listens() && f.lane.parent == nil {
		f.lane.set.Say("%s: connected", f.lane.Name)
	}
}

func (f *feed) Down(cause error, catchesUp bool) {
	f.mutex.Lock()
	was := f.link
	f.link.Up, f.link.tried, f.link.catchesUp, f.link.Cause = false, true, catchesUp, cause.Error()
	if was.Up {
		f.link.Breaks++
	}
	f.mutex.Unlock()
	switch {
	case was.Up && !catchesUp:
		f.lane.set.Say("%s: %v; trying again, and what is sent until then is missed", f.lane.Name, cause)
	case was.Cause != cause.Error():
		f.lane.set.Say("%s: %v; trying again", f.lane.Name, cause)
	}
}

// awaitFormat makes a lane unhealthy while it gets only lines that are no records.
func (f *feed) awaitFormat(first []byte) {
	cause := fmt.Sprintf("no JSON or header has come yet, after %.60q; see --format, or FROM LINE for log lines", first)
	f.mutex.Lock()
	was := f.link
	f.link.Up, f.link.catchesUp, f.link.Cause = false, false, cause
	f.mutex.Unlock()
	if was.Cause != cause {
		f.lane.set.Say("%s: %s", f.lane.Name, cause)
	}
}

func (f *feed) Lost(messages int64, cause string) {
	f.mutex.Lock()
	f.link.Losses++
	f.link.Lost += messages
	f.mutex.Unlock()
	f.lane.set.losses.Add(1)
	what := "input may have been lost"
	if messages > 0 {
		what = "lost " + console.Count(messages, "message", "messages")
	}
	f.lane.set.Say("%s: %s: %s", f.lane.Name, what, cause)
}
