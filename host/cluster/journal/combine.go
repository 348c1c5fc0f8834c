package journal

import (
	"context"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/synadia-io/orbit.go/jetstreamext"
)

const (
	// gathering lets writers that were woken together go together.
	gathering = 200 * time.Microsecond
	// largestCombined bounds the bytes of a step that holds several commits.
	largestCombined = 4 << 20
	// slowestUpload, in bytes a second, is what the wait for a large commit allows for.
	slowestUpload = 1 << 20
)

// attempt is the messages of one commit, on their way.
type attempt struct {
	messages []*nats.Msg
	size     int
	// ackEvery is 1 to hear why a step is dropped, which only the message that caused it is told.
	ackEvery int

	done chan struct{}
	seq  uint64 // of the last message
	err  error
}

// combiner sends the commits that wait for one stream as one atomic step. A step has a high fixed
// cost: a server without peers stages each in files of its own, and syncs them.
type combiner struct {
	mutex   sync.Mutex
	waiting []*attempt
	sending bool
}

// combined makes an attempt together with others, any of which can make it fail.
func (s Stream) combined(ctx context.Context, a *attempt) (uint64, error) {
	c := entry(s.Link, s.combiners, s.Name)
	a.done = make(chan struct{})
	c.mutex.Lock()
	if c.waiting = append(c.waiting, a); !c.sending {
		c.sending = true
		go s.sendWaiting(c)
	}
	c.mutex.Unlock()
	select {
	case <-a.done:
		return a.seq, a.err
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func (s Stream) sendWaiting(c *combiner) {
	time.Sleep(gathering)
	for parts, whole := c.next(); parts != nil; parts, whole = c.next() {
		last, err := s.send(context.Background(), whole)
		following := len(whole.messages)
		for _, a := range parts {
			following -= len(a.messages)
			a.seq, a.err = last-uint64(following), err
			close(a.done)
		}
	}
}

// next takes as many attempts as fit in a step. With none left, the sender must end.
func (c *combiner) next() (parts []*attempt, whole *attempt) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	whole = new(attempt)
	for ; len(c.waiting) > 0; c.waiting[0], c.waiting = nil, c.waiting[1:] {
		a := c.waiting[0]
		if parts != nil && (len(whole.messages)+len(a.messages) > MostMessages || whole.size+a.size > largestCombined) {
			break
		}
		parts, whole.messages, whole.size = append(parts, a), append(whole.messages, a.messages...), whole.size+a.size
	}
	c.sending = parts != nil
	return parts, whole
}

// send makes an attempt by itself, and returns the sequence of its last message.
func (s Stream) send(ctx context.Context, a *attempt) (uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout+time.Duration(a.size/slowestUpload)*time.Second)
	defer cancel()
	if len(a.messages) == 1 {
		ack, err := s.js.PublishMsg(ctx, a.messages[0])
		if err != nil {
			return 0, s.writeError(ctx, err)
		}
		return ack.Sequence, nil
	}
	ack, err := jetstreamext.PublishMsgBatch(ctx, s.js, a.messages, jetstreamext.BatchFlowControl{AckEvery: a.ackEvery, AckTimeout: requestTimeout})
	if err != nil {
		return 0, s.writeError(ctx, err)
	}
	return ack.Sequence, nil
}
