// Package lane is the decoding stage. It reads each input as one or more lanes: sequences of events that
// are meant to be in order of time. It hands them on in chunks, and keeps each lane's place for checkpoints.
package lane

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cepgen/cepgen/host/clock"
	"github.com/cepgen/cepgen/host/console"
	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/host/source"
	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/runtime/decode"
)

const maxSeenShown = 5

// Lane is one ordered input, and the place that the merge has reached in it.
type Lane struct {
	source.Binding
	Name string // in messages
	Rank int    // of equal times, the lower rank goes first

	Chunk *Chunk
	Rest  []decode.Entry // of Chunk, still to be matched
	Ended bool
	Pace  clock.Input

	set     *Set
	options input.Options
	spare   spares
	// These say that computed fields call record_number() or arrival().
	asksNumber, asksArrival bool
	bookmark
	pinned *state.Place

	// An input that has an end is opened at the start.
	opened
	opening chan opened // until that is done
	begins  func()      // starts it, if it was not open in time
	// next returns the next chunk, decoded. It reports false at the end, and once the run is stopped.
	next    func() (*Chunk, bool)
	stop    func()
	inOrder chan *Chunk // from its workers, if it has any
	early   *Chunk      // taken from there by Await

	held *holding // nil unless its source is held

	// In a live merge, each lane has a feed.
	feed *feed
	queue
	parent     *Lane                  // whose source started it
	branch     string                 // its name to that source
	unsaved    func()                 // the Saved of a partition's latest batch, until it is called
	savedLanes map[string]state.Input // of lanes that its source has not started again yet

	fitted     bool // some record has fitted a declaration, or was bad
	byArrival  bool
	joined     decode.Joined
	passedOver int64
	seen       []string     // descriptions of the first few records passed over
	unfinished atomic.Int64 // the number of a last line that waits for its end
}

func (s *Set) newLane(b source.Binding, name string, rank int) *Lane {
	l := &Lane{
		Binding: b, Name: name, Rank: rank, Pace: clock.NewInput(state.Pace{}, time.Now()),
		set: s, bookmark: bookmark{progress: new(progress)}, options: s.Text, stop: func() {}, savedLanes: map[string]state.Input{},
	}
	decoder := l.newDecoder()
	if l.options.Lines = decoder.ReadsLines(); !decoder.ReadsOnlyLines() {
		l.options.Fields, l.options.FitsLine = decoder.Fields(), decoder.LineTest()
	}
	l.options.Shadowed, l.asksNumber, l.asksArrival = decoder.Shadowed(), decoder.AsksNumber(), decoder.AsksArrival()
	return l
}

func (l *Lane) newDecoder() *decode.Decoder { return l.set.NewDecoder(l.Input) }

// Before reports whether e, an entry of l, comes before the next event of another lane.
func (l *Lane) Before(e *decode.Entry, other *Lane) bool {
	if next := other.Rest[0].Time; e.Time != next {
		return e.Time < next
	}
	return l.Rank < other.Rank || l.Rank == other.Rank && l.Name < other.Name
}

// Release ends the lane's chunk, all of which has been matched.
func (l *Lane) Release() {
	p := l.Chunk
	before := l.passedOver
	if l.Keep(true); p.receipt != nil {
		if p.receipt.PassedOver += l.passedOver - before; p.closes {
			l.set.receipts = append(l.set.receipts, p.receipt)
		}
	}
	if p.batch != nil {
		l.feed.partition.reclaim(p)
	}
	if p.large {
		<-l.feed.large
	} else {
		l.spare.give(p)
	}
}

// Keep is Release for a chunk that the caller goes on using. Its records are counted only if they are new.
func (l *Lane) Keep(isNew bool) {
	l.Rest = nil
	if records := l.pass(); isNew {
		l.passedOver += records
		l.set.PassedOver += records
	}
}

// Recycle takes back a chunk that was kept.
func (l *Lane) Recycle(p *Chunk) { l.spare.give(p) }

// account notes what a chunk holds besides its entries.
func (l *Lane) account(p *Chunk) {
	s := l.set
	s.Records += int64(len(p.Batch.Entries)-p.Batch.Unselected) + p.Batch.PassedOver
	fits := len(p.Batch.Entries) > p.Batch.Unselected
	if !l.fitted && fits {
		if doubt := input.Doubt(time.Unix(0, p.Batch.Entries[0].Time)); doubt != "" {
			s.Say("%s: %s", l.Name, doubt)
		}
	}
	l.fitted, l.byArrival = l.fitted || fits, l.byArrival || p.Batch.ByArrival
	s.countSeveral(l, p.Batch.Several)
	l.countJoined(p.Batch.Joined)
	seenBefore := len(l.seen)
	for _, seen := range p.Batch.Seen {
		if len(l.seen) < maxSeenShown && !slices.Contains(l.seen, seen) {
			l.seen = append(l.seen, seen)
		}
	}
	// The summary says so too, but that may be months away.
	if l.Kind.IsLive() && !l.fitted && seenBefore == 0 && len(l.seen) > 0 {
		s.Say("%s: no record has fitted any declaration yet; the first are: %s", l.Name, strings.Join(l.seen, "; "))
	}
	if p.err != nil && !l.Kind.IsLive() {
		s.CutShort = true
		s.Say("%s: the rest cannot be read: %v", l.Name, p.err)
	}
}

// Unread counts the records of a lane in which none has fitted any declaration.
func (l *Lane) Unread() int64 {
	if l.fitted || l.readBefore > 0 {
		return 0
	}
	return l.passedOver
}

// describe tells of guesses, and of what was not read.
func (l *Lane) describe() {
	say := l.set.Say
	if l.in != nil {
		for _, note := range l.in.Notes() {
			say("%s: %s", l.Name, note)
		}
		if l.byArrival {
			say("%s: no time was found in it, so events were given the time of their arrival; see the time clause of in", l.Name)
		}
	}
	l.sayJoined()
	if line := l.unfinished.Load(); line > 0 {
		say("%s:%d: the last line has no end yet, so it waits for the next run; if the input is complete, --drain takes it", l.Name, line)
	}
	if l.Unread() > 0 {
		say("%s: no record fitted any declaration. Read as %s, it has %s; the first are: %s",
			l.Name, cmp.Or(l.place.Format, "messages"), console.Count(l.passedOver, "record", "records"), strings.Join(l.seen, "; "))
	}
}
