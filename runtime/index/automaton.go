package index

// An automaton finds every literal in one pass over a text (Aho and Corasick, 1975). Its symbols are
// byte classes: one for each byte that some literal has, shared by the two cases of an ASCII letter if
// the text is recased, and one for all other bytes. Two more stand for the start and the end of the
// text, so that prefixes and suffixes are literals like any other.
//
// All states lie in one array of words. Each has a header, then the state to fall back to, and then
// its edges in one of three shapes:
//
//   - dense: the next state for every symbol, with fallbacks already followed. The shallowest states,
//     where a scan spends most of its time, are dense, and so are those with many edges.
//   - chain: one edge, whose symbol is in the header and whose state comes next in the array. Most
//     states are of this shape, so a literal takes 8 bytes for each of its own.
//   - sparse: a few pairs of a symbol and a state.
//
// The header also names the longest literal that ends in the state, and each literal the next shorter
// one that ends with it. A scan leaves such a chain at the first literal that it has seen before, which
// keeps it linear in the length of the text.

import (
	"unicode"
	"unicode/utf8"
	"unsafe"
)

type symbol uint16

const (
	otherByte symbol = iota
	textStart
	textEnd
	firstClass
)

// A header holds a shape, and above it one more than the literal that ends in the state, or 0.
// A shape below sparse is the symbol of a chain.
const (
	sparse    = 300 // plus the number of edges
	dense     = 1<<shapeBits - 1
	shapeBits = 9

	mostLiterals = 1<<(32-shapeBits) - 1
	headerWords  = 2
)

// stateID is a state's place in the array if it is dense and no literal ends in it, and otherwise the
// complement of its place. So the usual step needs no header.
type stateID = int32

func placeOf(state stateID) int32 { return state ^ state>>31 }

type automaton struct {
	classes     [256]symbol
	words       []int32
	root, start stateID // before and after textStart
	casing      casing

	first   int32   // the number in the whole index of its literal 0
	shorter []int32 // for each literal, as in a header
	// reach, if every literal is a prefix or a suffix, is how many bytes at each end can matter.
	reach   int
	sampler *sampler // or nil
}

func (a *automaton) step(state stateID, next symbol) stateID {
	for {
		at := placeOf(state)
		switch shape := symbol(a.words[at] & dense); {
		case shape == next:
			return ^(at + headerWords)
		case shape == dense:
			return a.words[at+headerWords+int32(next)]
		case shape > sparse:
			for edges := a.words[at+headerWords:][:2*(shape-sparse)]; len(edges) > 1; edges = edges[2:] {
				if edges[0] == int32(next) {
					return edges[1]
				}
			}
		}
		state = a.words[at+1]
	}
}

// output returns one more than the longest literal that ends in a state, or 0.
func (a *automaton) output(state stateID) int32 {
	return int32(uint32(a.words[placeOf(state)]) >> shapeBits)
}

// scan marks every literal that the text shows.
func (a *automaton) scan(s *State, text string) {
	if a.canSample(text) {
		a.sample(s, text)
		return
	}
	state := a.start
	if a.reach > 0 && len(text) > 2*a.reach {
		a.runRecased(s, state, text[:a.reach])
		state, text = a.root, text[len(text)-a.reach:]
	}
	a.report(s, a.output(a.step(a.runRecased(s, state, text), textEnd)))
}

// runRecased runs over the bytes that runtime.Text would give. The classes see to ASCII.
func (a *automaton) runRecased(s *State, state stateID, text string) stateID {
	if a.casing == exact {
		return a.run(s, state, text)
	}
	for {
		plain := asciiPrefix(text)
		if state = a.run(s, state, text[:plain]); plain == len(text) {
			return state
		}
		r, size := utf8.DecodeRuneInString(text[plain:])
		if a.casing == lower {
			r = unicode.ToLower(r)
		} else {
			r = unicode.ToUpper(r)
		}
		var bytes [utf8.UTFMax]byte
		state = a.run(s, state, unsafe.String(&bytes[0], utf8.EncodeRune(bytes[:], r)))
		text = text[plain+size:]
	}
}

func asciiPrefix(text string) (length int) {
	for ; length+8 <= len(text); length += 8 {
		t := text[length : length+8]
		word := uint64(t[0]) | uint64(t[1])<<8 | uint64(t[2])<<16 | uint64(t[3])<<24 |
			uint64(t[4])<<32 | uint64(t[5])<<40 | uint64(t[6])<<48 | uint64(t[7])<<56
		if word&0x8080808080808080 != 0 {
			break
		}
	}
	for length < len(text) && text[length] < utf8.RuneSelf {
		length++
	}
	return length
}

func (a *automaton) run(s *State, state stateID, text string) stateID {
	words := a.words
	for i := range len(text) {
		next := a.classes[text[i]]
		switch {
		case state >= 0:
			state = words[int(state)+headerWords+int(next)]
		case symbol(words[^state]&dense) == next:
			state -= headerWords
		default:
			state = a.step(state, next)
		}
		if state < 0 {
			if output := int32(uint32(words[^state]) >> shapeBits); output != 0 {
				a.report(s, output)
			}
		}
	}
	return state
}

func (a *automaton) report(s *State, output int32) {
	for output != 0 && s.literals[a.first+output-1] != s.epoch {
		s.markLiteral(a.first + output - 1)
		output = a.shorter[output-1]
	}
}
