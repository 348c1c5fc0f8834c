package draft

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/runtime/scan"
)

// maxFields keeps a draft readable where keys are data, as in a map from names to counts.
const maxFields = 100

// event is a declaration.
type event struct {
	*kind
	name, from string
	records    []int // of its kind, those that have a time
	time       *timing
	fields     []field
	notes      []string
}

type field struct {
	*column
	name, typeName string
}

// declare returns nil for a kind whose records have no time.
func (d *drafter) declare(k *kind, names namespace) *event {
	e := &event{kind: k, time: k.time}
	if k.by != nil {
		e.time = d.findTime(k.table, k.records, func(c *column) bool { return c == k.time.column })
	}
	if e.time == nil {
		d.warnf("no event takes the %s where %s, for lack of a time", count(len(k.records), "record"), k.test)
		return nil
	}
	d.adopt(e.time)
	tests := e.testsForTime()
	if k.by != nil && d.isTag(k.list, k.by) && tests == nil && isFreeName(k.value, names) {
		e.name = names.take(k.value)
	} else {
		e.name = names.take(d.nameFor(k))
		if k.by != nil {
			tests = slices.Insert(tests, 0, k.test)
		}
		e.from = d.selector(k.list, tests)
	}
	e.records = slices.DeleteFunc(slices.Clone(k.records), func(r int) bool { return !present(e.time.column.cells[r]) })
	if unread := len(e.records) - len(e.time.times); unread > 0 {
		d.warnf("%s of %s will be bad, since %s cannot be read there", count(unread, "record"), e.name, e.time.column.path)
	}
	d.addFields(e)
	d.warnOfTimeOfDay(e)
	return e
}

var timeOfDay = regexp.MustCompile(`^\d\d?:\d\d`)

// warnOfTimeOfDay notices a time that is spread over two fields.
func (d *drafter) warnOfTimeOfDay(e *event) {
	first := e.records[0]
	if e.time.clock.numeric || e.time.clock.unit != 0 || strings.Contains(e.time.column.cells[first].text, ":") {
		return
	}
	for _, f := range e.fields {
		if n := f.cells[first]; n != nil && timeOfDay.MatchString(n.text) {
			d.warnf("%s holds only a date, so every event is at midnight; a computed field can join it with %s", e.time.column.path, f.path)
		}
	}
}

func isFreeName(name string, names namespace) bool {
	return plainName.MatchString(name) && !among(keywords, name) && !names[goname.Exported(name)]
}

// testsForTime passes over the records that have no time, which would otherwise be bad.
func (e *event) testsForTime() []string {
	cells := slices.DeleteFunc(e.time.column.values(e.kind.records), present)
	if len(cells) == 0 {
		return nil
	}
	e.notes = append(e.notes, fmt.Sprintf("The sample has %s with no time, which FROM passes over.", count(len(cells), "more record")))
	if slices.ContainsFunc(cells, func(n *node) bool { return n != nil }) {
		return []string{e.time.column.path + " MATCHES '[0-9]'"}
	}
	return []string{e.time.column.path}
}

func (d *drafter) nameFor(k *kind) string {
	base, _, _ := strings.Cut(filepath.Base(d.name), ".")
	if k.shape.name != "" {
		base = k.shape.name
	} else if d.name == "stdin" {
		base = ""
	}
	if k.by != nil {
		return eventName(k.value, "Event")
	}
	return eventName(base, "Record")
}

// selector returns the path to a list's records, or nothing if an event needs none to get them.
func (d *drafter) selector(l *list, tests []string) string {
	steps := l.shape.steps()
	hasType := slices.ContainsFunc(l.shape.children, func(s *shape) bool { return strings.EqualFold(s.name, "type") })
	if !d.sample.isXML() && len(steps) == 1 && tests == nil && !hasType {
		return ""
	}
	if d.sample.isXML() && len(steps) == 2 && !slices.ContainsFunc(steps[0].children, func(s *shape) bool { return s.name == steps[0].name }) && len(steps[0].nodes) == 1 {
		steps = steps[1:] // a wrapper, which another file may lack or leave open
	}
	var path strings.Builder
	for i, s := range steps {
		if i == 0 && !d.sample.isXML() {
			path.WriteString("/*")
		} else {
			path.WriteString("/" + spellStep(s))
		}
	}
	if tests != nil {
		path.WriteString("[" + strings.Join(tests, " AND ") + "]")
	}
	return path.String()
}

func (d *drafter) addFields(e *event) {
	e.fields = []field{{column: e.time.column, typeName: e.time.clock.typeName}}
	beyond := false
	for _, c := range e.columns {
		cells := c.nodes(e.records)
		holds := func(fits func(*node) bool) bool {
			return slices.ContainsFunc(cells, func(n *node) bool { return n != nil && fits(n) })
		}
		switch {
		case c == e.time.column || c == e.by || !holds(func(*node) bool { return true }):
		case c.hasParts && !holds(func(n *node) bool { return n.isValue() && present(n) }):
		case len(e.fields) == maxFields:
			beyond = true
		case c.problem != "":
			e.leaveOut(c, c.problem)
		case holds(func(n *node) bool { return n.kind == scan.Object }):
			e.leaveOut(c, "it is a value in some records, and has parts in others")
		default:
			e.fields = append(e.fields, field{column: c, typeName: d.typeOf(c, cells)})
		}
	}
	if beyond {
		e.notes = append(e.notes, fmt.Sprintf("Left out: the fields past the first %d.", maxFields))
	}
	e.nameFields()
}

func (e *event) leaveOut(c *column, reason string) {
	if len(e.notes) < 10 {
		e.notes = append(e.notes, fmt.Sprintf("Left out: %q, since %s.", strings.Join(c.words, "/"), reason))
	}
}

// nameFields lets a record's own members have their names first.
func (e *event) nameFields() {
	names := namespace{}
	for _, explicit := range []bool{false, true} {
		for i, f := range e.fields {
			if f.explicit == explicit {
				e.fields[i].name = names.take(fieldNames(f.column)...)
			}
		}
	}
}

func (e *event) write(b *strings.Builder) {
	fmt.Fprintf(b, "\n-- %s in the sample.\n", count(len(e.records), "record"))
	for _, note := range e.notes {
		fmt.Fprintf(b, "-- %s\n", note)
	}
	if b.WriteString("EVENT " + e.name); e.from != "" {
		b.WriteString(" FROM " + e.from)
	}
	b.WriteString(" {\n")
	for _, f := range e.fields {
		if fmt.Fprintf(b, "%s %s", f.name, f.typeName); f.explicit || f.name != f.path {
			b.WriteString(" = " + f.path)
		}
		if f.column == e.time.column && e.time.clock.numeric {
			b.WriteString(" -- seconds since 1970")
		}
		b.WriteString("\n")
	}
	b.WriteString("}\n")
}
