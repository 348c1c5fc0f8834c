// Package sigma translates Sigma rules, as version 2.1.0 of their specification has them, to .ceq text.
//
// Each log source becomes an EVENT that selects its records (source.go, windows.go), with a field for
// each one that a rule reads. A detection becomes an unordered query of one step (detection.go), and a
// correlation a query over those (correlation.go). A rule that cannot be translated is refused by
// itself, and the text compiles without it.
package sigma

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// DefaultMaxSize is the default of Options.MaxSize.
const DefaultMaxSize = 4 << 20

// Levels are those of rules, from the lowest.
var Levels = []string{"informational", "low", "medium", "high", "critical"}

// Statuses are those of rules.
var Statuses = []string{"stable", "test", "experimental", "deprecated", "unsupported"}

// Options say which rules are wanted, and what the input is like. The zero value takes every rule.
type Options struct {
	MinLevel string   // one of Levels; a rule with no level is kept
	Statuses []string // some of Statuses; a rule with none is left out
	// Input, unless it is zero, is the log source of every record.
	Input LogSource
	// Lines says that the records of Input are lines of text.
	Lines bool
	Map   Map
	// SetItems, if not nil, gives the items that a placeholder's set will have. It is asked where no set can serve.
	SetItems func(name string) (items []string, known bool)
	// MaxSize limits the bytes of a file, also with its aliases expanded, and of one rule's condition.
	MaxSize int
}

// Translation is the outcome for some files.
type Translation struct {
	Text       string // a .ceq file
	Translated int    // detections and correlations
	LeftOut    int    // by level or status, or with the only correlations that read them
	Refused    []Refusal
	// Sets are the placeholders that became empty sets, to be filled at run time.
	Sets []string
}

// Refusal says why a rule, a filter or a file was not translated.
type Refusal struct {
	File  string
	Line  int
	Title string // if it has one
	Cause string
}

func (r Refusal) String() string {
	what := "not translated"
	if r.Title != "" {
		what = fmt.Sprintf("%q is %s", r.Title, what)
	}
	return printable(fmt.Sprintf("%s:%d: %s: %s", r.File, r.Line, what, r.Cause))
}

// translator holds what the rules of one translation share.
type translator struct {
	Options
	rules    []*rule
	byName   map[string][]*rule // and by id
	names    namespace          // of events and queries
	sources  map[LogSource]*source
	sets     map[string]string // by placeholder, in lower case
	setNames map[string]bool
	refused  []Refusal

	usesDates bool
}

// Translate translates the rules in some files. It fails only if the options are wrong.
func Translate(files []File, o Options) (*Translation, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	o.MaxSize = cmp.Or(o.MaxSize, DefaultMaxSize)
	t := &translator{Options: o, byName: map[string][]*rule{}, names: namespace{}, sources: map[LogSource]*source{}, sets: map[string]string{}, setNames: map[string]bool{}}
	t.load(files)
	t.attachFilters()
	for _, r := range t.rules {
		if r.kind != filterKind && t.chooses(r) {
			t.translate(r)
		}
	}
	t.markWritten()
	return t.finish(), nil
}

func (o *Options) check() error {
	if o.MinLevel != "" && !slices.Contains(Levels, o.MinLevel) {
		return fmt.Errorf("--min-level %q is none of %s", o.MinLevel, strings.Join(Levels, ", "))
	}
	for _, status := range o.Statuses {
		if !slices.Contains(Statuses, status) {
			return fmt.Errorf("--status %q is none of %s", status, strings.Join(Statuses, ", "))
		}
	}
	return nil
}

func (o *Options) chooses(r *rule) bool {
	level := slices.Index(Levels, r.level)
	return (level < 0 || level >= slices.Index(Levels, o.MinLevel)) && (len(o.Statuses) == 0 || slices.Contains(o.Statuses, r.status))
}

// translate gives a rule its query, or else its error.
func (t *translator) translate(r *rule) {
	if r.started {
		return
	}
	r.started = true
	sets := maps.Clone(t.sets)
	if r.err == nil && r.kind == correlationKind {
		r.query, r.err = t.correlate(r)
	} else if r.err == nil {
		r.query, r.err = t.detect(r)
	}
	if r.err != nil {
		r.query = nil
		if r.kind == detectionKind {
			t.sets = sets // or the compiler would warn of a set that nothing reads
		}
		t.refuse(r, r.err)
	}
}

func (t *translator) refuse(r *rule, err error) {
	refusal := Refusal{File: r.file, Line: r.line, Title: r.title, Cause: err.Error()}
	if f, ok := errors.AsType[*fault](err); ok && f.line > 0 {
		refusal.Line = f.line
	}
	t.refused = append(t.refused, refusal)
}

func (t *translator) finish() *Translation {
	out := &Translation{Refused: t.refused, Sets: slices.Sorted(maps.Values(t.sets))}
	slices.SortStableFunc(out.Refused, func(a, b Refusal) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	var queries strings.Builder
	for _, r := range t.rules {
		switch {
		case r.written:
			out.Translated++
			fmt.Fprintf(&queries, "\n-- %s:%d\n", printable(r.file), r.line)
			r.query.write(&queries)
		case r.kind != filterKind && (r.query != nil || !r.started):
			out.LeftOut++
		}
	}

	var text strings.Builder
	text.WriteString(Heading + "\n")
	for _, refusal := range out.Refused {
		fmt.Fprintf(&text, "-- %s\n", refusal)
	}
	for _, name := range out.Sets {
		fmt.Fprintf(&text, "\n-- A placeholder: list its values here, or give them with --set %s=FILE.\nSET %[1]s string = ()\n", name)
	}
	if t.usesDates {
		text.WriteString(dateDefinitions)
	}
	for _, s := range slices.SortedFunc(maps.Values(t.sources), func(a, b *source) int { return cmp.Compare(a.name, b.name) }) {
		if s.used {
			s.write(&text)
		}
	}
	out.Text = text.String() + queries.String()
	return out
}

// Heading is the first line of a translation.
const Heading = "-- Sigma rules, translated by cepgen. Each keeps its own authors and licence."
