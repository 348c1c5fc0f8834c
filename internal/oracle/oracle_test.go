package oracle

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/cepgen/cepgen/internal/script"
)

// play takes a letter for each event, one second apart, and then drains. It returns each match as
// its start and end seconds, and its columns.
func play(t *testing.T, query, events string, budget int) (string, error) {
	text := ""
	for _, name := range "ABCDN" {
		text += fmt.Sprintf("EVENT %c { ts time(s) }\n", name)
	}
	var s script.Script
	for i, name := range events {
		s.Calls = append(s.Calls, script.Call{Method: script.Push, Event: string(name), Fields: map[string]string{"ts": fmt.Sprint(i)}})
	}
	s.Calls = append(s.Calls, script.Call{Method: script.Drain})
	lines, err := Play(compile(t, text+query), s, budget)
	var matches []string
	for _, l := range lines[:len(lines)-1] {
		matches = append(matches, l.Text)
	}
	return strings.NewReplacer("@", "", "s", "").Replace(strings.Join(matches, " ")), err
}

// The answers are worked out from the manual, for rules that the conformance cases leave out.
func TestRules(t *testing.T) {
	for _, c := range []struct{ rule, query, events, want string }{
		{"a copy does not take the step again", "A ; (B ; C | D) RETURN B.ts", "ABBC", "{0 3 1}"},
		{"a full alternative leaves no copy", "A ; (B | C) ; D RETURN C.ts", "ABCD", "{0 3 null}"},
		{"an open round may be abandoned", "A ; (B ; C)* ; D RETURN count(B) AS n", "ABCBD", "{0 4 1}"},
		{"the step written first wins", "A ; B x* ; B y* ; C RETURN count(x) AS n", "ABBC", "{0 3 2}"},
		{"AND NOT guards each gap", "(A ; B ; C) AND NOT N RETURN A.ts", "ABNCABC", "{4 6 4}"},
		{"NOT in an operand spans the other's events", "(A ; NOT N ; B) AND C RETURN A.ts", "ANCB", ""},
		{"a gap is strict", "A ; NOT B n ; B b RETURN b.ts", "ABB", "{0 1 1}"},
		{"a later round reopens the gap", "A+ ; NOT N ; B RETURN count(A) AS n", "ANAB", "{0 3 2} {2 3 1}"},
		{"a leading gap includes its edge", "NOT N ; A WITHIN 2s RETURN A.ts", "NBAA", "{3 3 3}"},
		{"LONGEST hides younger runs", "A+ ; B CONTEXT LONGEST HAVING count(A) = 1 RETURN B.ts", "AAB", ""},
		{"a count window fires END", "A+ ; END MATCH STRICT WITHIN 2 EVENTS CONTEXT DISJOINT RETURN count(A) AS n", "AAA", "{0 2 2} {2 2 1}"},
		{"MATCH ANY takes every subset", "A ; B+ MATCH ANY RETURN list(B.ts) AS b", "ABB", "{0 1 [1]} {0 2 [1 2]} {0 2 [2]}"},
	} {
		if got, err := play(t, "PATTERN "+c.query, c.events, 0); got != c.want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", c.rule, got, err, c.want)
		}
	}
}

func TestBudget(t *testing.T) {
	if _, err := play(t, "PATTERN A+ ; B MATCH ANY", strings.Repeat("A", 60), 10_000); !errors.Is(err, ErrBudget) {
		t.Errorf("got %v", err)
	}
}
