package cluster

// This is a partition's side of a change of rules, which versions.go explains.

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/cepgen/cepgen/host/cluster/journal"
	"github.com/cepgen/cepgen/host/cluster/wire"
	"github.com/cepgen/cepgen/runtime"
)

// atEnd reports whether every event before the next version has been matched.
func (p *partition) atEnd() bool {
	end := p.end.Load()
	return end != nil && !p.merge.frontier.Before(&end.Stamp)
}

// inheritance returns the snapshot of the version before that the partition starts from, or nil.
func (p *partition) inheritance() *snapshotRef {
	if p.own.Inherited == nil {
		return nil
	}
	if ref, found := p.own.Inherited[partitionID{p.own.Ancestors[p.id.group] - 1, p.id.index}.String()]; found {
		return &ref
	}
	return nil
}

// carryOver lets a matcher take that snapshot. Submit has had the user's consent to whatever starts empty.
func (p *partition) carryOver(o *runtime.Options) {
	o.CarryOver, o.StartEmpty = true, []string{"*"}
	o.OnDropped = func(query string) {
		if slices.Contains(p.topology.Groups[p.id.group].Queries, query) { // others have moved, or are gone
			p.sayOnce("%s starts empty in version %d, so its runs were dropped", query, p.own.Number)
		}
	}
}

// succeed adds what the versions before have left to a partition that has been restored.
func (p *partition) succeed() {
	if own, first := p.engine.Stats(), wire.First; p.last.Snapshot == nil && !first.Before(&p.last.Frontier) {
		c := p.last.Counts
		p.last.Base = counts{Events: c.Events - own.Events, Suppressed: c.Suppressed - own.Suppressed, Late: c.Late - own.Late, Keyless: c.Keyless - own.Keyless, Evicted: c.Evicted - own.Evicted}
	}
	if p.own.Cut == nil {
		return
	}
	p.merge.newest = max(p.merge.newest, p.own.Cut.Newest)
	for rank, log := range p.own.Cut.Logs {
		if log.Bound.IsLast() && p.Groups[p.id.group].FromAgents { // the agent has drained, and writes no more
			p.merge.logs[rank].bound = wire.Last
		}
	}
}

// wholeLog turns an agent's whole events into the batches that it would have sent to one partition.
type wholeLog struct {
	logEnd
	router  *wire.Router
	types   map[string]*wire.EventType
	lacking int64
}

func (s *source) ownLogEnded(at cursor) bool {
	end := s.end.Load()
	return end != nil && s.whole == nil && s.origin.agent != "" && at.Number > end.Logs[s.origin.rank].Batches
}

func (s *source) turnToWhole(at cursor) {
	s.whole = &wholeLog{logEnd: s.end.Load().Logs[s.origin.rank], router: s.newRouter(readsAgents), types: map[string]*wire.EventType{}}
	for i := range s.topology.Events {
		s.whole.types[s.topology.Events[i].Name] = &s.topology.Events[i]
	}
	s.fetched, s.reader = nil, journal.CommittedReader{Writer: s.reader.Writer, Reader: journal.Reader{
		Stream: s.reader.Stream, Filter: s.name.whole(s.origin.agent), Seq: max(at.Seq, s.whole.Seq),
	}}
}

// nextWhole numbers the batches on from the last of the agent's own log.
func (s *source) nextWhole(ctx context.Context, at cursor) (b journal.Batch, found bool, err error) {
	w := s.whole
	if b, found, err = s.fetch(ctx, cursor{at.Number - w.Batches + w.Whole, max(at.Seq, w.Seq)}); !found {
		return b, false, err
	}
	r, err := wire.Open(b.Data, 0)
	for err == nil && r.Next() {
		err = s.routeWhole(r.Event)
	}
	if err != nil || r.Err() != nil {
		return b, false, journal.Final(cmp.Or(err, wire.ErrDamaged))
	}
	b.Number, b.Data = at.Number, w.router.Groups[s.to.group][s.to.index].Seal(r.Progress)
	w.router.Reset()
	return b, true, nil
}

func (s *source) routeWhole(e wire.Event) error {
	place, start := e.Stamp, s.own.start()
	if place.Agent = s.origin.rank; place.Before(&start) || !place.Before(&s.end.Load().Stamp) {
		return nil // it is for another version
	}
	lacking, err := s.whole.router.RouteWhole(&e, s.whole.types, s.topology.NeedsOrder != nil)
	if lacking != "" && s.to == (partitionID{}) { // every partition sees them all
		s.whole.lacking++
		s.sayOnce("events of the agent %s meet version %d without the field %s, which the later rules do not declare", s.origin.agent, s.own.Number, lacking)
	}
	return err
}

// takeLacking counts the events that have lacked a field since it was last called.
func (s *source) takeLacking() (count int64) {
	if s.whole != nil {
		count, s.whole.lacking = s.whole.lacking, 0
	}
	return count
}

func describeLacking(count int64) string {
	return fmt.Sprintf("matches may be missing or false: %d events met rules without a field that the next version had dropped, since their agent was behind another", count)
}
