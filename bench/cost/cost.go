// Package cost says what a command took. Command meter measures it.
package cost

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Cost covers a process and those that it waited for.
type Cost struct {
	CPU  float64 // seconds, of all the processes together
	Peak float64 // MiB resident, in the largest of them; 0 where the system does not say
}

// Build is what a matcher took to make.
type Build struct {
	KiB               int // of Go
	Generate, Compile Cost
}

// Total is the cost of both steps.
func (b Build) Total() Cost {
	return Cost{b.Generate.CPU + b.Compile.CPU, max(b.Generate.Peak, b.Compile.Peak)}
}

// Meter is the name of command meter, in the folder where the benchmarks are built.
const Meter = "meter.exe"

// Of runs a command in the folder where the benchmarks are built, and also returns its output.
func Of(dir string, command ...string) (c Cost, output string, err error) {
	var printed bytes.Buffer
	cmd := exec.Command(filepath.Join(dir, Meter), command...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), "GOWORK=off"), &printed
	report, err := cmd.Output()
	if err != nil {
		return Cost{}, "", fmt.Errorf("%v: %w\n%.4000s", command, err, &printed)
	}
	err = json.Unmarshal(report, &c)
	return c, printed.String(), err
}

// BuildFile is where a matcher's Build is kept as JSON, within that folder.
func BuildFile(matcher string) string { return filepath.Join(matcher, "build.json") }
