package tree

import (
	"slices"
	"unicode/utf8"

	"github.com/cepgen/cepgen/compiler/ir"
)

// A fact's test compares one node's value with constants. Only tests that pick values out are facts:
// != and NOT hold for nearly every node, and would wake as much as its mere presence does.

// Reading is what is taken from a node.
type Reading uint8

const (
	ReadsNothing Reading = iota
	ReadsText
	ReadsNumber
	ReadsWhole // a number, as OpCompareInt reads it
	ReadsTag
)

func (r Reading) String() string { return [...]string{"Nothing", "Text", "Number", "Whole", "Tag"}[r] }

// Look is a reading of the nodes at a site.
type Look struct {
	Site
	Reads Reading
}

// fact says that there is a node at a site, whose value passes a test if it is read.
type fact struct {
	Look
	test *ir.Call // of reading
	// joint says that the test joins several facts, and so stands for them only if there is one node.
	joint bool
}

// reading stands for the value in a fact's test.
var reading ir.Expr = &ir.FieldRef{Field: &ir.Field{Name: "value"}}

var (
	boolType  = ir.Type{Kind: ir.Bool}
	floatType = ir.Type{Kind: ir.Float}
	textTests = []ir.Op{ir.OpEq, ir.OpIn, ir.OpContains, ir.OpStartsWith, ir.OpEndsWith}
	// The floats of two long numbers may be equal though the numbers are not.
	orEqual = map[ir.Op]ir.Op{ir.OpEq: ir.OpEq, ir.OpLt: ir.OpLe, ir.OpLe: ir.OpLe, ir.OpGt: ir.OpGe, ir.OpGe: ir.OpGe}
)

// passes returns the fact that cond needs to be true, or nil. The nodes that it may test have one site.
func passes(cond ir.Expr, sitesOf func(ir.Expr) []Site) *need {
	call, ok := cond.(*ir.Call)
	if !ok || len(call.Args) < 2 {
		return nil
	}
	op, args := call.Op, slices.Clone(call.Args)
	if _, isConst := args[0].(*ir.Const); isConst && op.Info().Compares {
		op, args = op.Info().Mirrored, []ir.Expr{args[1], args[0]}
	}
	if slices.ContainsFunc(args[1:], func(e ir.Expr) bool { return !isPlainConstant(e) }) {
		return nil
	}
	node, reads := args[0], ReadsText
	switch inner, _ := node.(*ir.Call); {
	case inner != nil && inner.Op == ir.OpNumber && (op == ir.OpIn || orEqual[op] != ir.NoOp):
		node, reads, args[0] = inner.Args[0], ReadsNumber, reading
	case inner != nil && inner.Op == ir.OpCompareInt && orEqual[op] != ir.NoOp && isPlainConstant(inner.Args[1]) && args[1].(*ir.Const).Int == 0:
		whole := &ir.Const{T: floatType, Float: float64(inner.Args[1].(*ir.Const).Int)}
		node, reads, op, args = inner.Args[0], ReadsWhole, orEqual[op], []ir.Expr{reading, whole}
	case node.Type().Kind != ir.String || !slices.Contains(textTests, op) && op.Info().Match == nil:
		return nil
	case inner != nil && (inner.Op == ir.OpUpper && (op.Info().Match == nil || !op.Info().Match.Folds) || inner.Op == ir.OpLower):
		node, args[0] = inner.Args[0], &ir.Call{Op: inner.Op, T: inner.T, Args: []ir.Expr{reading}}
	default:
		args[0] = reading
	}
	sites := sitesOf(node)
	if ref, ok := node.(*ir.BindingRef); ok && ref.Tag {
		if reads != ReadsText {
			return nil
		}
		reads = ReadsTag
	}
	if len(sites) != 1 {
		return nil
	}
	return &need{fact: &fact{Look: Look{sites[0], reads}, test: &ir.Call{Op: op, T: boolType, Args: args}}}
}

func isPlainConstant(e ir.Expr) bool {
	c, ok := e.(*ir.Const)
	return ok && !c.Null && utf8.ValidString(c.String)
}

// isBound reports whether f limits a number on one side.
func (f *fact) isBound() bool {
	return f.test != nil && f.test.Op != ir.OpEq && orEqual[f.test.Op] != ir.NoOp
}

// joinBounds adds a fact for each lower and upper bound on one number that are both needed. Each
// alone would hold for half of all values.
func (n *need) joinBounds() {
	if n == nil {
		return
	}
	first := map[Look]*fact{}
	for _, part := range n.parts {
		part.joinBounds()
		if f := part.fact; !n.any && f != nil && f.isBound() {
			if other := first[f.Look]; other == nil {
				first[f.Look] = f
			} else if orEqual[other.test.Op] != orEqual[f.test.Op] {
				both := &ir.Call{Op: ir.OpAnd, T: boolType, Args: []ir.Expr{other.test, f.test}}
				n.parts = append(n.parts, &need{fact: &fact{Look: f.Look, test: both, joint: true}})
			}
		}
	}
}
