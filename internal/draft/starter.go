package draft

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// burst is how many events the starter query looks for.
const burst = 3

var keyWords = strings.Fields("user username account customer card host computer device sensor symbol stock ticker session ip id")

// writeStarter adds a query that finds something in the sample, and shows the main clauses.
func writeStarter(b *strings.Builder, events []*event) {
	e := slices.MaxFunc(events, func(a, b *event) int { return len(a.time.times) - len(b.time.times) })
	b.WriteString("\n-- A query to start from. Replace it with your own.\nQUERY Starter\n")
	key := e.chooseKey()
	spans := e.spans(key)
	if spans == nil {
		fmt.Fprintf(b, "PATTERN %s e -- each such event; a filter goes in parentheses, and ; means then\n", e.name)
		fmt.Fprintf(b, "RETURN e.%s AS at\n", e.fields[0].name)
		return
	}
	fmt.Fprintf(b, "PATTERN %s e{%d} -- %[2]d such events; a filter goes in parentheses, and ; means then\n", e.name, burst)
	columns := "count(e) AS events"
	if key != nil {
		fmt.Fprintf(b, "BY %s -- that agree in this field\n", key.name)
		columns = "e." + key.name + ", " + columns
	}
	// A window that only the closest tenth fit keeps the output short.
	fmt.Fprintf(b, "WITHIN %s -- from the first to the last\n", window(spans[len(spans)/10]))
	fmt.Fprintf(b, "CONTEXT DISJOINT -- each event counts once\nRETURN %s\n", columns)
}

// chooseKey prefers a field whose name tells of a person or a thing. It may find none.
func (e *event) chooseKey() (best *field) {
	rank := func(f *field) int {
		words := split(strings.ToLower(strings.Join(split(f.name), " ")))
		if i := slices.IndexFunc(keyWords, func(word string) bool { return slices.Contains(words, word) }); i >= 0 {
			return i
		}
		return len(keyWords)
	}
	for i := range e.fields {
		f := &e.fields[i]
		suits := f.typeName == "string" || f.typeName == "ip" || f.typeName == "int" && rank(f) < len(keyWords)
		if !suits || among(keywords, f.name) || squashed(f.name) == "events" || best != nil && rank(f) >= rank(best) {
			continue
		}
		if keys := len(e.timesByKey(f)); keys > 1 && 2*keys <= len(e.records) && e.spans(f) != nil {
			best = f
		}
	}
	return best
}

func (e *event) timesByKey(key *field) map[string][]int64 {
	times := map[string][]int64{}
	for record, ns := range e.time.times {
		value := ""
		if key != nil {
			value = key.cells[record].text
		}
		times[value] = append(times[value], ns)
	}
	return times
}

// spans returns how long each burst of a key's events takes, shortest first.
func (e *event) spans(key *field) (spans []time.Duration) {
	for times := range maps.Values(e.timesByKey(key)) {
		slices.Sort(times)
		for i := burst - 1; i < len(times); i++ {
			spans = append(spans, time.Unix(0, times[i]).Sub(time.Unix(0, times[i-burst+1])))
		}
	}
	slices.SortFunc(spans, cmp.Compare)
	return spans
}

// window rounds a span up to a figure that a person would write.
func window(span time.Duration) string {
	const day = 24 * time.Hour
	for _, unit := range []struct {
		size  time.Duration
		name  string
		steps []time.Duration
	}{
		{time.Second, "s", []time.Duration{1, 10, 30}},
		{time.Minute, "m", []time.Duration{1, 5, 10, 30}},
		{time.Hour, "h", []time.Duration{1, 2, 6, 12}},
		{day, "d", []time.Duration{1, 2, 7, 31, 92, 366, 3660}},
	} {
		for _, step := range unit.steps {
			if span <= step*unit.size {
				return fmt.Sprintf("%d%s", step, unit.name)
			}
		}
	}
	return "FOREVER"
}
