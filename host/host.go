// Package host is what a generated program runs in: its flags, its inputs and their merging, its
// output, and its report on standard error.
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
	"time"
	_ "time/tzdata" // --timezone must work on a machine that has no zone files

	"github.com/spf13/pflag"

	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/decode"
)

// The exit statuses of a program.
const (
	ExitOK      = 0
	ExitPartial = 1 // some input was bad or late, or a limit ended runs; the rest was processed
	ExitFailed  = 2 // nothing ran, or the matches could not be written
)

// Program is the generated part of a program.
type Program struct {
	Inputs  []Input
	Queries []string // those that print their matches
	// NewDecoder returns a decoder for the named input, or for the EVENT declarations if the name
	// is empty. It returns nil if the program reads no such input.
	NewDecoder func(input string) *decode.Decoder
	// NewMatcher returns a matcher whose handlers print to out.
	NewMatcher func(o runtime.Options, out *Output) Matcher
	// ShardKey hashes an event's key. It is nil unless events with different hashes can go to
	// different matchers, and every match is reported by the Push of its last event.
	ShardKey func(b *decode.Batch, e *decode.Entry) uint64
	// ShardFrom is the least number of workers at which sharding pays.
	ShardFrom int
	// NewReporter serves --report. It is nil in a program that was built without it.
	NewReporter func(runtime.Options) Reporter
	// AtEnd, if set, is called after the last match and before the summary.
	AtEnd func()
}

// Input is an input that an `in` statement declares.
type Input struct {
	Name    string // without its $
	Address string
	File    string // the query file that declares it
}

// Matcher is a generated matcher, as the host drives it.
type Matcher interface {
	Push(b *decode.Batch, e *decode.Entry) error
	AdvanceTo(t time.Time) error
	Flush() error
	Drain() error
	Stats() runtime.Stats
}

// Snapshotter is a Matcher that has state to put in a checkpoint.
type Snapshotter interface {
	Snapshot(w io.Writer) error
	Restore(r io.Reader) error
}

// Scheduler is a Matcher that knows when time matters to it. While live input is quiet, any other is
// advanced at every tick.
type Scheduler interface {
	// NextDue returns the earliest time, up to limit, to which advancing would do something.
	NextDue(limit int64) (int64, bool)
}

// Settler is a Matcher that has work of its own to finish before the execution waits or writes a checkpoint.
type Settler interface{ Settle() error }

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
	p, err := p.withParams(options.params)
	if err != nil {
		fmt.Fprintf(stderr, "cepgen: %v\n", err)
		return ExitFailed
	}
	status, err := Execute(ctx, p, &options, flags.Args(), stdout, stderr)
	if err != nil {
		fmt.Fprintf(stderr, "cepgen: %v\n", err)
		return ExitFailed
	}
	return status
}

const usage = `Matches its built-in queries against the inputs, and prints each match on one line.
With no input, or -, it reads standard input. Several inputs are merged by time.
An input may also be an http, https, mqtt, mqtts, nats or tls address.

Usage:
  %s [INPUT...] [flags]

Flags:
%s`
