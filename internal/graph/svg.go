package graph

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

const (
	margin   = 20.0
	panelGap = 22.0
	headSize = 8.0 // of an arrow
)

// The picture has a background of its own, since a page's theme need not be the system's.
const style = `<style>
text{font:12px ui-monospace,Menlo,"DejaVu Sans Mono",monospace;white-space:pre;fill:#1f2328}
.strong{font-weight:700}.soft{fill:#59636e}.warning{fill:#cf222e}
.paper{fill:#fff;stroke:#d1d9e0}.rule{stroke:#d1d9e0}
.node rect{fill:#f6f8fa;stroke:#818b98}.node.final rect{fill:#dafbe1;stroke:#1a7f37}
.node.marked rect{fill:#ddf4ff;stroke:#0969da;stroke-width:2}.node.faint rect{fill:none;stroke-dasharray:4 3}
.node.marked.final rect+rect{stroke:#1a7f37;stroke-width:1}
.edge{color:#6e7781}.edge.marked{color:#0969da}
.edge path{fill:none;stroke:currentColor;stroke-width:1.2}.edge polygon{fill:currentColor}
.edge.marked path{stroke-width:2.4}.edge.dashed path{stroke-dasharray:5 4}
@media(prefers-color-scheme:dark){
text{fill:#f0f6fc}.soft{fill:#a5adb7}.warning{fill:#ff8f88}
.paper{fill:#0d1117;stroke:#3d444d}.rule{stroke:#3d444d}
.node rect{fill:#151b23}.node.final rect{fill:#12301c;stroke:#3fb950}.node.marked rect{fill:#122a4a;stroke:#4493f8}
.node.marked.final rect+rect{stroke:#3fb950}.edge{color:#9198a1}.edge.marked{color:#4493f8}}
</style>`

type canvas struct{ bytes.Buffer }

func (c *canvas) add(format string, args ...any) { fmt.Fprintf(c, format+"\n", args...) }

// SVG lays the graph out and draws it.
func (g *Graph) SVG() []byte {
	var body canvas
	var rules []float64
	width, y := 0.0, margin
	for _, p := range g.Panels {
		caption, l := p.lines(), lay(p)
		captionWidth, captionHeight := measure(caption)
		body.text(margin, y, "start", caption)
		y += captionHeight + rowGap
		body.panel(l, y)
		y += l.height + panelGap
		rules = append(rules, y)
		width, y = max(width, l.width, captionWidth), y+panelGap
	}
	if len(g.Legend) > 0 {
		legendWidth, legendHeight := body.legend(g.Legend, y-panelGap/2)
		width, y = max(width, legendWidth), y+legendHeight
	} else if len(rules) > 0 {
		y, rules = y-panelGap, rules[:len(rules)-1]
	}
	width += 2 * margin

	var c canvas
	c.add(`<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f" role="img">`, width, y)
	c.add("<title>%s</title>\n%s", html.EscapeString(printable(g.Title)), style)
	c.add(`<rect class="paper" x=".5" y=".5" width="%.0f" height="%.0f" rx="8"/>`, width-1, y-1)
	for _, at := range rules {
		c.add(`<path class="rule" d="M1 %.0f.5H%.0f"/>`, at, width-1)
	}
	c.add("%s</svg>", body.Bytes())
	return c.Bytes()
}

func (c *canvas) text(x, top float64, anchor string, lines []line) {
	for i, l := range lines {
		c.add(`<text x="%.1f" y="%.1f" text-anchor="%s" class="%s">%s</text>`,
			x, top+float64(i)*lineHeight+12, anchor, l.class, html.EscapeString(l.text))
	}
}

// mostTooltip is about what a screen can show, in bytes.
const mostTooltip = 4000

func tooltip(texts []string) string {
	text := strings.Join(texts, "; ")
	if len(text) <= mostTooltip {
		return text
	}
	return strings.ToValidUTF8(text[:mostTooltip], "") + "…"
}

// open starts a group, whose tooltip has the text that may have been cut off.
func (c *canvas) open(class string, texts []string) {
	c.add(`<g class="%s">`, class)
	if whole := printable(tooltip(texts)); whole != "" {
		c.add("<title>%s</title>", html.EscapeString(whole))
	}
}

func when(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}

func (c *canvas) openEdge(e *Edge, texts []string) {
	c.open("edge"+when(e.Marked, " marked")+when(e.Dashed, " dashed"), texts)
}

func (c *canvas) panel(l *layout, top float64) {
	c.add(`<g transform="translate(%.0f %.0f)">`, margin, top)
	for _, r := range l.routes {
		c.route(l, r)
	}
	for _, v := range l.nodes {
		left, _ := l.span(v)
		c.loop(v, left+v.width/2)
		c.box(v, left)
	}
	c.add("</g>")
}

func (c *canvas) legend(samples []*Node, top float64) (width, height float64) {
	for _, n := range samples {
		v := &vertex{node: n, lines: n.lines()}
		v.measure()
		v.y = top + v.height/2
		c.box(v, margin+width)
		width, height = width+v.width+leastGap, max(height, v.height)
	}
	return width - leastGap, height
}

func (c *canvas) box(v *vertex, left float64) {
	n, top := v.node, v.y-v.height/2
	c.open("node"+when(n.Marked, " marked")+when(n.Final, " final")+when(n.Faint, " faint"), slices.Concat([]string{n.Label}, n.Notes, n.Warnings))
	frame := func(inset float64) {
		c.add(`<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" rx="%.0f"/>`, left+inset, top+inset, v.width-2*inset, v.height-2*inset, 9-inset)
	}
	if frame(0); n.Final {
		frame(3)
	}
	c.text(left+v.width/2, top+padY, "middle", v.lines)
	c.add("</g>")
}

// loop draws all the edges from a node to itself as one arc above it.
func (c *canvas) loop(v *vertex, x float64) {
	if v.loops == nil {
		return
	}
	var texts []string
	for _, e := range v.loops {
		texts = append(texts, e.Labels...)
	}
	c.openEdge(v.loops[0], texts)
	y, lines := v.y-v.height/2, v.loopLines()
	c.add(`<path d="M%.1f %.1fv-8a11 11 0 0 1 22 0v1"/>`, x-11, y)
	c.add(`<polygon points="%.1f,%.1f %.1f,%.1f %.1f,%.1[4]f"/>`, x+11, y-1, x+7, y-1-headSize, x+15)
	_, height := measure(lines)
	c.text(x, y-loopHeight-height, "middle", lines)
	c.add("</g>")
}

// route runs level through each column, and climbs only between them.
func (c *canvas) route(l *layout, r *route) {
	first, last := r.vertices[0], r.vertices[len(r.vertices)-1]
	level := func(v *vertex) float64 {
		switch { // a backward edge keeps apart from those that run forwards
		case r.backwards && v == first:
			return v.y + math.Copysign(9, r.vertices[1].y-v.y)
		case r.backwards && v == last:
			return v.y + math.Copysign(9, r.label().y-v.y)
		}
		return v.y
	}
	_, from := l.span(first)
	to, _ := l.span(last)
	tip, y, back := to-1, level(last), -headSize
	if r.backwards {
		tip, y, back = from+1, level(first), headSize
		from += headSize
	} else {
		to -= headSize
	}
	var path strings.Builder
	fmt.Fprintf(&path, "M%.1f %.1f", from, level(first))
	for i, v := range r.vertices[1:] {
		previous, behind := r.vertices[i], l.columns[v.column-1]
		left, right := max(behind.x+behind.width, from), min(l.columns[v.column].x, to)
		if y0, y1 := level(previous), level(v); y0 != y1 {
			fmt.Fprintf(&path, "H%.1fC%.1f %.1f %.1[2]f %.1[4]f %.1f %.1[4]f", left, (left+right)/2, y0, y1, right)
		}
	}
	c.openEdge(r.edge, r.edge.Labels)
	c.add(`<path d="%sH%.1f"/>`, path.String(), to)
	c.add(`<polygon points="%.1f,%.1f %.1f,%.1f %.1[3]f,%.1[5]f"/>`, tip, y, tip+back, y-4, y+4)
	label := r.label()
	left, _ := l.span(label)
	c.text(left+label.width/2, label.y-label.height-3, "middle", label.lines)
	c.add("</g>")
}
