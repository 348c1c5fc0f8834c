package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/cepgen/cepgen/codegen/program"
	"github.com/cepgen/cepgen/compiler/sigma"
	"github.com/cepgen/cepgen/internal/buildcache"
	"github.com/cepgen/cepgen/internal/command"
)

// addRefusals makes a program's summary and status tell of the rules that it lacks.
func (r *rules) addRefusals(files buildcache.Files) (err error) {
	if r.Refused > 0 {
		files["refused.go"], err = program.Refusals(r.Program, r.Refused)
	}
	return err
}

func newImportCommand() *cobra.Command {
	var (
		flags  command.SigmaFlags
		output string
	)
	cmd := &cobra.Command{
		Use:   "sigma PATH...",
		Short: "Translate Sigma rules to a query file",
		Long: `Import sigma writes the .ceq text that --sigma compiles, for you to read and edit. A path is a
YAML file, or a folder of them.

A rule that cannot be translated is named on standard error, with its cause. The rest are
written, and the exit status is 1.`,
		Example: `  cepgen import sigma sigma/rules -o rules.ceq
  cepgen import sigma sigma/rules/cloud/aws --logsource product=aws,service=cloudtrail`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageError(cmd, errors.New("name a file or a folder of Sigma rules"))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			flags.Paths = args
			t, err := flags.Translate(cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			return command.AfterRefusals(len(t.Refused), writeTranslation(cmd.OutOrStdout(), output, t.Text))
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVarP(&output, "output", "o", "-", "write the queries to `FILE`")
	flags.RegisterOptions(cmd.Flags())
	parent := &cobra.Command{
		Use:     "import",
		Short:   "Translate rules of another language to a query file",
		Example: "  cepgen import sigma sigma/rules -o rules.ceq",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return usageError(cmd, errors.New("name the language: sigma"))
		},
	}
	parent.AddCommand(cmd)
	return parent
}

// writeTranslation replaces only an earlier translation.
func writeTranslation(stdout io.Writer, path, text string) error {
	if path == "-" {
		_, err := io.WriteString(stdout, text)
		return err
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		if start, err := command.ReadUpTo(path, len(sigma.Heading)); err == nil && start != sigma.Heading {
			return fmt.Errorf("%s was not written by cepgen import: remove it, or choose another file with -o", path)
		}
	}
	return command.ReplaceFile(path, []byte(text), 0o666)
}
