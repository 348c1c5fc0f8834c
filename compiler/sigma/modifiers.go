package sigma

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// modifiers are what follows a field's name in a search.
type modifiers struct {
	// test is the one that says how values are compared, such as re or gt. It is empty for patterns.
	test string
	// part is the one that takes a number from a date, if any.
	part string
	// changes are windash, the encodings, contains and its like, in order.
	changes []string
	flags   string // of a regular expression

	all, cased, neq, expand bool
}

var (
	bounds     = map[string]string{"lt": "<", "lte": "<=", "gt": ">", "gte": ">="}
	otherTests = []string{"re", "cidr", "exists", "fieldref"}
	openings   = []string{"contains", "startswith", "endswith"}
	flagNames  = map[string]string{"i": "i", "ignorecase": "i", "m": "m", "multiline": "m", "s": "s", "dotall": "s"}
)

func parseModifiers(names []string) (m modifiers, err error) {
	switches := map[string]*bool{"all": &m.all, "cased": &m.cased, "neq": &m.neq, "expand": &m.expand}
	for i, name := range names {
		isTest := bounds[name] != "" || slices.Contains(otherTests, name)
		switch {
		case slices.Contains(names[:i], name):
			return m, fmt.Errorf("the modifier %s is repeated", name)
		case switches[name] != nil:
			*switches[name] = true
		case isTest && m.test != "":
			return m, conflict(m.test, name)
		case isTest:
			m.test = name
		case dateParts[name] != "" && m.part != "":
			return m, conflict(m.part, name)
		case dateParts[name] != "":
			m.part = name
		case flagNames[name] != "":
			m.flags += flagNames[name]
		case name == "windash" || encodings[name] != nil || slices.Contains(openings, name):
			m.changes = append(m.changes, name)
		default:
			return m, fmt.Errorf("%q is no modifier of Sigma 2.1", name)
		}
	}
	return m, m.check()
}

func conflict(a, b string) error {
	return fmt.Errorf("the modifiers %s and %s do not go together", a, b)
}

func (m *modifiers) check() error {
	if m.flags != "" && m.test != "re" {
		return errors.New("the modifiers i, m and s need re")
	}
	if m.part != "" && m.test != "" && bounds[m.test] == "" {
		return conflict(m.part, m.test)
	}
	for _, change := range m.changes {
		switch onText := m.test == "re" || m.test == "fieldref"; {
		case m.part != "":
			return conflict(m.part, change)
		case m.test != "" && !(onText && slices.Contains(openings, change)):
			return conflict(m.test, change)
		}
	}
	return nil
}

// opening says whether other text may come before a value, and after it.
func (m *modifiers) opening() (before, after bool) {
	has := func(name string) bool { return slices.Contains(m.changes, name) }
	return has("contains") || has("endswith"), has("contains") || has("startswith")
}

// patterns applies the changes to a value. Any of the results may match.
func (m *modifiers) patterns(value string) ([]pattern, error) {
	p := parsePattern(value)
	if slices.Contains(m.changes, "windash") {
		p = p.withAnyDash()
	}
	patterns := []pattern{p}
	if slices.ContainsFunc(m.changes, func(name string) bool { return encodings[name] != nil }) {
		texts, err := p.literals()
		if err != nil {
			return nil, err
		}
		patterns = nil
		for _, text := range m.encode(texts) {
			patterns = append(patterns, pattern(text))
		}
	}
	for i, p := range patterns {
		patterns[i] = p.open(m.opening())
	}
	return patterns, nil
}

func (m *modifiers) encode(texts []string) []string {
	for _, name := range m.changes {
		if encoding := encodings[name]; encoding != nil {
			var encoded []string
			for _, text := range texts {
				encoded = append(encoded, encoding(text)...)
			}
			texts = encoded
		}
	}
	return texts
}

// splitKey parts "Image|endswith".
func splitKey(key string) (field string, m modifiers, err error) {
	parts := strings.Split(key, "|")
	m, err = parseModifiers(parts[1:])
	return parts[0], m, err
}
