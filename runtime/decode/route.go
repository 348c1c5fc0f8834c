package decode

// route is the search for all the nodes on a path, for the uses that are too rare for code of their
// own: dotted keys, and a field's second value.
type route struct {
	*Tree
	joins  bool // a dotted key may stand for several steps
	before Node // if set, the first step takes only nodes that had closed when this one opened
	// near, if set, is a node on the path. A step with a Key tries only its way and the next sibling.
	near Node
}

func (t *Tree) route(n Node, up int, joins bool) route {
	if up == 0 {
		n = None
	}
	return route{Tree: t, joins: joins, before: n}
}

// reaches reports whether some node on a path is wanted.
func (r route) reaches(from Node, path []Step, wanted func(Node) bool) bool {
	if len(path) == 0 {
		return wanted(from)
	}
	s, rest := &path[0], r
	rest.before = None
	takes := func(c Node, steps int) bool {
		passes := path[steps-1].Passes
		return (r.before == None || r.Before(c, r.before)) && (passes == nil || passes(r.Tree, c)) && rest.reaches(c, path[steps:], wanted)
	}
	if way := r.keyedWay(from, s); way != None {
		next := r.nodes[way].end
		return rest.reaches(way, path[1:], wanted) || next < r.limit(from) && r.nodes[next].is(s.Tag) && takes(next, 1)
	}
	for c := r.next(from, None, s.Axis, s.Tag); c != None; c = r.next(from, c, s.Axis, s.Tag) {
		if takes(c, 1) {
			return true
		}
	}
	for c := None; s.Axis == ToMember; {
		if c = r.Attribute(from, c, s.Tag); c == None {
			break
		} else if takes(c, 1) {
			return true
		}
	}
	if !r.joins || len(path) == 1 || from == None {
		return false
	}
	for c, limit := from+1, r.limit(from); c < limit && r.Step(); c = r.nodes[c].end {
		if r.nodes[c].state&dotted != 0 {
			if steps := r.spelledBy(r.Name(c), path); steps > 1 && takes(c, steps) {
				return true
			}
		}
	}
	return false
}

// keyedWay returns the child of from that is or holds near, if a step with a Key has taken it. Otherwise it is None.
func (r route) keyedWay(from Node, s *Step) Node {
	if s.Key == "" {
		return None
	}
	way := r.near
	for way != None && r.Parent(way) != from {
		way = r.Parent(way)
	}
	if way == None || !r.nodes[way].is(s.Tag) {
		return None
	}
	return way
}
