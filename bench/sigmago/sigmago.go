// Package sigmago runs Sigma rules in github.com/bradleyjkemp/sigma-go. The program that does so is
// in peer, a module of its own, so that cepgen does not depend on it.
package sigmago

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Job is what the peer reads. It has a copy of this type, and of Result.
type Job struct {
	Archive        string   // the path of a .tar.gz of rules
	Queries        []string // the rules to run: R, and an id without its hyphens
	Samples, Timed [][]byte // events as JSON
	Rounds         int
	Patience       time.Duration // after which no round is started
}

// Result is what the peer prints.
type Result struct {
	Version string
	Rules   int       // those that sigma-go can run
	Matches []string  // on the samples, each as "n query"
	Times   []float64 // nanoseconds a timed event, in each round
}

// Run builds and runs the peer. The working directory must lie inside the project.
func Run(job Job) (r Result, err error) {
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/cepgen/cepgen/bench/sigmago").Output()
	if err != nil {
		return r, fmt.Errorf("finding the project: %w", err)
	}
	if job.Archive, err = filepath.Abs(job.Archive); err != nil {
		return r, err
	}
	input, err := json.Marshal(job)
	if err != nil {
		return r, err
	}
	var stderr bytes.Buffer
	cmd := exec.Command("go", "run", ".")
	cmd.Dir, cmd.Env = filepath.Join(strings.TrimSpace(string(dir)), "peer"), append(os.Environ(), "GOWORK=off")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	output, err := cmd.Output()
	if err != nil {
		return r, fmt.Errorf("sigma-go: %w\n%s", err, &stderr)
	}
	err = json.Unmarshal(output, &r)
	return r, err
}
