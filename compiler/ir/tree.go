package ir

import "time"

// Input is a named source of documents: one that `in` declares, or a built stream that is read.
type Input struct {
	Name    string // without its $
	Pos     Pos
	Address string // empty for a built stream
	Query   *Query // the query whose Constructor builds the documents, or nil
	// Time is where an event's time is, read from its node or else from the nearest ancestor. Nil
	// means the child or attribute ts, time or timestamp.
	Time *Path
	// A time is a number of TimeUnit, or text in TimeLayout, if either is set.
	TimeUnit   time.Duration
	TimeLayout string
}

// Element is a part of a constructor: an element with Parts, or, if Tag is empty, a value.
type Element struct {
	Tag    string
	Parts  []*Element
	Column *Column // the value, one of the query's Columns; null gives no text
	Text   string  // the value, if there is no Column
}

// Path leads from a node to others.
type Path struct {
	Pos   Pos
	Up    int         // the number of leading ../ steps; only in a Field's Path
	Steps []*PathStep // may be empty after Up = 0, for the node itself
	Else  []*Path     // tried in order while no value is found; only in a Field's Path
}

// Alternatives returns p without its Else, and then those.
func (p *Path) Alternatives() []*Path {
	if p.Else == nil {
		return []*Path{p}
	}
	return append([]*Path{{Pos: p.Pos, Up: p.Up, Steps: p.Steps}}, p.Else...)
}

// PathStep is one step of a Path.
type PathStep struct {
	Axis    Axis
	Name    string // empty for *; "p:name" asks for the prefix p
	Filters []Filter
}

// Axis says where a PathStep looks.
type Axis uint8

const (
	Child            Axis = iota
	Descendant            // //name
	Attribute             // @name; only as the last step, or before InJSON
	ChildOrAttribute      // the children of that name, and then the attribute; only as the last step
	InJSON                // json( ): the value that the text of the node holds, or the items of an array; it has no Name
)

// Filter is one [predicate]: a Position or a Cond.
type Filter struct {
	// Position counts from 1 among the siblings that have passed the name and the earlier filters.
	Position int
	// Cond reads the node through NodeText and NodeExists. Under its OpAnd, OpOr and OpNot, an
	// operand is true if some choice of nodes for its NodeTexts makes it so.
	Cond Expr
}

// TreePattern selects nodes. The first step of its path is tried on each document's root.
type TreePattern struct {
	Name string // without its $; empty for a FROM selector
	Pos  Pos
	Root *Branch
	// Where is split at AND, and reads BindingRef and BindingAggregate. A term is checked each time
	// that the last Binding which it names in a BindingRef takes a node, or at the end if it
	// has none, or aggregates over a later one. Aggregates cover the nodes bound so far, the newest too.
	Where    []*Cond
	Bindings []*Binding // in written order
	// Bare marks a $var or _ outside braces. Root is then /*, but names no top-level element, and a
	// binding takes the document itself.
	Bare bool
	Or   []*TreePattern // that select nodes too; only in an Event's From
}

// Alternatives returns p without its Or, and then those.
func (p *TreePattern) Alternatives() []*TreePattern {
	first := *p
	first.Or = nil
	return append([]*TreePattern{&first}, p.Or...)
}

// Binding is a $var of a TreePattern.
type Binding struct{ Name string }

// Siblings is a regular expression over adjacent children. Its nodes form a tree.
type Siblings interface {
	siblings()
	String() string
}

// Branch is path{re}. Among siblings it is one child, on which the path's first step is tried.
type Branch struct {
	Path     *Path    // has steps, and no Up
	Children Siblings // nil without braces
}

// AnyNode is $var, or _ if Binding is nil.
type AnyNode struct{ Binding *Binding }

// SiblingSeq is its parts, one right after another.
type SiblingSeq struct{ Parts []Siblings }

// SiblingOr is the first of its parts that leads to a match.
type SiblingOr struct{ Parts []Siblings }

// SiblingRepeat is Body?, Body* or Body+. It is greedy.
type SiblingRepeat struct {
	Body           Siblings
	Optional, Many bool // ? sets the first, + the second, and * both
}

func (*Branch) siblings()        {}
func (*AnyNode) siblings()       {}
func (*SiblingSeq) siblings()    {}
func (*SiblingOr) siblings()     {}
func (*SiblingRepeat) siblings() {}

// NodeText is the text of a node on Path, or null if there is none. It occurs in a Filter.
type NodeText struct{ Path *Path }

// NodeExists says whether Path leads to a node. It is never null, and occurs in a Filter.
type NodeExists struct{ Path *Path }

// BindingRef is the text of Binding's latest node, or null if it has none.
type BindingRef struct {
	Binding *Binding
	Tag     bool // the node's tag instead, without its prefix
	Prev    bool // the node bound before that one; a term of Where holds if there is none
}

// BindingAggregate summarises the nodes that Binding has taken, as its function's Nodes says, which
// is never NotOverNodes. Over nothing it gives the function's Empty.
type BindingAggregate struct {
	Func    AggregateFunc
	Binding *Binding
}

func (*NodeText) Type() Type   { return Type{Kind: String} }
func (*NodeExists) Type() Type { return Type{Kind: Bool} }
func (*BindingRef) Type() Type { return Type{Kind: String} }

func (e *BindingAggregate) Type() Type {
	switch e.Func.Info().Nodes {
	case NodeCount:
		return Type{Kind: Int}
	case NodeChoice:
		return Type{Kind: String}
	}
	return Type{Kind: Float}
}

// Capture is a field of an Input's event. The event stands for a node that at least one of its
// fields' patterns selects, or for a document in which none selects any. A pattern that fails
// still gives values where its shape fits, so that the document has a key.
type Capture struct {
	Pattern *TreePattern
	// Value is a BindingRef or a BindingAggregate, for an optional field. If it is nil, the field
	// is a bool that says whether Pattern selected the node.
	Value Expr
}

// SiblingParts returns the expressions directly under s.
func SiblingParts(s Siblings) []Siblings {
	switch s := s.(type) {
	case *Branch:
		if s.Children != nil {
			return []Siblings{s.Children}
		}
	case *SiblingSeq:
		return s.Parts
	case *SiblingOr:
		return s.Parts
	case *SiblingRepeat:
		return []Siblings{s.Body}
	}
	return nil
}
