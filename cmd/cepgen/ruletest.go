package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cepgen/cepgen/host"
	"github.com/cepgen/cepgen/internal/command"
	"github.com/cepgen/cepgen/internal/ruletest"
)

type testFlags struct {
	update, verbose bool
	only            string
	timeout         time.Duration
}

func newTestCommand() *cobra.Command {
	var f testFlags
	cmd := &cobra.Command{
		Use:   "test [FILE|FOLDER...]",
		Short: "Check rules against sample input and expected matches",
		Long: `Test runs the cases in .ceqtest files: those named, those beside the named .ceq files, and all
under the named folders, or under this one. rules.ceqtest tests rules.ceq, and looks like this:

  == an order that nobody pays
  run: --drain
  -- input --
  {"type": "Order", "ts": "2026-03-01T09:00:00Z", "id": 7}
  -- matches --
  {"query": "Unpaid", "match": {"id": 7}}

run: takes input files, and the flags of cepgen run that say how to read and match them. Lines that
start with # are comments. Bad or late input fails a case, unless it says "bad: 1" or "late: 1".

The exit status is 0 if every case passes; 1 if one fails; and 2 if one cannot run, or none is found.`,
		Example: `  cepgen test                          every test under this folder
  cepgen test rules.ceq --run unpaid   the cases with "unpaid" in their names
  cepgen test rules.ceq --update       expect what the rules now give`,
		ValidArgsFunction: completeExtensions(command.QueryExtension, ruletest.Extension),
		RunE:              f.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&f.update, "update", false, "write the matches that the rules give into the test files, and show what changed")
	flags.StringVar(&f.only, "run", "", "run only the cases whose names match `REGEXP`")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "list every case")
	flags.DurationVar(&f.timeout, "timeout", 5*time.Minute, "give up on a case after `D`, compiling included")
	return cmd
}

// suite is a test file with the cases that are to run, or else why it cannot be read.
type suite struct {
	file    *ruletest.File
	text    string
	cases   []*ruletest.Case
	err     error
	results chan []ruletest.Result
}

func (f *testFlags) run(cmd *cobra.Command, args []string) error {
	only, err := regexp.Compile(f.only)
	if err != nil {
		return usageError(cmd, fmt.Errorf("--run: %w", err))
	}
	if len(args) == 0 {
		args = []string{"."}
	}
	suites, err := findSuites(args, only)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), stopSignals(cmd.Context())...)
	defer stop()
	go runSuites(ctx, ruletest.Runner{Cepgen: self, Timeout: f.timeout}, suites)
	notice := time.AfterFunc(slowBuild, func() {
		fmt.Fprintln(cmd.ErrOrStderr(), "cepgen: compiling; the first time can take 20 seconds or more")
	})
	report := testReport{testFlags: f, out: cmd.OutOrStdout()}
	for _, s := range suites {
		results := <-s.results
		if notice.Stop(); ctx.Err() == nil {
			report.add(s, results)
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if untested := untestedRules(args, suites); untested != nil && f.only == "" {
		fmt.Fprintf(report.out, "no tests for %s\n", listSome(untested))
	}
	return report.close()
}

// untestedRules returns the query files under the arguments that no test file names.
func untestedRules(args []string, suites []*suite) (untested []string) {
	tested := map[string]bool{}
	for _, s := range suites {
		if s.err != nil {
			return nil // it may have named any
		}
		for _, name := range s.file.Rules {
			tested[filepath.Join(filepath.Dir(s.file.Path), name)] = true
		}
	}
	paths, _ := findFiles(args, command.QueryExtension) // findTests has walked the same folders
	for _, path := range paths {
		if filepath.Ext(path) == command.QueryExtension && !tested[path] {
			untested = append(untested, path)
		}
	}
	return untested
}

func listSome(names []string) string {
	const shown = 5
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

func findSuites(args []string, only *regexp.Regexp) (suites []*suite, err error) {
	paths, err := findTests(args)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		s := &suite{text: string(text), err: err, results: make(chan []ruletest.Result, 1)}
		if err == nil {
			s.file, s.err = ruletest.Parse(path, s.text)
		}
		if s.err == nil {
			s.cases = slices.DeleteFunc(slices.Clone(s.file.Cases), func(c *ruletest.Case) bool { return !only.MatchString(c.Name) })
		}
		if s.err != nil || len(s.cases) > 0 {
			suites = append(suites, s)
		}
	}
	if suites == nil {
		return nil, fmt.Errorf("no case has a name that matches --run %q", only)
	}
	return suites, nil
}

// findTests fails unless every argument leads to a test file.
func findTests(args []string) ([]string, error) {
	args = slices.Clone(args)
	for i, arg := range args {
		found, err := findFiles([]string{arg}, ruletest.Extension)
		switch {
		case err != nil:
			return nil, err
		case len(found) == 0:
			return nil, fmt.Errorf("there are no %s files in %s; cepgen test --help shows how to write one", ruletest.Extension, arg)
		case filepath.Ext(found[0]) == command.QueryExtension:
			args[i] = strings.TrimSuffix(found[0], command.QueryExtension) + ruletest.Extension
			if _, err := os.Stat(args[i]); errors.Is(err, os.ErrNotExist) {
				return nil, fmt.Errorf("%s has no tests, since there is no %s; cepgen test --help shows how to write one", arg, args[i])
			}
		case filepath.Ext(found[0]) != ruletest.Extension:
			return nil, fmt.Errorf("%s is not a %s file, a %s file or a folder", arg, ruletest.Extension, command.QueryExtension)
		}
	}
	return findFiles(args, ruletest.Extension)
}

// runSuites gives each core a file. A file's first case compiles its rules for the others. The first
// file runs alone, so that what all programs share is compiled only once.
func runSuites(ctx context.Context, runner ruletest.Runner, suites []*suite) {
	run := func(s *suite) {
		var results []ruletest.Result
		for _, c := range s.cases {
			results = append(results, runner.Run(ctx, s.file, c))
		}
		s.results <- results
	}
	run(suites[0])
	cores := make(chan struct{}, runtime.GOMAXPROCS(0))
	for _, s := range suites[1:] {
		cores <- struct{}{}
		go func() {
			run(s)
			<-cores
		}()
	}
}

// testReport prints results, and counts them.
type testReport struct {
	*testFlags
	out                             io.Writer
	passed, updated, failed, broken int
}

func (r *testReport) add(s *suite, results []ruletest.Result) {
	if s.err != nil {
		r.trouble(s.err)
		return
	}
	passed, updated := r.passed, r.updated
	for i, result := range results {
		if i > 0 && result.Verdict == ruletest.Broken && slices.Equal(result.Details, results[i-1].Details) {
			r.broken++ // an error in the rules is shown once
			continue
		}
		if label := r.count(result.Verdict); label != "ok" || r.verbose || result.Unseen {
			r.print(label, s.file, result)
		}
	}
	if r.passed-passed == len(results) && !r.verbose {
		fmt.Fprintf(r.out, "%-7s %s (%s)\n", "ok", s.file.Path, ruletest.Count(len(results), "case", "cases"))
	}
	if r.updated > updated {
		if err := s.update(results); err != nil {
			r.updated = updated
			r.trouble(err)
		}
	}
}

func (s *suite) update(results []ruletest.Result) error {
	if now, err := os.ReadFile(s.file.Path); err == nil && string(now) != s.text {
		return fmt.Errorf("%s changed while its cases ran, and was not updated", s.file.Path)
	}
	return rewriteFile(s.file.Path, s.file.Updated(results))
}

func (r *testReport) trouble(err error) {
	r.broken++
	fmt.Fprintf(r.out, "%-7s %v\n", "ERROR", err)
}

func (r *testReport) count(verdict ruletest.Verdict) (label string) {
	switch {
	case verdict == ruletest.Passed:
		r.passed++
		return "ok"
	case verdict == ruletest.Broken:
		r.broken++
		return "ERROR"
	case verdict == ruletest.Differs && r.update:
		r.updated++
		return "updated"
	}
	r.failed++
	return "FAIL"
}

func (r *testReport) print(label string, file *ruletest.File, result ruletest.Result) {
	heading := fmt.Sprintf("%-7s %s:%d: %s", label, file.Path, result.Case.Line, result.Case.Name)
	if result.Summary != "" {
		heading += " (" + result.Summary + ")"
	}
	fmt.Fprintln(r.out, strings.Join(append([]string{heading}, result.Details...), "\n    "))
}

func (r *testReport) close() error {
	summary, status := fmt.Sprintf("%d passed", r.passed), host.ExitOK
	if r.updated > 0 {
		summary += fmt.Sprintf(", %d updated", r.updated)
	}
	if r.failed > 0 {
		summary, status = summary+fmt.Sprintf(", %d failed", r.failed), host.ExitPartial
	}
	if r.broken > 0 {
		summary, status = summary+fmt.Sprintf(", %d could not run", r.broken), host.ExitFailed
	}
	if _, err := fmt.Fprintln(r.out, summary); err != nil {
		return err
	}
	return command.Status(status)
}
