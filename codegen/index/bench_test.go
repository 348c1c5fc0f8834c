package index_test

import (
	"fmt"
	"testing"

	"github.com/cepgen/cepgen/compiler/ir"
	plan "github.com/cepgen/cepgen/nfa/index"
)

func whole(n int64) *ir.Const { return &ir.Const{T: ir.Type{Kind: ir.Int}, Int: n} }

// BenchmarkRanges has the filters that one event type gets from 1,000 and 10,000 unrelated rules.
func BenchmarkRanges(b *testing.B) {
	const values = 100_000
	for _, count := range []int{625, 6250} {
		d := newDice(1, 2)
		value := &ir.FieldRef{Field: &ir.Field{Name: "value"}}
		conds := make([]ir.Expr, count)
		for i := range conds {
			low, width := d.Int64N(values), pick[int64](d, 20, 20, 200, 200, 200)
			conds[i] = test(ir.OpAnd, test(ir.OpGe, value, whole(low)), test(ir.OpLt, value, whole(low+width)))
			if i%3 == 0 {
				list := test(ir.OpIn, value)
				for range 5 {
					list.Args = append(list.Args, whole(d.Int64N(values)))
				}
				conds[i] = list
			}
		}
		p, events := newPlayer(conds), make([]int64, 1<<16)
		for i := range events {
			events[i] = d.Int64N(values)
		}
		p.state.Prepare(&p.source)
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			hits := 0
			for i := range b.N {
				p.state.Begin(&p.source)
				p.state.Int(0, events[i&(1<<16-1)])
				hits += len(p.state.Judge(nil))
			}
			b.ReportMetric(float64(hits)/float64(b.N), "hits/op")
		})
	}
}

// BenchmarkBuild plans 30,000 conditions of 5 constants each.
func BenchmarkBuild(b *testing.B) {
	d := newDice(1, 2)
	conds := make([]ir.Expr, 30_000)
	for i := range conds {
		word := func() string { return fmt.Sprintf("%x", d.Uint64()) }
		subject, number := d.field(ir.String), d.field(ir.Int)
		conds[i] = test(ir.OpAnd, test(ir.OpGt, number, whole(d.Int64())), test(ir.OpNot, test(ir.OpEq, subject, text(word()))),
			test(ir.OpOr, test(ir.OpILike, subject, text("%"+word()+"%"+word())), test(ir.OpContains, subject, text(word())), test(ir.OpEq, number, whole(d.Int64()))))
	}
	for b.Loop() {
		plan.Build(conds)
	}
}
