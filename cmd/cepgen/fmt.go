package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/host"
	"github.com/cepgen/cepgen/internal/command"
	"github.com/cepgen/cepgen/internal/compiler/format"
)

type fmtFlags struct {
	command.RuleFlags
	write, check, diff bool
}

func newFmtCommand() *cobra.Command {
	var f fmtFlags
	cmd := &cobra.Command{
		Use:   "fmt [FILE.ceq|FOLDER...]",
		Short: "Lay out query files in the standard way",
		Long: `Fmt prints query files with standard spacing, indentation and keywords. It keeps every comment,
and never changes what a file means. With no file, or -, it reads standard input.

The exit status is 1 if --check or --diff finds a file that would change, and 2 if a file cannot be
read or parsed. Such a file is left as it is.`,
		Example: `  cepgen fmt rules.ceq           print it, formatted
  cepgen fmt -w .                rewrite every .ceq file under this folder
  cepgen fmt --check rules/      list the files that need it`,
		ValidArgsFunction: completeQueryFiles,
		RunE:              f.run,
	}
	flags := cmd.Flags()
	flags.BoolVarP(&f.write, "write", "w", false, "rewrite the files in place")
	flags.BoolVar(&f.check, "check", false, "write nothing, and list the files that would change")
	flags.BoolVarP(&f.diff, "diff", "d", false, "write nothing, and show what would change")
	cmd.MarkFlagsMutuallyExclusive("write", "check")
	cmd.MarkFlagsMutuallyExclusive("write", "diff")
	f.Register(cmd.Flags())
	for _, name := range []string{"package-dir", "max-repeat", "max-and"} { // they concern what is compiled, not what is parsed
		flags.Lookup(name).Hidden = true
	}
	return cmd
}

func (f *fmtFlags) run(cmd *cobra.Command, args []string) error {
	if len(args) == 0 || slices.Equal(args, []string{"-"}) {
		if f.write {
			return usageError(cmd, errors.New("--write needs a file or a folder"))
		}
		text, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), int64(f.Limits.MaxSize)+1))
		if err != nil {
			return err
		}
		return f.format(cmd, compiler.Source{Name: "stdin", Text: string(text)})
	}
	paths, err := findFiles(args, command.QueryExtension)
	if err != nil {
		return err
	}
	if len(paths) == 0 {
		return fmt.Errorf("there are no %s files in %s", command.QueryExtension, strings.Join(args, ", "))
	}
	worst := command.Status(host.ExitOK)
	for _, path := range paths {
		text, err := command.ReadUpTo(path, f.Limits.MaxSize+1)
		if err == nil {
			err = f.format(cmd, compiler.Source{Name: path, Text: text})
		}
		status, said := errors.AsType[command.Status](err)
		if err != nil && !said {
			fmt.Fprintf(cmd.ErrOrStderr(), "cepgen: %v\n", err)
			status = host.ExitFailed
		}
		worst = max(worst, status)
	}
	return worst
}

func (f *fmtFlags) format(cmd *cobra.Command, source compiler.Source) error {
	text, problems := format.Source(source, f.Limits)
	out := cmd.OutOrStdout()
	switch {
	case problems != nil:
		fmt.Fprint(cmd.ErrOrStderr(), problems.String())
		return command.Failed
	case !f.write && !f.check && !f.diff:
		_, err := io.WriteString(out, text)
		return err
	case text == source.Text:
		return nil
	case f.write:
		return rewriteFile(source.Name, text)
	case f.diff:
		fmt.Fprint(out, udiff.Unified(source.Name, source.Name, source.Text, text))
	default:
		fmt.Fprintln(out, source.Name)
	}
	return command.Partial
}
