package kafka

import (
	"context"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// pollWait is how often a quiet partition is found to be so.
	pollWait = 100 * time.Millisecond
	// fetchBytes is shared among the partitions. A broker sends a first batch whole, whatever its size.
	fetchBytes    = 16 << 20
	readCommitted = 1
)

// fetcher joins the fetches of the readers whose partitions one broker leads. A reader asks only once it has
// handed on all that it had, so one that is ahead in time takes neither memory nor room in a fetch.
type fetcher struct {
	*topic
	fetcherKey
	asks    chan *reader
	waiting []*reader // longest first, since the first is sure to be served
}

type fetcherKey struct {
	id     topicID
	broker int32
}

// fetch waits until the reader has something to unpack. Unless it is steady, any answer will do.
func (r *reader) fetch(ctx context.Context, l *layout) error {
	select {
	case r.fetcherFor(fetcherKey{l.id, r.leader.broker}).asks <- r:
	case <-ctx.Done():
		return ctx.Err()
	}
	return <-r.reply
}

func (t *topic) fetcherFor(key fetcherKey) *fetcher {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.fetchers[key] == nil {
		t.fetchers[key] = &fetcher{topic: t, fetcherKey: key, asks: make(chan *reader)}
		go t.fetchers[key].run()
	}
	return t.fetchers[key]
}

func (f *fetcher) run() {
	var due <-chan time.Time
	for {
		select {
		case r := <-f.asks:
			f.waiting = append(f.waiting, r)
		case <-due:
		case <-f.ctx.Done():
			f.fail(f.ctx.Err())
			return
		}
		for more := true; more; {
			select {
			case r := <-f.asks:
				f.waiting = append(f.waiting, r)
			default:
				more = false
			}
		}
		asked, before := time.Now(), len(f.waiting)
		starved, err := f.poll(asked)
		switch f.fail(err); {
		case len(f.waiting) == 0:
			due = nil
		case starved && len(f.waiting) < before:
			due = time.After(0)
		default:
			due = time.After(time.Until(asked.Add(pollWait)))
		}
	}
}

func (f *fetcher) fail(err error) {
	if err != nil {
		for _, r := range f.waiting {
			r.reply <- err
		}
		f.waiting = nil
	}
}

// poll makes one fetch, and reports whether it had no room for some partition.
func (f *fetcher) poll(asked time.Time) (starved bool, err error) {
	answer, err := f.request().RequestWith(f.ctx, f.client.Broker(int(f.broker)))
	if err != nil {
		return false, err
	}
	size := 0
	parts := map[int32]*kmsg.FetchResponseTopicPartition{} // a broker that enforces a quota sends none
	for _, topic := range answer.Topics {
		for i := range topic.Partitions {
			parts[topic.Partitions[i].Partition] = &topic.Partitions[i]
			size += len(topic.Partitions[i].RecordBatches)
		}
	}
	f.waiting = slices.DeleteFunc(f.waiting, func(r *reader) bool {
		part := parts[r.number]
		if part == nil {
			return false
		}
		err := kerr.ErrorForCode(part.ErrorCode)
		if err == nil {
			if r.sight(part.HighWatermark, asked); r.steady && firstBatch(part.RecordBatches) == 0 {
				starved = starved || r.at.next < part.LastStableOffset
				return false
			}
			r.take(part, size)
		}
		r.reply <- err
		return true
	})
	return starved, kerr.ErrorForCode(answer.ErrorCode)
}

func (f *fetcher) request() *kmsg.FetchRequest {
	request, leaders := kmsg.NewPtrFetchRequest(), f.current().leaders
	request.IsolationLevel, request.MinBytes, request.MaxBytes = readCommitted, 1, fetchBytes
	topic, ready := kmsg.FetchRequestTopic{Topic: f.address.Path, TopicID: f.id}, 0
	for _, r := range f.waiting {
		part := kmsg.NewFetchRequestTopicPartition()
		part.Partition, part.CurrentLeaderEpoch, part.FetchOffset = r.number, r.leader.epoch, r.at.next
		part.PartitionMaxBytes = int32(min(max(fetchBytes/len(leaders), 64<<10), 1<<20))
		if topic.Partitions = append(topic.Partitions, part); r.steady {
			ready++
		}
	}
	request.Topics = []kmsg.FetchRequestTopic{topic}
	for _, l := range leaders {
		if l.broker == f.broker {
			ready--
		}
	}
	if ready >= 0 { // otherwise a reader that is busy now would have to wait for this answer
		request.MaxWaitMillis = int32(pollWait.Milliseconds())
	}
	return request
}
