package index

import (
	"fmt"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Explain summarises the sets, with a line for each subject, and one for opaque tests if there are any.
func (x *Index) Explain() []string {
	tallies := make([]tally, len(x.Subjects))
	for i := range tallies {
		tallies[i] = tally{literals: map[Literal]bool{}, woken: map[int]bool{}}
	}
	for i := range x.Atoms {
		tallies[x.Atoms[i].Subject].addAtom(&x.Atoms[i])
	}
	for _, p := range x.Patterns {
		if p.Syntax == ir.RegexpSyntax {
			tallies[p.Subject].regexps++
		} else {
			tallies[p.Subject].likes++
		}
	}
	var lines []string
	for i, s := range x.Subjects {
		lines = append(lines, Describe(s.Expr)+": "+tallies[i].describe(x))
	}
	if len(x.Opaque) > 0 {
		lines = append(lines, counted(len(x.Opaque), "other test")+", run on demand")
	}
	return lines
}

// tally counts what an index holds for one subject.
type tally struct {
	literals               map[Literal]bool
	ranges, likes, regexps int
	proved                 int
	woken                  map[int]bool // rules
	wakes                  bool
}

func (t *tally) addAtom(a *Atom) {
	for _, l := range a.Literals {
		t.literals[l] = true
	}
	for _, trigger := range a.Wakes {
		t.woken[trigger.Goal] = true
	}
	if len(a.Ranges) > 0 && a.Ranges[0] != everyKey {
		t.ranges += len(a.Ranges)
	}
	t.proved, t.wakes = t.proved+len(a.Proves), t.wakes || a.wakesAny()
}

func (t *tally) describe(x *Index) string {
	var parts []string
	count := func(n int, noun string) {
		if n > 0 {
			parts = append(parts, counted(n, noun))
		}
	}
	count(len(t.literals), "text")
	count(t.likes, "wildcard pattern")
	count(t.regexps, "regular expression")
	count(t.ranges, "range")
	if parts == nil {
		parts = []string{"null or not"}
	}
	sets, conds := strings.Join(parts, ", "), t.proved
	for rule := range t.woken {
		conds += len(x.Rules[rule])
	}
	switch {
	case !t.wakes:
		return sets + "; read on demand"
	case conds == 0:
		return sets
	}
	return sets + "; wakes " + counted(conds, "condition")
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
