package host

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/cepgen/cepgen/host/checkpoint"
	"github.com/cepgen/cepgen/host/clock"
	"github.com/cepgen/cepgen/host/console"
	"github.com/cepgen/cepgen/host/hold"
	"github.com/cepgen/cepgen/host/lane"
	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/match"
	"github.com/cepgen/cepgen/host/merge"
	"github.com/cepgen/cepgen/host/reject"
	"github.com/cepgen/cepgen/host/sink"
	"github.com/cepgen/cepgen/host/source"
	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/host/summary"
	"github.com/cepgen/cepgen/runtime"
)

// Relay is another last stage for a pipeline, in place of the program's own matcher.
type Relay struct {
	NewStage func(out *Output) match.Stage
	// Store, if set, keeps the checkpoints, in place of the file of --state.
	Store *checkpoint.Store
}

// assemble makes the stages, and opens none.
func assemble(p *Program, o *Options, relay *Relay, bindings []source.Binding, stderr io.Writer) *pipeline {
	r := &pipeline{program: p, options: o, console: console.New(stderr), identity: rand.Text(), changes: newChanges()}
	var holder hold.Opener
	if o.Process != nil {
		if r.console = o.Process.Console; o.obstacle(p) == nil {
			holder = o.Process.Sources()
		}
	}
	r.cleanups = append(r.cleanups, r.console.Clear)
	durable := o.state != "" || relay != nil && relay.Store != nil
	lanes := lane.NewSet(bindings, lane.Config{
		NewDecoder: p.NewDecoder, Text: o.input, Workers: o.workers, KeepsText: o.rejects != "",
		Alone:      !durable && relay == nil,
		KeepsPlace: durable || holder != nil, Holder: holder, Hurry: r.hurry,
		Durable: durable, AwaitsEnd: durable && !o.drain, LeaveOut: o.isOwnFile, Say: r.console.Say,
	})
	pace := &clock.Clock{Settings: o.clock}
	if pace.Lateness = o.matcher.Lateness; relay == nil && !o.fixedLateness && !pace.FixedIdle && sendersMeetOthers(bindings) {
		pace.Lateness = clock.LeastAllowance
	}
	rejects := &reject.Log{Console: r.console, Clock: pace, Live: lanes.Live}
	driver := &match.Driver{Rejects: rejects, MaxHeld: o.matcher.MaxHeld, Newest: clock.NoTime}
	r.merge = &merge.Merge{Pipeline: r, Lanes: lanes, Clock: pace, Driver: driver}
	r.targets = &sink.Targets{Output: Output{Keyed: o.WantsKeys(), ByQuery: make([]int64, len(p.Queries))}, Config: sink.Config{
		Out: o.out, Rejects: o.rejects, Report: o.report, State: o.state, Live: lanes.Live, Durable: durable, SetAside: rejects.Match, Console: r.console,
		IsInput: func(path string) bool {
			return slices.ContainsFunc(bindings, func(b source.Binding) bool { return b.Reads(path) })
		},
	}}
	r.ledger = &summary.Ledger{Console: r.console, Lanes: lanes, Driver: driver, Output: &r.targets.Output}
	r.ledger.Sigma = summary.Sigma{Sources: r.program.LogSources, Refused: r.program.Refused}
	driver.Seen = make([]bool, r.ledger.Sigma.Types())
	if o.metrics != "" || lanes.Live {
		r.status = summary.NewStatus(p.Queries, r.ledger, pace)
	}
	return r
}

// sendersMeetOthers reports whether senders that wait for an answer are merged with live input that does
// not. They cannot be kept waiting for it, so the matcher has to put the two in order.
func sendersMeetOthers(bindings []source.Binding) bool {
	return slices.ContainsFunc(bindings, source.Binding.Answers) &&
		slices.ContainsFunc(bindings, func(b source.Binding) bool { return b.Kind.IsLive() && !b.Answers() })
}

// open prepares everything. Whatever can be refused is, before any output is changed.
func (r *pipeline) open(ctx context.Context, relay *Relay, stdout io.Writer) error {
	o, lanes := r.options, r.merge.Lanes
	if o.sort && lanes.Live {
		return errors.New("--sort needs input that ends; on live input, use --lateness")
	} else if o.sort {
		r.merge.Sort = &merge.Sort{MaxHeld: o.matcher.MaxHeld}
	}
	if r.stopsCleanly() {
		stopCleanly(ctx)
	}
	if err := r.makeStage(relay); err != nil {
		return err
	}
	if err := r.restore(relay); err != nil {
		return err
	}
	settings := live.Settings{Security: o.Security, Identity: r.identity, Durable: r.targets.Durable, MaxRecord: o.input.Limits.RecordSize(), Say: r.console.Say}
	settings.Status = live.Status{Metrics: r.Metrics, Health: r.Problems}
	if err := r.serveStatus(settings.Status); err != nil {
		return fmt.Errorf("--metrics: %w", err)
	}
	if !r.isSuccessor() && console.IsTerminal(os.Stdin) && slices.ContainsFunc(lanes.Lanes, func(l *lane.Lane) bool { return l.Path == source.Stdin }) {
		r.console.Print("cepgen: reading events from standard input; Ctrl-D ends it")
	}
	r.cleanups = append(r.cleanups, lanes.Close, r.targets.Close)
	// Opening may wait for a silent pipe, and the rules may change meanwhile.
	early := !r.isSuccessor() && !r.targets.Durable || r.isSuccessor() && relay != nil && o.Process.Handover() == nil
	if early {
		r.attach(ctx)
	}
	if err := lanes.Open(ctx, settings); err != nil {
		return err
	}
	if r.isSuccessor() {
		if err := o.Process.TakeOver(); err != nil {
			return err
		}
	}
	if err := r.targets.Open(ctx, stdout, settings); err != nil {
		return err
	}
	if r.targets.Rejected != nil {
		r.merge.Driver.Rejects.File = r.targets.Rejected
	}
	r.settle()
	r.checkpoint(checkpoint.Running) // from here on, a restart knows the outputs for its own
	if !early && r.err == nil {
		r.attach(ctx)
	}
	return r.err
}

func (r *pipeline) makeStage(relay *Relay) error {
	p, driver, out := r.program, r.merge.Driver, &r.targets.Output
	options := r.options.matcher
	options.Location, options.Lateness, options.OnLimit = r.options.input.Values.Location, r.merge.Clock.Lateness, r.ledger.Limit
	options.OnDropped = func(query string) { r.console.Say("%s has changed or is gone, so its runs were dropped", query) }
	options.CarryOver = options.CarryOver || r.carriesOver()
	switch {
	case relay != nil:
		driver.Stage = relay.NewStage(out)
	case r.options.WantsReport():
		return r.makeReporting(options)
	default:
		m := p.NewMatcher(options, out)
		if driver.Stage = m; r.canShard() && match.HasShardKey(m) {
			shards := match.NewShards(r.options.workers, m, func(out *Output) Matcher { return p.NewMatcher(options, out) }, out)
			driver.Stage, r.cleanups = shards, append(r.cleanups, shards.Stop)
		}
	}
	return nil
}

// canShard reports whether each worker can have a matcher. A snapshot, the live clock and the figures
// for each query are those of one. Each would also reorder events, and count toward limits, by itself.
func (r *pipeline) canShard() bool {
	p, o, m := r.program, r.options, &r.options.matcher
	return p.ShardFrom > 0 && o.workers >= p.ShardFrom && !r.stopsCleanly() && o.metrics == "" && !r.isSuccessor() &&
		m.Lateness == 0 && m.MaxRuns == runtime.DefaultMaxRuns && m.MaxHeld == runtime.DefaultMaxHeld
}

// makeReporting sets a Reporter beside the matcher.
func (r *pipeline) makeReporting(options runtime.Options) error {
	switch o := r.options; {
	case r.targets.Durable:
		return errors.New("--report does not go with --state: a checkpoint lacks the events that the report shows")
	case o.report == source.Stdin:
		return errors.New("--report takes a file, since standard output is for the matches")
	case source.SamePath(o.report, o.out) || source.SamePath(o.report, o.rejects):
		return fmt.Errorf("--report would overwrite the output %s", o.report)
	case r.program.NewReporter == nil:
		return errors.New("--report does not go with this kind of program")
	}
	w := &match.Reporting{Matcher: r.program.NewMatcher(options, &r.targets.Output)}
	options.OnLimit = nil
	w.Reporter = r.program.NewReporter(options)
	r.merge.Driver.Stage, r.console.Echo = w, w.Note
	r.merge.Driver.Rejects.Page = func(place, cause string) bool { return w.Reporter.Rejected(match.Reject{Place: place, Cause: cause}) }
	return match.SetParams(w.Reporter, r.options.params)
}

// restore restores the stages from the pipeline that this one succeeds, or else from the store of checkpoints.
func (r *pipeline) restore(relay *Relay) error {
	if r.isSuccessor() {
		if h := r.options.Process.Handover(); h != nil {
			return r.succeed(h, relay)
		}
	}
	return r.resume(relay)
}

func (r *pipeline) resume(relay *Relay) error {
	if err := r.claimStore(relay); err != nil || r.checkpointer == nil {
		return err
	}
	err := r.checkpointer.Resume()
	r.identity = r.checkpointer.Identity
	return err
}

func (r *pipeline) claimStore(relay *Relay) (err error) {
	if !r.targets.Durable {
		return nil
	}
	store := cmp.Or(relay, new(Relay)).Store
	if store == nil {
		if store, err = r.openStateFile(); err != nil {
			return err
		}
	}
	r.checkpointer = r.newCheckpointer(*store)
	return nil
}

func (r *pipeline) newCheckpointer(store checkpoint.Store) *checkpoint.Checkpointer {
	return &checkpoint.Checkpointer{Store: store, Merge: r.merge, Targets: r.targets, Ledger: r.ledger, Identity: r.identity}
}

func (r *pipeline) openStateFile() (*checkpoint.Store, error) {
	if _, ok := r.merge.Driver.Stage.(match.Snapshotter); !ok {
		return nil, errors.New("--state does not go with a report or a trace of the run")
	}
	for _, l := range r.merge.Lanes.Lanes {
		if l.Kind == source.Pipe {
			return nil, fmt.Errorf("--state: %s cannot be read a second time; name a file, or add --live if it brings only new events after a restart", l.Name)
		}
	}
	name := "the state file " + r.options.state
	file := state.At(r.options.state)
	if !r.targets.Continues { // or else it has inherited the lock
		lock, err := file.Lock()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if r.options.Process == nil || !r.options.Process.Keep(lock) {
			r.cleanups = append(r.cleanups, func() { lock.Close() })
		}
	}
	return &checkpoint.Store{Store: file, Name: name, Every: r.options.checkpointEvery}, nil
}

func (r *pipeline) serveStatus(status live.Status) error {
	o := r.options
	if o.metrics == "" {
		return nil
	} else if o.Process != nil {
		return o.Process.ServeStatus(o.metrics, o.Security)
	}
	stop, err := live.OpenStatus(o.metrics, o.Security, status, r.console.Say)
	if err == nil {
		r.cleanups = append(r.cleanups, stop)
	}
	return err
}
