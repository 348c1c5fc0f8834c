package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
)

// memo spells something that keys remember for a time. It is stored as runs that never move.
type memo struct {
	*family
	*nfa.Memo
	stem        string
	runs, chain string
	event       *ir.Event // the type of the events that it lists; nil if only the latest time counts
	state       jen.Code
}

func (f *family) declareMemo(m *nfa.Memo, stem string, lists bool, e *ir.Event) {
	o := &memo{family: f, Memo: m, stem: lower(stem), state: jen.Struct()}
	if lists {
		o.event, o.state = e, code("runtime.List")
	}
	o.runs, o.chain = "m."+o.name(""), f.space.addChain(m, o.stem)
	f.fields.Add("$ runtime.Runs[$]", o.name(""), o.state)
	f.setup.Add("$.Init(1, m.core.Reserve)", o.runs)
	f.memos[m] = o
}

func (o *memo) name(suffix string) string { return o.members.name(o.Memo, o.stem+suffix) }

// current tests whether a memo still counts at some time.
func (o *memo) current(variable, now string) term {
	if o.Window == ir.Forever {
		return expr.True
	}
	return expr.Not(expr.Atom("runtime.Expired($.Start, $, $)", variable, now, duration(o.Window)))
}

func (o *memo) dropMethod() string {
	return o.helper(o.Memo, o.stem+"Drop", func(name string) jen.Code {
		var release block
		if o.event != nil {
			release.Add("$.Release(memo.State)", o.trail(o.event))
		} else {
			release.Add("m.core.Held--")
		}
		return o.methodDecl(name, "forgets the oldest that a key remembers.", `(k *$) {
			id := $.Oldest
			memo := $.At(id)
			$
			$.Remove(&$, id, memo)
			$
		}`, o.space.state, o.chain, o.runs, release, o.runs, o.chain, o.space.counted("--"))
	})
}

// forget drops a memo that holds only the latest time.
func (o *memo) forget() block { return lines("if $.Len > 0 {\nm.$(k)\n}", o.chain, o.dropMethod()) }

// note adds a memo to key, at some time.
func (o *memo) note(now string) block {
	declared, passed := "", ""
	if o.event != nil {
		declared, passed = ", e *"+o.names.Event(o.event), ", e"
	}
	name := o.helper(o.Memo, o.stem+"Note", func(name string) jen.Code {
		add := append(o.forget(), code("$.Prepare()\n$.Add(&$, key, now)\nm.core.Held++", o.runs, o.runs, o.chain))
		if o.event != nil {
			add = lines("$.Prepare()\n_, memo := $.Add(&$, key, now)\nmemo.State = $", o.runs, o.runs, o.chain, o.appended(o.event, "0"))
		}
		add.Append(o.space.counted("++"))
		if o.Window != ir.Forever {
			add.Append(o.sweeper().arm("now"))
			o.emitSweep()
		}
		return o.methodDecl(name, "remembers the present for a key.", `(key uint32, k *$, now int64$) {
			$
			if m.core.Held > m.core.MaxHeld {
				m.$(key)
			}
		}`, o.space.state, declared, add, o.shed())
	})
	return lines("m.$(key, k, $$)", name, now, passed)
}

func (o *memo) shed() string {
	return o.helper(o.Memo, o.stem+"Shed", func(name string) jen.Code {
		return o.methodDecl(name, "forgets the oldest memo, at the limit on held events. A key that has several loses its own.", `(current uint32) {
			key := current
			if k := $; $.Len < 2 {
				_, oldest := $.Oldest()
				key = oldest.Key
			}
			k := $
			m.$(k)
			$
			m.core.EvictedMemo($)
		}`, o.space.stateAt("key"), o.chain, o.runs, o.space.stateAt("key"), o.dropMethod(),
			append(expr.If(expr.Test("key != current"), o.space.freeIfIdle()), o.space.unusedKey()...), jen.Lit(o.label))
	})
}

func (o *memo) sweeper() timer {
	return timer{id: o.Timer, method: o.name("Sweep"), lazy: true, window: o.Window, runs: o.runs}
}

func (o *memo) emitSweep() {
	o.emitTimer(o.sweeper(), 0, "forgets what is too old to matter.", lines("m.$(k)\n_ = id", o.dropMethod()))
}
