// Cepgen compiles event-pattern queries to Go, and runs them. See cepgen help.
package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/cepgen/cepgen/internal/command"
)

func main() { os.Exit(execute(os.Args[1:], os.Stdout, os.Stderr)) }

// execute runs a command line, and returns the exit status.
func execute(args []string, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	addCompletion(root) // after SetOut, since the completion command keeps the writer that it finds
	return command.Exit(root.Execute(), stderr)
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "cepgen",
		Short: "Compile event-pattern queries to Go, and run them",
		Long: `cepgen finds patterns in streams of events. It compiles the queries in .ceq files to
allocation-free Go, which you can run over files or embed in a program of your own.`,
		Example: `  cepgen init events.jsonl -o rules.ceq   draft a query file from a sample
  cepgen run rules.ceq events.jsonl       print the matches in a file
  cepgen check rules.ceq                  report errors and warnings
  cepgen test rules.ceq                   run the cases in rules.ceqtest
  cepgen build rules.ceq                  write rules_ceq.go, to embed`,
		Version:       command.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("cepgen {{.Version}}\n")
	root.SetFlagErrorFunc(usageError)
	root.AddCommand(newRunCommand(), newBuildCommand(), newCheckCommand(), newExplainCommand(), newGraphCommand(), newVersionCommand())
	root.AddCommand(newInitCommand(), newImportCommand(), newFmtCommand(), newTestCommand())
	root.AddCommand(newClusterCommands()...)
	return root
}

func usageError(cmd *cobra.Command, err error) error {
	return command.UsageError(cmd.CommandPath(), err)
}

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "version",
		Short:             "Print the version",
		Example:           "  cepgen version",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "cepgen", command.Version())
			return err
		},
	}
}
