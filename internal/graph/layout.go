package graph

import (
	"cmp"
	"math"
	"slices"
)

// The layout is layered, after Sugiyama. Nodes stand in the even columns. An edge has a vertex in
// each column that it crosses, and the first of them carries its label, so nothing can overlap.

const (
	padX, padY = 10.0, 7.0 // inside a box
	rowGap     = 14.0
	leastGap   = 14.0 // between columns
	loopHeight = 22.0
)

// vertex is a node, or a place that an edge passes.
type vertex struct {
	node  *Node
	loops []*Edge // from the node to itself
	lines []line

	column        int
	before, after []*vertex
	width, height float64 // of the box or label
	reach         float64 // its width, with any loop's label
	above, below  float64 // the room that it needs around y
	order, y      float64
}

// route is the way of an edge from left to right, which is backwards for one that closes a cycle.
type route struct {
	edge      *Edge
	backwards bool
	vertices  []*vertex
}

type column struct {
	vertices []*vertex
	x, width float64
}

type layout struct {
	nodes         []*vertex
	routes        []*route
	columns       []column
	width, height float64
}

func lay(p *Panel) *layout {
	l := new(layout)
	byNode := map[*Node]*vertex{}
	for _, n := range p.Nodes {
		byNode[n] = &vertex{node: n, lines: n.lines()}
		l.nodes = append(l.nodes, byNode[n])
	}
	for _, e := range p.Edges {
		if from := byNode[e.From]; e.From == e.To {
			from.loops = append(from.loops, e)
		} else {
			l.routes = append(l.routes, &route{edge: e, vertices: []*vertex{from, byNode[e.To]}})
		}
	}
	l.rank()
	for _, r := range l.routes {
		r.fill()
	}
	l.formColumns()
	l.untangle()
	l.placeRows()
	l.placeColumns()
	return l
}

// rank turns the routes that close a cycle, and puts each node to the right of all that lead to it.
func (l *layout) rank() {
	leaving := map[*vertex][]*route{}
	for _, r := range l.routes {
		leaving[r.vertices[0]] = append(leaving[r.vertices[0]], r)
	}
	seen, finished := map[*vertex]bool{}, map[*vertex]int{}
	var visit func(*vertex)
	visit = func(v *vertex) {
		if !seen[v] {
			seen[v] = true
			for _, r := range leaving[v] {
				visit(r.vertices[1])
			}
			finished[v] = len(finished)
		}
	}
	for _, v := range l.nodes {
		visit(v)
	}
	for _, r := range l.routes {
		if r.backwards = finished[r.vertices[0]] < finished[r.vertices[1]]; r.backwards {
			slices.Reverse(r.vertices)
		}
	}
	sourcesFirst := func(a, b *route) int { return finished[b.vertices[0]] - finished[a.vertices[0]] }
	for _, r := range slices.SortedFunc(slices.Values(l.routes), sourcesFirst) {
		r.vertices[1].column = max(r.vertices[1].column, r.vertices[0].column+2)
	}
}

// fill gives the route a vertex in each column between its ends.
func (r *route) fill() {
	from, to := r.vertices[0], r.vertices[1]
	r.vertices = []*vertex{from}
	for column := from.column + 1; column < to.column; column++ {
		r.vertices = append(r.vertices, &vertex{column: column})
	}
	r.vertices = append(r.vertices, to)
	r.label().lines = r.edge.lines()
	for i, v := range r.vertices[1:] {
		previous := r.vertices[i]
		previous.after, v.before = append(previous.after, v), append(v.before, previous)
	}
}

// label is the vertex just before the arrow's head, or its tail if it runs backwards.
func (r *route) label() *vertex { return r.vertices[len(r.vertices)-2] }

func (v *vertex) loopLines() (lines []line) {
	for _, e := range v.loops {
		lines = append(lines, e.lines()...)
	}
	return lines
}

func (v *vertex) measure() {
	v.width, v.height = measure(v.lines)
	if v.node == nil {
		v.reach, v.above = v.width, v.height
		return
	}
	v.width, v.height = max(v.width, 3*columnWidth)+2*padX, max(v.height, lineHeight)+2*padY
	v.reach, v.above, v.below = v.width, v.height/2, v.height/2
	if v.loops != nil {
		width, height := measure(v.loopLines())
		v.reach, v.above = max(v.reach, width), v.above+loopHeight+height
	}
}

// formColumns fills the columns depth first, which leaves a tree with no crossings.
func (l *layout) formColumns() {
	seen := map[*vertex]bool{}
	var visit func(*vertex)
	visit = func(v *vertex) {
		if seen[v] {
			return
		}
		seen[v] = true
		for len(l.columns) <= v.column {
			l.columns = append(l.columns, column{})
		}
		c := &l.columns[v.column]
		v.measure()
		v.order = float64(len(c.vertices))
		c.vertices, c.width = append(c.vertices, v), max(c.width, v.reach)
		for _, next := range v.after {
			visit(next)
		}
	}
	for _, v := range l.nodes {
		visit(v)
	}
}

// sweep visits the columns to and fro, ending at the right, and says which neighbours to follow.
func (l *layout) sweep(times int, visit func(column []*vertex, neighbours func(*vertex) []*vertex)) {
	for range times {
		for _, c := range slices.Backward(l.columns) {
			visit(c.vertices, func(v *vertex) []*vertex { return v.after })
		}
		for _, c := range l.columns {
			visit(c.vertices, func(v *vertex) []*vertex { return v.before })
		}
	}
}

// middle is the median of a value among vertices, or own if there are none.
func middle(vertices []*vertex, value func(*vertex) float64, own float64) float64 {
	if len(vertices) == 0 {
		return own
	}
	values := make([]float64, len(vertices))
	for i, v := range vertices {
		values[i] = value(v)
	}
	slices.Sort(values)
	return (values[len(values)/2] + values[(len(values)-1)/2]) / 2
}

// untangle sorts each column by where its neighbours are, to lessen crossings.
func (l *layout) untangle() {
	l.sweep(4, func(column []*vertex, neighbours func(*vertex) []*vertex) {
		var places []int
		var movers []*vertex // those with no neighbours on this side stay where they are
		for i, v := range column {
			if len(neighbours(v)) > 0 {
				v.order = middle(neighbours(v), func(n *vertex) float64 { return n.order }, v.order)
				places, movers = append(places, i), append(movers, v)
			}
		}
		slices.SortStableFunc(movers, func(a, b *vertex) int { return cmp.Compare(a.order, b.order) })
		for i, v := range movers {
			column[places[i]] = v
		}
		for i, v := range column {
			v.order = float64(i)
		}
	})
}

func (l *layout) placeRows() {
	// A label needs less room than the node after it. With as much, their edge can run straight.
	for _, r := range l.routes {
		if label := r.label(); len(label.after[0].before) == 1 {
			next := label.after[0]
			label.above, label.below = max(label.above, next.above), next.below
			next.above = label.above
		}
	}
	l.sweep(8, func(column []*vertex, neighbours func(*vertex) []*vertex) {
		for _, v := range column {
			v.y = middle(neighbours(v), func(n *vertex) float64 { return n.y }, v.y)
		}
		spread(column)
	})
	top := math.Inf(1)
	for _, c := range l.columns {
		top = min(top, c.vertices[0].y-c.vertices[0].above)
	}
	for _, c := range l.columns {
		for _, v := range c.vertices {
			v.y -= top
			l.height = max(l.height, v.y+v.below)
		}
	}
}

// spread moves the vertices of a column as little as it takes to give each its room. Those that
// collide form a block, which stands at the mean of what its members want.
func spread(column []*vertex) {
	type block struct {
		from, to int
		shift    float64
	}
	var blocks []block
	packed := make([]float64, len(column))
	for i, v := range column {
		if i > 0 {
			packed[i] = packed[i-1] + column[i-1].below + rowGap + v.above
		}
		b := block{i, i + 1, v.y - packed[i]}
		for len(blocks) > 0 && blocks[len(blocks)-1].shift > b.shift {
			upper := blocks[len(blocks)-1]
			total := upper.shift*float64(upper.to-upper.from) + b.shift*float64(b.to-b.from)
			b, blocks = block{upper.from, b.to, total / float64(b.to-upper.from)}, blocks[:len(blocks)-1]
		}
		blocks = append(blocks, b)
	}
	for _, b := range blocks {
		for i := b.from; i < b.to; i++ {
			column[i].y = packed[i] + b.shift
		}
	}
}

// placeColumns leaves more room where edges climb far.
func (l *layout) placeColumns() {
	for i := range l.columns {
		c, climb := &l.columns[i], 0.0
		for _, v := range c.vertices {
			for _, previous := range v.before {
				climb = max(climb, math.Abs(v.y-previous.y))
			}
		}
		if i > 0 {
			c.x = l.width + leastGap + min(climb/4, 70)
		}
		l.width = c.x + c.width
	}
}

// span returns the left and right ends of a box or label.
func (l *layout) span(v *vertex) (left, right float64) {
	c := l.columns[v.column]
	if left = c.x + (v.reach-v.width)/2; v.after != nil {
		left += (c.width - v.reach) / 2
	}
	return left, left + v.width
}
