package journal

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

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
	start := time.Now()
	return s.Retry(ctx, func() error {
		stream, err := s.js.Stream(ctx, s.Name)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			stream, err = s.js.CreateStream(ctx, config)
		}
		if errors.Is(err, nats.ErrNoResponders) && s.lacksJetStream(start) {
			return Final(errors.New("the NATS server has no JetStream; start it with -js, or use cepgen server"))
		}
		if isSetupFault(err) {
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

// lacksJetStream reports whether to stop waiting for a JetStream that has not answered since a time.
// A server without one may reach that of its peers, once they are connected.
func (l *Link) lacksJetStream(since time.Time) bool {
	enabled, _ := l.Conn.ConnectedServerJetStream()
	return l.Conn.IsConnected() && !enabled && (l.Conn.ConnectedClusterName() == "" || time.Since(since) > missingFor)
}

// Record is the message that says how far a writer has come. The zero value stands for none.
type Record struct {
	Seq    uint64 `json:"seq"`
	Data   []byte `json:"data"`
	Header []byte `json:"hdrs"`
}

// call goes to the stream's leader. The client's own calls would ask any replica, which may lag.
func (s Stream) call(ctx context.Context, operation string, body map[string]any, response any) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	data, _ := json.Marshal(body) // of strings, numbers and times
	reply, err := s.Conn.RequestWithContext(ctx, jetstream.DefaultAPIPrefix+operation+"."+s.Name, data)
	if err != nil {
		return fmt.Errorf("%s: %w", s.Name, err)
	}
	var refusal struct{ Error *jetstream.APIError }
	if err := json.Unmarshal(reply.Data, &refusal); err != nil {
		return err
	}
	if e := refusal.Error; e != nil && e.ErrorCode != jetstream.JSErrCodeMessageNotFound {
		return fmt.Errorf("%s: %w", s.Name, e)
	}
	return json.Unmarshal(reply.Data, response)
}

// request is call for an answer that holds at most a message.
func (s Stream) request(ctx context.Context, operation string, body map[string]any) (Record, error) {
	var response struct{ Message Record }
	err := s.call(ctx, operation, body, &response)
	return response.Message, err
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

// TrimOlder is Trim for the messages that were stored before a time.
func (s Stream) TrimOlder(ctx context.Context, filter string, cutoff time.Time) error {
	last, err := s.Peek(ctx, filter)
	if err != nil || last.Seq == 0 {
		return err
	}
	kept, err := s.request(ctx, "STREAM.MSG.GET", map[string]any{"start_time": cutoff, "next_by_subj": filter})
	if err != nil {
		return err
	}
	return s.Trim(ctx, filter, cmp.Or(kept.Seq, last.Seq+1))
}

// Founding is Last for a subject that every stream starts with, and then always holds a record of. If
// that no longer holds, the record is lost.
func (s Stream) Founding(ctx context.Context, subject string) (r Record, lost bool, err error) {
	if r, err = s.Last(ctx, subject); err != nil || r.Seq != 0 {
		return r, false, err
	}
	if last, err := s.lastSeq(ctx); err != nil || last == 0 {
		return r, false, err
	}
	r, err = s.Last(ctx, subject) // it may just have been written
	return r, err == nil && r.Seq == 0, err
}

// lastSeq returns the sequence of the latest message that the stream has ever held.
func (s Stream) lastSeq(ctx context.Context) (seq uint64, err error) {
	err = s.Retry(ctx, func() error {
		stream, err := s.js.Stream(ctx, s.Name)
		if err == nil {
			seq = stream.CachedInfo().State.LastSeq
		}
		return err
	})
	return seq, err
}

// Replicas returns how many copies of the stream there are.
func (s Stream) Replicas(ctx context.Context) (int, error) {
	var info struct{ Config jetstream.StreamConfig }
	err := s.Retry(ctx, func() error { return s.call(ctx, "STREAM.INFO", map[string]any{}, &info) })
	return info.Config.Replicas, err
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

// StreamNames lists all the streams.
func (l *Link) StreamNames(ctx context.Context) (names []string, err error) {
	err = l.Retry(ctx, func() error {
		lister := l.js.StreamNames(ctx)
		names = nil
		for name := range lister.Name() {
			names = append(names, name)
		}
		return lister.Err()
	})
	return names, err
}
