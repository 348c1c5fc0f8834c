package cases

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/cepgen/cepgen/codegen/program"
	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/host"
	"github.com/cepgen/cepgen/internal/gentest"
)

const queryFile = "rules.ceq"

type testCase struct {
	name, head string
	files      map[string]string
	args       []string

	program     *ir.Program // nil if the queries have an error
	diagnostics string
}

func TestConformance(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("found no cases")
	}
	var all []*testCase
	for _, path := range paths {
		all = append(all, load(t, path))
	}
	binary := build(t, all)
	for _, c := range all {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			status, stdout, stderr := c.run(t, binary)
			c.check(t, status, stdout, stderr)
		})
	}
}

func load(t *testing.T, path string) *testCase {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	c := &testCase{name: strings.TrimSuffix(filepath.Base(path), ".txtar"), head: string(archive.Comment), files: map[string]string{}}
	for _, f := range archive.Files {
		c.files[f.Name] = string(f.Data)
	}
	c.args = strings.Fields(strings.Join(c.settings("run"), " "))
	if slices.Contains(c.args, "--sigma") {
		c.translateSigma(t)
	}
	checked, diagnostics := compiler.Compile([]compiler.Source{{Name: queryFile, Text: c.files[queryFile]}}, compiler.Options{})
	c.program, c.diagnostics = checked, diagnostics.String()
	return c
}

// settings returns the rest of each line of the comment that begins with name and a colon.
func (c *testCase) settings(name string) (values []string) {
	for line := range strings.Lines(c.head) {
		if value, found := strings.CutPrefix(line, name+": "); found {
			values = append(values, strings.TrimSpace(value))
		}
	}
	return values
}

const dispatcher = `package main

import (
	"os"

	"github.com/cepgen/cepgen/host"
%s)

func main() {
	name := os.Args[1]
	os.Args = append(os.Args[:1], os.Args[2:]...)
	host.Main(map[string]*host.Program{%s}[name])
}
`

// build links every case's program into one binary, whose first argument names the case. To link
// each by itself would take longer than all the rest.
func build(t *testing.T, all []*testCase) string {
	m, err := gentest.NewModule(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	var imports, programs strings.Builder
	for i, c := range all {
		if c.program == nil {
			continue
		}
		pkg := fmt.Sprint("case", i)
		if err := c.writePackage(m, pkg); err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		fmt.Fprintf(&imports, "%s %q\n", pkg, gentest.ModulePath+"/"+c.name)
		fmt.Fprintf(&programs, "%q: %s.Hosted, ", c.name, pkg)
	}
	if err := m.Write("main.go", fmt.Appendf(nil, dispatcher, &imports, &programs)); err != nil {
		t.Fatal(err)
	}
	binary := filepath.Join(m.Dir, "cases.exe")
	if _, err := m.Go("build", "-gcflags="+gentest.ModulePath+"/...=-N -l -dwarf=false", "-ldflags=-s -w", "-o", binary, "."); err != nil {
		t.Fatal(err)
	}
	return binary
}

func (c *testCase) writePackage(m gentest.Module, pkg string) error {
	matcher, matcherErr := gentest.Unit{Program: c.program}.Generate(pkg, "")
	hosted, hostedErr := program.Library(c.program)
	hosted = bytes.Replace(hosted, []byte("\npackage main\n"), []byte("\npackage "+pkg+"\n"), 1)
	return errors.Join(matcherErr, hostedErr,
		m.Write(c.name+"/rules_ceq.go", matcher),
		m.Write(c.name+"/hosted.go", append(hosted, "\nvar Hosted = program\n"...)))
}

func (c *testCase) run(t *testing.T, binary string) (status int, stdout, stderr string) {
	args := c.args
	switch {
	case len(args) < 2 || args[0] != "run" && args[0] != "check" || args[1] != queryFile:
		t.Fatalf("the case must run or check %s, but has the arguments %q", queryFile, args)
	case c.program == nil:
		return host.ExitFailed, "", c.diagnostics
	case args[0] == "check":
		return host.ExitOK, "", c.diagnostics
	}
	var out, errs bytes.Buffer
	cmd := exec.CommandContext(t.Context(), binary, append([]string{c.name}, args[2:]...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = t.TempDir(), &out, &errs
	for name, text := range c.files {
		if err := os.WriteFile(filepath.Join(cmd.Dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode(), out.String(), c.diagnostics + errs.String()
}

func (c *testCase) check(t *testing.T, status int, stdout, stderr string) {
	if want := append(c.settings("exit"), "0")[0]; strconv.Itoa(status) != want {
		t.Errorf("exit status %d, want %s:\n%s", status, want, stderr)
	}
	for _, pattern := range c.settings("stderr") {
		if !regexp.MustCompile("(?i)" + pattern).MatchString(stderr) {
			t.Errorf("standard error lacks %s:\n%s", pattern, stderr)
		}
	}
	if want := c.files["want"]; !slices.EqualFunc(slices.Collect(strings.Lines(want)), slices.Collect(strings.Lines(stdout)), sameLine) {
		t.Errorf("got\n%swant\n%s", stdout, want)
	}
}

func sameLine(want, got string) bool {
	if !strings.HasPrefix(want, "{") {
		return want == got
	}
	var w, g any
	return json.Unmarshal([]byte(want), &w) == nil && json.Unmarshal([]byte(got), &g) == nil && Includes(w, g)
}
