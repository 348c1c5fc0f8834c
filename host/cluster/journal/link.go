// Package journal is what a cluster asks of JetStream: to append numbered batches and a record of
// the writer's progress in one atomic step, unless another writer came first, and to read them back
// by sequence.
package journal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// requestTimeout is how long an answer may take before the request is made again.
	requestTimeout = 3 * time.Second
	// complainAfter keeps a brief hiccup off standard error.
	complainAfter = 2 * time.Second
	complainEvery = 30 * time.Second
)

// Link is a connection to JetStream that outlasts outages.
type Link struct {
	Conn *nats.Conn

	js  jetstream.JetStream
	say func(format string, args ...any)

	mutex      sync.Mutex
	failing    int // operations that have failed for long enough to be told of
	complained time.Time
}

// NewLink returns a link that tells of outages through say.
func NewLink(conn *nats.Conn, say func(format string, args ...any)) (*Link, error) {
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(requestTimeout))
	return &Link{Conn: conn, js: js, say: say}, err
}

type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

// Final marks an error that trying again cannot cure.
func Final(err error) error {
	if err == nil {
		return nil
	}
	return finalError{err}
}

// IsFinal reports whether Final has marked err.
func IsFinal(err error) bool {
	_, final := errors.AsType[finalError](err)
	return final
}

// Retry calls attempt until it succeeds, its error is Final, or ctx ends.
func (l *Link) Retry(ctx context.Context, attempt func() error) error {
	const firstPause, longestPause = 10 * time.Millisecond, 500 * time.Millisecond
	start, counted := time.Now(), false
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		err := attempt()
		switch {
		case err == nil || IsFinal(err):
			if counted {
				l.recovered()
			}
			return err
		case l.Conn.IsClosed():
			return Final(fmt.Errorf("the connection to NATS has ended: %w", errors.Join(err, l.Conn.LastError())))
		case ctx.Err() == nil && time.Since(start) > complainAfter:
			l.complain(err, !counted)
			counted = true
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			if counted {
				l.giveUp()
			}
			return fmt.Errorf("%w (%v)", context.Cause(ctx), err)
		}
	}
}

func (l *Link) complain(err error, first bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if first {
		l.failing++
	}
	if time.Since(l.complained) > complainEvery {
		l.complained = time.Now()
		if !l.Conn.IsConnected() {
			err = errors.New("no server can be reached")
		}
		l.say("waiting for JetStream: %v", err)
	}
}

func (l *Link) giveUp() (last bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.failing--; l.failing == 0 {
		l.complained = time.Time{}
	}
	return l.failing == 0
}

func (l *Link) recovered() {
	if l.giveUp() {
		l.say("JetStream answers again")
	}
}

// Failing reports whether some operation has been waiting for JetStream for a while.
func (l *Link) Failing() bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.failing > 0 || !l.Conn.IsConnected()
}

// Stream is one stream of JetStream.
type Stream struct {
	*Link
	Name string
}

// Create makes the stream, unless it exists. One that exists keeps its settings.
func (s Stream) Create(ctx context.Context, subjects string, replicas int) error {
	config := jetstream.StreamConfig{
		Name: s.Name, Subjects: []string{subjects}, Storage: jetstream.FileStorage, Replicas: replicas,
		Discard: jetstream.DiscardNew, AllowDirect: true, AllowAtomicPublish: true,
	}
	return s.Retry(ctx, func() error {
		stream, err := s.js.Stream(ctx, s.Name)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			stream, err = s.js.CreateStream(ctx, config)
		}
		if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && isSetupFault(refusal) {
			return Final(fmt.Errorf("making the stream %s: %w", s.Name, err))
		}
		if err != nil {
			return fmt.Errorf("making the stream %s: %w", s.Name, err)
		}
		if found := stream.CachedInfo().Config; !found.AllowAtomicPublish || !found.AllowDirect {
			return Final(fmt.Errorf("the stream %s allows no atomic batches or no direct gets: cepgen needs NATS 2.12 or later, and this is %s",
				s.Name, s.Conn.ConnectedServerVersion()))
		}
		return nil
	})
}

func isSetupFault(e *jetstream.APIError) bool {
	const invalidJSON, maxStreams, invalidConfig, subjectOverlap, needsCluster = 10025, 10027, 10052, 10065, 10074
	switch e.ErrorCode {
	case invalidJSON, maxStreams, invalidConfig, subjectOverlap, needsCluster, jetstream.JSErrCodeJetStreamNotEnabledForAccount:
		return true
	}
	return false
}

// Record is the message that says how far a writer has come. The zero value stands for none.
type Record struct {
	Seq    uint64 `json:"seq"`
	Data   []byte `json:"data"`
	Header []byte `json:"hdrs"`
}

// request goes to the stream's leader. The client's own calls would ask any replica, which may lag.
func (s Stream) request(ctx context.Context, operation string, body map[string]any) (Record, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	data, _ := json.Marshal(body) // of strings and numbers
	reply, err := s.Conn.RequestWithContext(ctx, jetstream.DefaultAPIPrefix+operation+"."+s.Name, data)
	if err != nil {
		return Record{}, fmt.Errorf("%s: %w", s.Name, err)
	}
	var response struct {
		Message Record              `json:"message"`
		Error   *jetstream.APIError `json:"error"`
	}
	if err := json.Unmarshal(reply.Data, &response); err != nil {
		return Record{}, err
	}
	if e := response.Error; e != nil && e.ErrorCode != jetstream.JSErrCodeMessageNotFound {
		return Record{}, fmt.Errorf("%s: %w", s.Name, e)
	}
	return response.Message, nil
}

// Peek asks once for the latest record of a subject.
func (s Stream) Peek(ctx context.Context, subject string) (Record, error) {
	return s.request(ctx, "STREAM.MSG.GET", map[string]any{"last_by_subj": subject})
}

// Last is Peek, until it succeeds.
func (s Stream) Last(ctx context.Context, subject string) (r Record, err error) {
	err = s.Retry(ctx, func() error {
		r, err = s.Peek(ctx, subject)
		return err
	})
	return r, err
}

// Trim asks once for the removal of the messages before a sequence, on the subjects that a filter takes.
func (s Stream) Trim(ctx context.Context, filter string, before uint64) error {
	if before <= 1 { // the server would take 0 for all
		return nil
	}
	body := map[string]any{"seq": before}
	if filter != "" {
		body["filter"] = filter
	}
	_, err := s.request(ctx, "STREAM.PURGE", body)
	return err
}

// LastSeq returns the sequence of the latest message that the stream has ever held.
func (s Stream) LastSeq(ctx context.Context) (seq uint64, err error) {
	err = s.Retry(ctx, func() error {
		stream, err := s.js.Stream(ctx, s.Name)
		if err == nil {
			seq = stream.CachedInfo().State.LastSeq
		}
		return err
	})
	return seq, err
}

// Exists reports whether the stream has been made.
func (s Stream) Exists(ctx context.Context) (exists bool, err error) {
	err = s.Retry(ctx, func() error {
		_, err := s.js.Stream(ctx, s.Name)
		if exists = err == nil; errors.Is(err, jetstream.ErrStreamNotFound) {
			return nil
		}
		return err
	})
	return exists, err
}
