package kafka

// The client can unpack batches too, but it makes of each record a struct several times the size of a short
// event, which costs a third as much as matching it. So only the header and the compression are left to it.

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// A record batch starts with its first offset, the length of the rest, its leader's epoch, its format, and a checksum of the rest.
const lengthAt, epochAt, formatAt, checkedAt = 8, 12, 16, 21

// These are in a batch's attributes.
const (
	compressionBits  = 0x07
	transactionalBit = 0x10
	controlBit       = 0x20
)

var (
	castagnoli   = crc32.MakeTable(crc32.Castagnoli)
	decompressor = kgo.DefaultDecompressor(&unpacked)
	unpacked     buffers
	errDamaged   = errors.New("it is damaged")
)

// buffers is a kgo.PoolDecompressBytes.
type buffers struct{ pool sync.Pool }

func (b *buffers) GetDecompressBytes([]byte, kgo.CompressionCodecType) []byte {
	if buffer, ok := b.pool.Get().(*[]byte); ok {
		return *buffer
	}
	return nil
}

func (b *buffers) PutDecompressBytes(buffer []byte) { b.pool.Put(&buffer) }

// firstBatch returns the size of the first of some batches, or 0 if the limit on a fetch has cut it short.
func firstBatch(batches []byte) int {
	if len(batches) <= formatAt {
		return 0
	}
	if size := epochAt + int64(binary.BigEndian.Uint32(batches[lengthAt:])); size <= int64(len(batches)) {
		return int(size)
	}
	return 0
}

// unpacker reads a partition's part of a fetch, one batch at a time, since all of it unpacked may be huge.
type unpacker struct {
	answer kmsg.FetchResponseTopicPartition
	batch  kmsg.RecordBatch // the latest
}

// take keeps a part of an answer of so many bytes. A small one is copied, or it would keep all the others in memory.
func (u *unpacker) take(part *kmsg.FetchResponseTopicPartition, of int) {
	if u.answer = *part; len(part.RecordBatches) < of/4 {
		u.answer.RecordBatches = slices.Clone(part.RecordBatches)
	}
}

// nextBatch moves on to one, and reports whether there is any.
func (u *unpacker) nextBatch() (bool, error) {
	size := firstBatch(u.answer.RecordBatches)
	data := u.answer.RecordBatches[:size]
	switch u.answer.RecordBatches = u.answer.RecordBatches[size:]; {
	case size == 0:
		u.answer.RecordBatches, u.batch.Records = nil, nil
		return false, nil
	case size > formatAt && data[formatAt] != 2:
		return false, fmt.Errorf("it is in the message format %d, and only that of Kafka 0.11 and later is read", data[formatAt])
	case u.batch.ReadFrom(data) != nil || crc32.Checksum(data[checkedAt:], castagnoli) != uint32(u.batch.CRC):
		return false, errDamaged
	}
	return true, nil
}

// end is the offset after the batch. Compaction may have removed its last records, or all.
func (u *unpacker) end() int64 { return u.batch.FirstOffset + int64(u.batch.LastOffsetDelta) + 1 }

func (u *unpacker) stamp() time.Time { return time.UnixMilli(u.batch.MaxTimestamp) }

// isCommitted reports whether the batch has records to be read. The broker lists where each aborted transaction
// begins, and it lasts up to the next marker of its producer.
func (u *unpacker) isCommitted() bool {
	b := &u.batch
	begun := func(t kmsg.FetchResponseTopicPartitionAbortedTransaction) bool {
		return t.ProducerID == b.ProducerID && t.FirstOffset <= b.FirstOffset
	}
	if b.Attributes&controlBit != 0 {
		u.answer.AbortedTransactions = slices.DeleteFunc(u.answer.AbortedTransactions, begun)
		return false
	}
	return b.Attributes&transactionalBit == 0 || !slices.ContainsFunc(u.answer.AbortedTransactions, begun)
}

// eachRecord visits the batch's committed records from an offset on, less tombstones, until that fails.
func (u *unpacker) eachRecord(from int64, visit func(offset int64, value []byte) error) (err error) {
	if !u.isCommitted() || u.batch.NumRecords == 0 {
		return nil
	}
	records := u.batch.Records
	if codec := kgo.CompressionCodecType(u.batch.Attributes & compressionBits); codec != kgo.CodecNone {
		if records, err = decompressor.Decompress(records, codec); err != nil {
			return fmt.Errorf("%w: %w", errDamaged, err)
		}
		defer unpacked.PutDecompressBytes(records)
	}
	for range u.batch.NumRecords {
		var record, value []byte
		if record, records = cutBytes(records); len(record) == 0 {
			return errDamaged
		}
		_, record = cutNumber(record[1:]) // after its attributes, its time
		delta, record := cutNumber(record)
		_, record = cutBytes(record) // its key
		// The count of its headers follows, so a record with nothing left was cut short.
		if value, record = cutBytes(record); len(record) == 0 || delta < 0 || delta > int64(u.batch.LastOffsetDelta) {
			return errDamaged
		}
		if offset := u.batch.FirstOffset + delta; offset >= from && len(value) > 0 {
			if err := visit(offset, value); err != nil {
				return err
			}
			from = offset + 1
		}
	}
	return nil
}

// cutNumber leaves no rest if there is no number.
func cutNumber(data []byte) (number int64, rest []byte) {
	zigzag, size := binary.Uvarint(data) // unlike Varint, it is inlined
	if size <= 0 {
		return 0, nil
	}
	return int64(zigzag>>1) ^ -int64(zigzag&1), data[size:]
}

// cutBytes reads some that follow their count, which is negative for null.
func cutBytes(data []byte) (field, rest []byte) {
	size, rest := cutNumber(data)
	if size = max(size, 0); size > int64(len(rest)) {
		return nil, nil
	}
	return rest[:size], rest[size:]
}
