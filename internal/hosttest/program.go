// Package hosttest runs a small program in the test's own process, with sources and sinks that the test
// plays itself. Under testing/synctest, hours of live input then pass with no sleeping.
package hosttest

import (
	"fmt"
	"time"

	"github.com/cepgen/cepgen/host"
	"github.com/cepgen/cepgen/runtime/decode"
)

//go:generate go tool cepgen-build rules.ceq

// Program runs rules.ceq.
var Program = &host.Program{
	Queries:    []string{"Unpaid", "Paid"},
	NewDecoder: ceqNewDecoder,
	NewMatcher: func(o Options, out *host.Output) host.Matcher {
		return hosted{NewMatcher(Handlers{
			Unpaid: func(m *UnpaidMatch) { out.CommitFor(0, append(out.Buffer(), Match("Unpaid", m.ID)...)) },
			Paid:   func(m *PaidMatch) { out.CommitFor(1, append(out.Buffer(), Match("Paid", m.ID)...)) },
		}, o)}
	},
}

type hosted struct{ *Matcher }

func (h hosted) Push(b *decode.Batch, e *decode.Entry) error { return h.pushEntry(b, e) }
func (h hosted) NextDue(limit int64) (int64, bool)           { return h.core.NextDue(limit, h.core.Waits()) }

// Record is an event as a line of input.
func Record(event string, id int, at time.Time) string {
	return fmt.Sprintf(`{"type":%q,"ts":%d,"id":%d}`+"\n", event, at.UnixMilli(), id)
}

// Match is a line of output.
func Match(query string, id int64) string {
	return fmt.Sprintf(`{"query":%q,"match":{"id":%d}}`+"\n", query, id)
}
