// Package format lays out .ceq files. It settles spacing, indentation, alignment and the case of
// keywords, and keeps comments and the writer's own line breaks.
//
// It prints the file's tokens, not its tree. The tree only tells what a token is where that is in
// doubt, and afterwards proves that the meaning has stayed the same.
package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/compiler/diag"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

// Source returns a file's text in the standard layout, or else why it cannot. The file need only
// parse: the names in it may be declared elsewhere.
func Source(source compiler.Source, o compiler.Options) (string, compiler.Diagnostics) {
	report := &diag.Reporter{}
	start := ir.Pos{File: source.Name, Line: 1, Column: 1}
	if limit := cmp.Or(o.MaxSize, compiler.DefaultMaxSize); len(source.Text) > limit {
		report.AddFile(source.Name, "")
		report.Limit(start, "this file", limit, " bytes", "--max-query-size")
		return "", report.List()
	}
	limits := syntax.Limits{Depth: cmp.Or(o.MaxDepth, compiler.DefaultMaxDepth), MaxQueries: cmp.Or(o.MaxQueries, compiler.DefaultMaxQueries)}
	file := syntax.Parse(source.Name, source.Text, limits, report)
	if report.ErrorCount() > 0 {
		return "", report.List()
	}
	want := meaning(file)
	// Where a name is spelled like a keyword, the case of the words around it can decide what it is.
	for _, recase := range []bool{true, false} {
		text := render(layOut(file, recase), lineEnd(file.Text))
		again := syntax.Parse(source.Name, text, limits, &diag.Reporter{})
		if len(again.Broken) == 0 && slices.Equal(meaning(again), want) {
			return text, nil
		}
	}
	report.Errorf(start, "formatting would change what this file means, which is a fault in cepgen")
	return "", report.List()
}

// lineEnd follows the file's first line.
func lineEnd(text string) string {
	if first, _, found := strings.Cut(text, "\n"); found && strings.HasSuffix(first, "\r") {
		return "\r\n"
	}
	return "\n"
}

// meaning lists a file's comments and all that its tree holds, except for positions.
func meaning(file *syntax.File) []string {
	var facts []string
	for _, comment := range file.Comments {
		facts = append(facts, strings.TrimSpace(comment.Value))
	}
	folded := map[ir.Pos]bool{}
	for v := range walk(file) {
		for _, name := range caselessNames(node(v)) {
			folded[name.Pos] = true
		}
		switch n := node(v).(type) {
		case syntax.Name:
			if folded[n.Pos] {
				n.Text = strings.ToUpper(n.Text)
			}
			facts = append(facts, fmt.Sprint(n.Quoted, " ", n.Text))
		default:
			facts = append(facts, describe(v))
		}
	}
	return facts
}
