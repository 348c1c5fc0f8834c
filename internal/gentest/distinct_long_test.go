//go:build long

package gentest

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/cepgen/cepgen/internal/random"
	"github.com/cepgen/cepgen/internal/script"
	"github.com/cepgen/cepgen/nfa"
)

// distinctLoops are queues whose runs share a list for each field under DISTINCT.
var distinctLoops = []string{
	"A a+ BY k HAVING count(DISTINCT a.v) >= 14 WITHIN 40s RETURN list(DISTINCT a.v) AS x, count(a) AS y",
	"A a+ BY k HAVING count(DISTINCT a.g) = 9 WITHIN 30s CONTEXT LONGEST RETURN list(DISTINCT a.g) AS x, max(a.v) AS y",
	"A a+ ; TIMEOUT BY k WITHIN 30s RETURN list(DISTINCT a.t) AS x, count(DISTINCT a.g) AS y, list(DISTINCT a.due) AS z",
	"A a{3,} ; B b BY k WHERE b.v < count(DISTINCT a.addr) WITHIN 40s CONTEXT DISJOINT RETURN list(DISTINCT a.addr) AS x, list(a.id) AS y",
	"B b ; A a* ; D d BY k WITHIN 60s RETURN list(DISTINCT a.g) AS x, count(DISTINCT a.ok) AS y",
	"A a{2,20} ; B b+ ; D d BY k WITHIN 60s RETURN list(DISTINCT a.v) AS x, count(DISTINCT a.t) AS y, list(DISTINCT b.v) AS z",
	"A a{3,} ; B b ; TIMEOUT BY k WITHIN 30s RETURN list(DISTINCT a.v) AS x",
	"A a+ BY k HAVING count(a) >= 9 AND count(DISTINCT a.v) <= 5 AND count(DISTINCT a.ok) = 2 WITHIN 30s RETURN count(a) AS x",
	"A a+ BY k HAVING count(a) > 6 AND count(DISTINCT a.t) < 7 WITHIN 30s CONTEXT DISJOINT RETURN count(a) AS x",
}

// distinctBurst is mostly As of one key, with few values or many, and restarts now and then.
func distinctBurst(seed uint64) script.Script {
	dice := rand.New(rand.NewPCG(seed, 0))
	var s script.Script
	var now time.Duration
	for id := range 400 {
		if dice.IntN(100) == 0 {
			s.Calls = append(s.Calls, script.Call{Method: script.Restart})
		}
		now += time.Duration(dice.IntN(1+int(seed%3))) * 400 * time.Millisecond
		now += time.Duration(dice.IntN(8)/7) * time.Second
		value := func() int { return dice.IntN(3 << (seed % 5)) }
		event, ts := "A", int64(now)
		switch n := dice.IntN(60); {
		case n < 2:
			event, ts = "B", now.Milliseconds()
		case n < 3:
			event, ts = "D", now.Microseconds()
		}
		fields := map[string]string{
			"w": "0", "f": "0", "s": "", "ts": fmt.Sprint(ts), "id": fmt.Sprint(id), "k": fmt.Sprint(dice.IntN(10) / 9), "v": fmt.Sprint(value()), "ok": fmt.Sprint(value() == 0),
			"g": []string{"NaN", "0", "-0", fmt.Sprint(value())}[min(dice.IntN(9), 3)], "t": fmt.Sprintf("%0*d", 20*dice.IntN(2), value()),
			"addr": fmt.Sprint([]string{"10.0.0.", "1::"}[dice.IntN(2)], value()), "due": fmt.Sprint(int64(value()) * 1e9),
		}
		delete(fields, []string{"g", "t", "due", ""}[min(dice.IntN(9), 3)])
		s.Calls = append(s.Calls, script.Call{Method: script.Push, Event: event, Fields: fields})
	}
	return s
}

// TestDistinctLoops also trades snapshots with a build whose runs each have a list of their own.
func TestDistinctLoops(t *testing.T) {
	tr := trial{source: random.Verbatim(distinctLoops...), patience: 100}
	for seed := range uint64(6) {
		tr.scripts = append(tr.scripts, distinctBurst(seed))
	}
	tr.relay(t, nfa.Queue, [][]int{{0}, {2}, {0, 1, 0, 2, 1, 2}, {1, 0, 1, 2, 0}})
}
