package treeoracle

import (
	"slices"
	"strconv"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/oracle"
	"github.com/cepgen/cepgen/internal/treeoracle/play"
)

// Events returns a play.Line for each event that the top-level nodes of an input give.
// Input is nil for the EVENT declarations. It reads only strings, numbers, and
// times in whole Unix seconds, and every document of a named input must have a time.
func Events(p *ir.Program, input *ir.Input, tops []*Node) []string {
	r := reader{program: p, input: input}
	for _, e := range p.Events {
		if e.Input == input {
			r.events = append(r.events, e)
		}
	}
	for _, top := range tops {
		above := top
		if top.Parent = nil; !top.XML || r.names(top) {
			above = &Node{XML: top.XML}
			above.add(top)
		}
		above.number(0)
		for _, document := range above.Children {
			r.read(document)
		}
	}
	return r.lines
}

type reader struct {
	program *ir.Program
	input   *ir.Input
	events  []*ir.Event
	lines   []string
}

func patterns(e *ir.Event) (all []*ir.TreePattern) {
	if e.From != nil {
		all = e.From.Alternatives()
	}
	for _, f := range e.Fields {
		if f.Capture != nil {
			all = append(all, f.Capture.Pattern)
		}
	}
	return all
}

func isBare(e *ir.Event) bool { return e.From == nil && e.Input == nil }

func startsWithStar(p *ir.TreePattern) bool { return p.Root.Path.Steps[0].Name == "" }

func (r *reader) names(top *Node) bool {
	return slices.ContainsFunc(r.events, func(e *ir.Event) bool {
		selectors := patterns(e)
		if named := slices.DeleteFunc(slices.Clone(selectors), startsWithStar); e.From != nil && len(named) > 0 {
			selectors = named
		}
		return isBare(e) && top.is(e.Name) ||
			slices.ContainsFunc(selectors, func(p *ir.TreePattern) bool { return !p.Bare && top.is(p.Root.Path.Steps[0].Name) })
	})
}

func (r *reader) read(document *Node) {
	if document.HasText && !document.XML || document.Null {
		r.lines = append(r.lines, play.Rejected)
		return
	}
	nodes := append([]*Node{document}, document.descendants()...)
	fits := func(e *ir.Event, n *Node, shapeOnly bool) bool {
		return slices.ContainsFunc(patterns(e), func(p *ir.TreePattern) bool { return match(p, document, n, shapeOnly) != nil })
	}
	selected := map[*ir.Event]bool{}
	for _, n := range nodes {
		for _, e := range r.events {
			if isBare(e) && r.takes(e, document, n) || fits(e, n, false) {
				selected[e] = true
				r.emit(e, document, n)
			}
		}
	}
	for _, e := range r.events {
		if e.Input != nil && !selected[e] {
			shaped := keep(nodes, func(n *Node) bool { return fits(e, n, true) })
			r.emit(e, document, append(shaped, document)[0])
		}
	}
}

// takes reports whether a declaration with no FROM takes n.
func (r *reader) takes(e *ir.Event, document, n *Node) bool {
	if !n.XML {
		return n == document && (n.Name == e.Name || n.Name == "" && len(r.events) == 1)
	}
	for a := n.Parent; a != document.Parent; a = a.Parent {
		if slices.ContainsFunc(r.events, func(other *ir.Event) bool { return isBare(other) && a.is(other.Name) }) {
			return false
		}
	}
	return n.is(e.Name)
}

func (r *reader) emit(e *ir.Event, document, n *Node) {
	var values []oracle.Value
	for _, f := range e.Fields {
		value, ok := r.field(f, document, n)
		if !ok {
			r.lines = append(r.lines, play.Rejected)
			return
		}
		values = append(values, value)
	}
	r.lines = append(r.lines, play.Line(slices.Index(r.program.Events, e), values))
}

func (r *reader) field(f *ir.Field, document, n *Node) (value oracle.Value, ok bool) {
	switch {
	case f.Capture != nil:
		return capture(f, document, n), true
	case r.input != nil:
		return convert(f, r.time(document, n))
	case f.Type.List:
		return list(f, n)
	case f.Path != nil && f.Path.Else != nil:
		return convert(f, either(f, n))
	case f.Path != nil:
		return convert(f, first(n, f.Path))
	}
	return convert(f, first(n, member(f.Name)))
}

// either returns the node that a field with several paths reads, or nil.
func either(f *ir.Field, n *Node) *Node {
	for _, path := range f.Path.Alternatives() {
		if c := first(n, path); c != nil && c.HasText && (c.Text != "" || f.Type.Kind == ir.String) {
			return c
		}
	}
	return nil
}

// list returns the items of a field that has a path.
func list(f *ir.Field, n *Node) (items oracle.Value, ok bool) {
	var texts []string
	for _, path := range f.Path.Alternatives() {
		nodes := slices.SortedFunc(slices.Values(nodesOn(n, path)), byPlace)
		for _, c := range slices.Compact(keep(nodes, func(c *Node) bool { return !c.Null })) {
			if texts = append(texts, c.Text); !c.HasText {
				return nil, false
			}
		}
		if texts != nil {
			break
		}
	}
	return texts, true
}

func member(name string) *ir.Path {
	return &ir.Path{Steps: []*ir.PathStep{{Axis: ir.ChildOrAttribute, Name: name}}}
}

func capture(f *ir.Field, document, n *Node) oracle.Value {
	a := match(f.Capture.Pattern, document, n, false)
	if f.Capture.Value == nil {
		return a != nil
	}
	if a == nil {
		a = match(f.Capture.Pattern, document, n, true)
	}
	if a == nil {
		return nil
	}
	return a.leaf(f.Capture.Value)
}

// time finds the time of n: first among the nodes that have ended with it, and then among the rest
// of its document.
func (r *reader) time(document, n *Node) *Node {
	paths := []*ir.Path{r.input.Time}
	if r.input.Time == nil {
		paths = nil
		for _, name := range []string{"ts", "time", "timestamp"} {
			for _, axis := range []ir.Axis{ir.Child, ir.Attribute} {
				paths = append(paths, &ir.Path{Steps: []*ir.PathStep{{Axis: axis, Name: name}}})
			}
		}
	}
	for _, limit := range []int{n.end, document.end} {
		for a := n; a != nil; a = a.Parent {
			for _, path := range paths {
				if c := first(a, path); c != nil && c.end <= limit && !c.Null && !(c.HasText && c.Text == "") {
					return c
				}
			}
		}
	}
	return nil
}

func convert(f *ir.Field, n *Node) (value oracle.Value, ok bool) {
	switch {
	case n == nil || n.Null || n.HasText && n.Text == "" && f.Type.Kind != ir.String:
		return nil, f.Optional
	case !n.HasText:
		return nil, false
	case f.Type.Kind == ir.String:
		return n.Text, true
	case f.Type.Kind == ir.Float:
		return numberOf(n), numberOf(n) != nil
	}
	whole, err := strconv.ParseInt(n.Text, 10, 64)
	return whole, err == nil
}
