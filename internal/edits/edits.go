// Package edits says beforehand what each query would keep, if the state of one program were restored
// into another under Options.CarryOver. It makes the comparison that Restore does.
package edits

import (
	"fmt"
	"slices"
	"sync"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/runtime/outline"
)

// Outcome is what becomes of a query's state.
type Outcome uint8

const (
	Unchanged Outcome = iota
	Keeps
	// MayKeep depends on the runs: Restore refuses the query if some of them do not fit it.
	// With nfa.Options.General, all do.
	MayKeep
	// Forgets is for a query that has no runs, and so is never refused, but starts afresh.
	Forgets
	// StartsEmpty is refused if the query has open runs, until Options.StartEmpty names it.
	StartsEmpty
	New
	Removed
)

var outcomeWords = [...]string{
	Unchanged: "unchanged", Keeps: "keeps its runs", MayKeep: "keeps its runs, unless", Forgets: "has no runs to lose:",
	StartsEmpty: "starts empty:", New: "new", Removed: "removed",
}

// MayRefuse reports whether Restore may ask for Options.StartEmpty.
func (o Outcome) MayRefuse() bool { return o == MayKeep || o == StartsEmpty }

// Change is the outcome for one query.
type Change struct {
	Query   string
	Outcome Outcome
	Reason  string // of MayKeep, Forgets and StartsEmpty
	// HadRuns says that the old query can have what Restore counts as open runs.
	HadRuns bool
}

func (c Change) String() string {
	if c.Reason == "" {
		return c.Query + ": " + outcomeWords[c.Outcome]
	}
	return fmt.Sprintf("%s: %s %s", c.Query, outcomeWords[c.Outcome], c.Reason)
}

// Compare returns a change for each query of now, as declared, and then for those that are gone.
func Compare(old, now *nfa.Automaton) []Change { return comparison{}.all(old, now) }

// CompareDivided is Compare for programs that run in parts, as in a cluster. A query may there share its runs
// with fewer others, and so have a faster strategy.
func CompareDivided(old, now *nfa.Automaton) []Change {
	return comparison{nowAlone: unshared(now)}.all(old, now)
}

// unshared gives each query the strategy that its own text allows.
func unshared(a *nfa.Automaton) func() *nfa.Automaton {
	return sync.OnceValue(func() *nfa.Automaton { return nfa.Build(a.Program, nfa.Options{Unshared: true}) })
}

func (c comparison) all(old, now *nfa.Automaton) (changes []Change) {
	c.old, c.oldAlone = map[string]*nfa.Member{}, unshared(old)
	for _, m := range old.Members {
		c.old[m.Query.Name] = m
	}
	present := map[string]bool{}
	for _, m := range now.Members {
		changes, present[m.Query.Name] = append(changes, c.change(m)), true
	}
	for _, m := range old.Members {
		if !present[m.Query.Name] {
			changes = append(changes, Change{Query: m.Query.Name, Outcome: Removed, HadRuns: hasRuns(outlineOf(m))})
		}
	}
	return changes
}

type comparison struct {
	old                map[string]*nfa.Member
	oldAlone, nowAlone func() *nfa.Automaton // the second only if the program is divided
}

func outlineOf(m *nfa.Member) *outline.Outline {
	o, err := outline.Parse(m.Outline())
	if err != nil {
		panic("edits: " + err.Error())
	}
	return o
}

func hasRuns(o *outline.Outline) bool {
	return slices.ContainsFunc(o.Parts, func(p *outline.Part) bool { return outline.Opens(p.Name) })
}

func (c comparison) change(now *nfa.Member) Change {
	old, change := c.old[now.Query.Name], Change{Query: now.Query.Name, Outcome: New}
	if old == nil {
		return change
	}
	edit, rewritten := outline.Compare(outlineOf(old), outlineOf(now)), old.Fingerprint() != now.Fingerprint()
	change.HadRuns, change.Reason = hasRuns(edit.Old), edit.Obstacle()
	if len(edit.Old.Parts) == 0 {
		change.Reason = edit.Restructured
	}
	switch {
	case change.Reason != "" && change.HadRuns:
		change.Outcome = StartsEmpty
	case change.Reason != "":
		change.Outcome = Forgets
	case !rewritten && old.Query.MetaJSON() == now.Query.MetaJSON() && slices.EqualFunc(old.Query.Inputs(), now.Query.Inputs(), sameRecords):
		change.Outcome = Unchanged
	default:
		change.Outcome = Keeps
		if move := edit.Move("runs"); move != nil && rewritten {
			if change.Reason = c.misfit(old, now, move); change.Reason != "" {
				change.Outcome = MayKeep
			}
		}
	}
	return change
}

// sameRecords reports whether two versions of an event type are made from the same records. A fingerprint
// does not cover that, though in stream statements a pattern's conditions are there.
func sameRecords(old, now *ir.Event) bool {
	selectors := func(e *ir.Event) (all []string) {
		if all = []string{e.Line}; e.From != nil {
			all = append(all, e.From.String())
		}
		for _, f := range e.Fields {
			if f.Capture != nil && f.Capture.Value == nil {
				all = append(all, f.Capture.Pattern.String())
			}
		}
		return all
	}
	return slices.Equal(selectors(old), selectors(now))
}

// misfit returns the kind of run that the old query may have, and that the new one's strategy cannot hold.
func (c comparison) misfit(old, now *nfa.Member, move *outline.Move) string {
	f, mayShare := now.Family, false
	if c.nowAlone != nil && !f.General {
		f, mayShare = c.nowAlone().Members[now.Index].Family, len(f.Members) > 1
	}
	if f.Strategy != nfa.Queue && f.Strategy != nfa.Single {
		return ""
	}
	was := old.Family.Strategy
	if was != nfa.Queue {
		was = c.oldAlone().Members[old.Index].Family.Strategy
	}
	joins := slices.ContainsFunc(now.Family.Members, func(other *nfa.Member) bool {
		return c.old[other.Query.Name] != nil && c.old[other.Query.Name].Family != old.Family
	})
	switch ordered := len(f.Stages) > 1 || len(f.Stages) == 1 && (len(f.Stages[0].Totals) > 0 || mayShare); {
	case was == nfa.Threads:
		return "one has let an event fit two steps, or has gone another way than the others of its key"
	case ordered && (was != nfa.Queue || move.Merges):
		return "one has gone another way than the others of its key, which now move together"
	case ordered && joins:
		return "one has gone another way than those of the queries that it now shares its runs with"
	}
	return ""
}

// HeldEvents has a line for each event type that has a new required field, which those held for lateness lack.
func HeldEvents(old, now *ir.Program) (lines []string) {
	for _, e := range now.Events {
		i := slices.IndexFunc(old.Events, func(other *ir.Event) bool { return other.Name == e.Name })
		if i < 0 {
			continue
		}
		for _, f := range e.Fields {
			if name := nfa.FieldMeaning(f); !f.Optional && !slices.ContainsFunc(old.Events[i].Fields, func(f *ir.Field) bool { return nfa.FieldMeaning(f) == name }) {
				lines = append(lines, fmt.Sprintf("EVENT %s: any that are held for lateness lack %s, and are refused until --start-empty names the type", e.Name, name))
				break
			}
		}
	}
	return lines
}
