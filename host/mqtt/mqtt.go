// Package mqtt reads a topic of an MQTT 3.1.1 broker. Importing it makes a program able to.
package mqtt

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"
	"github.com/eclipse/paho.mqtt.golang/packets"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/secure"
)

func init() { live.Register(live.Protocol{Source: open}, "mqtt", "mqtts") }

const (
	atLeastOnce    = 1
	refusedCode    = 0x80 // in the answer to a subscription
	connectTimeout = 10 * time.Second
	goodbyeMillis  = 250
	// maxStrays is for how many topics one connection tries to end earlier subscriptions.
	maxStrays = 32
	// inboxSize lets the client hear the broker's pings while the program is briefly behind.
	inboxSize = 32
	// dropsTopic is where mosquitto counts the messages that it dropped for slow clients.
	dropsTopic = "$SYS/broker/publish/messages/dropped"
	dropsEvery = 5 * time.Second
	// A broker that sends nothing for a tick, though all is acknowledged, is taken to hold no more.
	tick = 100 * time.Millisecond
	// backlogWait is how long a subscription waits for that, after the latest retained message.
	backlogWait = 2 * time.Second
	// retainedWait is how long after the latest retained message there may be another.
	retainedWait = 5 * time.Second
)

// subscriber keeps a session with the broker, which holds messages while it is away.
type subscriber struct {
	ctx        context.Context
	address    *live.Address
	filter     filter
	say        func(format string, args ...any)
	options    *paho.ClientOptions
	durable    bool // a message is acknowledged only once a checkpoint covers it
	lasting    bool // the session is to outlive the program
	hadSession bool
	saidStray  bool
	cursor
	topicSet map[uint64]bool // of cursor.topics
}

func open(ctx context.Context, a *live.Address, settings live.Settings) (live.Source, error) {
	if err := a.Allow("client", "drops"); err != nil {
		return nil, err
	}
	if a.Path == "" {
		return nil, errors.New("name a topic, as in mqtt://host/sensors/#")
	}
	filter, err := parseFilter(a.Path)
	if err != nil {
		return nil, err
	}
	options, err := clientOptions(a, settings)
	if err != nil {
		return nil, err
	}
	s := &subscriber{
		ctx: ctx, address: a, filter: filter, say: settings.Say, options: options, durable: settings.Durable, lasting: settings.Durable || a.Options.Has("client"),
		hadSession: settings.Cursor != "", cursor: parseCursor(settings.Cursor), topicSet: map[uint64]bool{},
	}
	for _, topic := range s.topics {
		s.topicSet[topic] = true
	}
	source := live.Reconnect(ctx, a, live.Connection{Serve: s.serve, CatchesUp: func() bool { return s.hadSession }})
	return func(r live.Receiver) error {
		defer s.endSession()
		return source(r)
	}, nil
}

func clientOptions(a *live.Address, settings live.Settings) (*paho.ClientOptions, error) {
	config, err := secure.Client(settings.Security)
	if err != nil {
		return nil, err
	}
	host := a.Host
	if _, _, err := net.SplitHostPort(host); err != nil {
		host += map[string]string{"mqtt": ":1883", "mqtts": ":8883"}[a.Scheme]
	}
	// Every broker must take an id of up to 23 letters and digits.
	sum := sha256.Sum256([]byte(settings.Identity + " " + settings.Input + " " + a.Key()))
	password, _ := a.User.Password()
	return paho.NewClientOptions().AddBroker(a.Scheme + "://" + host).SetTLSConfig(config).
		SetUsername(a.User.Username()).SetPassword(password).
		SetClientID(cmp.Or(a.Options.Get("client"), fmt.Sprintf("cepgen%x", sum[:8]))).
		SetProtocolVersion(4).SetCleanSession(false).SetAutoAckDisabled(true).
		SetAutoReconnect(false).SetConnectTimeout(connectTimeout), nil
}

// connection is what paho's goroutines tell the subscriber's.
type connection struct {
	paho.Client
	inbox  chan paho.Message
	lost   chan error
	closed chan struct{}
	acks   acknowledger

	unsaved atomic.Int64 // messages that wait for a checkpoint
	active  atomic.Bool  // a message came or was saved since the last tick

	lastRetained  time.Time       // or when the connection or the subscription was made, if that is later
	sinceRetained int             // messages
	strays        map[string]bool // topics of other subscriptions
}

// drained reports whether the broker had nothing to send since the last call.
func (c *connection) drained() bool {
	saved := c.unsaved.Load() == 0
	return !c.active.Swap(false) && saved && len(c.inbox) == 0
}

func (s *subscriber) connect() (c *connection, hasSession bool, err error) {
	c = &connection{inbox: make(chan paho.Message, inboxSize), lost: make(chan error, 1), closed: make(chan struct{}), strays: map[string]bool{}}
	options := *s.options
	options.SetConnectionLostHandler(func(_ paho.Client, err error) { c.lost <- err })
	options.SetDefaultPublishHandler(func(_ paho.Client, m paho.Message) {
		select {
		case c.inbox <- m:
		case <-c.closed:
		}
	})
	c.Client = paho.NewClient(&options)
	token := c.Connect().(*paho.ConnectToken)
	select {
	case <-token.Done():
	case <-s.ctx.Done():
		return nil, false, s.ctx.Err()
	}
	switch token.ReturnCode() {
	case packets.ErrRefusedBadProtocolVersion, packets.ErrRefusedIDRejected, packets.ErrRefusedBadUsernameOrPassword, packets.ErrRefusedNotAuthorised:
		return nil, false, live.Refuse(fmt.Errorf("the broker refused the connection: %w", token.Error()))
	}
	return c, token.SessionPresent(), secure.Judge(token.Error())
}

func (s *subscriber) serve(r live.Receiver) error {
	c, hasSession, err := s.connect()
	if err != nil {
		return err
	}
	defer c.close()
	if !hasSession {
		if s.seen = nil; s.hadSession {
			r.Lost(0, "the broker has forgotten the session, with any messages that it held")
		}
	}
	if hasSession && !s.hadSession && !s.durable {
		s.takesRetained = false // an earlier run with this client id has had them
	}
	s.hadSession, c.lastRetained = true, time.Now()

	// Subscribing queues the retained messages again. Behind a backlog, they could overflow the queue.
	var subscription *paho.SubscribeToken
	var answered <-chan struct{}
	subscribe := func() {
		subscription = c.Subscribe(s.address.Path, atLeastOnce, nil).(*paho.SubscribeToken)
		answered = subscription.Done()
	}
	if !hasSession {
		subscribe()
	}
	ticks, drops := time.Tick(tick), time.Tick(dropsEvery)
	for err == nil {
		select {
		case <-answered:
			answered, err = nil, s.confirm(c, subscription, r)
		case <-ticks:
			if drained := c.drained(); subscription == nil && (drained || time.Since(c.lastRetained) > backlogWait) {
				subscribe()
			} else if subscription != nil && answered == nil {
				err = s.endRetained(c, drained, r)
			}
		case <-drops:
			s.askForDrops(c)
		case m := <-c.inbox:
			err = s.receive(c, m, r)
		case err = <-c.lost:
			for len(c.inbox) > 0 { // those sent at most once will not come again
				err = cmp.Or(s.receive(c, <-c.inbox, r), err)
			}
			return fmt.Errorf("the connection was lost: %w", err)
		case <-s.ctx.Done():
			return nil
		}
	}
	return err
}

func (s *subscriber) confirm(c *connection, subscription *paho.SubscribeToken, r live.Receiver) error {
	if err := subscription.Error(); err != nil {
		return err
	}
	for _, granted := range subscription.Result() { // paho keys it by the filter without $share
		if granted == refusedCode {
			return live.Refuse(errors.New("the broker refused the subscription"))
		} else if granted < atLeastOnce {
			s.say("%s: the broker grants only QoS 0, so what it sends during a stop is lost, and cannot be counted", s.address)
		}
	}
	c.lastRetained, c.sinceRetained = time.Now(), 0
	s.askForDrops(c)
	r.Up()
	return r.Message(live.Message{Cursor: s.cursor.String, Done: func(live.Tally) {}}) // a restart then expects the session
}

// endRetained forgets the topics once the retained messages have all come. Nothing marks their end, so
// it waits until the broker has no more, or has sent more live messages than it queues.
func (s *subscriber) endRetained(c *connection, drained bool, r live.Receiver) error {
	if !s.takesRetained || time.Since(c.lastRetained) < retainedWait || !drained && c.sinceRetained < maxRecent {
		return nil
	}
	s.takesRetained, s.topics, s.topicSet = false, nil, nil
	return r.Message(live.Message{Cursor: s.cursor.String})
}

// askForDrops subscribes again, since the broker drops this count too while a client is slow.
func (s *subscriber) askForDrops(c *connection) {
	if s.countsDrops() {
		c.Subscribe(dropsTopic, 0, nil)
	}
}

func (s *subscriber) countsDrops() bool {
	return s.address.Options.Get("drops") != "off" && !s.filter.matches(dropsTopic)
}

func (s *subscriber) noteDrops(payload []byte, r live.Receiver) error {
	drops, err := strconv.ParseInt(strings.TrimSpace(string(payload)), 10, 64)
	if err != nil || drops == s.drops || !s.countsDrops() {
		return nil
	}
	if s.drops >= 0 && drops > s.drops {
		r.Lost(drops-s.drops, "the broker dropped them for a client that was slow or away, which may be another; raise its max_queued_messages")
	}
	s.drops = drops
	return r.Message(live.Message{Cursor: s.cursor.String})
}

func (s *subscriber) receive(c *connection, m paho.Message, r live.Receiver) error {
	if m.Topic() == dropsTopic && !s.filter.matches(dropsTopic) {
		return s.noteDrops(m.Payload(), r)
	}
	c.active.Store(true)
	if c.sinceRetained++; m.Retained() {
		c.lastRetained, c.sinceRetained = time.Now(), 0
	}
	var message live.Message
	if s.address.Options.Has("client") && !s.filter.matches(m.Topic()) { // any other id goes with one filter
		s.dropStray(c, m.Topic())
	} else if s.isNew(m) {
		message.Data, message.Origin = m.Payload(), m.Topic()
		if s.remember(m) {
			message.Cursor = s.cursor.String
		}
	}
	if s.durable && m.Qos() > 0 {
		c.unsaved.Add(1)
		message.Done = func(live.Tally) {
			c.acks.add(m)
			c.active.Store(true)
			c.unsaved.Add(-1)
		}
	}
	err := r.Message(message)
	if err == nil && message.Done == nil {
		m.Ack()
	}
	return err
}

// dropStray ends the subscription by which an earlier run with this client id asked for a topic. A
// broker does not tell a session's filters, so all that fit the topic are ended.
func (s *subscriber) dropStray(c *connection, topic string) {
	if !s.saidStray {
		s.saidStray = true
		s.say("%s: the session of this client id has an earlier subscription, to %q; its messages are skipped", s.address, topic)
	}
	if !c.strays[topic] && len(c.strays) < maxStrays {
		c.strays[topic] = true
		c.Unsubscribe(filtersFor(topic)...)
	}
}

func (c *connection) close() {
	close(c.closed)
	c.acks.wait()
	c.Disconnect(goodbyeMillis)
}

// endSession keeps the broker from holding messages for a client that will not be back.
func (s *subscriber) endSession() {
	if s.hadSession && !s.lasting {
		c := paho.NewClient(s.options.SetCleanSession(true))
		if token := c.Connect(); token.WaitTimeout(time.Second) && token.Error() == nil {
			c.Disconnect(goodbyeMillis)
		}
	}
}
