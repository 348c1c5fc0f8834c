package cestream

import (
	"fmt"
	"testing"

	"github.com/cepgen/cepgen/bench/floor"
	"github.com/cepgen/cepgen/compiler"
)

func TestStatementsCompile(t *testing.T) {
	for _, pattern := range Patterns {
		if p, said := compiler.Compile([]compiler.Source{{Name: pattern, Text: Statements(pattern)}}, compiler.Options{}); p == nil {
			t.Error(said.String())
		}
	}
}

func TestMatch(t *testing.T) {
	var events []floor.Event
	for i, kind := range "aabcdbcd" {
		events = append(events, floor.Event{Ts: int64(i) * 400, Kind: uint8(kind - 'a')})
	}
	for pattern, want := range map[string]string{
		"a*,b,c*":      "0-800 2000-2000 ",
		"(a|b),c,d":    "800-1600 2000-2800 ",
		"(a|b)*,(c|d)": "400-1200 1600-1600 2000-2400 2800-2800 ", // the first a has left the window
		"a,b,c,d":      "",
	} {
		got := ""
		Match(pattern, events, func(start, end int64) { got += fmt.Sprintf("%d-%d ", start, end) })
		if got != want {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
}
