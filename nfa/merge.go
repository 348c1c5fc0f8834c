package nfa

// Queries are merged by putting their patterns in a trie. A pattern is cut at its top-level semicolons,
// and each piece gets a signature that is equal for pieces that behave alike. Queries with the same key,
// clauses and first piece form a family. They are numbered depth first, so that the queries below any
// node of the trie are one range of bits.

import (
	"fmt"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// node is one element of a pattern, in the tree of a family's patterns.
type node struct {
	pattern  ir.Pattern
	first    *Member // whose copy of the element this is
	children []*node
	bySign   map[string]*node
	ending   []*Member
	owners   Range
	steps    []*Step
	gaps     []*Gap
	control  []controlSlot
}

// role is what makes variables of different queries the same variable of their family.
type role struct {
	ordinal int
	event   *ir.Event
}

// kinship is what queries must agree on for one run to serve them all.
type kinship struct {
	space     *KeySpace
	selection ir.Selection
	clauses   string
	first     string
	loner     *Member
}

func (a *Automaton) formFamilies() {
	levels := a.Program.Levels()
	var kinships []kinship
	for i, q := range a.Program.Queries {
		m := &Member{Query: q, Index: i, Level: levels[q], RunContext: runContext(q), normal: normalize(q, !a.options.plain(q))}
		a.Members, kinships = append(a.Members, m), append(kinships, a.kinship(m))
	}
	a.Large = a.isLarge(kinships)
	families := map[kinship]*Family{}
	for i, m := range a.Members {
		q, kin := m.Query, kinships[i]
		if _, oneStep := m.normal.pattern.(*ir.Step); oneStep && a.Large {
			kin.loner = m // it has no runs to share, and the index shares its filter
		}
		if families[kin] == nil {
			f := &Family{
				Number: len(a.Families) + 1, Space: kin.space, Selection: q.Selection, Independent: m.normal.independent,
				General: a.options.general(q), Traced: q == a.options.Traced, roles: map[role]*ir.Var{}, slots: map[slotKey]*Slot{},
			}
			families[kin], a.Families, kin.space.Families = f, append(a.Families, f), append(kin.space.Families, f)
		}
		families[kin].adopt(m)
	}
	for _, f := range a.Families {
		f.numberMembers(&f.trie)
	}
	if a.Large {
		a.partSpaces()
	}
}

func (a *Automaton) kinship(m *Member) kinship {
	q := m.Query
	kin := kinship{space: a.spaceFor(m), selection: q.Selection, first: m.normal.signature(elements(m.normal.pattern)[0])}
	tries := slices.ContainsFunc(ir.Find[*ir.Step](q.Pattern), func(s *ir.Step) bool { return s.Any })
	// Under CHRONICLE the runs themselves differ. END reports before other queries see an event. A
	// copy that ANY leaves behind is not the copy that an opened alternative does.
	if a.options.alone(q) || a.options.general(q) || m.RunContext == ir.Chronicle || len(ir.Find[*ir.End](q.Pattern)) > 0 || tries && mayOpen(q.Pattern) || m.mayBeGraph() {
		kin.loner = m
	}
	// Which runs of a last loop need judging depends on the query's own HAVING.
	all := elements(m.normal.pattern)
	if loop, ok := all[len(all)-1].(*ir.Repeat); ok && loop.Max == ir.Unbounded && q.Having != nil {
		kin.loner = m
	}
	// A queue keeps DISTINCT in one list whose runs hold ever shorter suffixes. Those of several
	// queries, once restored from separate tables, would not.
	if q.Selection == ir.MatchNext && !tries && repeatsDistinct(q) {
		kin.loner = m
	}
	kin.clauses = fmt.Sprint(tries, q.EventWindow > 0, m.normal.independent)
	if q.Selection == ir.MatchStrict || q.EventWindow > 0 {
		var seen []string
		for _, e := range q.Sees() {
			seen = append(seen, e.Name)
		}
		slices.Sort(seen)
		kin.clauses += fmt.Sprintf(" sees %q", seen)
	}
	if q.Until != nil {
		var terms []string
		for _, c := range q.Until.Conds {
			terms = append(terms, m.normal.text(orderTerms(c.Expr, m.normal.text)))
		}
		slices.Sort(terms)
		kin.clauses += fmt.Sprintf(" until %q %q", q.Until.Event.Name, terms)
	}
	if q.Each { // its runs do not close in step with those of any other window
		kin.clauses += fmt.Sprint(" each ", q.Window)
	}
	if looksBack(q.Pattern) {
		kin.clauses += fmt.Sprint(" back ", q.Window)
	}
	return kin
}

// repeatsDistinct reports whether a query applies DISTINCT to a variable that is in a repetition.
func repeatsDistinct(q *ir.Query) (found bool) {
	repeated := ir.VarSet{}
	for _, repeat := range ir.Find[*ir.Repeat](q.Pattern) {
		for _, s := range ir.Find[*ir.Step](repeat) {
			repeated[s.Var] = repeated[s.Var] || repeat.Max != 1
		}
	}
	eachExpr(q, func(e ir.Expr) {
		ir.Inspect(e, func(e ir.Expr) {
			a, ok := e.(*ir.Aggregate)
			found = found || ok && a.Distinct && repeated[a.Var]
		})
	})
	return found
}

// mayOpen reports whether an alternative or a round of p may need more than one step.
func mayOpen(p ir.Pattern) bool {
	return slices.ContainsFunc(ir.Find[ir.Pattern](p), func(node ir.Pattern) bool {
		switch node.(type) {
		case *ir.Or, *ir.Repeat:
			return slices.ContainsFunc(ir.Parts(node), func(part ir.Pattern) bool {
				_, plain := part.(*ir.Step)
				return !plain
			})
		}
		return false
	})
}

// looksBack reports whether a NOT of p may come before its first event.
func looksBack(p ir.Pattern) bool {
	before := sureBefore(p)
	return slices.ContainsFunc(ir.Find[*ir.Not](p), func(not *ir.Not) bool {
		guards := slices.ContainsFunc(ir.Find[*ir.Guard](p), func(g *ir.Guard) bool {
			return slices.Contains(ir.Find[*ir.Not](g.Absent), not)
		})
		return !guards && len(before[not]) == 0
	})
}

// adopt adds a query's elements to the tree.
func (f *Family) adopt(m *Member) {
	m.Family, m.vars = f, map[*ir.Var]*ir.Var{}
	for v, ordinal := range m.normal.ordinals {
		r := role{ordinal, v.Event}
		if f.roles[r] == nil {
			f.roles[r] = &ir.Var{Name: v.Name, Event: v.Event}
		}
		m.vars[v] = f.roles[r]
	}
	at := &f.trie
	for _, element := range elements(m.normal.pattern) {
		sign := m.normal.signature(element)
		if at.bySign[sign] == nil {
			if at.bySign == nil {
				at.bySign = map[string]*node{}
			}
			at.bySign[sign] = &node{pattern: element, first: m}
			at.children = append(at.children, at.bySign[sign])
		}
		at = at.bySign[sign]
		m.path = append(m.path, at)
	}
	at.ending = append(at.ending, m)
	for _, e := range m.Query.Sees() {
		if !slices.Contains(f.Sees, e) {
			f.Sees = append(f.Sees, e)
		}
	}
}

func (f *Family) numberMembers(n *node) {
	n.owners.Lo = len(f.Members)
	for _, m := range n.ending {
		m.Bit = len(f.Members)
		f.Members = append(f.Members, m)
	}
	for _, child := range n.children {
		f.numberMembers(child)
	}
	n.owners.Hi = len(f.Members)
}

// rename rewrites one of the query's expressions to name the family's variables.
func (m *Member) rename(e ir.Expr) ir.Expr {
	return ir.Rewrite(e, func(e ir.Expr) ir.Expr {
		switch e := e.(type) {
		case *ir.FieldRef:
			return &ir.FieldRef{Var: m.vars[e.Var], Field: e.Field, Ahead: e.Ahead}
		case *ir.VarRef:
			return &ir.VarRef{Var: m.vars[e.Var], List: e.List}
		case *ir.Aggregate:
			return &ir.Aggregate{Func: e.Func, Var: m.vars[e.Var], Field: e.Field, Distinct: e.Distinct, Rank: e.Rank}
		case *ir.Prev:
			return &ir.Prev{Event: e.Event, Field: e.Field, Before: m.vars[e.Before]}
		}
		return e
	})
}

func (m *Member) renameSet(set ir.VarSet) ir.VarSet {
	renamed := ir.VarSet{}
	for v := range set {
		renamed[m.vars[v]] = true
	}
	return renamed
}
