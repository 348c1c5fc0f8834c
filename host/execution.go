package host

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/decode"
)

// execution is one pass of a program over its inputs.
type execution struct {
	ahead runtime.Ahead

	ctx          context.Context
	options      *Options
	settings     live.Settings
	sources      []*source
	isLive       bool
	matcher      Matcher
	shards       *shards // the matcher again, if it is sharded
	out          *Output
	targets      targets
	report       *report
	status       *status       // nil if nobody can ask
	checkpointer *checkpointer // nil if no state is kept

	newest   int64 // the latest time that the matcher has accepted
	quiet    state.Quiet
	sorting  *sorting
	receipts []*receipt // of what has been pushed, and is not yet acknowledged
	pushing  struct {   // the record that the matcher is working on, if any
		source *source
		line   int
	}

	err      error // why the output and the matcher no longer agree; no checkpoint may follow
	inputErr error // why a live source gave up
	cleanups []func()
}

// Execute opens the inputs and outputs, runs p over them, and returns the exit status.
func Execute(ctx context.Context, p *Program, o *Options, args []string, stdout, stderr io.Writer) (status int, err error) {
	bindings, err := bind(p, args, o)
	if err != nil {
		return 0, err
	}
	r := &execution{ctx: ctx, options: o, out: new(Output), newest: math.MinInt64}
	defer r.close()
	for rank, b := range bindings {
		s := newSource(p, b, o)
		s.rank, r.isLive = rank, r.isLive || b.kind.isLive()
		r.sources = append(r.sources, s)
	}
	r.report = newReport(stderr, r.sources, r.isLive)
	r.cleanups = append(r.cleanups, r.report.progress.clear)
	if err := r.open(p, stdout); err != nil {
		if r.stopsCleanly() && errors.Is(err, context.Cause(ctx)) {
			return ExitOK, nil
		}
		return 0, err
	}
	defer r.survive(&err)
	if err := r.process(); err != nil {
		return 0, err
	}
	return r.finish(p)
}

// open prepares everything. Whatever can be refused is, before any output is changed.
func (r *execution) open(p *Program, stdout io.Writer) error {
	o := r.options
	if o.sort && r.isLive {
		return errors.New("--sort needs input that ends; on live input, use --lateness")
	} else if o.sort {
		r.sorting = new(sorting)
	}
	if r.isLive || o.keepsState() {
		stopCleanly(r.ctx)
	}
	r.settings = live.Settings{Security: o.Security, Identity: rand.Text(), MaxRecord: o.input.Limits.RecordSize(), Say: r.report.say}
	if err := r.newMatcher(p); err != nil {
		return err
	}
	if err := r.resume(); err != nil {
		return err
	}
	if err := r.watch(p); err != nil {
		return err
	}
	if err := r.openSources(); err != nil {
		return err
	}
	if err := r.openTargets(stdout); err != nil {
		return err
	}
	r.settle()
	r.checkpoint(false) // from here on, a restart knows the outputs for its own
	return r.err
}

func (r *execution) newMatcher(p *Program) error {
	o := r.options
	options := o.matcher
	options.Location = o.input.Values.Location
	options.OnLimit = r.report.limit
	options.OnDropped = func(query string) { r.report.say("%s has changed or is gone, so its runs were dropped", query) }
	r.out.byQuery = make([]int64, len(p.Queries))
	// A snapshot, the live clock and the figures for each query are those of one matcher.
	single := r.isLive || o.keepsState() || o.metrics != "" || o.WantsReport()
	if count := shardCount(p, o); count > 1 && !single {
		r.shards = newShards(p, options, count, r.out)
		r.matcher = r.shards
		r.cleanups = append(r.cleanups, r.shards.stop)
	} else {
		r.matcher = p.NewMatcher(options, r.out)
	}
	return r.addReporter(p, options)
}

func (r *execution) openSources() error {
	if isTerminal(os.Stdin) && slices.ContainsFunc(r.sources, func(s *source) bool { return s.path == stdinPath }) {
		r.report.print("cepgen: reading events from standard input; Ctrl-D ends it")
	}
	// A source outlasts a signal, so that it can acknowledge what the last checkpoint covers.
	ctx, cancel := context.WithCancel(context.WithoutCancel(r.ctx))
	wake := make(chan struct{}, 1)
	defer func() { r.cleanups = append(r.cleanups, cancel) }()
	for _, s := range r.sources {
		r.cleanups = append(r.cleanups, s.close)
		if r.isLive {
			s.feed = newFeed(ctx, s, wake, r.report)
		}
		if s.kind.isLive() {
			if err := s.feed.open(r.settings); err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
		} else if err := s.openFinite(r.ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *execution) close() {
	for _, cleanup := range slices.Backward(r.cleanups) {
		cleanup()
	}
}

// process pushes all input.
func (r *execution) process() error {
	for _, s := range r.sources {
		if !s.kind.isLive() {
			s.start(r.ctx, r.options.workers, !r.isLive)
		}
	}
	switch {
	case r.isLive:
		r.pushLive()
	case r.options.sort:
		return r.pushSorted()
	default:
		r.pushMerged()
	}
	return nil
}

// finish writes the last matches, the last checkpoint and the summary.
func (r *execution) finish(p *Program) (int, error) {
	end := ending{drain: r.options.drain, stop: cmp.Or(r.inputErr, context.Cause(r.ctx)), clean: r.stopsCleanly(), resumable: r.checkpointer != nil, forwards: r.options.Forwards}
	var err error
	switch whole := !r.stopped() && !r.report.cutShort; {
	case whole && end.drain:
		err = r.matcher.Drain()
	case !r.stopped() || r.checkpointer == nil: // otherwise the held events wait in the checkpoint
		err = r.matcher.Flush()
	}
	r.settle()
	stats, counts := r.figures()
	if r.err = cmp.Or(r.err, err); r.checkpointer != nil && (end.stop == nil || r.isLive) {
		r.checkpointer.summarized = true
	}
	r.checkpoint(true)
	r.acknowledge()
	if err := cmp.Or(r.err, r.targets.close()); err != nil {
		return 0, r.explainFailure(err)
	}
	if p.AtEnd != nil {
		r.report.progress.clear()
		p.AtEnd()
	}
	status := r.report.summarize(stats, counts, end)
	return status, errors.Join(r.inputErr, r.writeReport(stats, counts, end))
}

// stopsCleanly reports whether a signal is an ordinary way for this execution to end.
func (r *execution) stopsCleanly() bool { return r.isLive || r.checkpointer != nil }

// figures returns what the summary tells: all since the last summary of an execution that came to its end.
func (r *execution) figures() (runtime.Stats, state.Counts) {
	stats, counts := r.matcher.Stats(), r.report.counts
	counts.Matches += r.out.matches
	counts.Losses += r.report.losses.Load()
	if r.checkpointer != nil {
		told := r.checkpointer.last.Summarized
		stats.Events -= told.Events
		stats.Keyless -= told.Keyless
		stats.Suppressed -= told.Suppressed
		stats.Evicted -= told.Evicted
	}
	return stats, counts
}

// stopped reports whether there is no point in pushing more.
func (r *execution) stopped() bool { return r.failed() || r.ctx.Err() != nil }

func (r *execution) failed() bool { return r.err != nil || r.inputErr != nil }

// settle writes the matches of all that was pushed.
func (r *execution) settle() {
	if r.shards != nil {
		r.shards.settle()
	}
	if settler, ok := r.matcher.(Settler); ok && r.err == nil {
		r.err = settler.Settle()
	}
	r.out.flush()
	r.err = cmp.Or(r.err, r.targets.flush(r.out.err))
	r.report.progress.update(r.out.matches)
	if r.status != nil {
		r.status.publish(r)
	}
}

// rest is a pause between pushes, in which the execution can wait, or be cut off.
func (r *execution) rest(mayWait bool) {
	r.settle()
	if r.checkpointer == nil {
		r.acknowledge()
	} else if r.checkpointer.due(len(r.receipts) > 0, mayWait && r.options.Eager) {
		r.checkpoint(false)
		r.acknowledge()
	}
}

func (r *execution) acknowledge() {
	for _, receipt := range r.receipts {
		if r.err == nil {
			receipt.done(receipt.Tally)
		}
	}
	r.receipts = r.receipts[:0]
}

// fetch waits for the next chunk of an input that has an end, and reports whether there is one.
func (r *execution) fetch(s *source) bool {
	if r.stopped() {
		return false
	}
	p, more := r.await(s)
	if !more {
		s.ended = !r.stopped()
		return false
	}
	s.take(p)
	r.report.account(s, p)
	return true
}

// release ends the chunk of s, if it has one, all of which has been pushed.
func (r *execution) release(s *source) {
	p := s.chunk
	if p == nil {
		return
	}
	if r.shards != nil {
		r.shards.settle() // they refer to its batch until then
	}
	if p.receipt != nil {
		if p.receipt.PassedOver += p.batch.PassedOver; p.closes {
			r.receipts = append(r.receipts, p.receipt)
		}
	}
	r.report.passOver(s, s.pass())
	r.checkpointer.touch()
	if p.large {
		<-s.feed.large
	} else {
		s.spare.give(p)
	}
}

// pushNext pushes the next entries of s.
func (r *execution) pushNext(s *source, count int) {
	for count > 0 {
		some := min(count, fetchEntries(r.matcher, &r.ahead, &s.chunk.batch, s.rest))
		r.push(s, s.chunk, s.rest[:some])
		s.rest, count = s.rest[some:], count-some
	}
}

// push hands entries of one chunk to the matcher. This is the event path.
func (r *execution) push(s *source, p *chunk, entries []decode.Entry) {
	b := &p.batch
	r.pushing.source = s
	for i := range entries {
		e := &entries[i]
		if r.pushing.line = e.Line; e.Type == decode.Rejected {
			r.reject(s, p, e, rejection{kind: badRecord, cause: b.Cause(e)})
		} else if err := r.matcher.Push(b, e); err != nil {
			r.reject(s, p, e, r.refusal(e, err))
		} else {
			r.newest = max(r.newest, e.Time)
		}
	}
	r.pushing.source = nil
	r.checkpointer.touch()
}
