// Package check resolves the statements of a build into a program.
package check

import (
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/diag"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/gopkg"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
	"github.com/cepgen/cepgen/internal/compiler/typing"
)

// Limits bounds what a query may ask for.
type Limits struct{ Depth, Repeat, And int }

type checker struct {
	report   *diag.Reporter
	limits   Limits
	program  *ir.Program
	types    map[string]*declaration
	params   map[string]*ir.Param
	read     map[*ir.Param]bool
	formulas map[formulaKey]*ir.Field
	// broken holds names whose statements did not parse. Uses of them give no further errors.
	broken  map[string]bool
	reading []string // the queries being checked, each of which reads the next
	goSide

	sets        map[string]*declaredSet
	definitions map[string]*definition
	used        []*definition // by the query that is being checked
}

// declaration is an event or a query, by whose name a step can ask for events.
type declaration struct {
	name  syntax.Name
	event *ir.Event // nil for a query, and for an event with errors

	file   *syntax.File
	source *syntax.Query
	query  *query // once its check has begun
}

// Program checks parsed files. The result is complete only if no error was reported.
func Program(files []*syntax.File, limits Limits, site gopkg.Site, report *diag.Reporter) *ir.Program {
	c := &checker{report: report, limits: limits, program: &ir.Program{}, types: map[string]*declaration{}, broken: map[string]bool{}}
	c.params, c.read = map[string]*ir.Param{}, map[*ir.Param]bool{}
	c.formulas = map[formulaKey]*ir.Field{}
	c.goSide = goSide{site: site, packages: map[string]*types.Package{}, bindings: map[*ir.Event]*gopkg.Binding{}, selections: map[*ir.Call]located{}}
	for _, file := range files {
		c.program.Files = append(c.program.Files, file.Name)
		c.program.Spellings = append(c.program.Spellings, file.Spelling)
		for _, name := range file.Broken {
			c.broken[name] = true
		}
	}
	c.declareImports(files)
	c.declareParams(files)
	c.declareDefinitions(files)
	c.declareSets(files)
	var queries []*declaration
	for _, file := range files {
		queries = append(queries, c.declareAll(file)...)
	}
	for _, d := range queries {
		c.program.Queries = append(c.program.Queries, c.checkQuery(d).Query)
	}
	c.checkStreams(files)
	c.checkGoNames()
	c.checkNeighbours()
	c.finishGo()
	c.checkNotEmpty(files)
	c.warnOfUnreadParams()
	c.warnOfUnreadSets()
	c.warnOfUnreadPrivates(queries)
	return c.program
}

func (c *checker) checkNotEmpty(files []*syntax.File) {
	if len(c.program.Queries) > 0 || c.report.ErrorCount() > 0 {
		return
	}
	const hint = "write one, such as: PATTERN A a ; B b WITHIN 1m"
	switch {
	case len(c.program.Events) > 0:
		c.report.Warnf(c.program.Events[0].Pos, "there is no query, so nothing can match").Hintf(hint)
	case len(files) > 0:
		c.report.Errorf(ir.Pos{File: files[0].Name, Line: 1, Column: 1}, "there is no query").Hintf(hint)
	default:
		c.report.Errorf(ir.Pos{}, "there is no query file")
	}
}

func (c *checker) declareParams(files []*syntax.File) {
	for _, file := range files {
		for _, s := range file.Statements {
			if s.Param != nil {
				c.declareParam(s.Param)
			}
		}
	}
}

// declareAll checks a file's events, and returns its queries.
func (c *checker) declareAll(file *syntax.File) (queries []*declaration) {
	count := file.Queries()
	for _, s := range file.Statements {
		if s.Event == nil && s.Query == nil {
			continue
		}
		if s.Event != nil {
			c.declare(&declaration{name: s.Event.Name, event: c.checkEvent(s.Event)})
			continue
		}
		d := &declaration{name: syntax.Name{Pos: s.At(), Text: "Query"}, file: file, source: s.Query}
		if s.Query.Name != nil {
			d.name = s.Query.Name.Name
		} else if count > 1 {
			c.report.Errorf(s.At(), "a file with several queries must name each").Hintf("write QUERY Name before PATTERN")
			continue
		}
		if c.declare(d) {
			queries = append(queries, d)
		}
	}
	return queries
}

func (c *checker) declare(d *declaration) bool {
	if other := c.types[d.name.Text]; other != nil {
		note := c.report.Errorf(d.name.Pos, "%s is already declared, at %s", d.name.Text, other.name.Pos)
		if d.source != nil && d.source.Name == nil {
			note.Hintf("write QUERY Name before PATTERN")
		}
		return false
	}
	c.types[d.name.Text] = d
	if d.event != nil {
		c.program.Events = append(c.program.Events, d.event)
	}
	return true
}

// eventType finds the events that a step or trigger names. It returns nil after an error.
func (c *checker) eventType(name syntax.Name) *ir.Event {
	d := c.types[name.Text]
	switch {
	case d == nil && (c.broken[name.Text] || c.broken[""]):
		return nil
	case d == nil:
		note := c.report.Errorf(name.Pos, "unknown event type %s", name.Text)
		if note.Open() {
			note.Suggest(name.Text, slices.Sorted(maps.Keys(c.types))).Hintf("declare it: EVENT %s { ts time }", ir.FormatName(name.Text))
		}
		return nil
	case d.source == nil:
		return d.event
	}
	if i := slices.Index(c.reading, name.Text); i >= 0 {
		c.reportCycle(name, c.reading[i:])
		return nil
	}
	return c.checkQuery(d).output()
}

func (c *checker) reportCycle(name syntax.Name, readers []string) {
	c.report.Errorf(name.Pos, "a query cannot depend on itself: %s reads %s", strings.Join(readers, " reads "), name.Text)
}

func (c *checker) in(scope typing.Scope) *typing.Checker {
	expand := func(e syntax.Expr) syntax.Expr { return c.expand(e, scope) }
	return &typing.Checker{Report: c.report, Scope: scope, Expand: expand, Sets: setsIn{c, scope}, Funcs: goFuncs{c}, Go: goFuncs{c}, MaxDepth: c.limits.Depth}
}
