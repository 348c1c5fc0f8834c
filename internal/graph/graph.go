// Package graph draws small directed graphs: as SVG, which it lays out itself, or as the source
// text of Graphviz or Mermaid. Every string in a graph is plain text.
package graph

// Graph is a picture: panels, one below another.
type Graph struct {
	Title  string
	Panels []*Panel
	Legend []*Node // samples that explain the nodes' looks, in SVG
}

// Panel is a graph of its own, which flows from left to right. No edge leaves it.
type Panel struct {
	Title string
	Notes []string
	Nodes []*Node
	Edges []*Edge
}

// Node is a box with text.
type Node struct {
	Label    string
	Notes    []string
	Warnings []string

	Marked bool // it stands out
	Final  bool // it has a double border
	Faint  bool // it stands for something that is not drawn
}

// Edge is an arrow, with any number of lines of text.
type Edge struct {
	From, To *Node
	Labels   []string
	Marked   bool
	Dashed   bool
}

// Add puts a node into the panel, and returns it.
func (p *Panel) Add(n *Node) *Node {
	p.Nodes = append(p.Nodes, n)
	return n
}

// Connect puts an edge into the panel, and returns it.
func (p *Panel) Connect(from, to *Node, labels ...string) *Edge {
	e := &Edge{From: from, To: to, Labels: labels}
	p.Edges = append(p.Edges, e)
	return e
}
