package nfa

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
)

// mostCopied is the most bytes of one event that each run copies for its columns. Beyond that, the
// runs that keep the event refer to one stored copy.
const mostCopied = 32

// usedExports finds the fields that any query reads, so that the others are not computed for
// derived events. A field that only feeds an unused export counts as used.
func usedExports(p *ir.Program) map[*ir.Field]bool {
	used := map[*ir.Field]bool{}
	for _, q := range p.Queries {
		eachExpr(q, func(e ir.Expr) { ir.NoteFields(e, used) })
	}
	return used
}

func eachExpr(q *ir.Query, visit func(ir.Expr)) {
	all := func(key []ir.Expr, conds []*ir.Cond) {
		for _, e := range key {
			visit(e)
		}
		for _, c := range conds {
			visit(c.Expr)
		}
	}
	eachLeaf(q.Pattern, func(v **ir.Var, conds *[]*ir.Cond) { all((*v).Key, *conds) })
	for _, t := range q.Triggers() {
		all(t.Key, t.Conds)
	}
	for _, h := range q.Histories {
		all(slices.Concat(h.Var.Key, h.Exprs), h.Conds)
	}
	for _, c := range q.Columns {
		visit(c.Expr)
	}
	visit(q.Having)
	all(q.Exports, nil)
}

// planResults lowers what each query asks of a finished thread.
func (a *Automaton) planResults(f *Family, used map[*ir.Field]bool) {
	models := map[string]*Member{}
	for _, m := range f.Members {
		results := m.renameResults(used)
		m.Sure = m.renameSet(ir.Sure(m.Query.Pattern))
		m.findPassing(results)
		sign := m.resultSignature(results)
		r := reader{a: a, family: f, members: []*Member{m}, sure: m.Sure, passing: m.Passing, decides: true}
		m.Having = r.lower(m.Having)
		for _, screen := range f.screens(m.Query, m.Query.Having) {
			m.Screens = append(m.Screens, r.lower(m.rename(screen)))
		}
		r.decides, r.stored = false, m.storedVars(results)
		written := m.writtenColumns()
		for i, column := range m.Columns[:written] {
			m.Columns[i] = r.lower(column)
		}
		for i := range m.Exports {
			m.Exports[i].Expr = r.lower(m.Exports[i].Expr)
		}
		// Key columns come last and only add copies of fields, so that a matcher with them takes over the runs of one without.
		slots := len(m.Slots)
		r.copies = true
		for i := written; i < len(m.Columns); i++ {
			m.Columns[i] = r.lower(m.Columns[i])
		}
		m.keySlots = slices.Clone(m.Slots[slots:])
		if models[sign] == nil {
			models[sign] = m
		}
		m.SameResultAs = models[sign]
		m.SameResultAs.SharesResult = m.SameResultAs != m
	}
}

// writtenColumns counts the columns before those of the key.
func (m *Member) writtenColumns() int {
	if i := slices.IndexFunc(m.Query.Columns, func(c *ir.Column) bool { return c.Key }); i >= 0 {
		return i
	}
	return len(m.Query.Columns)
}

// renameResults fills Having, Columns and Exports, and returns them all.
func (m *Member) renameResults(used map[*ir.Field]bool) []ir.Expr {
	q := m.Query
	m.Having = m.rename(foldNegated(q.Having))
	for _, c := range q.Columns {
		m.Columns = append(m.Columns, m.rename(foldNegated(c.Expr)))
	}
	results := append([]ir.Expr{m.Having}, m.Columns...)
	for i, e := range q.Exports {
		if field := q.Output.Fields[i]; used[field] {
			m.Exports = append(m.Exports, Export{field, m.rename(foldNegated(e))})
			results = append(results, m.Exports[len(m.Exports)-1].Expr)
		}
	}
	return results
}

// foldNegated replaces a whole column over a negated variable, which never holds an event.
func foldNegated(e ir.Expr) ir.Expr {
	if v := varOf(e); v == nil || !v.Negated {
		return e
	}
	aggregate, ok := e.(*ir.Aggregate)
	return &ir.Const{T: e.Type(), Null: !ok || aggregate.Func.Info().Empty != ir.EmptyZero}
}

// varOf returns the variable that a leaf names, or nil.
func varOf(e ir.Expr) *ir.Var {
	switch e := e.(type) {
	case *ir.FieldRef:
		return e.Var
	case *ir.VarRef:
		return e.Var
	case *ir.Aggregate:
		return e.Var
	case *ir.Prev:
		return e.Before
	}
	return nil
}

func (m *Member) findPassing(results []ir.Expr) {
	stored := map[*ir.Var]bool{}
	for _, slot := range m.Slots {
		stored[slot.Var] = true
	}
	for _, result := range results {
		ir.Inspect(result, func(e ir.Expr) {
			switch e := e.(type) {
			case *ir.Aggregate, *ir.Prev:
				stored[varOf(e)] = true
			case *ir.VarRef:
				stored[e.Var] = stored[e.Var] || e.List
			}
		})
	}
	steps := m.steps()
	for _, s := range steps {
		stored[s.Var] = stored[s.Var] || m.waitsAfter(s)
	}
	for _, s := range steps {
		if !stored[s.Var] && !slices.Contains(m.Passing, s.Var) {
			m.Passing = append(m.Passing, s.Var)
		}
	}
}

// storedVars decides which variables the columns read through stored events.
func (m *Member) storedVars(results []ir.Expr) map[*ir.Var]SlotKind {
	stored, bytes, counted := map[*ir.Var]SlotKind{}, map[*ir.Var]int{}, map[ir.FieldRef]bool{}
	store := func(v *ir.Var, kind SlotKind) {
		if stored[v] != Events { // the list holds the latest event too
			stored[v] = kind
		}
	}
	for _, result := range slices.Concat(results[1:1+m.writtenColumns()], results[1+len(m.Columns):]) {
		ir.Inspect(result, func(e ir.Expr) {
			switch e := e.(type) {
			case *ir.VarRef:
				store(e.Var, map[bool]SlotKind{false: LatestEvent, true: Events}[e.List])
			case *ir.Aggregate:
				if e.Func == ir.List && !e.Distinct || e.Func.Info().Rank != ir.NoRank {
					store(e.Var, Events)
				}
			case *ir.FieldRef:
				if size, _ := fieldSize(e.Field.Type, e.Field.Optional); !counted[*e] {
					bytes[e.Var], counted[*e] = bytes[e.Var]+size, true
				}
			}
		})
	}
	for _, s := range m.steps() {
		// An event that only starts a run belongs to that run alone.
		_, opener := m.path[0].pattern.(*ir.Step)
		if bytes[s.Var] > mostCopied && !(opener && s == m.path[0].steps[0]) && !s.loops() {
			store(s.Var, LatestEvent)
		}
	}
	return stored
}

func (s *Step) loops() bool {
	return slices.ContainsFunc(s.Place.Edges, func(e *Edge) bool { return e.To == s })
}

// resultSignature is equal for queries of a family that can share the code that reports them.
func (m *Member) resultSignature(results []ir.Expr) string {
	q := m.Query
	if q.Context != ir.Continuous || q.Selection == ir.MatchAny || q.Suppress != ir.Never ||
		q.SuppressUntil != nil || q.Output != nil || m.Timed {
		return fmt.Sprint(m.Index)
	}
	name := func(v *ir.Var) string {
		return fmt.Sprintf("%p %t %t", v, m.Sure[v], slices.Contains(m.Passing, v))
	}
	var b strings.Builder
	fmt.Fprint(&b, q.Window, q.EventWindow)
	for _, v := range m.Passing {
		fmt.Fprint(&b, name(v))
	}
	for _, c := range q.Columns {
		fmt.Fprintf(&b, " %q %v %t %t", c.Name, c.Expr.Type(), c.Nullable, c.Key)
	}
	for _, result := range results {
		if b.WriteByte(';'); result != nil {
			b.WriteString(ir.FormatExpr(result, name))
		}
	}
	// Whether a variable is stored whole depends on its steps too.
	stored := m.storedVars(results)
	for _, s := range m.steps() {
		if kind, ok := stored[s.Var]; ok {
			fmt.Fprint(&b, name(s.Var), kind)
		}
	}
	return b.String()
}

// Uses reports whether any query applies one of these operators.
func (a *Automaton) Uses(ops ...ir.Op) bool {
	found := false
	for _, q := range a.Program.Queries {
		eachExpr(q, func(e ir.Expr) {
			ir.InspectAll(e, func(e ir.Expr) {
				call, ok := e.(*ir.Call)
				found = found || ok && slices.Contains(ops, call.Op)
			})
		})
	}
	return found
}
