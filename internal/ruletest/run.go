package ruletest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cepgen/cepgen/host"
)

// Runner runs cases through cepgen run, so that a test sees just what a user would.
type Runner struct {
	Cepgen  string // the path of the command
	Timeout time.Duration
}

// Verdict is how a case went.
type Verdict int

const (
	Passed  Verdict = iota
	Differs         // only in its matches, so that updating would make it pass
	Failed          // for its input
	Broken          // it did not run
)

// Result is the outcome of a case.
type Result struct {
	Case    *Case
	Verdict Verdict
	Summary string   // of a case that ran: its counts of events and matches
	Unseen  bool     // some records were passed over or keyless, which may be a slip in the sample
	Details []string // lines that explain a verdict other than Passed

	changes []change
}

// Run runs one case of f.
func (r Runner) Run(ctx context.Context, f *File, c *Case) Result {
	stdout, stderr, status, err := r.execute(ctx, f, c)
	if err != nil {
		return Result{Case: c, Verdict: Broken, Details: []string{err.Error()}}
	}
	counts, found := readSummary(stderr)
	if !found || status != host.ExitOK && status != host.ExitPartial {
		return Result{Case: c, Verdict: Broken, Details: stderr}
	}
	result := Result{Case: c, Summary: counts.brief(), Unseen: counts.passedOver+counts.keyless > 0, changes: compare(c.expected(), printed(stdout))}
	if problems := c.checkInput(counts, status, stderr); problems != nil {
		result.Verdict, result.Details = Failed, append(problems, stderr...)
	} else if result.changes != nil || c.heading == 0 {
		result.Verdict = Differs
	}
	if c.heading == 0 {
		result.Details = append(result.Details, `it has no "-- matches --" section, which --update adds`)
	}
	if result.changes != nil {
		result.Details = slices.Concat(result.Details, []string{"the matches differ (- expected, + printed):"}, formatDiff(result.changes))
	}
	if result.Verdict == Differs && counts.waiting > 0 && len(stdout) < len(c.matches) {
		result.Details = append(result.Details, `some runs were still waiting for a window, which "run: --drain" would close`)
	}
	return result
}

func (c *Case) expected() (matches []match) {
	for _, line := range c.matches {
		m, _ := decodeMatch(line.text) // Parse has checked it
		matches = append(matches, m)
	}
	return matches
}

func printed(lines []string) (matches []match) {
	for _, line := range lines {
		m, _ := decodeMatch(line) // anything else is compared as text
		matches = append(matches, m)
	}
	return matches
}

// checkInput lists the ways in which the matcher did not get the input that the case meant it to.
func (c *Case) checkInput(got counts, status int, stderr []string) (problems []string) {
	compare := func(key, what string, want, got int) {
		if got > 0 && want == 0 {
			problems = append(problems, fmt.Sprintf(`%s: %d; if that is meant, add the line "%s: %[2]d" to the case`, what, got, key))
		} else if got != want {
			problems = append(problems, fmt.Sprintf("%s: expected %d, got %d", what, want, got))
		}
	}
	compare("bad", "bad records", c.losses.bad, got.bad)
	compare("late", "late events", c.losses.late, got.late)
	compare("evicted", "runs that a limit ended", c.losses.evicted, got.evicted)
	cutShort := slices.ContainsFunc(stderr, func(line string) bool { return strings.Contains(line, "the rest cannot be read") })
	switch {
	case cutShort || status == host.ExitPartial && got.losses == losses{}:
		problems = append(problems, "the input was not read to its end")
	case got.events == 0 && got.losses == losses{}:
		problems = append(problems, "the input gave no events, so the case tests nothing")
	}
	return problems
}

func (r Runner) execute(ctx context.Context, f *File, c *Case) (stdout, stderr []string, status int, err error) {
	scratch, err := os.MkdirTemp("", "cepgen-test-")
	if err != nil {
		return nil, nil, 0, err
	}
	defer os.RemoveAll(scratch)
	args, inputs := slices.Concat([]string{"run"}, f.Rules, f.args, c.args), map[string]*input{}
	for i, in := range c.inputs {
		path := filepath.Join(scratch, fmt.Sprintf("%d.input", i+1))
		if err := os.WriteFile(path, in.text(), 0o600); err != nil {
			return nil, nil, 0, err
		}
		if inputs[path] = in; in.stream != "" {
			path = "--in=" + in.stream + "=" + path
		}
		args = append(args, path)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, r.Timeout, fmt.Errorf("it took longer than the limit of %s; --timeout raises it", r.Timeout))
	defer cancel()
	var out, report bytes.Buffer
	cmd := exec.CommandContext(ctx, r.Cepgen, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = filepath.Dir(f.Path), &out, &report, time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // so that a build can tidy up
	if err := cmd.Run(); ctx.Err() != nil {
		return nil, nil, 0, context.Cause(ctx)
	} else if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || !exit.Exited()) {
		return nil, nil, 0, err
	}
	for _, line := range splitLines(report.String()) {
		if !strings.HasPrefix(line, "cepgen: compiling;") {
			stderr = append(stderr, f.relocate(line, inputs))
		}
	}
	return splitLines(out.String()), stderr, cmd.ProcessState.ExitCode(), nil
}

func splitLines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

func (in *input) text() []byte {
	var text []byte
	for _, line := range in.lines {
		text = append(append(text, line.text...), '\n')
	}
	return text
}

// relocate makes the place in a message one that the user can open: a line of the test file for an
// input that stands there, and otherwise a path from the working directory.
func (f *File) relocate(message string, inputs map[string]*input) string {
	for path, in := range inputs {
		if before, after, found := strings.Cut(message, path+":"); found {
			number, rest, _ := strings.Cut(after, ":")
			if n, err := strconv.Atoi(number); err == nil && n > 0 && len(in.lines) > 0 {
				return fmt.Sprintf("%s%s:%d:%s", before, f.Path, in.lines[min(n, len(in.lines))-1].number, rest)
			}
			return before + f.Path + ":" + after
		}
	}
	if name, rest, found := strings.Cut(message, ":"); found && name != "" {
		path := filepath.Join(filepath.Dir(f.Path), name)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && name != "cepgen" {
			return path + ":" + rest
		}
	}
	return message
}

// counts is the closing summary of a run.
type counts struct {
	losses
	events, matches, passedOver, keyless, waiting int
}

var (
	summaryLine = regexp.MustCompile(`^\d+ events?, \d+ match`)
	figure      = regexp.MustCompile(`(\d+) (?:runs? )?(event|match|bad|late|passed over|keyless|evicted|waiting)`)
)

func readSummary(stderr []string) (c counts, found bool) {
	places := map[string]*int{"event": &c.events, "match": &c.matches, "bad": &c.bad, "late": &c.late,
		"passed over": &c.passedOver, "keyless": &c.keyless, "evicted": &c.evicted, "waiting": &c.waiting}
	for _, line := range slices.Backward(stderr) {
		if summaryLine.MatchString(line) {
			for _, m := range figure.FindAllStringSubmatch(line, -1) {
				*places[m[2]], _ = strconv.Atoi(m[1])
			}
			return c, true
		}
	}
	return c, false
}

// brief leaves out the counts that are 0. A misspelled type shows here, as a record passed over.
func (c counts) brief() string {
	text := Count(c.events, "event", "events") + ", " + Count(c.matches, "match", "matches")
	if c.passedOver > 0 {
		text += fmt.Sprintf(", %d passed over", c.passedOver)
	}
	if c.keyless > 0 {
		text += fmt.Sprintf(", %d keyless", c.keyless)
	}
	return text
}

// Count spells a number of things.
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
