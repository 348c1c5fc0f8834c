package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/cepgen/cepgen/host/checkpoint"
	"github.com/cepgen/cepgen/host/console"
	"github.com/cepgen/cepgen/host/match"
	"github.com/cepgen/cepgen/host/merge"
	"github.com/cepgen/cepgen/host/sink"
	"github.com/cepgen/cepgen/host/summary"
)

// pipeline is one pass of a program over its inputs. The merge drives it, and between events has it
// write matches and checkpoints.
type pipeline struct {
	program *Program
	options *Options
	console *console.Console

	merge        *merge.Merge
	targets      *sink.Targets
	ledger       *summary.Ledger
	status       *summary.Status          // nil if nobody can ask
	checkpointer *checkpoint.Checkpointer // nil if no state is kept
	identity     string                   // random, and the same for as long as the state is
	changes

	err      error // why the output and the matcher no longer agree; no checkpoint may follow
	sendErr  error // why a network sink takes no more; its matches can wait in a checkpoint
	cleanups []func()
}

// Execute opens the inputs and outputs, runs p over them, and returns the exit status. Relay may be nil.
// The error is reload.ErrReplaced if other rules go on from where it has stopped.
func Execute(ctx context.Context, p *Program, o *Options, relay *Relay, args []string, stdout, stderr io.Writer) (status int, err error) {
	bindings, err := o.Bindings(p, args)
	if err != nil {
		return 0, err
	}
	r := assemble(p, o, relay, bindings, stderr)
	end := sync.OnceFunc(func() { close(r.ending) })
	defer func() {
		end()
		for _, cleanup := range slices.Backward(r.cleanups) {
			cleanup()
		}
	}()
	if err := r.open(ctx, relay, stdout); err != nil {
		if r.stopsCleanly() && errors.Is(err, context.Cause(ctx)) {
			return ExitOK, nil
		}
		return 0, err
	}
	defer r.survive(&err)
	if err := r.merge.Run(ctx); err != nil {
		return 0, err
	}
	if end(); r.replaced {
		return 0, r.retire()
	}
	return r.finish(context.Cause(ctx))
}

// stopsCleanly reports whether a signal is an ordinary way for this run to end.
func (r *pipeline) stopsCleanly() bool { return r.merge.Lanes.Live || r.targets.Durable }

// Failed is merge.Pipeline's, as are Patience and Rest.
func (r *pipeline) Failed() bool { return r.err != nil || r.sendErr != nil || r.replaced }

func (r *pipeline) Patience(longest time.Duration) time.Duration {
	if r.replaced {
		return 0
	} else if r.checkpointer != nil && r.merge.Lanes.Awaited() {
		return min(r.checkpointer.Written.Took, longest)
	}
	return longest
}

func (r *pipeline) Rest(idle bool) {
	if r.replaced {
		return
	}
	defer r.doTask()
	r.settle()
	var took time.Duration
	if r.checkpointer != nil {
		took = r.checkpointer.Written.Took
	}
	if r.targets.SendDue(took, idle) {
		r.send()
	}
	if r.checkpointer == nil {
		r.acknowledge()
	} else if r.checkpointer.Due(r.merge.Lanes.Awaited(), idle) {
		r.checkpoint(checkpoint.Running)
		r.acknowledge()
	}
	if r.err == nil {
		var rotated bool
		if rotated, r.err = r.targets.FollowRotation(); rotated {
			r.checkpoint(checkpoint.Running)
		}
	}
}

// settle writes the matches of all that was pushed, or queues them for a network sink.
func (r *pipeline) settle() {
	if r.err == nil {
		r.err = r.merge.Driver.Settle()
	}
	r.err = cmp.Or(r.err, r.targets.Flush())
	r.console.Progress(r.ledger.Progress)
	if r.status != nil {
		var written summary.Checkpoints
		if r.checkpointer != nil {
			written = r.checkpointer.Written
		}
		r.status.Publish(written)
	}
}

// send delivers the matches that are queued for a network sink, while the inputs wait. However long
// that takes, checkpoints go on.
func (r *pipeline) send() {
	for more := true; more && !r.Failed() && r.targets.Unsent() > 0; {
		if r.targets.AwaitsCheckpoint() {
			if r.checkpoint(checkpoint.Running); r.targets.AwaitsCheckpoint() {
				return // none could be written
			}
			r.acknowledge()
		}
		more, r.sendErr = r.targets.Send()
		more, r.merge.Driver.Changed = more || r.targets.AwaitsCheckpoint(), true
		if r.settle(); r.checkpointer != nil && r.checkpointer.Due(false, false) {
			r.checkpoint(checkpoint.Running)
		}
	}
}

func (r *pipeline) checkpoint(moment checkpoint.Moment) {
	if r.checkpointer != nil && r.err == nil {
		r.err = r.checkpointer.Write(moment)
	}
}

// acknowledge answers the senders whose matches are all written, or else in the checkpoint that has just been.
func (r *pipeline) acknowledge() {
	if r.err == nil && (r.checkpointer != nil || r.targets.Unsent() == 0) {
		r.merge.Lanes.Acknowledge()
	}
}

// finish writes the last matches, the last checkpoint and the summary.
func (r *pipeline) finish(signal error) (int, error) {
	m := r.merge
	end := summary.Ending{Drain: r.options.drain, Stop: cmp.Or(m.Err, signal), Clean: r.stopsCleanly(), Resumable: r.checkpointer != nil}
	var err error
	switch stopped := end.Stop != nil || r.Failed(); {
	case !stopped && !m.Lanes.CutShort && end.Drain:
		err = m.Driver.Stage.Drain()
	case !stopped || !end.Resumable: // otherwise the held events wait in the checkpoint
		err = m.Driver.Stage.Flush()
	}
	r.settle()
	r.send()
	if end.Unsent = r.targets.Unsent(); end.Unsent > 0 && !end.Resumable {
		r.sendErr = cmp.Or(r.sendErr, fmt.Errorf("the output had not taken %s in time", console.Count(int64(end.Unsent), "match", "matches")))
	}
	figures, moment := r.ledger.Figures(), checkpoint.Closing
	if r.err = cmp.Or(r.err, err); r.sendErr == nil && (end.Stop == nil || m.Lanes.Live) {
		moment = checkpoint.Summarized
	}
	r.checkpoint(moment)
	r.acknowledge()
	if err := cmp.Or(r.err, r.sendErr, r.targets.Finish()); err != nil {
		return 0, r.explainFailure(err)
	}
	if r.program.AtEnd != nil {
		r.console.Clear()
		r.program.AtEnd()
	}
	status := ExitPartial
	if r.ledger.Summarize(figures, end) {
		status = ExitOK
	}
	return status, errors.Join(m.Err, r.writeReport(figures, end))
}

// explainFailure says what a failed write means for the matches.
func (r *pipeline) explainFailure(err error) error {
	if r.checkpointer == nil {
		return fmt.Errorf("stopped, with matches lost: %w", err)
	}
	return fmt.Errorf("stopped: %w. The last checkpoint is good, and the same command resumes from it", err)
}

// writeReport writes the page of --report, after the summary.
func (r *pipeline) writeReport(f summary.Figures, end summary.Ending) error {
	reporting, wanted := r.merge.Driver.Stage.(*match.Reporting)
	if !wanted {
		return nil
	}
	lanes := r.merge.Lanes
	o := &match.Outcome{Counts: f.Counts, Stats: f.Stats, Partial: lanes.CutShort || f.Counts.Losses > 0 || r.merge.Err != nil || end.Stop != nil && !end.Clean}
	for _, l := range lanes.Lanes {
		o.Inputs = append(o.Inputs, l.Name)
	}
	if err := r.targets.WriteReport(func(w io.Writer) error { return reporting.Write(w, o) }); err != nil {
		return fmt.Errorf("--report: %w", err)
	}
	return nil
}

// survive turns a panic into the run's error, after writing the matches that came before it. No
// checkpoint follows, since the matcher stopped halfway through an event.
func (r *pipeline) survive(err *error) {
	value := recover()
	if value == nil {
		return
	}
	stack, failure := r.merge.Driver.Panicked(value)
	r.console.Print("%s", stack)
	lost := r.targets.Flush()
	for more := true; more && lost == nil && r.targets.Unsent() > 0; {
		more, lost = r.targets.Send()
	}
	if lost != nil {
		failure = fmt.Errorf("%w; %w", failure, lost)
	}
	if *err = failure; r.checkpointer != nil {
		*err = fmt.Errorf("%w. The last checkpoint is good, and a mended program resumes from it", failure)
	}
}
