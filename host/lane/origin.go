package lane

import (
	"cmp"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/runtime/decode"
)

// numbersOfFile is how many record numbers an input has in a run that is Alone: one for each of 16 TiB.
const numbersOfFile = 1 << 44

// numbers returns what record_number() counts from in a text. One that was read before keeps what it had.
func (l *Lane) numbers(saved int64) int64 {
	switch {
	case !l.asksNumber:
		return 0
	case l.set.Alone && !l.Kind.IsLive(): // so that files always give the same output
		return int64(l.Rank)*numbersOfFile + 1
	case saved != 0:
		return saved
	}
	return decode.NewNumbers()
}

// originOf names and numbers a message. If a checkpoint fell within it, it has come again.
func (f *feed) originOf(m live.Message, of label) decode.Origin {
	var saved int64
	if of.piece != nil {
		saved = of.piece.from.Place.Numbers
	}
	if f.lane.asksNumber && of.message != 0 {
		f.mutex.Lock()
		if of.message == f.within.Message {
			saved = f.within.Numbers
		}
		f.within = state.Within{}
		f.mutex.Unlock()
	}
	return decode.Origin{Name: cmp.Or(m.Origin, f.lane.Name), Numbers: f.lane.numbers(saved)}
}
