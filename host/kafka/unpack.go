package kafka

import (
	"encoding/binary"
	"fmt"
	"slices"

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
	records []kgo.Record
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

// unpack returns the next committed records and markers, and the place after them. At the end, that is the place given.
// The records are valid until the next call.
func (u *unpacker) unpack(at place) (records []*kgo.Record, end place, err error) {
	for end = at; end.next == at.next; {
		size := firstBatch(u.answer.RecordBatches)
		if size == 0 {
			return nil, at, nil
		}
		one := u.answer
		one.RecordBatches, u.answer.RecordBatches = one.RecordBatches[:size], one.RecordBatches[size:]
		options := kgo.ProcessFetchPartitionOpts{Offset: at.next, IsolationLevel: kgo.ReadCommitted(), KeepControlRecords: true, Pools: []kgo.Pool{u}}
		var read kgo.FetchPartition
		if read, end.next = kgo.ProcessFetchPartition(options, &one, decompressor, nil); read.Err != nil {
			return nil, at, live.Refuse(fmt.Errorf("the batch at offset %d cannot be read: %w", at.next, read.Err))
		}
		if records, end.epoch = read.Records, noEpoch; one.RecordBatches[formatAt] == formatWithEpoch {
			end.epoch = int32(binary.BigEndian.Uint32(one.RecordBatches[epochAt:]))
		}
	}
	if len(records) > 0 && records[0].Attrs.IsControl() { // the later batches of its producer are in another transaction
		u.answer.AbortedTransactions = slices.DeleteFunc(u.answer.AbortedTransactions, func(t kmsg.FetchResponseTopicPartitionAbortedTransaction) bool {
			return t.ProducerID == records[0].ProducerID && t.FirstOffset <= records[0].Offset
		})
	}
	return records, end, nil
}

// GetRecords is kgo.PoolRecords's, as is PutRecords.
func (u *unpacker) GetRecords(count int) []kgo.Record {
	u.records = slices.Grow(u.records[:0], count)
	return u.records[:count:count]
}

func (u *unpacker) PutRecords([]kgo.Record) {}
