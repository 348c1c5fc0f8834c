package tree

import (
	"cmp"
	"fmt"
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
	}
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
