package gentest

import (
	"testing"

	"github.com/cepgen/cepgen/internal/random"
	"github.com/cepgen/cepgen/nfa"
)

// TestStatisticsInQueues also restores the runs into matchers that store them in other ways.
func TestStatisticsInQueues(t *testing.T) {
	tr := trial{patience: 100, source: random.Verbatim(
		"A a+ ; B(v = 0) b BY k WITHIN EACH 30s RETURN list(a) AS x, list(a.v % a.w) AS y, percentile(a.v * a.id, 0.3) AS z, stddev(a.v / 7) AS u",
		"B b+ BY k HAVING count(DISTINCT b.v % 5) > 3 WITHIN 40s RETURN list(DISTINCT upper(b.t)) AS x, first(b.v + 1) AS y, last(upper(b.t)) AS z",
		"C c+ BY k HAVING count(c) > 2 AND median(c.v) >= 4 WITHIN 1m RETURN median(c.v) AS x, max(upper(c.t)) AS y",
		"D d+ BY k HAVING count(d) > 1 AND 3.5 > percentile(d.v / d.w, 0.9) WITHIN EACH 1m RETURN count(d) AS x",
		"A a+ BY k HAVING sum(a.v * a.w - 1) > 6 WITHIN EACH 20s CONTEXT DISJOINT RETURN count(a) AS x",
	)}
	for seed := range uint64(6) {
		tr.scripts = append(tr.scripts, graphScript(seed))
	}
	tr.relay(t, nfa.Queue, [][]int{{0}, {2}, {1, 0, 2, 1, 0}})
}

func TestAPeriodsTotalIsOneRun(t *testing.T) {
	tr := trial{patience: 100, source: random.Verbatim(
		"A(v > 1) a+ ; TIMEOUT BY k WITHIN EACH 15s CONTEXT DISJOINT RETURN count(a) AS x, median(a.v) AS y",
		"B b{3,} ; TIMEOUT WITHIN EACH 20s UNTIL C(v = 0) CONTEXT DISJOINT SUPPRESS 30s RETURN list(b.id) AS x",
		"Q0 q+ ; TIMEOUT BY k WITHIN EACH 1m CONTEXT DISJOINT RETURN sum(q.x) AS x",
	)}
	for seed := range uint64(4) {
		tr.scripts = append(tr.scripts, graphScript(seed))
	}
	tr.relay(t, nfa.Single, [][]int{{0}, {1, 0, 2, 1, 0}})
}
