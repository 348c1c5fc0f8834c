// Package cestream holds the eleven patterns of CEStream's evaluation (Wang et al. 2017) as stream
// statements, their input as XML, and a way to find their matches that shares nothing with cepgen.
//
// The patterns are the paper's; the documents, keys and window are not. A run completes as soon as
// it can, so a repetition that ends a pattern takes no more rounds than it must.
package cestream

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cepgen/cepgen/bench/floor"
)

// Patterns are regular expressions over the kinds a to d.
var Patterns = []string{
	"a", "a*,b,c*", "(a|b)*,c*", "(a,b)*,c*", "(a,b,c)*", "a|b|c|d",
	"a,b,c,d", "a,b,(c|d)", "a|(b,c,d)", "(a|b),c,d", "(a|b)*,(c|d)",
}

const (
	// Keys is the number of keys in the stream, which leaves about ten events of each in a window.
	Keys   = 100
	window = time.Second
)

var kind = regexp.MustCompile(`[a-d]`)

// Statements returns the query file for a pattern. Its input is $events.
func Statements(pattern string) string {
	var b strings.Builder
	for _, name := range "abcd" {
		if strings.ContainsRune(pattern, name) {
			fmt.Fprintf(&b, "create pattern $%c (/event{$kind, $key, $value})\n", name)
			fmt.Fprintf(&b, "  where tag($kind) = 'kind' and tag($key) = 'key' and tag($value) = 'value' and $kind = '%c';\n", name)
		}
	}
	fmt.Fprintf(&b, `in $events 'events.xml';
out $found;
create stream $found {<found(<key($events.$key)/>)/>}
  from %s join $events.$key within time(%v);
`, kind.ReplaceAllString(pattern, "($$events match $$$0)"), window.Seconds())
	return b.String()
}

// XML writes one document for each event.
func XML(events []floor.Event) (data []byte) {
	for _, e := range events {
		data = fmt.Appendf(data, "<event><kind>%c</kind><key>%d</key><value>%d</value><time>%s</time></event>\n",
			'a'+e.Kind, e.Key, e.Value, time.UnixMilli(e.Ts).UTC().Format("2006-01-02T15:04:05.000Z"))
	}
	return data
}

// run is the kinds of a key's events from some event on.
type run struct {
	start int64
	kinds []byte
}

// Match finds a pattern's matches with package regexp, and reports the times of each one's first and
// last events. Every event starts a run, which completes once its events spell the pattern. Of the
// runs that complete together, the oldest is the match.
func Match(pattern string, events []floor.Event, report func(start, end int64)) {
	whole := regexp.MustCompile("^(?:" + strings.ReplaceAll(pattern, ",", "") + ")$")
	runs := map[int64][]*run{}
	for _, e := range events {
		reported := false
		runs[e.Key] = slices.DeleteFunc(append(runs[e.Key], &run{start: e.Ts}), func(r *run) bool {
			if e.Ts-r.start > window.Milliseconds() {
				return true
			}
			r.kinds = append(r.kinds, 'a'+e.Kind)
			complete := whole.Match(r.kinds)
			if complete && !reported {
				report(r.start, e.Ts)
				reported = true
			}
			return complete
		})
	}
}
