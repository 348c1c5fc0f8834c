// Package kafka reads a Kafka topic, and writes matches to one. Importing it makes a program able to.
package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/secure"
)

func init() { live.Register(live.Protocol{Source: openSource, Sink: openSink}, "kafka", "kafkas") }

const (
	// clientRetries is how long the client tries a request again by itself, before the failure is told.
	clientRetries = time.Second
	// A broker that hangs up on each connection for this long, and has never answered, wants other settings.
	hangUpsLast = 3 * time.Second
	// lastRequest is how long a request may take as the program ends.
	lastRequest = 1500 * time.Millisecond
)

var topicName = regexp.MustCompile(`^[A-Za-z0-9._-]{1,249}$`)

// dialer makes the clients for an address, and judges their errors.
type dialer struct {
	address *live.Address
	options []kgo.Opt

	mutex       sync.Mutex
	answered    bool
	hungUpSince time.Time
	loginHungUp bool
}

func newDialer(a *live.Address, s live.Settings, options ...string) (*dialer, error) {
	if err := a.Allow(append(options, "sasl")...); err != nil {
		return nil, err
	}
	if !topicName.MatchString(a.Path) {
		return nil, errors.New("name one topic, of letters, digits, '.', '_' and '-', as in kafka://host:9092/events")
	}
	d := &dialer{address: a}
	d.options = []kgo.Opt{
		kgo.SeedBrokers(strings.Split(a.Host, ",")...), kgo.ClientID("cepgen"), kgo.RetryTimeout(clientRetries), kgo.DisableClientMetrics(), kgo.WithHooks(d),
	}
	if a.Scheme == "kafkas" {
		config, err := secure.Client(s.Security)
		if err != nil {
			return nil, err
		}
		d.options = append(d.options, kgo.DialTLSConfig(config))
	}
	if a.User != nil || a.Options.Has("sasl") {
		mechanism, err := login(a)
		if err != nil {
			return nil, err
		}
		d.options = append(d.options, kgo.SASL(mechanism))
	}
	return d, nil
}

func login(a *live.Address) (sasl.Mechanism, error) {
	user := a.User.Username()
	password, _ := a.User.Password()
	if user == "" || password == "" {
		return nil, errors.New("SASL needs user:password@ before the brokers")
	}
	switch strings.ToLower(a.Options.Get("sasl")) {
	case "", "plain":
		return plain.Auth{User: user, Pass: password}.AsMechanism(), nil
	case "scram-sha-256":
		return scram.Auth{User: user, Pass: password}.AsSha256Mechanism(), nil
	case "scram-sha-512":
		return scram.Auth{User: user, Pass: password}.AsSha512Mechanism(), nil
	}
	return nil, errors.New("the option sasl takes plain, scram-sha-256 or scram-sha-512")
}

// newClient connects only once it has a request to send.
func (d *dialer) newClient(more ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(append(more, d.options...)...)
}

// OnBrokerRead is kgo.HookBrokerRead's. Some brokers answer a wrong password by hanging up.
func (d *dialer) OnBrokerRead(_ kgo.BrokerMetadata, key int16, _ int, _, _ time.Duration, err error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	switch kmsg.Key(key) {
	case kmsg.SASLAuthenticate:
		d.loginHungUp = errors.Is(err, io.EOF)
	case kmsg.Metadata:
		d.answered = d.answered || err == nil
	}
}

// errHungUp may become a live.Refusal.
var errHungUp = errors.New("the broker hung up")

// lasting are the errors that trying again will not cure, each with what will.
var lasting = map[*kerr.Error]string{
	kerr.SaslAuthenticationFailed:           "check the user, the password and the option sasl",
	kerr.UnsupportedSaslMechanism:           "the option sasl takes plain, scram-sha-256 or scram-sha-512",
	kerr.IllegalSaslState:                   "this port of the broker may take no password",
	kerr.TopicAuthorizationFailed:           "the user needs Read on the topic, and for matches Write too",
	kerr.GroupAuthorizationFailed:           "the user needs Read on the group",
	kerr.TransactionalIDAuthorizationFailed: "the user needs Write on the transactional id",
	kerr.ClusterAuthorizationFailed:         "the user lacks a right",
	kerr.InvalidTopicException:              "choose another topic",
	kerr.InvalidGroupID:                     "choose another group",
	kerr.InvalidTransactionTimeout:          "transaction.max.timeout.ms must be at least " + fmt.Sprint(transactionTimeout.Milliseconds()),
	kerr.UnsupportedVersion:                 "the broker is too old",
	kerr.UnsupportedForMessageFormat:        "the topic's message format is too old",
}

// judge makes a live.Refusal of an error that trying again will not cure.
func (d *dialer) judge(err error) error {
	if err == nil || live.IsRefusal(err) {
		return err
	}
	if answer, ok := errors.AsType[*kerr.Error](err); ok && lasting[answer] != "" {
		return live.Refuse(fmt.Errorf("%s; %s", strings.TrimSuffix(err.Error(), "."), lasting[answer]))
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.answered || !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, syscall.ECONNRESET) {
		d.hungUpSince = time.Time{}
		return secure.Judge(err)
	}
	if d.loginHungUp {
		err = fmt.Errorf("%w at the SASL login; %s", errHungUp, lasting[kerr.SaslAuthenticationFailed])
	} else {
		err = fmt.Errorf("%w without an answer; a port with TLS needs kafkas://, one without it kafka://, and one with SASL user:password@", errHungUp)
	}
	if d.hungUpSince = cmp.Or(d.hungUpSince, time.Now()); time.Since(d.hungUpSince) >= hangUpsLast {
		return live.Refuse(err)
	}
	return err
}

// layout is what a topic is made of.
type layout struct {
	asked   time.Time
	id      topicID
	leaders []leader // by partition
}

// topicID tells a topic from an earlier one of its name. It is zero before Kafka 2.8.
type topicID [16]byte

func (id topicID) differs(other topicID) bool {
	return id != other && id != topicID{} && other != topicID{}
}

type leader struct{ broker, epoch int32 }

func (d *dialer) askLayout(ctx context.Context, client *kgo.Client) (*layout, error) {
	request, asked := kmsg.NewPtrMetadataRequest(), time.Now()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &d.address.Path}}
	answer, err := request.RequestWith(ctx, client)
	if err != nil {
		return nil, err
	}
	topic, err := only(answer.Topics)
	if err = cmp.Or(err, kerr.ErrorForCode(topic.ErrorCode)); errors.Is(err, kerr.UnknownTopicOrPartition) {
		return nil, live.Refuse(errors.New("the topic does not exist"))
	} else if err != nil {
		return nil, err
	}
	l := &layout{asked: asked, id: topic.TopicID, leaders: make([]leader, len(topic.Partitions))}
	for _, p := range topic.Partitions {
		if p.Partition < 0 || int(p.Partition) >= len(l.leaders) {
			return nil, errIncomplete
		}
		l.leaders[p.Partition] = leader{p.Leader, p.LeaderEpoch}
	}
	if len(l.leaders) == 0 {
		return nil, errIncomplete
	}
	return l, nil
}

var errIncomplete = errors.New("the broker's answer is incomplete")

// only returns the part of an answer to a request that had one part.
func only[T any](parts []T) (part T, err error) {
	if len(parts) != 1 {
		return part, errIncomplete
	}
	return parts[0], nil
}

// sleep reports whether ctx has outlasted a pause.
func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
