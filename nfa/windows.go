package nfa

// The queries of a family may have different windows. A run passes through them as tiers, the shortest
// first, and stops being alive for the queries of each as it closes.

import (
	"cmp"
	"slices"
	"time"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Tier is one window of a family. As it closes on a run, its Members are done with that run, which
// moves on to the next tier if any query still wants it.
type Tier struct {
	Window  time.Duration // ir.Forever for a last tier that never closes
	Each    bool          // it closes at a boundary, for all levels at once, and is its family's only tier
	Members []*Member
	Level   int
	// Exact says that it closes on time. The others report nothing, and are swept in batches.
	Exact bool
}

// windowGroups sorts a family's queries into tiers. Those that report nothing as their windows
// close are grouped within a factor of two, so that a run passes few tiers however many there are.
func (f *Family) windowGroups() []*Tier {
	window := func(m *Member) uint64 { return uint64(m.Query.Window) } // Forever sorts last
	members := slices.SortedStableFunc(slices.Values(f.Members), func(a, b *Member) int {
		return cmp.Or(cmp.Compare(window(a), window(b)), cmp.Compare(a.Level, b.Level))
	})
	var tiers []*Tier
	var last *Tier
	for _, m := range members {
		w := m.Query.Window
		switch {
		case last != nil && last.Window == w && (last.Level == m.Level || !last.Exact || last.Each):
		case last != nil && !last.Exact && w != ir.Forever && w/2 <= last.Members[0].Query.Window:
		default:
			last = &Tier{Each: m.Query.Each, Exact: m.Query.Each}
			tiers = append(tiers, last)
		}
		last.Members, last.Window, last.Level = append(last.Members, m), w, max(last.Level, m.Level)
		if m.Timed {
			last.Level, last.Exact = m.Level, true
		}
	}
	return tiers
}

func (a *Automaton) planWindows(f *Family) {
	if !f.Strategy.HasRuns {
		return
	}
	f.Tiers = f.windowGroups()
	// A run reaches a later tier only through the earlier ones, so one exact tier makes all exact.
	exact := f.Traced || f.Context() == ir.Chronicle || slices.ContainsFunc(f.Tiers, func(t *Tier) bool { return t.Exact })
	for _, t := range f.Tiers {
		t.Exact = exact
		for _, m := range t.Members {
			m.ChecksWindow = m.Query.Window != ir.Forever && (!exact || m.Query.Window != t.Window)
		}
	}
	for _, m := range f.Members {
		m.SameResultAs.ChecksWindow = m.SameResultAs.ChecksWindow || m.ChecksWindow
		f.EventWindow = max(f.EventWindow, m.Query.EventWindow)
		switch {
		case m.SuppressUntil != nil:
			m.Quiet = &Memo{Window: ir.Forever}
		case m.Query.Suppress != ir.Never:
			m.Quiet = &Memo{Window: m.Query.Suppress}
		}
	}
	if f.EventWindow > 0 {
		f.FirstSeen = f.slot(slotKey{Kind: FirstSeen})
	}
	for _, w := range f.Start().Watches {
		w.Gap.Lookback = &Memo{Window: f.Members[w.Gap.Owners.Lo].Query.Window}
		if len(w.Gap.Conds) > 0 {
			a.keepFields(w.Gap.Var.Event, w.Gap.Conds)
		}
	}
}
