package main

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cepgen/cepgen/internal/command"
	"github.com/cepgen/cepgen/nfa/plan"
	"github.com/cepgen/cepgen/nfa/topology"
	"github.com/cepgen/cepgen/nfa/tree"
)

func newCheckCommand() *cobra.Command {
	var flags command.RuleFlags
	var against againstFlags
	cmd := &cobra.Command{
		Use:   "check FILE.ceq...",
		Short: "Report errors and warnings in query files",
		Long: `Check reports every error and warning in the query files, which it reads as one program.
It prints nothing if there are none. Its exit status is 2 if there is an error.

With --against it also says, for each query, what would become of the open runs of an earlier
version of the rules, on a reload or under --carry-over.`,
		Example: `  cepgen check events.ceq rules/*.ceq
  cepgen check new.ceq --against old.ceq`,
		Args:              needQueryFile,
		ValidArgsFunction: completeQueryFiles,
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := loadRules(&flags, args, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			if err = r.BuildSetsIn(cmd.ErrOrStderr()); err == nil && against.paths != nil {
				err = against.compare(r, flags, cmd.OutOrStdout(), cmd.ErrOrStderr())
			}
			return command.AfterRefusals(r.Refused, err)
		},
	}
	against.register(cmd.Flags())
	flags.RegisterShare(cmd.Flags())
	flags.Sigma.Register(cmd.Flags())
	flags.Register(cmd.Flags())
	return cmd
}

func newExplainCommand() *cobra.Command {
	var flags command.RuleFlags
	cmd := &cobra.Command{
		Use:   "explain FILE.ceq...",
		Short: "Show the automata that queries compile to",
		Long: `Explain prints each query's rewritten form, where its conditions went, the merged states and
who shares them, the automaton that reads XML and JSON trees, what --workers can do, and how a
cluster divides the work.`,
		Example: `  cepgen explain rules.ceq
  cepgen explain rules.ceq --share=false`,
		Args:              needQueryFile,
		ValidArgsFunction: completeQueryFiles,
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := loadRules(&flags, args, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			_, err = io.WriteString(cmd.OutOrStdout(), explain(r))
			return command.AfterRefusals(r.Refused, err)
		},
	}
	flags.Sigma.Register(cmd.Flags())
	flags.RegisterShare(cmd.Flags())
	flags.Register(cmd.Flags())
	return cmd
}

func explain(r *rules) string {
	var sections []string
	automaton := r.automaton()
	planned := plan.Build(automaton)
	for _, text := range []string{automaton.Explain(), planned.Explain(), tree.Build(r.Program).Explain(), planned.ExplainShards(), topology.Build(r.Program).Explain()} {
		if text = strings.TrimRight(text, "\n"); text != "" {
			sections = append(sections, text)
		}
	}
	return strings.Join(sections, "\n\n") + "\n"
}
