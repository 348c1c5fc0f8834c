package runtime

// Package regexp allocates whenever it is asked for a group. So its compiled program is run here, as
// Pike's machine: all threads advance together, a rune at a time and in order of priority, and no two
// stand at one instruction. The time is thus linear in the text. A thread holds the one span that is
// wanted.

import (
	"regexp/syntax"
	"unicode/utf8"
)

// Extractor finds the first group of a regular expression, or its whole match if it has none.
type Extractor struct {
	*syntax.Prog
	grouped, anchored bool
	opens             [256]bool // a match may start at such a byte
	machine           Workspace[pikeMachine]
}

// textSpan is a part of a text. Its end is negative if there is none.
type textSpan struct{ start, end int }

var noSpan = textSpan{-1, -1}

type pikeThread struct {
	inst *syntax.Inst
	textSpan
}

type pikeMachine struct {
	now, next []pikeThread
	reached   []uint64 // by instruction, the latest round in which a thread stood there
	round     uint64

	// Generated code asks whether there is a result, and then for the result.
	text   []byte
	result textSpan
}

// MustExtractor reads an expression as regexp.MustCompile does.
func MustExtractor(source string) *Extractor {
	re, err := syntax.Parse(source, syntax.Perl)
	x := &Extractor{machine: NewWorkspace[pikeMachine]()}
	if err == nil {
		x.grouped = re.MaxCap() > 0
		x.Prog, err = syntax.Compile(re.Simplify())
	}
	if err != nil {
		panic("runtime: an unchecked regular expression: " + err.Error())
	}
	x.anchored = x.StartCond()&syntax.EmptyBeginText != 0
	x.noteOpenings()
	return x
}

func (x *Extractor) noteOpenings() {
	const everyAssertion = ^syntax.EmptyOp(0)
	m := pikeMachine{reached: make([]uint64, len(x.Inst)), round: 1}
	for _, t := range x.follow(&m, nil, uint32(x.Start), noSpan, 0, everyAssertion) {
		for b := range x.opens {
			x.opens[b] = x.opens[b] || b >= utf8.RuneSelf || t.inst.Op == syntax.InstMatch || t.inst.MatchRune(rune(b))
		}
	}
}

// Extract returns a part of text. It is null if there is no match, or the group takes no part in it.
func (x *Extractor) Extract(spaces *Workspaces, text string) Optional[string] {
	m := x.machine.In(spaces)
	if m.reached == nil || string(m.text) != text {
		if m.reached == nil {
			m.reached = make([]uint64, len(x.Inst))
		}
		m.text, m.result = append(m.text[:0], text...), x.run(m, text)
	}
	if m.result.end < 0 {
		return Optional[string]{}
	}
	return Optional[string]{text[m.result.start:m.result.end], true}
}

func (x *Extractor) run(m *pikeMachine, text string) textSpan {
	result, matched, before := noSpan, false, rune(-1)
	m.now = m.now[:0]
	for at := 0; ; {
		if len(m.now) == 0 {
			if matched || x.anchored && at > 0 {
				return result
			}
			for ; at < len(text) && !x.opens[text[at]]; at++ {
				before = rune(text[at])
			}
			m.round++
		}
		r, size := runeAt(text, at)
		if !matched {
			m.now = x.follow(m, m.now, uint32(x.Start), textSpan{at, -1}, at, syntax.EmptyOpContext(before, r))
		}
		after, _ := runeAt(text, at+size)
		context := syntax.EmptyOpContext(r, after)
		m.round, m.next = m.round+1, m.next[:0]
		for _, t := range m.now {
			if t.inst.Op == syntax.InstMatch {
				if result, matched = t.textSpan, true; !x.grouped {
					result.end = at
				}
				break // the threads that are left have less priority
			}
			if size > 0 && t.inst.MatchRune(r) {
				m.next = x.follow(m, m.next, t.inst.Out, t.textSpan, at+size, context)
			}
		}
		if size == 0 {
			return result
		}
		m.now, m.next, before, at = m.next, m.now, r, at+size
	}
}

// runeAt returns -1 and 0 at the end.
func runeAt(text string, at int) (r rune, size int) {
	if at == len(text) {
		return -1, 0
	}
	return utf8.DecodeRuneInString(text[at:])
}

// follow adds a thread for each instruction that pc leads to, and that takes a rune or matches.
func (x *Extractor) follow(m *pikeMachine, threads []pikeThread, pc uint32, span textSpan, at int, context syntax.EmptyOp) []pikeThread {
	for m.reached[pc] != m.round {
		m.reached[pc] = m.round
		inst := &x.Inst[pc]
		switch pc = inst.Out; inst.Op {
		case syntax.InstFail:
			return threads
		case syntax.InstNop:
		case syntax.InstAlt, syntax.InstAltMatch:
			threads, pc = x.follow(m, threads, inst.Out, span, at, context), inst.Arg
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^context != 0 {
				return threads
			}
		case syntax.InstCapture:
			const groupStart, groupEnd = 2, 3
			switch inst.Arg {
			case groupStart:
				span.start = at
			case groupEnd:
				span.end = at
			}
		default:
			return append(threads, pikeThread{inst, span})
		}
	}
	return threads
}
