package decode

// A large program holds its paths as data, where a small one spells nested loops for each. These
// functions make the same searches in the same order. Inlined, each call would add a closure to compile.

// Step is one step of a path. Passes may be nil.
type Step struct {
	Axis   Axis
	Tag    Tag
	Passes func(*Tree, Node) bool
	Key    string // if set, Passes takes only a node that has a child or attribute with this text
}

// Axis says where a Step looks.
type Axis uint8

const (
	ToChild Axis = iota
	ToDescendant
	ToAttribute
	ToMember // the children, and then the attributes
	ToJSON   // the values in a text
)

// Along returns the first node that a search along a path reaches from n, or None.
//
//go:noinline
func (t *Tree) Along(n Node, path []Step) Node {
	// Most paths only name children, and the first of each leads all the way.
	found, taken := n, 0
	for ; taken < len(path) && found != None && path[taken].Axis == ToChild && path[taken].Passes == nil; taken++ {
		found = t.Child(found, None, path[taken].Tag)
	}
	if found != None && taken < len(path) || found == None && taken > 1 {
		found = t.find(n, path, func(Node) bool { return true })
	}
	if found != None || len(path) == 1 {
		return found
	}
	return t.Dotted(n, 0, path)
}

// SomeText reports whether the text of some node on a path passes a test.
//
//go:noinline
func (t *Tree) SomeText(n Node, path []Step, test func(*Tree, string) bool) bool {
	return t.some(n, path, func(n Node) bool { return t.textPasses(n, test) })
}

// SomeNumber is SomeText for the nodes that are numbers.
//
//go:noinline
func (t *Tree) SomeNumber(n Node, path []Step, test func(*Tree, float64) bool) bool {
	return t.some(n, path, func(n Node) bool { return t.numberPasses(n, test) })
}

// EveryText reports whether a path has nodes, and each has a text that passes a test.
//
//go:noinline
func (t *Tree) EveryText(n Node, path []Step, test func(*Tree, string) bool) bool {
	return !t.some(n, path, func(n Node) bool { return !t.textPasses(n, test) }) && t.Along(n, path) != None
}

// EveryNumber is EveryText for numbers.
//
//go:noinline
func (t *Tree) EveryNumber(n Node, path []Step, test func(*Tree, float64) bool) bool {
	return !t.some(n, path, func(n Node) bool { return !t.numberPasses(n, test) }) && t.Along(n, path) != None
}

func (t *Tree) textPasses(n Node, test func(*Tree, string) bool) bool {
	v := t.Text(n)
	return v.Valid && test(t, v.Value)
}

func (t *Tree) numberPasses(n Node, test func(*Tree, float64) bool) bool {
	v := t.Number(n)
	return v.Valid && test(t, v.Value)
}

func (t *Tree) some(n Node, path []Step, wanted func(Node) bool) bool {
	return t.find(n, path, wanted) != None || t.HasDotted() && t.SomeDotted(n, 0, path, wanted)
}

// next returns the next node that a step leads to from n, whatever its predicates. ToMember gives only the children.
func (t *Tree) next(n, after Node, axis Axis, tag Tag) Node {
	switch axis {
	case ToDescendant:
		return t.Descendant(n, after, tag)
	case ToAttribute:
		return t.Attribute(n, after, tag)
	case ToJSON:
		return t.JSON(n, after, tag)
	}
	return t.Child(n, after, tag)
}

// find returns the first node on a path, which has steps, that is wanted.
func (t *Tree) find(from Node, path []Step, wanted func(Node) bool) Node {
	s := &path[0]
	for axis, n := s.Axis, None; ; {
		if s.Key != "" {
			n = t.Keyed(from, n, s.Tag, s.Key)
		} else if axis == ToChild {
			n = t.Child(from, n, s.Tag)
		} else {
			n = t.next(from, n, axis, s.Tag)
		}
		switch {
		case n == None && axis == ToMember:
			axis = ToAttribute
		case n == None:
			return None
		case s.Passes != nil && !s.Passes(t, n):
		case len(path) > 1:
			if found := t.find(n, path[1:], wanted); found != None {
				return found
			}
		case wanted(n):
			return n
		}
	}
}
