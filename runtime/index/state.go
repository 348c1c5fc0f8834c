package index

// Whatever is known of an event is stamped with that event's epoch, so nothing is cleared between
// events. Feeding a subject lists the atoms that hold and wake something, each once.

import (
	"net/netip"
	"unicode/utf8"

	"github.com/cepgen/cepgen/runtime"
)

// State is one matcher's use of one index. Its zero value works.
type State struct {
	epoch  uint32
	tables *tables

	values   []value  // by subject
	literals []uint32 // the epoch in which each was last seen,
	atoms    []uint32 // last marked,
	rules    []uint32 // or last held

	patterns, opaque, subprograms []memo
	enabled                       []enabledList // by subprogram
	nextEnabled                   []int32       // by enabler, or -1

	fired  []int32 // atoms
	held   []int32 // conditions
	text   runtime.Text
	dfa    dfaCache
	recent recentScans
}

type value struct {
	fed, scanned uint32 // epochs
	key          int64
	text         string
}

// Prepare builds the tables and the state, which the first Begin would do otherwise. After it, an
// event allocates only for space to recase more text than any before it.
func (s *State) Prepare(source *Source) {
	t := source.load()
	*s = State{
		epoch:       1,
		tables:      t,
		values:      make([]value, len(t.subjects)),
		literals:    make([]uint32, len(t.markLists)),
		atoms:       make([]uint32, len(t.atoms)),
		rules:       make([]uint32, len(t.rules)),
		patterns:    make([]memo, len(t.patterns)),
		opaque:      make([]memo, t.opaque),
		subprograms: make([]memo, len(t.subprograms)),
		enabled:     make([]enabledList, len(t.subprograms)),
		nextEnabled: make([]int32, len(t.enablers)),
		fired:       make([]int32, 0, len(t.atoms)+1),
		held:        make([]int32, 0, t.conds+1),
		dfa:         newDFACache(t.regexps),
	}
	if len(t.marks)+len(t.patterns) > 0 {
		s.text.ReserveCasing()
		s.recent = newRecentScans(len(t.markLists))
	}
}

// Begin starts an event, in which every subject is null until it is fed.
func (s *State) Begin(source *Source) {
	if s.epoch++; s.epoch <= 1 {
		s.restart(source)
	}
	s.fired, s.held = s.fired[:0], s.held[:0]
	s.text.Reset()
}

// restart prepares a new state, or forgets every stamp once the epochs have wrapped around.
func (s *State) restart(source *Source) {
	if s.tables == nil {
		s.Prepare(source)
	}
	s.epoch = 1
	clear(s.values)
	clear(s.literals)
	clear(s.atoms)
	clear(s.rules)
	clear(s.patterns)
	clear(s.opaque)
	clear(s.subprograms)
	clear(s.enabled)
}

// Int feeds a subject a whole number. No subject may be fed twice in an event.
func (s *State) Int(subject int, n int64) {
	v := &s.values[subject]
	v.fed, v.key = s.epoch, n
	lookups := &s.tables.subjects[subject]
	if lookups.proving != nil {
		s.held = s.held[:len(lookups.proving.appendHolding(s.held, n))]
	}
	if lookups.firing != nil {
		s.fired = s.fired[:len(lookups.firing.appendHolding(s.fired, n))]
	}
}

// Float feeds a subject a float.
func (s *State) Float(subject int, f float64) { s.Int(subject, floatKey(f)) }

// Bool feeds a subject true or false.
func (s *State) Bool(subject int, b bool) { s.Int(subject, int64(count(b))) }

// Address feeds a subject an address.
func (s *State) Address(subject int, a netip.Addr) {
	s.Int(subject, s.tables.subjects[subject].addresses.key(a))
}

// Text feeds a subject a text, which must stay as it is until Judge has returned.
func (s *State) Text(subject int, text string) {
	v, lookups := &s.values[subject], &s.tables.subjects[subject]
	v.fed, v.text = s.epoch, text
	if s.markAtoms(lookups.present); lookups.eager {
		s.scanOrRecall(int32(subject), text)
	}
}

// Texts feeds a subject a list. Its atoms then say that some item shows a literal. It has no patterns.
func (s *State) Texts(subject int, items []string) {
	v, lookups := &s.values[subject], &s.tables.subjects[subject]
	if v.fed, v.scanned = s.epoch, s.epoch; len(items) > 0 {
		s.markAtoms(lookups.present)
	}
	for _, item := range items {
		s.scan(lookups, item)
	}
}

func (s *State) scan(lookups *subject, text string) {
	for _, a := range lookups.automata {
		a.scan(s, text)
	}
	for _, w := range lookups.wholes {
		if len(text) > w.longest*utf8.UTFMax { // too long, however it is recased
			continue
		}
		if found := w.find(s.recase(text, w.casing)); found >= 0 {
			s.markLiteral(w.first + found)
		}
	}
}

func (s *State) recase(text string, c casing) string {
	switch c {
	case lower:
		return s.text.Lower(text)
	case upper:
		return s.text.Upper(text)
	}
	return text
}

func (s *State) markLiteral(literal int32) {
	t := s.tables
	s.literals[literal] = s.epoch
	marks := t.marks[t.markLists[literal]:t.markLists[literal+1]]
	if s.markAtoms(marks); s.recent.keeping {
		s.recent.keep(marks)
	}
}

func (s *State) markAtoms(marks []mark) {
	fired, count := s.fired[:cap(s.fired)], len(s.fired)
	for _, m := range marks {
		atom := int32(m >> 1)
		fired[count] = atom
		count += int(uint32(m) & 1 & runtime.Mask(s.atoms[atom] != s.epoch))
		s.atoms[atom] = s.epoch
	}
	s.fired = s.fired[:count]
}
