package tree

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Term is one of the terms of a pattern's where.
type Term struct {
	*ir.Cond
	// Shape says that it reads only tags, and so belongs to its pattern's shape.
	Shape bool
	// Previous are the bindings whose prev it reads. It holds while one has fewer than two nodes.
	Previous []*ir.Binding
	// ToleratesNull is as for a Comparison.
	ToleratesNull bool
}

func newTerm(cond *ir.Cond) Term {
	t := Term{Cond: cond, Shape: true, ToleratesNull: toleratesNull(cond.Expr)}
	ir.Inspect(cond.Expr, func(e ir.Expr) {
		switch e := e.(type) {
		case *ir.BindingRef:
			if t.Shape = t.Shape && e.Tag; e.Prev {
				t.Previous = append(t.Previous, e.Binding)
			}
		case *ir.BindingAggregate:
			t.Shape = false
		}
	})
	return t
}

// Comparison is a part of a predicate with no AND, OR or NOT at its top. It holds if some choice of
// one node for each of its paths makes it true. A path that leads nowhere offers one null.
type Comparison struct {
	Cond  ir.Expr
	Paths []*ir.Path // each once
	// ToleratesNull says that it might be true though one of its nodes is missing.
	ToleratesNull bool
	// Reads is ReadsText or ReadsNumber if all that it knows of the tree is that value of one node, which
	// its only path has steps to, and it is null if that is.
	Reads Reading
}

// NewComparison finds the paths of cond.
func NewComparison(cond ir.Expr) *Comparison {
	c := &Comparison{Cond: cond, ToleratesNull: toleratesNull(cond)}
	ir.Inspect(cond, func(e ir.Expr) {
		if text, ok := e.(*ir.NodeText); ok && c.Index(text.Path) < 0 {
			c.Paths = append(c.Paths, text.Path)
		}
	})
	if len(c.Paths) == 1 && len(c.Paths[0].Steps) > 0 && !c.ToleratesNull {
		c.Reads = onlyReading(cond)
	}
	return c
}

func onlyReading(cond ir.Expr) Reading {
	texts, numbers, others := 0, 0, 0
	ir.Inspect(cond, func(e ir.Expr) {
		switch e := e.(type) {
		case *ir.NodeText:
			texts++
		case *ir.NodeExists:
			others++
		case *ir.Call:
			if e.Op == ir.OpCompareInt || e.Op == ir.OpCompareText {
				others++
			} else if e.Op == ir.OpNumber {
				if _, ok := e.Args[0].(*ir.NodeText); ok {
					numbers++
				}
			}
		}
	})
	switch {
	case others == 0 && numbers == 0:
		return ReadsText
	case others == 0 && numbers == texts:
		return ReadsNumber
	}
	return ReadsNothing
}

// Index returns the place in Paths of the path that is written like p, or -1.
func (c *Comparison) Index(p *ir.Path) int {
	return slices.IndexFunc(c.Paths, func(other *ir.Path) bool { return other.String() == p.String() })
}

func toleratesNull(cond ir.Expr) (tolerates bool) {
	ir.Inspect(cond, func(e ir.Expr) {
		if call, ok := e.(*ir.Call); ok && call.Op.Info().SeesNull {
			tolerates = true
		}
	})
	return tolerates
}

// SharesSearch reports whether all predicates on p share one search for its only node. They do if
// it has only plain children.
func SharesSearch(p *ir.Path) bool {
	return !slices.ContainsFunc(p.Steps, func(s *ir.PathStep) bool { return s.Axis != ir.Child || len(s.Filters) > 0 })
}

// InDocumentOrder reports whether nested loops over the steps of p, which has some, meet its nodes
// in document order. After a // step they do not.
func InDocumentOrder(p *ir.Path) bool {
	return !slices.ContainsFunc(p.Steps[:len(p.Steps)-1], func(s *ir.PathStep) bool { return s.Axis == ir.Descendant })
}

// EntersJSON reports whether p has a json( ) step.
func EntersJSON(p *ir.Path) bool {
	return slices.ContainsFunc(p.Steps, func(s *ir.PathStep) bool { return s.Axis == ir.InJSON })
}

// MayBeDotted reports whether a key such as "a.b" can stand for two of the steps.
func MayBeDotted(steps []*ir.PathStep) bool {
	isPart := func(s *ir.PathStep) bool {
		return s.Name != "" && (s.Axis == ir.Child || s.Axis == ir.ChildOrAttribute)
	}
	for i := 1; i < len(steps); i++ {
		if isPart(steps[i-1]) && steps[i-1].Filters == nil && isPart(steps[i]) {
			return true
		}
	}
	return false
}

// MayFindSeveral reports whether a field's path is checked for a second value. An ancestor keeps only the first.
func MayFindSeveral(p *ir.Path) bool {
	return p.Up == 0 && slices.ContainsFunc(p.Steps, func(s *ir.PathStep) bool { return Position(s) == 0 })
}

// Key returns the text by which a step picks a child, as Data[@Name = 'x'] does, or else "".
func Key(s *ir.PathStep) string {
	if s.Axis != ir.Child || len(s.Filters) != 1 {
		return ""
	}
	call, ok := s.Filters[0].Cond.(*ir.Call)
	if !ok || call.Op != ir.OpEq {
		return ""
	}
	node, _ := call.Args[0].(*ir.NodeText)
	text, _ := call.Args[1].(*ir.Const)
	if node == nil || text == nil || len(node.Path.Steps) != 1 || node.Path.Steps[0].Axis != ir.Child && node.Path.Steps[0].Axis != ir.Attribute {
		return ""
	}
	return text.String
}

// Position returns the place of the child that a step takes by that alone, or 0.
func Position(s *ir.PathStep) int {
	if s.Axis != ir.Child || len(s.Filters) != 1 {
		return 0
	}
	return s.Filters[0].Position
}

// CanBeData reports whether the runtime can find the first node on p from a list of its steps.
func CanBeData(p *ir.Path) bool { return p.Up == 0 && len(p.Steps) > 0 && InDocumentOrder(p) }

// PicksNode reports whether an aggregate over bound nodes is the text of one of them, and not a
// number that is computed from them all.
func PicksNode(f ir.AggregateFunc) bool { return f.Info().Picks && f.Info().Keeps == nil }
