package cluster

// A query with no open runs never stands in the way of a change. Only the partitions know which those
// are, so submit asks them. A run that opens between the answer and the cut is dropped, and a worker says so.

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/cepgen/cepgen/host/cluster/wire"
)

// holdingTimeout is how long the partitions may take to match what has been sent, and answer.
const holdingTimeout = 5 * time.Second

// holding is a partition's answer.
type holding struct {
	versioned
	Partition string     `json:"partition"`
	Rules     int        `json:"rules_version"`
	Frontier  wire.Stamp `json:"frontier"`
	Queries   []string   `json:"queries"` // that have open runs
}

func (n namespace) holdings() string { return n.subject("live", "holding") }

// hearQuestions has the partitions answer, until the connection closes.
func (w *worker) hearQuestions() error {
	_, err := w.link.Conn.Subscribe(w.name.holdings(), func(m *nats.Msg) {
		w.question.Store(m)
		w.notifier.wakeAll()
	})
	return err
}

// answerQuestion must be called between events.
func (p *partition) answerQuestion() {
	question := p.question.Load()
	if question == p.answered {
		return
	}
	h := holding{Partition: p.id.String(), Rules: p.own.Number, Frontier: p.merge.frontier}
	for _, q := range p.engine.QueryStats() {
		if q.Runs > 0 {
			h.Queries = append(h.Queries, q.Name)
		}
	}
	p.answered = question
	_ = question.Respond(encodeRecord(&h)) // it is asked again
}

// mayHoldRuns returns the losses whose queries have open runs, or may have once all that was sent is matched.
func (c *client) mayHoldRuns(ctx context.Context, m *manifest, losses []Loss) ([]Loss, error) {
	sent, err := c.afterAllSent(ctx, m)
	if err != nil || sent.Time == math.MinInt64 {
		return nil, err
	}
	answers, err := c.link.Conn.SubscribeSync(c.name.subject("live", "answer", uniqueName()))
	if err != nil {
		return nil, err
	}
	defer answers.Unsubscribe()
	layout, heard := m.as(m.latest()), map[string][]string{}
	unheard := func(loss Loss) bool {
		return slices.ContainsFunc(layout.partitions(), func(id partitionID) bool {
			_, answered := heard[id.String()]
			return id.group == loss.Group && !answered
		})
	}
	for start := time.Now(); slices.ContainsFunc(losses, unheard) && time.Since(start) < holdingTimeout && ctx.Err() == nil; {
		_ = c.link.Conn.PublishRequest(c.name.holdings(), answers.Subject, nil) // with no answer, all may hold runs
		for message, err := answers.NextMsg(callEvery); err == nil; message, err = answers.NextMsg(callEvery) {
			if h := new(holding); decodeRecord(message.Data, h) == nil && h.Rules == m.latest().Number && !h.Frontier.Before(&sent) {
				heard[h.Partition] = h.Queries
			}
		}
		sleep(ctx, callEvery)
	}
	open := slices.Concat(slices.Collect(maps.Values(heard))...)
	return slices.DeleteFunc(slices.Clone(losses), func(loss Loss) bool { return !loss.History && !unheard(loss) && !slices.Contains(open, loss.Query) }), context.Cause(ctx)
}

// afterAllSent returns a stamp after every event so far, or wire.First if there is none.
func (c *client) afterAllSent(ctx context.Context, m *manifest) (wire.Stamp, error) {
	sent := wire.First
	for rank, name := range m.Agents {
		at := newCheckpoint()
		if _, err := readIfPresent(ctx, c.in(name), c.name.checkpoint(name), &at); err != nil {
			return sent, err
		}
		after := at.afterEvents()
		if after.Agent = uint32(rank); after.Time > at.Latest { // time has gone on with no event
			after = wire.Stamp{Time: at.Latest, Arrival: math.MaxInt64}
		}
		if at.Latest != math.MinInt64 && sent.Before(&after) {
			sent = after
		}
	}
	return sent, nil
}
