package reload

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// originVariable, with a number after it, holds a part of an Origin. One variable would be too short for many files.
	originVariable = "CEPGEN_ORIGIN_"
	originPart     = 30_000
	// BuildVariable has cepgen run print a Build instead of starting it, and give up when its standard input ends.
	BuildVariable = "CEPGEN_BUILD_ONLY"
)

// Build is what cepgen run has made of the rules.
type Build struct {
	Next
	Rules Stamps   // of the files that went into it
	Sets  []string // the files that it reads at its start
}

// Origin is how a program came to be, and so how to get its successor.
type Origin struct {
	Build
	// Command is cepgen run with its arguments. Without one, the successor is whatever is at Path.
	Command []string
	// General names the queries that it was built with --general for, besides any in Command.
	General []string
	// Asked says that a reload was asked for before the program had started.
	Asked bool
}

// Environ returns the variables that give a program its Origin.
func (o Origin) Environ() (variables []string) {
	o.Args = nil               // it has them
	text, _ := json.Marshal(o) // texts and numbers never fail
	for part := range slices.Chunk(text, originPart) {
		variables = append(variables, fmt.Sprintf("%s%d=%s", originVariable, len(variables), part))
	}
	return variables
}

// FindOrigin returns the Origin of this process, and takes it out of the environment.
func FindOrigin() (o Origin) {
	var text []byte
	for i := 0; os.Getenv(fmt.Sprint(originVariable, i)) != ""; i++ {
		text = append(text, os.Getenv(fmt.Sprint(originVariable, i))...)
		os.Unsetenv(fmt.Sprint(originVariable, i))
	}
	if json.Unmarshal(text, &o) != nil {
		path := ownPath()
		o = Origin{Build: Build{Next: Next{Path: path}, Rules: Stamp(path)}}
	}
	o.Args = os.Args[1:]
	return o
}

// ownPath prefers the name by which the program was started, since that may be a link that is swapped later.
func ownPath() string {
	path, _ := os.Executable() // without one, every reload fails
	if called, err := exec.LookPath(os.Args[0]); err == nil {
		first, _ := os.Stat(called)
		second, _ := os.Stat(path)
		if called, err = filepath.Abs(called); err == nil && os.SameFile(first, second) {
			return called
		}
	}
	return path
}

// compileError is all that cepgen run has said.
type compileError string

func (e compileError) Error() string { return string(e) }

// build returns the program that the files now stand for, what making it said, and whether it differs from o's.
func (o Origin) build(ctx context.Context) (b Build, said string, differs bool, err error) {
	if o.Command == nil {
		b = Build{Next: o.Next, Rules: o.Rules.Renew()}
		return b, "", !maps.Equal(b.Rules, o.Rules), nil
	}
	for path := range o.Rules {
		if err := CheckRereadable(path); err != nil {
			return b, "", false, err
		}
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, o.Command[0], o.arguments()...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), BuildVariable+"=1"), &stdout, &stderr
	// Its standard input ends even if this process is killed, and it then ends the go command.
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return b, "", false, err
	}
	cmd.Cancel = lifeline.Close
	err = cmd.Run()
	said = strings.TrimSpace(stderr.String())
	switch {
	case err != nil && said != "":
		return b, "", false, compileError(said)
	case err == nil:
		err = json.Unmarshal(stdout.Bytes(), &b)
	}
	if err != nil {
		return b, "", false, fmt.Errorf("compiling: %w", err)
	}
	return b, said, b.Path != o.Path, nil
}
