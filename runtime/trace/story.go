package trace

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	mostStories = 100 // when no key is asked for
	mostLines   = 60  // of one story
	mostAlike   = 5   // lines in a story that differ only in their values

	matched = "matched"
)

// line is one thing that happened to a run. Lines that differ only in their detail are alike.
type line struct{ kind, detail string }

// story is what has happened to one run.
type story struct {
	key     string
	number  int // from 1; 0 until the run has taken an event
	told    bool
	lines   []string
	kinds   tally
	skipped tally
	expects []string
	end     string // empty for a run that ended in a match
}

func (s *story) add(at int64, kind string, detail func() string) {
	switch {
	case !s.told:
	case s.kinds.add(kind, nil) > 1 && (s.kinds.count(kind) > mostAlike || len(s.lines) >= mostLines):
		s.skipped.add(kind, nil)
	default:
		s.lines = append(s.lines, timeText(at)+"  "+kind+detail())
	}
}

func (s *story) waiting(verb string) string {
	if len(s.expects) == 0 {
		return ""
	}
	return verb + " for " + strings.Join(s.expects, " or ")
}

func (t *Tracer) tell(s *story) {
	if !s.told {
		return
	}
	var page strings.Builder
	fmt.Fprintf(&page, "%s, run %d", t.query, s.number)
	if t.summary.keyed {
		fmt.Fprintf(&page, ", key %s", quote(s.key))
	}
	lines := s.lines
	for _, kind := range s.skipped.kinds {
		lines = append(lines, fmt.Sprintf("and %d more: %s", kind.count, kind.text))
	}
	if s.end != "" {
		lines = append(lines, s.end)
	}
	for _, text := range lines {
		page.WriteString(indented(text, 1))
	}
	fmt.Fprint(t.out, page.String(), "\n\n")
}

// indented starts a new line at some depth, and sets the text's further lines deeper still.
func indented(text string, depth int) string {
	margin := "\n" + strings.Repeat("  ", depth)
	return margin + strings.ReplaceAll(text, "\n", margin+"    ")
}

func (t *Tracer) tellEnded() {
	t.settle()
	for _, s := range t.ended {
		t.tell(s)
	}
	t.ended = t.ended[:0]
	clear(t.letters)
}

// Close tells the stories that are left, and sums up.
func (t *Tracer) Close() {
	t.tellEnded()
	for _, s := range slices.SortedFunc(maps.Values(t.stories), func(a, b *story) int { return a.number - b.number }) {
		s.end = "still open: " + cmp.Or(s.waiting("it waits"), "it waits for its window to close, or for END; --drain would settle it")
		t.summary.endings.add("still open as the input ended", nil)
		t.tell(s)
	}
	fmt.Fprint(t.out, t.summary.text(t.query, t.only), "\n\n")
}
