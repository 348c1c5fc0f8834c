// Package host is what a generated program runs in. It reads the flags, and joins these stages, each
// of which is a package:
//
//	source -> lane -> merge, by the clock -> match -> sink
//	           \_____________ checkpoint _____________/
//
// Package source says what to read, and package live is the contract of the protocols that bring it and
// take matches away. Packages reject and summary account for all that happens.
package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	_ "time/tzdata" // --timezone must work on a machine that has no zone files

	"github.com/spf13/pflag"
)

// The exit statuses of a program.
const (
	ExitOK      = 0
	ExitPartial = 1 // some input was bad or late, or a limit ended runs; the rest was processed
	ExitFailed  = 2 // nothing ran, or the matches could not be written
)

// Main runs p as the whole process, and exits.
func Main(p *Program) {
	// Left alone, a closed standard output would end the process without a word.
	signal.Ignore(syscall.SIGPIPE)
	ctx := StopContext()
	status := Run(ctx, p, os.Args[1:], os.Stdout, os.Stderr)
	if stop, ok := errors.AsType[*stopSignal](context.Cause(ctx)); ok && !endsCleanly(ctx) {
		stop.raise()
	}
	os.Exit(status)
}

// Run runs p with a command line, and returns the exit status. When ctx ends, it stops reading and
// finishes as at the end of its input, but closes no window.
func Run(ctx context.Context, p *Program, args []string, stdout, stderr io.Writer) int {
	var options Options
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	options.Register(flags)
	switch err := flags.Parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		fmt.Fprintf(stdout, usage, filepath.Base(os.Args[0]), flags.FlagUsages())
		return ExitOK
	case err != nil:
		fmt.Fprintf(stderr, "cepgen: %v\nRun with --help for usage.\n", err)
		return ExitFailed
	}
	err := options.ReadSets(p, stderr)
	if err == nil {
		p, err = p.withParams(options.params)
	}
	if err != nil {
		fmt.Fprintf(stderr, "cepgen: %v\n", err)
		return ExitFailed
	}
	status, err := Execute(ctx, p, &options, nil, flags.Args(), stdout, stderr)
	if err != nil {
		fmt.Fprintf(stderr, "cepgen: %v\n", err)
		return ExitFailed
	}
	return status
}

const usage = `Matches its built-in queries against the inputs, and prints each match on one line.
With no input, or -, it reads standard input. Several inputs are merged by time.
An input may also be a folder, a quoted glob, or an http, https, mqtt, mqtts, nats or tls address.

Usage:
  %s [INPUT...] [flags]

Flags:
%s`
