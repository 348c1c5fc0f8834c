package lane

import (
	"context"
	"io"

	"github.com/cepgen/cepgen/host/hold"
	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/runtime/decode"
	"github.com/cepgen/cepgen/runtime/scan"
)

// piece is a message or a text of a held source. A lane may have several under way, as from senders that post at once.
type piece struct {
	id     int64
	source hold.Source
	// from is what an earlier pipeline had matched of it, if it is inherited.
	from      PieceState
	inherited bool
	fault     string // that ended its text; set before the chunk that closes it is queued

	// The rest is the main loop's.
	progress
	begun   bool
	restart Restart
	config  *scan.Config // for restart, if that has moved
	receipt *receipt
}

// PieceState tells another pipeline how far a piece has been matched.
type PieceState struct {
	Restart
	Place     state.Place
	Recounted int64
	Tally     live.Tally
}

// Restart is the latest point of a text from which decoding needs nothing earlier. The zero value is the top.
type Restart struct {
	decode.Boundary
	Memory decode.Memory
	Syntax input.Syntax
}

func (c *piece) report(r hold.Report) {
	r.Piece = c.id
	c.source.Report(r)
}

func (c *piece) reader(ctx context.Context, p hold.Piece) *heldText {
	return &heldText{ctx: ctx, piece: c, offset: c.from.At.Offset, size: p.Size}
}

// open starts on the text, which r reads, at its restart or else at a place.
func (c *piece) open(name string, r io.Reader, text *heldText, o input.Options, place state.Place) (*input.Input, error) {
	if o.Unpacked = text.unpacked(); c.from.At.Line > 0 {
		return input.Continue(name, r, o, c.from.Syntax, c.from.At), nil
	}
	return openAt(name, r, nil, o, place)
}

// enter makes the place of p's piece the lane's.
func (l *Lane) enter(p *Chunk) {
	c := p.piece
	if !c.begun {
		place := state.Place{Memory: l.place.Memory, Numbers: p.from.Numbers}
		if p.opens != nil {
			place = *p.opens
		}
		c.begin(place)
		c.begun, l.held.pieces[c.id] = true, c
	}
	if l.progress = &c.progress; p.receipt != nil {
		c.receipt = p.receipt
	}
}

// leave tells the source that it need not keep p, which has been matched.
func (l *Lane) leave(p *Chunk) {
	switch c := p.piece; {
	case p.closes:
		delete(l.held.pieces, c.id)
		c.report(hold.Report{Step: hold.Released, Fault: c.fault})
	case !p.isMessage && p.boundary.At.Offset > c.restart.At.Offset:
		if c.restart.Boundary, c.restart.Memory, c.config = p.boundary, p.memory, p.config; p.end.Line > 0 {
			c.restart.Memory = decode.Memory(c.place.Memory)
		}
		c.report(hold.Report{Step: hold.Passed, Offset: p.boundary.At.Offset})
	}
}

// stateOf describes a piece that is under way.
func (l *Lane) stateOf(c *piece) PieceState {
	s := PieceState{Restart: c.restart, Place: c.place, Recounted: c.recounted, Tally: c.from.Tally}
	if c.config != nil {
		s.Syntax = input.SyntaxOf(c.config)
	}
	if c.receipt != nil {
		s.Tally = c.receipt.Tally
	}
	if l.Chunk != nil && l.Chunk.piece == c {
		if s.Place = l.placeNow(); l.Chunk.receipt != nil {
			events(l.Rest, func(int64) bool { s.Tally.Events--; return true })
		}
	}
	if s.At.Line == 0 {
		s.Recounted = s.Place.PassedOver
	}
	return s
}

// resumePiece undoes stateOf.
func resumePiece(id int64, source hold.Source, from PieceState) *piece {
	c := &piece{id: id, source: source, from: from, inherited: true, begun: true, restart: from.Restart}
	c.begin(from.Place)
	c.recounted = from.Recounted
	return c
}
