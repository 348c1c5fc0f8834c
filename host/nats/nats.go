// Package nats reads a NATS subject, and publishes matches to one. Importing it makes a program able to.
package nats

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/secure"
)

func init() { live.Register(live.Protocol{Source: openSource, Sink: openSink}, "nats", "tls") }

// answerTimeout is how long the server may take to answer.
const answerTimeout = 10 * time.Second

// Options returns what the client needs to be let in at an address: TLS, and a password, a token
// or the file that the option creds names.
func Options(a *live.Address, s live.Security) ([]nats.Option, error) {
	config, err := secure.Client(s)
	if err != nil {
		return nil, err
	}
	options := []nats.Option{nats.Name("cepgen")}
	if a.Scheme == "tls" { // given any settings for TLS, the client insists on it
		options = append(options, nats.Secure(config))
	}
	if password, has := a.User.Password(); has {
		options = append(options, nats.UserInfo(a.User.Username(), password))
	} else if a.User != nil {
		options = append(options, nats.Token(a.User.Username()))
	}
	if creds := a.Options.Get("creds"); creds != "" {
		options = append(options, nats.UserCredentials(creds))
	}
	return options, nil
}

// dialer makes connections that do not mend themselves, so that no break goes unnoticed.
type dialer struct {
	address *live.Address
	options []nats.Option
}

func newDialer(a *live.Address, s live.Settings) (dialer, error) {
	if err := a.Allow("creds", "stream"); err != nil {
		return dialer{}, err
	}
	if a.Path == "" {
		return dialer{}, errors.New("name a subject, as in nats://host/events")
	}
	options, err := Options(a, s.Security)
	return dialer{a, options}, err
}

// dial returns a connection, and a context that ends with it.
func (d dialer) dial(ctx context.Context) (*nats.Conn, context.Context, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	options := append([]nats.Option{
		nats.NoReconnect(), nats.Timeout(answerTimeout), nats.PingInterval(answerTimeout),
		nats.ClosedHandler(func(*nats.Conn) { cancel(errors.New("the connection was lost")) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			if errors.Is(err, nats.ErrPermissionViolation) {
				cancel(live.Refuse(err))
			}
		}),
	}, d.options...)
	conn, err := nats.Connect(d.address.Scheme+"://"+d.address.Host, options...)
	if err != nil {
		cancel(err)
	}
	return conn, ctx, judge(err)
}

// flush waits until the server has dealt with all that was sent.
func flush(ctx context.Context, conn *nats.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	if err := conn.FlushWithContext(ctx); err != nil {
		return err
	}
	if err := conn.LastError(); errors.Is(err, nats.ErrPermissionViolation) {
		return live.Refuse(err)
	}
	return nil
}

// Codes of JetStream's errors that the client has no names for.
const (
	codeMessageTooLarge    jetstream.ErrorCode = 10054
	codeStoreFailed        jetstream.ErrorCode = 10077
	codeWorkQueueNeedsAcks jetstream.ErrorCode = 10084
	codeHeaderTooLarge     jetstream.ErrorCode = 10097
	codeDuplicateInProcess jetstream.ErrorCode = 10158
)

// judge makes a live.Refusal of an error that trying again will not cure.
func judge(err error) error {
	for _, lasting := range []error{
		nats.ErrAuthorization, nats.ErrBadSubject, nats.ErrSecureConnWanted, nats.ErrPermissionViolation, jetstream.ErrInvalidStreamName,
	} {
		if errors.Is(err, lasting) {
			return live.Refuse(err)
		}
	}
	answer, ok := errors.AsType[*jetstream.APIError](err)
	if !ok {
		return secure.Judge(err)
	}
	switch answer.ErrorCode {
	case codeDuplicateInProcess, jetstream.JSErrCodeMaximumConsumersLimit, jetstream.JSErrCodeConsumerNotFound:
		return err
	case jetstream.JSErrCodeJetStreamNotEnabled, jetstream.JSErrCodeJetStreamNotEnabledForAccount:
		return live.Refuse(err)
	case codeWorkQueueNeedsAcks:
		return live.Refuse(fmt.Errorf("a work queue cannot be read again after a restart; use a stream that is kept by limits: %w", err))
	}
	if answer.Code >= 500 || answer.Code == http.StatusRequestTimeout || answer.Code == http.StatusTooManyRequests {
		return err
	}
	return live.Refuse(err)
}

// findStream asks for a stream's settings and state.
func findStream(ctx context.Context, js jetstream.JetStream, name string) (jetstream.Stream, error) {
	stream, err := js.Stream(ctx, name)
	if errors.Is(err, nats.ErrNoResponders) {
		return nil, live.Refuse(errors.New("the server has no JetStream"))
	}
	return stream, judge(err)
}
