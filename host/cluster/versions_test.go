package cluster

import (
	"testing"

	"github.com/cepgen/cepgen/host/cluster/wire"
)

func TestACutIsAfterEveryEventAndPartition(t *testing.T) {
	drained, raised, held := at(50, 1), at(10, 1), at(90, 3)
	drained.Drained, raised.Raised, held.Floor = true, 70, 20
	for _, c := range []struct {
		name   string
		start  wire.Stamp
		agents []checkpoint
		want   wire.Stamp
	}{
		{"no events", wire.First, []checkpoint{newCheckpoint(), newCheckpoint()}, wire.First},
		{"the agent that is ahead", wire.First, []checkpoint{at(10, 1), at(40, 7), newCheckpoint()}, wire.Stamp{Time: 40, Arrival: 40, Agent: 1, Seq: 7}},
		{"events held for lateness", wire.First, []checkpoint{held, at(40, 7)}, wire.Stamp{Time: 90, Arrival: 90, Seq: 3}},
		{"all are behind the last cut", wire.Stamp{Time: 99}, []checkpoint{at(10, 1)}, wire.Stamp{Time: 99}},
		{"one has drained", wire.First, []checkpoint{drained, at(10, 1)}, wire.Stamp{Time: 50, Arrival: 50, Seq: 1}},
		{"time has gone on without the other", wire.First, []checkpoint{drained, raised}, wire.Stamp{Time: 70, Arrival: 10, Agent: 1, Seq: 1}},
		{"all have drained", wire.First, []checkpoint{drained}, wire.Last},
	} {
		var ends []logEnd
		for _, agent := range c.agents {
			ends = append(ends, agent.logEnd(1))
		}
		if got := newCut(c.start, ends).Stamp; got.Before(&c.want) || c.want.Before(&got) {
			t.Errorf("%s: the cut is %+v, not %+v", c.name, got, c.want)
		}
	}
}

func TestOnlyRecordsOfSubmittedRulesAreKeptFromTheFirstRelease(t *testing.T) {
	first, ended := newCommit(), newCommit()
	ended.Ended = true
	submitted := new(manifest)
	submitted.add(version{Rules: "these"})
	for _, c := range []struct {
		record
		want int
	}{
		{new(manifest), 1}, {new(newCheckpoint()), 1}, {&first, 1},
		{submitted, 2}, {&checkpoint{Rules: 2}, 2}, {&ended, 2}, {new(first.begin(2)), 2},
	} {
		if data := encodeRecord(c.record); c.header().Version != c.want {
			t.Errorf("%s is not of version %d", data, c.want)
		}
	}
}
