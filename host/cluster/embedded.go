package cluster

import (
	"cmp"
	"context"
	"io"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/cepgen/cepgen/host"
	"github.com/cepgen/cepgen/host/cluster/journal"
	"github.com/cepgen/cepgen/host/cluster/wire"
	"github.com/cepgen/cepgen/host/match"
	"github.com/cepgen/cepgen/runtime"
)

// StopSignal is how the parent of `run --cluster` passes a signal on. A terminal may have sent the
// program one already, and a second SIGINT or SIGTERM would end it at once.
const StopSignal = syscall.SIGHUP

// relay is a whole cluster as the last stage of a pipeline: events leave through an agent, and
// matches come back through a tail.
type relay struct {
	*agent
	tail    *tail
	workers []*worker
	out     *host.Output

	printed atomic.Uint64 // the matches before this sequence
	settled time.Time
	sent    wire.Stamp // the agent's bound at its last commit
}

// runTogether is `run --cluster`: an agent, the workers and a tail, each with a connection of its own.
func (c *command) runTogether(ctx context.Context, args []string, stdout io.Writer) (status int, err error) {
	ctx, forget := signal.NotifyContext(ctx, StopSignal)
	defer forget()
	r := &relay{sent: wire.First}
	// The cluster outlasts a signal, so that the matches so far can be written.
	running, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	var workers sync.WaitGroup
	defer workers.Wait()
	defer stop(nil)
	c.name = "run"
	if r.agent, err = c.startAgent(running, false); err != nil {
		return 0, err
	}
	for range c.Workers {
		w, err := c.newWorker(running)
		if err != nil {
			return 0, err
		}
		w.prompt, w.keyed = true, c.Host.WantsKeys()
		r.workers = append(r.workers, w)
	}
	r.windowDue = r.workersDue
	for rank, w := range r.workers {
		workers.Go(func() { w.runShare(running, rank, len(r.workers), stop) })
	}
	r.tail, err = r.newTail(func(b journal.Batch) error {
		r.out.Append(b.Data)
		return nil
	})
	if err != nil {
		return 0, err
	}
	r.tail.patient, r.tail.embedded = true, true
	workers.Go(func() { r.forgetPrinted(running) })
	status, err = host.Execute(ctx, c.program, &c.Host, &host.Relay{NewStage: func(out *host.Output) match.Stage {
		r.out = out
		return r
	}}, args, stdout, c.stderr)
	if r.tail.tellLateMatches(); r.tail.totals.Late > 0 {
		status = max(status, host.ExitPartial)
	}
	return status, err
}

func (r *relay) workersDue() int64 {
	earliest := int64(runtime.Never)
	for _, w := range r.workers {
		earliest = min(earliest, w.due())
	}
	return earliest
}

// Settle sends what is waiting, and prints the matches that have come back.
func (r *relay) Settle() error {
	if r.tail.complete || time.Since(r.settled) < commitEvery {
		return context.Cause(r.ctx)
	}
	defer func() { r.settled = time.Now() }()
	if err := r.send(); err != nil {
		return err
	}
	defer r.count()
	for start := time.Now(); time.Since(start) < commitEvery; {
		found, err := r.tail.poll(r.ctx)
		if r.printed.Store(r.tail.reader.Unread()); !found || r.tail.reader.AtEnd || err != nil {
			return err
		}
	}
	return nil
}

func (r *relay) send() error {
	if err := r.agent.Settle(); err != nil {
		return err
	}
	if bound := r.now.progress().Bound; r.sent.Before(&bound) {
		r.sent = bound
		return r.commit(nil)
	}
	return nil
}

func (r *relay) catchUp() error {
	if err := r.send(); err != nil {
		return err
	}
	defer r.count()
	r.tail.finished = func(c *commit) bool { return !c.Frontier.Before(&r.sent) }
	return r.tail.run(r.ctx)
}

// forgetPrinted keeps a run that never ends from filling the disk.
func (r *relay) forgetPrinted(ctx context.Context) {
	for sleep(ctx, trimEvery) {
		_ = r.tail.out().Trim(ctx, r.tail.reader.Filter, r.printed.Load()) // the next round tries again
	}
}

// count copies the workers' counts of each query's matches, for the metrics.
func (r *relay) count() {
	counts := r.out.ByQuery
	clear(counts)
	for _, w := range r.workers {
		w.addMatches(counts)
	}
}

func (r *relay) Flush() error { return cmp.Or(r.agent.Flush(), r.catchUp()) }
func (r *relay) Drain() error { return cmp.Or(r.agent.Drain(), r.catchUp()) }

func (r *relay) Stats() runtime.Stats {
	latest := map[partitionID]commit{}
	for _, w := range r.workers {
		for id, c := range w.latestCommits() {
			if c.Serial > latest[id].Serial {
				latest[id] = c
			}
		}
	}
	var total counts
	for _, c := range latest {
		total.add(c.Counts)
	}
	if r.tail.complete {
		total = r.tail.totals
	}
	return runtime.Stats{
		Events: int64(r.now.accepted()) - total.Late, Keyless: total.Keyless, Matches: total.Matches, Suppressed: total.Suppressed, Evicted: total.Evicted,
		Runs: int(total.Runs), Waiting: int(total.Waiting), Keys: int(total.Keys), Held: int(total.Held),
	}
}
