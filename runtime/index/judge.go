package index

// Each atom that fired proves its conditions, and runs the branching programs of the rules that it
// wakes. Patterns, opaque tests and subprograms are run when a branch first asks for them, and their
// results are kept for the event.

import "github.com/cepgen/cepgen/runtime"

// Opaque computes a test that is compiled Go. It is not valid if it is null.
type Opaque func(test int) (value, valid bool)

type memo struct {
	epoch        uint32
	value, valid bool
}

// enabledList heads the enablers of a subprogram whose atoms have fired.
type enabledList struct {
	epoch uint32
	first int32
}

// Judge ends an event. It returns the conditions that hold, each once and in any order, in a slice
// that the caller may reorder and that lasts until the next Begin. It does not keep opaque, which may
// be nil if the index has no such test.
func (s *State) Judge(opaque Opaque) []int32 {
	t := s.tables
	if len(t.enablers) > 0 {
		s.enable()
	}
	for _, fired := range s.fired {
		a := &t.atoms[fired]
		if s.hold(a.proves); a.wakes.from < a.wakes.to {
			s.try(a.wakes, opaque)
		}
	}
	if t.always.from < t.always.to {
		s.try(t.always, opaque)
	}
	return s.held
}

func (s *State) hold(conds span) {
	s.held = append(s.held, s.tables.condLists[conds.from:conds.to]...)
}

func (s *State) try(triggers span, opaque Opaque) {
	for _, t := range s.tables.triggers[triggers.from:triggers.to] {
		if s.rules[t.goal] != s.epoch && s.accepts(t.entry, opaque) {
			s.rules[t.goal] = s.epoch
			s.hold(s.tables.rules[t.goal])
		}
	}
}

func (s *State) enable() {
	for _, fired := range s.fired {
		enables := s.tables.atoms[fired].enables
		for i := enables.from; i < enables.to; i++ {
			list := &s.enabled[s.tables.enablers[i].goal]
			if list.epoch != s.epoch {
				*list = enabledList{s.epoch, -1}
			}
			s.nextEnabled[i], list.first = list.first, i
		}
	}
}

func (s *State) accepts(at target, opaque Opaque) bool {
	for at >= 0 {
		b := &s.tables.branches[at]
		var holds bool
		if b.test == isMarked {
			holds = s.atoms[b.operand] == s.epoch
		} else {
			holds = s.test(b, opaque)
		}
		if at = b.no; holds {
			at = b.yes
		}
	}
	return at == accept
}

func (s *State) test(b *branch, opaque Opaque) bool {
	switch b.test {
	case keyFits:
		t := &s.tables.keyTests[b.operand]
		v := &s.values[t.subject]
		return v.fed == s.epoch && t.low <= v.key && v.key <= t.high && (t.exactly == nil || t.exactly.HasInt(v.key))
	case lazyAtomHolds:
		a := s.tables.lazyAtoms[b.operand]
		if v := &s.values[a.subject]; v.fed == s.epoch && v.scanned != s.epoch {
			v.scanned = s.epoch
			s.scanOrRecall(a.subject, v.text)
		}
		return s.atoms[a.atom] == s.epoch
	case patternFits:
		m := &s.patterns[b.operand]
		if m.epoch != s.epoch {
			*m = memo{epoch: s.epoch, value: s.fits(&s.tables.patterns[b.operand])}
		}
		return m.value
	case subprogramAccepts:
		m := &s.subprograms[b.operand]
		if m.epoch != s.epoch {
			*m = memo{epoch: s.epoch, value: s.call(b.operand, opaque)}
		}
		return m.value
	case opaqueIsTrue, opaqueIsFalse:
		m := &s.opaque[b.operand]
		if m.epoch != s.epoch {
			m.value, m.valid = opaque(int(b.operand))
			m.epoch = s.epoch
		}
		return m.valid && m.value == (b.test == opaqueIsTrue)
	}
	panic("index: a branch has no test")
}

func (s *State) fits(p *pattern) bool {
	v := &s.values[p.subject]
	switch {
	case v.fed != s.epoch || len(v.text) < p.shortest:
		return false
	case p.regexp != nil:
		return s.dfa.matches(p.regexp, s.recase(v.text, p.casing))
	case p.isGlob:
		return runtime.Glob(s.recase(v.text, p.casing), p.wildcards)
	}
	return runtime.Like(s.recase(v.text, p.casing), p.wildcards)
}

func (s *State) call(subprogram int32, opaque Opaque) bool {
	if list := s.enabled[subprogram]; list.epoch == s.epoch {
		for i := list.first; i >= 0; i = s.nextEnabled[i] {
			if s.accepts(s.tables.enablers[i].entry, opaque) {
				return true
			}
		}
	}
	return s.accepts(s.tables.subprograms[subprogram], opaque)
}
