// Package gentest builds generated matchers and runs them, for tests and benchmarks.
//
// Its own tests compare generated code with the plain evaluator on random queries. A longer run is
//
//	go test ./internal/gentest -run Random -timeout 0 -seed 1000 -seeds 240 -every 1
package gentest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/cepgen/cepgen/codegen"
	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
)

const project = "github.com/cepgen/cepgen"

// Compile checks the text of one query file.
func Compile(name, text string) (*ir.Program, error) {
	p, diagnostics := compiler.Compile([]compiler.Source{{Name: name, Text: text}}, compiler.Options{})
	return p, diagnostics.Err()
}

// Unit is a program to make a matcher from.
type Unit struct {
	Program *ir.Program
	Options nfa.Options
}

// Generate returns the unit's Go file. A panic in the generator comes back as an error.
func (u Unit) Generate(pkg, prefix string) (code []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the generator panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	return codegen.Generate(nfa.Build(u.Program, u.Options), codegen.Options{Package: pkg, Prefix: prefix})
}

// Module is a scratch Go module that can import this project.
type Module struct{ Dir string }

// ModulePath is the import path that NewModule gives. It lets a module import internal packages too.
const ModulePath = project + "/internal/scratch"

// NewModule sets up a module in dir. The working directory must lie inside the project.
func NewModule(dir string) (Module, error) { return NewModuleNamed(ModulePath, dir) }

// NewModuleNamed is NewModule with another import path, such as that of a user's module.
func NewModuleNamed(path, dir string) (Module, error) {
	out, err := Module{}.Go("list", "-m", "-f", "{{.Dir}}", project)
	if err != nil {
		return Module{}, err
	}
	root := strings.TrimSpace(out)
	m := Module{dir}
	requirements, modErr := os.ReadFile(filepath.Join(root, "go.mod"))
	sums, sumErr := os.ReadFile(filepath.Join(root, "go.sum"))
	if err := errors.Join(modErr, sumErr); err != nil {
		return Module{}, err
	}
	goMod := strings.Replace(string(requirements), project, path, 1) +
		fmt.Sprintf("\nrequire %s v0.0.0\n\nreplace %[1]s => %q\n", project, root)
	return m, errors.Join(m.Write("go.sum", sums), m.Write("go.mod", []byte(goMod)))
}

// Write puts a file into the module.
func (m Module) Write(name string, data []byte) error {
	path := filepath.Join(m.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}

// Go runs the go command in the module, and returns its standard output. An error holds all output.
func (m Module) Go(args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = m.Dir, append(os.Environ(), "GOWORK=off"), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s%s", args[0], err, out, &stderr)
	}
	return string(out), nil
}
