package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
	"github.com/cepgen/cepgen/internal/compiler/tree"
)

// treePattern is a create pattern statement. Outside its braces it describes consecutive events,
// so it has one tree for each path there.
type treePattern struct {
	name    string // with its $
	shape   syntax.Pattern
	trees   []*ir.TreePattern
	treeOf  map[syntax.Pattern]*ir.TreePattern
	across  []syntax.Expr // the terms of where that look beyond one event
	several bool          // a match can span several events
}

// checkTreePattern returns nil after an error.
func (s *streams) checkTreePattern(statement *syntax.TreePattern) *treePattern {
	before := s.report.ErrorCount()
	p := &treePattern{name: statement.Name.Text, shape: statement.Tree, treeOf: map[syntax.Pattern]*ir.TreePattern{}}
	s.addTrees(p, p.shape)
	if s.report.ErrorCount() > before {
		return nil
	}
	for i, t := range p.trees {
		if len(p.trees) > 1 {
			t.Name = fmt.Sprintf("%s_%d", t.Name, i+1)
		}
	}
	for _, term := range syntax.Terms(statement.Where) {
		s.addTerm(p, term)
	}
	if s.report.ErrorCount() > before {
		return nil
	}
	return p
}

func (s *streams) addTrees(p *treePattern, node syntax.Pattern) {
	switch node := node.(type) {
	case *syntax.Select:
		p.treeOf[node] = s.trees().Pattern(p.name[1:], node)
		p.trees = append(p.trees, p.treeOf[node])
	case *syntax.Bind:
		p.treeOf[node] = s.trees().Bare(p.name[1:], node)
		p.trees = append(p.trees, p.treeOf[node])
	case *syntax.Pair:
		s.report.Errorf(node.At(), "match can stand only in the from clause of a stream")
	case *syntax.Group:
		p.several = p.several || node.Op == syntax.Seq
	case *syntax.Repeat:
		p.several = p.several || node.Max != 1
	}
	for _, part := range syntax.Parts(node) {
		s.addTrees(p, part)
	}
}

// mention is a $name in a term, with the function that is applied to it, if any.
type mention struct {
	name     syntax.Name
	function string
}

func mentions(term syntax.Expr) (found []mention) {
	syntax.Inspect(term, func(e syntax.Expr) bool {
		function := ""
		if call, ok := e.(*syntax.Call); ok && len(call.Args) == 1 {
			function, e = strings.ToLower(call.Func.Text), call.Args[0]
		}
		ref, ok := e.(*syntax.Ref)
		if ok {
			found = append(found, mention{syntax.Name{Pos: ref.At(), Text: ref.String()}, function})
		}
		return !ok
	})
	return found
}

// addTerm gives a term to each tree that can decide it alone, or else leaves it to the streams.
func (s *streams) addTerm(p *treePattern, term syntax.Expr) {
	named, known := mentions(term), tree.Names(p.trees...)
	for _, m := range named {
		if !slices.Contains(known, m.name.Text) {
			s.report.Errorf(m.name.Pos, "pattern %s does not bind %s", p.name, m.name.Text).Suggest(m.name.Text, known).Choices("it binds", known)
			return
		}
	}
	local := false
	for _, t := range p.trees {
		if !slices.ContainsFunc(named, func(m mention) bool { return !p.decides(t, m) }) {
			s.trees().Where(t, term)
			local = true
		}
	}
	if !local {
		p.across = append(p.across, term)
	}
}

// decides reports whether one event's tree has all that a mention needs. The previous node of a
// binding that a tree fills only once lies in an earlier event.
func (p *treePattern) decides(t *ir.TreePattern, m mention) bool {
	binding := tree.Find(t, m.name.Text)
	_, aggregate := ir.AggregateNamed(m.function)
	return binding != nil && (tree.Repeats(t, binding) || m.function != "prev" && !(aggregate && p.several))
}

// streamEvent is what an input's documents are to a stream that tries a set of trees on them.
type streamEvent struct {
	*ir.Event
	names    uniqueNames
	captures map[capture]*ir.Field
}

type capture struct {
	tree *ir.TreePattern
	what string
}

// event returns one type for each input and set of trees, so that streams which agree share it.
func (s *streams) event(input *ir.Input, trees []*ir.TreePattern) *streamEvent {
	var names, places []string
	for _, t := range trees {
		names, places = append(names, t.Name), append(places, t.Pos.String())
	}
	slices.Sort(places)
	key := input.Name + "\n" + strings.Join(places, "\n")
	if s.events[key] != nil {
		return s.events[key]
	}
	const namesShown = 3
	name := s.goNames.claim(input.Name + "_" + strings.Join(names[:min(len(names), namesShown)], "_"))
	e := &streamEvent{Event: &ir.Event{Name: name, Pos: input.Pos, Input: input, Query: input.Query}, names: uniqueNames{}, captures: map[capture]*ir.Field{}}
	e.Time = e.add("ts", ir.Type{Kind: ir.Time})
	for _, t := range trees {
		field := e.add(t.Name, ir.Type{Kind: ir.Bool})
		field.Capture, e.captures[capture{t, ""}] = &ir.Capture{Pattern: t}, field
	}
	s.events[key], s.program.Events = e, append(s.program.Events, e.Event)
	return e
}

func (e *streamEvent) add(name string, t ir.Type) *ir.Field {
	field := &ir.Field{Name: e.names.claim(name), Pos: e.Pos, Type: t}
	e.Fields = append(e.Fields, field)
	return field
}

// selected is the condition that t has selected the event at hand.
func (e *streamEvent) selected(t *ir.TreePattern) ir.Expr {
	return &ir.FieldRef{Field: e.captures[capture{t, ""}]}
}

// value returns the field that holds a binding's text, or with a function its tag or an aggregate.
func (e *streamEvent) value(t *ir.TreePattern, b *ir.Binding, function string) *ir.Field {
	key := capture{t, function + "$" + b.Name}
	if e.captures[key] != nil {
		return e.captures[key]
	}
	var value ir.Expr = &ir.BindingRef{Binding: b, Tag: function == "tag", Prev: function == "prev"}
	if aggregate, ok := ir.AggregateNamed(function); ok {
		value = &ir.BindingAggregate{Func: aggregate, Binding: b}
	}
	field := e.add(strings.TrimSuffix(t.Name+"_"+b.Name+"_"+function, "_"), value.Type())
	field.Optional, field.Capture = true, &ir.Capture{Pattern: t, Value: value}
	e.captures[key] = field
	return field
}
