package ruletest

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Updated returns the text of f with the printed matches in place of the expected ones, for each
// result that Differs. Comments, and expected matches that still hold, stay as they were written.
func (f *File) Updated(results []Result) string {
	dropped, added := map[int]bool{}, map[int][]string{} // by line; additions follow theirs
	for _, r := range results {
		if r.Verdict != Differs {
			continue
		}
		line, expected := r.Case.heading, r.Case.matches
		if line == 0 {
			line = r.Case.lastLine
			added[line] = []string{"-- matches --"}
		}
		for _, c := range r.changes {
			if c.kind == udiff.Insert {
				added[line] = append(added[line], c.text)
				continue
			}
			line, expected = expected[0].number, expected[1:]
			dropped[line] = c.kind == udiff.Delete
		}
	}
	var text strings.Builder
	for i, line := range f.lines {
		if !dropped[i+1] {
			text.WriteString(line + f.lineEnd)
		}
		for _, line := range added[i+1] {
			text.WriteString(line + f.lineEnd)
		}
	}
	return text.String()
}
