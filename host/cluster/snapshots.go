package cluster

import (
	"bytes"
	"context"
	"errors"
	"math"
	"time"

	"github.com/cepgen/cepgen/host/cluster/journal"
	"github.com/cepgen/cepgen/host/cluster/wire"
	"github.com/cepgen/cepgen/runtime"
)

const defaultSnapshotEvery = 10 * time.Second

// snapshotPace decides when to take a snapshot. Frequent ones shorten the replay after a takeover,
// and let input be trimmed, but must not take most of the time.
type snapshotPace struct {
	every   time.Duration // at least, unless that would cost too much
	work    time.Duration // spent on matching since the last
	batches int           // read since the last
	cost    time.Duration // of the last
	taken   time.Time
}

func (s *snapshotPace) due() bool {
	const (
		longestReplay = 150 * time.Millisecond
		mostBatches   = 2000
		workPerCost   = 4
	)
	if s.batches == 0 {
		return false
	}
	since := time.Since(s.taken)
	return s.work >= max(longestReplay, workPerCost*s.cost) ||
		(s.batches >= mostBatches || since >= s.every) && since >= workPerCost*workPerCost*s.cost
}

// snapshotDue is due, or while room is short, whether a snapshot might let some input be deleted.
func (p *partition) snapshotDue() bool {
	covered := wire.First
	if p.last.Snapshot != nil {
		covered = p.last.Snapshot.Frontier
	}
	return p.snapshots.due() || p.shortOfRoom() && covered.Before(&p.merge.frontier) && time.Since(p.snapshots.taken) >= p.snapshots.cost
}

// saveSnapshot writes under a new name, so it harms nothing unless a commit then names it.
func (p *partition) saveSnapshot(ctx context.Context, last bool) (*snapshotRef, error) {
	ref := &snapshotRef{Frontier: p.merge.frontier, Logs: p.merge.places()}
	if ref.Frontier.IsLast() {
		return ref, nil
	}
	start := time.Now()
	var body bytes.Buffer
	if err := p.engine.Snapshot(&body); err != nil {
		return nil, journal.Final(err)
	}
	encoding := time.Since(start)
	err := p.link.Retry(ctx, func() (err error) {
		ref.Name, start = uniqueName(), time.Now()
		subject := runtime.Pick(last, p.name.lastSnapshot(ref.Name), p.name.snapshot(p.id, ref.Name))
		ref.Seq, err = p.state().Put(ctx, journal.Batch{Subject: subject, Number: 1, Data: body.Bytes()})
		if errors.Is(err, journal.ErrFull) {
			_ = p.state().Trim(ctx, subject, math.MaxInt64) // or the next snapshot does
		}
		return err
	})
	p.snapshots = snapshotPace{every: p.snapshotEvery, cost: encoding + time.Since(start), taken: time.Now()}
	return ref, err
}

func (p *partition) loadSnapshot(ctx context.Context) error {
	p.snapshots = snapshotPace{every: p.snapshotEvery, taken: time.Now()}
	var subject string
	ref := p.last.Snapshot
	if ref != nil {
		subject = p.name.snapshot(p.id, ref.Name)
	} else if ref = p.inheritance(); ref != nil {
		subject = p.name.lastSnapshot(ref.Name)
	} else {
		return nil
	}
	// The next will cost about as much, and must not hold up the first matches after a takeover.
	defer func() { p.snapshots.cost, p.snapshots.taken = time.Since(p.snapshots.taken), time.Now() }()
	data, err := p.load(ctx, "its snapshot", subject, ref.Seq)
	if err != nil {
		return err
	}
	return journal.Final(p.engine.Restore(bytes.NewReader(data)))
}

// trim removes what the latest commit has made needless. What it fails to remove, the next one will.
func (p *partition) trim(ctx context.Context) {
	ref := p.last.Snapshot
	keepFrom := ref.Seq
	if p.last.drained() {
		keepFrom = math.MaxInt64
	}
	_ = p.state().Trim(ctx, p.name.snapshot(p.id, "*"), keepFrom)
	_ = p.out().Trim(ctx, p.name.commit(p.id), p.seq)
	keepFrom = math.MaxUint64
	for i, s := range p.sources {
		if s.origin.agent == "" {
			keepFrom = min(keepFrom, ref.Logs[i].Seq)
		} else if p.shortOfRoom() && s.whole == nil { // the coordinator would wait for the slowest partition
			_ = s.reader.Stream.Trim(ctx, s.reader.Filter, ref.Logs[i].Seq)
		}
	}
	if keepFrom != math.MaxUint64 {
		_ = p.out().Trim(ctx, p.name.subject("out", "derived", p.id.String(), ">"), keepFrom)
	}
}
