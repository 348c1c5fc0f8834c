//go:build long

package gentest

import (
	"slices"
	"testing"

	"github.com/cepgen/cepgen/internal/gentest/drive"
	"github.com/cepgen/cepgen/internal/random"
	"github.com/cepgen/cepgen/internal/script"
	"github.com/cepgen/cepgen/nfa"
)

var graphs = []string{
	"A a ; B b ; C c ; D(v < 2) d BY k MATCH ANY WITHIN 20s RETURN a.id AS x, b.t AS y, c AS z",
	"A a ; B b+ ; D(v < 3) d BY k MATCH ANY WITHIN 12s RETURN list(b.id) AS x, first(b.t) AS y, min(b.t) AS z, avg(b.v) AS u",
	"A(v < 4) a ; (B b ; C c)+ BY k MATCH ANY WITHIN 12s RETURN list(b.id) AS x, list(c) AS y",
	"(A a | B b) ; (B x | B(v > 2) y | C z) ; D d? ; C(v < 3) e BY k MATCH ANY WITHIN 9 EVENTS RETURN a.id AS p, b.id AS q, x.id AS r, y.id AS s, z.id AS t, d.id AS u",
	"A a? ; A b{2,3} ; A c ; (D(v < 4) d | D e) BY k MATCH ANY WITHIN 15s UNTIL C(v = 0) RETURN a.id AS x, sum(b.id) AS y, c.id AS z, d.id AS u",
	"D a ; B b* ; C c{2,} BY k MATCH ANY WITHIN 10s SUPPRESS 1s RETURN a.id AS x, count(b) AS y, list(c.id) AS z",
	"A a ; A b ; C c BY a.k = b.w = c.k MATCH ANY WITHIN 20s RETURN a.id AS x, b.id AS y",
}

// TestGraphs also restores the threads of the same queries into their graphs.
func TestGraphs(t *testing.T) {
	tr := trial{source: random.Verbatim(graphs...), patience: 100}
	for seed := range uint64(6) {
		tr.scripts = append(tr.scripts, graphScript(seed))
	}
	binary := tr.relay(t, nfa.Graph, [][]int{{0}, {2}, {1, 1, 0, 2, 0}})

	// As threads, these events would make millions.
	flood := script.Script{MaxRunsPerKey: 1000, MaxRuns: 20_000}
	for id := range 600 {
		flood.Calls = append(flood.Calls, pushAt("AB"[id/300], 0, id, 0, 7))
	}
	flood.Calls = append(flood.Calls, script.Call{Method: script.Restart})
	tooMany := flood
	tooMany.Calls = append(slices.Clip(flood.Calls), pushAt('D', 0, 0, 0, 2))
	got, err := binary.Run([]drive.Job{{Script: flood}, {Script: tooMany}})
	if err != nil {
		t.Fatal(err)
	}
	if got[0][0].Text == script.Limited || got[1][0].Text != script.Limited {
		t.Errorf("a flood gave %v, and one that completes gave %v", got[0][0], got[1][0])
	}
}
