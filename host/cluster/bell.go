package cluster

import (
	"context"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

// Writers ring after each commit, so that readers need not poll quickly. A ring that is lost costs
// only the wait for the next poll.
const (
	firstPoll     = time.Millisecond
	pollAfterFind = 30 * time.Millisecond
	longestPoll   = 500 * time.Millisecond
)

// matchesBell is the name that is rung for tail. The others are those of origins.
const matchesBell = "matches"

func (d *deployment) ring(name string) {
	_ = d.link.Conn.Publish(d.name.subject("live", "bell"), []byte(name))
}

type bells struct {
	mutex   sync.Mutex
	waiting map[string]chan struct{}
}

// listen hears the bells until the connection closes.
func (d *deployment) listen() (*bells, error) {
	b := &bells{waiting: map[string]chan struct{}{}}
	_, err := d.link.Conn.Subscribe(d.name.subject("live", "bell"), func(m *nats.Msg) {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		if rung := b.waiting[string(m.Data)]; rung != nil {
			close(rung)
			delete(b.waiting, string(m.Data))
		}
	})
	return b, err
}

// next returns a channel that the next ring of a name closes. Take it before looking for news.
func (b *bells) next(name string) <-chan struct{} {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.waiting[name] == nil {
		b.waiting[name] = make(chan struct{})
	}
	return b.waiting[name]
}

// poller paces the requests of a reader that has found nothing. It asks again soon if a ring brought
// nothing, since the replica that answered may have been a moment behind.
type poller struct{ pause time.Duration }

func (p *poller) found() { p.pause = pollAfterFind }

// wait reports false if ctx ends.
func (p *poller) wait(ctx context.Context, rung <-chan struct{}, longest time.Duration) bool {
	p.pause = max(p.pause, firstPoll)
	select {
	case <-rung:
		p.pause = firstPoll
	case <-time.After(min(p.pause, longest)):
		p.pause = min(2*p.pause, longestPoll)
	case <-ctx.Done():
		return false
	}
	return true
}
