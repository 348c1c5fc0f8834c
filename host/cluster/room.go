package cluster

// Agents fill a server, and workers empty it, for which they must write first. So agents keep a
// reserve of room, and send freely only while it is whole. Once it has been released, an agent sends
// only when the workers have read all its batches, and workers delete their input as soon as they can.

import (
	"context"
	"fmt"
	"time"

	"github.com/cepgen/cepgen/host/cluster/journal"
	"github.com/cepgen/cepgen/runtime"
)

const (
	// The reserve grows with a share of what an agent has sent, besides the size of the snapshots.
	sentPerReserved = 4
	largestReserve  = 16 << 20
	// An agent's commit is to fit in the reserve, however fast its input is.
	largestAgentCommit = largestReserve / 4
	// Commits are small while room is short, so that input is freed before the next needs room.
	shortCommitSize   = 64 << 10
	checkReserveEvery = time.Second
)

// reserveCheck is what an agent last knew of the reserve.
type reserveCheck struct {
	size int64
	sent int64 // the agent's bytes by then
}

// hasEnough reports whether the agent should commit before it reads on.
func (a *agent) hasEnough() bool {
	size := a.router.Size
	return size >= shortCommitSize && a.reserve.Short() || size >= min(max(int(a.kept.size), commitSize), largestAgentCommit)
}

// admit returns nil if the agent may try a commit that brings its bytes to sent.
func (a *agent) admit(ctx context.Context, sent int64) error {
	if !a.reserve.Short() {
		if err := a.keepReserve(ctx, sent); !a.reserve.Short() {
			return err
		}
	}
	if a.now.Batches == 0 {
		return nil
	}
	for _, id := range a.partitions() {
		if !a.Groups[id.group].FromAgents {
			continue
		}
		if read, err := a.readBy(ctx, id); err != nil {
			return err
		} else if read < a.now.Batches {
			return fmt.Errorf("%w, so this agent waits for the workers to match what it has sent", journal.ErrFull)
		}
	}
	return nil
}

// readBy counts the agent's batches that a partition has read.
func (a *agent) readBy(ctx context.Context, id partitionID) (uint64, error) {
	c := newCommit()
	if _, err := readIfPresent(ctx, a.out(), a.name.commit(id), &c); err != nil || c.Read == nil {
		return 0, err
	}
	if c.Rules != a.own.Number { // the workers may need more of its events to end the version before
		return runtime.Pick(a.now.Behind, a.now.Batches, 0), nil
	}
	if !a.Complete { // a worker has since fixed the list of agents
		m, _, err := a.readManifest(ctx)
		if err != nil {
			return 0, err
		}
		a.Agents, a.Complete = m.Agents, m.Complete
	}
	for rank, name := range a.Agents {
		if name == a.self && rank < len(c.Read) {
			return c.Read[rank], nil
		}
	}
	return 0, nil
}

func (a *agent) keepReserve(ctx context.Context, sent int64) error {
	if a.kept.size > 0 && sent-a.kept.sent < journal.ReservePiece {
		return nil
	}
	size, snapshots, err := a.reserve.Size(ctx)
	if err != nil {
		return err
	}
	before := a.kept.size
	if a.kept = (reserveCheck{}); size < before {
		a.reserve.NoteFull()
		return nil
	}
	wanted := min(sent/sentPerReserved+1, largestReserve) + snapshots
	if err = a.reserve.Grow(ctx, wanted-size); err == nil {
		a.kept = reserveCheck{max(size, wanted), sent}
	}
	return err
}

// watchReserve tells the partitions whether the reserve has been released, until ctx ends.
func (w *worker) watchReserve(ctx context.Context) {
	for pause := time.Duration(0); sleep(ctx, pause); pause = checkReserveEvery {
		if size, _, err := w.reserve.Size(ctx); err == nil {
			w.unreserved.Store(size == 0)
		}
	}
}

func (w *worker) shortOfRoom() bool { return w.unreserved.Load() || w.reserve.Short() }

func (w *worker) commitSize() int {
	if w.shortOfRoom() {
		return shortCommitSize
	}
	return commitSize
}
