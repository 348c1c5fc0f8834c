package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cepgen/cepgen/codegen/program"
	"github.com/cepgen/cepgen/compiler/sigma"
	"github.com/cepgen/cepgen/host"
	"github.com/cepgen/cepgen/host/console"
	"github.com/cepgen/cepgen/host/flagvalue"
	"github.com/cepgen/cepgen/internal/buildcache"
)

// sigmaSource names the translation that --sigma makes in memory.
const sigmaSource = "sigma.ceq"

// sigmaFlags say which Sigma rules to translate, and for what input.
type sigmaFlags struct {
	paths     []string
	logSource string
	mapFile   string
	options   sigma.Options
}

func (f *sigmaFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.paths, "sigma", nil, "also take the Sigma rules in `PATH`, a file or a folder; may be repeated")
	f.registerOptions(cmd)
}

func (f *sigmaFlags) registerOptions(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.logSource, "logsource", "", "the Sigma log source of every record, as `K=V,...`: product=aws,service=cloudtrail")
	flags.StringVar(&f.mapFile, "map", "", "read selectors, field paths, times and placeholders for Sigma rules from `FILE`")
	flags.StringVar(&f.options.MinLevel, "min-level", "", "leave out Sigma rules below `LEVEL`: "+strings.Join(sigma.Levels, ", "))
	flags.StringSliceVar(&f.options.Statuses, "status", nil, "take only Sigma rules whose status is in `LIST`, such as stable,test")
	flags.Var(flagvalue.Size(&f.options.MaxSize, sigma.DefaultMaxSize), "max-sigma-size", "limit on the `SIZE` of a Sigma file, with its aliases expanded")
}

// translate reads the rules, and names on standard error those that it refuses. It returns nil if no rules were asked for.
func (f *sigmaFlags) translate(stderr io.Writer) (t *sigma.Translation, err error) {
	options := f.options
	if len(f.paths) == 0 {
		if f.logSource+f.mapFile+options.MinLevel != "" || options.Statuses != nil {
			return nil, errors.New("--logsource, --map, --min-level and --status need --sigma")
		}
		return nil, nil
	}
	if f.logSource != "" {
		if options.Input, err = sigma.ParseLogSource(f.logSource); err != nil {
			return nil, fmt.Errorf("--logsource: %w", err)
		}
	}
	if f.mapFile != "" {
		if options.Map, err = sigma.ReadMap(f.mapFile, options.MaxSize); err != nil {
			return nil, err
		}
	}
	files, err := sigma.Read(f.paths, options.MaxSize)
	if err != nil {
		return nil, err
	}
	if t, err = sigma.Translate(files, options); err != nil {
		return nil, err
	}
	describeTranslation(stderr, t)
	if t.Translated == 0 {
		return nil, fmt.Errorf("no Sigma rule is left to run: %s", countRules(t))
	}
	return t, nil
}

func describeTranslation(stderr io.Writer, t *sigma.Translation) {
	for _, refusal := range t.Refused {
		fmt.Fprintln(stderr, refusal)
	}
	if len(t.Sets) > 0 {
		fmt.Fprintf(stderr, "cepgen: these placeholders are empty sets, unless --set NAME=FILE fills them: %s\n", strings.Join(t.Sets, ", "))
	}
	if len(t.Refused)+t.LeftOut > 0 && t.Translated > 0 {
		fmt.Fprintf(stderr, "cepgen: %s\n", countRules(t))
	}
}

func countRules(t *sigma.Translation) string {
	return fmt.Sprintf("%s translated, %d refused, %d left out by level or status",
		console.Count(int64(t.Translated), "Sigma rule", "Sigma rules"), len(t.Refused), t.LeftOut)
}

// afterRefusals gives a command that has done all else the status for rules that it refused.
func afterRefusals(refused int, err error) error {
	if err == nil && refused > 0 {
		return exitStatus(host.ExitPartial)
	}
	return err
}

// addRefusals makes a program's summary and status tell of the rules that it lacks.
func (r *rules) addRefusals(files buildcache.Files) (err error) {
	if r.refused > 0 {
		files["refused.go"], err = program.Refusals(r.program, r.refused)
	}
	return err
}

func newImportCommand() *cobra.Command {
	var (
		flags  sigmaFlags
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
			flags.paths = args
			t, err := flags.translate(cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			return afterRefusals(len(t.Refused), writeTranslation(cmd.OutOrStdout(), output, t.Text))
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVarP(&output, "output", "o", "-", "write the queries to `FILE`")
	flags.registerOptions(cmd)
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
		if start, err := readUpTo(path, len(sigma.Heading)); err == nil && start != sigma.Heading {
			return fmt.Errorf("%s was not written by cepgen import: remove it, or choose another file with -o", path)
		}
	}
	return replaceFile(path, []byte(text), 0o666)
}
