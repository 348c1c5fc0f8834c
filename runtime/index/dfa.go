package index

// A regular expression is run as a DFA that is built as texts call for it, since package regexp takes
// tens of nanoseconds a byte, or far more. Only whether it matches is asked, so a state is just the set
// of instructions that threads have reached, and what kind of rune came last. Runes that no instruction
// tells apart share a class, and a state has a row with an entry for each class and one for the end.
//
// A matcher's states lie in an array of fixed size, which is emptied when it is full. At worst each
// rune makes a new state, at about the cost of a step of the NFA.

import (
	"hash/maphash"
	"math/bits"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
	"unsafe"
)

// Entries of a row that are no state.
const (
	unknown = 0
	matched = -1
	failed  = -2
)

const (
	statesPerInstruction = 4 // that the cache has room for, within the next two limits
	mostWordsPerRegexp   = 128 << 10
	mostCacheWords       = 256 << 10
	fewestStates         = 16 // that fit the cache, however large they are
	wordsPerSlot         = 8
)

// dfaCache holds states of all the expressions of an index. A state is its row, and then its identity:
// the number of its expression, a rune like the last, and its set.
type dfaCache struct {
	words  []int32 // a state is its place here, which is never 0
	slots  []int32 // a hash table of the places of identities
	states int
	starts []int32 // by expression
	seed   maphash.Seed

	identity, reached []int32
	stack             []uint32
}

const identityHeader = 2

func (re *regexpProgram) setWords() int   { return (len(re.Inst) + 31) / 32 }
func (re *regexpProgram) stateWords() int { return len(re.examples) + identityHeader + re.setWords() }

func newDFACache(all []*regexpProgram) dfaCache {
	if len(all) == 0 {
		return dfaCache{}
	}
	size, largest, longest := 0, 0, 0
	for _, re := range all {
		size += min(statesPerInstruction*len(re.Inst)*re.stateWords(), mostWordsPerRegexp)
		largest, longest = max(largest, re.stateWords()), max(longest, re.setWords())
	}
	size = max(min(size, mostCacheWords), fewestStates*largest)
	return dfaCache{
		words: make([]int32, 1, size), slots: make([]int32, 1<<bits.Len(uint(size/wordsPerSlot+2*fewestStates))),
		starts: make([]int32, len(all)), seed: maphash.MakeSeed(),
		identity: make([]int32, identityHeader+longest), reached: make([]int32, longest), stack: make([]uint32, 0, 32*longest),
	}
}

func (c *dfaCache) matches(re *regexpProgram, text string) bool {
	state := c.starts[re.number]
	if state == unknown {
		state = c.intern(re, c.newIdentity(re, noRune))
		c.starts[re.number] = state
	}
	words := c.words[:cap(c.words)]
	for at := 0; ; at++ {
		// While the state stays, no load waits for the one before it.
		for at < len(text) && text[at] < utf8.RuneSelf && words[state+re.ascii[text[at]]] == state {
			at++
		}
		var class int32
		switch {
		case at >= len(text):
			class = re.endClass()
		case text[at] < utf8.RuneSelf:
			class = re.ascii[text[at]]
		default:
			r, size := utf8.DecodeRuneInString(text[at:])
			class, at = re.classOf(r), at+size-1
		}
		next := words[state+class]
		if next <= unknown {
			if next == unknown {
				next = c.extend(re, state, class)
			}
			if next < unknown {
				return next == matched
			}
		}
		state = next
	}
}

// extend computes an entry of a state's row.
func (c *dfaCache) extend(re *regexpProgram, state, class int32) int32 {
	before := c.states
	next := c.step(re, c.words[int(state)+len(re.examples):][:identityHeader+re.setWords()], re.examples[class])
	if c.states >= before { // or else the cache was emptied, and the state is gone
		c.words[state+class] = next
	}
	return next
}

// step follows every thread, and a new one, to an instruction that takes a rune, and offers it r.
func (c *dfaCache) step(re *regexpProgram, from []int32, r rune) int32 {
	last, next := from[1], c.newIdentity(re, re.context(r))
	reached, stack := bitSet(c.reached[:re.setWords()]), c.stack
	clear(reached)
	reach := func(pc uint32) {
		if reached.add(pc) {
			stack = append(stack, pc)
		}
	}
	if last == noRune || !re.anchored {
		reach(uint32(re.Start))
	}
	for i, word := range from[identityHeader:] {
		for rest := uint32(word); rest != 0; rest &= rest - 1 {
			reach(uint32(32*i + bits.TrailingZeros32(rest)))
		}
	}
	alive, context := !re.anchored, syntax.EmptyOpContext(last, r)
	for len(stack) > 0 {
		inst := &re.Inst[stack[len(stack)-1]]
		switch stack = stack[:len(stack)-1]; inst.Op {
		case syntax.InstMatch:
			return matched
		case syntax.InstAlt, syntax.InstAltMatch:
			reach(inst.Out)
			reach(inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			reach(inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^context == 0 {
				reach(inst.Out)
			}
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			if inst.MatchRune(r) {
				bitSet(next[identityHeader:]).add(inst.Out)
				alive = true
			}
		}
	}
	if !alive || r == noRune {
		return failed
	}
	return c.intern(re, next)
}

func (c *dfaCache) newIdentity(re *regexpProgram, last rune) []int32 {
	identity := c.identity[:identityHeader+re.setWords()]
	clear(identity)
	identity[0], identity[1] = re.number, last
	return identity
}

// intern returns the state with an identity, and adds it if it is new.
func (c *dfaCache) intern(re *regexpProgram, identity []int32) int32 {
	hash := maphash.Bytes(c.seed, unsafe.Slice((*byte)(unsafe.Pointer(&identity[0])), 4*len(identity)))
	row, mask := len(re.examples), uint64(len(c.slots)-1)
	at := hash & mask
	for ; c.slots[at] != 0; at = (at + 1) & mask {
		if known := c.words[c.slots[at]:]; known[0] == re.number && slices.Equal(known[:len(identity)], identity) {
			return c.slots[at] - int32(row)
		}
	}
	if len(c.words)+re.stateWords() > cap(c.words) || 2*c.states >= len(c.slots) {
		c.words, c.states, at = c.words[:1], 0, hash&mask
		clear(c.slots)
		clear(c.starts)
	}
	state := len(c.words)
	c.words = append(c.words[:state+row], identity...)
	clear(c.words[state:][:row])
	c.slots[at], c.states = int32(state+row), c.states+1
	return int32(state)
}

type bitSet []int32

// add reports whether n was absent.
func (s bitSet) add(n uint32) bool {
	before := s[n/32]
	s[n/32] |= 1 << (n % 32)
	return s[n/32] != before
}
