package main

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/cepgen/cepgen/internal/command"
)

func run(args ...string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	status = command.Exit(build(args, &out, &errs), &errs)
	return status, out.String(), errs.String()
}

// A test of cmd/cepgen compares the same file with what cepgen build writes.
func TestItWritesWhatCepgenBuildDoes(t *testing.T) {
	t.Chdir("../../examples/embedded")
	want, err := os.ReadFile("rules_ceq.go")
	if err != nil {
		t.Fatal(err)
	}
	if status, got, stderr := run("rules.ceq", "-o", "-"); status != 0 || got != string(want) {
		t.Errorf("status %d, and %d bytes that are not the %d of rules_ceq.go\n%s", status, len(got), len(want), stderr)
	}
	if status, _, stderr := run("rules.ceq", "--check", "--prefix", "Other"); status != 1 || !strings.Contains(stderr, "stale") {
		t.Errorf("--check of a stale file: status %d\n%s", status, stderr)
	}
}

func TestMistakesOfUsage(t *testing.T) {
	for args, want := range map[string]string{
		"":                          "name a query file",
		"rules.ceq --exe detect":    "cepgen build --exe",
		"build rules.ceq":           `leave out the word "build"`,
		"rules.ceq --prefix fraud":  "capital letter",
		"rules.ceq --lateness 1s":   "unknown flag",
		"missing.ceq --package foo": "missing.ceq",
	} {
		if status, stdout, stderr := run(strings.Fields(args)...); status != 2 || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%q: status %d, want 2 and %q in:\n%s", args, status, want, stderr)
		}
	}
}

func TestItIsLight(t *testing.T) {
	const mostModules = 10
	var modules []string
	for _, goos := range []string{"linux", "windows"} { // go.mod lists the modules of every platform
		list := exec.Command("go", "list", "-deps", "-f", `{{with .Module}}{{.Path}}{{else}}{{if eq .ImportPath "crypto/tls"}}tls{{end}}{{end}}`)
		list.Env = append(list.Environ(), "GOOS="+goos)
		out, err := list.Output()
		if err != nil {
			t.Fatal(err)
		}
		modules = append(modules, strings.Fields(string(out))...)
	}
	slices.Sort(modules)
	if modules = slices.Compact(modules); len(modules) > mostModules || slices.Contains(modules, "tls") {
		t.Errorf("want at most %d modules and no network code, and have %q", mostModules, modules)
	}
}

func TestVendoringItBringsTheWholeRuntime(t *testing.T) {
	list := func(args ...string) []string {
		out, err := exec.Command("go", append([]string{"list"}, args...)...).Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Fields(string(out))
	}
	vendored := list("-tags=vendoring", "-deps")
	for _, path := range list("../../runtime/...") {
		if !slices.Contains(vendored, path) {
			t.Errorf("internal/command/vendoring.go must import %s", path)
		}
	}
}
