package ruletest

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// match is a line of run's output. That of a constructor has no members, and is compared as text.
type match struct {
	text string
	// members holds query, start and end, and each column as match.NAME, in one spelling of JSON.
	members map[string]string
}

func decodeMatch(line string) (match, error) {
	m := match{text: line}
	if strings.HasPrefix(line, "<") {
		return m, nil
	}
	var top map[string]any
	decoder := json.NewDecoder(strings.NewReader(line))
	decoder.UseNumber()
	if err := decoder.Decode(&top); err != nil || top == nil || decoder.InputOffset() < int64(len(line)) {
		return m, errors.New("a match is one JSON object, or one XML element, on one line")
	}
	m.members = map[string]string{}
	for name, value := range top {
		columns, nested := value.(map[string]any)
		if !nested {
			m.members[name] = spell(value)
		}
		for column, value := range columns {
			m.members[name+"."+column] = spell(value)
		}
	}
	return m, nil
}

// spell writes equal JSON values in the same way.
func spell(value any) string {
	var parts []string
	switch value := value.(type) {
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return fmt.Sprint(whole)
		} else if f, err := value.Float64(); err == nil {
			text, _ := json.Marshal(f) // it is finite
			return string(text)
		}
	case string:
		return fmt.Sprintf("%q", value)
	case []any:
		for _, item := range value {
			parts = append(parts, spell(item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, spell(name)+":"+spell(value[name]))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case nil:
		return "null"
	}
	return fmt.Sprint(value)
}

// differing names the members in which got is not as m asks. m may leave out start, end and meta.
func (m match) differing(got match) (names []string) {
	for name, value := range m.members {
		if got.members[name] != value {
			names = append(names, name)
		}
	}
	for name := range got.members {
		if m.members[name] == "" && name != "start" && name != "end" && !strings.HasPrefix(name, "meta.") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (m match) accepts(got match) bool {
	return m.text == got.text || m.members != nil && got.members != nil && m.differing(got) == nil
}

// change is a line of a diff from the expected matches to those that were printed.
type change struct {
	kind udiff.OpKind
	match
}

// compare returns every line of both sides, or nil if they agree.
func compare(want, got []match) []change {
	if slices.EqualFunc(want, got, match.accepts) {
		return nil
	}
	// A printed match takes the spelling of an expected one that accepts it, so that text can be compared.
	var before, after strings.Builder
	byText, unused := map[string]match{}, slices.Clone(want)
	for _, m := range want {
		byText[m.text] = m
		before.WriteString(m.text + "\n")
	}
	for _, m := range got {
		if i := slices.IndexFunc(unused, func(w match) bool { return w.accepts(m) }); i >= 0 {
			m = unused[i]
			unused = slices.Delete(unused, i, i+1)
		}
		byText[m.text] = m
		after.WriteString(m.text + "\n")
	}
	diff, err := udiff.ToUnifiedDiff("", "", before.String(), udiff.Lines(before.String(), after.String()), len(want))
	if err != nil {
		panic(err) // the edits are the library's own
	}
	var changes []change
	for _, hunk := range diff.Hunks {
		for _, line := range hunk.Lines {
			changes = append(changes, change{line.Kind, byText[strings.TrimSuffix(line.Content, "\n")]})
		}
	}
	return changes
}

const (
	contextLines = 2
	maxChanges   = 40
)

// formatDiff shows the changes with the matches around them, and where a printed match is nearly
// an expected one, how they differ.
func formatDiff(changes []change) (lines []string) {
	var missing []match // since the last line that agreed
	shown, skipping := 0, false
	for i, c := range changes {
		near := changes[max(i-contextLines, 0):min(i+contextLines+1, len(changes))]
		switch {
		case shown == maxChanges:
			return append(lines, "  ... and the rest is not shown")
		case c.kind == udiff.Delete:
			lines, missing, shown = append(lines, "- "+c.text), append(missing, c.match), shown+1
		case c.kind == udiff.Insert:
			lines, shown = append(lines, "+ "+c.text), shown+1
			if len(missing) > 0 {
				lines, missing = append(lines, contrast(missing[0], c.match)...), missing[1:]
			}
		case slices.ContainsFunc(near, func(c change) bool { return c.kind != udiff.Equal }):
			lines, missing, skipping = append(lines, "  "+c.text), nil, false
		case !skipping:
			lines, skipping = append(lines, "  ..."), true
		}
	}
	return lines
}

func contrast(want, got match) (lines []string) {
	names := want.differing(got)
	if want.members == nil || got.members == nil || slices.Contains(names, "query") || len(names) > 3 {
		return nil
	}
	side := func(m match, name string) string {
		if value := m.members[name]; value != "" {
			return value
		}
		return "nothing"
	}
	for _, name := range names {
		lines = append(lines, fmt.Sprintf("    %s: expected %s, got %s", strings.TrimPrefix(name, "match."), side(want, name), side(got, name)))
	}
	return lines
}
