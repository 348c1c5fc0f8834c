package nats

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/cepgen/cepgen/host/live"
)

const (
	// maxValue keeps a subject within what a server takes, whatever a column holds.
	maxValue = 256
	// noValue stands for a null or an empty text. No value is spelled so.
	noValue = "%"
)

var (
	placeholder  = regexp.MustCompile(`\{[^{}]+\}`)
	plainSubject = regexp.MustCompile(`^[^\s.*>{}]+(\.[^\s.*>{}]+)*$`)
)

// template is a subject in which {query} and {COLUMN} stand for parts of a match.
type template string

func parseTemplate(text string) (template, error) {
	if !plainSubject.MatchString(placeholder.ReplaceAllString(text, "x")) {
		return "", errors.New("a subject to publish to has no spaces, wildcards or empty parts; {query} and {COLUMN} stand for parts of the match")
	}
	return template(text), nil
}

func (t template) fill(m live.Match) string {
	if !strings.Contains(string(t), "{") {
		return string(t)
	}
	return placeholder.ReplaceAllStringFunc(string(t), func(use string) string {
		name := use[1 : len(use)-1]
		if name == "query" {
			return token(m.Query)
		}
		for _, c := range m.Columns {
			if c.Name == name && c.Text != "" {
				return token(c.Text)
			}
		}
		return noValue
	})
}

// token spells text so that it is one part of a subject, and no wildcard.
func token(text string) string {
	if text == "" {
		return noValue
	}
	var spelled strings.Builder
	for _, c := range []byte(text[:min(len(text), maxValue)]) {
		if c == '-' || c == '_' || c-'0' < 10 || (c|0x20)-'a' < 26 {
			spelled.WriteByte(c)
		} else {
			fmt.Fprintf(&spelled, "%%%02X", c)
		}
	}
	return spelled.String()
}

// covers reports whether filter takes every subject that other does.
func covers(filter, other string) bool {
	return compare(filter, other, func(f, o string) bool { return f == o || f == "*" && o != ">" })
}

// overlaps reports whether some subject fits both filters.
func overlaps(a, b string) bool {
	fits := func(a, b string) bool { return a == b || a == "*" || b == "*" }
	return compare(a, b, fits) || compare(b, a, fits)
}

// compare reports whether each token of filter fits that of other, up to a > in filter.
func compare(filter, other string, fits func(f, o string) bool) bool {
	tokens, others := strings.Split(filter, "."), strings.Split(other, ".")
	for i, token := range tokens {
		if i == len(others) || token != ">" && !fits(token, others[i]) {
			return false
		} else if token == ">" {
			return true
		}
	}
	return len(tokens) == len(others)
}
