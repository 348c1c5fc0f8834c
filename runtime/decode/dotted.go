package decode

import (
	"encoding/binary"
	"slices"
	"strings"
)

// A member "a.b" stands in for the steps a/b, where a path finds nothing else. It stays one node
// under its own name, so no other path sees a difference. The automaton does not list such names: the
// reader runs it over the parts of a key, and the node gets the state that they lead to as well as its
// own. Sets of states are numbered as they are met, after the program's. Until an input has such a key,
// no search looks for one.

// jointStates holds the states that are sets of the program's.
type jointStates struct {
	sets    [][]State
	known   map[string]State
	members []State
	key     []byte
	// hasDotted says that some node has been Dotted.
	hasDotted bool
}

// childOf gives the state of a child.
func (t *Tree) childOf(parent State, tag Tag) State {
	if parent&joint == 0 {
		return t.automaton.Child(parent, tag)
	}
	j := t.joints
	j.members = j.members[:0]
	for _, s := range t.setOf(parent) {
		j.members = append(j.members, t.automaton.Child(s, tag))
	}
	return t.join(0)
}

func (t *Tree) setOf(s State) []State { return t.joints.sets[int(s/Numbered)-t.automaton.States-1] }

// withParts adds what a key's parts lead to, if it has any, to the state of a child of the open node.
func (t *Tree) withParts(own State, key string) State {
	if t.automaton.States == 0 || !strings.Contains(key, ".") {
		return own
	}
	split := t.nodes[t.top].state
	for part := range strings.SplitSeq(key, ".") {
		tag := t.automaton.Tag(bytesOf(part))
		if tag == 0 {
			return own
		}
		split = t.childOf(split, tag)
	}
	if split&Named == 0 {
		return own
	}
	j := t.joints
	j.members, j.hasDotted = j.members[:0], true
	for _, s := range [...]State{own, split} {
		if s&joint == 0 {
			j.members = append(j.members, s)
		} else {
			j.members = append(j.members, t.setOf(s)...)
		}
	}
	return t.join(dotted)
}

// join returns the state that does what all the members do, and has that mark.
func (t *Tree) join(mark State) State {
	j := t.joints
	slices.Sort(j.members)
	set := slices.Compact(j.members)
	if len(set) == 1 && mark == 0 {
		return set[0]
	}
	if set[0] == 0 {
		if set = set[1:]; len(set) == 1 && mark == 0 {
			return set[0]
		}
	}
	j.key = append(j.key[:0], byte(mark))
	some, all := mark|joint, Leaf
	for _, s := range set {
		j.key, some, all = binary.LittleEndian.AppendUint32(j.key, uint32(s)), some|s%Numbered, all&s
	}
	state := j.known[string(j.key)]
	if state == 0 {
		if j.known == nil {
			j.known = map[string]State{}
		}
		j.sets = append(j.sets, slices.Clone(set))
		state = State(t.automaton.States+len(j.sets))*Numbered | some&^(Leaf|FirstOnly) | all
		j.known[string(j.key)] = state
	}
	return state
}

// HasDotted reports whether there is any use in looking for dotted keys.
func (t *Tree) HasDotted() bool { return t.joints.hasDotted }

// Dotted returns the first node, or None, that dotted keys give to a path which has found nothing else.
// The path starts that many levels above n.
func (t *Tree) Dotted(n Node, up int, path []Step) Node {
	if !t.joints.hasDotted {
		return None
	}
	return t.firstDotted(n, up, path)
}

func (t *Tree) firstDotted(n Node, up int, path []Step) (first Node) {
	t.route(n, up, true).reaches(t.Ancestor(n, up), path, func(c Node) bool {
		first = t.Earlier(first, c)
		return false
	})
	return first
}

// SomeDotted reports whether a path finds only nodes with dotted keys, of which one is wanted.
//
//go:noinline
func (t *Tree) SomeDotted(n Node, up int, path []Step, wanted func(Node) bool) bool {
	from := t.Ancestor(n, up)
	return t.joints.hasDotted && len(path) > 1 &&
		!t.route(n, up, false).reaches(from, path, func(Node) bool { return true }) && t.route(n, up, true).reaches(from, path, wanted)
}

// spelledBy returns how many of the first steps a key spells, or 0.
func (t *Tree) spelledBy(key string, path []Step) int {
	for i := range path {
		s := &path[i]
		if s.Tag == Any || s.Axis != ToChild && s.Axis != ToMember {
			return 0
		}
		name := t.names[s.Tag-1]
		rest, ok := strings.CutPrefix(key, name)
		switch {
		case !ok || strings.Contains(name, "."):
			return 0
		case rest == "":
			return i + 1
		case rest[0] != '.' || s.Passes != nil:
			return 0
		}
		key = rest[1:]
	}
	return 0
}
