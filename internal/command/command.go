// Package command is what the commands cepgen and cepgen-build share: reading rules, generating a Go
// file, and the exit status. cepgen-build is a tool of users' modules, where each module that this
// package imports becomes a line of go.mod. So it imports no network code, and not cobra.
package command

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
)

// Status ends a command that has already said why.
type Status int

// These are host's ExitPartial and ExitFailed, whose package is too heavy to import here.
const (
	Partial Status = 1
	Failed  Status = 2
)

func (s Status) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Exit returns the exit status for what a command returned, and prints an error that is yet to be told.
func Exit(err error, stderr io.Writer) int {
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[Status](err); ok {
		return int(status)
	}
	fmt.Fprintf(stderr, "cepgen: %v\n", err)
	return int(Failed)
}

// UsageError points from a mistake on the command line to the help of the command that name runs.
func UsageError(name string, err error) error {
	return fmt.Errorf("%w\nRun '%s --help' for usage", err, name)
}

// Version names cepgen's version, Go's, and the platform.
func Version() string {
	module := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		module = info.Main.Version
	}
	return fmt.Sprintf("%s %s %s/%s", module, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
