package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/plan"
)

// memo spells something that keys remember for a time. Its strings are Go.
type memo struct {
	all, chain string
	event      *ir.Event // the type of the events that it lists; nil if only the latest time counts
}

func (f *family) declareMemo(m *nfa.Memo, stem string, e *ir.Event) {
	name := f.name(m, lower(stem))
	o := &memo{all: name, chain: f.space.addChain(m, lower(stem)), event: e}
	members := f.commonMembers()
	members.Add("Window: $,\nChain: func(key uint32) (*runtime.Chain, *uint32) {\nk := $\nreturn &$, &k.uses\n},", f.length(&m.Window), f.space.stateAt("key"), o.chain)
	if e != nil {
		members.Add("Release: $.Release,", f.lists(e))
	}
	f.addField(name, code("runtime.Memos"))
	f.setup.Add("$.Start(&m.core, runtime.Memo{\n$\n})", o.all, members)
	f.memos[m] = o
}

// remember notes the event on offer for the leading NOTs of runs that are yet to start.
func (f *family) remember(l *plan.Lookback) block {
	var event jen.Code = code("0")
	if l.Events {
		event = f.appended(l.Var.Event, "0")
	}
	return lines("$.Note(key, now, $)", f.memos[l.Lookback].all, event)
}
