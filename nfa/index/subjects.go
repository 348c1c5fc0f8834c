package index

// A first pass finds the tests that compare a value with constants, and from them the subjects. A
// field is always one. Any other value would be computed for events that do not need it, so it must
// serve several conditions, or many constants.

import (
	"net/netip"
	"unicode/utf8"

	"github.com/cepgen/cepgen/compiler/ir"
)

const (
	fewestSharers   = 2
	fewestConstants = 8
)

// test compares a value with constants. A boolean value alone is a test with NoOp.
type test struct {
	op        ir.Op
	value     ir.Expr
	casing    Casing
	constants []*ir.Const
}

// asTest reads e as a test that an index can decide.
func asTest(e ir.Expr) (t test, ok bool) {
	call, isCall := e.(*ir.Call)
	if !isCall {
		return test{value: e}, e.Type() == ir.Type{Kind: ir.Bool}
	}
	op, args := call.Op, call.Args
	switch {
	case op == ir.OpAny:
		return asItemTest(call)
	case op.Info().Compares:
		if _, isConst := args[0].(*ir.Const); isConst {
			op, args = op.Info().Mirrored, []ir.Expr{args[1], args[0]}
		}
		if args[0].Type().Kind == ir.String && op != ir.OpEq && op != ir.OpNe {
			return t, false
		}
	case op == ir.OpIsNull, op == ir.OpIn, op == ir.OpInCIDR, op.Info().Match != nil:
	case op == ir.OpContains, op == ir.OpStartsWith, op == ir.OpEndsWith:
	default:
		return t, false
	}
	t = test{op: op, value: args[0]}
	for _, arg := range args[1:] {
		c, isConst := arg.(*ir.Const)
		// Keys do not tell zones apart, and wildcards step over broken UTF-8 in a way of their own.
		if !isConst || c.Null || c.IP.Zone() != "" || (op == ir.OpLike || op == ir.OpGlob) && !utf8.ValidString(c.String) {
			return t, false
		}
		t.constants = append(t.constants, c)
	}
	t.takeCasing()
	_, ok = domainOf(t.value.Type())
	return t, ok
}

// takeCasing moves lower or upper from the value to the test. To apply either twice changes nothing.
func (t *test) takeCasing() {
	if match := t.op.Info().Match; match != nil && match.Folds {
		t.casing = Lower
	}
	for {
		call, ok := t.value.(*ir.Call)
		switch {
		case ok && call.Op == ir.OpLower && t.casing != Upper:
			t.value, t.casing = call.Args[0], Lower
		case ok && call.Op == ir.OpUpper && t.casing != Lower:
			t.value, t.casing = call.Args[0], Upper
		default:
			return
		}
	}
}

var domains = map[ir.Kind]Domain{
	ir.String: Texts, ir.Int: Integers, ir.Time: Integers, ir.Duration: Integers,
	ir.Float: Floats, ir.Bool: Bools, ir.IP: Addresses,
}

func domainOf(t ir.Type) (Domain, bool) {
	domain, ok := domains[t.Kind]
	return domain, ok && !t.List
}

// subject is a value that tests compare.
type subject struct {
	Subject
	id exprID

	conds, latestCond, constants int
	named                        []netip.Addr
}

func (s *subject) isField() bool {
	ref, ok := s.Expr.(*ir.FieldRef)
	return ok && ref.Var == nil
}

func (s *subject) isList() bool { return s.Expr.Type().List }

// neverNull reports whether the subject always has a value. An empty list has none.
func (s *subject) neverNull() bool {
	return s.isField() && !s.isList() && !s.Expr.(*ir.FieldRef).Field.Optional
}

// findSubjects returns the values that are worth computing for every event.
func findSubjects(conds []ir.Expr, exprs *exprTable) map[exprID]*subject {
	c := census{exprs: exprs, subjects: map[exprID]*subject{}, visited: map[ir.Expr]*subject{}}
	for i, cond := range conds {
		c.visit(cond, i)
	}
	for id, s := range c.subjects {
		_, isConst := s.Expr.(*ir.Const)
		switch {
		case isConst, exprs.callsUser[id], !s.isField() && s.conds < fewestSharers && s.constants < fewestConstants:
			delete(c.subjects, id)
		case s.Domain == Addresses:
			s.Cuts = cutsAt(s.named)
		}
	}
	return c.subjects
}

type census struct {
	exprs    *exprTable
	subjects map[exprID]*subject
	visited  map[ir.Expr]*subject // nil for all but tests
}

func (c *census) visit(e ir.Expr, cond int) {
	s, visited := c.visited[e]
	if !visited {
		if t, ok := asTest(e); ok {
			s = c.note(t)
		}
		c.visited[e] = s
		if call, ok := e.(*ir.Call); ok && !call.Op.Quantifies() {
			for _, arg := range call.Args {
				if arg.Type().Kind == ir.Bool {
					c.visit(arg, cond)
				}
			}
		}
	}
	if s != nil && (s.conds == 0 || s.latestCond != cond) {
		s.conds, s.latestCond = s.conds+1, cond
	}
}

func (c *census) note(t test) *subject {
	id := c.exprs.id(t.value)
	s := c.subjects[id]
	if s == nil {
		domain, _ := domainOf(t.value.Type().Element())
		s = &subject{Subject: Subject{Expr: t.value, Domain: domain}, id: id}
		c.subjects[id] = s
	}
	if s.constants += len(t.constants); s.Domain == Addresses {
		s.named = append(s.named, namedAddresses(t)...)
	}
	return s
}
