// Package ir is a checked program: names are resolved, types agree, and each condition sits on its
// step. The automata and the plain evaluator both start from it.
package ir

import (
	"fmt"
	"slices"
	"time"
)

// Pos is a place in a query file. Line and Column count from 1.
type Pos struct {
	File         string
	Line, Column int
}

func (p Pos) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// Program is everything that one build compiles.
type Program struct {
	Files   []string
	Events  []*Event // those that input supplies, as declared; see Query.Output for the others
	Queries []*Query // as declared
	Inputs  []*Input // of stream statements, as declared
	Params  []*Param // as declared
	Sets    []*Set   // and tables, as declared

	// Spellings has the text of each of Files, with one space for each stretch of spaces and comments.
	// Files with one spelling mean the same. A cluster's deployment is identified by them.
	Spellings []string

	Go *GoUse // nil unless the queries use Go types, functions or constants
	// Neighbours are the names that the generated file's package declares, where it is known.
	Neighbours []string
}

// Event is a type of event.
type Event struct {
	Name   string
	Pos    Pos
	Fields []*Field
	Time   *Field  // one of Fields, and never optional
	Query  *Query  // the query whose matches give rise to these events, or nil
	Struct *Struct // the Go type that it is bound to, or nil

	// Computed are those of Fields that a decoder computes, each after all that it reads.
	Computed []*Field

	// At most one of these is set. With none, records are taken by their type or tag.
	From  *TreePattern // FROM selector
	Line  string       // FROM LINE: a regular expression
	Input *Input       // of a stream statement; each field but Time has a Capture
}

// Field is a member of an event.
type Field struct {
	Name     string
	Pos      Pos
	Type     Type
	Optional bool
	Layout   string // of time("layout")
	Path     *Path  // = path, or nil
	Computed Expr   // of :=, over the event at hand; it has the Kind of Type
	Capture  *Capture
	Origin   *Origin // in an event that is bound to a Struct
	Enum     *Enum   // the names of its values, or nil
	Formula  Expr    // over the event at hand, in a field that only aggregates read: see formula.go
}

// Query is a pattern with its clauses.
type Query struct {
	Name string
	Pos  Pos
	Text string // as written
	// Words is what a fingerprint covers of Text. It is nil in a query that a program made up.
	Words []string

	Pattern Pattern
	Vars    []*Var // in the order of their first appearance in Pattern
	Having  Expr   // nil if there is none

	Window      time.Duration // Forever if there is no time window
	Each        bool          // WITHIN EACH: Window divides a day, and closes at the next boundary
	EventWindow int           // 0 if there is no count window
	Until       *Trigger
	Selection   Selection
	Context     Context

	Suppress      time.Duration // Never without SUPPRESS d
	SuppressUntil *Trigger

	Histories []*History
	// Unordered is MATCH UNORDERED. Such a query has one step, and no window or trigger.
	Unordered bool

	Columns []*Column // without RETURN, one for each variable

	// Output is the event type under which other queries read this one, or nil if none does.
	// Exports gives the value of each of its fields.
	Output  *Event
	Exports []Expr

	Constructor *Element // of a stream statement, or nil
	Hidden      bool     // a PRIVATE query, or a stream that no `out` prints

	Meta []*MetaEntry // as written
}

const (
	// Forever is the Window of a query that time does not bound.
	Forever time.Duration = -1
	// Never is the Suppress of a query with no quiet time.
	Never time.Duration = -1
)

// Var names the events that one or more steps take. The steps of a plain A ; A share a Var.
type Var struct {
	Name    string
	Event   *Event
	Negated bool   // it belongs to a Not, and never holds an event
	Key     []Expr // BY, over the event at hand; each part has one Kind throughout a query
}

// Read turns an expression over the event at hand into one over v's latest event.
func (v *Var) Read(e Expr) Expr {
	return Rewrite(e, func(e Expr) Expr {
		if ref, ok := e.(*FieldRef); ok {
			return &FieldRef{Var: v, Field: ref.Field}
		}
		return e
	})
}

// Trigger is the Type(filter) of UNTIL and SUPPRESS UNTIL.
type Trigger struct {
	Event *Event
	Conds []*Cond
	// Key is BY over the event at hand. Where a variable has the same type, it is that variable's
	// key, and the trigger acts on every key under which the query sees the event.
	Key []Expr
}

// Column is one member of a match.
type Column struct {
	Name     string
	Pos      Pos
	Expr     Expr
	Nullable bool
	Key      bool // it was not written, but tells an output a part of the key
}

// Selection is the MATCH clause.
type Selection uint8

const (
	MatchNext Selection = iota
	MatchStrict
	MatchAny
)

func (s Selection) String() string { return [...]string{"NEXT", "STRICT", "ANY"}[s] }

// Context is the CONTEXT clause.
type Context uint8

const (
	Continuous Context = iota
	Recent
	Longest
	Chronicle
	Disjoint
)

func (c Context) String() string {
	return [...]string{"CONTINUOUS", "RECENT", "LONGEST", "CHRONICLE", "DISJOINT"}[c]
}

// Triggers returns the query's UNTIL and SUPPRESS UNTIL, where it has them.
func (q *Query) Triggers() []*Trigger {
	return slices.DeleteFunc([]*Trigger{q.Until, q.SuppressUntil}, func(t *Trigger) bool { return t == nil })
}

// Exprs returns all the query's keys, conditions and values. Some may be nil.
func (q *Query) Exprs() []Expr {
	all := append([]Expr{q.Having}, q.Exports...)
	add := func(key []Expr, conds []*Cond) {
		all = append(all, key...)
		for _, c := range conds {
			all = append(all, c.Expr)
		}
	}
	for _, step := range Find[*Step](q.Pattern) {
		add(step.Var.Key, step.Conds)
	}
	for _, not := range Find[*Not](q.Pattern) {
		add(not.Var.Key, not.Conds)
	}
	for _, t := range q.Triggers() {
		add(t.Key, t.Conds)
	}
	for _, h := range q.Histories {
		add(slices.Concat(h.Var.Key, h.Exprs), h.Conds)
	}
	for _, c := range q.Columns {
		all = append(all, c.Expr)
	}
	return all
}

// Sees returns the event types that the query's pattern and triggers name.
func (q *Query) Sees() []*Event {
	var events []*Event
	add := func(e *Event) {
		if !slices.Contains(events, e) {
			events = append(events, e)
		}
	}
	for _, v := range q.Vars {
		add(v.Event)
	}
	for _, t := range q.Triggers() {
		add(t.Event)
	}
	return events
}

// Levels ranks the queries: 0 for one that reads no query, or else one more than the highest that
// it reads. Windows that close at one instant close by level, and then as declared.
func (p *Program) Levels() map[*Query]int {
	levels := make(map[*Query]int, len(p.Queries))
	var rank func(q *Query) int
	rank = func(q *Query) int {
		level, known := levels[q]
		if known {
			return level
		}
		for _, e := range q.Inputs() {
			if e.Query != nil {
				level = max(level, rank(e.Query)+1)
			}
		}
		levels[q] = level
		return level
	}
	for _, q := range p.Queries {
		rank(q)
	}
	return levels
}

// OnArrival reports whether the query is matched as events arrive, in whatever order: it is UNORDERED,
// and so is any query that it reads.
func (q *Query) OnArrival() bool {
	read := q.Vars[0].Event.Query
	return q.Unordered && (read == nil || read.OnArrival())
}
