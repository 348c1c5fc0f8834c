package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/command"
	"github.com/cepgen/cepgen/internal/graph"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/topology"
)

func newGraphCommand() *cobra.Command {
	var (
		flags   command.RuleFlags
		output  graphFlags
		view    nfa.View
		cluster bool
	)
	cmd := &cobra.Command{
		Use:   "graph FILE.ceq...",
		Short: "Draw the automata that queries compile to",
		Long: `Graph draws the merged automata: the states, which of them queries share, the event and the
conditions of each step, and where each query matches. It writes SVG, which needs no other program,
or source for Graphviz or Mermaid.

Where many queries branch off, it draws the first few and sums up the rest.`,
		Example: `  cepgen graph rules.ceq -o rules.svg
  cepgen graph rules.ceq --query Takeover --format mermaid
  cepgen graph rules.ceq --cluster -o cluster.svg
  cepgen graph rules.ceq --all --format dot | dot -Tpdf -o rules.pdf`,
		Args:              needQueryFile,
		ValidArgsFunction: completeQueryFiles,
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := loadRules(&flags, args, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			if cluster {
				return output.write(cmd, topology.Build(r.Program).Draw())
			}
			for _, name := range view.Queries {
				if !slices.ContainsFunc(r.Program.Queries, func(q *ir.Query) bool { return q.Name == name }) {
					return fmt.Errorf("--query: no query is called %q", name)
				}
			}
			return output.write(cmd, r.automaton().Draw(view))
		},
	}
	output.register(cmd)
	cmd.Flags().StringArrayVar(&view.Queries, "query", nil, "draw only the query `NAME`; may be repeated")
	cmd.Flags().BoolVar(&view.All, "all", false, "draw every query, however many there are")
	cmd.Flags().BoolVar(&cluster, "cluster", false, "draw what runs in a cluster's agents and workers, and what travels between them")
	cmd.MarkFlagsMutuallyExclusive("cluster", "query")
	flags.RegisterShare(cmd.Flags())
	flags.Register(cmd.Flags())
	return cmd
}

// graphFlags say where a graph goes, and in what format.
type graphFlags struct{ path, format string }

var graphFormats = map[string]func(*graph.Graph) []byte{"svg": (*graph.Graph).SVG, "dot": (*graph.Graph).DOT, "mermaid": (*graph.Graph).Mermaid}

var graphExtensions = map[string]string{"": "svg", ".svg": "svg", ".dot": "dot", ".gv": "dot", ".mmd": "mermaid", ".mermaid": "mermaid"}

func (f *graphFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.path, "output", "o", "", "write to `FILE` instead of standard output")
	cmd.Flags().StringVar(&f.format, "format", "", "write `FORMAT`: svg, dot or mermaid; by default what the file's extension says, or svg")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions([]string{"svg", "dot", "mermaid"}, cobra.ShellCompDirectiveNoFileComp)))
}

func (f *graphFlags) write(cmd *cobra.Command, g *graph.Graph) error {
	extension := strings.ToLower(filepath.Ext(f.path))
	render := graphFormats[cmp.Or(f.format, graphExtensions[extension])]
	switch {
	case extension == command.QueryExtension:
		return fmt.Errorf("-o would overwrite the query file %s", f.path)
	case render == nil && f.format != "":
		return usageError(cmd, fmt.Errorf("--format is svg, dot or mermaid, not %q", f.format))
	case render == nil:
		return usageError(cmd, fmt.Errorf("cannot write %s files: end the name in .svg, .dot or .mmd, or give --format", extension))
	case f.path == "" || f.path == "-":
		_, err := cmd.OutOrStdout().Write(render(g))
		return err
	}
	return command.ReplaceFile(f.path, render(g), 0o666)
}
