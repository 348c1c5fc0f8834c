package host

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
func (s *source) take(p *chunk) {
	if p.opens != nil {
		s.begin(*p.opens)
		s.cursor = p.cursor
	}
	s.chunk, s.rest = p, p.batch.Entries
	if p.message != 0 {
		if p.message != s.within.Message {
			s.within, s.again = state.Within{Message: p.message}, 0
		}
		skipped := min(s.again, int64(len(s.rest)))
		s.again, s.rest = s.again-skipped, s.rest[skipped:]
	}
	for len(s.rest) > 0 {
		covered, mended := s.skip.covers(p.mark(&s.rest[0]), s.rest[0].Type == decode.Rejected)
		if mended {
			s.place.Taken.Count--
		}
		if !covered {
			break
		}
		s.rest = s.rest[1:]
	}
	s.pending = s.rest
}

// pass moves the place past the current chunk, and returns how many new records that passed over.
func (s *source) pass() (passedOver int64) {
	p := s.chunk
	known := min(s.recounted, p.batch.PassedOver)
	s.recounted, passedOver = s.recounted-known, p.batch.PassedOver-known
	if p.end.Line == 0 {
		if s.keepsPlace {
			s.place = s.placeNow()
		}
		s.place.PassedOver += passedOver
	} else {
		s.place.Line, s.place.Offset, s.place.Verbatim = p.end.Line, p.end.Offset, p.verbatim
		s.place.PassedOver = s.recounted
		if p.decoded {
			s.place.Memory = state.Memory(p.memory)
		}
	}
	if p.cursor != nil {
		s.cursor = p.cursor
	}
	if s.within = s.withinNow(); p.message != 0 && p.closes {
		s.within = state.Within{}
	}
	s.chunk, s.rest, s.pending = nil, nil, nil
	return passedOver
}

// placeNow is the place after the entries that have been pushed.
func (s *source) placeNow() state.Place {
	place := s.place
	for i := range len(s.pending) - len(s.rest) {
		place.Taken.Add(s.chunk.mark(&s.pending[i]), s.pending[i].Type == decode.Rejected)
	}
	return place
}

// withinNow says how much of the message after the cursor has been pushed.
func (s *source) withinNow() state.Within {
	within := s.within
	if s.chunk != nil && s.chunk.message != 0 {
		within.Taken += int64(len(s.pending) - len(s.rest))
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
