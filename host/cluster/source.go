package cluster

import (
	"context"
	"fmt"
	"time"

	"github.com/cepgen/cepgen/host/cluster/journal"
	"github.com/cepgen/cepgen/runtime"
)

// checkSilenceEvery is how often a silent log is compared with what its writer has committed.
const checkSilenceEvery = 3 * time.Second

// source reads the log that one origin writes for one partition.
type source struct {
	*worker
	origin   origin
	to       partitionID
	reader   journal.CommittedReader
	fetched  []journal.Batch
	checked  time.Time
	notified <-chan struct{} // closed by the first notice since the last request

	// whole is set once the agent's own log has ended with the version, and its whole events follow.
	whole *wholeLog
}

func (w *worker) newSource(o origin, to partitionID, from cursor) *source {
	s := &source{worker: w, origin: o, to: to, checked: time.Now()}
	s.reader.Reader = journal.Reader{Stream: w.out(), Filter: w.name.derived(o.partition, to, w.own.Number), Seq: from.Seq}
	writer := journal.Writer{Records: w.name.commit(o.partition), Committed: s.written}
	if o.agent != "" {
		s.reader.Stream, s.reader.Filter, writer.Records = w.in(o.agent), w.name.events(o.agent, to, w.own.Number), w.name.checkpoint(o.agent)
	}
	s.reader.Writer = func(string) journal.Writer { return writer }
	return s
}

// exhausted spares the request that would follow the end of the log and find nothing. It does so once,
// since a notice may be lost.
func (s *source) exhausted() bool {
	if len(s.fetched) > 0 || !s.reader.AtEnd {
		return false
	}
	s.reader.AtEnd = false
	select {
	case <-s.notified:
		return false
	default:
		return true
	}
}

// next returns the batch at a cursor, if it has been written. That it is gone is a final error.
func (s *source) next(ctx context.Context, at cursor) (b journal.Batch, found bool, err error) {
	if s.ownLogEnded(at) {
		s.turnToWhole(at)
	}
	if s.whole != nil {
		return s.nextWhole(ctx, at)
	}
	return s.fetch(ctx, at)
}

func (s *source) fetch(ctx context.Context, at cursor) (b journal.Batch, found bool, err error) {
	if len(s.fetched) == 0 {
		if s.fetched, err = s.reader.Fetch(ctx); err != nil {
			return b, false, err
		}
	}
	if len(s.fetched) == 0 {
		return b, false, s.checkSilence(ctx, at)
	}
	b, s.fetched[0], s.fetched = s.fetched[0], journal.Batch{}, s.fetched[1:]
	if s.checked = time.Now(); b.Number != at.Number {
		s.reader.Rewind(at.Seq)
		s.fetched = nil
		return b, false, s.confirm(ctx, at)
	}
	return b, true, nil
}

// checkSilence finds a gap that no later batch shows.
func (s *source) checkSilence(ctx context.Context, at cursor) error {
	if time.Since(s.checked) < checkSilenceEvery {
		return nil
	}
	s.checked = time.Now()
	written, err := s.written(ctx)
	switch {
	case err != nil || s.ownLogEnded(at):
		return err
	case written < at.Number-1:
		return s.expired(at)
	case written >= at.Number:
		return s.confirm(ctx, at)
	}
	return nil
}

// written counts the batches that have been committed to the log.
func (s *source) written(ctx context.Context) (uint64, error) {
	if s.origin.agent == "" {
		c, _, err := s.readCommit(ctx, s.origin.partition)
		if c.Rules > s.own.Number {
			return 0, errReplaced
		}
		return runtime.Pick(c.Rules == s.own.Number, c.Batches, 0), err
	}
	c, _, err := s.readCheckpoint(ctx, s.origin.agent)
	switch {
	case s.whole != nil:
		return c.Whole, err
	case err != nil || c.Rules <= s.own.Number:
		return c.Batches, err
	}
	err = s.readEnd(ctx)
	if end := s.end.Load(); end != nil {
		return end.Logs[s.origin.rank].Batches, err
	}
	return c.Left.Batches, err
}

func (s *source) confirm(ctx context.Context, at cursor) error {
	holds, err := s.reader.Stream.Holds(ctx, s.reader.Filter, at.Seq, at.Number)
	if err == nil && !holds {
		return s.expired(at)
	}
	return err
}

func (s *source) expired(at cursor) error {
	return journal.Final(fmt.Errorf("input from %s has expired or been deleted from the stream %s, at batch %d; going on would miss matches",
		s.origin, s.reader.Stream.Name, at.Number))
}
