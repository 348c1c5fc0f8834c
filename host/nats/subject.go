package nats

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"regexp"
	"strings"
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

func (t template) fill(match []byte) string {
	if !strings.Contains(string(t), "{") {
		return string(t)
	}
	values := valuesOf(match)
	return placeholder.ReplaceAllStringFunc(string(t), func(name string) string { return token(values[name[1:len(name)-1]]) })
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

// valuesOf reads a match back. The query of an XML element is its tag, and its columns are the
// texts of the elements in it.
func valuesOf(match []byte) map[string]string {
	if match[0] == '<' {
		return xmlValues(match)
	}
	var parsed struct {
		Query string
		Match map[string]json.RawMessage
	}
	_ = json.Unmarshal(match, &parsed) // this program wrote it
	values := map[string]string{}
	for name, raw := range parsed.Match {
		var text string
		if json.Unmarshal(raw, &text) != nil {
			text = string(raw)
		}
		values[name] = text
	}
	values["query"] = parsed.Query
	return values
}

func xmlValues(match []byte) map[string]string {
	values := map[string]string{}
	var first, latest string
	decoder := xml.NewDecoder(bytes.NewReader(match))
	for item, err := decoder.RawToken(); err == nil; item, err = decoder.RawToken() {
		switch item := item.(type) {
		case xml.StartElement:
			if latest = item.Name.Local; first == "" {
				first = latest
			}
		case xml.CharData:
			if values[latest] == "" {
				values[latest] = string(item)
			}
		case xml.EndElement:
			latest = ""
		}
	}
	values["query"] = first
	return values
}
