package lane

import (
	"bytes"
	"cmp"
	"errors"
	"io"

	"github.com/cepgen/cepgen/host/hold"
	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/source"
	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/runtime/decode"
	"github.com/cepgen/cepgen/runtime/scan"
)

func (f *feed) Stream(s live.Stream) error {
	if s.Done != nil {
		if !f.admit() {
			return errUnwanted
		}
		defer f.leave()
	}
	return f.stream(s, nil)
}

// stream queues the chunks of a text, which may be a piece of a held source.
func (f *feed) stream(s live.Stream, held *piece) error {
	receipt := f.newReceipt(s.Done, held)
	err := f.read(s, label{receipt: receipt, piece: held})
	if receipt == nil && held == nil || errors.Is(err, errUnwanted) {
		return err
	}
	if held != nil {
		held.fault = hold.Describe(err)
	}
	p := f.lane.spare.take()
	if p.piece, p.closes = held, true; err == nil {
		p.receipt = receipt
	} else if receipt != nil {
		f.unanswered.Add(-1)
		p.Batch.Reject(1, 0, err)
	}
	return cmp.Or(f.send(p, 0), err)
}

// read queues the chunks of one text.
func (f *feed) read(s live.Stream, label label) error {
	text := &meter{Reader: s.Reader, feed: f}
	if _, text.whole = s.Reader.(*bytes.Reader); !text.whole {
		defer f.expectMore(false, 0)
	}
	if s.Behind != nil {
		f.knowsBacklog.Store(&s.Behind)
	}
	var held *piece
	if !label.isMessage {
		held = label.piece
	}
	in, place, err := f.openText(s, text, held)
	if err != nil {
		return err
	}
	c := f.lane.newCutter(in, place, held)
	if c.origin = label.from; !label.isMessage {
		place.Numbers = f.lane.numbers(place.Numbers)
		c.origin = decode.Origin{Name: f.lane.Name, Numbers: place.Numbers}
	}
	send := func(p *Chunk) error {
		if p.label = label; s.Cursor != nil {
			p.cursor = fixed(s.Cursor())
		}
		if s.Written != nil {
			p.written = s.Written()
		}
		size := max(text.unsent, len(p.block.Data))
		text.unsent = 0
		return f.send(p, size)
	}
	if s.Cursor != nil || held != nil {
		first := c.emptyChunk()
		first.opens = &place
		err = send(first)
	}
	var decoder *decode.Decoder
	if in.Splittable() {
		decoder = c.newDecoder()
	} else {
		text.hidesFault = s.Cursor == nil && label.receipt == nil
	}
	for p := range c.chunks {
		p.decode(decoder)
		if p.err != nil && decoder != nil && len(bytes.TrimSpace(p.block.Data)) > 0 && s.Cursor == nil {
			p.Batch.Reject(p.block.At.Line, 0, errors.New("the record was cut short"))
		}
		fault := p.err
		if err = cmp.Or(err, send(p), fault); err != nil {
			break
		}
	}
	f.remember(in, cmp.Or(decoder, c.streams))
	return cmp.Or(err, text.fault)
}

func (f *feed) openText(s live.Stream, text *meter, held *piece) (in *input.Input, place state.Place, err error) {
	f.mutex.Lock()
	options, place := f.options, state.Place{Memory: state.Memory(f.memory)}
	f.mutex.Unlock()
	if held != nil && held.inherited {
		place = held.from.Place
	} else if s.Resumes {
		place = f.resume
	}
	if options.Live = true; s.Done == nil && !text.whole {
		options.Undecided = f.awaitFormat
		defer f.undecided.Store(nil)
	}
	if held != nil {
		in, err = held.open(f.lane.Name, text, s.Reader.(*heldText), options, place)
	} else {
		seeker, _ := s.Reader.(io.Seeker)
		in, err = openAt(f.lane.Name, text, seeker, options, place)
	}
	if err != nil {
		return nil, place, errors.Unwrap(err) // without the name
	}
	f.note(in)
	return in, startOf(in, place), nil
}

// remember keeps for the source's next text what this one has settled.
func (f *feed) remember(in *input.Input, decoder *decode.Decoder) {
	f.note(in)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.memory = decoder.Memory()
	f.memory.Header = "" // the next text has its own
	if values := in.Config.Values; f.lane.Kind == source.FollowedFile {
		if f.options.Values.DateOrder = values.DateOrder; values.Decimal != scan.DecimalUnsure {
			f.options.Values.Decimal = values.Decimal
		}
	}
}

// note tells of each guess at once, since the summary may be months away.
func (f *feed) note(in *input.Input) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for _, note := range in.Notes() {
		if !f.notes[note] && len(f.notes) < maxNotes {
			f.notes[note] = true
			f.lane.set.Say("%s: %s", f.lane.Name, note)
		}
	}
}
