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
	*progress                 // of the current text
	pending    []decode.Entry // those of the current chunk that were not skipped
	cursor     func() string
	readBefore int64 // bytes of the file that an earlier execution had read
	messages   int   // the number of the latest

	// A cursor stands between messages, and a checkpoint can fall within one.
	within state.Within // before pending
	again  skipper      // its entries that are still to be skipped, now that it has come again
}

// progress is how far one text has been matched.
type progress struct {
	place     state.Place // before pending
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

// count returns how many of p's first entries are covered, and whether the next one is mended.
func (k *skipper) count(p *Chunk) (n int, mended bool) {
	for entries := p.Batch.Entries; n < len(entries); n++ {
		if covered, mended := k.covers(p.mark(&entries[n]), entries[n].Type == decode.Rejected); !covered {
			return n, mended
		}
	}
	return n, false
}

// begin starts a text at a place.
func (b *progress) begin(place state.Place) {
	b.place, b.skip, b.recounted = place, skipper{until: place.Taken}, place.PassedOver
}

// take makes p the current chunk.
func (l *Lane) take(p *Chunk) {
	if p.piece != nil {
		l.enter(p)
	} else if p.opens != nil {
		l.begin(*p.opens)
	}
	if p.opens != nil && p.cursor != nil {
		l.cursor = p.cursor
	}
	if p.closes && !p.isMessage {
		l.skip = skipper{} // its entry, if it has one, is not of the text
	}
	skipped, mended := l.skip.count(p)
	if mended {
		l.place.Taken.Count--
	}
	if p.message != 0 {
		skipped = max(skipped, l.skipInMessage(p))
	}
	l.Chunk, l.Rest = p, p.Batch.Entries[skipped:]
	l.pending = l.Rest
}

// skipInMessage returns how many of p's first entries were matched before a checkpoint fell within its message.
func (l *Lane) skipInMessage(p *Chunk) int {
	if p.message != l.within.Message {
		l.within, l.again = state.Within{Message: p.message, Numbers: p.from.Numbers}, skipper{}
	}
	skipped, _ := l.again.count(p)
	for entries := p.Batch.Entries; l.within.Taken > 0 && skipped < len(entries); skipped++ {
		l.within.Taken--
		l.within.Mark.Add(entries[skipped].Offset, false)
	}
	return skipped
}

// pass moves the place past the current chunk, and returns how many new records that passed over.
func (l *Lane) pass() (passedOver int64) {
	p := l.Chunk
	known := min(l.recounted, p.Batch.PassedOver)
	l.recounted, passedOver = l.recounted-known, p.Batch.PassedOver-known
	if p.batch != nil { // its cursor follows it, so nothing of it is left to mark
		l.place.Memory, l.unsaved = state.Memory(p.memory), p.batch.saved
	} else if p.end.Line == 0 || p.isMessage { // which is decoded again from its top, if at all
		if l.set.KeepsPlace {
			l.place = l.placeNow()
		}
		l.place.PassedOver += passedOver
	} else {
		l.place.Line, l.place.Offset, l.place.Verbatim = p.end.Line, p.end.Offset, p.verbatim
		l.place.PassedOver = l.recounted
	}
	if p.decoded && p.end.Line > 0 {
		l.place.Memory = state.Memory(p.memory)
	}
	if p.decoded && p.config == nil {
		l.messages = p.block.At.Line
	}
	if p.cursor != nil {
		l.cursor = p.cursor
	}
	if l.within = l.withinNow(); p.message != 0 && p.closes {
		l.within = state.Within{}
	}
	if p.piece != nil {
		l.leave(p)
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
		for i := range len(l.pending) - len(l.Rest) {
			within.Mark.Add(l.pending[i].Offset, false)
		}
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

// openAt opens a text, and moves on to a place. If r can seek, file may be the same.
func openAt(name string, r io.Reader, file io.Seeker, o input.Options, place state.Place) (*input.Input, error) {
	o, err := pinned(o, place)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	in, err := input.New(name, r, o)
	if err != nil {
		return nil, err
	}
	if !place.Verbatim {
		file = nil
	}
	if err := in.SkipTo(scan.Position{Line: place.Line, Offset: place.Offset}, file); err != nil {
		return nil, fmt.Errorf("%s: %w", name, fmt.Errorf("cannot resume: %w", err))
	}
	return in, nil
}
