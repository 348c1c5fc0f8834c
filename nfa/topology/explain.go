package topology

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
)

// What a line says before it sums up the rest.
const (
	mostNamed      = 30   // queries or fields
	mostFilterText = 1000 // bytes
)

// Name is how messages refer to g.
func (g *Group) Name() string { return fmt.Sprintf("group %d", g.Index+1) }

func (g *Group) layout() string {
	if g.Keyed {
		return "partitioned by key"
	}
	return "one partition"
}

// Explain describes what runs in agents and in workers, and what travels between them.
func (p *Plan) Explain() string {
	var b strings.Builder
	b.WriteString("In a cluster, agents decode, match trees and filter; workers run these groups of queries.\n")
	for _, g := range p.Groups {
		fmt.Fprintf(&b, "  %s, %s: %s\n", g.Name(), g.layout(), strings.Join(shortenedTo(mostNamed, g.QueryNames()), ", "))
		for _, reason := range shortened(spellEach(g.Reasons, func(reason string) string { return "since " + reason })) {
			fmt.Fprintf(&b, "    %s\n", reason)
		}
		for _, f := range g.Feeds {
			fmt.Fprintf(&b, "    %s from %s: %s\n", ir.FormatName(f.Event.Name), f.Sender(), strings.Join(f.Details(), "; "))
		}
	}
	for _, e := range p.Program.Events {
		if e.Query == nil && len(p.FeedsOf(e)) == 0 {
			fmt.Fprintf(&b, "  %s is not sent: it only moves time\n", ir.FormatName(e.Name))
		}
	}
	return b.String()
}

// FeedsOf returns the feeds that carry a type of event.
func (p *Plan) FeedsOf(e *ir.Event) (feeds []*Feed) {
	for _, g := range p.Groups {
		if at := slices.IndexFunc(g.Feeds, func(f *Feed) bool { return f.Event == e }); at >= 0 {
			feeds = append(feeds, g.Feeds[at])
		}
	}
	return feeds
}

// QueryNames lists the group's queries.
func (g *Group) QueryNames() []string {
	return spellEach(g.Queries, func(q *ir.Query) string { return ir.FormatName(q.Name) })
}

// Sender says where the events come from.
func (f *Feed) Sender() string {
	switch {
	case f.From != nil:
		return f.From.Name()
	case f.Event.Input != nil:
		return "the agents of $" + f.Event.Input.Name
	}
	return "the agents"
}

// Details says which events are sent, where to, and with what.
func (f *Feed) Details() (details []string) {
	if f.Key != nil {
		details = append(details, "by "+joinExprs(f.Key, ", "))
	}
	if f.Filtered() {
		ways := spellEach(f.Wanted, func(filter []ir.Expr) string {
			return ir.FormatExpr(&ir.Call{Op: ir.OpAnd, Args: filter}, nil)
		})
		details = append(details, "if "+clipped(strings.Join(ways, " OR ")))
	}
	details = append(details, "with "+f.joinFields(f.Fields))
	if f.Marked && f.Filtered() {
		details = append(details, "or else a marker with "+f.joinFields(f.MarkerFields))
	}
	return details
}

func clipped(text string) string {
	if len(text) <= mostFilterText {
		return text
	}
	return strings.ToValidUTF8(text[:mostFilterText], "") + "…"
}

func joinExprs(exprs []ir.Expr, joint string) string {
	return strings.Join(spellEach(exprs, func(e ir.Expr) string { return ir.FormatExpr(e, nil) }), joint)
}

func (f *Feed) joinFields(fields []*ir.Field) string {
	all := append([]*ir.Field{f.Event.Time}, fields...)
	return strings.Join(shortenedTo(mostNamed, spellEach(all, func(f *ir.Field) string { return ir.FormatName(f.Name) })), ", ")
}

func spellEach[T any](items []T, spell func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	return texts
}
