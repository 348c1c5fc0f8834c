package random

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cepgen/cepgen/internal/script"
)

// Edit is two versions of a case's queries, with the same steps and keys.
type Edit struct {
	Old, Now Source
	// Both has the conditions of Old while the parameter edited is false, and then those of Now. Its
	// columns are those of Now, and its other clauses those of Old.
	Both    Source
	Scripts []script.Script // each has one restart, and no limits
}

// NewEdit edits the case of a seed.
func NewEdit(seed uint64, streams int) Edit {
	c, d := New(seed, streams), dice{Rand: rand.New(rand.NewPCG(seed, 3))}
	edit := Edit{Old: c.Source, Now: c.Source, Both: c.Source}
	sources := []*Source{&edit.Old, &edit.Now, &edit.Both}
	for _, s := range sources {
		s.Queries = slices.Clone(s.Queries)
	}
	for i, q := range c.Source.Queries {
		isRead := slices.ContainsFunc(c.Source.Queries, func(other Query) bool {
			return slices.Contains(queryName.FindAllString(other.String(), -1)[1:], q.Name)
		})
		for tries := 0; tries < 10 && d.chance(90); tries++ {
			e := editor{dice: d, rate: pick(d, []int{10, 30, 60}), isRead: isRead}
			versions, valid := e.query(q), true
			for j, s := range sources {
				s.Queries[i] = versions[j]
				_, err := s.Only(q.Name).Compile()
				valid = valid && err == nil
			}
			if valid {
				break
			}
			for _, s := range sources {
				s.Queries[i] = q
			}
		}
	}
	for _, s := range c.Scripts {
		edit.Scripts = append(edit.Scripts, d.withOneRestart(s))
	}
	return edit
}

func (d dice) withOneRestart(s script.Script) script.Script {
	s.MaxRunsPerKey, s.MaxRuns, s.MaxHeld = 0, 0, 0
	s.Calls = slices.DeleteFunc(slices.Clone(s.Calls), func(c script.Call) bool { return c.Method == script.Restart })
	s.Calls = slices.Insert(s.Calls, d.IntN(len(s.Calls)*3/4), script.Call{Method: script.Restart})
	return s
}

var writtenChange = regexp.MustCompile(`(<<|\[\[|{{)(.*?) => (.*?)(?:>>|]]|}})`)

// WrittenEdit is an edit of queries that are written out as for Verbatim. In them <<old => new>> is a
// condition, {{old => new}} a part of RETURN, and [[old => new]] one of any other clause.
func WrittenEdit(queries []string, streams int) Edit {
	var texts versions[[]string]
	for _, q := range queries {
		for i := range texts {
			texts[i] = append(texts[i], writtenChange.ReplaceAllStringFunc(q, func(change string) string {
				parts := writtenChange.FindStringSubmatch(change)
				old, now := parts[2], parts[3]
				return versions[string]{old, now, map[string]string{"<<": switched(old, now), "{{": now, "[[": old}[parts[1]]}[i]
			}))
		}
	}
	edit, w := Edit{Old: Verbatim(texts[0]...), Now: Verbatim(texts[1]...), Both: Verbatim(texts[2]...)}, writer{dice: dice{Rand: rand.New(rand.NewPCG(0, 3))}}
	for range streams {
		edit.Scripts = append(edit.Scripts, w.withOneRestart(w.stream(Mixed)))
	}
	return edit
}

type editor struct {
	dice
	rate   int  // the chance that any one piece is edited
	isRead bool // other queries rely on its columns, and on the times of its matches
}

// versions are a piece as it is in Old, Now and Both.
type versions[T any] [3]T

var wholeNumber = regexp.MustCompile(`(^|[ (])\d+\b`)

// condition adds one, removes it or changes its constants. An empty text stands for none.
func (e editor) condition(text string) versions[string] {
	old, now := text, text
	switch {
	case text == "" || strings.Contains(text, " AND ") || !e.chance(e.rate): // under OR, its terms would not be split
		return versions[string]{text, text, text}
	case wholeNumber.MatchString(text) && e.chance(60):
		now = wholeNumber.ReplaceAllStringFunc(text, func(found string) string {
			digits := strings.TrimLeft(found, " (")
			n, _ := strconv.Atoi(digits)
			return strings.TrimSuffix(found, digits) + strconv.Itoa(max(0, n+e.between(-1, 1)))
		})
	case e.chance(50):
		old = ""
	default:
		now = ""
	}
	return versions[string]{old, now, switched(old, now)}
}

func switched(old, now string) string {
	var both []string
	if old != "" {
		both = append(both, "(edited OR ("+old+"))")
	}
	if now != "" {
		both = append(both, "(NOT edited OR ("+now+"))")
	}
	return strings.Join(both, " AND ")
}

func (e editor) pattern(p Pattern) (all versions[Pattern]) {
	filters := e.condition(p.Filter)
	for i := range all {
		all[i] = Pattern{Op: p.Op, Type: p.Type, Var: p.Var, Filter: filters[i]}
	}
	for _, part := range p.Parts {
		for i, version := range e.pattern(part) {
			all[i].Parts = append(all[i].Parts, version)
		}
	}
	return all
}

func (e editor) clause(text string) versions[string] {
	d, now := draft{dice: e.dice}, text
	switch word, rest, _ := strings.Cut(text, " "); {
	case word == "HAVING":
		all := e.condition(rest)
		for i := range all {
			if all[i] != "" {
				all[i] = "HAVING " + all[i]
			}
		}
		return all
	case !e.chance(e.rate):
	case word == "WITHIN" && strings.HasSuffix(text, "EVENTS"):
		now = fmt.Sprintf("WITHIN %d EVENTS", e.between(2, 9))
	case word == "WITHIN" && !e.isRead:
		now = d.window()
	case word == "CONTEXT":
		now = d.context()
	case word == "SUPPRESS" && !strings.Contains(text, "UNTIL"): // a longer one would bring back no quiet time that has ended
		now = e.oneOf("", "SUPPRESS 1s")
	case word == "HISTORY":
		now = strings.NewReplacer("OVER 20s", "OVER 6s", "OVER 6s", "OVER 2s", "OVER 5 EVENTS", "OVER 2 EVENTS").Replace(text)
	}
	return versions[string]{text, now, text}
}

func (e editor) query(q Query) (all versions[Query]) {
	add := func(piece versions[string], to func(*Query) *[]string) {
		for i, text := range piece {
			if text != "" {
				*to(&all[i]) = append(*to(&all[i]), text)
			}
		}
	}
	for i, p := range e.pattern(q.Pattern) {
		all[i] = Query{Name: q.Name, Pattern: p}
	}
	for _, term := range q.Where {
		add(e.condition(term), func(q *Query) *[]string { return &q.Where })
	}
	for _, clause := range q.Clauses {
		add(e.clause(clause), func(q *Query) *[]string { return &q.Clauses })
	}
	for _, column := range e.columns(q) {
		add(column, func(q *Query) *[]string { return &q.Columns })
	}
	return all
}

// derivable are columns that may follow from a list of a field, from the key, or from the last event.
var derivable = []string{
	"count(%[1]s)", "%s.%s", "%s.%s", "first(%s.%s)", "count(%s.%s)", "min(%s.%s)", "max(%s.%s)", "sum(%s.%s)", "avg(%s.%s)", "stddev(%s.%s)",
	"count(DISTINCT %s.%s)", "list(DISTINCT %s.%s)", "%[1]s.k", "%[1]s.s", "%[1]s.ts", "first(%[1]s.ts)",
}

func (e editor) columns(q Query) (all []versions[string]) {
	for _, column := range q.Columns {
		switch {
		case e.isRead || !e.chance(e.rate/2):
			all = append(all, versions[string]{column, column, column})
		case e.chance(60):
			all = append(all, versions[string]{column, "", ""})
		default:
			all = append(all, versions[string]{"", column, column})
		}
	}
	names := varName.FindAllString(q.Pattern.String(), -1)
	if e.isRead || len(names) == 0 || len(q.Columns) == 0 || !e.chance(70) {
		return all
	}
	v, field := pick(e.dice, names), e.oneOf("v", "n", "f", "s", "t", "k", "due")
	if e.chance(70) {
		list := fmt.Sprintf("list(%s.%s) AS held", v, field)
		kept := e.oneOf(list, "")
		all = append(all, versions[string]{list, kept, kept})
	}
	for i := range e.between(1, 3) {
		column := fmt.Sprintf(pick(e.dice, derivable)+" AS more%[3]d", v, field, i)
		all = append(all, versions[string]{"", column, column})
	}
	return all
}
