package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
)

// emitLimits shows the family to the runtime's limits on state, which decide whose run ends.
func (f *family) emitLimits() {
	holder := f.field("Holder", code("runtime.Holder"))
	weigh, oldest, evict := f.member("Weigh"), f.member("Oldest"), f.member("Evict")
	f.setup.Add("$ = runtime.Holder{Queries: $, Weigh: m.$, Oldest: m.$, Evict: m.$}", holder, jen.Lit(f.label), weigh, oldest, evict)

	shed := lines("m.core.Shed(&$, key, now)", holder)
	if f.space.Hashed() {
		shed = lines("$ = key\n$\n$ = 0", f.space.pinned(), shed, f.space.pinned())
	}
	f.method(f.member("Shed"), "ends runs if a limit on state is passed.", "(key uint32, now int64) {\n$\n}", shed)

	f.method(weigh, "counts a key's runs, and those with the events that its oldest holds.", `(key uint32) (runs, weight int) {
		k := $
		runs, weight = int($.Len), int($.Len)
		$
		return runs, weight
	}`, f.space.stateAt("key"), f.chain, f.chain, f.weighOldest())

	expired := expr.False
	if last := f.Tiers[len(f.Tiers)-1]; last.Window != ir.Forever && !last.Exact {
		expired = expr.Atom("runtime.Expired(r.Start, now, $)", duration(last.Window))
	}
	f.method(oldest, "finds the key of the oldest run.", `(now int64) (key uint32, found, expired bool) {
		if _, r := $.Oldest(); r != nil {
			return r.Key, true, $
		}
		return 0, false, false
	}`, f.runs, expired.Code())

	var free block
	if f.space.Hashed() {
		free = f.space.freeUnlessPinned()
	}
	f.method(evict, "ends a key's oldest run.", "(key uint32) {\nk := $\n$\nm.$(k, $.Oldest, $.At($.Oldest))\n$\n}",
		f.space.stateAt("key"), f.tell(`Instead("a limit on state was reached")`), f.member("Drop"), f.chain, f.runs, f.chain, free)
}

func (f *family) weighOldest() block {
	var body block
	for _, s := range f.Lists {
		body.Add("weight += $.Len($)", f.trail(s.Var.Event), f.slot(f.strategy.first(), s))
	}
	if body.Append(f.strategy.size()); len(body) > 0 {
		body = append(lines("r := $.At($.Oldest)", f.runs, f.chain), body...)
	}
	return expr.If(expr.Test("runs > 0"), body)
}
