package cluster

import (
	"context"
	"fmt"

	"github.com/cepgen/cepgen/host/cluster/journal"
)

// lostCheckpoint is the error for an agent's stream that has been written, and holds no checkpoint.
type lostCheckpoint struct{ agent, stream string }

func (e *lostCheckpoint) Error() string {
	return fmt.Sprintf("input from the agent %s has expired or been deleted from the stream %s, with its checkpoint; going on would miss or repeat matches", e.agent, e.stream)
}

// readCheckpoint returns an agent's latest checkpoint and its sequence, which is 0 if there has been none.
func (d *deployment) readCheckpoint(ctx context.Context, agent string) (checkpoint, uint64, error) {
	c := newCheckpoint()
	stored, lost, err := d.in(agent).Founding(ctx, d.name.checkpoint(agent))
	if lost {
		err = journal.Final(&lostCheckpoint{agent, d.in(agent).Name})
	} else if stored.Seq != 0 {
		err = decodeRecord(stored.Data, &c)
	}
	return c, stored.Seq, err
}

// readCommit is readCheckpoint for a partition.
func (d *deployment) readCommit(ctx context.Context, id partitionID) (commit, uint64, error) {
	c := newCommit()
	seq, err := readRecord(ctx, d.out(), d.name.commit(id), &c)
	return c, seq, err
}

func readRecord(ctx context.Context, s journal.Stream, subject string, r record) (uint64, error) {
	stored, err := s.Last(ctx, subject)
	if err != nil || stored.Seq == 0 {
		return 0, err
	}
	return stored.Seq, decodeRecord(stored.Data, r)
}

// readIfPresent is readRecord for a stream that may not have been made yet.
func readIfPresent(ctx context.Context, s journal.Stream, subject string, r record) (uint64, error) {
	if exists, err := s.Exists(ctx); !exists {
		return 0, err
	}
	return readRecord(ctx, s, subject, r)
}

// load returns the one batch of a subject of the stream of state, which starts at or after a sequence.
func (d *deployment) load(ctx context.Context, what, subject string, seq uint64) ([]byte, error) {
	reader := journal.Reader{Stream: d.state(), Filter: subject, Seq: seq}
	for {
		batches, err := reader.Fetch(ctx)
		if err != nil {
			return nil, err
		}
		if len(batches) > 0 {
			return batches[0].Data, nil
		}
		switch holds, err := d.state().Holds(ctx, subject, seq, 1); {
		case err != nil:
			return nil, err
		case !holds:
			return nil, journal.Final(fmt.Errorf("%s has expired or been deleted from the stream %s", what, d.state().Name))
		case !sleep(ctx, pollInterval):
			return nil, context.Cause(ctx)
		}
	}
}
