package lane

import (
	"bytes"
	"cmp"
	"errors"
	"io"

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
	receipt := f.newReceipt(s.Done)
	err := f.read(s, label{receipt: receipt})
	if receipt == nil || errors.Is(err, errUnwanted) {
		return err
	}
	p := f.lane.spare.take()
	if err == nil {
		p.receipt, p.closes = receipt, true
	} else {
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
	in, place, err := f.openText(s, text)
	if err != nil {
		return err
	}
	c := &cutter{in: in, lane: f.lane, memory: decode.Memory(place.Memory)}
	if c.origin = label.from; c.origin.Name == "" { // it is no message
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
	if s.Cursor != nil {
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

func (f *feed) openText(s live.Stream, text *meter) (*input.Input, state.Place, error) {
	f.mutex.Lock()
	options, place := f.options, state.Place{Memory: state.Memory(f.memory)}
	if s.Resumes {
		place = f.resume
	}
	f.mutex.Unlock()
	options, err := pinned(options, place)
	if err != nil {
		return nil, place, err
	}
	undecided := false
	if s.Done == nil && !text.whole {
		options.Undecided = func(first []byte) { undecided = true; f.awaitFormat(first) }
	}
	options.Live = true
	in, err := input.New(f.lane.Name, text, options)
	if undecided && err == nil {
		f.Up()
	}
	if err != nil {
		return nil, place, errors.Unwrap(err) // without the name
	}
	f.note(in)
	seeker, _ := s.Reader.(io.Seeker)
	return in, startOf(in, place), skipTo(in, place, seeker)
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
