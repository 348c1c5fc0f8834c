// Package kafkatest gives tests and benchmarks a Kafka cluster: kfake on loopback, or the one that CEPGEN_TEST_KAFKA names.
package kafkatest

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// EnvBrokers names the variable that holds HOST:PORT[,HOST:PORT] of real brokers, with no TLS or SASL.
const EnvBrokers = "CEPGEN_TEST_KAFKA"

const patience = time.Minute

// T is a test, or what a benchmark has in its place.
type T interface {
	Helper()
	Fatal(...any)
	Cleanup(func())
}

// Cluster is some brokers, and a client of theirs.
type Cluster struct {
	T
	Fake    *kfake.Cluster // nil if they are real
	Brokers string
	client  *kgo.Client
	options []kgo.Opt
}

// New returns the real brokers, if there are any, or else three of kfake.
func New(t T) *Cluster {
	if brokers := os.Getenv(EnvBrokers); brokers != "" {
		return connect(t, nil, brokers)
	}
	return NewFake(t, nil)
}

// NewFake is for a test that sets the brokers up, or makes them fail. The options of its client must fit theirs.
func NewFake(t T, options []kfake.Opt, client ...kgo.Opt) *Cluster {
	fake, err := kfake.NewCluster(options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(fake.Close)
	return connect(t, fake, strings.Join(fake.ListenAddrs(), ","), client...)
}

func connect(t T, fake *kfake.Cluster, brokers string, options ...kgo.Opt) *Cluster {
	c := &Cluster{T: t, Fake: fake, Brokers: brokers}
	c.options = append(options, kgo.SeedBrokers(strings.Split(brokers, ",")...), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.MetadataMinAge(10*time.Millisecond))
	c.client = c.Client()
	return c
}

// Check ends the test at an error.
func (c *Cluster) Check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

// Client returns a new one, whose records name their partitions.
func (c *Cluster) Client(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, c.options...)...)
	c.Check(err)
	c.Cleanup(client.Close)
	return client
}

func (c *Cluster) context() context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	c.Cleanup(cancel)
	return ctx
}

// Topic is one with a name of its own.
type Topic struct {
	*Cluster
	Name       string
	Partitions int
}

// NewTopic makes a topic, which lasts as long as the test. Its settings are each NAME=VALUE.
func (c *Cluster) NewTopic(partitions int, settings ...string) *Topic {
	t := &Topic{Cluster: c, Name: "cepgen-test-" + rand.Text()[:8]}
	if t.Create(partitions, settings...); c.Fake == nil {
		c.Cleanup(t.Delete)
	}
	return t
}

// Address is the topic's, for cepgen.
func (t *Topic) Address() string { return "kafka://" + t.Brokers + "/" + t.Name }

// Create makes the topic, which must not exist.
func (t *Topic) Create(partitions int, settings ...string) {
	request, topic := kmsg.NewPtrCreateTopicsRequest(), kmsg.CreateTopicsRequestTopic{Topic: t.Name, NumPartitions: int32(partitions), ReplicationFactor: -1}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		topic.Configs = append(topic.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: name, Value: &value})
	}
	request.Topics = append(request.Topics, topic)
	answer, err := request.RequestWith(t.context(), t.client)
	t.Check(err)
	t.Check(kerr.ErrorForCode(answer.Topics[0].ErrorCode))
	t.await(partitions)
}

// Grow adds partitions, up to a count.
func (t *Topic) Grow(partitions int) {
	request := kmsg.NewPtrCreatePartitionsRequest()
	request.Topics = []kmsg.CreatePartitionsRequestTopic{{Topic: t.Name, Count: int32(partitions)}}
	answer, err := request.RequestWith(t.context(), t.client)
	t.Check(err)
	t.Check(kerr.ErrorForCode(answer.Topics[0].ErrorCode))
	t.await(partitions)
}

// await lets the news of a change reach the brokers, and has the client forget what it knew.
func (t *Topic) await(partitions int) {
	if t.Partitions, t.client = partitions, t.Client(); t.Fake == nil {
		time.Sleep(time.Second)
	}
}

// Delete removes the topic.
func (t *Topic) Delete() {
	request := kmsg.NewPtrDeleteTopicsRequest()
	request.TopicNames, request.Topics = []string{t.Name}, []kmsg.DeleteTopicsRequestTopic{{Topic: &t.Name}}
	answer, err := request.RequestWith(t.context(), t.client)
	t.Check(err)
	t.Check(kerr.ErrorForCode(answer.Topics[0].ErrorCode))
	t.await(0)
}

// Expire removes a partition's records before an offset, as retention does.
func (t *Topic) Expire(partition int, before int64) {
	request := kmsg.NewPtrDeleteRecordsRequest()
	request.Topics = []kmsg.DeleteRecordsRequestTopic{{Topic: t.Name, Partitions: []kmsg.DeleteRecordsRequestTopicPartition{{Partition: int32(partition), Offset: before}}}}
	answer, err := request.RequestWith(t.context(), t.client)
	t.Check(err)
	t.Check(kerr.ErrorForCode(answer.Topics[0].Partitions[0].ErrorCode))
}

// Records makes a record of each text, less its line end.
func (t *Topic) Records(partition int, texts ...string) (records []*kgo.Record) {
	for _, text := range texts {
		records = append(records, &kgo.Record{Topic: t.Name, Partition: int32(partition), Value: []byte(strings.TrimSuffix(text, "\n"))})
	}
	return records
}

// Write adds texts to a partition.
func (t *Topic) Write(partition int, texts ...string) {
	t.Produce(nil, t.Records(partition, texts...)...)
}

// Produce adds records, through the cluster's own client if none is given.
func (c *Cluster) Produce(client *kgo.Client, records ...*kgo.Record) {
	c.Helper()
	c.Check(cmp.Or(client, c.client).ProduceSync(c.context(), records...).FirstErr())
}

// Transaction writes records in one, and returns the function that ends it.
func (c *Cluster) Transaction(client *kgo.Client, records ...*kgo.Record) (end func(commit bool)) {
	c.Check(client.BeginTransaction())
	c.Produce(client, records...)
	return func(commit bool) { c.Check(client.EndTransaction(c.context(), kgo.TransactionEndTry(commit))) }
}

// Fetch returns a leader's answer to a read_committed request for a partition, from its start.
func (t *Topic) Fetch(partition int) kmsg.FetchResponseTopicPartition {
	describe := kmsg.NewPtrMetadataRequest()
	describe.Topics = []kmsg.MetadataRequestTopic{{Topic: &t.Name}}
	layout, err := describe.RequestWith(t.context(), t.client)
	t.Check(err)
	request, part := kmsg.NewPtrFetchRequest(), kmsg.NewFetchRequestTopicPartition()
	part.Partition, part.PartitionMaxBytes, request.IsolationLevel = int32(partition), 1<<20, 1
	request.Topics = []kmsg.FetchRequestTopic{{Topic: t.Name, TopicID: layout.Topics[0].TopicID, Partitions: []kmsg.FetchRequestTopicPartition{part}}}
	t.await(t.Partitions) // for the last marker
	answer, err := request.RequestWith(t.context(), t.client.Broker(int(layout.Topics[0].Partitions[partition].Leader)))
	t.Check(err)
	return answer.Topics[0].Partitions[0]
}

// Reader follows a topic as a read_committed consumer.
type Reader struct {
	*Topic
	client  *kgo.Client
	Records []*kgo.Record
}

// Reader starts at the topic's start.
func (t *Topic) Reader() *Reader {
	return &Reader{Topic: t, client: t.Client(kgo.ConsumeTopics(t.Name), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.FetchMaxWait(50*time.Millisecond))}
}

// Poll reads for a moment, and returns the count of records so far.
func (r *Reader) Poll(moment time.Duration) int {
	ctx, cancel := context.WithTimeout(context.Background(), moment)
	defer cancel()
	r.Records = append(r.Records, r.client.PollFetches(ctx).Records()...)
	return len(r.Records)
}

// End adds up the partitions' last offsets: of all that is written, or of what no open transaction holds back.
func (t *Topic) End(stable bool) (sum int64) {
	request := kmsg.NewPtrListOffsetsRequest()
	if request.Topics = []kmsg.ListOffsetsRequestTopic{{Topic: t.Name}}; stable {
		request.IsolationLevel = 1
	}
	for i := range t.Partitions {
		request.Topics[0].Partitions = append(request.Topics[0].Partitions, kmsg.ListOffsetsRequestTopicPartition{Partition: int32(i), CurrentLeaderEpoch: -1, Timestamp: -1})
	}
	answer, err := request.RequestWith(t.context(), t.client)
	t.Check(err)
	for _, p := range answer.Topics[0].Partitions {
		sum += p.Offset
	}
	return sum
}

// Committed returns a group's offset for each partition, or -1.
func (t *Topic) Committed(group string) []int64 {
	request, offsets := kmsg.NewPtrOffsetFetchRequest(), make([]int64, t.Partitions)
	request.Group, request.Topics = group, []kmsg.OffsetFetchRequestTopic{{Topic: t.Name}}
	for i := range offsets {
		offsets[i], request.Topics[0].Partitions = -1, append(request.Topics[0].Partitions, int32(i))
	}
	answer, err := request.RequestWith(t.context(), t.client)
	t.Check(err)
	for _, topic := range answer.Topics {
		for _, p := range topic.Partitions {
			offsets[p.Partition] = p.Offset
		}
	}
	return offsets
}
