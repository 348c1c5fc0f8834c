package host

// This is a pipeline's part in a change of rules, as the one in force and as the successor. See package reload.

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/cepgen/cepgen/host/checkpoint"
	"github.com/cepgen/cepgen/host/lane"
	"github.com/cepgen/cepgen/host/reject"
	"github.com/cepgen/cepgen/host/reload"
	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/host/summary"
	"github.com/cepgen/cepgen/runtime/metrics"
)

// changes is how other goroutines reach the main loop.
type changes struct {
	tasks   chan func()   // to be done between two records
	resumed chan bool     // ends a pause, and says whether the pipeline is replaced
	ending  chan struct{} // closed once no more tasks are taken
	hurry   chan struct{} // closed at the first task, which must not wait for a silent pipe
	hurried func()
	waiting *atomic.Int32 // tasks

	replaced bool
}

func newChanges() changes {
	c := changes{tasks: make(chan func()), resumed: make(chan bool, 1), ending: make(chan struct{}), hurry: make(chan struct{}), waiting: new(atomic.Int32)}
	c.hurried = sync.OnceFunc(func() { close(c.hurry) })
	return c
}

// handover is what a successor needs besides a checkpoint, to seem the same run.
type handover struct {
	Lanes       lane.Handover
	Ledger      summary.Handover
	Rejects     reject.Handover
	Checkpoints summary.Checkpoints
	Resumed     bool
}

// obstacle says why other rules cannot take over from a run with these flags, if they cannot.
func (o *Options) obstacle(p *Program) error {
	switch {
	case o.sort:
		return errors.New("the rules cannot change under --sort, which has decoded all the input by the old ones")
	case o.WantsReport():
		return errors.New("the rules cannot change under --report, whose page is of one set of rules")
	case p.AtEnd != nil:
		return errors.New("the rules cannot change under --why, which follows runs from their start")
	}
	return nil
}

func (r *pipeline) isSuccessor() bool {
	return r.options.Process != nil && !r.options.Process.IsFirst()
}

// carriesOver reports whether the user has asked for a change of rules, though perhaps of a run that was then killed.
func (r *pipeline) carriesOver() bool {
	o := r.options
	return r.isSuccessor() || o.watch || o.state != "" && state.At(o.state).Changing()
}

// attach puts the pipeline in force. If it keeps a state, that must have been written by its rules.
func (r *pipeline) attach(ctx context.Context) {
	o := r.options
	if o.Process == nil {
		return
	}
	if o.Process.Attach(r, o.setStamps); o.reloader != nil {
		go o.reloader.Run(ctx)
	}
}

// MarkChanging notes beside the state, if there is one, whether a change of rules has been asked for.
func (o *Options) MarkChanging(changing bool) {
	if o.state != "" {
		state.At(o.state).SetChanging(changing)
	}
}

// between has the main loop do a task between two records, and returns once that has begun.
func (r *pipeline) between(task func()) error {
	r.waiting.Add(1)
	defer r.waiting.Add(-1)
	r.hurried()
	select {
	case r.tasks <- task:
		return nil
	case <-r.ending:
		return reload.ErrEnded
	}
}

// doTask does a task that waits, if there is one and the time is right.
func (r *pipeline) doTask() {
	if r.waiting.Load() == 0 || r.merge.Stopped() || !r.merge.Lanes.BetweenRecords() {
		return
	}
	select {
	case task := <-r.tasks:
		r.merge.StandStill(task)
	default:
	}
}

// Pause is reload.Pipeline's, as are Resume, ReadSets, Metrics and Problems.
func (r *pipeline) Pause() (h reload.Handover, err error) {
	if err := r.options.obstacle(r.program); err != nil {
		return h, err
	}
	paused := make(chan error)
	if err := r.between(func() {
		var err error
		h, err = r.handOver()
		if paused <- err; err == nil {
			r.replaced = <-r.resumed
		}
		if !r.replaced {
			r.merge.Lanes.Thaw()
		}
	}); err != nil {
		return reload.Handover{}, err
	}
	err = <-paused
	return h, err
}

func (r *pipeline) Resume(replaced bool) { r.resumed <- replaced }

func (r *pipeline) Metrics(page *metrics.Page) {
	if r.status != nil {
		r.status.Metrics(page)
	}
}

func (r *pipeline) Problems() []string {
	if r.status == nil {
		return nil
	}
	return r.status.Problems()
}

// handOver finishes all that has been matched, and describes the rest.
func (r *pipeline) handOver() (h reload.Handover, err error) {
	lanes := r.merge.Lanes
	r.settle()
	if r.send(); r.merge.Stopped() {
		return h, reload.ErrEnded
	}
	if err := lanes.Freeze(); err != nil {
		return h, err
	}
	c := cmp.Or(r.checkpointer, r.newCheckpointer(checkpoint.Store{}))
	if h.Checkpoint, err = c.HandOver(); err != nil {
		return h, err
	}
	r.acknowledge()
	var rest bytes.Buffer
	err = gob.NewEncoder(&rest).Encode(handover{
		Lanes: lanes.Handover(), Ledger: r.ledger.Handover(r.program.Queries, r.status), Rejects: r.merge.Driver.Rejects.Handover(),
		Checkpoints: c.Written, Resumed: r.merge.Clock.Resumed,
	})
	h.Rest = rest.Bytes()
	return h, err
}

// succeed restores the stages from those of the pipeline in force.
func (r *pipeline) succeed(h *reload.Handover, relay *Relay) (err error) {
	var rest handover
	if err := gob.NewDecoder(bytes.NewReader(h.Rest)).Decode(&rest); err != nil {
		return fmt.Errorf("the state of the old rules cannot be read: %w", err)
	}
	r.merge.Lanes.TakeOver(rest.Lanes)
	r.targets.Continues = true
	if relay != nil && relay.Store != nil { // loading may fence the store's other users
		err = cmp.Or(r.options.Process.TakeOver(), r.resume(relay))
	} else if err = r.claimStore(relay); err == nil {
		c := cmp.Or(r.checkpointer, r.newCheckpointer(checkpoint.Store{}))
		err = c.TakeOver(h.Checkpoint)
		r.identity = c.Identity
	}
	if r.checkpointer != nil {
		r.checkpointer.Written = rest.Checkpoints
	}
	r.merge.Clock.Resumed = rest.Resumed
	r.merge.Driver.Rejects.TakeOver(rest.Rejects)
	r.ledger.TakeOver(rest.Ledger, r.program.Queries, r.status)
	return err
}

// retire lets go of what the first process would otherwise keep for a pipeline that has been replaced.
func (r *pipeline) retire() error {
	r.targets.Leave(r.options.Process.Keep)
	for _, d := range r.program.Sets {
		d.StartWith(nil)
	}
	return reload.ErrReplaced
}
