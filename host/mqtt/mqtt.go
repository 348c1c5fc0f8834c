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
	// inboxSize lets the client hear the broker's pings while the program is briefly behind.
	inboxSize = 32
	// dropsTopic is where mosquitto counts the messages that it dropped for slow clients.
	dropsTopic = "$SYS/broker/publish/messages/dropped"
	dropsEvery = 5 * time.Second
)

// subscriber keeps a session with the broker, which holds messages while it is away.
type subscriber struct {
	ctx        context.Context
	address    *live.Address
	options    *paho.ClientOptions
	durable    bool // a message is acknowledged only once a checkpoint covers it
	lasting    bool // the session is to outlive the program
	hadSession bool
	cursor
}

func open(ctx context.Context, a *live.Address, settings live.Settings) (live.Source, error) {
	if err := a.Allow("client", "drops"); err != nil {
		return nil, err
	}
	if a.Path == "" {
		return nil, errors.New("name a topic, as in mqtt://host/sensors/#")
	}
	options, err := clientOptions(a, settings)
	if err != nil {
		return nil, err
	}
	s := &subscriber{
		ctx: ctx, address: a, options: options, durable: settings.Durable, lasting: settings.Durable || a.Options.Has("client"),
		hadSession: settings.Cursor != "", cursor: parseCursor(settings.Cursor),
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
}

func (s *subscriber) connect() (c *connection, hasSession bool, err error) {
	c = &connection{inbox: make(chan paho.Message, inboxSize), lost: make(chan error, 1), closed: make(chan struct{})}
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
	// A retained message comes again with each subscription. It is news only the first time.
	wantsRetained := !hasSession && !s.hadSession
	s.hadSession = true
	subscription := c.Subscribe(s.address.Path, atLeastOnce, nil).(*paho.SubscribeToken)
	ticker := time.NewTicker(dropsEvery)
	defer ticker.Stop()
	for subscribed := subscription.Done(); err == nil; {
		select {
		case <-subscribed:
			subscribed, err = nil, s.confirm(c, subscription, r)
		case <-ticker.C:
			s.askForDrops(c)
		case m := <-c.inbox:
			err = s.receive(c, m, r, wantsRetained)
		case err = <-c.lost:
			for len(c.inbox) > 0 { // those sent at most once will not come again
				err = cmp.Or(s.receive(c, <-c.inbox, r, wantsRetained), err)
			}
			return fmt.Errorf("the connection was lost: %w", err)
		case <-s.ctx.Done():
			return nil
		}
	}
	return err
}

func (s *subscriber) confirm(c *connection, subscription *paho.SubscribeToken, r live.Receiver) error {
	if err := subscription.Error(); errors.Is(err, paho.ErrInvalidTopicMultilevel) {
		return live.Refuse(err)
	} else if err != nil {
		return err
	}
	if subscription.Result()[s.address.Path] == refusedCode {
		return live.Refuse(errors.New("the broker refused the subscription"))
	}
	s.askForDrops(c)
	r.Up()
	return r.Message(live.Message{Cursor: s.cursor.String, Done: func(live.Tally) {}}) // a restart then expects the session
}

// askForDrops subscribes again, since the broker drops this count too while a client is slow.
func (s *subscriber) askForDrops(c *connection) {
	if s.address.Options.Get("drops") != "off" {
		c.Subscribe(dropsTopic, 0, nil)
	}
}

func (s *subscriber) noteDrops(payload []byte, r live.Receiver) error {
	drops, err := strconv.ParseInt(strings.TrimSpace(string(payload)), 10, 64)
	if err != nil || drops == s.drops {
		return nil
	}
	if s.drops >= 0 && drops > s.drops {
		r.Lost(drops-s.drops, "the broker dropped them for a client that was slow or away, which may be another; raise its max_queued_messages")
	}
	s.drops = drops
	return r.Message(live.Message{Cursor: s.cursor.String})
}

func (s *subscriber) receive(c *connection, m paho.Message, r live.Receiver, wantsRetained bool) error {
	if m.Topic() == dropsTopic && !strings.HasPrefix(s.address.Path, "$") {
		return s.noteDrops(m.Payload(), r)
	}
	message := live.Message{Data: m.Payload()}
	if m.Retained() && !wantsRetained || m.Duplicate() && s.seen.has(m) {
		message.Data = nil
	} else if m.Qos() > 0 {
		s.seen = s.seen.with(m)
		message.Cursor = s.cursor.String
	}
	if s.durable && m.Qos() > 0 {
		message.Done = func(live.Tally) { c.acks.add(m) }
	}
	err := r.Message(message)
	if err == nil && message.Done == nil {
		m.Ack()
	}
	return err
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
