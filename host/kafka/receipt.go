package kafka

import (
	"cmp"
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/cepgen/cepgen/host/live"
)

// receipt says which matches the topic has. It is a group's offset for partition 0, and the metadata beside that.
type receipt struct {
	number   int64  // of the last
	match    string // its live.MatchID
	identity string // of the state that counts them
	session  string // of the process that sent it
}

const receiptFormat = "cepgen 1 %s %s %s"

func (r *receipt) metadata() string {
	return fmt.Sprintf(receiptFormat, r.match, r.identity, r.session)
}

func parseReceipt(offset int64, metadata string) (*receipt, error) {
	r := &receipt{number: offset}
	_, err := fmt.Sscanf(metadata, receiptFormat, &r.match, &r.identity, &r.session)
	return r, err
}

func (s *sink) receiptFor(m live.Match) *receipt {
	return &receipt{m.Number, live.MatchID(s.settings.Identity, m.Number, m.Text), s.settings.Identity, s.session}
}

// skipSent counts the first of some matches that the topic has already.
func (s *sink) skipSent(matches []live.Match) int {
	if s.latest.identity != s.settings.Identity {
		return 0
	}
	count := int(min(max(s.latest.number-matches[0].Number+1, 0), int64(len(matches))))
	if count == 0 {
		return 0
	}
	switch last := matches[count-1]; {
	case last.Number < s.latest.number && !s.overtaken:
		s.overtaken = true
		s.settings.Say("%s: a later copy of the state file has sent the matches up to number %d, so those are not sent again", s.address, s.latest.number)
	case last.Number == s.latest.number && s.receiptFor(last).match != s.latest.match:
		s.settings.Say("%s: match %d is not the one that was sent under that number, so some up to it may be missing or repeated", s.address, last.Number)
	}
	return count
}

// readReceipt waits for a transaction that is ending, if it is to be stable.
func (s *sink) readReceipt(ctx context.Context, stable bool) error {
	request, group := kmsg.NewPtrOffsetFetchRequest(), kmsg.NewOffsetFetchRequestGroup()
	group.Group, group.Topics = s.id, []kmsg.OffsetFetchRequestGroupTopic{{Topic: s.address.Path, TopicID: s.topic, Partitions: []int32{0}}}
	request.Groups, request.RequireStable = []kmsg.OffsetFetchRequestGroup{group}, stable
	var part kmsg.OffsetFetchResponseGroupTopicPartition
	err := whileEnding(ctx, func() error {
		answer, err := request.RequestWith(ctx, s.client)
		if err != nil {
			return err
		}
		group, _ := only(answer.Groups)
		if group.ErrorCode == kerr.GroupIDNotFound.Code {
			return nil
		}
		topic, _ := only(group.Topics)
		part, err = only(topic.Partitions)
		return cmp.Or(kerr.ErrorForCode(group.ErrorCode), err, kerr.ErrorForCode(part.ErrorCode))
	})
	if err != nil {
		return fmt.Errorf("reading the group %s: %w", s.id, err)
	}
	found := new(receipt)
	if part.Metadata != nil && *part.Metadata != "" {
		if found, err = parseReceipt(part.Offset, *part.Metadata); err != nil {
			return live.Refuse(fmt.Errorf("the group %s holds an offset that this cepgen did not write; give the option transaction another name", s.id))
		}
	}
	switch {
	case s.latest == nil:
		s.inherited = found
	case found.session != "" && found.session != s.session && found.session != s.inherited.session:
		return errFenced
	}
	s.latest = found
	return nil
}

// claimReceipt puts this process's name on the receipt, so that one which it has replaced knows that before the first match.
func (s *sink) claimReceipt(ctx context.Context) (err error) {
	claimed := s.receiptFor(live.Match{})
	if s.latest.identity == claimed.identity {
		claimed.number, claimed.match = s.latest.number, s.latest.match
	}
	if err := s.writeReceipt(ctx, claimed); err != nil {
		return err
	}
	end := kmsg.NewPtrEndTxnRequest() // the client ends only a transaction that has records
	end.TransactionalID, end.Commit = s.id, true
	if end.ProducerID, end.ProducerEpoch, err = s.client.ProducerID(ctx); err != nil {
		return err
	}
	err = whileEnding(ctx, func() error {
		answer, err := end.RequestWith(ctx, s.client)
		if err != nil {
			return err
		}
		return kerr.ErrorForCode(answer.ErrorCode)
	})
	if err == nil {
		s.latest = claimed
	}
	return err
}

func (s *sink) writeReceipt(ctx context.Context, r *receipt) error {
	producer, epoch, err := s.client.ProducerID(ctx)
	if err != nil {
		return err
	}
	add := kmsg.NewPtrAddOffsetsToTxnRequest()
	add.TransactionalID, add.ProducerID, add.ProducerEpoch, add.Group = s.id, producer, epoch, s.id
	commit, part := kmsg.NewPtrTxnOffsetCommitRequest(), kmsg.NewTxnOffsetCommitRequestTopicPartition()
	commit.TransactionalID, commit.ProducerID, commit.ProducerEpoch, commit.Group = s.id, producer, epoch, s.id
	part.Offset, part.Metadata = r.number, new(r.metadata())
	commit.Topics = []kmsg.TxnOffsetCommitRequestTopic{{Topic: s.address.Path, Partitions: []kmsg.TxnOffsetCommitRequestTopicPartition{part}}}
	return whileEnding(ctx, func() error {
		added, err := add.RequestWith(ctx, s.client)
		if err != nil {
			return err
		} else if added.ErrorCode != 0 {
			return kerr.ErrorForCode(added.ErrorCode)
		}
		answer, err := commit.RequestWith(ctx, s.client)
		if err != nil {
			return err
		}
		topic, _ := only(answer.Topics)
		part, err := only(topic.Partitions)
		return cmp.Or(err, kerr.ErrorForCode(part.ErrorCode))
	})
}

// whileEnding repeats a request for as long as an earlier transaction is in its way.
func whileEnding(ctx context.Context, request func() error) error {
	return live.Retry(ctx, request, func(err error) bool { return err == kerr.ConcurrentTransactions || err == kerr.UnstableOffsetCommit })
}
