package command

import (
	"fmt"
	"io"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/host/setfile"
	"github.com/cepgen/cepgen/runtime/sets"
)

// BuildSetsIn reads the files of sets and tables into the program.
func (r *Rules) BuildSetsIn(stderr io.Writer) error {
	for _, s := range r.Program.Sets {
		if s.File == "" {
			continue
		}
		content, notes, err := setfile.Read(declare(s), s.File)
		if err != nil {
			return err
		}
		for _, note := range notes {
			fmt.Fprintf(stderr, "cepgen: %s\n", note)
		}
		s.File, s.Entries = "", content.Entries()
	}
	return nil
}

var (
	columnKinds     = map[ir.Kind]sets.Kind{ir.String: sets.String, ir.Int: sets.Int, ir.Float: sets.Float, ir.Bool: sets.Bool, ir.IP: sets.IP, ir.Time: sets.Time}
	patternSyntaxes = map[ir.Syntax]sets.Syntax{ir.LikeSyntax: sets.Like, ir.GlobSyntax: sets.Glob, ir.RegexpSyntax: sets.Regexp}
)

// declare describes s as generated code will.
func declare(s *ir.Set) *sets.Declared {
	d := &sets.Declared{Name: s.Name, Table: s.Table}
	for _, f := range s.Fields {
		column := sets.Column{Name: f.Name, Kind: columnKinds[f.Type.Kind], Optional: f.Optional, Path: f.Steps(), Layout: f.Layout, Unit: f.Type.Unit}
		if column.Kind == sets.IP && !s.Table {
			column.Kind = sets.Network
		}
		d.Columns = append(d.Columns, column)
	}
	for _, op := range s.Matches() {
		d.Patterns = append(d.Patterns, sets.Pattern{Syntax: patternSyntaxes[op.Info().Match.Syntax], Folds: op.Info().Match.Folds})
	}
	return d
}
