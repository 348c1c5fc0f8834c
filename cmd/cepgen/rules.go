package main

import (
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cepgen/cepgen/codegen"
	"github.com/cepgen/cepgen/codegen/program"
	"github.com/cepgen/cepgen/internal/buildcache"
	"github.com/cepgen/cepgen/internal/command"
	"github.com/cepgen/cepgen/nfa"
)

func needQueryFile(cmd *cobra.Command, args []string) error {
	if len(args) == 0 && !cmd.Flags().Changed("sigma") {
		return usageError(cmd, errors.New("name a query file"))
	}
	return nil
}

func completeQueryFiles(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return []string{command.QueryExtension[1:]}, cobra.ShellCompDirectiveFilterFileExt
}

// rules are query files, and the program that is to be made of them.
type rules struct {
	*command.Rules
	links  []string // the packages under host that it needs for the network
	report bool     // it can serve --report
	keyed  bool     // it can tell an output each match's key
	why    question
	// clustered says that it takes a role of a cluster as its first argument.
	clustered bool
	lineages  map[string]int // of submitted rules: see package topology
}

// loadRules compiles query files, and prints their errors and warnings.
func loadRules(flags *command.RuleFlags, paths []string, stderr io.Writer) (*rules, error) {
	loaded, err := flags.Load(paths, stderr)
	return &rules{Rules: loaded}, err
}

// readRules returns rules that are yet to be checked.
func readRules(flags *command.RuleFlags, paths []string, stderr io.Writer) (*rules, error) {
	read, err := flags.Read(paths, stderr)
	return &rules{Rules: read}, err
}

func (r *rules) automaton() *nfa.Automaton {
	options := r.Strategies()
	options.Traced = r.why.query
	return nfa.Build(r.Program, options)
}

func (r rules) withKeys() *rules {
	traced := slices.Index(r.Program.Queries, r.why.query)
	r.Rules = new(*r.Rules)
	if r.Program = program.WithKeys(r.Program); traced >= 0 {
		r.why.query = r.Program.Queries[traced]
	}
	return &r
}

// mainPackage generates a whole program.
func (r *rules) mainPackage() (buildcache.Files, error) {
	plain := r
	if r.keyed {
		r = r.withKeys()
	}
	matcher, err := codegen.Generate(r.automaton(), codegen.Options{Package: "main", Sealed: true})
	if err != nil {
		return nil, err
	}
	mainFile, err := program.Generate(r.Program)
	if err != nil {
		return nil, err
	}
	files := buildcache.Files{"rules_ceq.go": matcher, "main.go": mainFile}
	return files, errors.Join(r.link(files), r.addRefusals(files), plain.addReport(files), r.why.addTracing(files), r.addCluster(files), r.addGoCode(files))
}
