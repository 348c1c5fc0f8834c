package sigma

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
)

type kind int

const (
	detectionKind kind = iota
	correlationKind
	filterKind
)

// sections gives the key that makes a document a rule of each kind.
var sections = [...]string{detectionKind: "detection", correlationKind: "correlation", filterKind: "filter"}

// rule is one YAML document.
type rule struct {
	file       string
	line       int
	kind       kind
	root, body *node // the document, and the section of its kind

	title, id, name, level, status string
	logSource                      LogSource
	filters                        []*rule

	started bool // its translation has begun
	query   query
	err     error

	reports bool // its matches are alerts
	written bool // it reports, or a correlation that is written reads it
}

// query is a rule's translation.
type query interface {
	name() string
	// column makes the query return a field of its records, and returns the column's name.
	column(field string) (string, error)
	write(*strings.Builder)
}

func (t *translator) load(files []File) {
	parsed := make([][]*rule, len(files))
	var group sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	for first := range workers {
		group.Go(func() {
			for i := first; i < len(files); i += workers {
				parsed[i] = parseRules(files[i], t.MaxSize)
			}
		})
	}
	group.Wait()
	t.rules = slices.Concat(parsed...)
	for _, r := range t.rules {
		for _, name := range slices.Compact([]string{r.id, r.name}) {
			if name != "" && r.kind != filterKind {
				t.byName[name] = append(t.byName[name], r)
			}
		}
		if r.body == nil { // it may be anything, so no choice of level can hide it
			r.started, r.kind = true, filterKind
			t.refuse(r, r.err)
		} else {
			t.noteSetNames(r.body, false)
		}
	}
}

func parseRules(f File, maxSize int) (rules []*rule) {
	if f.Err != nil {
		return []*rule{{file: f.Name, line: 1, err: f.Err}}
	}
	for _, d := range parseYAML(f.Text, maxSize) {
		r := &rule{file: f.Name, line: 1, root: d.root, err: d.err}
		if d.err == nil {
			r.err = r.parse()
		}
		rules = append(rules, r)
	}
	return rules
}

func (r *rule) parse() error {
	text := func(key string) string { return strings.TrimSpace(r.root.get(key).string()) }
	r.line, r.title, r.id, r.name = r.root.line, text("title"), text("id"), text("name")
	r.level, r.status = strings.ToLower(text("level")), strings.ToLower(text("status"))
	if action := r.root.get("action"); action != nil {
		return action.errorf("action belongs to rule collections, which Sigma 2 has dropped")
	}
	for k, section := range sections {
		switch body := r.root.get(section); {
		case body == nil:
		case r.body != nil:
			return body.errorf("it has both %s and %s", sections[r.kind], section)
		default:
			r.kind, r.body = kind(k), body
		}
	}
	switch {
	case r.body == nil:
		return r.root.errorf("it has no detection, correlation or filter")
	case !r.body.isMap():
		return r.body.errorf("%s is not a map", sections[r.kind])
	case r.kind == correlationKind:
		return nil
	case r.kind == detectionKind && r.root.get("logsource") == nil:
		return r.root.errorf("it has no logsource")
	}
	var err error
	r.logSource, err = logSourceOf(r.root.get("logsource"))
	return err
}

// find returns the rule that another refers to. One in the same file hides its namesakes.
func (t *translator) find(from *rule, reference *node) (*rule, error) {
	found := t.byName[reference.string()]
	if near := slices.DeleteFunc(slices.Clone(found), func(r *rule) bool { return r.file != from.file }); len(near) > 0 {
		found = near
	}
	switch len(found) {
	case 0:
		return nil, reference.errorf("no rule has the name or id %q", reference.string())
	case 1:
		return found[0], nil
	}
	return nil, reference.errorf("%q names both %s:%d and %s:%d", reference.string(), found[0].file, found[0].line, found[1].file, found[1].line)
}

// queryName gives a rule's query a name of its own.
func (t *translator) queryName(r *rule) string {
	return t.names.query(cmp.Or(camelCase(r.title), camelCase(r.name)))
}

// writeHead starts a rule's query.
func (r *rule) writeHead(b *strings.Builder) {
	fmt.Fprintf(b, "QUERY %s", r.query.name())
	if !r.reports {
		b.WriteString(" PRIVATE")
	}
	b.WriteByte('\n')
}

func (r *rule) writeMeta(b *strings.Builder) {
	var entries []string
	add := func(name, text string) {
		if text != "" {
			entries = append(entries, name+" = "+quote(text))
		}
	}
	add("id", r.id)
	add("title", cmp.Or(r.title, r.name, r.query.name()))
	add("level", r.level)
	add("status", r.status)
	if tags := r.root.get("tags").strings(); len(tags) > 0 {
		entries = append(entries, "tags = ("+strings.Join(quoteAll(tags), ", ")+")")
	}
	add("author", strings.Join(r.root.get("author").strings(), ", "))
	if r.kind == detectionKind {
		add("logsource", cmp.Or(r.logSource.String(), "any"))
	}
	fmt.Fprintf(b, "META (%s)\n", strings.Join(entries, ",\n  "))
}
