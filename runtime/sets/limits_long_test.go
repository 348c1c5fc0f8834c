//go:build long

package sets

import (
	"fmt"
	"strings"
	"testing"
)

// MaxBytes is left out, since reaching it takes several GiB.
func TestPastALimitTheOldEntriesStay(t *testing.T) {
	text := func(b *Builder, n int64) { b.String(fmt.Sprint("item", n)) }
	for _, c := range []struct {
		declared *Declared
		add      func(*Builder, int64)
		most     int
		limit    string
	}{
		{&Declared{Columns: []Column{{Kind: Int}}}, (*Builder).Int, MaxEntries, "limit of 20000000 entries"},
		{&Declared{Columns: []Column{{Kind: String}}, Patterns: []Pattern{{Syntax: Glob}}}, text, MaxPatterns, "limit of 1000000 patterns"},
		{&Declared{Columns: []Column{{Kind: String}}, Patterns: []Pattern{{Syntax: Regexp}}}, text, MaxRegexps, "limit of 10000 patterns"},
	} {
		set, numbers := &Start([]*Declared{c.declared})[0], make([]int64, c.most+1)
		for i := range numbers {
			numbers[i] = int64(i)
		}
		if err := Fill(set, numbers[:3], c.add); err != nil {
			t.Fatal(err)
		}
		err := Fill(set, numbers, c.add)
		if place := fmt.Sprintf("entry %d: ", c.most); err == nil || !strings.Contains(err.Error(), place) || !strings.Contains(err.Error(), c.limit) {
			t.Errorf("got %v, want the %s at %s", err, c.limit, place)
		}
		if set.content.Len() != 3 {
			t.Errorf("past the %s, %d entries are in force", c.limit, set.content.Len())
		}
	}
}
