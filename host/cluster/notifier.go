package cluster

import (
	"context"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

// Writers send a notice after each commit, so that readers need not poll quickly. One that is lost
// costs only the wait for the next poll.
const (
	firstPoll     = time.Millisecond
	pollAfterFind = 30 * time.Millisecond
	longestPoll   = 500 * time.Millisecond
)

// matchesNotice is the name of the notice that tail waits for. The others are named after origins.
const matchesNotice = "matches"

// noticeSubject is part of the protocol of version 1.
func (d *deployment) noticeSubject() string { return d.name.subject("live", "bell") }

func (d *deployment) notify(name string) {
	_ = d.link.Conn.Publish(d.noticeSubject(), []byte(name))
}

// notifier wakes the readers that wait for a notice.
type notifier struct {
	mutex   sync.Mutex
	waiting map[string]chan struct{}
}

// listen receives notices until the connection closes.
func (d *deployment) listen() (*notifier, error) {
	n := &notifier{waiting: map[string]chan struct{}{}}
	_, err := d.link.Conn.Subscribe(d.noticeSubject(), func(m *nats.Msg) {
		n.mutex.Lock()
		defer n.mutex.Unlock()
		if notified := n.waiting[string(m.Data)]; notified != nil {
			close(notified)
			delete(n.waiting, string(m.Data))
		}
	})
	return n, err
}

// next returns a channel that the next notice of a name closes. Take it before looking for news.
func (n *notifier) next(name string) <-chan struct{} {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if n.waiting[name] == nil {
		n.waiting[name] = make(chan struct{})
	}
	return n.waiting[name]
}

func (n *notifier) wakeAll() {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	for _, notified := range n.waiting {
		close(notified)
	}
	clear(n.waiting)
}

// poller paces the requests of a reader that has found nothing. It asks again soon if a notice brought
// nothing, since the replica that answered may have been a moment behind.
type poller struct{ pause time.Duration }

func (p *poller) found() { p.pause = pollAfterFind }

// wait reports false if ctx ends.
func (p *poller) wait(ctx context.Context, notified <-chan struct{}, longest time.Duration) bool {
	p.pause = max(p.pause, firstPoll)
	select {
	case <-notified:
		p.pause = firstPoll
	case <-time.After(min(p.pause, longest)):
		p.pause = min(2*p.pause, longestPoll)
	case <-ctx.Done():
		return false
	}
	return true
}
