package nats

// A stream is read by sequence number, through a consumer that lasts for one connection.
//
// Numbers alone do not tell a replica that lags from a stream that has lost its end and gives the numbers
// out again. So the place holds the time of its message too, and reading starts with that message, to
// compare it. If it differs, or the stream does not reach it, reading goes on by time.
//
// If the subject is all that the stream holds, each skipped number is a lost message. Otherwise it may be
// another subject's, and a loss shows only while the reader is behind: messages that were pending
// never come, or the stream's start overtakes the place.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/cepgen/cepgen/host/live"
)

// fetchMessages is how many messages of a stream are asked for at a time.
const fetchMessages = 256

// place says how far a stream has been read.
type place struct {
	created  int64 // tells the stream from an earlier one of the same name; 0 before the first connection
	sequence uint64
	stored   int64  // when the message with that number was, in nanoseconds since 1970; 0 if it was not seen
	pending  uint64 // messages of the subject that followed it then
	holes    uint64 // numbers ahead that had no message when reading began, and so are no loss
}

const placeFormat = "stream %d %d %d %d %d"

func (p place) String() string {
	return fmt.Sprintf(placeFormat, p.created, p.sequence, p.stored, p.pending, p.holes)
}

// parsePlace leaves zero what the text lacks. Version 1 has only the first two numbers.
func parsePlace(text string) (p place) {
	_, _ = fmt.Sscanf(text, placeFormat, &p.created, &p.sequence, &p.stored, &p.pending, &p.holes)
	return p
}

// streamReader reads a subject from a JetStream stream.
type streamReader struct {
	name    string
	address *live.Address
	say     func(format string, args ...any)
	at      place
	byTime  bool // the number of the place is in doubt
	whole   bool // every number of the stream is a message of the subject
	warned  bool

	lost     uint64 // messages that are still to be reported
	reported time.Time
	checked  time.Time // the stream's start
}

func (s *streamReader) serve(ctx context.Context, conn *nats.Conn, r live.Receiver) error {
	js, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	stream, err := findStream(ctx, js, s.name)
	if err != nil {
		return err
	}
	info := stream.CachedInfo()
	if info.Cluster != nil && info.Cluster.Leader == "" { // any replica answers then, however far behind
		return errors.New("the stream has no leader")
	}
	s.checkSettings(info.Config)
	s.checkPlace(info, r)
	consumer, err := stream.CreateConsumer(ctx, s.consumerConfig())
	if err != nil {
		return err
	}
	more := consumer.CachedInfo().NumPending > 0
	if c := info.Config; !more && takesOnlyItsSubjects(c) && !slices.ContainsFunc(c.Subjects, func(taken string) bool { return overlaps(taken, s.address.Path) }) {
		return live.Refuse(fmt.Errorf("the stream %s does not take this subject, but %q", s.name, c.Subjects))
	}
	if err := r.Message(live.Message{More: more, Cursor: s.at.String}); err != nil {
		return err
	}
	r.Up()
	defer s.reportLost(r)
	return s.consume(ctx, stream, consumer, r)
}

func takesOnlyItsSubjects(c jetstream.StreamConfig) bool {
	return c.Mirror == nil && len(c.Sources) == 0 && c.SubjectTransform == nil
}

func (s *streamReader) checkSettings(c jetstream.StreamConfig) {
	subject := s.address.Path
	if takesOnlyItsSubjects(c) {
		s.whole = !slices.ContainsFunc(c.Subjects, func(taken string) bool { return !covers(subject, taken) })
	} else { // a mirror skips the numbers of what it filters out
		s.whole = subject == ">" && (c.Mirror == nil || c.Mirror.FilterSubject == "" && len(c.Mirror.SubjectTransforms) == 0)
	}
	drops := c.MaxAge > 0 || c.MaxMsgsPerSubject > 0 || c.AllowMsgTTL || c.AllowRollup || c.Retention == jetstream.InterestPolicy ||
		c.Discard == jetstream.DiscardOld && (c.MaxMsgs > 0 || c.MaxBytes > 0)
	if drops && !s.whole && !s.warned {
		s.warned = true
		s.say("%s: the stream drops messages by its limits and holds other subjects too, so a loss cannot always be known; "+
			"read all of its subjects, or give this one its own stream", s.address)
	}
}

// checkPlace finds the place in the stream as it is now, and reports what is gone of what follows it.
func (s *streamReader) checkPlace(info *jetstream.StreamInfo, r live.Receiver) {
	state := info.State
	start := place{created: info.Created.Unix(), sequence: max(state.FirstSeq, 1) - 1, holes: uint64(state.NumDeleted)}
	beyondEnd := s.at.sequence > state.LastSeq
	switch {
	case s.at.created == 0:
		s.at = start
	case s.at.created != start.created || beyondEnd && s.at.stored == 0:
		r.Lost(0, "the stream was made anew, and is read from its start")
		s.at, s.byTime = start, false
	case beyondEnd || s.byTime:
		s.byTime = true
	case start.sequence > s.at.sequence:
		dropped := s.dropped(start.sequence)
		if s.whole {
			if lost := s.skip(start.sequence - s.at.sequence); lost > 0 {
				r.Lost(int64(lost), dropped)
			}
		} else if s.at.pending > 0 {
			r.Lost(0, dropped)
		} else {
			s.say("%s: %s; whether any had this subject cannot be known", s.address, dropped)
		}
		s.at.sequence, s.at.stored, s.at.pending = start.sequence, 0, 0
	}
}

func (s *streamReader) dropped(last uint64) string {
	return fmt.Sprintf("the stream dropped its messages %d to %d before they were read", s.at.sequence+1, last)
}

// skip returns how many of some skipped numbers are losses.
func (s *streamReader) skip(numbers uint64) uint64 {
	holes := min(numbers, s.at.holes)
	s.at.holes -= holes
	return numbers - holes
}

func (s *streamReader) consumerConfig() jetstream.ConsumerConfig {
	config := jetstream.ConsumerConfig{
		FilterSubject: s.address.Path, DeliverPolicy: jetstream.DeliverByStartSequencePolicy,
		AckPolicy: jetstream.AckNonePolicy, InactiveThreshold: time.Minute, MemoryStorage: true, Replicas: 1,
	}
	switch {
	case s.byTime:
		config.DeliverPolicy, config.OptStartTime = jetstream.DeliverByStartTimePolicy, new(time.Unix(0, s.at.stored))
	case s.at.stored != 0:
		config.OptStartSeq = s.at.sequence
	default:
		config.OptStartSeq = s.at.sequence + 1
	}
	return config
}

// consume ends at any gap in the deliveries. The next connection then starts at the place.
func (s *streamReader) consume(ctx context.Context, stream jetstream.Stream, consumer jetstream.Consumer, r live.Receiver) error {
	messages, err := consumer.Messages(jetstream.PullMaxMessages(fetchMessages), jetstream.PullExpiry(answerTimeout), jetstream.WithMessagesErrOnMissingHeartbeat(true))
	if err != nil {
		return err
	}
	defer messages.Stop()
	for delivery := uint64(1); ; delivery++ {
		m, err := messages.Next(jetstream.NextContext(ctx))
		if err != nil {
			return err
		}
		about, err := m.Metadata()
		if err != nil {
			return err
		} else if about.Sequence.Consumer != delivery {
			return errors.New("a delivery went missing")
		}
		message := live.Message{More: about.NumPending > 0}
		sequence, stored := about.Sequence.Stream, about.Timestamp.UnixNano()
		switch {
		case sequence > s.at.sequence:
			err = s.checkGap(ctx, stream, about, r)
		case !s.byTime && stored != s.at.stored:
			s.byTime = true
			return errors.New("the stream has another message in place of the last that was read")
		case stored <= s.at.stored: // it has been read
			if err := r.Message(message); err != nil {
				return err
			}
			continue
		default:
			r.Lost(0, fmt.Sprintf("the stream has lost its messages from %d on, and reading goes on with those that it got since", sequence))
		}
		if err != nil {
			return err
		}
		s.at.sequence, s.at.stored, s.at.pending, s.byTime = sequence, stored, about.NumPending, false
		message.Data, message.Origin, message.Cursor = m.Data(), m.Subject(), s.at.String
		if err := r.Message(message); err != nil {
			return err
		}
	}
}

// checkGap accounts for the numbers between the place and the next message.
func (s *streamReader) checkGap(ctx context.Context, stream jetstream.Stream, next *jetstream.MsgMetadata, r live.Receiver) error {
	gap := next.Sequence.Stream - s.at.sequence - 1
	known := next.NumPending + 1 // of the subject after the place
	switch {
	case s.whole:
		s.lost += s.skip(gap)
	case known < s.at.pending:
		s.lost += min(gap, s.at.pending-known)
	case gap > 0 && s.at.pending > 0 && known > s.at.pending && time.Since(s.checked) > dropsEvery: // new ones may hide a loss
		info, err := stream.Info(ctx)
		if err != nil {
			return err
		}
		if s.checked = time.Now(); info.State.FirstSeq > s.at.sequence+1 {
			r.Lost(0, s.dropped(min(info.State.FirstSeq, next.Sequence.Stream)-1))
		}
	}
	if s.lost > 0 && (next.NumPending == 0 || time.Since(s.reported) > dropsEvery) {
		s.reportLost(r)
	}
	return nil
}

func (s *streamReader) reportLost(r live.Receiver) {
	if s.lost > 0 {
		r.Lost(int64(s.lost), "the stream dropped them before they were read")
		s.lost, s.reported = 0, time.Now()
	}
}
