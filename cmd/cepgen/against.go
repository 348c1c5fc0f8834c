package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"github.com/cepgen/cepgen/internal/command"
	"github.com/cepgen/cepgen/internal/edits"
)

// againstFlags are those of check that compare the rules with an earlier version.
type againstFlags struct {
	paths    []string
	exitCode bool
}

func (f *againstFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.paths, "against", nil, "say what each query would keep of the runs of the rules in `OLD`: a query file, a Sigma file, or a folder; may be repeated")
	flags.BoolVar(&f.exitCode, "exit-code", false, "with --against, exit with 1 if a query may need --start-empty")
}

// compare prints a line for each query of either version.
func (f *againstFlags) compare(now *rules, flags command.RuleFlags, stdout, stderr io.Writer) error {
	old, err := f.load(now, flags, stderr)
	if err != nil {
		return err
	}
	changes := edits.Compare(old.automaton(), now.automaton())
	var text bytes.Buffer
	for _, change := range changes {
		fmt.Fprintln(&text, change)
	}
	for _, line := range edits.HeldEvents(old.Program, now.Program) {
		fmt.Fprintln(stderr, line)
	}
	if _, err := text.WriteTo(stdout); err != nil {
		return err
	}
	if f.exitCode && slices.ContainsFunc(changes, func(c edits.Change) bool { return c.Outcome.MayRefuse() }) {
		return command.Partial
	}
	return nil
}

// load compiles the old rules with the flags of the new. Their warnings are no longer of interest.
func (f *againstFlags) load(now *rules, flags command.RuleFlags, stderr io.Writer) (*rules, error) {
	var queries, sigma []string
	for _, path := range f.paths {
		entries, notFolder := os.ReadDir(path)
		before := len(queries)
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) == command.QueryExtension {
				queries = append(queries, filepath.Join(path, entry.Name()))
			}
		}
		switch ext := filepath.Ext(path); {
		case len(queries) > before:
		case notFolder == nil || ext == ".yml" || ext == ".yaml":
			sigma = append(sigma, path)
		default:
			queries = append(queries, path)
		}
	}
	if flags.Sigma.Paths = sigma; sigma == nil {
		flags.Sigma = command.SigmaFlags{}
	}
	flags.General = nil
	flags.Limits.Site.Dir = cmp.Or(now.Options.Site.Dir, flags.Limits.Site.Dir) // a copy of the old file may lie anywhere
	var diagnostics bytes.Buffer
	old, err := loadRules(&flags, queries, &diagnostics)
	if err != nil {
		fmt.Fprint(stderr, &diagnostics)
	}
	return old, err
}
