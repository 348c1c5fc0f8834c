package decode

// These turn a large program's tables into the functions that a small one spells as switches.

// Input is the function that makes the decoder of the input with that name.
type Input struct {
	Name string
	New  func() *Decoder
}

// NewNamed returns a decoder for the named input, or nil.
func NewNamed(inputs []Input, name string) *Decoder {
	for _, in := range inputs {
		if in.Name == name {
			return in.New()
		}
	}
	return nil
}

// Reader is the function that builds the event of that name from a record.
type Reader struct {
	Name string
	Read func(*Record)
}

// FindReader returns a Program's Reader.
func FindReader(readers []Reader) func(name []byte) func(*Record) {
	names := make([]string, len(readers))
	for i, r := range readers {
		names[i] = r.Name
	}
	table := newNameTable(names)
	return func(name []byte) func(*Record) {
		if i := table.find(name); i >= 0 {
			return readers[i].Read
		}
		return nil
	}
}

// FindTag returns an Automaton's Tag, given its Program's Names.
func FindTag(names []string) func(name []byte) Tag {
	table := newNameTable(names)
	return func(name []byte) Tag { return Tag(table.find(name) + 1) }
}

// HasTag returns a function that says whether a tag is one of the given.
func HasTag(tags []Tag) func(Tag) bool {
	var has []bool
	for _, tag := range tags {
		has = append(has, make([]bool, max(int(tag)+1-len(has), 0))...)
		has[tag] = true
	}
	return func(tag Tag) bool { return uint(tag) < uint(len(has)) && has[tag] }
}

// Row holds the transitions of some states.
type Row struct {
	From  []State
	Cases []Case
	// A tag with no case leads where it does from Like, if that is set, or else to Other.
	Like, Other State
}

// Case is the transition on some tags.
type Case struct {
	Tags []Tag
	To   State
}

type transitions struct {
	cases       map[Tag]State
	like, other State
}

// FindChild returns an Automaton's Child.
func FindChild(rows []Row) func(parent State, tag Tag) State {
	var states []transitions
	for _, row := range rows {
		t := transitions{map[Tag]State{}, row.Like, row.Other}
		for _, c := range row.Cases {
			for _, tag := range c.Tags {
				t.cases[tag] = c.To
			}
		}
		for _, from := range row.From {
			states = append(states, make([]transitions, max(int(from/Numbered)+1-len(states), 0))...)
			states[from/Numbered] = t
		}
	}
	return func(parent State, tag Tag) State {
		for int(parent/Numbered) < len(states) {
			t := &states[parent/Numbered]
			if to, ok := t.cases[tag]; ok {
				return to
			}
			if parent = t.like; parent == 0 {
				return t.other
			}
		}
		return 0
	}
}
