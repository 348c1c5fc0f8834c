package kafka

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/cepgen/cepgen/internal/kafkatest"
)

// fetched returns a broker's answer with each compression, keys, headers, tombstones, and transactions that overlap.
func fetched(t kafkatest.T) kmsg.FetchResponseTopicPartition {
	topic := kafkatest.New(t).NewTopic(1)
	records := func(label string) []*kgo.Record {
		records := topic.Records(0, label, strings.Repeat(label, 100), "", label)
		records[1].Key, records[2].Value, records[3].Headers = []byte("key"), nil, []kgo.RecordHeader{{Key: "name", Value: []byte("value")}}
		return records
	}
	for i, codec := range []kgo.CompressionCodec{kgo.NoCompression(), kgo.GzipCompression(), kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression()} {
		topic.Produce(topic.Client(kgo.ProducerBatchCompression(codec)), records(fmt.Sprint("codec ", i))...)
	}
	one, other := topic.Client(kgo.TransactionalID(topic.Name+"1")), topic.Client(kgo.TransactionalID(topic.Name+"2"))
	for i := range 4 {
		end := topic.Transaction(one, records(fmt.Sprint("one ", i))...)
		topic.Transaction(other, records(fmt.Sprint("other ", i))...)(i < 2)
		topic.Produce(one, records(fmt.Sprint("one again ", i))...)
		end(i%2 == 0)
	}
	return topic.Fetch(0)
}

func unpackAll(answer kmsg.FetchResponseTopicPartition, from int64) (records []string, err error) {
	var u unpacker
	answer.AbortedTransactions = slices.Clone(answer.AbortedTransactions)
	u.take(&answer, 0)
	for more := true; more && err == nil; {
		if more, err = u.nextBatch(); more {
			err = u.eachRecord(from, func(offset int64, value []byte) error {
				records = append(records, fmt.Sprint(offset, " ", string(value)))
				return nil
			})
		}
	}
	return records, err
}

func TestKafkaRecordsAreThoseThatTheClientFinds(t *testing.T) {
	answer := fetched(t)
	whole := answer.RecordBatches
	for cut := range 3 {
		answer.RecordBatches = whole[:len(whole)-cut*len(whole)/3]
		for from := range int64(22) { // up to within the first transaction
			read, _ := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{Offset: from, IsolationLevel: kgo.ReadCommitted()}, &answer, kgo.DefaultDecompressor(), nil)
			var want []string
			for _, r := range read.Records {
				if r.Value != nil {
					want = append(want, fmt.Sprint(r.Offset, " ", string(r.Value)))
				}
			}
			got, err := unpackAll(answer, from)
			if err != nil || !slices.Equal(got, want) || from+int64(cut) == 0 && len(got) != 3*(5+2*2+2) {
				t.Fatalf("from %d, got %.40q, %v; want %.40q", from, got, err, want)
			}
		}
	}
}

// Each byte of a batch is changed, with a checksum that fits and with one that does not.
func TestADamagedKafkaBatchIsAnError(t *testing.T) {
	answer := fetched(t)
	batch := answer.RecordBatches[:firstBatch(answer.RecordBatches)]
	for at := checkedAt; at < len(batch); at++ {
		answer.RecordBatches = slices.Clone(batch)
		answer.RecordBatches[at] ^= 0xff
		if records, err := unpackAll(answer, 0); err == nil {
			t.Fatalf("with byte %d changed, got %q", at, records)
		}
		binary.BigEndian.PutUint32(answer.RecordBatches[formatAt+1:], crc32.Checksum(answer.RecordBatches[checkedAt:], castagnoli))
		if records, _ := unpackAll(answer, 0); len(records) > 4 {
			t.Fatalf("with byte %d changed, got %q", at, records)
		}
	}
}
