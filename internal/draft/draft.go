// Package draft writes event declarations for a sample of JSON, CSV or XML.
//
// It reads the sample as a tree, finds the nodes that are records with a time, parts them by the
// field that says what each is, and gives every path to a value the narrowest type that reads it.
package draft

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/internal/compiler/format"
	"github.com/cepgen/cepgen/runtime/scan"
)

// Options overrides what would be guessed. A field goes by its name or its path.
type Options struct {
	Records  string // the name of the elements or members that are the records
	Time     string // the field that is the time
	Split    string // the field that says which event a record is, or "none"
	ThisYear int    // for times that have none

	// Command starts the command line that the draft suggests, to which it adds the flags that it needs.
	Command string
}

// Draft is a query file.
type Draft struct {
	Text     string
	Flags    []string // that run needs to read the sample
	Warnings []string
}

type drafter struct {
	Options
	Draft
	name   string
	sample *sample
	values scan.Values
}

// From reads a sample, and drafts a file for it.
func From(in *input.Input, o Options) (*Draft, error) {
	if in.Config.Format == scan.FormatLines {
		return nil, errors.New("log lines have no fields to find; declare them with FROM LINE")
	}
	d := &drafter{Options: o, name: in.Name, sample: readSample(in), values: in.Config.Values}
	if d.sample.faults > 0 {
		d.warnf("%s of the sample cannot be read; the first is at %v", count(d.sample.faults, "record"), d.sample.firstFault)
	}
	if d.sample.full() {
		d.warnf("only the first %d values of the sample were examined; later records may not fit", maxNodes)
	}
	events, err := d.events()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", in.Name, err)
	}
	if !inOrder(events) {
		d.Flags = append(d.Flags, "--sort")
	}
	source := compiler.Source{Name: "draft", Text: d.write(events)}
	if _, problems := compiler.Compile([]compiler.Source{source}, compiler.Options{}); problems.HasErrors() {
		return nil, fmt.Errorf("the draft does not compile, which is a fault in cepgen:\n%w", problems.Err())
	}
	var problems compiler.Diagnostics
	d.Text, problems = format.Source(source, compiler.Options{})
	return &d.Draft, problems.Err()
}

func (d *drafter) events() (events []*event, err error) {
	top := shapeOf(&d.sample.root)
	names := namespace{}
	for _, name := range apiNames {
		names[name] = true
	}
	d.Records = cmp.Or(d.Records, telemetryRecords(top))
	lists := d.findLists(top)
	if lists != nil {
		d.warnOfOthers(lists)
	}
	for _, l := range lists[:min(len(lists), maxKinds)] {
		kinds, err := d.divide(l)
		if err != nil {
			return nil, err
		}
		if len(l.columns) == maxColumns {
			d.warnf("only the first %d paths in the records were examined", maxColumns)
		}
		l.addParents()
		l.addResource()
		for _, k := range kinds {
			if e := d.declare(k, names); e != nil {
				events = append(events, e)
			}
		}
	}
	if events == nil {
		return nil, d.whyNone(top)
	}
	return events, nil
}

// warnOfOthers names the records beside the chosen ones that get no declaration.
func (d *drafter) warnOfOthers(lists []*list) {
	var others []string
	declared := lists[:min(len(lists), maxKinds)]
	for _, s := range lists[0].shape.parent.children {
		if s.children != nil && s.repeats() && s.pair == nil && !slices.ContainsFunc(declared, func(l *list) bool { return l.shape == s }) {
			others = append(others, s.name)
		}
	}
	if others != nil && d.Records == "" {
		d.warnf("these are not declared, for lack of a time or of room: %.200s", strings.Join(others, ", "))
	}
}

func (d *drafter) whyNone(top *shape) error {
	if len(top.children) == 0 {
		return errors.Join(errors.New("it has no records"), d.sample.firstFault)
	}
	seen := listPaths(tabulate(top.children[0]))
	switch {
	case d.Records != "":
		return fmt.Errorf("--records %s: it has no such records with a time; see --time. Its fields are %s", d.Records, seen)
	case d.Time != "":
		return fmt.Errorf("--time %s: it has no such field that reads as a time. Its fields are %s", d.Time, seen)
	}
	return fmt.Errorf("no field looks like a time, which every event needs; name one with --time. Its fields are %s", seen)
}

// adopt takes on the settings without which a time could not be read.
func (d *drafter) adopt(t *timing) {
	if order := t.clock.values.DateOrder; order != d.values.DateOrder {
		d.values.DateOrder, d.Flags = order, append(d.Flags, "--date-order", order.String())
		d.warnf("the dates in %s need --date-order; check that %s is right", t.column.path, order)
	}
	if year := t.clock.values.Year; year != d.values.Year {
		d.values.Year, d.Flags = year, append(d.Flags, "--year", fmt.Sprint(year))
		d.warnf("the times in %s have no year; check that %d is right", t.column.path, year)
	}
	if first := slices.Min(slices.Collect(maps.Values(t.times))); t.clock.numeric && time.Unix(0, first).Year() < 1990 {
		d.warnf("%s is read as seconds since 1970; check that this is its unit", t.column.path)
	}
}

// inOrder reports whether the sample's events come in order of time.
func inOrder(events []*event) bool {
	type stamp struct {
		place int
		time  int64
	}
	var stamps []stamp
	for _, e := range events {
		for record, ns := range e.time.times {
			stamps = append(stamps, stamp{e.shape.nodes[record].place, ns})
		}
	}
	slices.SortFunc(stamps, func(a, b stamp) int { return a.place - b.place })
	return slices.IsSortedFunc(stamps, func(a, b stamp) int { return cmp.Compare(a.time, b.time) })
}

func (d *drafter) write(events []*event) string {
	var b strings.Builder
	b.WriteString("-- Drafted from a sample. Check the types, and delete the fields that you do not need.\n")
	fmt.Fprintf(&b, "--\n--   %s\n", printable(strings.Join(append([]string{d.Command}, d.Flags...), " ")))
	for _, warning := range d.Warnings {
		fmt.Fprintf(&b, "--\n-- Warning: %s.\n", warning)
	}
	for _, e := range events {
		e.write(&b)
	}
	writeStarter(&b, events)
	return b.String()
}

func (d *drafter) warnf(format string, args ...any) {
	if warning := printable(fmt.Sprintf(format, args...)); !slices.Contains(d.Warnings, warning) {
		d.Warnings = append(d.Warnings, warning)
	}
}

// printable keeps text from the sample inside its comment.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
