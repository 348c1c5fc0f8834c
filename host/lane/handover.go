package lane

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/runtime/decode"
)

// Handover is what the pipeline that takes over needs to know of the lanes, besides a checkpoint.
type Handover struct {
	Lanes    []LaneState
	CutShort bool
	Records  int64
}

// LaneState is that for one lane.
type LaneState struct {
	Input, Key, Branch string
	Fitted             bool
	Link               live.Link
	Memory             decode.Memory // for its next message or text
	Messages           int

	Source int // the ID of its source, if that is held
	Losses int64
	Pieces map[int64]PieceState
}

// wholeRecord is a Mark's count that covers whatever events any rules make of a record.
const wholeRecord = math.MaxInt32

// BetweenRecords reports whether no lane stands between two events of one record.
func (s *Set) BetweenRecords() bool {
	return !slices.ContainsFunc(s.Lanes, func(l *Lane) bool {
		last, next := l.around()
		return next != nil && l.Chunk.mark(last) == l.Chunk.mark(next)
	})
}

// around returns the entries on both sides of the lane's place, or nil if that is at an end of a chunk.
func (l *Lane) around() (last, next *decode.Entry) {
	pushed := len(l.pending) - len(l.Rest)
	if pushed == 0 || len(l.Rest) == 0 {
		return nil, nil
	}
	return &l.pending[pushed-1], &l.Rest[0]
}

// Freeze makes sure that other rules could go on from here, until Thaw. A record that has met these rules
// must not meet them too, even if they make more events of it.
func (s *Set) Freeze() error {
	for _, l := range s.Lanes {
		if last, next := l.around(); next != nil && l.Chunk.mark(next) > l.Chunk.mark(last) {
			l.place, l.within, l.pending = l.placeNow(), l.withinNow(), l.Rest
			if l.place.Taken.Count = wholeRecord; l.Chunk.message != 0 {
				l.within.Mark.Count = wholeRecord
			}
		}
		if l.held != nil {
			if err := l.held.source.Keep(true); err != nil {
				return err
			}
		}
	}
	return nil
}

// Thaw follows Freeze if these rules go on after all.
func (s *Set) Thaw() {
	for _, l := range s.Lanes {
		if l.held != nil {
			_ = l.held.source.Keep(false) // only keeping can fail
		}
	}
}

// Handover describes the lanes. It must follow the checkpoint, with nothing matched or counted between.
func (s *Set) Handover() Handover {
	h := Handover{CutShort: s.CutShort, Records: s.Records}
	for _, l := range s.Lanes {
		one := LaneState{Input: l.Input, Key: l.Key(), Branch: l.branch, Fitted: l.fitted, Messages: l.messages}
		if f := l.feed; f != nil {
			f.mutex.Lock()
			one.Link, one.Memory = f.Link(), f.memory
			f.mutex.Unlock()
		}
		if l.held != nil {
			one.Source, one.Losses, one.Pieces = l.held.source.ID(), l.held.losses, map[int64]PieceState{}
			for id, c := range l.held.pieces {
				one.Pieces[id] = l.stateOf(c)
			}
		}
		h.Lanes = append(h.Lanes, one)
	}
	return h
}

// TakeOver says that the lanes go on from those of another pipeline. It comes before Resume and Open.
func (s *Set) TakeOver(h Handover) {
	s.predecessor, s.CutShort, s.Records = &h, h.CutShort, h.Records
}

// earlier returns the state of the predecessor's lane that fits, or nil.
func (s *Set) earlier(fits func(LaneState) bool) *LaneState {
	if s.predecessor == nil {
		return nil
	}
	if at := slices.IndexFunc(s.predecessor.Lanes, fits); at >= 0 {
		return &s.predecessor.Lanes[at]
	}
	return nil
}

// succeed goes on with what the predecessor knew of l, whose feed, if it has one, is new.
func (l *Lane) succeed() {
	was := l.set.earlier(func(was LaneState) bool { return was.Input == l.Input && was.Branch == l.branch && was.Key == l.Key() })
	if was == nil {
		return
	}
	l.fitted, l.messages = was.Fitted, was.Messages
	if f := l.feed; f != nil {
		if f.messages = was.Messages; l.parent == nil { // a branch's is in its place
			f.memory = was.Memory
		}
		f.Change(func(link *live.Link) {
			*link = was.Link
			link.Tried = false // so the other lanes wait for it
		})
		l.Pace.Heard(time.Now())
	}
}

// inherit takes the pieces that the predecessor had begun of l's held source.
func (l *Lane) inherit() {
	h := l.held
	if was := l.set.earlier(func(was LaneState) bool { return was.Source == h.source.ID() }); was != nil {
		for id, from := range was.Pieces {
			h.pieces[id] = resumePiece(id, h.source, from)
		}
		h.inherited, h.losses = maps.Clone(h.pieces), was.Losses
	}
}
