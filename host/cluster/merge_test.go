package cluster

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cepgen/cepgen/host/cluster/journal"
	"github.com/cepgen/cepgen/host/cluster/wire"
)

// randomLog is what an agent sends whose events are a little out of order. Their ids are their Seq.
func randomLog(dice *rand.Rand, rank uint32) (batches []journal.Batch, stamps []wire.Stamp) {
	const lateness, count = 3, 20
	r, c := &wire.Router{Groups: [][]wire.Builder{make([]wire.Builder, 1)}}, at(0, 0)
	for number := uint64(1); number <= count; number++ {
		for range dice.IntN(6) {
			time := max(c.Floor, c.Newest-lateness+dice.Int64N(lateness+3))
			c.Newest = max(c.Newest, time)
			c.Floor = max(c.Floor, c.Newest-lateness)
			r.Stamp = wire.Stamp{Time: time, Arrival: c.Newest, Seq: c.Events}
			r.Send(0, 0, 0, nil)
			r.Stamp.Agent, c.Events = rank, c.Events+1
			stamps = append(stamps, r.Stamp)
		}
		c.Drained = number == count
		batches = append(batches, journal.Batch{Number: number, Data: r.Groups[0][0].Seal(c.progress()), From: 10 * number, To: 10*number + 1})
		r.Reset()
	}
	return batches, stamps
}

func TestAMergeGivesOneOrderWhereverItIsResumed(t *testing.T) {
	for seed := range uint64(200) {
		dice := rand.New(rand.NewPCG(seed, 1))
		var origins []origin
		var logs [][]journal.Batch
		var want, got []wire.Stamp
		for rank := range 1 + dice.Uint32N(4) {
			batches, stamps := randomLog(dice, rank)
			origins, logs, want = append(origins, origin{rank: rank}), append(logs, batches), append(want, stamps...)
		}
		slices.SortFunc(want, func(a, b wire.Stamp) int {
			if a.Before(&b) {
				return -1
			}
			return 1
		})
		for m := newMerge(origins, wire.First, nil); !m.frontier.IsLast(); {
			if bound, i := m.bound(), m.laggard(); !m.frontier.Before(&bound) {
				b := logs[i][m.logs[i].next.Number-1]
				if err := m.add(i, b); err != nil || m.logs[i].next != (cursor{b.Number + 1, b.To}) {
					t.Fatal(err, m.logs[i].next)
				}
			}
			err := m.release(m.bound(), func(e *wire.Event) (bool, error) {
				got = append(got, e.Stamp)
				return dice.IntN(4) > 0, nil
			})
			if err != nil {
				t.Fatal(err)
			}
			if dice.IntN(15) == 0 {
				m = newMerge(origins, wire.First, &snapshotRef{Frontier: m.frontier, Logs: m.places()})
			}
		}
		if !slices.EqualFunc(got, want, func(a, b wire.Stamp) bool { return a.Agent == b.Agent && a.Seq == b.Seq }) {
			t.Fatalf("seed %d:\n got %v\nwant %v", seed, got, want)
		}
	}
}
