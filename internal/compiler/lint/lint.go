// Package lint warns about queries that are valid, but unlikely to do what their author meant.
package lint

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/diag"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/shape"
)

// Options holds what a query's text says and its checked form does not.
type Options struct {
	Unbounded bool // it says WITHIN FOREVER
	Stream    bool // it is a stream statement
}

type linter struct {
	*ir.Query
	Options
	report *diag.Reporter
}

// Query reports the warnings of a query that has no errors.
func Query(q *ir.Query, o Options, report *diag.Reporter) {
	l := linter{q, o, report}
	l.noWindow()
	l.neverMatches()
	l.idleAny()
	if q.Having == nil && q.Selection != ir.MatchAny {
		l.finalRepetition(q.Pattern)
	}
	if q.Selection != ir.MatchStrict {
		l.reopenedGaps()
	}
}

func (l linter) noWindow() {
	_, most := shape.Events(l.Pattern)
	waits := most > 1 || ir.Find[*ir.End](l.Pattern) != nil
	if !waits || l.Window != ir.Forever || l.EventWindow > 0 || l.Until != nil || l.Unbounded {
		return
	}
	note := l.report.Warnf(l.Pos, "query %s has no window, so only the limits on state bound its runs", l.Name)
	if l.Stream {
		note.Hintf("add one, such as within time(600), or say within forever")
	}
	note.Hintf("add one, such as WITHIN 10m, or say WITHIN FOREVER")
}

func (l linter) idleAny() {
	for _, step := range ir.Find[*ir.Step](l.Pattern) {
		if step.Any && l.Selection == ir.MatchStrict {
			l.report.Warnf(step.Pos, "ANY has no effect under MATCH STRICT, where no copy of a thread stays behind")
		}
	}
}

// finalRepetition warns where a run completes before a repetition can go past its minimum.
func (l linter) finalRepetition(p ir.Pattern) {
	switch p := p.(type) {
	case *ir.Seq:
		l.finalRepetition(p.Parts[len(p.Parts)-1])
	case *ir.Or:
		for _, part := range p.Parts {
			l.finalRepetition(part)
		}
	case *ir.Guard:
		l.finalRepetition(p.Body)
	case *ir.Repeat:
		closes := len(ir.Find[*ir.Timeout](p))+len(ir.Find[*ir.End](p))+len(shape.Last[*ir.Not](p)) > 0
		if p.Min == p.Max || closes {
			return
		}
		note := l.report.Warnf(ir.Find[*ir.Step](p)[0].Pos, "this repetition ends the pattern, so it never takes more than its minimum: a run completes as soon as it can")
		if l.Stream {
			note.Hintf("say how many rounds it needs, as in: where count($p) > 3")
		}
		note.Hintf("to collect all of it, end the pattern with ; TIMEOUT, or under MATCH STRICT with ; END")
	}
}

// reopenedGaps warns about A+ ; NOT N ; B, where an A after the N starts a gap that is clean again.
func (l linter) reopenedGaps() {
	for _, seq := range ir.Find[*ir.Seq](l.Pattern) {
		for i, part := range seq.Parts {
			repeat, ok := part.(*ir.Repeat)
			if !ok || repeat.Max == 1 || repeat.Min == repeat.Max {
				continue
			}
			rest := seq.Parts[i+1:]
			gap := slices.IndexFunc(rest, func(p ir.Pattern) bool { _, not := p.(*ir.Not); return !not })
			for _, p := range rest[:max(gap, 0)] {
				if not := p.(*ir.Not); l.Until == nil || l.Until.Event != not.Var.Event {
					name := not.Var.Event.Name
					l.report.Warnf(not.Pos, "this NOT guards only the gap after the repetition's last event: one more round after %s reopens the gap", name).
						Hintf("to end the run at any %s, write UNTIL %s instead", name, name)
				}
			}
		}
	}
}
