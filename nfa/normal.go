package nfa

// Two patterns that differ only in how they are written get one normal form: operands of AND and OR are
// sorted where that breaks no tie, terms are sorted by their text, and variables are numbered as they come.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
)

// normalForm is a query's pattern with its operands, terms and variables in a standard order, so
// that queries which differ only in those have the same signatures.
type normalForm struct {
	pattern     ir.Pattern
	keys        map[*ir.Var][]ir.Expr
	implied     []*ir.Cond // equalities that became keys
	independent bool       // see Family.Independent
	ordinals    map[*ir.Var]int
	written     map[ir.Pattern]ir.Pattern // from each node to the query's own
}

func normalize(q *ir.Query, implyKeys bool) *normalForm {
	n := &normalForm{keys: map[*ir.Var][]ir.Expr{}, ordinals: map[*ir.Var]int{}, written: map[ir.Pattern]ir.Pattern{}}
	for _, v := range q.Vars {
		n.keys[v] = v.Key
	}
	if implyKeys {
		n.implyKeys(q)
	}
	n.pattern = n.reorder(q.Pattern)
	copies := map[ir.Pattern]ir.Pattern{}
	for made, written := range n.written {
		copies[written] = made
	}
	eachLeaf(n.pattern, func(v **ir.Var, _ *[]*ir.Cond) {
		if _, known := n.ordinals[*v]; !known {
			n.ordinals[*v] = len(n.ordinals)
		}
	})
	eachLeaf(n.pattern, func(_ **ir.Var, conds *[]*ir.Cond) { *conds = n.orderConds(*conds, copies) })
	return n
}

// eachLeaf visits the variable and conditions of every Step and Not.
func eachLeaf(p ir.Pattern, visit func(v **ir.Var, conds *[]*ir.Cond)) {
	switch p := p.(type) {
	case *ir.Step:
		visit(&p.Var, &p.Conds)
	case *ir.Not:
		visit(&p.Var, &p.Conds)
	}
	for _, part := range ir.Parts(p) {
		eachLeaf(part, visit)
	}
}

// reorder copies a pattern, with the operands of AND and OR sorted.
func (n *normalForm) reorder(p ir.Pattern) ir.Pattern {
	var parts []ir.Pattern
	for _, part := range ir.Parts(p) {
		parts = append(parts, n.reorder(part))
	}
	var made ir.Pattern
	switch p := p.(type) {
	case *ir.Step:
		made = &ir.Step{Pos: p.Pos, Var: p.Var, Any: p.Any, Conds: n.remaining(p.Conds)}
	case *ir.Not:
		made = &ir.Not{Pos: p.Pos, Var: p.Var, Conds: n.remaining(p.Conds)}
	case *ir.Seq:
		made = &ir.Seq{Parts: sortGaps(parts)}
	case *ir.Or:
		made = &ir.Or{Parts: commute(parts)}
	case *ir.And:
		made = &ir.And{Parts: commute(parts)}
	case *ir.Repeat:
		made = &ir.Repeat{Body: parts[0], Min: p.Min, Max: p.Max}
	case *ir.Guard:
		made = &ir.Guard{Body: parts[0], Absent: parts[1]}
	default:
		made = p
	}
	n.written[made] = p
	return made
}

func (n *normalForm) remaining(conds []*ir.Cond) []*ir.Cond {
	return slices.DeleteFunc(slices.Clone(conds), func(c *ir.Cond) bool { return slices.Contains(n.implied, c) })
}

// sortGaps sorts NOTs that stand side by side, since they all watch one gap.
func sortGaps(parts []ir.Pattern) []ir.Pattern {
	from := 0
	for i, part := range append(parts, nil) {
		if _, negated := part.(*ir.Not); negated {
			continue
		}
		slices.SortStableFunc(parts[from:i], func(a, b ir.Pattern) int {
			return strings.Compare(a.(*ir.Not).Var.Event.Name, b.(*ir.Not).Var.Event.Name)
		})
		from = i + 1
	}
	return parts
}

// commute sorts operands by the event types that they take. Two that have a type in common keep
// their order, since it breaks ties between threads.
func commute(parts []ir.Pattern) []ir.Pattern {
	type operand struct {
		pattern ir.Pattern
		types   []string
	}
	var waiting []operand
	for _, part := range parts {
		o := operand{pattern: part}
		for _, step := range ir.Find[*ir.Step](part) {
			o.types = append(o.types, step.Var.Event.Name)
		}
		waiting = append(waiting, o)
	}
	parts = parts[:0]
	for len(waiting) > 0 {
		best, earlier := 0, map[string]bool{}
		for i, o := range waiting {
			free := !slices.ContainsFunc(o.types, func(name string) bool { return earlier[name] })
			if free && slices.Compare(o.types, waiting[best].types) < 0 {
				best = i
			}
			for _, name := range o.types {
				earlier[name] = true
			}
		}
		parts = append(parts, waiting[best].pattern)
		waiting = slices.Delete(waiting, best, best+1)
	}
	return parts
}

// name is a variable's name in signatures.
func (n *normalForm) name(v *ir.Var) string { return fmt.Sprintf("%s_%d", v.Event.Name, n.ordinals[v]) }

func (n *normalForm) text(e ir.Expr) string { return ir.FormatExpr(e, n.name) }

func (n *normalForm) orderConds(written []*ir.Cond, copies map[ir.Pattern]ir.Pattern) (conds []*ir.Cond) {
	for _, c := range written {
		var awaits []ir.Await
		for _, await := range c.Awaits {
			moved := ir.Await{And: copies[await.And].(*ir.And)}
			for _, step := range await.Steps {
				moved.Steps = append(moved.Steps, copies[step].(*ir.Step))
			}
			awaits = append(awaits, moved)
		}
		terms := []ir.Expr{orderTerms(c.Expr, n.text)}
		if !looksAhead(c) { // a part of one that does would be checked too soon
			terms = operands(ir.OpAnd, terms[0])
		}
		for _, term := range terms {
			conds = append(conds, &ir.Cond{Pos: c.Pos, Expr: term, Awaits: awaits})
		}
	}
	slices.SortStableFunc(conds, func(a, b *ir.Cond) int { return strings.Compare(n.text(a.Expr), n.text(b.Expr)) })
	return slices.CompactFunc(conds, func(a, b *ir.Cond) bool {
		return len(a.Awaits)+len(b.Awaits) == 0 && n.text(a.Expr) == n.text(b.Expr)
	})
}

// elements cuts the pattern at its top-level semicolons: the units that queries can share.
func elements(p ir.Pattern) []ir.Pattern {
	seq, ok := p.(*ir.Seq)
	if !ok {
		return []ir.Pattern{p}
	}
	var all []ir.Pattern
	for _, part := range seq.Parts {
		all = append(all, elements(part)...)
	}
	return all
}

// signature is equal for two elements if, after equal elements, they behave alike.
func (n *normalForm) signature(element ir.Pattern) string {
	nodes := ir.Find[ir.Pattern](element)
	var b strings.Builder
	for _, node := range nodes {
		fmt.Fprintf(&b, "%T/%d", node, len(ir.Parts(node)))
		switch node := node.(type) {
		case *ir.Repeat:
			fmt.Fprint(&b, " ", node.Min, node.Max)
		case *ir.Step:
			fmt.Fprint(&b, " ", node.Any)
			n.signLeaf(&b, node.Var, node.Conds, nodes)
		case *ir.Not:
			n.signLeaf(&b, node.Var, node.Conds, nodes)
		}
		b.WriteByte('\n')
	}
	return b.String()
}

func (n *normalForm) signLeaf(b *strings.Builder, v *ir.Var, conds []*ir.Cond, nodes []ir.Pattern) {
	fmt.Fprintf(b, " %q by %q", n.name(v), keyText(n.keys[v]))
	for _, c := range conds {
		fmt.Fprintf(b, " if %q", n.text(c.Expr))
		for _, await := range c.Awaits {
			var steps []int
			for _, step := range await.Steps {
				steps = append(steps, slices.Index(nodes, ir.Pattern(step)))
			}
			slices.Sort(steps)
			fmt.Fprint(b, " after ", slices.Index(nodes, ir.Pattern(await.And)), steps)
		}
	}
}
