package command

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/cepgen/cepgen/compiler/sigma"
	"github.com/cepgen/cepgen/host/flagvalue"
)

// sigmaSource names the translation that --sigma makes in memory.
const sigmaSource = "sigma.ceq"

// SigmaFlags say which Sigma rules to translate, and for what input.
type SigmaFlags struct {
	Paths     []string
	logSource string
	mapFile   string
	options   sigma.Options

	setFiles map[string]string // of run's --set, by name
	inlined  []string          // the names of those whose items went into the translation
}

func (f *SigmaFlags) Register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.Paths, "sigma", nil, "also take the Sigma rules in `PATH`, a file or a folder; may be repeated")
	f.RegisterOptions(flags)
}

func (f *SigmaFlags) RegisterOptions(flags *pflag.FlagSet) {
	flags.StringVar(&f.logSource, "logsource", "", "the Sigma log source of every record, as `K=V,...`: product=aws,service=cloudtrail")
	flags.StringVar(&f.mapFile, "map", "", "read selectors, field paths, times and placeholders for Sigma rules from `FILE`")
	flags.StringVar(&f.options.MinLevel, "min-level", "", "leave out Sigma rules below `LEVEL`: "+strings.Join(sigma.Levels, ", "))
	flags.StringSliceVar(&f.options.Statuses, "status", nil, "take only Sigma rules whose status is in `LIST`, such as stable,test")
	flags.Var(flagvalue.Size(&f.options.MaxSize, sigma.DefaultMaxSize), "max-sigma-size", "limit on the `SIZE` of a Sigma file, with its aliases expanded")
}

// Translate reads the rules, and names on standard error those that it refuses. It returns nil if no rules were asked for.
func (f *SigmaFlags) Translate(stderr io.Writer) (t *sigma.Translation, err error) {
	options := f.options
	if len(f.Paths) == 0 {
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
	files, err := sigma.Read(f.Paths, options.MaxSize)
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

// Adopt takes what the translation needs of the flags that run passes to its program.
func (f *SigmaFlags) Adopt(forwarded []string) {
	f.options.Lines, f.setFiles = slices.Contains(forwarded, "--format=lines"), map[string]string{}
	for _, flag := range forwarded {
		if setting, ok := strings.CutPrefix(flag, "--set="); ok {
			name, path, _ := strings.Cut(setting, "=")
			f.setFiles[name] = path
		}
	}
}

// Files lists the files and folders that the rules are read from, but for those of sets.
func (f *SigmaFlags) Files() []string {
	return slices.DeleteFunc(append(slices.Clone(f.Paths), f.mapFile), func(path string) bool { return path == "" })
}

// InlinedFiles lists the files of the sets whose items went into the translation.
func (f *SigmaFlags) InlinedFiles() (paths []string) {
	for _, name := range f.inlined {
		paths = append(paths, f.setFiles[name])
	}
	return paths
}

// WithoutInlined drops each --set for which the program has no set.
func (f *SigmaFlags) WithoutInlined(forwarded []string) []string {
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

func (f *SigmaFlags) describe(stderr io.Writer, t *sigma.Translation) {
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
	rules := "rules"
	if t.Translated == 1 {
		rules = "rule"
	}
	return fmt.Sprintf("%d Sigma %s translated, %d refused, %d left out", t.Translated, rules, len(t.Refused), t.LeftOut)
}

// AfterRefusals gives a command that has done all else the status for rules that it refused.
func AfterRefusals(refused int, err error) error {
	if err == nil && refused > 0 {
		return Partial
	}
	return err
}
