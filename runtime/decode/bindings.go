package decode

import (
	"cmp"
	"math"

	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/scan"
)

// Each binding of a pattern is a stack of nodes. Generated code pushes a child before it tries what
// follows, and pops it if that fails, so after a match the stacks hold exactly the nodes that it
// took.

// Text returns the text of n, which is null for None. It is valid while the candidate is tested.
func (t *Tree) Text(n Node) runtime.Optional[string] {
	t.exhausted(n)
	v := &t.nodes[n]
	return runtime.Optional[string]{Value: alias(t.text[v.value.start:v.value.end]), Valid: v.kind >= number}
}

// Tag returns the tag of n without its prefix, which is null for None.
func (t *Tree) Tag(n Node) runtime.Optional[string] {
	return runtime.Optional[string]{Value: t.Name(n), Valid: n != None}
}

// Number returns the text of n as a number, or null if it spells none.
func (t *Tree) Number(n Node) runtime.Optional[float64] {
	t.exhausted(n)
	f, ambiguity := t.number(&t.nodes[n])
	if t.ambiguity == nil {
		t.ambiguity = ambiguity
	}
	return f
}

func (t *Tree) number(n *node) (f runtime.Optional[float64], ambiguity error) {
	switch content := t.text[n.value.start:n.value.end]; n.kind {
	case number:
		value, err := scan.Float(content)
		f = runtime.Optional[float64]{Value: value, Valid: err == nil}
	case text:
		f.Value, f.Valid, ambiguity = t.values.Number(content)
	}
	return f, ambiguity
}

// Compare compares two nodes: as numbers if both spell one, or else as text.
func (t *Tree) Compare(a, b Node) runtime.Optional[int64] {
	x, y := t.Text(a), t.Text(b)
	if x.Value != y.Value { // equal texts are equal, whatever their decimal mark means
		if m, n := t.Number(a), t.Number(b); m.Valid && n.Valid {
			return runtime.Maybe(runtime.CompareSpelled(m.Value, n.Value, x.Value, y.Value), true)
		}
	}
	return runtime.Maybe(int64(cmp.Compare(x.Value, y.Value)), x.Valid && y.Valid)
}

// CompareInt compares a node with a whole number, exactly.
func (t *Tree) CompareInt(n Node, whole int64) runtime.Optional[int64] {
	if order := runtime.CompareInt(t.Text(n).Value, whole); order.Valid {
		return order
	}
	f := t.Number(n)
	return runtime.Maybe(int64(cmp.Compare(f.Value, float64(whole))), f.Valid)
}

// Keep makes a text last as long as the batch.
func (t *Tree) Keep(s runtime.Optional[string]) runtime.Optional[string] {
	s.Value = alias(t.batch.text.keep(bytesOf(s.Value)))
	return s
}

// KeepText is Keep of the Text of n. Patterns of one shape tend to give the same node, which is
// then copied only once.
func (t *Tree) KeepText(n Node) runtime.Optional[string] {
	if n != t.keptNode {
		t.keepText(n)
	}
	return runtime.Optional[string]{Value: t.kept.Value, Valid: t.kept.Valid}
}

func (t *Tree) keepText(n Node) { t.keptNode, t.kept = n, t.Keep(t.Text(n)) }

// Bind adds n to the nodes of the binding with that index.
func (t *Tree) Bind(binding int, n Node) {
	t.Scratch.Reset()
	t.bound[binding] = append(t.bound[binding], n)
}

// BindAlone makes n the binding's only node, and is true.
func (t *Tree) BindAlone(binding int, n Node) bool {
	nodes := &t.bound[binding]
	*nodes = (*nodes)[:1]
	(*nodes)[0] = n
	return true
}

// Unbind undoes the binding's latest Bind.
func (t *Tree) Unbind(binding int) { t.bound[binding] = t.bound[binding][:len(t.bound[binding])-1] }

// Count returns the number of the binding's nodes.
func (t *Tree) Count(binding int) int64 { return int64(len(t.bound[binding])) }

func (t *Tree) nth(binding, i int) Node {
	if i < 0 || i >= len(t.bound[binding]) {
		return None
	}
	return t.bound[binding][i]
}

// First returns the binding's first node, or None.
func (t *Tree) First(binding int) Node { return t.nth(binding, 0) }

// Latest returns the binding's latest node, or None.
func (t *Tree) Latest(binding int) Node { return t.nth(binding, len(t.bound[binding])-1) }

// Previous returns the node that the binding took before its latest, or None.
func (t *Tree) Previous(binding int) Node { return t.nth(binding, len(t.bound[binding])-2) }

// Summary holds the aggregates over those of a binding's nodes that are numbers.
type Summary struct{ Sum, Avg, Min, Max runtime.Optional[float64] }

// Summarise computes a binding's aggregates.
func (t *Tree) Summarise(binding int) (s Summary) {
	sum, count, low, high := 0.0, 0.0, math.Inf(1), math.Inf(-1)
	for _, n := range t.bound[binding] {
		if f := t.Number(n); f.Valid {
			sum, count, low, high = sum+f.Value, count+1, min(low, f.Value), max(high, f.Value)
		}
	}
	t.steps -= len(t.bound[binding])
	if s.Sum.Set(sum); count > 0 {
		s.Avg.Set(sum / count)
		s.Min.Set(low)
		s.Max.Set(high)
	}
	return s
}

// ShapeOnly reports whether a pattern is being tried without its conditions on values.
func (t *Tree) ShapeOnly() bool { return t.shapeOnly }

// Fit says how well a node fits a pattern.
type Fit uint8

const (
	Unfit    Fit = iota
	Shaped       // but for conditions on values
	Selected     // in full
)

// Improve takes a stretch of children that has the shape of a pattern which is not Selected yet. It
// reports whether that fits better than those before it.
func (f *Fit) Improve(selected bool) bool {
	was, fit := *f, Shaped
	if selected {
		fit = Selected
	}
	*f = fit
	return fit != was
}

// Try matches a pattern that owns the bindings from first up to end, and leaves them set if it fits.
func (t *Tree) Try(n Node, first, end int, matches func(*Tree, Node) bool) Fit {
	if t.Matches(n, first, end, matches) {
		return Selected
	}
	t.shapeOnly = true
	shaped := matches(t, n)
	t.shapeOnly = false
	if shaped {
		return Shaped
	}
	return Unfit
}

// Matches is Try for a pattern whose shape is of no interest.
func (t *Tree) Matches(n Node, first, end int, matches func(*Tree, Node) bool) bool {
	for binding := first; binding < end; binding++ {
		t.bound[binding] = t.bound[binding][:0]
	}
	return matches(t, n)
}
