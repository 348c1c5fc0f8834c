package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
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

	setFiles map[string]string // of run's --set, by name
	inlined  []string          // the names of those whose items went into the translation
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
	var setErr error
	options.SetItems = func(name string) (items []string, known bool) {
		if _, known = f.setFiles[name]; known {
			items, err := readItems(f.setFiles[name])
			f.inlined, setErr = append(f.inlined, name), cmp.Or(setErr, err)
			return items, true
		}
		return nil, false
	}
	files, err := sigma.Read(f.paths, options.MaxSize)
	if err != nil {
		return nil, err
	}
	if t, err = sigma.Translate(files, options); err != nil || setErr != nil {
		return nil, cmp.Or(err, setErr)
	}
	f.inlined = slices.DeleteFunc(f.inlined, func(name string) bool { return slices.Contains(t.Sets, name) })
	f.describe(stderr, t)
	if t.Translated == 0 {
		return nil, fmt.Errorf("no Sigma rule is left to run: %s", countRules(t))
	}
	return t, nil
}

// adopt takes what the translation needs of the flags that run passes to its program.
func (f *sigmaFlags) adopt(forwarded []string) {
	f.options.Lines, f.setFiles = slices.Contains(forwarded, "--format=lines"), map[string]string{}
	for _, flag := range forwarded {
		if setting, ok := strings.CutPrefix(flag, "--set="); ok {
			name, path, _ := strings.Cut(setting, "=")
			f.setFiles[name] = path
		}
	}
}

// withoutInlined drops each --set for which the program has no set.
func (f *sigmaFlags) withoutInlined(forwarded []string) []string {
	return slices.DeleteFunc(forwarded, func(flag string) bool {
		return slices.ContainsFunc(f.inlined, func(name string) bool { return strings.HasPrefix(flag, "--set="+name+"=") })
	})
}

func readItems(path string) (items []string, err error) {
	text, err := os.ReadFile(path)
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\uFEFF")) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			items = append(items, line)
		}
	}
	return items, err
}

func (f *sigmaFlags) describe(stderr io.Writer, t *sigma.Translation) {
	for _, refusal := range t.Refused {
		fmt.Fprintln(stderr, refusal)
	}
	if empty := slices.DeleteFunc(slices.Clone(t.Sets), func(name string) bool { return f.setFiles[name] != "" }); len(empty) > 0 {
		fmt.Fprintf(stderr, "cepgen: these placeholders are empty sets, unless --set NAME=FILE fills them: %s\n", strings.Join(empty, ", "))
	}
	if len(t.Refused)+t.LeftOut > 0 && t.Translated > 0 {
		fmt.Fprintf(stderr, "cepgen: %s\n", countRules(t))
	}
}

func countRules(t *sigma.Translation) string {
	return fmt.Sprintf("%s translated, %d refused, %d left out",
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
