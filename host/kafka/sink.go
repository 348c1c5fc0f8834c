package kafka

// A state file and a topic cannot be written as one, so one of them comes first, and can be done again. A match
// goes into a checkpoint, and only then into a transaction. That also commits a receipt: the number of its last
// match, as the offset of a group. After any failure, a kill included, a new producer of the same transactional
// id settles the transaction that was under way, reads the receipt, and sends what lies beyond it.

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/cepgen/cepgen/host/live"
)

const (
	// transactionTimeout is how long readers wait for the transaction of a program that was killed, unless it is
	// started again. An attempt is given up well before, so that to be fenced can only mean another producer.
	transactionTimeout = time.Minute
	attemptTimeout     = 30 * time.Second
	// A transaction holds at most so many matches.
	mostMatches = 20_000
	// defaultBatchBytes is below Kafka's own default for max.message.bytes, and mostBatchBytes below that for a request.
	defaultBatchBytes, mostBatchBytes = 1_000_000, 64 << 20
)

var errFenced = live.Refuse(errors.New("another process has taken over this output, with a copy of the state file or the same option transaction"))

// sink writes each match as one record.
type sink struct {
	*dialer
	ctx      context.Context
	settings live.Settings
	id       string // of the transactions, and of the group that holds the receipt
	session  string // tells this process's receipts from others

	client *kgo.Client // nil after a failure
	topic  topicID
	// latest is the receipt as it was last read or written, and inherited the one that this process found.
	latest, inherited *receipt
	overtaken         bool // the state file is older than the receipt, and that has been said
	most              int  // matches in the next transaction
}

func openSink(ctx context.Context, a *live.Address, s live.Settings) (live.Sink, error) {
	d, err := newDialer(a, s, "transaction")
	if err != nil {
		return nil, err
	}
	out := &sink{dialer: d, ctx: ctx, settings: s, id: cmp.Or(a.Options.Get("transaction"), "cepgen-"+s.Identity), session: rand.Text(), most: mostMatches}
	// A wrong password shows at once. A broker that is away may be back by the first match.
	err = live.Retry(ctx, func() error { return out.attempt(out.connect) }, func(err error) bool { return errors.Is(err, errHungUp) && !live.IsRefusal(err) })
	if live.IsRefusal(err) {
		return nil, err
	}
	return out, nil
}

func (s *sink) Transactional() {}

// attempt gives the producer up at any failure, since only a new one can learn what became of a transaction.
func (s *sink) attempt(do func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(s.ctx, attemptTimeout, errors.New("the brokers have not answered"))
	defer cancel()
	err := do(ctx)
	if err != nil && s.client != nil {
		s.client.Close()
		s.client = nil
	}
	if errors.Is(err, kerr.ProducerFenced) || errors.Is(err, kerr.InvalidProducerEpoch) {
		return errFenced
	} else if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return s.judge(err)
}

func (s *sink) connect(ctx context.Context) (err error) {
	if s.client != nil {
		return nil
	}
	// The client can commit offsets in a transaction only as a member of a group. So the requests for the receipt are
	// made here, in the first protocol for transactions, which brokers keep speaking beside that of KIP-890.
	versions := kversion.Stable()
	versions.SetMaxKeyVersion(kmsg.Produce.Int16(), 11)
	versions.SetMaxKeyVersion(kmsg.EndTxn.Int16(), 4)
	versions.SetMaxKeyVersion(kmsg.TxnOffsetCommit.Int16(), 4)
	batchBytes := int32(defaultBatchBytes)
	s.client, err = s.newClient(
		kgo.MaxVersions(versions), kgo.TransactionalID(s.id), kgo.TransactionTimeout(transactionTimeout),
		kgo.DefaultProduceTopic(s.address.Path), kgo.RecordPartitioner(byKey()), kgo.MaxBufferedRecords(mostMatches),
		kgo.ProducerBatchMaxBytesFn(func(string) int32 { return batchBytes }), kgo.MetadataMinAge(pollWait),
	)
	if err != nil {
		return live.Refuse(err)
	}
	l, err := s.askLayout(ctx, s.client)
	if err != nil {
		return err
	}
	s.topic, batchBytes = l.id, s.askBatchBytes(ctx)
	if s.latest != nil { // a process that was cut off must not fence the one that has replaced it
		if err := s.readReceipt(ctx, false); err != nil {
			return err
		}
	}
	if _, _, err := s.client.ProducerID(ctx); err != nil {
		return err
	}
	if err := s.readReceipt(ctx, true); err != nil || s.latest.session == s.session || !s.settings.Durable {
		return err
	}
	return s.claimReceipt(ctx)
}

// askBatchBytes returns the topic's limit on a batch, if the user may know it.
func (s *sink) askBatchBytes(ctx context.Context) int32 {
	request := kmsg.NewPtrDescribeConfigsRequest()
	request.Resources = []kmsg.DescribeConfigsRequestResource{{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: s.address.Path, ConfigNames: []string{"max.message.bytes"}}}
	if answer, err := request.RequestWith(ctx, s.client); err == nil {
		topic, _ := only(answer.Resources)
		if config, _ := only(topic.Configs); config.Value != nil {
			if limit, err := strconv.Atoi(*config.Value); err == nil {
				return int32(min(max(limit, 512), mostBatchBytes))
			}
		}
	}
	return defaultBatchBytes
}

// byKey partitions as Kafka's own producer does. A query that has no key keeps to one partition, and so to its order.
func byKey() kgo.Partitioner {
	return kgo.BasicConsistentPartitioner(func(topic string) func(*kgo.Record, int) int {
		hashed := kgo.StickyKeyPartitioner(nil).ForTopic(topic)
		return func(r *kgo.Record, partitions int) int {
			if r.Key == nil {
				r = &kgo.Record{Key: r.Headers[0].Value}
			}
			return hashed.Partition(r, partitions)
		}
	})
}

func (s *sink) Send(stop context.Context, matches []live.Match) (sent int, err error) {
	err = live.Deliver(stop, s.address, s.settings, func() error {
		for {
			err := s.attempt(func(ctx context.Context) (err error) {
				if err = s.connect(ctx); err == nil {
					if sent = s.skipSent(matches); sent == 0 {
						sent, err = s.transact(ctx, matches[:min(len(matches), s.most)])
					}
				}
				return err
			})
			// A broker refuses a whole batch for one record, so the transactions narrow down to that.
			refused, isRefused := errors.AsType[refusedBatch](err)
			switch {
			case !isRefused:
				return err
			case refused.of == 1:
				return live.Unwanted{Cause: refused.error}
			}
			s.most = max(refused.first, 1)
		}
	})
	return sent, err
}

// refusedBatch is the error for some matches, of which the broker will never take one.
type refusedBatch struct {
	error
	first, of int // the first match that failed, and the count of all
}

func isUnwanted(err error) bool {
	return errors.Is(err, kerr.MessageTooLarge) || errors.Is(err, kerr.RecordListTooLarge) || errors.Is(err, kerr.InvalidRecord)
}

func (s *sink) transact(ctx context.Context, matches []live.Match) (sent int, err error) {
	if err := s.client.BeginTransaction(); err != nil {
		return 0, err
	}
	if err := s.produce(ctx, matches); err != nil {
		if errors.As(err, new(refusedBatch)) {
			_ = s.client.EndTransaction(ctx, kgo.TryAbort) // or else the next producer does
		}
		return 0, err
	}
	next := s.receiptFor(matches[len(matches)-1])
	if err := s.writeReceipt(ctx, next); err != nil {
		return 0, err
	}
	if err := s.client.EndTransaction(ctx, kgo.TryCommit); err != nil {
		return 0, err
	}
	s.latest, s.most = next, min(2*s.most, mostMatches)
	return len(matches), nil
}

func (s *sink) produce(ctx context.Context, matches []live.Match) error {
	var promised sync.WaitGroup
	failures := make([]error, len(matches))
	promised.Add(len(matches))
	for i, m := range matches {
		record := &kgo.Record{Key: m.Key, Value: bytes.TrimSuffix(m.Text, []byte("\n")), Headers: []kgo.RecordHeader{{Key: "query", Value: []byte(m.Query)}}}
		s.client.Produce(ctx, record, func(_ *kgo.Record, err error) {
			failures[i] = err
			promised.Done()
		})
	}
	if err := s.client.Flush(ctx); err != nil {
		return err
	}
	promised.Wait()
	if first := slices.IndexFunc(failures, isUnwanted); first >= 0 {
		return refusedBatch{failures[first], first, len(matches)}
	}
	return cmp.Or(failures...)
}

func (s *sink) Close() {
	if s.client == nil {
		return
	}
	defer s.client.Close()
	if !s.settings.Durable && s.latest.session == s.session { // nobody will ask for the receipt
		ctx, cancel := context.WithTimeout(context.Background(), lastRequest)
		defer cancel()
		request := kmsg.NewPtrDeleteGroupsRequest()
		request.Groups = []string{s.id}
		_, _ = request.RequestWith(ctx, s.client) // or else it expires
	}
}
