package kafka

// A topic is read with no consumer group, by one reader for each partition. To merge those by time, it is not
// enough to have their records: one must know when a partition has no more. The client's own consumer does
// not say, so the fetches are made here, and the client keeps the connections.
//
// The topic itself watches the layout, and starts the readers. A reader hands a record on only once the
// layout has been seen since that was written, so a new partition is merged in from its first record.

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/cepgen/cepgen/host/live"
)

// The layout is asked for when a reader needs it, within these bounds.
const (
	leastLayoutPause = 50 * time.Millisecond
	mostLayoutPause  = time.Second
)

// quietFailures is how often a routine error may come in a row before it is told.
const quietFailures = 3

// isRoutine reports whether an error is of the kind that a broker gives while a leader moves.
func isRoutine(err error) bool { return kerr.IsRetriable(err) }

// The times that a request for an offset takes in place of a real one.
const (
	earliest = -2
	latest   = -1
)

// topic is a source.
type topic struct {
	*dialer
	program  context.Context // ends with the run
	ctx      context.Context // or when the topic is given up
	settings live.Settings
	start    int64 // earliest or latest
	client   *kgo.Client
	receiver live.Receiver
	group    *group // or nil

	first   firstSight
	readers int
	wanted  chan struct{} // a reader waits for a newer layout

	mutex    sync.Mutex
	layout   *layout
	renewed  chan struct{} // closed as layout is replaced
	fetchers map[fetcherKey]*fetcher
	failing  map[int32]bool // partitions, and theLayout
}

// theLayout stands beside the numbers of the partitions.
const theLayout = -1

// firstSight is the topic's own cursor: what it was when reading began. Whatever was added since is read from offset 0.
type firstSight struct {
	id         topicID
	partitions int
}

const firstSightFormat = "topic %x %d"

func (f firstSight) String() string { return fmt.Sprintf(firstSightFormat, f.id[:], f.partitions) }

func parseFirstSight(cursor string) (f firstSight, err error) {
	var id []byte
	_, err = fmt.Sscanf(cursor, firstSightFormat, &id, &f.partitions)
	copy(f.id[:], id)
	return f, err
}

func openSource(ctx context.Context, a *live.Address, s live.Settings) (live.Source, error) {
	d, err := newDialer(a, s, "group", "start")
	if err != nil {
		return nil, err
	}
	t := &topic{
		dialer: d, settings: s, wanted: make(chan struct{}, 1), layout: new(layout), renewed: make(chan struct{}),
		fetchers: map[fetcherKey]*fetcher{}, failing: map[int32]bool{},
	}
	if t.start = map[string]int64{"": earliest, "earliest": earliest, "latest": latest}[a.Options.Get("start")]; t.start == 0 {
		return nil, errors.New("the option start takes earliest or latest")
	}
	if t.first, err = parseFirstSight(s.Cursor); err != nil && s.Cursor != "" {
		return nil, errors.New("its place in the checkpoint cannot be read")
	}
	if a.Options.Has("group") {
		if t.group, err = newGroup(t, a.Options.Get("group")); err != nil {
			return nil, err
		}
	}
	return func(r live.Receiver) error {
		if err := t.run(ctx, r); err != nil && ctx.Err() == nil {
			return a.Hide(err)
		}
		return nil
	}, nil
}

func (t *topic) run(ctx context.Context, r live.Receiver) (err error) {
	if t.client, err = t.newClient(); err != nil {
		return err
	}
	defer t.client.Close()
	watching, stop := context.WithCancelCause(ctx)
	t.program, t.ctx, t.receiver = ctx, watching, r
	var committing sync.WaitGroup
	if t.group != nil {
		committing.Go(func() { stop(t.group.run(watching)) })
	}
	stop(t.keep(watching, theLayout, t.watch))
	committing.Wait()
	return context.Cause(watching)
}

// keep repeats a step of the layout or of a partition until ctx ends, or the step is refused for good.
func (t *topic) keep(ctx context.Context, part int32, step func(context.Context) error) error {
	var patience live.Patience
	for {
		failures := 0
		err := live.Retry(ctx, func() error { return t.judge(step(ctx)) }, func(err error) bool {
			if patience.Exhausted(err) {
				return false
			}
			if failures++; failures > quietFailures || !isRoutine(err) {
				t.report(part, err)
			}
			return true
		})
		if err != nil || ctx.Err() != nil {
			return err
		}
		patience.Worked()
		t.report(part, nil)
	}
}

// report tells of the first part that fails, and of the last that works again.
func (t *topic) report(part int32, err error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	switch {
	case err != nil:
		if len(t.failing) == 0 || part == theLayout {
			t.receiver.Down(t.address.Hide(err), true)
		}
		t.failing[part] = true
	case t.failing[part]:
		if delete(t.failing, part); len(t.failing) == 0 {
			t.receiver.Up()
		}
	}
}

// watch renews the layout once that is due.
func (t *topic) watch(ctx context.Context) error {
	asked := t.current().asked
	select {
	case <-t.wanted:
	case <-time.After(time.Until(asked.Add(mostLayoutPause))):
	case <-ctx.Done():
	}
	sleep(ctx, time.Until(asked.Add(leastLayoutPause)))
	l, err := t.askLayout(ctx, t.client)
	if err != nil {
		return err
	}
	if err := t.startReaders(l); err != nil {
		return err
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if asked.IsZero() {
		t.failing[theLayout] = true // so that the first success is told
	}
	close(t.renewed)
	t.layout, t.renewed = l, make(chan struct{})
	return nil
}

func (t *topic) startReaders(l *layout) error {
	was := t.first
	if was == (firstSight{}) {
		t.first = firstSight{l.id, len(l.leaders)}
	} else if was.id.differs(l.id) {
		t.receiver.Lost(0, "the topic was made anew, and is read from its start")
		t.first = firstSight{id: l.id}
	}
	if t.first != was {
		if err := t.receiver.Message(live.Message{Cursor: t.first.String}); err != nil {
			return err
		}
	}
	for ; t.readers < len(l.leaders); t.readers++ {
		name := fmt.Sprint("partition ", t.readers)
		r, err := newReader(t, int32(t.readers), t.settings.Lanes[name], l.id)
		if err != nil {
			return live.Refuse(fmt.Errorf("the place of %s in the checkpoint cannot be read", name))
		}
		t.receiver.Partition(name, r.run)
	}
	return nil
}

func (t *topic) current() *layout {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.layout
}

// layoutSince waits for a layout that was asked for at some moment, or later.
func (t *topic) layoutSince(ctx context.Context, moment time.Time) (*layout, error) {
	for {
		t.mutex.Lock()
		l, renewed := t.layout, t.renewed
		t.mutex.Unlock()
		if !l.asked.Before(moment) {
			return l, nil
		}
		select {
		case t.wanted <- struct{}{}:
		default:
		}
		select {
		case <-renewed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
