package nfa

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Explain describes each query as it was rewritten, and the automata that the queries became.
func (a *Automaton) Explain() string {
	var b strings.Builder
	for _, m := range a.Members {
		m.explain(&b)
	}
	for _, f := range a.Families {
		if f.Strategy.HasRuns || !a.Large { // or it would only repeat its query
			f.explain(&b)
		}
	}
	return strings.TrimSuffix(b.String(), "\n")
}

func (m *Member) explain(b *strings.Builder) {
	q := m.Query
	fmt.Fprintf(b, "query %s (%s:%d)\n", q.Name, filepath.Base(q.Pos.File), q.Pos.Line)
	fmt.Fprintf(b, "  pattern   %s\n", ir.FormatPattern(m.normal.pattern, nil))
	eachLeaf(m.normal.pattern, func(v **ir.Var, conds *[]*ir.Cond) {
		for _, c := range *conds {
			fmt.Fprintf(b, "  on %-6s %s   [%s]\n", (*v).Name, ir.FormatExpr(ir.WithNames(c.Expr), nil), whenChecked(c))
		}
	})
	if q.Having != nil {
		fmt.Fprintf(b, "  having    %s\n", ir.FormatExpr(q.Having, nil))
	}
	if key := m.keyWords(); key != "" {
		fmt.Fprintf(b, "  key       %s\n", key)
	}
	fmt.Fprintf(b, "  window    %s\n", windowWords(q))
	if q.Unordered {
		b.WriteString("  matching  UNORDERED\n")
	} else {
		fmt.Fprintf(b, "  matching  %s, %s\n", q.Selection, q.Context)
	}
	if q.Hidden && q.Constructor == nil {
		b.WriteString("  private   other queries read it, and it is not reported\n")
	}
	if q.Meta != nil {
		fmt.Fprintf(b, "  meta      %s\n", q.MetaJSON())
	}
	if m.RunContext != q.Context {
		b.WriteString("  runs      one for each key and period, since no younger one could report\n")
	}
	if m.AtOnce {
		b.WriteString("  delivery  at once, since no other query's match can come between\n")
	}
	fmt.Fprintf(b, "  runs in   automaton %d\n\n", m.Family.Number)
}

func whenChecked(c *ir.Cond) string {
	var awaited []string
	for _, await := range c.Awaits {
		var names []string
		for _, step := range await.Steps {
			names = append(names, step.Var.Name)
		}
		awaited = append(awaited, strings.Join(names, " or "))
	}
	switch {
	case awaited != nil:
		return "for each run, once it has " + strings.Join(awaited, " and ")
	case looksAhead(c):
		return "for each run, when the step after the gap is tried"
	case onEventAlone(c.Expr):
		return "once for each event"
	}
	return "for each run"
}

func (m *Member) keyWords() string {
	var sides, texts []string
	for _, v := range m.Query.Vars {
		text := keyText(m.normal.keys[v])
		sides, texts = append(sides, v.Name+": "+text), append(texts, text)
	}
	words := strings.Join(sides, "; ")
	if len(slices.Compact(texts)) == 1 {
		words = texts[0]
	}
	if len(m.normal.implied) > 0 {
		words += "   [from the equalities in WHERE]"
	}
	return words
}

func windowWords(q *ir.Query) string {
	var parts []string
	if q.Each {
		parts = append(parts, "each "+ir.FormatDuration(q.Window))
	} else if q.Window != ir.Forever {
		parts = append(parts, ir.FormatDuration(q.Window))
	}
	if q.EventWindow > 0 {
		parts = append(parts, fmt.Sprint(q.EventWindow, " events"))
	}
	if q.Until != nil {
		parts = append(parts, "until "+q.Until.Event.Name)
	}
	return cmp.Or(strings.Join(parts, ", "), "none")
}

// Names lists some of a family's queries, in declared order and briefly.
func Names(members []*Member) string {
	const most = 6
	members = slices.SortedFunc(slices.Values(members), func(a, b *Member) int { return a.Index - b.Index })
	var names []string
	for _, m := range members[:min(len(members), most)] {
		names = append(names, m.Query.Name)
	}
	if len(members) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(members)-most)
	}
	return strings.Join(names, ", ")
}

func (f *Family) explain(b *strings.Builder) {
	fmt.Fprintf(b, "automaton %d: %s\n  strategy  %s", f.Number, Names(f.Members), f.Strategy)
	if f.Why != "" {
		fmt.Fprintf(b, " (%s)", f.Why)
	}
	if b.WriteByte('\n'); len(f.Space.Kinds) > 0 && f.Strategy.HasRuns {
		fmt.Fprintf(b, "  key table %d\n", f.Space.Number)
	}
	var stored []string
	for _, s := range f.Layout() {
		stored = append(stored, s.String())
	}
	fmt.Fprintf(b, "  a run     %d bytes per run; holds %s\n", f.RunBytes(), cmp.Or(strings.Join(stored, ", "), "no values"))
	for _, p := range f.Root.Places {
		f.explainPlace(b, p, "  ")
	}
	b.WriteByte('\n')
}

func (f *Family) explainPlace(b *strings.Builder, p *Place, indent string) {
	fmt.Fprintf(b, "%sstate %s", indent, p)
	if owners := f.In(p.Owners); len(owners) > 1 && p.Region.Parent == nil {
		fmt.Fprintf(b, ", shared by %s", Names(owners))
	} else if len(f.Members) > 1 && p.Region.Parent == nil {
		fmt.Fprintf(b, ", of %s", Names(owners))
	}
	b.WriteByte('\n')
	for _, region := range p.Regions {
		for _, inner := range region.Places {
			f.explainPlace(b, inner, indent+"    ")
		}
	}
	for _, e := range p.Edges {
		fmt.Fprintf(b, "%s  %s -> %s%s\n", indent, e.To.Label(), e.To.Place, e.Gate.clause())
	}
	for _, w := range p.Watches {
		effect := "blocks the gap"
		if len(w.Doomed) > 0 {
			effect = "ends " + Names(w.Doomed)
		}
		fmt.Fprintf(b, "%s  %s %s\n", indent, w.Gap.Label(), effect)
	}
	for _, exit := range p.Exits {
		for i, gate := range []*Gate{exit.Now, exit.Clock, exit.End} {
			if when := [...]string{"", " when its window closes", " at END"}[i]; !gate.Shut() {
				fmt.Fprintf(b, "%s  completes %s%s%s\n", indent, exit.Member.Query.Name, when, gate.clause())
			}
		}
	}
}
