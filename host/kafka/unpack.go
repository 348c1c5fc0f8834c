package kafka

import (
	"encoding/binary"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/cepgen/cepgen/host/live"
)

// A record batch starts with its first offset, the length of the rest, its leader's epoch, and its format.
const (
	lengthAt, epochAt, formatAt = 8, 12, 16
	formatWithEpoch             = 2
)

// unpacker reads a partition's part of a fetch, one record batch at a time, since all of it unpacked may be huge.
type unpacker struct {
	answer  kmsg.FetchResponseTopicPartition
	storage []byte // of its batches
	records []record
	stamp   time.Time // of the latest
}

type record struct {
	offset int64
	value  []byte
}

var decompressor = kgo.DefaultDecompressor()

// take copies an answer, which would otherwise keep those of all other partitions in memory.
func (u *unpacker) take(answer *kmsg.FetchResponseTopicPartition) {
	u.answer, u.storage = *answer, append(u.storage[:0], answer.RecordBatches...)
	u.answer.RecordBatches = u.storage
}

// firstBatch returns the size of the first of some batches, or 0 if the limit on a fetch has cut it short.
func firstBatch(batches []byte) int {
	if len(batches) <= formatAt {
		return 0
	}
	if size := epochAt + int64(binary.BigEndian.Uint32(batches[lengthAt:])); size > formatAt && size <= int64(len(batches)) {
		return int(size)
	}
	return 0
}

// unpack returns the committed records of the next batch, and the place after it. At the end, that is the place given.
// The records are valid until the next call.
func (u *unpacker) unpack(at place) (records []record, end place, err error) {
	room := rooms.Get().(*room)
	defer rooms.Put(room)
	var read kgo.FetchPartition
	for end = at; end.next == at.next; {
		size := firstBatch(u.answer.RecordBatches)
		if size == 0 {
			return nil, at, nil
		}
		one := u.answer
		one.RecordBatches, u.answer.RecordBatches = one.RecordBatches[:size], one.RecordBatches[size:]
		options := kgo.ProcessFetchPartitionOpts{Offset: at.next, IsolationLevel: kgo.ReadCommitted(), KeepControlRecords: true, Pools: room.pools[:]}
		if read, end.next = kgo.ProcessFetchPartition(options, &one, decompressor, nil); read.Err != nil {
			return nil, at, live.Refuse(fmt.Errorf("the batch at offset %d cannot be read: %w", at.next, read.Err))
		}
		if end.epoch = noEpoch; one.RecordBatches[formatAt] == formatWithEpoch {
			end.epoch = int32(binary.BigEndian.Uint32(one.RecordBatches[epochAt:]))
		}
	}
	u.records = u.records[:0]
	for _, r := range read.Records {
		if r.Attrs.IsControl() { // the later batches of its producer are in another transaction
			u.answer.AbortedTransactions = slices.DeleteFunc(u.answer.AbortedTransactions, func(t kmsg.FetchResponseTopicPartitionAbortedTransaction) bool {
				return t.ProducerID == r.ProducerID && t.FirstOffset <= r.Offset
			})
		} else if len(r.Value) > 0 { // or else it is a tombstone
			u.records, u.stamp = append(u.records, record{r.Offset, r.Value}), r.Timestamp
		}
	}
	return u.records, end, nil
}

// room is a kgo.PoolRecords for one batch. The client's records are several times the size of a short event, so no
// reader keeps them while it waits.
type room struct {
	records []kgo.Record
	pools   [1]kgo.Pool
}

var rooms = sync.Pool{New: func() any {
	r := new(room)
	r.pools[0] = r
	return r
}}

func (r *room) GetRecords(count int) []kgo.Record {
	r.records = slices.Grow(r.records[:0], count)
	return r.records[:count:count]
}

func (r *room) PutRecords([]kgo.Record) {}
