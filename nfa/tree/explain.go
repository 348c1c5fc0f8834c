package tree

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Explain describes each decoder: what it takes, and its states.
func (p *Plan) Explain() string {
	var b strings.Builder
	for _, s := range p.Sources {
		s.explain(&b)
	}
	return b.String()
}

func (s *Source) explain(b *strings.Builder) {
	title := "Decoder"
	if s.Input != nil {
		title += " of $" + s.Input.Name
	}
	defer s.explainIndexes(b)
	if s.Automaton == nil {
		fmt.Fprintf(b, "%s: flat records; reads %s\n", title, strings.Join(s.Names, ", "))
		return
	}
	fmt.Fprintf(b, "%s: tree automaton of %d states\n", title, len(s.Automaton.States))
	for _, e := range s.Events {
		if e.From != nil {
			fmt.Fprintf(b, "  %s from %s\n", e.Name, e.From)
		}
		for _, pattern := range patterns(e) {
			fmt.Fprintf(b, "  %s from %s\n", e.Name, pattern)
		}
	}
	for _, state := range s.Automaton.States {
		fmt.Fprintf(b, "  t%d  %s\n", state.Number, s.Automaton.Describe(state))
		for _, c := range state.Cases {
			fmt.Fprintf(b, "      %s -> t%d\n", strings.Join(c.Names, ", "), c.To.Number)
		}
		if state.Other != nil {
			fmt.Fprintf(b, "      * -> t%d\n", state.Other.Number)
		}
		if state.Like != nil {
			fmt.Fprintf(b, "      * -> as from t%d\n", state.Like.Number)
		}
	}
}

func (s *Source) explainIndexes(b *strings.Builder) {
	if s.Index != nil {
		s.Index.explain(b, "patterns")
	}
	for _, e := range s.Events {
		if l := s.Layouts[e]; l != nil && l.Index != nil {
			l.Index.explain(b, "the fields of "+e.Name)
		}
	}
	if x := s.LineIndex; x != nil {
		var always []string
		for _, i := range x.Always {
			always = append(always, s.Lines[i].Name)
		}
		explainIndex(b, "lines", x.Explain(), always)
	}
}

func (x *Index) explain(b *strings.Builder, what string) {
	var sets, always []string
	if x.Conditions != nil {
		sets = x.Conditions.Explain()
	}
	sites, woken := 0, map[int]bool{}
	for _, p := range x.Probes {
		if p.Reads == ReadsNothing {
			sites++
			for _, entry := range p.Entries {
				woken[entry] = true
			}
		}
	}
	if sites > 0 {
		sets = append(sets, fmt.Sprintf("names: %d; their presence wakes %d", sites, len(woken)))
	}
	everywhere := x.Always
	for _, p := range x.Probes {
		if p.Look == (Look{}) {
			everywhere = slices.Concat(everywhere, p.Entries)
		}
	}
	for _, entry := range everywhere {
		always = append(always, x.Entries[entry])
	}
	explainIndex(b, what, sets, always)
}

func explainIndex(b *strings.Builder, what string, sets, always []string) {
	fmt.Fprintf(b, "  Index of %s\n", what)
	for _, line := range sets {
		fmt.Fprintf(b, "    %s\n", line)
	}
	if always != nil {
		fmt.Fprintf(b, "    always tried: %s\n", strings.Join(always, ", "))
	}
}

// String spells the nodes as a path from the anchor, which is "above" if it is not the candidate.
func (l Look) String() string {
	text := cmp.Or(l.Anchor, "*")
	if l.Up != 0 {
		text = "above " + text
	}
	if l.Down == Unbounded {
		text += "/"
	}
	if text += strings.Repeat("/*", max(l.Down-1, 0)); l.Attribute {
		text += "/@" + cmp.Or(l.Name, "*")
	} else if l.Down != 0 {
		text += "/" + cmp.Or(l.Name, "*")
	}
	if l.Reads == ReadsTag {
		return "tag of " + text
	}
	return text
}

// Describe says which nodes reach a state, and what is done with them.
func (a *Automaton) Describe(s *State) string {
	switch {
	case s == a.XMLStart && s == a.RecordStart:
		return "above a document"
	case s == a.XMLStart:
		return "above an XML document"
	case s == a.RecordStart:
		return "above a record"
	}
	var way strings.Builder
	for _, tag := range s.Way {
		way.WriteString("/" + cmp.Or(strings.Trim(ir.FormatName(tag), "`"), "*"))
	}
	notes := []string{"looked into"}
	if s.Named {
		notes = []string{"held"}
	}
	if s.Valued {
		notes = append(notes, "text read")
	}
	if s.Candidate {
		notes = append(notes, "tested on closing")
	}
	if s.Keep != KeepNone {
		notes = append(notes, [...]string{KeepFirst: "the first kept for later nodes", KeepAll: "kept for later nodes"}[s.Keep])
	}
	return fmt.Sprintf("as in %s: %s", &way, strings.Join(notes, ", "))
}
