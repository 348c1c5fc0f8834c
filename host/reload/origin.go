package reload

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/gob"
	"fmt"
	"io"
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
	// buildGC saves both compilers a quarter of their time on a large rule set, unless the user has set it.
	buildGC = "GOGC=250"
)

// Build is what cepgen run has made of the rules.
type Build struct {
	Next
	Rules Stamps   // of the files that went into it
	Sets  []string // the files that it reads at its start
	// Refused says why some Sigma rules were left out, by their files and titles.
	Refused map[[2]string]string
}

// Print is for the command that has made b. Unlike JSON, gob keeps a name that is not UTF-8.
func (b Build) Print(w io.Writer) error { return gob.NewEncoder(w).Encode(b) }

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
	var data bytes.Buffer
	o.Args = nil                        // it has them
	_ = gob.NewEncoder(&data).Encode(o) // texts and numbers never fail
	for part := range slices.Chunk(base64.StdEncoding.AppendEncode(nil, data.Bytes()), originPart) {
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
	if gob.NewDecoder(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(text))).Decode(&o) != nil {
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

// compileError is what cepgen run has said of the rules.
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
	cmd.Env, cmd.Stdout, cmd.Stderr = slices.Concat([]string{buildGC}, os.Environ(), []string{BuildVariable + "=1"}), &stdout, &stderr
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
		err = gob.NewDecoder(&stdout).Decode(&b)
	}
	if err != nil {
		return b, "", false, fmt.Errorf("compiling: %w", err)
	}
	return b, said, b.Path != o.Path, o.checkRefusals(b)
}

// checkRefusals keeps a slip in a Sigma rule from taking that rule out of force. A start would go on without it.
func (o Origin) checkRefusals(b Build) error {
	var causes []string
	for rule, cause := range b.Refused {
		if _, known := o.Refused[rule]; !known {
			causes = append(causes, cause)
		}
	}
	if slices.Sort(causes); causes != nil {
		return compileError(strings.Join(causes, "\n"))
	}
	return nil
}
