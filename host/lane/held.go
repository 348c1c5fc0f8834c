package lane

// A held source does not call its feed. The feed asks package hold for its pieces, and reports back how far each
// has been matched. It is the same whether the source is in this process or in the one that started it.

import (
	"cmp"
	"context"
	"io"
	"sync"
	"sync/atomic"

	"github.com/cepgen/cepgen/host/hold"
	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/host/live"
)

// readAheadBytes is more than a text's queued chunks and its sample for detection can hold.
const readAheadBytes = 8 << 20

// holding is a lane's end of a held source.
type holding struct {
	source hold.Source
	// pieces are those of which some has been matched, and not all. Inherited is what it was at the start, and never changes.
	pieces, inherited map[int64]*piece
	losses            int64 // of the source, that the set has counted
}

func (l *Lane) openHeld(settings live.Settings) error {
	s := l.set
	source, err := s.Holder.Open(hold.Request{
		Binding: l.Binding, Settings: settings, Encoding: l.options.Encoding,
		MaxKept: l.options.Limits.RecordSize() + readAheadBytes + s.Workers*readAhead*largeChunk,
	})
	if err != nil {
		return err
	}
	l.held = &holding{source: source, pieces: map[int64]*piece{}}
	l.inherit()
	return nil
}

// pieceFor returns the piece that an earlier pipeline began, or else a new one.
func (h *holding) pieceFor(p hold.Piece) *piece {
	if begun := h.inherited[p.ID]; begun != nil {
		return begun
	}
	return &piece{id: p.ID, source: h.source}
}

// takeHeld is the live.Source of a lane whose own is held.
func (f *feed) takeHeld(live.Receiver) error {
	h := f.lane.held
	var texts sync.WaitGroup
	leave := sync.OnceFunc(f.leave) // until then, a lane that is being shut waits for what is on its way
	defer leave()
	for had := (hold.Receipt{}); ; {
		d, err := h.source.Next(f.ctx, had)
		if err != nil {
			return nil // the run has ended
		}
		if had == (hold.Receipt{}) && len(d.Pieces) > 0 {
			f.expectMore(true, bulkPause)
		}
		f.Change(func(link *live.Link) { *link = d.Link })
		for _, p := range d.Pieces {
			f.takePiece(p, &texts)
		}
		if had = d.Receipt; d.Ended {
			texts.Wait()
			return hold.Fault(d.Fault)
		} else if d.Shut {
			leave()
		}
	}
}

func (f *feed) takePiece(p hold.Piece, texts *sync.WaitGroup) {
	piece := f.lane.held.pieceFor(p)
	var done func(live.Tally)
	if p.Awaited {
		done = func(t live.Tally) { piece.report(hold.Report{Step: hold.Answered, Tally: t}) }
	}
	if !p.IsText {
		m := live.Message{Origin: p.Origin, Data: p.Data, Err: hold.Fault(p.Fault), More: p.More, Done: done}
		if p.HasCursor {
			m.Cursor = piece.source.Cursor
		}
		_ = f.message(m, piece) // it fails only once the run has ended
		return
	}
	s := live.Stream{Reader: piece.reader(f.ctx, p), Resumes: p.Resumes, Done: done}
	if p.HasCursor {
		s.Cursor = fixed(p.Cursor)
	}
	if p.Awaited {
		f.senders.Add(1)
	}
	read := func() {
		if err := f.stream(s, piece); f.ctx.Err() == nil {
			piece.report(hold.Report{Step: hold.Finished, Fault: hold.Describe(err)})
		}
		if p.Awaited {
			f.leave()
		}
	}
	if p.Finished {
		read()
	} else {
		texts.Go(read)
	}
}

// openPipe starts to open the one text of a held pipe that has an end.
func (l *Lane) openPipe() {
	go func(result chan<- opened) {
		var o opened
		var d hold.Delivery
		for o.err == nil && len(d.Pieces) == 0 {
			if d, o.err = l.held.source.Next(l.set.ctx, d.Receipt); d.Ended {
				o.err = cmp.Or(hold.Fault(d.Fault), io.ErrUnexpectedEOF)
			}
		}
		if o.err == nil {
			o.text = l.held.pieceFor(d.Pieces[0])
			text := o.text.reader(l.set.ctx, d.Pieces[0])
			o.in, o.err = o.text.open(l.Name, text, text, l.options, o.text.from.Place)
		}
		result <- o
	}(l.opening)
}

// holds reports whether l's source is to be held.
func (l *Lane) holds() bool { return l.set.Holder != nil && !l.Reopens() }

// heldText reads a text of a held source.
type heldText struct {
	ctx    context.Context
	piece  *piece
	offset int64
	size   int64
	notes  atomic.Pointer[[]string]
}

func (t *heldText) Read(p []byte) (int, error) {
	s := t.piece.source.Read(t.ctx, t.piece.id, t.offset, p)
	if t.offset += int64(len(s.Data)); s.Notes != nil {
		t.notes.Store(new(s.Notes))
	}
	if s.Ended {
		return len(s.Data), cmp.Or(hold.Fault(s.Fault), io.EOF)
	}
	return len(s.Data), nil
}

func (t *heldText) unpacked() *input.Unpacked {
	return &input.Unpacked{Size: t.size, Notes: func() []string { return *cmp.Or(t.notes.Load(), new([]string)) }}
}
