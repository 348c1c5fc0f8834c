package host

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/cepgen/cepgen/runtime/decode"
)

// run is one pass of a program over its inputs.
type run struct {
	ctx     context.Context
	options *Options
	matcher Matcher
	shards  *shards // the matcher again, if it is sharded
	out     *Output
	report  *report
	newest  int64 // the latest time that the matcher has accepted
}

// execute opens the inputs and the output, runs p over them, and returns the exit status.
func execute(ctx context.Context, p *Program, o *Options, args []string, stdout, stderr io.Writer) (int, error) {
	bindings, err := bind(p, args, o.in)
	if err != nil {
		return 0, err
	}
	if isTerminal(os.Stdin) && slices.ContainsFunc(bindings, func(b binding) bool { return b.path == stdinPath }) {
		fmt.Fprintln(stderr, "cepgen: reading events from standard input; Ctrl-D ends it")
	}
	sources, err := openSources(ctx, p, bindings, o.input)
	if err != nil {
		return 0, err
	}
	defer closeSources(sources)
	for _, s := range sources {
		s.start(ctx, o.workers)
	}

	target, closeOutput := "standard output", func() error { return nil }
	if o.out != "" && o.out != stdinPath {
		file, err := createOutput(o.out, sources)
		if err != nil {
			return 0, err
		}
		defer file.Close()
		target, stdout, closeOutput = o.out, file, file.Close
	}

	report := newReport(stderr, sources)
	defer report.progress.clear()
	r := newRun(ctx, p, o, report.progress.share(stdout), report)
	if r.shards != nil {
		defer r.shards.stop()
	}
	if err := r.process(sources); err != nil {
		return 0, err
	}
	if err := cmp.Or(r.out.err, closeOutput()); err != nil {
		return 0, writeError(target, err)
	}
	return report.summarize(r.matcher.Stats(), r.out.matches, o.drain, context.Cause(ctx)), nil
}

func newRun(ctx context.Context, p *Program, o *Options, w io.Writer, report *report) *run {
	r := &run{ctx: ctx, options: o, out: &Output{writer: w}, report: report, newest: math.MinInt64}
	options := o.matcher
	options.Location = o.input.Values.Location
	options.OnLimit = report.limit
	if count := shardCount(p, o); count > 1 {
		r.shards = newShards(p, options, count, r.out)
		r.matcher = r.shards
	} else {
		r.matcher = p.NewMatcher(options, r.out)
	}
	return r
}

// process pushes all input, and writes all matches.
func (r *run) process(sources []*source) error {
	if !r.options.sort {
		r.pushMerged(sources)
	} else if err := r.pushSorted(sources); err != nil {
		return err
	}
	finish := r.matcher.Flush
	if r.options.drain && !r.stopped() && !r.report.cutShort {
		finish = r.matcher.Drain
	}
	err := finish()
	r.settle()
	return err
}

// stopped reports whether there is no point in pushing more.
func (r *run) stopped() bool { return r.out.err != nil || r.ctx.Err() != nil }

// settle writes the matches of all that was pushed. After it, no batch is referred to.
func (r *run) settle() {
	if r.shards != nil {
		r.shards.settle()
	}
	r.out.flush()
	r.report.progress.update(r.out.matches)
}

// fetch returns the next piece of s, or nil at the end. It settles first, since it may wait.
func (r *run) fetch(s *source, done *piece) *piece {
	r.settle()
	if done != nil {
		s.recycle(done)
	}
	if r.stopped() {
		return nil
	}
	p, more := s.next()
	if !more {
		return nil
	}
	r.report.account(s, p)
	return p
}

// push hands entries of one batch to the matcher. This is the event path.
func (r *run) push(s *source, b *decode.Batch, entries []decode.Entry) {
	for i := range entries {
		e := &entries[i]
		if e.Type == decode.Rejected {
			r.report.badRecord(s, e.Line, b.Cause(e))
		} else if err := r.matcher.Push(b, e); err != nil {
			r.report.refused(s, e, err, r.newest, r.options.matcher.MaxHeld)
		} else {
			r.newest = max(r.newest, e.Time)
		}
	}
}
