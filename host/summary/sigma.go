package summary

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/host/console"
)

// LogSource is the event type that some Sigma rules read.
type LogSource struct {
	Name  string // as --logsource takes it
	Type  int
	Rules int
}

// Sigma is what the summary knows of a program's Sigma rules.
type Sigma struct {
	Sources []LogSource // in order of their types
	Refused int
}

// Types is the length that Driver.Seen needs.
func (s Sigma) Types() int {
	if len(s.Sources) == 0 {
		return 0
	}
	return s.Sources[len(s.Sources)-1].Type + 1
}

const mostSourcesShown = 3

// describeSigma tells of the rules that had no chance to fire.
func (g *Ledger) describeSigma(f Figures) {
	if n := g.Sigma.Refused; n > 0 {
		g.Console.Say("%s not translated, as listed at the start.", console.Count(int64(n), "Sigma rule or file was", "Sigma rules or files were"))
	}
	var unseen []LogSource
	all, unreached := 0, 0
	for _, source := range g.Sigma.Sources {
		if all += source.Rules; !g.Driver.Seen[source.Type] {
			unseen, unreached = append(unseen, source), unreached+source.Rules
		}
	}
	if unreached == 0 || !f.Matching {
		return
	}
	slices.SortStableFunc(unseen, func(a, b LogSource) int { return b.Rules - a.Rules })
	var parts []string
	for _, source := range unseen[:min(len(unseen), mostSourcesShown)] {
		parts = append(parts, fmt.Sprintf("%d for %s", source.Rules, source.Name))
	}
	if more := len(unseen) - len(parts); more > 0 {
		parts = append(parts, "and "+console.Count(int64(more), "other source", "other sources"))
	}
	g.Console.Say("No input could reach %d of %s, since no record of this run had their log source: %s.",
		unreached, console.Count(int64(all), "Sigma rule", "Sigma rules"), strings.Join(parts, "; "))
	if unreached == all {
		g.Console.Say("Windows logs are recognised by their channel. For others, --logsource says what the input is.")
	}
}
