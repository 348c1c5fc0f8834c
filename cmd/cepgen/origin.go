package main

// A program that run has started changes its rules by giving the same command again, as a builder. See package reload.

import (
	"context"
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/cepgen/cepgen/host/cluster"
	"github.com/cepgen/cepgen/host/reload"
)

// reloadsKey is in the context of a command to which SIGHUP means a reload.
type reloadsKey struct{}

// origin is what run knows of its files before it reads them.
type origin struct {
	rules, sets reload.Stamps
	asked       atomic.Bool // for a reload
}

// buildsOnly reports whether a running program has given this command.
func buildsOnly() bool { return os.Getenv(reload.BuildVariable) != "" }

func newOrigin(cmd *cobra.Command, options *cluster.Flags, rules []string) *origin {
	o, hangups := new(origin), make(chan os.Signal, 1)
	if options.Workers > 0 {
		return o
	}
	signal.Notify(hangups, syscall.SIGHUP)
	ctx, cancel := context.WithCancel(context.WithValue(cmd.Context(), reloadsKey{}, true))
	cmd.SetContext(ctx)
	go func() {
		if buildsOnly() {
			_, _ = io.Copy(io.Discard, os.Stdin) // however it ends, nobody waits any more
			cancel()
			return
		}
		<-hangups
		o.asked.Store(true)
		options.Host.MarkChanging(true)
	}()
	o.rules, o.sets = reload.Stamp(rules...), reload.Stamp(options.Host.SetFiles()...)
	return o
}

// start becomes the program, or only says which it is. The inlined sets count as rules.
func (o *origin) start(cmd *cobra.Command, program reload.Next, r *rules, inlined []string) error {
	b := reload.Build{Next: program, Rules: o.rules, Refused: map[[2]string]string{}}
	for _, refusal := range r.Refusals {
		b.Refused[[2]string{refusal.File, refusal.Title}] = refusal.String()
	}
	for _, path := range inlined {
		b.Rules[path] = o.sets[path]
	}
	if r.Program != nil {
		for _, s := range r.Program.Sets {
			if s.File != "" {
				b.Sets = append(b.Sets, s.File)
			}
		}
	}
	if buildsOnly() {
		return b.Print(cmd.OutOrStdout())
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	signal.Ignore(syscall.SIGHUP) // which lasts until the program is ready for one
	from := reload.Origin{Build: b, Command: append([]string{self}, os.Args[1:]...), Asked: o.asked.Load()}
	return becomeProgram(program.Path, program.Args, from.Environ()...)
}
