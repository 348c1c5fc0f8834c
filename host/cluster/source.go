package cluster

import (
	"context"
	"fmt"
	"time"

	"github.com/cepgen/cepgen/host/cluster/journal"
)

// checkSilenceEvery is how often a silent log is compared with what its writer has committed.
const checkSilenceEvery = 3 * time.Second

// source reads the log that one origin writes for one partition.
type source struct {
	*deployment
	origin   origin
	reader   journal.CommittedReader
	fetched  []journal.Batch
	checked  time.Time
	notified <-chan struct{} // closed by the first notice since the last request
}

func (d *deployment) newSource(o origin, to partitionID, from cursor) *source {
	s := &source{deployment: d, origin: o, checked: time.Now()}
	s.reader.Reader = journal.Reader{Stream: d.out(), Filter: d.name.derived(o.partition, to), Seq: from.Seq}
	writer := journal.Writer{Records: d.name.commit(o.partition), Committed: s.written}
	if o.agent != "" {
		s.reader.Stream, s.reader.Filter, writer.Records = d.in(o.agent), d.name.events(o.agent, to), d.name.checkpoint(o.agent)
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
	case err != nil:
		return err
	case written < at.Number-1:
		return s.expired(at)
	case written >= at.Number:
		return s.confirm(ctx, at)
	}
	return nil
}

func (s *source) written(ctx context.Context) (uint64, error) {
	if s.origin.agent != "" {
		c, _, err := s.readCheckpoint(ctx, s.origin.agent)
		return c.Batches, err
	}
	c, _, err := s.readCommit(ctx, s.origin.partition)
	return c.Batches, err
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
