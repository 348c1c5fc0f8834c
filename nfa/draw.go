package nfa

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/internal/graph"
)

// View says how much of an automaton to draw. The zero value draws it all if it is small, and
// otherwise sums up what it leaves out.
type View struct {
	All     bool     // sum up nothing
	Queries []string // draw only these queries' states
}

// Past these numbers, the rest is summed up.
const (
	mostFamilies = 20
	mostBranches = 6
	mostResults  = 4 // of one state
)

// Draw returns a picture with one panel for each family.
func (a *Automaton) Draw(view View) *graph.Graph {
	var files []string
	for _, file := range a.Program.Files {
		files = append(files, filepath.Base(file))
	}
	g := &graph.Graph{Title: "The automata of " + strings.Join(files, ", ")}
	var left []*Member
	for i, f := range a.Families {
		d := newDrawing(f, view)
		switch {
		case !d.shows(f.trie.owners):
		case d.brief && len(g.Panels) == mostFamilies:
			left = append(left, f.Members...)
		default:
			g.Panels = append(g.Panels, d.draw(i+1))
		}
	}
	if left != nil {
		rest := &graph.Panel{Title: fmt.Sprintf("automata %d to %d", mostFamilies+1, len(a.Families))}
		rest.Add(summary(left))
		g.Panels = append(g.Panels, rest)
	}
	g.Legend = legend(g)
	return g
}

func summary(members []*Member) *graph.Node {
	label := fmt.Sprintf("%d more queries", len(members))
	if len(members) == 1 {
		label = "1 more query"
	}
	return &graph.Node{Label: label, Notes: []string{Names(members)}, Faint: true}
}

func legend(g *graph.Graph) (samples []*graph.Node) {
	explain := func(sample graph.Node, text string, needs func(*graph.Node) bool) {
		if slices.ContainsFunc(g.Panels, func(p *graph.Panel) bool { return slices.ContainsFunc(p.Nodes, needs) }) {
			sample.Notes = []string{text}
			samples = append(samples, &sample)
		}
	}
	explain(graph.Node{Marked: true}, "shared by queries", func(n *graph.Node) bool { return n.Marked })
	explain(graph.Node{Final: true}, "a query matches", func(n *graph.Node) bool { return n.Final })
	explain(graph.Node{Faint: true}, "drawn by --query or --all", func(n *graph.Node) bool { return n.Faint })
	return samples
}

// drawing is one family on its way to a panel. An AND is drawn as a fork, its regions, and a join.
type drawing struct {
	*Family
	panel   *graph.Panel
	brief   bool
	hidden  []bool        // by a member's bit
	folded  []*graph.Node // by a member's bit: the summary that stands for it, if one does
	enters  map[*Place]*graph.Node
	leaves  map[*Place]*graph.Node
	results map[*Member]*graph.Node
	edges   map[[2]*graph.Node]*graph.Edge
}

func newDrawing(f *Family, view View) *drawing {
	d := &drawing{
		Family: f, panel: new(graph.Panel), brief: !view.All && view.Queries == nil, folded: make([]*graph.Node, len(f.Members)),
		enters: map[*Place]*graph.Node{}, leaves: map[*Place]*graph.Node{},
		results: map[*Member]*graph.Node{}, edges: map[[2]*graph.Node]*graph.Edge{},
	}
	for _, m := range f.Members {
		d.hidden = append(d.hidden, view.Queries != nil && !slices.Contains(view.Queries, m.Query.Name))
	}
	return d
}

func (d *drawing) shows(r Range) bool { return slices.Contains(d.hidden[r.Lo:r.Hi], false) }

func (r Range) shared() bool { return r.Hi-r.Lo > 1 }

func (d *drawing) draw(number int) *graph.Panel {
	d.panel.Title = fmt.Sprintf("automaton %d: %s", number, Names(d.Members))
	d.panel.Notes = []string{d.clauses()}
	d.enters[d.Start()] = d.panel.Add(&graph.Node{Label: "start", Marked: d.Start().Owners.shared()})
	d.leaves[d.Start()] = d.enters[d.Start()]
	if d.brief {
		d.fold(&d.trie)
	}
	d.addRegion(d.Root)
	d.linkRegion(d.Root)
	for _, p := range d.Root.Places {
		if d.shows(p.Owners) {
			d.addWatches(p)
			d.addExits(p)
		}
	}
	return d.panel
}

// fold hides the later branches of each fork that has too many.
func (d *drawing) fold(n *node) {
	children := n.children
	if len(children) > mostBranches {
		children = children[:mostBranches-2]
		rest := Range{children[len(children)-1].owners.Hi, n.owners.Hi}
		node := d.panel.Add(summary(d.In(rest)))
		for bit := rest.Lo; bit < rest.Hi; bit++ {
			d.hidden[bit], d.folded[bit] = true, node
		}
	}
	for _, child := range children {
		d.fold(child)
	}
}

// addRegion makes the nodes of a region's places, but for its first.
func (d *drawing) addRegion(region *Region) {
	for _, p := range region.Places[1:] {
		if !d.shows(p.Owners) {
			continue
		}
		add := func(label string) *graph.Node {
			return d.panel.Add(&graph.Node{Label: label, Marked: p.Owners.shared()})
		}
		if p.Step != nil {
			d.enters[p] = add("after " + p.Step.source.Var.Name)
			d.leaves[p] = d.enters[p]
		} else {
			d.enters[p], d.leaves[p] = add("AND"), add("all done")
		}
		if region == d.Root && p.Owners.shared() {
			d.leaves[p].Notes = []string{fmt.Sprint(p.Owners.Hi-p.Owners.Lo, " queries")}
		}
		for _, operand := range p.Regions {
			d.leaves[operand.Places[0]] = d.enters[p]
			d.addRegion(operand)
		}
	}
}

func (d *drawing) linkRegion(region *Region) {
	for _, p := range region.Places {
		if !d.shows(p.Owners) {
			continue
		}
		for _, e := range p.Edges {
			d.addEdge(e)
		}
		for _, operand := range p.Regions {
			d.linkRegion(operand)
			for _, end := range operand.ends {
				d.link(d.leaves[end.place], d.leaves[p], p.Owners, gateWords(end.gate)).Dashed = true
			}
		}
	}
}

func (d *drawing) addEdge(e *Edge) {
	from, to := d.leaves[e.From], e.To.Place
	for to.Region != e.From.Region {
		to = to.Region.Parent
	}
	switch folded := d.folded[to.Owners.Lo]; {
	case !d.shows(to.Owners) && folded == nil:
	case !d.shows(to.Owners):
		if d.edges[[2]*graph.Node{from, folded}] == nil {
			d.link(from, folded, Range{}, stepWords(e.To)+" and others").Dashed = true
		}
	case to.Step == nil: // the steps are drawn after the fork
		d.link(from, d.enters[to], to.Owners, gateWords(e.Gate)).Dashed = true
	default:
		d.link(from, d.enters[to], to.Owners, stepWords(e.To), gateWords(e.Gate))
	}
}

// link draws one arrow for all the ways from one node to another.
func (d *drawing) link(from, to *graph.Node, owners Range, labels ...string) *graph.Edge {
	ends := [2]*graph.Node{from, to}
	labels = slices.DeleteFunc(labels, func(label string) bool { return label == "" })
	e := d.edges[ends]
	switch {
	case e == nil:
		e = d.panel.Connect(from, to, labels...)
		e.Marked, d.edges[ends] = owners.shared(), e
	case len(labels) < len(e.Labels): // this way asks less
		e.Labels = labels
	case len(labels) > 0 && len(labels) == len(e.Labels) && !strings.Contains(e.Labels[len(labels)-1], labels[len(labels)-1]):
		e.Labels[len(labels)-1] += " or " + labels[len(labels)-1]
	}
	return e
}

func (d *drawing) addWatches(p *Place) {
	for _, w := range p.Watches {
		if !d.shows(w.Gap.Owners) {
			continue
		}
		words := []string{"NOT " + filterWords(w.Gap.Var.Event, w.Gap.source.Conds)}
		if w.Gap.Owners != p.Owners {
			words = append(words, "for "+Names(d.In(w.Gap.Owners)))
		}
		for _, waiting := range p.waitingIn(w.Gap) {
			d.leaves[waiting].Warnings = append(d.leaves[waiting].Warnings, words...)
		}
	}
}

// waitingIn returns the places inside p that a gap comes after, or else p itself.
func (p *Place) waitingIn(gap *Gap) (places []*Place) {
	for _, e := range p.AllEdges() {
		e.Gate.gaps(func(g *Gap) {
			if g == gap && !slices.Contains(places, e.From) {
				places = append(places, e.From)
			}
		})
	}
	if places == nil {
		return []*Place{p}
	}
	return places
}

// addExits draws where queries match. A state that does nothing else becomes the match itself.
func (d *drawing) addExits(p *Place) {
	node := d.leaves[p]
	exits := slices.DeleteFunc(slices.Clone(p.Exits), func(x *Exit) bool { return d.hidden[x.Member.Bit] })
	if len(exits) == 1 && !p.Owners.shared() && p.Step != nil && len(p.Edges)+len(p.Watches) == 0 && exits[0].Now.Open() {
		*node = result(exits[0].Member)
		return
	}
	if d.brief && len(exits) > mostResults {
		var rest []*Member
		for _, x := range exits[mostResults-1:] {
			rest = append(rest, x.Member)
		}
		defer func() { d.link(node, d.panel.Add(summary(rest)), Range{}).Dashed = true }()
		exits = exits[:mostResults-1]
	}
	for _, x := range exits {
		for i, gate := range []*Gate{x.Now, x.Clock, x.End} {
			if !gate.Shut() {
				when := strings.TrimSpace([...]string{"at once", "window closes", "END"}[i] + " " + gateWords(gate))
				d.link(node, d.resultOf(x.Member), Range{}, when).Dashed = true
			}
		}
	}
}

func (d *drawing) resultOf(m *Member) *graph.Node {
	if d.results[m] == nil {
		node := result(m)
		d.results[m] = d.panel.Add(&node)
	}
	return d.results[m]
}
