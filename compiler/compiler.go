// Package compiler turns the text of .ceq files into a checked program.
//
// The passes are: syntax parses; rewrite brings each pattern to its normal form; check resolves
// names, with typing for expressions, tree for paths, gopkg for the user's Go code and place for
// the terms of WHERE; lint warns.
package compiler

import (
	"cmp"
	"fmt"

	"github.com/cepgen/cepgen/compiler/diag"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/check"
	"github.com/cepgen/cepgen/internal/compiler/gopkg"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

// Source is one query file. Its name appears in positions.
type Source struct{ Name, Text string }

type (
	// Diagnostic is one error or warning.
	Diagnostic = diag.Diagnostic
	// Diagnostics is the errors and warnings of a build, in the order of their places.
	Diagnostics = diag.List
	// Site is where the generated file goes.
	Site = gopkg.Site
)

// The default limits.
const (
	DefaultMaxSize    = 16 << 20
	DefaultMaxDepth   = 100
	DefaultMaxQueries = 10_000
	DefaultMaxRepeat  = 100_000
	DefaultMaxAnd     = 10
)

// Options sets the limits on what is compiled, where zero means the default.
type Options struct {
	MaxSize    int // bytes of one file; --max-query-size
	MaxDepth   int // levels of nesting; --max-query-depth
	MaxQueries int // queries of the build; --max-queries
	MaxRepeat  int // a repeat count; --max-repeat
	MaxAnd     int // operands of one AND in a pattern; --max-and

	// Site says where the Go packages are that the queries may use.
	Site Site
}

// Compile checks the files of one build. The program is nil if the diagnostics hold an error.
func Compile(sources []Source, o Options) (*ir.Program, Diagnostics) {
	report := &diag.Reporter{}
	depth := cmp.Or(o.MaxDepth, DefaultMaxDepth)
	files := parse(sources, cmp.Or(o.MaxSize, DefaultMaxSize), syntax.Limits{Depth: depth, MaxQueries: cmp.Or(o.MaxQueries, DefaultMaxQueries)}, report)
	limits := check.Limits{Depth: depth, Repeat: cmp.Or(o.MaxRepeat, DefaultMaxRepeat), And: cmp.Or(o.MaxAnd, DefaultMaxAnd)}
	program := check.Program(files, limits, o.Site, report)
	if report.ErrorCount() > 0 {
		program = nil
	}
	return program, report.List()
}

func parse(sources []Source, maxSize int, limits syntax.Limits, report *diag.Reporter) []*syntax.File {
	files := make([]*syntax.File, len(sources))
	for i, source := range sources {
		if len(source.Text) > maxSize {
			report.AddFile(source.Name, "")
			report.Limit(ir.Pos{File: source.Name, Line: 1, Column: 1}, "this file", maxSize, fmt.Sprintf(" bytes (%.4g MiB)", float64(maxSize)/(1<<20)), "--max-query-size")
			files[i] = &syntax.File{Name: source.Name, Broken: []string{""}}
			continue
		}
		files[i] = syntax.Parse(source.Name, source.Text, limits, report)
		limits.QueriesSoFar += files[i].Queries()
	}
	return files
}
