package trace

import (
	"fmt"
	"slices"
	"strings"
)

const (
	mostExamples = 3
	mostKeys     = 5 // named in place of one that no event had
)

// tally counts things by their kind. The kinds come from the query, so there are few.
type tally struct{ kinds []*kind }

type kind struct {
	text     string
	count    int
	examples []string
}

func (t *tally) find(text string) *kind {
	i := slices.IndexFunc(t.kinds, func(k *kind) bool { return k.text == text })
	if i < 0 {
		i, t.kinds = len(t.kinds), append(t.kinds, &kind{text: text})
	}
	return t.kinds[i]
}

func (t *tally) count(text string) int { return t.find(text).count }

// add returns the new count of the kind.
func (t *tally) add(text string, example func() string) int {
	k := t.find(text)
	if k.count++; example != nil && len(k.examples) < mostExamples {
		k.examples = append(k.examples, example())
	}
	return k.count
}

func (t *tally) write(page *strings.Builder, heading string) {
	if len(t.kinds) > 0 {
		page.WriteString(indented(heading, 1))
	}
	for _, k := range slices.SortedStableFunc(slices.Values(t.kinds), func(a, b *kind) int { return b.count - a.count }) {
		page.WriteString(indented(fmt.Sprintf("%d × %s", k.count, k.text), 2))
		for _, example := range k.examples {
			page.WriteString(indented(example, 4))
		}
	}
}

// summary is what the stories add up to, told or not.
type summary struct {
	runs, matches                        int
	types, unstarted, obstacles, endings tally
	keyed, keySeen                       bool
	otherKeys                            []string
}

func newSummary(types []string) summary {
	var s summary
	for _, name := range types {
		s.types.find(name)
	}
	return s
}

func (s *summary) noteKey(key string, followed bool) {
	s.keyed, s.keySeen = true, s.keySeen || followed
	if !s.keySeen && len(s.otherKeys) < mostKeys && !slices.Contains(s.otherKeys, quote(key)) {
		s.otherKeys = append(s.otherKeys, quote(key))
	}
}

func (s *summary) text(query string, only *string) string {
	var page strings.Builder
	if page.WriteString(query); only != nil {
		page.WriteString(", key " + quote(*only))
	}
	fmt.Fprintf(&page, ": %s, %s", counted(s.runs, "run", "runs"), counted(s.matches, "match", "matches"))
	switch {
	case only != nil && !s.keySeen && len(s.otherKeys) > 0:
		page.WriteString(indented("no event had that key; the first were "+strings.Join(s.otherKeys, ", "), 1))
	case only == nil && s.runs > mostStories:
		page.WriteString(indented(fmt.Sprintf("only the first %d runs are told above; --key tells all those of one key", mostStories), 1))
	}
	s.types.write(&page, "events in the input:")
	s.unstarted.write(&page, "events that started no run:")
	s.obstacles.write(&page, "what stood in the way of runs:")
	s.endings.write(&page, "runs that did not end in a match:")
	return page.String()
}

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}
