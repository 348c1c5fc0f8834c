package cluster

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/cepgen/cepgen/host"
	"github.com/cepgen/cepgen/host/cluster/journal"
	"github.com/cepgen/cepgen/host/cluster/wire"
	"github.com/cepgen/cepgen/host/summary"
	"github.com/cepgen/cepgen/runtime"
)

const (
	// A busy writer commits when it has this much to send, or has waited this long.
	commitSize  = 1 << 20
	commitEvery = 50 * time.Millisecond
	// A partition rests for some times as long as its last commit took. Each commit makes work for
	// every partition that reads it, so otherwise small ones could keep a busy server busy.
	restPerCommit = 4
	longestRest   = 200 * time.Millisecond
	// noteEvery paces the commits that tell nobody anything but status.
	noteEvery = 250 * time.Millisecond
)

// partition is one worker's attempt at one partition. Any fault ends it, and the next starts from
// the latest commit.
type partition struct {
	*worker
	id partitionID

	last      commit
	seq       uint64 // of last
	committed time.Time
	took      time.Duration
	unnoted   bool // batches have been read since

	engine    Engine
	printed   *host.Output
	router    *wire.Router
	merge     *merge
	sources   []*source
	poller    poller
	replaying bool
	snapshots snapshotPace
	answered  *nats.Msg
}

func (w *worker) runPartition(ctx context.Context, id partitionID) error {
	p := &partition{worker: w, id: id, printed: &host.Output{Keyed: w.keyed, ByQuery: make([]int64, len(w.program.Queries))}}
	if err := p.claim(ctx); err != nil {
		return err
	}
	err := p.work(ctx)
	if _, lost := errors.AsType[*journal.Superseded](err); lost || !journal.IsFinal(err) || errors.Is(err, errReplaced) {
		return err
	}
	// If this commit fails, a later owner has moved on and trimmed what seemed to be missing.
	p.printed.Clear()
	failed := p.last
	failed.Failure = err.Error()
	if refused := p.write(ctx, nil, failed); refused != nil {
		if _, lost := errors.AsType[*journal.Superseded](refused); lost {
			return refused
		}
	}
	return err
}

// claim fences the previous owner, whose next commit will expect a sequence that is no longer the last.
func (p *partition) claim(ctx context.Context) error {
	started, err := p.state().Last(ctx, p.name.started(p.id))
	if err != nil {
		return err
	}
	if p.last, p.seq, err = p.readCommit(ctx, p.id); err != nil {
		return err
	}
	if started.Seq != 0 && p.seq == 0 {
		return journal.Final(fmt.Errorf("its commit has expired or been deleted from the stream %s; starting again would repeat matches", p.out().Name))
	}
	claim := p.last
	switch {
	case claim.Rules > p.own.Number:
		return errReplaced
	case claim.Rules < p.own.Number:
		claim = claim.begin(p.own.Number)
	case claim.Ended:
		return nil
	}
	claim.Owner, claim.Session, claim.Failure = p.self, uniqueName(), ""
	if err := p.write(ctx, nil, claim); err != nil || started.Seq != 0 {
		return err
	}
	_, err = p.state().Commit(ctx, nil, p.name.started(p.id), 0, encodeRecord(&versioned{}))
	return err
}

func (p *partition) write(ctx context.Context, batches []journal.Batch, next commit) error {
	next.Serial++
	start := time.Now()
	seq, err := p.out().Commit(ctx, batches, p.name.commit(p.id), p.seq, encodeRecord(&next))
	if err == nil {
		p.last, p.seq, p.committed = next, seq, time.Now()
		p.took = p.committed.Sub(start)
		p.note(p.id, next, p.printed.ByQuery, p.took)
	}
	return err
}

// work returns nil once the partition has drained, or has come to the end of its version.
func (p *partition) work(ctx context.Context) error {
	if p.last.finished() {
		return nil
	}
	if err := p.restore(ctx); err != nil {
		return err
	}
	if err := p.replay(ctx); err != nil {
		return err
	}
	p.noteDue()
	for !p.last.finished() {
		notified, err := p.read(ctx)
		if err == nil && notified == nil {
			err = journal.Final(p.match())
		}
		if err == nil {
			p.answerQuestion()
		}
		longest := longestPoll
		if at, due := p.commitDue(notified != nil); due && time.Until(at) > 0 {
			longest = time.Until(at)
		} else if due && err == nil {
			err = p.commit(ctx)
		}
		if err != nil {
			return err
		}
		if notified != nil && !p.poller.wait(ctx, notified, longest) || ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}

func (p *partition) restore(ctx context.Context) error {
	p.router = p.newRouter(func(g Group) bool { return slices.Contains(g.FromGroups, p.id.group) })
	options := p.options
	options.OnLimit = func(e *runtime.LimitError) {
		if !p.replaying && p.evict(e) {
			p.say("%s", summary.DescribeLimit(e))
		}
	}
	if p.own.Inherited != nil {
		p.carryOver(&options)
	}
	p.engine = p.topology.Groups[p.id.group].NewEngine(options, p.printed, p.router)
	if err := p.loadSnapshot(ctx); err != nil {
		return err
	}
	if err := setParams(p.engine, p.Settings); err != nil {
		return journal.Final(err)
	}
	origins := p.origins(p.id.group)
	p.merge = newMerge(origins, p.own.start(), p.last.Snapshot)
	p.merge.newest = p.last.Newest
	p.succeed()
	for i, o := range origins {
		p.sources = append(p.sources, p.newSource(o, p.id, p.merge.logs[i].next))
	}
	return nil
}

// replay brings the matcher from the snapshot to the commit. What it reports has been committed.
func (p *partition) replay(ctx context.Context) error {
	p.replaying = true
	for goal := p.last.Frontier; p.merge.frontier.Before(&goal); p.discardOutput() {
		notified, err := p.read(ctx)
		if err != nil {
			return err
		}
		if notified != nil && !p.poller.wait(ctx, notified, longestPoll) || ctx.Err() != nil {
			return context.Cause(ctx)
		}
		limit := p.merge.bound()
		if goal.Before(&limit) {
			limit = goal
		}
		if err := p.release(limit); err != nil {
			return journal.Final(err)
		}
	}
	err := p.advance(p.last.Clock)
	p.discardOutput()
	p.replaying = false
	return journal.Final(err)
}

func (p *partition) discardOutput() {
	p.printed.Clear()
	p.router.Reset()
}

// read adds a batch to the merge. If there is none yet, it returns a channel that will tell of one.
func (p *partition) read(ctx context.Context) (notified <-chan struct{}, err error) {
	index := p.merge.laggard()
	log, s := &p.merge.logs[index], p.sources[index]
	if log.bound.IsLast() || p.merge.frontier.Before(&log.bound) || p.atEnd() {
		return nil, nil // the batches at hand are not used up
	}
	if s.exhausted() {
		return s.notified, nil
	}
	if len(s.fetched) == 0 {
		s.notified = p.notifier.next(s.origin.String())
	}
	b, found, err := s.next(ctx, log.next)
	if err != nil || !found {
		return s.notified, err
	}
	if p.poller.found(); !p.replaying {
		p.last.Counts.Lacking += s.takeLacking()
	}
	p.unnoted = true
	p.snapshots.batches++
	return nil, journal.Final(p.merge.add(index, b))
}

// match takes the matcher as far as the batches allow, or until there is enough to commit.
func (p *partition) match() error {
	limit := p.merge.bound()
	if end := p.end.Load(); end != nil && end.Stamp.Before(&limit) {
		limit = end.Stamp
	}
	if err := p.release(limit); err != nil {
		return err
	}
	if err := p.advance(p.merge.clock()); err != nil || !p.merge.frontier.IsLast() {
		return err
	}
	return p.engine.Drain()
}

func (p *partition) release(limit wire.Stamp) error {
	start, most := time.Now(), p.commitSize()
	defer func() { p.snapshots.work += time.Since(start) }()
	return p.merge.release(limit, func(e *wire.Event) (bool, error) {
		p.router.Cause(&e.Stamp)
		err := p.engine.Take(e)
		return p.waiting() < most, cmp.Or(err, p.router.Err)
	})
}

// waiting is the size of what the next commit has to send.
func (p *partition) waiting() int { return len(p.printed.Buffer()) + p.router.Size }

func (p *partition) advance(clock int64) error {
	if !inRange(clock) {
		return nil // no time has come yet
	}
	return p.engine.AdvanceTo(runtime.Time(clock))
}

// noteDue lets the agents know how far time must go on quiet input.
func (p *partition) noteDue() {
	if !p.topology.Timed {
		return
	}
	due, waits := p.engine.NextDue(runtime.Never)
	p.setDue(p.id, runtime.Pick(waits, due, runtime.Never))
}

func (p *partition) feedsOthers() bool {
	return slices.ContainsFunc(p.router.Groups, func(builders []wire.Builder) bool { return builders != nil })
}

// commitDue returns when to commit next, if there is anything to commit.
func (p *partition) commitDue(idle bool) (at time.Time, due bool) {
	size, moved := p.waiting(), p.last.Frontier.Before(&p.merge.frontier) || p.last.Clock < p.merge.clock()
	awaited := size > 0 || moved && (p.feedsOthers() || p.prompt)
	switch {
	case size >= p.commitSize() || p.merge.frontier.IsLast() || p.atEnd() || p.snapshotDue():
		return p.committed, true
	case size > 0 && idle && !p.feedsOthers():
		return p.committed, true
	case awaited && idle:
		return p.committed.Add(min(restPerCommit*p.took, longestRest)), true
	case awaited:
		return p.committed.Add(max(commitEvery, min(restPerCommit*p.took, longestRest))), true
	}
	return p.committed.Add(noteEvery), moved || p.unnoted
}

// commit writes the matches, the events for other groups and the new position, which alone makes them count.
func (p *partition) commit(ctx context.Context) error {
	next := p.last
	next.Frontier, next.Newest = p.merge.frontier, p.merge.newest
	next.Clock, next.Read = max(next.Clock, p.merge.clock()), p.merge.read()
	lines := p.printed.Buffer()
	next.Ended = p.atEnd() && len(lines) == 0
	next.Counts = next.Counts.after(next.Base, p.engine.Stats(), int64(bytes.Count(lines, []byte{'\n'})))

	var batches []journal.Batch
	if p.feedsOthers() {
		next.Batches++
		progress := wire.Progress{Bound: next.Frontier, Newest: next.Newest}
		batches = p.seal(p.router, next.Batches, progress, func(to partitionID) string { return p.name.derived(p.id, to, p.own.Number) })
	}
	// A reader holds back a subject's latest batch. An empty one at the end lets it give all of a version's
	// matches before any of the next, in which a query may have another group.
	if len(lines) > 0 || next.Ended && next.Reports > 0 {
		next.Reports++
		batches = append(batches, journal.Batch{Subject: p.name.matches(p.id), Number: next.Reports, Data: lines})
	}
	renews := p.snapshotDue() || next.finished()
	if renews {
		var err error
		if next.Snapshot, err = p.saveSnapshot(ctx, next.Ended); err != nil {
			return err
		}
	}
	if err := p.write(ctx, batches, next); err != nil {
		return err
	}
	p.discardOutput()
	p.unnoted = false
	p.noteDue()
	if p.feedsOthers() {
		p.notify(origin{partition: p.id}.String())
	}
	if len(lines) > 0 || next.drained() || p.prompt {
		p.notify(matchesNotice)
	}
	if next.Ended {
		p.notify(versionsNotice)
	} else if renews {
		p.trim(ctx)
	}
	return nil
}

// after returns the counts of a matcher that has printed some more matches.
func (c counts) after(base counts, s runtime.Stats, printed int64) counts {
	return counts{
		Events: base.Events + s.Events, Matches: c.Matches + printed, Suppressed: base.Suppressed + s.Suppressed, Late: base.Late + s.Late,
		Keyless: base.Keyless + s.Keyless, Lacking: c.Lacking,
		Evicted: max(c.Evicted, base.Evicted+s.Evicted), // a replay under higher limits ends fewer runs than were lost
		Runs:    int64(s.Runs), Waiting: int64(s.Waiting), Keys: int64(s.Keys), Held: int64(s.Held),
	}
}
