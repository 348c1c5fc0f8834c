package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cepgen/cepgen/codegen"
	"github.com/cepgen/cepgen/codegen/program"
	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/host"
	"github.com/cepgen/cepgen/host/flagvalue"
	"github.com/cepgen/cepgen/internal/buildcache"
	"github.com/cepgen/cepgen/nfa"
)

const queryExtension = ".ceq"

// ruleFlags are the flags of every command that compiles queries.
type ruleFlags struct {
	share  bool
	limits compiler.Options
	sigma  sigmaFlags
}

func (f *ruleFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.limits.Site.Dir, "package-dir", "", "find Go types and functions from `FOLDER` (default: the first query file's; for build, the Go file's)")
	flags.Var(flagvalue.Size(&f.limits.MaxSize, compiler.DefaultMaxSize), "max-query-size", "limit on the `SIZE` of a query file")
	flags.Var(flagvalue.Count(&f.limits.MaxDepth, compiler.DefaultMaxDepth), "max-query-depth", "limit on nesting in a query file, in `LEVELS`")
	flags.Var(flagvalue.Count(&f.limits.MaxQueries, compiler.DefaultMaxQueries), "max-queries", "limit on the `NUMBER` of queries")
	flags.Var(flagvalue.Count(&f.limits.MaxRepeat, compiler.DefaultMaxRepeat), "max-repeat", "limit on a repeat `COUNT`")
	flags.Var(flagvalue.Count(&f.limits.MaxAnd, compiler.DefaultMaxAnd), "max-and", "limit on the `OPERANDS` of one AND")
}

func (f *ruleFlags) registerShare(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.share, "share", true, "merge what queries have in common; --share=false gives the same matches")
}

func needQueryFile(cmd *cobra.Command, args []string) error {
	if len(args) == 0 && !cmd.Flags().Changed("sigma") {
		return usageError(cmd, errors.New("name a query file"))
	}
	return nil
}

func completeQueryFiles(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return []string{queryExtension[1:]}, cobra.ShellCompDirectiveFilterFileExt
}

// rules are query files, and what is to be made of them.
type rules struct {
	sources []compiler.Source
	options compiler.Options
	program *ir.Program // nil until they are checked
	share   bool
	links   []string // the packages under host that its program needs for the network
	report  bool     // its program can serve --report
	why     question
	refused int // Sigma rules that were not translated
	// clustered says that its program takes a role of a cluster as its first argument.
	clustered bool
}

// load compiles query files, and prints their errors and warnings.
func (f *ruleFlags) load(paths []string, stderr io.Writer) (*rules, error) {
	r, err := f.read(paths, stderr)
	if err != nil {
		return nil, err
	}
	return r, r.check(stderr)
}

// read returns rules that are yet to be checked.
func (f *ruleFlags) read(paths []string, stderr io.Writer) (*rules, error) {
	r := &rules{share: f.share}
	for i, path := range paths {
		if slices.Contains(paths[:i], path) {
			continue
		}
		text, err := readUpTo(path, f.limits.MaxSize+1) // the compiler refuses what is too long
		if err != nil {
			return nil, err
		}
		r.sources = append(r.sources, compiler.Source{Name: path, Text: text})
	}
	if t, err := f.sigma.translate(stderr); err != nil {
		return nil, err
	} else if t != nil {
		r.sources, r.refused = append(r.sources, compiler.Source{Name: sigmaSource, Text: t.Text}), len(t.Refused)
	}
	if site := f.limits.Site; site.Dir != "" && site.Output == "" { // build makes the folder of its output
		if _, err := os.Stat(site.Dir); err != nil {
			return nil, fmt.Errorf("--package-dir: %w", err)
		}
	}
	r.options = f.limits
	if r.options.Site.Dir == "" && len(paths) > 0 {
		r.options.Site.Dir = filepath.Dir(paths[0])
	}
	return r, nil
}

// check compiles the rules, unless that has been done.
func (r *rules) check(stderr io.Writer) error {
	if r.program != nil {
		return nil
	}
	checked, diagnostics := compiler.Compile(r.sources, r.options)
	fmt.Fprint(stderr, diagnostics.String())
	if r.program = checked; checked == nil {
		return exitStatus(host.ExitFailed)
	}
	return nil
}

func readUpTo(path string, size int) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, int64(size)))
	return string(text), err
}

func (r *rules) automaton() *nfa.Automaton {
	return nfa.Build(r.program, nfa.Options{Unshared: !r.share, Traced: r.why.query})
}

// mainPackage generates a whole program.
func (r *rules) mainPackage() (buildcache.Files, error) {
	matcher, err := codegen.Generate(r.automaton(), codegen.Options{Package: "main"})
	if err != nil {
		return nil, err
	}
	mainFile, err := program.Generate(r.program)
	if err != nil {
		return nil, err
	}
	files := buildcache.Files{"rules_ceq.go": matcher, "main.go": mainFile}
	return files, errors.Join(r.link(files), r.addRefusals(files), r.addReport(files), r.why.addTracing(files), r.addCluster(files), r.addGoCode(files))
}
