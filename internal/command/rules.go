package command

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/compiler/sigma"
	"github.com/cepgen/cepgen/host/flagvalue"
	"github.com/cepgen/cepgen/nfa"
)

const QueryExtension = ".ceq"

// RuleFlags are the flags of every command that compiles queries.
type RuleFlags struct {
	Share   bool
	General []string
	Limits  compiler.Options
	Sigma   SigmaFlags
}

func (f *RuleFlags) Register(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.StringVar(&f.Limits.Site.Dir, "package-dir", "", "find Go types and functions from `FOLDER` (default: the first query file's; for build, the Go file's)")
	flags.Var(flagvalue.Size(&f.Limits.MaxSize, compiler.DefaultMaxSize), "max-query-size", "limit on the `SIZE` of a query file")
	flags.Var(flagvalue.Count(&f.Limits.MaxDepth, compiler.DefaultMaxDepth), "max-query-depth", "limit on nesting in a query file, in `LEVELS`")
	flags.Var(flagvalue.Count(&f.Limits.MaxQueries, compiler.DefaultMaxQueries), "max-queries", "limit on the `NUMBER` of queries")
	flags.Var(flagvalue.Count(&f.Limits.MaxRepeat, compiler.DefaultMaxRepeat), "max-repeat", "limit on a repeat `COUNT`")
	flags.Var(flagvalue.Count(&f.Limits.MaxAnd, compiler.DefaultMaxAnd), "max-and", "limit on the `OPERANDS` of one AND")
}

func (f *RuleFlags) RegisterShare(flags *pflag.FlagSet) {
	flags.BoolVar(&f.Share, "share", true, "merge what queries have in common; --share=false gives the same matches")
	flags.StringSliceVar(&f.General, "general", nil, "give these `QUERIES` the general strategy, which is slower but can take over any runs from before an edit")
}

// Rules are query files, and the program that they compile to.
type Rules struct {
	Sources  []compiler.Source
	Options  compiler.Options
	Program  *ir.Program // nil until they are checked
	Share    bool
	General  []string
	Refused  int             // Sigma rules that were not translated
	Refusals []sigma.Refusal // and why
}

// Load compiles query files, and prints their errors and warnings.
func (f *RuleFlags) Load(paths []string, stderr io.Writer) (*Rules, error) {
	r, err := f.Read(paths, stderr)
	if err != nil {
		return nil, err
	}
	return r, r.Check(stderr)
}

// Read returns rules that are yet to be checked.
func (f *RuleFlags) Read(paths []string, stderr io.Writer) (*Rules, error) {
	r := &Rules{Share: f.Share, General: f.General}
	for i, path := range paths {
		if slices.Contains(paths[:i], path) {
			continue
		}
		text, err := ReadUpTo(path, f.Limits.MaxSize+1) // the compiler refuses what is too long
		if err != nil {
			return nil, err
		}
		r.Sources = append(r.Sources, compiler.Source{Name: path, Text: text})
	}
	if t, err := f.Sigma.Translate(stderr); err != nil {
		return nil, err
	} else if t != nil {
		r.Sources, r.Refused = append(r.Sources, compiler.Source{Name: sigmaSource, Text: t.Text}), len(t.Refused)
		r.Refusals = t.Refused
	}
	if site := f.Limits.Site; site.Dir != "" && site.Output == "" { // build makes the folder of its output
		if _, err := os.Stat(site.Dir); err != nil {
			return nil, fmt.Errorf("--package-dir: %w", err)
		}
	}
	r.Options = f.Limits
	if r.Options.Site.Dir == "" && len(paths) > 0 {
		r.Options.Site.Dir = filepath.Dir(paths[0])
	}
	return r, nil
}

// Check compiles the rules, unless that has been done.
func (r *Rules) Check(stderr io.Writer) error {
	if r.Program != nil {
		return nil
	}
	checked, diagnostics := compiler.Compile(r.Sources, r.Options)
	fmt.Fprint(stderr, diagnostics.String())
	if r.Program = checked; checked == nil {
		return Failed
	}
	return nil
}

// Strategies returns what the flags ask of the automaton.
func (r *Rules) Strategies() nfa.Options {
	return nfa.Options{Unshared: !r.Share, General: strings.Join(r.General, ",")}
}

func ReadUpTo(path string, size int) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, int64(size)))
	return string(text), err
}
