package codegen

import (
	"fmt"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/nfa"
)

// emitAutomaton describes the family to the runtime, which closes its windows and enforces the limits.
func (f *family) emitAutomaton() {
	end, members := f.member("End"), f.commonMembers()
	f.method(end, "ends the oldest run of a key.", "(id uint32, r *$) {\n$\n}", f.runType,
		f.space.atKeyOfRun(append(f.tell(`Instead("a limit on state was reached")`), f.dropOldest(false)...)))
	members.Add("Chain: func(key uint32) *runtime.Chain { return $$ },\nEnd: $,", f.space.stateAt("key"), strings.TrimPrefix(f.chain, "k"), end)
	if size := f.size(); size != nil {
		members.Add("Size: func(r *$) int {\n$\n},", f.runType, size)
	}
	var windows []jen.Code
	for i := range f.Windows {
		windows = append(windows, f.window(i))
	}
	members.Add("Windows: []runtime.Window[$]{$},", f.strategy.runState(), gosrc.List(windows...))
	if f.Waits {
		members.Add("Waits: true,")
	}
	if f.Independent {
		members.Add("Independent: true,")
	}
	if f.Endless {
		members.Add("Drain: $,", f.emitDrain())
	}
	f.setup.Add("$.Start(&m.core, runtime.Automaton[$]{\n$\n})", f.runs, f.strategy.runState(), members)
}

// commonMembers are those that a runtime.Automaton and a runtime.Memo both have.
func (f *family) commonMembers() block {
	members := lines("Queries: $,", f.labelValue())
	if f.space.Hashed() {
		members.Add("Keys: &$,", f.space.field)
	}
	return members
}

// size returns how many threads and stored events run r holds, or is nil if it can hold none.
func (f *family) size() block {
	var terms []string
	for _, s := range f.Lists {
		terms = append(terms, f.listLen(f.strategy.first(), s))
	}
	if terms = append(terms, f.strategy.size()...); terms == nil {
		return nil
	}
	return let("k", f.space.stateAt("r.Key"), lines("return $", strings.Join(terms, " + ")))
}

func (f *family) listLen(state string, s *nfa.Slot) string {
	return fmt.Sprintf("%s.Len(%s)", f.lists(s.Var.Event), f.slot(state, s))
}
