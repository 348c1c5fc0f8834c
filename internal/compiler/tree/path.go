// Package tree checks paths and tree patterns.
package tree

import (
	"math"
	"strings"

	"github.com/cepgen/cepgen/compiler/diag"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
	"github.com/cepgen/cepgen/internal/compiler/typing"
)

// Checker checks paths and tree patterns. Its results are complete only if it reports no error.
type Checker struct {
	Report   *diag.Reporter
	MaxDepth int
	Params   map[string]*ir.Param
}

// FieldPath checks the path of a field, which may start at an ancestor.
func (c Checker) FieldPath(p *syntax.Path) *ir.Path {
	all := c.flatten(p.Steps)
	steps := all
	for len(steps) > 0 && steps[0].Is("..") && steps[0].Slashes < 2 && steps[0].Predicates == nil {
		steps = steps[1:]
	}
	up := len(all) - len(steps)
	path := c.path(p.At(), steps)
	if up > 0 && (len(steps) == 0 || len(path.Steps) > 0 && path.Steps[0].Axis == ir.InJSON) {
		c.Report.Errorf(p.At(), "an ancestor's own text is not known while its children are read").Hintf("name one of its attributes or earlier children, as in ../@id")
	}
	c.refuseRoot(p)
	path.Up = up
	return path
}

// RelativePath checks a path that leads down from a node.
func (c Checker) RelativePath(p *syntax.Path) *ir.Path {
	c.refuseRoot(p)
	return c.path(p.At(), c.flatten(p.Steps))
}

// flatten puts the steps inside each json( ) before it.
func (c Checker) flatten(steps []syntax.PathStep) (flat []syntax.PathStep) {
	for _, s := range steps {
		if s.Inner != nil {
			c.refuseRoot(s.Inner)
			inner := c.flatten(s.Inner.Steps)
			inner[0].Slashes = max(inner[0].Slashes, s.Slashes)
			flat = append(flat, inner...)
		}
		flat = append(flat, s)
	}
	return flat
}

func (c Checker) refuseRoot(p *syntax.Path) {
	if p.Steps[0].Slashes == 1 {
		c.Report.Errorf(p.At(), "this path starts at the event's own node, not at the root").Hintf("drop the leading /")
	}
}

func (c Checker) path(pos ir.Pos, steps []syntax.PathStep) *ir.Path {
	path := &ir.Path{Pos: pos}
	for i, s := range steps {
		switch {
		case s.Is(".."):
			c.Report.Errorf(s.Name.Pos, ".. can stand only at the start of a field's path")
		case s.Is(".") && (s.Predicates != nil || s.Slashes == 2 || s.Attribute):
			c.Report.Errorf(s.Name.Pos, ". is the node itself, and takes no predicate, @ or //")
		case s.Is("."):
		case s.Attribute && (i < len(steps)-1 && steps[i+1].Inner == nil || s.Predicates != nil):
			c.Report.Errorf(s.Name.Pos, "an attribute ends a path, and takes no predicate")
		case s.Attribute && (s.Slashes == 2 || s.Is("*")):
			c.Report.Errorf(s.Name.Pos, "an attribute needs a name, and an element just before it").Hintf("for an attribute at any depth, write //*/@name")
		case !s.Name.Quoted && strings.HasPrefix(s.Name.Text, "$"):
			c.Report.Errorf(s.Name.Pos, "a path cannot hold a $binding").Hintf("for a key that starts with $, write `%s`", s.Name.Text)
		default:
			path.Steps = append(path.Steps, c.step(s))
		}
	}
	return path
}

func (c Checker) step(s syntax.PathStep) *ir.PathStep {
	step := &ir.PathStep{Name: s.Name.Text}
	switch {
	case s.Inner != nil:
		step.Axis, step.Name = ir.InJSON, ""
	case s.Attribute:
		step.Axis = ir.Attribute
	case s.Slashes == 2:
		step.Axis = ir.Descendant
	}
	if s.Is("*") {
		step.Name = ""
	}
	if !s.Name.Quoted && strings.Contains(step.Name, ".") {
		c.Report.Warnf(s.Name.Pos, "%s is read as one name, with a dot in it", step.Name).
			Hintf("write %s, which finds nested members too, or `%s` to say that only this name is meant", strings.ReplaceAll(step.Name, ".", "/"), step.Name)
	}
	for _, predicate := range s.Predicates {
		step.Filters = append(step.Filters, c.filter(predicate))
	}
	return step
}

func (c Checker) filter(e syntax.Expr) ir.Filter {
	if literal, ok := e.(*syntax.Literal); ok && literal.Value.T.Kind == ir.Int {
		if literal.Value.Int < 1 || literal.Value.Int > math.MaxInt32 {
			c.Report.Errorf(e.At(), "positions count from 1, up to %d", math.MaxInt32)
		}
		return ir.Filter{Position: int(literal.Value.Int)}
	}
	return ir.Filter{Cond: c.condition(e, predicateScope{c})}
}

// condition checks a condition on nodes, whose values are only ever texts and numbers.
func (c Checker) condition(e syntax.Expr, scope typing.Scope) ir.Expr {
	checker := typing.Checker{Report: c.Report, Scope: scope, MaxDepth: c.MaxDepth}
	checked := checker.Condition(e)
	ir.Inspect(checked, func(part ir.Expr) {
		if kind := part.Type().Kind; kind == ir.Time || kind == ir.Duration || kind == ir.IP {
			c.Report.Errorf(e.At(), "a condition on nodes can use texts and numbers, but no times, durations or addresses")
		}
	})
	return checked
}

// predicateScope resolves the paths inside [ ].
type predicateScope struct{ Checker }

func (s predicateScope) Path(p *syntax.Path) ir.Expr {
	if name := p.Steps[0].Name; len(p.Steps) == 1 && p.Steps[0].Inner == nil && !name.Quoted && !p.Steps[0].Attribute && s.Params[name.Text] != nil {
		s.Report.Errorf(name.Pos, "a predicate cannot read the parameter %s", name.Text).
			Hintf("declare a field, and test that in the query; for a child of this name, write `%s`", name.Text)
		return nil
	}
	return typing.Node{Text: &ir.NodeText{Path: s.RelativePath(p)}}
}

func (s predicateScope) Ref(r *syntax.Ref) ir.Expr {
	s.Report.Errorf(r.At(), "a predicate can name paths, but not %s", r).Hintf("a condition on a binding goes in the pattern's where")
	return nil
}

func (s predicateScope) Summary(name string, call *syntax.Call) ir.Expr {
	s.Report.Errorf(call.At(), "%s applies to a $binding, not inside a predicate", name)
	return nil
}
