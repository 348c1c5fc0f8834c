package check

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

// streams holds the stream statements of a build. Streams and patterns share one set of $names.
type streams struct {
	*checker
	places   map[string]ir.Pos
	patterns map[string]*treePattern
	sources  map[string]*source
	events   map[string]*streamEvent // by input and set of patterns
	goNames  uniqueNames             // of events
	building []string                // the streams being checked, each of which reads the next
}

// source is a stream: one that `in` declares, or one that is built.
type source struct {
	name  syntax.Name
	input *ir.Input // of a built stream, nil until another reads it
	read  bool

	statement *syntax.Stream
	file      *syntax.File
	span      syntax.Span
	built     *stream // once its check has begun
}

func (c *checker) checkStreams(files []*syntax.File) {
	s := &streams{
		checker: c, places: map[string]ir.Pos{}, patterns: map[string]*treePattern{}, sources: map[string]*source{},
		events: map[string]*streamEvent{}, goNames: c.takenTypeNames(),
	}
	var sources []*source
	var outs []syntax.DollarName
	for _, file := range files {
		for _, statement := range file.Streams {
			outs = append(outs, statement.Out...)
			if src := s.declare(file, statement); src != nil {
				sources = append(sources, src)
			}
		}
	}
	for _, src := range sources {
		if src.statement != nil {
			c.program.Queries = append(c.program.Queries, s.build(src).Query)
		}
	}
	for _, name := range outs {
		s.print(name.Name)
	}
	for _, src := range sources {
		if src.input != nil {
			c.program.Inputs = append(c.program.Inputs, src.input)
		}
		s.warnIfUnused(src)
	}
}

// declare returns the stream that a statement declares, if it declares one.
func (s *streams) declare(file *syntax.File, statement *syntax.StreamStatement) *source {
	var src *source
	switch create, in := statement.Create, statement.In; {
	case in != nil:
		src = &source{name: in.Name.Name, input: &ir.Input{Name: in.Name.Text[1:], Pos: in.Name.Pos, Address: in.Address.Value}}
		if path := cmp.Or(in.Time, in.Located); path != nil {
			src.input.Time = s.trees().RelativePath(path)
		}
		if in.Format != nil {
			field := &ir.Field{Type: ir.Type{Kind: ir.Time}}
			s.checkTimeFormat(syntax.FieldType{Format: in.Format}, field)
			src.input.TimeUnit, src.input.TimeLayout = field.Type.Unit, field.Layout
		}
	case create != nil && create.Stream != nil:
		src = &source{name: create.Stream.Name.Name, statement: create.Stream, file: file, span: statement.Span}
		s.goNames.claim(src.name.Text + "_match")
	case create != nil && s.isNew(create.Pattern.Name.Name):
		s.patterns[create.Pattern.Name.Text] = s.checkTreePattern(create.Pattern)
	}
	if src == nil || !s.isNew(src.name) {
		return nil
	}
	s.sources[src.name.Text] = src
	return src
}

func (s *streams) isNew(name syntax.Name) bool {
	other, taken := s.places[name.Text]
	if taken {
		s.report.Errorf(name.Pos, "%s is already declared, at %s", name.Text, other)
	} else {
		s.places[name.Text] = name.Pos
	}
	return !taken
}

// find looks up a stream or a pattern. It returns nil after an error, which may be an earlier one.
func find[T any](s *streams, kind string, known map[string]*T, name syntax.Name) *T {
	found, declared := known[name.Text]
	if !declared && !s.broken[name.Text] && !s.broken[""] {
		if note := s.report.Errorf(name.Pos, "unknown %s %s", kind, name.Text); note.Open() {
			names := slices.Sorted(maps.Keys(known))
			note.Suggest(name.Text, names).Choices("the "+kind+"s are", names)
		}
	}
	return found
}

func (s *streams) print(name syntax.Name) {
	src := find(s, "stream", s.sources, name)
	switch {
	case src == nil:
	case src.built == nil:
		s.report.Errorf(name.Pos, "out prints a built stream, but %s is an input", name.Text).Hintf("build one from it with create stream")
	default:
		src.built.Hidden = false
	}
}

func (s *streams) warnIfUnused(src *source) {
	switch {
	case src.read || s.report.ErrorCount() > 0:
	case src.built == nil:
		s.report.Warnf(src.name.Pos, "no stream reads the input %s", src.name.Text)
	case src.built.Hidden:
		s.report.Warnf(src.name.Pos, "stream %s is neither printed nor read", src.name.Text).Hintf("add: out %s;", src.name.Text)
	}
}

// input returns the documents of a stream, or nil after an error.
func (s *streams) input(name syntax.Name) *ir.Input {
	src := find(s, "stream", s.sources, name)
	if src == nil {
		return nil
	}
	if src.read = true; src.input != nil {
		return src.input
	}
	if i := slices.Index(s.building, name.Text); i >= 0 {
		s.reportCycle(name, s.building[i:])
		return nil
	}
	src.input = &ir.Input{Name: name.Text[1:], Pos: src.name.Pos, Query: s.build(src).Query}
	return src.input
}

// uniqueNames makes up names that stay apart in Go. It counts the requests for each.
type uniqueNames map[string]int

func (taken uniqueNames) claim(name string) string {
	base, unique := goName(name), name
	for taken[goName(unique)] > 0 {
		taken[base]++
		unique = name + "_" + strconv.Itoa(taken[base])
	}
	taken[goName(unique)] = 1
	return unique
}
