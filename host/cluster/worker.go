package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/cepgen/cepgen/host"
	"github.com/cepgen/cepgen/host/cluster/journal"
	"github.com/cepgen/cepgen/runtime"
)

// worker runs its share of the partitions.
type worker struct {
	*deployment
	program       *host.Program
	topology      *Topology
	options       runtime.Options
	agentTimeout  time.Duration
	patient       bool // it waits for agents that can catch up
	snapshotEvery time.Duration
	keepMatches   time.Duration // 0 for ever
	// prompt is for a worker that shares its process with a reader who waits for every commit.
	prompt     bool
	keyed      bool // the lines of its matches start with their keys
	supervised bool // it runs submitted rules

	self       string
	notifier   *notifier
	members    *members
	unreserved atomic.Bool              // no room is kept back on the server
	end        atomic.Pointer[cut]      // of its version, once that is known
	question   atomic.Pointer[nats.Msg] // the latest about open runs
	said       sync.Map                 // what sayOnce has
	*figures
	overview atomic.Pointer[overview] // while it is the coordinator
}

// task is a partition that a worker holds.
type task struct {
	stop context.CancelFunc
	done sync.WaitGroup
}

func workerName() string {
	machine, _ := os.Hostname() // it only helps people to find the process
	return fmt.Sprintf("%s/%d/%s", machine, os.Getpid(), strings.ToLower(uniqueName()[:4]))
}

// run returns nil when ctx ends, and otherwise the fault that no retry can cure.
func (w *worker) run(ctx context.Context) error {
	running, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	tasks := make([]*task, len(w.partitions()))
	var told []int
	go w.watchReserve(running)
	go func() { fail(w.watchEnd(running)) }()
	for pause := time.Duration(0); sleep(running, pause); pause = beatEvery {
		w.rebalance(running, tasks, fail)
		holds := held(tasks)
		w.beat(heartbeat{Worker: w.self, Submitted: runtime.Pick(w.supervised, w.own.Number, 0), Holds: holds, Full: w.reserve.Short(), Due: new(w.due()), Overview: w.overview.Load()})
		if !slices.Equal(holds, told) {
			w.say("this worker holds %s", w.describe(holds))
		}
		told = holds
	}
	for _, index := range held(tasks) {
		tasks[index].done.Wait()
	}
	w.beat(heartbeat{Worker: w.self, Leaving: true})
	if ctx.Err() != nil {
		return nil
	}
	return context.Cause(running)
}

// watchEnd learns where the worker's version ends, and returns errReplaced once it has.
func (w *worker) watchEnd(ctx context.Context) error {
	for {
		changed := w.notifier.next(versionsNotice)
		if err := w.readEnd(ctx); err != nil {
			return err
		}
		select {
		case <-changed:
		case <-time.After(manifestPoll):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (w *worker) readEnd(ctx context.Context) error {
	var m manifest
	if _, err := readRecord(ctx, w.state(), w.manifestSubject(), &m); err != nil {
		return err
	}
	end, err := m.end(w.own.Number)
	if end != nil && w.end.CompareAndSwap(nil, end) {
		w.notifier.wakeAll()
	}
	return err
}

// sayOnce is for what every partition would say.
func (w *worker) sayOnce(format string, args ...any) {
	if _, said := w.said.LoadOrStore(fmt.Sprintf(format, args...), true); !said {
		w.say(format, args...)
	}
}

// runShare is run for one of several workers that share a process, and so cannot die apart.
func (w *worker) runShare(ctx context.Context, rank, workers int, fail context.CancelCauseFunc) {
	for index, id := range w.partitions() {
		if index%workers == rank {
			defer w.start(ctx, id, index == 0, fail).done.Wait()
		}
	}
}

func held(tasks []*task) (places []int) {
	for index, t := range tasks {
		if t != nil {
			places = append(places, index)
		}
	}
	return places
}

func (w *worker) describe(places []int) string {
	all := w.partitions()
	var names []string
	for _, index := range places {
		names = append(names, all[index].String())
	}
	return fmt.Sprintf("%d of %d partitions %v", len(places), len(all), names)
}

// rebalance starts a partition only once no live worker holds it, so that a handover needs no fence.
func (w *worker) rebalance(ctx context.Context, tasks []*task, fail context.CancelCauseFunc) {
	workers, settled := w.members.liveWorkers()
	if !settled {
		return
	}
	all := w.partitions()
	for index, owner := range assign(len(tasks), workers) {
		taken := slices.ContainsFunc(workers, func(h heartbeat) bool { return h.Worker != w.self && slices.Contains(h.Holds, index) })
		switch t := tasks[index]; {
		case t == nil && owner == w.self && !taken:
			tasks[index] = w.start(ctx, all[index], index == 0, fail)
		case t != nil && owner != w.self:
			t.stop()
			t.done.Wait()
			tasks[index] = nil
			w.forget(all[index])
		}
	}
}

func (w *worker) start(ctx context.Context, id partitionID, coordinates bool, fail context.CancelCauseFunc) *task {
	t := new(task)
	ctx, t.stop = context.WithCancel(ctx)
	t.done.Go(func() {
		if err := w.keep(ctx, id); err != nil {
			fail(fmt.Errorf("partition %s: %w", id, err))
		}
	})
	if coordinates {
		t.done.Go(func() {
			if err := w.runCoordinator(ctx); ctx.Err() == nil {
				fail(err)
			}
		})
	}
	return t
}

// keep runs a partition again whenever another worker has fenced this one, after a pause in which
// the heartbeats can settle whose it is.
func (w *worker) keep(ctx context.Context, id partitionID) error {
	for {
		err := w.runPartition(ctx, id)
		if ctx.Err() != nil {
			return nil
		}
		if _, fenced := errors.AsType[*journal.Superseded](err); !fenced {
			return err
		}
		w.say("partition %s: %v", id, err)
		w.forget(id)
		if !sleep(ctx, beatsToSettle*beatEvery) {
			return nil
		}
	}
}
