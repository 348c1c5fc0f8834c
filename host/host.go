// Package host is what a generated program runs in. It reads the flags, and joins these stages, each
// of which is a package:
//
//	source -> lane -> merge, by the clock -> match -> sink
//	           \_____________ checkpoint _____________/
//
// Package source says what to read, and package live is the contract of the protocols that bring it and
// take matches away. Packages reject and summary account for all that happens. Package reload changes the
// rules, while package hold keeps the sources that could not be opened again.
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

	"github.com/cepgen/cepgen/host/reload"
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
	process := reload.Join(os.Stderr)
	ctx := StopContext()
	options := &Options{Process: process}
	if process.IsFirst() {
		hangups := make(chan os.Signal, 1)
		signal.Notify(hangups, syscall.SIGHUP) // under nohup too, since it ends nothing
		options.reloader = &reload.Reloader{Process: process, Origin: reload.FindOrigin(), Hangups: hangups, Mark: options.MarkChanging}
	}
	status := process.Wait(options.run(process.Context(ctx), p, os.Args[1:], os.Stdout, os.Stderr))
	if stop, ok := errors.AsType[*stopSignal](context.Cause(ctx)); ok && !endsCleanly(ctx) {
		stop.raise()
	}
	os.Exit(status)
}

// Run runs p with a command line, and returns the exit status. When ctx ends, it stops reading and
// finishes as at the end of its input, but closes no window. Its rules never change.
func Run(ctx context.Context, p *Program, args []string, stdout, stderr io.Writer) int {
	return new(Options).run(ctx, p, args, stdout, stderr)
}

func (o *Options) run(ctx context.Context, p *Program, args []string, stdout, stderr io.Writer) int {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	o.Register(flags)
	switch err := flags.Parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		fmt.Fprintf(stdout, usage, filepath.Base(os.Args[0]), flags.FlagUsages())
		return ExitOK
	case err != nil:
		fmt.Fprintf(stderr, "cepgen: %v\nRun with --help for usage.\n", err)
		return ExitFailed
	}
	if o.reloader != nil {
		o.reloader.Watch = o.watch
		o.reloader.Listen()
	}
	var status int
	err := o.ReadSets(p, stderr)
	if err == nil {
		p, err = p.withParams(o.params)
	}
	if err == nil {
		status, err = Execute(ctx, p, o, nil, flags.Args(), stdout, stderr)
	}
	if err == nil || errors.Is(err, reload.ErrReplaced) {
		return status
	}
	if o.reloader != nil {
		o.reloader.StartAgain(ctx, err)
	}
	if o.Process == nil || !o.Process.Refuse(err) {
		fmt.Fprintf(stderr, "cepgen: %v\n", err)
	}
	return ExitFailed
}

const usage = `Matches its built-in queries against the inputs, and prints each match on one line.
With no input, or -, it reads standard input. Several inputs are merged by time.
An input may also be a folder, a quoted glob, or an http, https, kafka, kafkas, mqtt, mqtts, nats or tls address.

Usage:
  %s [INPUT...] [flags]

Flags:
%s`
