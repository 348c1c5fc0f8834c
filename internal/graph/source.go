package graph

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// names gives the nodes identifiers that hold none of their text.
func (g *Graph) names() map[*Node]string {
	names := map[*Node]string{}
	for _, p := range g.Panels {
		for _, n := range p.Nodes {
			names[n] = fmt.Sprint("n", len(names))
		}
	}
	return names
}

// escapeDOT also guards entities, which Graphviz expands in plain strings too.
var escapeDOT = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace

// DOT returns the graph in the language of Graphviz.
func (g *Graph) DOT() []byte {
	var c canvas
	names := g.names()
	c.add(`digraph {
	rankdir=LR
	graph [fontname=monospace fontsize=11 labeljust=l color="#d1d9e0" tooltip="%s"]
	node [fontname=monospace fontsize=11 shape=box style="rounded,filled" fillcolor="#f6f8fa" color="#818b98"]
	edge [fontname=monospace fontsize=11 color="#6e7781"]`, escapeDOT(printable(g.Title)))
	for i, p := range slices.Backward(g.Panels) { // Graphviz stacks them from the bottom
		c.add("\tsubgraph cluster%d {\n\t\tlabel=\"%s\\l\"", i, join(p.lines(), escapeDOT, `\l`))
		for _, n := range p.Nodes {
			c.add("\t\t%s [label=\"%s\"%s%s%s%s]", names[n], join(n.lines(), escapeDOT, `\n`),
				when(n.Final, " peripheries=2"), when(n.Final && !n.Marked, ` fillcolor="#dafbe1" color="#1a7f37"`),
				when(n.Marked, ` fillcolor="#ddf4ff" color="#0969da" penwidth=2`), when(n.Faint, ` style="rounded,dashed"`))
		}
		for _, e := range p.Edges {
			c.add("\t\t%s -> %s [label=\"%s\"%s%s]", names[e.From], names[e.To], join(e.lines(), escapeDOT, `\n`),
				when(e.Marked, ` color="#0969da" penwidth=2`), when(e.Dashed, " style=dashed"))
		}
		c.add("\t}")
	}
	c.add("}")
	return c.Bytes()
}

// escapeMermaid leaves little as it is, since a label may be read as HTML, Markdown, TeX or an icon.
func escapeMermaid(text string) string {
	var b strings.Builder
	for _, r := range text {
		if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ,(", r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}

// mermaidText quotes lines. Mermaid refuses an empty string.
func mermaidText(lines []line) string {
	return `"` + join(lines, escapeMermaid, "<br>") + when(len(lines) == 0, " ") + `"`
}

// Mermaid returns the graph as a Mermaid flowchart.
func (g *Graph) Mermaid() []byte {
	var c canvas
	names := g.names()
	c.add("flowchart LR")
	for i, p := range g.Panels {
		c.add("\tsubgraph p%d[%s]\n\t\tdirection LR", i, mermaidText(wrap("", captionColumns, p.Title)))
		for _, n := range p.Nodes {
			c.mermaidNode(names[n], n)
		}
		for _, e := range p.Edges {
			arrow := "-->"
			if e.Dashed {
				arrow = "-.->"
			} else if e.Marked {
				arrow = "==>"
			}
			c.add("\t\t%s %s%s %s", names[e.From], arrow, when(len(e.lines()) > 0, "|"+mermaidText(e.lines())+"|"), names[e.To])
		}
		c.add("\tend")
	}
	c.add("\tclassDef final fill:#dafbe1,stroke:#1a7f37,color:#1f2328")
	c.add("\tclassDef marked fill:#ddf4ff,stroke:#0969da,stroke-width:2px,color:#1f2328")
	c.add("\tclassDef faint fill:none,stroke-dasharray:4 3")
	return c.Bytes()
}

func (c *canvas) mermaidNode(name string, n *Node) {
	shape, class := "(%s)", when(n.Faint, ":::faint")
	if n.Final {
		shape, class = "[[%s]]", ":::final"
	}
	if n.Marked {
		class = ":::marked"
	}
	c.add("\t\t%s"+shape+"%s", name, mermaidText(n.lines()), class)
}
