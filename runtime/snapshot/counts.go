package snapshot

import (
	"cmp"

	"github.com/cepgen/cepgen/runtime"
)

// A snapshot's counters are the matcher's, and then those of each query. Zeros at the end are left out.

func counters(s *runtime.Stats) []*int64 {
	return []*int64{&s.Events, &s.Late, &s.Keyless, &s.Matches, &s.Suppressed, &s.Evicted}
}

func queryCounters(s *runtime.QueryStats) []*int64 {
	return []*int64{&s.Matches, &s.Suppressed, &s.Evicted}
}

func (e *encoder) counters(core *runtime.Core) {
	all := counters(&core.Counts)
	least := len(all)
	for i := range core.ByQuery {
		all = append(all, queryCounters(&core.ByQuery[i])...)
	}
	for len(all) > least && *all[len(all)-1] == 0 {
		all = all[:len(all)-1]
	}
	e.count(len(all))
	for _, n := range all {
		e.int(*n)
	}
}

// loadCounters sets them all. A query keeps its own for as long as it keeps its name.
func (h *heading) loadCounters(core *runtime.Core) {
	byName := map[string]*runtime.QueryStats{}
	for i, q := range core.ByQuery {
		byName[q.Name] = &core.ByQuery[i]
	}
	all := counters(&core.Counts)
	for _, q := range h.queries {
		all = append(all, queryCounters(cmp.Or(byName[q.Name], new(runtime.QueryStats)))...)
	}
	for i := range min(len(all), len(h.counts)) {
		*all[i] = h.counts[i]
	}
}
