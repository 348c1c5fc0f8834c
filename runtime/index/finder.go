package index

// Finder finds which of many literals a text shows, in one pass. It never changes.
type Finder struct{ automaton *automaton }

// NewFinder takes literals that are sorted, distinct and not empty. There is at least one.
func NewFinder(texts []string) *Finder {
	literals := make([]literal, len(texts))
	for i, text := range texts {
		literals[i] = literal{text: text, casing: exact, place: anywhere}
	}
	return &Finder{newAutomaton(literals, 0, 1)}
}

// Any reports whether accept holds for some literal in text. It is asked about each at most once.
// The caller keeps a stamp for each literal, none of which is epoch yet.
func (f *Finder) Any(text string, stamps []uint32, epoch uint32, accept func(literal int32) bool) bool {
	a, state := f.automaton, f.automaton.root
	for i := range len(text) {
		if next := a.classes[text[i]]; state >= 0 {
			state = a.words[int(state)+headerWords+int(next)]
		} else {
			state = a.step(state, next)
		}
		if state >= 0 {
			continue
		}
		for output := a.output(state); output != 0 && stamps[output-1] != epoch; output = a.shorter[output-1] {
			if stamps[output-1] = epoch; accept(output - 1) {
				return true
			}
		}
	}
	return false
}
