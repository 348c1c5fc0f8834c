package sigma

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler"
)

// Map says where the records of some log sources are, and their fields. The zero value says nothing.
type Map struct {
	entries      []mapping
	placeholders map[string][]string // by their names in lower case
}

// mapping is one entry of a map, or all that apply to a log source.
type mapping struct {
	logSource LogSource
	selectors []string
	line      *regexp.Regexp
	time      []string // paths
	timeType  string
	fields    map[string][]string // paths
}

// ReadMap reads the file of --map.
func ReadMap(path string, maxSize int) (m Map, err error) {
	maxSize = cmp.Or(maxSize, DefaultMaxSize)
	text, err := readUpTo(path, maxSize+1)
	if err != nil {
		return m, err
	}
	for _, d := range parseYAML(text, maxSize) {
		if err = d.err; err == nil {
			err = m.add(d.root)
		}
		if f, ok := errors.AsType[*fault](err); ok {
			return m, fmt.Errorf("%s:%d: %w", path, f.line, err)
		}
	}
	return m, nil
}

func (m *Map) setPlaceholder(name string, values []string) {
	if m.placeholders == nil {
		m.placeholders = map[string][]string{}
	}
	m.placeholders[strings.ToLower(strings.Trim(name, "%"))] = values
}

func onlyKeys(n *node, known ...string) error {
	if !n.isMap() {
		return n.errorf("expected a map with some of %s", strings.Join(known, ", "))
	}
	for i, key := range n.keys {
		if !slices.Contains(known, key) {
			return n.items[i].errorf("%q is none of %s", key, strings.Join(known, ", "))
		}
	}
	return nil
}

func (m *Map) add(root *node) error {
	if err := onlyKeys(root, "sources", "placeholders"); err != nil {
		return err
	}
	if placeholders := root.get("placeholders"); placeholders.isMap() {
		for i, name := range placeholders.keys {
			m.setPlaceholder(name, placeholders.items[i].strings())
		}
	} else if !placeholders.isNull() {
		return placeholders.errorf("placeholders is not a map")
	}
	for _, item := range root.get("sources").list() {
		entry, err := parseMapping(item)
		if err != nil {
			return err
		}
		m.entries = append(m.entries, entry)
	}
	return nil
}

func parseMapping(n *node) (m mapping, err error) {
	if err := onlyKeys(n, "logsource", "select", "line", "time", "time-format", "fields"); err != nil {
		return m, err
	}
	if m.logSource, err = logSourceOf(n.get("logsource")); err != nil {
		return m, err
	}
	m.selectors, m.time, m.fields = n.get("select").strings(), n.get("time").strings(), map[string][]string{}
	if line := n.get("line"); line != nil && m.selectors != nil {
		return m, line.errorf("a source has select or line, not both")
	} else if line != nil {
		if m.line, err = regexp.Compile(line.string()); err != nil {
			return m, line.errorf("%v", err)
		}
	}
	switch format := n.get("time-format"); {
	case format == nil:
	case m.time == nil:
		return m, format.errorf("time-format needs time")
	case slices.Contains([]string{"s", "ms", "us", "ns"}, format.string()):
		m.timeType = "time(" + format.string() + ")"
	default:
		m.timeType = "time(" + quote(format.string()) + ")"
	}
	if fields := n.get("fields"); fields.isMap() {
		for i, name := range fields.keys {
			m.fields[name] = fields.items[i].strings()
		}
	} else if !fields.isNull() {
		return m, fields.errorf("fields is not a map")
	}
	return m, m.check(n)
}

// check compiles each selector and path by itself, so that a fault is shown where it was written.
func (m *mapping) check(n *node) error {
	from := "/*"
	if m.line != nil {
		from = "LINE " + quote(m.line.String())
	}
	try := func(at *node, declaration string) error {
		for _, text := range at.strings() {
			source := compiler.Source{Text: strings.Replace(declaration, "\x00", text, 1) + "\nPATTERN E"}
			if program, diagnostics := compiler.Compile([]compiler.Source{source}, compiler.Options{}); program == nil {
				return at.errorf("%q: %s", text, diagnostics[0].Message)
			}
		}
		return nil
	}
	err := cmp.Or(
		try(n.get("select"), "EVENT E FROM \x00\n{ ts time }"),
		try(n.get("time"), "EVENT E FROM "+from+" { ts "+cmp.Or(m.timeType, "time")+" = \x00\n}"),
	)
	if fields := n.get("fields"); fields != nil {
		for _, paths := range fields.items {
			err = cmp.Or(err, try(paths, "EVENT E FROM "+from+" { ts time = \x00\n}"))
		}
	}
	return err
}

// mappingOf merges the entries for a rule's log source. The first to give something wins.
//
// An entry with select or line says what its records are, and serves every rule that would take them:
// those of product=linux,service=sshd go to the rules for product=linux too. One without says how to
// read all the sources that it covers.
func (m *Map) mappingOf(l LogSource, isInput bool, input LogSource) mapping {
	merged := mapping{fields: map[string][]string{}}
	for _, entry := range m.entries {
		selects := entry.selectors != nil || entry.line != nil
		switch {
		case isInput && entry.logSource.covers(input):
		case selects && entry.logSource != LogSource{} && l.covers(entry.logSource):
		case !selects && entry.logSource.covers(l):
		default:
			continue
		}
		if merged.line == nil && merged.selectors == nil {
			merged.line = entry.line
		}
		if merged.line != entry.line && (selects || merged.line != nil) {
			continue // one declaration cannot read both lines and trees, or two kinds of line
		}
		merged.selectors = append(merged.selectors, entry.selectors...)
		if merged.time == nil {
			merged.timeType = entry.timeType
		}
		if merged.timeType == entry.timeType {
			merged.time = append(merged.time, entry.time...)
		}
		for field, paths := range entry.fields {
			merged.fields[field] = append(merged.fields[field], paths...)
		}
	}
	return merged
}
