package index_test

// These tests give the printed data to the runtime directly, and play the part of the generated Go.

import (
	"flag"
	"fmt"
	"net/netip"
	"slices"
	"testing"

	"github.com/cepgen/cepgen/compiler/ir"
	plan "github.com/cepgen/cepgen/nfa/index"
	"github.com/cepgen/cepgen/runtime/index"
)

var seeds = flag.Uint64("seeds", 60, "how many random sets of conditions to try")

type player struct {
	*plan.Index
	source index.Source
	state  index.State
}

func newPlayer(conds []ir.Expr) *player {
	x := plan.Build(conds)
	return &player{Index: x, source: index.Source{V1: x.String()}}
}

func (p *player) holding(t testing.TB, e event) []int32 {
	p.state.Begin(&p.source)
	for i, s := range p.Subjects {
		switch v := e.evaluate(s.Expr).(type) {
		case string:
			p.state.Text(i, v)
		case int64:
			p.state.Int(i, v)
		case float64:
			p.state.Float(i, v)
		case bool:
			p.state.Bool(i, v)
		case netip.Addr:
			p.state.Address(i, v.Unmap())
		}
	}
	asked := map[int]bool{}
	return slices.Sorted(slices.Values(p.state.Judge(func(test int) (value, valid bool) {
		if asked[test] {
			t.Errorf("opaque test %d was computed twice", test)
		}
		asked[test] = true
		value, valid = e.evaluate(p.Opaque[test]).(bool)
		return value, valid
	})))
}

func checkHolding(t *testing.T, conds []ir.Expr, e event, got []int32) {
	t.Helper()
	want := e.holding(conds)
	for i, cond := range conds {
		if holds := slices.Contains(want, int32(i)); holds != slices.Contains(got, int32(i)) {
			t.Fatalf("%s\nshould be %t for\n%s", ir.FormatExpr(cond, nil), holds, e)
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestRandomConditionsAgreeWithTheOracle(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d := newDice(seed, 2)
			conds := d.conds(pick(d, 1, 4, 20, 100))
			p := newPlayer(conds)
			for range 60 {
				e := d.event()
				checkHolding(t, conds, e, p.holding(t, e))
			}
		})
	}
}

// A pattern that stands alone is missed as soon as its needs are wrong.
func TestPatternsAgreeWithTheOracle(t *testing.T) {
	for seed := range *seeds {
		d := newDice(seed, 1)
		var conds []ir.Expr
		for len(conds) < 30 {
			if c, ok := d.leaf().(*ir.Call); ok && (c.Op == ir.OpMatches || c.Op == ir.OpLike || c.Op == ir.OpILike) {
				conds = append(conds, c)
			}
		}
		p := newPlayer(conds)
		for range 40 {
			e := d.event()
			checkHolding(t, conds, e, p.holding(t, e))
		}
	}
}

func TestLiteralsThatManyAtomsShare(t *testing.T) {
	d := newDice(1, 2)
	subject, other := d.field(ir.String), d.field(ir.Int)
	var conds []ir.Expr
	for i := range 300 {
		some := test(ir.OpOr, test(ir.OpEndsWith, subject, text(fmt.Sprint(i, "a"))))
		for _, word := range []string{"aab", "bba", "AB", "BA", "aAa", "bBb"}[:1+i%6] {
			some.Args = append(some.Args, test(ir.OpContains, subject, text(word)))
		}
		conds = append(conds, test(ir.OpAnd, test(ir.OpGe, other, d.constant(ir.Int)), test(ir.OpNot, some)))
	}
	p := newPlayer(conds)
	for i := range 60 {
		e := d.event()
		e[subject.(*ir.FieldRef).Field] = fmt.Sprint(d.word(6), i, pick(d, "a", "b"))
		checkHolding(t, conds, e, p.holding(t, e))
	}
}

func TestBrokenUTF8InLikeIsLeftToGo(t *testing.T) {
	d := newDice(1, 1)
	if x := plan.Build([]ir.Expr{test(ir.OpLike, d.field(ir.String), text("%\xa9\\%%"))}); len(x.Opaque) != 1 {
		t.Errorf("got\n%s", x)
	}
}
