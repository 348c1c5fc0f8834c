package mqtt

import (
	"errors"
	"math"
	"strings"
	"unicode/utf8"
)

// filter is the levels of a topic filter, without the prefix that shares a subscription.
type filter []string

// parseFilter refuses what a broker would answer by closing the connection, which looks like a passing fault.
func parseFilter(text string) (filter, error) {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) || len(text) > math.MaxUint16 {
		return nil, errors.New("a topic must be UTF-8 without NUL, of at most 65,535 bytes")
	}
	if shared, found := strings.CutPrefix(text, "$share/"); found {
		var group string
		if group, text, _ = strings.Cut(shared, "/"); group == "" || text == "" || strings.ContainsAny(group, "+#") {
			return nil, errors.New("write a shared subscription as $share/GROUP/TOPIC")
		}
	}
	levels := strings.Split(strings.TrimPrefix(text, "$queue/"), "/")
	for i, level := range levels {
		if len(level) > 1 && strings.ContainsAny(level, "+#") || level == "#" && i < len(levels)-1 {
			return nil, errors.New("in a topic, + must be a whole level, and # the whole last level, as in sensors/+/door/#")
		}
	}
	return levels, nil
}

func (f filter) matches(topic string) bool {
	if strings.HasPrefix(topic, "$") && (f[0] == "#" || f[0] == "+") {
		return false
	}
	more := true
	for _, wanted := range f {
		if wanted == "#" || !more {
			return wanted == "#"
		}
		var level string
		if level, topic, more = strings.Cut(topic, "/"); wanted != "+" && wanted != level {
			return false
		}
	}
	return !more
}

// maxWildLevels bounds filtersFor, whose result doubles with each level.
const maxWildLevels = 6

// filtersFor lists the filters that match a topic, but for those with a + below maxWildLevels.
func filtersFor(topic string) []string {
	filters, prefixes := []string{"#"}, []string{""}
	for i, level := range strings.Split(topic, "/") {
		var longer []string
		for _, prefix := range prefixes {
			if longer = append(longer, prefix+level+"/"); i < maxWildLevels {
				longer = append(longer, prefix+"+/")
			}
		}
		prefixes = longer
		for _, prefix := range prefixes {
			filters = append(filters, prefix+"#")
		}
	}
	for _, prefix := range prefixes {
		filters = append(filters, strings.TrimSuffix(prefix, "/"))
	}
	return filters
}
