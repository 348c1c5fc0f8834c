package gentest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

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

func graphScript(seed uint64) script.Script {
	dice := rand.New(rand.NewPCG(seed, 1))
	var s script.Script
	var now time.Duration
	for id := range 300 {
		if dice.IntN(60) == 0 {
			s.Calls = append(s.Calls, script.Call{Method: script.Restart})
		}
		now += time.Duration(dice.IntN(2)) * time.Second
		s.Calls = append(s.Calls, pushAt("ABCD"[dice.IntN(4)], now, id, dice.IntN(6)/5, dice.IntN(8)))
	}
	return s
}

// pushAt is an event of random.Verbatim's types.
func pushAt(event byte, at time.Duration, id, key, value int) script.Call {
	unit := map[byte]time.Duration{'A': 1, 'B': time.Millisecond, 'C': time.Second, 'D': time.Microsecond}[event]
	return script.Call{Method: script.Push, Event: string(event), Fields: map[string]string{
		"ts": fmt.Sprint(int64(at / unit)), "id": fmt.Sprint(id), "k": fmt.Sprint(key), "v": fmt.Sprint(value), "w": fmt.Sprint(value % 2),
		"f": "0", "s": "", "t": fmt.Sprint("text ", value), "ok": "true", "addr": "::1",
	}}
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
