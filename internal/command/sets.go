package command

import (
	"fmt"
	"io"
	"strings"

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
		content, err := readSet(s, s.File, stderr)
		if err != nil {
			return err
		}
		s.File, s.Entries = "", content.Entries()
	}
	return nil
}

// ReadSets returns the content of each set and table: that of the file which a NAME=FILE gives it, or else its own.
func (r *Rules) ReadSets(assignments []string, stderr io.Writer) (contents []*sets.Content, err error) {
	var declared []*sets.Declared
	for _, s := range r.Program.Sets {
		d := declare(s)
		d.File, d.Entries = s.File, s.Entries
		declared = append(declared, d)
	}
	for _, assignment := range assignments {
		name, path, _ := strings.Cut(assignment, "=")
		if path == "" || path == "-" {
			return nil, fmt.Errorf("--set %s: write it as NAME=FILE", assignment)
		}
		i, err := sets.Find(declared, name)
		if err != nil {
			return nil, fmt.Errorf("--set: %w", err)
		}
		declared[i].File = path
	}
	for i, d := range declared {
		if d.File != "" {
			content, err := readSet(r.Program.Sets[i], d.File, stderr)
			if err != nil {
				return nil, err
			}
			d.StartWith(content)
		}
		contents = append(contents, d.First())
	}
	return contents, nil
}

func readSet(s *ir.Set, path string, stderr io.Writer) (*sets.Content, error) {
	content, notes, err := setfile.Read(declare(s), path)
	for _, note := range notes {
		fmt.Fprintf(stderr, "cepgen: %s\n", note)
	}
	return content, err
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
