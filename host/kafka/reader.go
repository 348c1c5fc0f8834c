package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/cepgen/cepgen/host/live"
)

const (
	// stuckAfter is how long a partition may hold the others back before that is said.
	stuckAfter = 30 * time.Second
	// mostBackdated bounds how far a record's own timestamp, which its producer chose, shortens the wait for other partitions.
	mostBackdated = 1250 * time.Millisecond
)

// place says how far a partition has been read.
type place struct {
	topic topicID
	next  int64 // the offset to read; unplaced before the first start
	epoch int32 // of the leader that wrote the offset before it, or noEpoch
}

const (
	unplaced = -1
	noEpoch  = -1
)

const placeFormat = "partition %x %d %d"

func (p place) String() string { return fmt.Sprintf(placeFormat, p.topic[:], p.next, p.epoch) }

func parsePlace(cursor string) (p place, err error) {
	var id []byte
	_, err = fmt.Sscanf(cursor, placeFormat, &id, &p.next, &p.epoch)
	copy(p.topic[:], id)
	return p, err
}

// reader reads one partition.
type reader struct {
	*topic
	number int32
	out    live.Partition
	at     place
	// The leader has been asked about the place, and has answered a fetch. After a failure, the layout of before is stale.
	leader   leader
	steady   bool
	failed   time.Time
	sighted  []sighting // from the latest that has been reached, if any
	backlog  int64      // the end at the first sighting
	progress time.Time

	unpacker
	reply chan error
}

// sighting is an end that the partition had.
type sighting struct {
	end   int64
	found time.Time // when that was first known
	still time.Time // a moment at which it had no more
}

func newReader(t *topic, number int32, cursor string, id topicID) (r *reader, err error) {
	r = &reader{topic: t, number: number, at: place{id, unplaced, noEpoch}, failed: time.Now().Add(-time.Hour), reply: make(chan error, 1)}
	if cursor != "" {
		r.at, err = parsePlace(cursor)
	} else if int(number) >= t.first.partitions {
		r.at.next = 0
	}
	return r, err
}

func (r *reader) run(out live.Partition) error {
	r.out = out
	err := r.keep(r.ctx, r.number, func(ctx context.Context) error {
		err := r.step(ctx)
		if r.steady = err == nil && r.steady; err != nil {
			r.failed = time.Now()
		}
		return err
	})
	if r.ctx.Err() != nil {
		<-r.program.Done() // a lane that ends is forgotten, with its place
		return nil
	}
	return r.address.Hide(err)
}

// step makes one fetch, and hands on what it brings.
func (r *reader) step(ctx context.Context) error {
	l, err := r.layoutSince(ctx, r.failed)
	if err != nil {
		return err
	}
	if int(r.number) >= len(l.leaders) { // the topic was made anew with fewer
		r.out.CaughtUp(l.asked)
		r.failed = time.Now()
		sleep(ctx, pollWait)
		return nil
	}
	if now := l.leaders[r.number]; !r.steady || now != r.leader || l.id.differs(r.at.topic) {
		if r.leader, r.steady = now, false; now.broker < 0 {
			return kerr.LeaderNotAvailable
		}
		if err := r.checkPlace(ctx, l); err != nil {
			return err
		}
	}
	if err = r.fetch(ctx, l); errors.Is(err, kerr.OffsetOutOfRange) {
		return r.findPlace(ctx)
	} else if err != nil {
		return err
	}
	r.steady = true
	return r.handOn(ctx, l)
}

// checkPlace finds the place in the log of a leader that is new to the reader.
func (r *reader) checkPlace(ctx context.Context, l *layout) (err error) {
	to := place{l.id, r.at.next, r.at.epoch}
	switch {
	case r.at.topic.differs(l.id):
		return r.moveTo(place{l.id, 0, noEpoch}, true) // the topic has told of it
	case to.next == unplaced:
		if to.next, err = r.askOffset(ctx, r.start); err != nil {
			return err
		}
	case to.epoch != noEpoch && r.leader.epoch != noEpoch && to.epoch != r.leader.epoch:
		// Two logs agree up to the end of their latest common epoch (KIP-320).
		end, err := r.askEndOfEpoch(ctx)
		if err != nil {
			return err
		} else if to.epoch > r.leader.epoch {
			return r.startAgain(ctx)
		} else if end.EndOffset >= 0 && end.EndOffset < to.next {
			r.out.Lost(0, fmt.Sprintf("the log was cut back from offset %d to %d, and reading goes on there", to.next, end.EndOffset))
			return r.moveTo(place{l.id, end.EndOffset, end.LeaderEpoch}, true)
		}
	}
	return r.moveTo(to, false)
}

// findPlace deals with a place that the log does not have.
func (r *reader) findPlace(ctx context.Context) error {
	start, err := r.askOffset(ctx, earliest)
	if err != nil {
		return err
	}
	if start > r.at.next {
		r.out.Lost(start-r.at.next, fmt.Sprintf("retention removed the offsets %d to %d before they were read", r.at.next, start-1))
		return r.moveTo(place{r.at.topic, start, noEpoch}, false)
	}
	if end, err := r.askOffset(ctx, latest); err != nil || end >= r.at.next {
		return cmp.Or(err, error(kerr.OffsetNotAvailable))
	}
	return r.startAgain(ctx)
}

// startAgain is for a log that has lost its end, when nobody knows from where. What is read twice is late, and so is seen.
func (r *reader) startAgain(ctx context.Context) error {
	start, err := r.askOffset(ctx, earliest)
	if err != nil {
		return err
	}
	r.out.Lost(0, fmt.Sprintf("the log is not the one that was read up to offset %d, and is read from its start", r.at.next))
	return r.moveTo(place{r.at.topic, start, noEpoch}, true)
}

func (r *reader) moveTo(to place, rewinds bool) error {
	if r.at = to; rewinds {
		r.sighted = nil
	}
	return r.send(live.Batch{Rewinds: rewinds})
}

// send ends a batch at the place.
func (r *reader) send(b live.Batch) error {
	at := r.at
	if b.Topic, b.Cursor = r.address.Path, at.String; r.group != nil {
		b.Saved = func() { r.group.note(r.number, at) }
	}
	r.progress = time.Now()
	return r.out.Send(b)
}

// handOn sends the records of the latest fetch, in batches that keep what all partitions queue within a bound.
func (r *reader) handOn(ctx context.Context, l *layout) error {
	most := min(max(512<<10/len(l.leaders), 8<<10), 32<<10)
	size, sent := 0, r.at
	flush := func() error {
		found := r.found(r.at.next - 1)
		if _, err := r.layoutSince(ctx, found); err != nil {
			return err
		}
		b := live.Batch{Written: found, More: r.at.next < r.answer.LastStableOffset}
		if r.at.next <= r.backlog {
			b.Written = found.Add(-min(max(found.Sub(r.stamp()), 0), mostBackdated))
		}
		size, sent = 0, r.at
		defer r.tellCaughtUp()
		return r.send(b)
	}
	add := func(offset int64, value []byte) error {
		r.out.Add(offset, value)
		r.at.next, r.at.epoch = offset+1, r.batch.PartitionLeaderEpoch
		if size += len(value); size < most {
			return nil
		}
		return flush()
	}
	more, err := r.nextBatch()
	for more {
		if err = r.eachRecord(r.at.next, add); err != nil {
			break
		}
		if r.end() > r.at.next {
			r.at.next, r.at.epoch = r.end(), r.batch.PartitionLeaderEpoch
		}
		more, err = r.nextBatch()
	}
	if err != nil && ctx.Err() == nil {
		err = live.Refuse(fmt.Errorf("the batch at offset %d cannot be read: %w", r.at.next, err))
	}
	if r.at != sent {
		err = cmp.Or(flush(), err)
	}
	return err
}

// sight takes the end that a fetch has found, open transactions included.
func (r *reader) sight(end int64, asked time.Time) {
	if len(r.sighted) == 0 {
		r.backlog = end
	}
	if last := len(r.sighted) - 1; last < 0 || end > r.sighted[last].end {
		r.sighted = append(r.sighted, sighting{end, time.Now(), asked})
	} else if end == r.sighted[last].end {
		r.sighted[last].still = asked
	}
	if r.tellCaughtUp(); r.at.next >= end {
		r.progress = asked
	} else if !r.progress.IsZero() && asked.Sub(r.progress) > stuckAfter {
		r.settings.Say("%s partition %d: offset %d cannot be read yet, as in a transaction that is still open; the other partitions wait for it", r.address, r.number, r.at.next)
		r.progress = time.Time{}
	}
}

func (r *reader) tellCaughtUp() {
	for len(r.sighted) > 1 && r.sighted[1].end <= r.at.next {
		r.sighted = r.sighted[1:]
	}
	if r.sighted[0].end <= r.at.next {
		r.out.CaughtUp(r.sighted[0].still)
	}
}

// found returns when an offset was first known to be there.
func (r *reader) found(offset int64) time.Time {
	if i := slices.IndexFunc(r.sighted, func(s sighting) bool { return s.end > offset }); i >= 0 {
		return r.sighted[i].found
	}
	return time.Now()
}

func (r *reader) broker() *kgo.Broker { return r.client.Broker(int(r.leader.broker)) }

// askOffset returns the earliest offset, or the one after the latest that can be read.
func (r *reader) askOffset(ctx context.Context, which int64) (int64, error) {
	request, asked := kmsg.NewPtrListOffsetsRequest(), kmsg.NewListOffsetsRequestTopicPartition()
	asked.Partition, asked.CurrentLeaderEpoch, asked.Timestamp = r.number, r.leader.epoch, which
	request.IsolationLevel = readCommitted
	request.Topics = []kmsg.ListOffsetsRequestTopic{{Topic: r.address.Path, Partitions: []kmsg.ListOffsetsRequestTopicPartition{asked}}}
	answer, err := request.RequestWith(ctx, r.broker())
	if err != nil {
		return 0, err
	}
	topic, _ := only(answer.Topics)
	found, err := only(topic.Partitions)
	return found.Offset, cmp.Or(err, kerr.ErrorForCode(found.ErrorCode))
}

func (r *reader) askEndOfEpoch(ctx context.Context) (end kmsg.OffsetForLeaderEpochResponseTopicPartition, err error) {
	request, asked := kmsg.NewPtrOffsetForLeaderEpochRequest(), kmsg.NewOffsetForLeaderEpochRequestTopicPartition()
	asked.Partition, asked.CurrentLeaderEpoch, asked.LeaderEpoch = r.number, r.leader.epoch, r.at.epoch
	request.ReplicaID = -1 // a consumer
	request.Topics = []kmsg.OffsetForLeaderEpochRequestTopic{{Topic: r.address.Path, Partitions: []kmsg.OffsetForLeaderEpochRequestTopicPartition{asked}}}
	answer, err := request.RequestWith(ctx, r.broker())
	if err != nil {
		return end, err
	}
	topic, _ := only(answer.Topics)
	end, err = only(topic.Partitions)
	return end, cmp.Or(err, kerr.ErrorForCode(end.ErrorCode))
}
