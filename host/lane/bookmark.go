package lane

import (
	"cmp"
	"fmt"
	"io"

	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/runtime/decode"
	"github.com/cepgen/cepgen/runtime/scan"
)

// bookmark keeps a source's place for checkpoints. Decoding can start again between blocks, or in
// XML and JSON only at the top; the entries that were pushed from there on are skipped.
type bookmark struct {
	place      state.Place    // before pending
	pending    []decode.Entry // those of the current chunk that were not skipped
	cursor     func() string
	readBefore int64 // bytes of the file that an earlier execution had read

	// A cursor stands between messages, and a checkpoint can fall within one.
	within state.Within // before pending
	again  int64        // its entries that are still to be skipped, now that it has come again

	skip      skipper
	recounted int64 // records passed over that an earlier execution has counted
}

func fixed(cursor string) func() string { return func() string { return cursor } }

// skipper recognises the entries that a mark stands after.
type skipper struct{ until, seen state.Mark }

// covers takes the next entry. A record that was bad and is good now, having been half written, is
// not covered; mended then says that the mark counts one too many.
func (k *skipper) covers(at int64, bad bool) (covered, mended bool) {
	if k.until.Count == 0 {
		return false, false
	}
	k.seen.Add(at, bad)
	atMark := k.seen.At == k.until.At
	mended = atMark && k.seen.Count == k.until.Count && k.until.Bad && !bad
	if covered = !mended && (k.seen.At < k.until.At || atMark && k.seen.Count <= k.until.Count); !covered {
		k.until.Count = 0
	}
	return covered, mended
}

// begin starts a text at a place.
func (b *bookmark) begin(place state.Place) {
	b.place, b.skip, b.recounted = place, skipper{until: place.Taken}, place.PassedOver
}

// take makes p the current chunk.
func (l *Lane) take(p *Chunk) {
	if p.opens != nil {
		l.begin(*p.opens)
		l.cursor = p.cursor
	}
	l.Chunk, l.Rest = p, p.Batch.Entries
	if p.message != 0 {
		if p.message != l.within.Message {
			l.within, l.again = state.Within{Message: p.message, Numbers: p.from.Numbers}, 0
		}
		skipped := min(l.again, int64(len(l.Rest)))
		l.again, l.Rest = l.again-skipped, l.Rest[skipped:]
	}
	for len(l.Rest) > 0 {
		covered, mended := l.skip.covers(p.mark(&l.Rest[0]), l.Rest[0].Type == decode.Rejected)
		if mended {
			l.place.Taken.Count--
		}
		if !covered {
			break
		}
		l.Rest = l.Rest[1:]
	}
	l.pending = l.Rest
}

// pass moves the place past the current chunk, and returns how many new records that passed over.
func (l *Lane) pass() (passedOver int64) {
	p := l.Chunk
	known := min(l.recounted, p.Batch.PassedOver)
	l.recounted, passedOver = l.recounted-known, p.Batch.PassedOver-known
	if p.batch != nil { // its cursor follows it, so nothing of it is left to mark
		l.place.Memory, l.unsaved = state.Memory(p.memory), p.batch.saved
	} else if p.end.Line == 0 {
		if l.set.KeepsPlace {
			l.place = l.placeNow()
		}
		l.place.PassedOver += passedOver
	} else {
		l.place.Line, l.place.Offset, l.place.Verbatim = p.end.Line, p.end.Offset, p.verbatim
		l.place.PassedOver = l.recounted
		if p.decoded {
			l.place.Memory = state.Memory(p.memory)
		}
	}
	if p.cursor != nil {
		l.cursor = p.cursor
	}
	if l.within = l.withinNow(); p.message != 0 && p.closes {
		l.within = state.Within{}
	}
	l.Chunk, l.Rest, l.pending = nil, nil, nil
	return passedOver
}

// placeNow is the place after the entries that have been pushed.
func (l *Lane) placeNow() state.Place {
	place := l.place
	for i := range len(l.pending) - len(l.Rest) {
		place.Taken.Add(l.Chunk.mark(&l.pending[i]), l.pending[i].Type == decode.Rejected)
	}
	return place
}

// withinNow says how much of the message after the cursor has been pushed.
func (l *Lane) withinNow() state.Within {
	within := l.within
	if l.Chunk != nil && l.Chunk.message != 0 {
		within.Taken += int64(len(l.pending) - len(l.Rest))
	}
	return within
}

// startOf adds to a place what has been detected about its text.
func startOf(in *input.Input, place state.Place) state.Place {
	values := &in.Config.Values
	place.Format, place.DateOrder = in.Config.Format.String(), values.DateOrder.String()
	if values.Decimal != scan.DecimalUnsure {
		place.Decimal = values.Decimal.String()
	}
	return place
}

// pinned returns the options that read a text as it was read up to a place.
func pinned(o input.Options, place state.Place) (input.Options, error) {
	if place.Line == 0 && place.Taken.Count == 0 {
		return o, nil
	}
	var was input.Options
	if err := cmp.Or(was.Format.Set(place.Format), was.Values.Decimal.Set(place.Decimal), was.Values.DateOrder.Set(place.DateOrder)); err != nil {
		return o, fmt.Errorf("the checkpoint has a setting that %w", err)
	}
	if o.Format != scan.Detect && o.Format != was.Format {
		return o, fmt.Errorf("it was read as %s up to the checkpoint, and cannot go on as %s", was.Format, o.Format)
	}
	o.Format = was.Format
	o.Values.Decimal = cmp.Or(o.Values.Decimal, was.Values.Decimal)
	o.Values.DateOrder = cmp.Or(o.Values.DateOrder, was.Values.DateOrder)
	return o, nil
}

func skipTo(in *input.Input, place state.Place, file io.Seeker) error {
	if !place.Verbatim {
		file = nil
	}
	return in.SkipTo(scan.Position{Line: place.Line, Offset: place.Offset}, file)
}
