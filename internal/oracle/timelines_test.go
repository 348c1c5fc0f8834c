package oracle

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// timeline is a block of the manual: rows for the seconds, the events and perhaps their field v, an
// empty line, and then patterns with their matches to the right.
type timeline struct {
	events, values []string
	patterns       []string
	matches        [][]string // of each pattern, with single spaces
}

const (
	blank   = "."
	noMatch = "no match"
)

func parseTimeline(block string) (tl timeline) {
	head, body, _ := strings.Cut(block, "\n\n")
	rows := strings.Split(head, "\n")
	margin := strings.Index(rows[0], "1")
	tl.events = strings.Fields(rows[1][margin:])
	tl.values = slices.Repeat([]string{"0"}, len(tl.events))
	if len(rows) > 2 {
		tl.values = strings.Fields(rows[2][margin:])
	}
	for row := range strings.Lines(body) {
		if pattern := strings.TrimSpace(row[:margin]); pattern != "" {
			tl.patterns, tl.matches = append(tl.patterns, pattern), append(tl.matches, nil)
		}
		if match := strings.Join(strings.Fields(row[margin:]), " "); match != noMatch {
			last := len(tl.matches) - 1
			tl.matches[last] = append(tl.matches[last], match)
		}
	}
	return tl
}

// play returns the rows that the manual should have for a pattern. Time stops at the last second.
func (tl timeline) play(t *testing.T, pattern string) (rows []string) {
	text := ""
	for _, name := range "ABCDN" {
		text += fmt.Sprintf("EVENT %c { ts time(s), v int }\n", name)
	}
	p := compile(t, text+"PATTERN "+pattern)
	ev := New(p, Options{}, func(m Match) { rows = append(rows, tl.draw(m)) })
	for i, name := range tl.events {
		second := i + 1
		if err := ev.AdvanceTo(int64(second) * int64(time.Second)); err != nil {
			t.Fatal(err)
		}
		if name == blank {
			continue
		}
		e, err := ParseEvent(p, name, map[string]string{"ts": fmt.Sprint(second), "v": tl.values[i]})
		if err == nil {
			err = ev.Push(e)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return rows
}

func (tl timeline) draw(m Match) string {
	cells, latest := slices.Repeat([]string{blank}, len(tl.events)), int64(0)
	for i, c := range m.Query.Columns { // with no RETURN, one for each variable
		taken, isList := m.Columns[i].([]Value)
		if !isList {
			taken = []Value{m.Columns[i]}
		}
		for _, value := range taken {
			if e, ok := value.(*Event); ok {
				cells[e.Time()/int64(time.Second)-1], latest = c.Name, max(latest, e.Time())
			}
		}
	}
	if m.End != latest {
		cells = append(cells, fmt.Sprint("ends at ", m.End/int64(time.Second)))
	}
	return strings.Join(cells, " ")
}

func TestTheManualsTimelines(t *testing.T) {
	manual, err := os.ReadFile("../../docs/language.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := regexp.MustCompile("(?s)```timeline\n(.*?)```").FindAllStringSubmatch(string(manual), -1)
	if len(blocks) == 0 {
		t.Fatal("the manual has no timelines")
	}
	for _, block := range blocks {
		tl := parseTimeline(block[1])
		if len(tl.patterns) == 0 {
			t.Errorf("no pattern in:\n%s", block[1])
		}
		for i, pattern := range tl.patterns {
			if got := tl.play(t, pattern); !slices.Equal(got, tl.matches[i]) {
				t.Errorf("%s on %v gives %q, but the manual has %q", pattern, tl.events, got, tl.matches[i])
			}
		}
	}
}
