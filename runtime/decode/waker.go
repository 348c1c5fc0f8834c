package decode

import (
	"strings"

	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/index"
)

// A waker runs an Index on a tree. It looks the node at hand and its ancestors up as anchors, and for
// each scope that it finds, walks the nodes that are held under the anchor and looks their tags up as
// probes. So its work follows the nodes that there are, and not the probes. It may wake an entry that
// does not fit, but misses none that does, nor one whose fate an open ancestor has yet to tell.

type waker struct {
	*Index
	tree *Tree
	// fits tests an entry on a node in full. It is needed only if some probe looks up.
	fits func(entry int32, n Node) bool

	scopes map[anchor]*scope
	height int             // the most levels that a probe looks up
	onType map[int][]int32 // by Up: the entries that wait for an ancestor's tag
	all    []int32

	values index.State
	scan   uint64
	seen   []uint64 // by entry: the latest scan that woke it
	woken  []int32
	doubt  bool
	splits int // the dotted keys that are being scanned as their parts
}

func newWaker(t *Tree, x *Index, fits func(entry int32, n Node) bool) *waker {
	w := &waker{
		Index: x, tree: t, fits: fits, scopes: map[anchor]*scope{}, onType: map[int][]int32{},
		all: make([]int32, x.Entries), seen: make([]uint64, x.Entries),
	}
	for i := range w.all {
		w.all[i] = int32(i)
	}
	for _, p := range x.Probes {
		w.addProbe(&probe{Probe: p})
	}
	return w
}

// wake returns the entries that may fit n, in order, until it is called again. If it makes the tree
// await a node, they are not all.
func (w *waker) wake(n Node) []int32 {
	w.woken, w.doubt = append(w.woken[:0], w.Always...), false
	w.visit(n, n, 0)
	for a, up := w.tree.Parent(n), 1; a > root && up <= w.height; a, up = w.tree.Parent(a), up+1 {
		w.visit(n, a, up)
		if w.height == int(unclosed) {
			w.visit(n, a, Unbounded)
		}
	}
	if w.doubt {
		return w.all // the first that reads that text rejects the node
	}
	return sortedOnce(w.woken)
}

// visit runs the probes whose anchor a may be.
func (w *waker) visit(n, a Node, up int) {
	t := w.tree
	if a == t.document && t.tagState == tagUnknown {
		w.try(n, w.onType[up])
	}
	l := t.nodes[a].label
	w.enter(n, a, anchor{int32(up), Any})
	if l.tag != 0 {
		w.enter(n, a, anchor{int32(up), l.tag})
	}
	if l.base != 0 && l.base != l.tag {
		w.enter(n, a, anchor{int32(up), l.base})
	}
}

func (w *waker) enter(n, a Node, key anchor) {
	t, s := w.tree, w.scopes[key]
	if s == nil {
		return
	}
	open := t.nodes[a].end == unclosed
	if open || s.node != a || s.drops != t.drops {
		w.scanScope(s, a, open)
	}
	w.woken, w.doubt = append(w.woken, s.woken...), w.doubt || s.doubt
	if open {
		if w.try(n, s.onContent); !t.isXML {
			w.try(n, s.onAttribute)
		}
	}
}

// try tests entries that no probe can speak for yet. It is likely that the first makes the tree await
// the open node, and then the others need no test.
func (w *waker) try(n Node, entries []int32) {
	for i := 0; i < len(entries) && w.tree.awaited == None; i++ {
		if w.fits(entries[i], n) {
			w.woken = append(w.woken, entries[i])
		}
	}
}

func (w *waker) scanScope(s *scope, a Node, open bool) {
	w.scan++
	s.woken, s.doubt, s.node, s.drops = s.woken[:0], false, None, w.tree.drops
	w.run(s, s.own, a, 0)
	if !open {
		w.scanChildren(s, a, 1)
		s.node = a
		return
	}
	for nodes, c := w.tree.nodes, a+1; int(c) < len(nodes) && nodes[c].attribute; c++ {
		w.scanNode(s, c, nodes[c].label, 1)
	}
}

func (w *waker) scanChildren(s *scope, parent Node, down int) {
	if down > s.reach {
		return
	}
	for nodes, c := w.tree.nodes, parent+1; c < nodes[parent].end; c = nodes[c].end {
		if w.scanNode(s, c, nodes[c].label, down); nodes[c].end > c+1 {
			w.scanChildren(s, c, down+1)
		}
		if nodes[c].state&dotted != 0 {
			w.scanParts(s, c, down)
		}
	}
}

// mostSplits bounds how many dotted keys inside one another are scanned. Each doubles the work.
const mostSplits = 3

// scanParts scans a node again, as the nested members that its dotted key stands for.
func (w *waker) scanParts(s *scope, n Node, down int) {
	if w.splits == mostSplits {
		s.doubt = true
		return
	}
	for part := range strings.SplitSeq(w.tree.Name(n), ".") {
		tag := w.tree.automaton.Tag(bytesOf(part))
		w.scanNode(s, n, label{tag, tag}, down)
		down++
	}
	w.splits++
	w.scanChildren(s, n, down)
	w.splits--
}

func (w *waker) scanNode(s *scope, n Node, l label, down int) {
	if len(s.wild) > 0 {
		w.run(s, s.wild, n, down)
	}
	if probes := s.named[l.tag]; probes != nil {
		w.run(s, probes, n, down)
	}
	if l.base != l.tag {
		w.run(s, s.named[l.base], n, down)
	}
}

// run tries probes on a node that has their tag.
func (w *waker) run(s *scope, probes []*probe, n Node, down int) {
	for _, p := range probes {
		if p.Down != down && p.Down != Unbounded {
			continue
		}
		again := p.scan == w.scan
		p.scan = w.scan
		if again {
			w.add(s, p.Joint...)
		}
		if p.Reads != ReadsNothing {
			w.judge(s, p, n)
		} else if !again {
			w.add(s, p.Entries...)
		}
	}
}

func (w *waker) add(s *scope, entries ...int32) {
	for _, entry := range entries {
		if w.seen[entry] != w.scan {
			w.seen[entry], s.woken = w.scan, append(s.woken, entry)
		}
	}
}

// judge wakes the entries whose conditions hold for a node's value.
func (w *waker) judge(s *scope, p *probe, n Node) {
	t, v := w.tree, &w.tree.nodes[n]
	content := alias(t.text[v.value.start:v.value.end])
	switch isNumber := p.Reads == ReadsNumber || p.Reads == ReadsWhole; {
	case !isNumber && p.Subject == NoSubject:
		return
	case p.Reads == ReadsTag:
		w.values.Begin(w.Conditions)
		w.values.Text(p.Subject, t.Name(n))
	case v.kind < number:
		return
	case p.Reads == ReadsText:
		w.values.Begin(w.Conditions)
		w.values.Text(p.Subject, content)
	default:
		f, ambiguity := t.number(v)
		if p.Reads == ReadsWhole {
			if plain := runtime.Number(content); plain.Valid {
				f, ambiguity = plain, nil
			}
		}
		if s.doubt = s.doubt || ambiguity != nil; !f.Valid || p.Subject == NoSubject {
			return
		}
		w.values.Begin(w.Conditions)
		w.values.Float(p.Subject, f.Value)
	}
	for _, cond := range w.values.Judge(nil) {
		w.add(s, w.Wakes[cond])
	}
}
