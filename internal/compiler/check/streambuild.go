package check

import (
	"slices"
	"strings"
	"time"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/lint"
	"github.com/cepgen/cepgen/internal/compiler/place"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
	"github.com/cepgen/cepgen/internal/compiler/typing"
	"github.com/cepgen/cepgen/internal/compiler/words"
)

// stream is a create stream statement while it is being lowered to a query.
type stream struct {
	*query
	all    *streams
	slots  []*slot
	pairs  []pair // of from, each once
	having []ir.Expr
}

// pair is $stream match $pattern.
type pair struct {
	stream  string // with its $
	input   *ir.Input
	pattern *treePattern
}

// slot is one tree of a pair. It is what a variable is to a query.
type slot struct {
	pair
	tree  *ir.TreePattern
	event *streamEvent
	v     *ir.Var // nil in until
	key   []ir.Expr
}

// streamClauses is the clauses of a stream, merged.
type streamClauses struct {
	syntax.StreamClause
	until syntax.Pattern
}

// build checks a stream once, either in its turn or when another first reads it.
func (s *streams) build(src *source) *stream {
	if src.built == nil {
		src.built = &stream{query: s.newQuery(syntax.Name{Pos: src.name.Pos, Text: src.name.Text[1:]}, src.file.Source(src.span)), all: s}
		src.built.Hidden = true
		s.building = append(s.building, src.name.Text)
		defined := src.built.definedWords(func() { src.built.check(src.statement) })
		src.built.Words = append(words.Of(src.file, src.span, src.built.Vars), defined...)
		s.building = s.building[:len(s.building)-1]
	}
	return src.built
}

func (s *stream) check(statement *syntax.Stream) {
	before := s.report.ErrorCount()
	clauses := s.gather(statement.Clauses)
	element := statement.Builds.AnyOrder
	if element == nil {
		element, s.Selection, s.Context = statement.Builds.InOrder, ir.MatchStrict, ir.Longest
	}
	s.setModes(clauses.Match, clauses.Context)
	if fromKnown := s.addPairs(statement.From, false); !s.addUntil(clauses.until) || !fromKnown {
		return
	}
	s.makeEvents()
	if s.Pattern = s.lowerFrom(statement); s.Pattern == nil {
		return
	}
	s.placer = place.New(s.Pattern, s.report)
	s.setJoin(clauses.Join)
	s.setUntil(clauses.until)
	s.setConditions(clauses)
	s.Constructor = s.newConstructor().element(element)
	if s.report.ErrorCount() == before {
		lint.Query(s.Query, lint.Options{Unbounded: s.unbounded, Stream: true}, s.report)
	}
}

func (s *stream) gather(written []*syntax.StreamClause) (all streamClauses) {
	seen := map[string]bool{}
	for _, c := range written {
		if c.Within == nil && s.repeatsClause(c.Span, seen) {
			continue
		}
		all.Join = append(all.Join, c.Join...)
		keep(&all.Where, c.Where)
		keep(&all.Having, c.Having)
		keep(&all.Match, c.Match)
		keep(&all.Context, c.Context)
		for _, w := range c.Within {
			switch {
			case w.Until != nil && all.until != nil:
				s.report.Errorf(w.At(), "until is given twice")
			case w.Until != nil:
				all.until = w.Until
			case w.Count != nil:
				s.setWindow(w.At(), &syntax.Window{Size: w.Count, Events: true})
			default:
				s.setWindow(w.At(), &syntax.Window{Size: inSeconds(w.Time), Forever: w.Forever})
			}
		}
	}
	return all
}

// inSeconds reads a number as a duration, and leaves anything else as it is.
func inSeconds(size *syntax.Literal) *syntax.Literal {
	if size == nil || size.Value.T.Kind != ir.Int && size.Value.T.Kind != ir.Float {
		return size
	}
	seconds := min(max(size.Value.Float+float64(size.Value.Int), 0), 2*longestWindow.Seconds())
	d := time.Duration(seconds)*time.Second + time.Duration((seconds-float64(int64(seconds)))*1e9+0.5)
	return &syntax.Literal{Pos: size.Pos, Value: &ir.Const{T: ir.Type{Kind: ir.Duration}, Int: int64(d)}}
}

// addPairs makes the slots of the pairs in p, and reports whether all of them are known.
func (s *stream) addPairs(p syntax.Pattern, until bool) bool {
	switch p := p.(type) {
	case *syntax.Pair:
		found := pair{p.Stream.Text, s.all.input(p.Stream), find(s.all, "pattern", s.all.patterns, p.Pattern)}
		if found.input == nil || found.pattern == nil {
			return false
		}
		s.addSlots(found, until)
		return true
	case *syntax.Bind, *syntax.Select:
		s.report.Errorf(p.At(), "expected $stream match $pattern")
		return false
	}
	known := true
	for _, part := range syntax.Parts(p) {
		known = s.addPairs(part, until) && known
	}
	return known
}

func (s *stream) addSlots(p pair, until bool) {
	if !until {
		if slices.Contains(s.pairs, p) {
			return
		}
		s.pairs = append(s.pairs, p)
	}
	for _, t := range p.pattern.trees {
		added := &slot{pair: p, tree: t}
		if !until {
			added.v = &ir.Var{}
		}
		s.slots = append(s.slots, added)
	}
}

func (s *stream) addUntil(until syntax.Pattern) bool {
	if until == nil {
		return true
	}
	written, single := until.(*syntax.Pair)
	if !single {
		s.report.Errorf(until.At(), "until takes one $stream match $pattern")
	}
	if !single || !s.addPairs(until, true) {
		return false
	}
	if p := s.all.patterns[written.Pattern.Text]; p.several || p.across != nil {
		s.report.Errorf(written.Pattern.Pos, "until needs a pattern of one event, but %s spans several", p.name).Hintf("build a stream from it, and use that")
		return false
	}
	return true
}

// makeEvents gives the slots of each input one event type, so that a document is one event.
func (s *stream) makeEvents() {
	trees := map[*ir.Input][]*ir.TreePattern{}
	for _, slot := range s.slots {
		if !slices.Contains(trees[slot.input], slot.tree) {
			trees[slot.input] = append(trees[slot.input], slot.tree)
		}
	}
	events, names := map[*ir.Input]*streamEvent{}, uniqueNames{}
	for _, slot := range s.slots {
		if events[slot.input] == nil {
			events[slot.input] = s.all.event(slot.input, trees[slot.input])
		}
		if slot.event = events[slot.input]; slot.v != nil {
			*slot.v = ir.Var{Name: names.claim(slot.tree.Name), Event: slot.event.Event}
			s.Vars = append(s.Vars, slot.v)
		}
	}
}

func (s *stream) lowerFrom(statement *syntax.Stream) ir.Pattern {
	lowered := s.lowerRegular(statement.From, s.lowerPair)
	list, ok := statement.From.(*syntax.Group)
	if lowered == nil || statement.Builds.AnyOrder == nil || !ok || list.Op != syntax.Seq {
		return lowered
	}
	parts := make([]ir.Pattern, len(list.Parts))
	for i, part := range list.Parts {
		parts[i] = s.lowerRegular(part, s.lowerPair)
	}
	return s.conjunction(list.Pos, parts)
}

// lowerRegular returns nil after an error.
func (s *stream) lowerRegular(p syntax.Pattern, leaf func(syntax.Pattern) ir.Pattern) ir.Pattern {
	var parts []ir.Pattern
	for _, part := range syntax.Parts(p) {
		parts = append(parts, s.lowerRegular(part, leaf))
	}
	if slices.Contains(parts, nil) {
		return nil
	}
	switch p := p.(type) {
	case *syntax.Repeat:
		return s.repeat(p, parts[0])
	case *syntax.Group:
		if p.Op == syntax.Or {
			return alternatives(parts)
		}
		return sequence(parts)
	}
	return leaf(p)
}

func (s *stream) lowerPair(p syntax.Pattern) ir.Pattern {
	written := p.(*syntax.Pair)
	pattern := s.all.patterns[written.Pattern.Text]
	return s.lowerRegular(pattern.shape, func(node syntax.Pattern) ir.Pattern {
		t := pattern.treeOf[node]
		slot := s.slots[slices.IndexFunc(s.slots, func(slot *slot) bool { return slot.stream == written.Stream.Text && slot.tree == t })]
		return &ir.Step{Pos: written.At(), Var: slot.v, Conds: typing.Conds(written.Pattern.Pos, slot.event.selected(t))}
	})
}

func (s *stream) setConditions(clauses streamClauses) {
	for _, p := range s.pairs {
		own := slices.DeleteFunc(s.stepSlots(), func(slot *slot) bool { return slot.pair != p })
		for _, term := range p.pattern.across {
			s.addTerm(term, own)
		}
	}
	for _, term := range syntax.Terms(s.expand(clauses.Where, constantScope{checker: s.checker})) {
		s.addTerm(term, s.stepSlots())
	}
	if clauses.Having != nil {
		s.having = append(s.having, s.in(&streamScope{stream: s, slots: s.stepSlots()}).Condition(clauses.Having))
	}
	if !slices.Contains(s.having, nil) {
		s.setHaving(typing.And(s.having...))
	}
}

// addTerm places a term on a step, unless it has only aggregates and so judges the whole match.
func (s *stream) addTerm(term syntax.Expr, slots []*slot) {
	perEvent := slices.ContainsFunc(mentions(term), func(m mention) bool {
		_, aggregate := ir.AggregateNamed(m.function)
		return !aggregate && strings.HasPrefix(m.name.Text, "$")
	})
	scope := &streamScope{stream: s, slots: slots, perEvent: perEvent}
	switch checked := s.in(scope).Condition(term); {
	case checked == nil:
	case perEvent:
		s.placer.Where(place.Term{Pos: term.At(), Expr: checked, Uses: scope.uses})
	default:
		s.having = append(s.having, checked)
	}
}

func (s *stream) stepSlots() []*slot {
	return slices.DeleteFunc(slices.Clone(s.slots), func(slot *slot) bool { return slot.v == nil })
}
