// Package trace tells the story of each run of one query. Only the matcher that cepgen run --why
// builds calls it, so it is written for clarity and not for speed.
package trace

import (
	"io"
	"slices"
	"strings"
)

// Tracer follows one query. Generated code tells it what happens, in the order in which it does.
type Tracer struct {
	query string
	out   io.Writer
	only  *string // the key to follow, if not all

	event   event
	key     string
	visit   visit
	cause   cause
	stories map[uint32]*story // of open runs, by their ids
	letters map[int]*story    // the story of each match that is yet to be delivered
	ended   []*story          // not yet told, since a newer run's match may still replace theirs
	summary summary
}

// visit collects what one event, or the clock, does to the threads of one run.
type visit struct {
	story           *story
	at              int64
	offered, won    bool
	took            []string
	refusals, notes []line
	spared          []line // no obstacles, so the summary leaves them out
}

type cause struct {
	at      int64
	text    string
	byEvent bool // the event on offer is the cause, and the story has not named it
}

// New returns a tracer for a query that sees these event types. It is silent until Start.
func New(query string, types ...string) *Tracer {
	return &Tracer{
		query: query, out: io.Discard, stories: map[uint32]*story{}, letters: map[int]*story{},
		summary: newSummary(types),
	}
}

// Start says where the stories go, and if key is not nil, whose they are.
func (t *Tracer) Start(out io.Writer, key *string) { t.out, t.only = out, key }

// Offer says that an event has come to the query.
func (t *Tracer) Offer(name string, now int64, fields ...Value) {
	t.tellEnded()
	t.event = event{name: name, at: now, fields: fields}
}

// Count counts the event on offer, which the query sees only if it has a key.
func (t *Tracer) Count(hasKey bool) {
	if t.summary.types.add(t.event.name, nil); !hasKey {
		t.summary.unstarted.add(t.event.name+": its key is null", t.example(""))
	}
}

// At says under which key the event is on offer.
func (t *Tracer) At(parts ...Value) {
	t.key = keyText(parts)
	t.summary.noteKey(t.key, t.follows())
}

func (t *Tracer) follows() bool { return t.only == nil || *t.only == t.key }

// Begin says that a run is made for the event. It counts as started only if it takes that event.
func (t *Tracer) Begin(id uint32) {
	if t.follows() {
		t.stories[id] = &story{key: t.key, told: t.only != nil || t.summary.runs < mostStories}
	}
}

// Visit says that the event is offered to a run. Should the run end, it is for this cause.
func (t *Tracer) Visit(id uint32, cause string) {
	t.settle()
	t.visit = visit{story: t.stories[id], at: t.event.at, offered: true}
	t.Because(t.event.at, cause)
}

// Judge says that a run is judged with no event, at the time and for the cause last given to Because.
func (t *Tracer) Judge(id uint32) {
	t.settle()
	t.visit = visit{story: t.stories[id], at: t.cause.at}
}

// Because gives the time and cause for the runs that end next.
func (t *Tracer) Because(at int64, text string) { t.cause = cause{at: at, text: text} }

// Instead changes the cause, but not its time.
func (t *Tracer) Instead(text string) { t.Because(t.cause.at, text) }

// BecauseOfEvent is Because for something that the event on offer does.
func (t *Tracer) BecauseOfEvent(text string) { t.cause = cause{t.event.at, text, true} }

// Took says that a thread of the run took the event for a variable.
func (t *Tracer) Took(variable string) {
	if t.Rests(); !slices.Contains(t.visit.took, variable) {
		t.visit.took = append(t.visit.took, variable)
	}
}

// Refuse says why a thread of the run could not take the event for a variable.
func (t *Tracer) Refuse(variable, reason string, values ...Value) {
	if t.visit.story != nil {
		t.visit.refusals = addOnce(t.visit.refusals, line{t.event.name + " as " + variable + ": " + reason, withValues(values)})
	}
}

// Blocks says that the event qualifies for a NOT that a thread of the run is watching for.
func (t *Tracer) Blocks(text string) {
	if t.visit.story != nil {
		t.visit.notes = addOnce(t.visit.notes, line{text, t.event.below()})
	}
}

// Spares says why the event does not qualify for a NOT that a thread of the run is watching for.
func (t *Tracer) Spares(variable, reason string, values ...Value) {
	if t.visit.story != nil {
		t.visit.spared = addOnce(t.visit.spared, line{t.event.name + " did not count for NOT " + variable + ": " + reason, withValues(values) + t.event.below()})
	}
}

// Unreported says why a thread that reached the end of the pattern gave no match.
func (t *Tracer) Unreported(reason string, values ...Value) {
	if t.visit.story != nil {
		t.visit.notes = addOnce(t.visit.notes, line{"reached the end, but " + reason, withValues(values)})
	}
}

// Matched says that the run has given a match, which is this letter of the outbox.
func (t *Tracer) Matched(letter int) {
	if t.letters[letter] = t.visit.story; t.visit.story != nil {
		t.summary.matches++
		t.visit.won, t.visit.notes = true, append(t.visit.notes, line{kind: matched})
	}
}

// Withdrawn says that a newer run's match has replaced a letter.
func (t *Tracer) Withdrawn(letter int) {
	if s := t.letters[letter]; s != nil {
		t.summary.matches--
		t.record(s, t.cause.at, line{kind: "its match gave way to a newer run's (CONTEXT RECENT)"})
	}
}

// Rests says that a run goes on. Calls of Expects follow.
func (t *Tracer) Rests() {
	if s := t.visit.story; s != nil {
		s.expects = s.expects[:0]
	}
}

// Expects names something that would move the run on.
func (t *Tracer) Expects(what string) {
	if s := t.visit.story; s != nil && !slices.Contains(s.expects, what) {
		s.expects = append(s.expects, what)
	}
}

// End says that a run is over.
func (t *Tracer) End(id uint32) {
	s := t.stories[id]
	won := t.visit.won && s == t.visit.story
	t.settle()
	if delete(t.stories, id); s == nil || s.number == 0 {
		return
	}
	if t.ended = append(t.ended, s); won {
		return
	}
	t.summary.endings.add(t.cause.text, nil)
	if s.end = timeText(t.cause.at) + "  ended: " + t.cause.text + s.waiting("; it was waiting"); t.cause.byEvent {
		s.end += t.event.below()
	}
}

// settle adds the latest visit to its run's story.
func (t *Tracer) settle() {
	v := t.visit
	s, at := v.story, v.at
	if t.visit = (visit{}); s == nil {
		return
	}
	switch {
	case len(v.took) > 0:
		verb := "took "
		if s.number == 0 {
			t.summary.runs++
			s.number, verb = t.summary.runs, "started by "
		}
		s.add(at, verb+t.event.name+" as "+strings.Join(v.took, " or as "), t.event.below)
	case s.number == 0:
		for _, l := range v.refusals {
			t.summary.unstarted.add(l.kind, t.example(l.detail))
		}
		return
	case len(v.refusals) > 0:
		for _, l := range v.refusals {
			t.record(s, at, line{"turned away " + l.kind, l.detail + t.event.below()})
		}
	case v.offered && len(v.notes)+len(v.spared) == 0:
		s.add(at, "had no use for "+t.event.name+s.waiting("; it waits"), t.event.below)
	}
	for _, l := range v.spared {
		s.add(at, l.kind, func() string { return l.detail })
	}
	for _, l := range v.notes {
		t.record(s, at, l)
	}
}

// record adds a line to a story, and counts it for the summary.
func (t *Tracer) record(s *story, at int64, l line) {
	if s.add(at, l.kind, func() string { return l.detail }); l.kind != matched {
		t.summary.obstacles.add(l.kind, nil)
	}
}

func (t *Tracer) example(values string) func() string {
	return func() string { return timeText(t.event.at) + "  " + t.event.describe() + values }
}

func addOnce(lines []line, l line) []line {
	if len(lines) >= mostLines || slices.Contains(lines, l) {
		return lines
	}
	return append(lines, l)
}
