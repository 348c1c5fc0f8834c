package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/cepgen/cepgen/host/live"
)

// commitPause is the least time between two commits.
const commitPause = time.Second

// group tells a consumer group of the offsets that checkpoints hold. It is no member, and never reads them back.
type group struct {
	topic *topic
	name  string
	noted chan struct{}

	mutex sync.Mutex
	fresh map[int32]place // not committed yet
}

func newGroup(t *topic, name string) (*group, error) {
	if name == "" {
		return nil, errors.New("the option group needs a name")
	}
	return &group{topic: t, name: name, noted: make(chan struct{}, 1), fresh: map[int32]place{}}, nil
}

func (g *group) note(partition int32, at place) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.fresh[partition] = at
	select {
	case g.noted <- struct{}{}:
	default:
	}
}

// run commits until ctx ends, and once more. Matching does not depend on it, so only a refusal from the start is an error.
func (g *group) run(ctx context.Context) error {
	worked, failing := false, false
	warn := func(err error) {
		if err != nil && !failing {
			g.topic.settings.Say("%s: %v", g.topic.address, g.topic.address.Hide(err))
		}
		failing = err != nil
	}
	for ; ctx.Err() == nil; sleep(ctx, commitPause) {
		if !failing {
			select {
			case <-g.noted:
			case <-ctx.Done():
			}
		}
		if err := g.commit(ctx); live.IsRefusal(err) && !worked {
			return err
		} else if worked = worked || err == nil; ctx.Err() == nil {
			warn(err)
		}
	}
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastRequest)
	defer cancel()
	warn(g.commit(last))
	return nil
}

func (g *group) commit(ctx context.Context) error {
	id := g.topic.current().id
	g.mutex.Lock()
	maps.DeleteFunc(g.fresh, func(_ int32, at place) bool { return at.topic.differs(id) })
	places := maps.Clone(g.fresh)
	g.mutex.Unlock()
	if len(places) == 0 {
		return nil
	}
	err := g.topic.judge(g.request(ctx, id, places))
	if errors.Is(err, kerr.UnknownMemberID) || errors.Is(err, kerr.IllegalGeneration) {
		err = live.Refuse(errors.New("it has members; name one that no consumer uses"))
	}
	if err != nil {
		return fmt.Errorf("cannot commit offsets to the group %s: %w", g.name, err)
	}
	g.mutex.Lock()
	defer g.mutex.Unlock()
	maps.DeleteFunc(g.fresh, func(partition int32, at place) bool { return places[partition] == at })
	return nil
}

func (g *group) request(ctx context.Context, id topicID, places map[int32]place) error {
	request, topic := kmsg.NewPtrOffsetCommitRequest(), kmsg.OffsetCommitRequestTopic{Topic: g.topic.address.Path, TopicID: id}
	for partition, at := range places {
		part := kmsg.NewOffsetCommitRequestTopicPartition()
		part.Partition, part.Offset, part.LeaderEpoch = partition, at.next, at.epoch
		topic.Partitions = append(topic.Partitions, part)
	}
	request.Group, request.Topics = g.name, []kmsg.OffsetCommitRequestTopic{topic}
	answer, err := request.RequestWith(ctx, g.topic.client)
	if err != nil {
		return err
	}
	committed, err := only(answer.Topics)
	for _, part := range committed.Partitions {
		err = cmp.Or(err, kerr.ErrorForCode(part.ErrorCode))
	}
	return err
}
