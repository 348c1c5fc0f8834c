package decode

// A field that is not a list takes the first of its values, and a batch notes that it had more. A flat
// record knows as it fills a cell. In a tree a second value needs a second search, which is made only
// if the census has met the first one's tag twice. A template knows for all its documents if none is.

// Several says that a field of an entry found more than one value.
type Several struct {
	Event, Field string
	Type         string // of the field, as it is declared
	entry        int
}

// noteSeveral is for a field of the event that is being built.
func (b *Builder) noteSeveral(field, fieldType string) {
	b.several = append(b.several, Several{Field: field, Type: fieldType})
}

// endSeveral hands the notes to the batch, unless the event is at fault.
func (b *Builder) endSeveral(event string) {
	for i := 0; i < len(b.several) && b.fault == nil; i++ {
		b.several[i].Event, b.several[i].entry = event, len(b.batch.Entries)
		b.batch.Several = append(b.batch.Several, b.several[i])
	}
	b.several = b.several[:0]
}

// takeBack drops the entries from that one on.
func (b *Batch) takeBack(entries int) {
	b.Entries = b.Entries[:entries]
	for len(b.Several) > 0 && b.Several[len(b.Several)-1].entry >= entries {
		b.Several = b.Several[:len(b.Several)-1]
	}
}

// Sole is Value for the node that a field's path has found first from the candidate n.
func (t *Tree) Sole(n, found Node, path []Step) *Value {
	several := found != None && (!t.distinct || t.grafted > 0 || path[len(path)-1].Tag == Any) && t.hasAnother(n, found, path)
	v := t.Value(found)
	v.several = several
	return v
}

// MemberValue is Sole of the Member of n with that tag.
func (t *Tree) MemberValue(n Node, tag Tag) *Value {
	found := t.Member(n, tag)
	if t.distinct || found == None {
		return t.Value(found)
	}
	return t.Sole(n, found, []Step{{Axis: ToMember, Tag: tag}})
}

func (t *Tree) hasAnother(n, found Node, path []Step) bool {
	if t.counted != n {
		t.takeCensus(n)
	}
	last := &path[len(path)-1]
	if last.Tag != Any && found < t.ownNodes() && t.rounds[last.Tag] <= t.round {
		return false
	}
	steps, ambiguity := t.steps, t.ambiguity // a note must change no result
	isOther := func(c Node) bool {
		a, b := &t.nodes[c], &t.nodes[found]
		return c != found && a.kind >= number && a.attribute == b.attribute && (a.marked == b.marked || last.Axis != ToMember)
	}
	several := route{Tree: t, near: found}.reaches(n, path, isOther) || t.SomeDotted(n, 0, path, isOther)
	t.steps, t.ambiguity = steps, ambiguity
	return several
}

// areDistinct reports whether no two nodes have one name, nor could by their dotted keys.
func areDistinct(nodes []node) bool {
	for i := range nodes {
		if nodes[i].state&dotted != 0 {
			return false
		}
		for j := range i {
			if a, b := nodes[i].label, nodes[j].label; a.tag != 0 && a.tag == b.tag || a.base != 0 && a.base == b.base {
				return false
			}
		}
	}
	return true
}
