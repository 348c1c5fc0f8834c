package lane

import (
	"fmt"

	"github.com/cepgen/cepgen/host/live"
)

// Link is the state of a source's connection.
type Link = live.Link

// Link returns the state of a live lane's connection. Any goroutine may ask.
func (l *Lane) Link() Link { return l.feed.linkNow() }

// Queued counts the chunks that wait in a live lane. Any goroutine may ask.
func (l *Lane) Queued() int { return len(l.feed.queue) }

func (f *feed) linkNow() Link {
	link := f.Link()
	if cause := f.undecided.Load(); cause != nil {
		link.Up, link.CatchesUp, link.Cause = false, false, *cause
	}
	return link
}

// awaitFormat makes a lane unhealthy while it gets only lines that are no records.
func (f *feed) awaitFormat(first []byte) {
	cause := fmt.Sprintf("no JSON or header has come yet, after %.60q; see --format, or FROM LINE for log lines", first)
	if was := f.undecided.Swap(&cause); was == nil || *was != cause {
		f.Say("%s: %s", f.Name, cause)
	}
}

func (f *feed) Lost(messages int64, cause string) {
	f.lane.set.losses.Add(1)
	f.Monitor.Lost(messages, cause)
}
