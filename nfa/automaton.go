package nfa

import (
	"strings"
	"time"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Options steers Build.
type Options struct {
	// Unshared gives each query its own states, keys and conditions.
	Unshared bool
	// Plain gives each query the general strategy and only the keys that it declares.
	Plain bool
	// General names, with commas between them, queries that get the general strategy in place of a queue or a
	// single thread, and share no runs. They can then take over any runs from before an edit.
	General string
	// Large plans the program as a large rule set, with an index and shared code, whatever its size.
	Large bool
	// Traced is a query whose runs tell their stories. It is built Plain, and shares nothing.
	Traced *ir.Query
}

// alone reports whether a query is to share nothing.
func (o Options) alone(q *ir.Query) bool { return o.Unshared || o.Traced == q }

func (o Options) general(q *ir.Query) bool {
	return strings.Contains(","+o.General+",", ","+q.Name+",")
}

func (o Options) plain(q *ir.Query) bool { return o.Plain || o.Traced == q }

// Automaton is all the queries of a program, merged.
type Automaton struct {
	Program  *ir.Program
	Members  []*Member // one for each query, as declared
	Families []*Family
	Spaces   []*KeySpace
	Inputs   []*Input // one for each event type, derived ones too
	// Large says that there are too many rules to offer each event to all. See large.go.
	Large bool

	options Options
	inputs  map[*ir.Event]*Input
}

// Family is the queries that start alike. Their patterns form a tree whose trunk they share, and
// one stored run serves all of them.
//
// The tag shape:"-", here and in all that a family refers to, marks what its generated code does not
// depend on. See nfa/plan/shapewalk.go.
type Family struct {
	Number    int       `shape:"-"` // from 1
	Members   []*Member // in the order of their bits, so that each branch owns a range
	Space     *KeySpace
	Selection ir.Selection
	Strategy  *Strategy
	Why       string `shape:"-"` // what rules out a faster strategy
	// Independent says that no event visits a run once it has started, so that a key may have any number.
	Independent bool
	General     bool // by Options.General
	Traced      bool // it is offered every event that it sees, and its windows close on time

	Root   *Region
	Steps  []*Step
	Gaps   []*Gap
	Slots  []*Slot
	Stages []*Stage // of the Queue strategy, from the youngest runs to the oldest

	Sees        []*ir.Event `shape:"-"`
	Until       *Filter
	EventWindow int   // the largest count window, or 0
	FirstSeen   *Slot // with a count window: the key's count of events when the run started
	Role        *Slot // of the Graph strategy
	Tiers       []*Tier

	trie  node
	roles map[role]*ir.Var
	slots map[slotKey]*Slot
	came  map[cameKey]*Slot
}

// Member is one query in its family. Its expressions name the family's variables and read slots.
type Member struct {
	Query  *ir.Query
	Index  int `shape:"-"` // as declared
	Level  int
	Family *Family
	Bit    int

	Having  ir.Expr
	Columns []ir.Expr
	// Screens follow from Having, and are cheaper: see screen.go.
	Screens []ir.Expr
	Exports []Export // the fields of Query.Output that some query reads
	// Passing are the variables that only the last event of a match can fill. They are read from
	// that event, and never stored.
	Passing []*ir.Var
	Sure    ir.VarSet
	Slots   []*Slot // those that this query needs
	// SameResultAs is the first query that judges and reports a match in just this way, perhaps itself.
	SameResultAs *Member
	SharesResult bool // other queries have the same result as this one
	AtOnce       bool // its handler is called as each match is found

	RunContext    ir.Context // the query's, or a cheaper one with the same matches
	Timed         bool       // the closing of its window can complete a run
	Ends          bool       // it has an END
	ChecksWindow  bool       // runs may outlive its window, so a match must be checked against it
	SuppressUntil *Filter
	Quiet         *Memo // of SUPPRESS

	keySlots []*Slot `shape:"-"` // those of Slots that only Key columns read

	normal *normalForm
	path   []*node
	vars   map[*ir.Var]*ir.Var // from the query's to the family's
}

// Export is one field of the event that a match becomes.
type Export struct {
	Field *ir.Field `shape:"-"` // such a query shares with none
	Expr  ir.Expr
}

// Memo is something that a key remembers apart from its runs: a quiet time, or the events that a
// leading NOT may ask about.
type Memo struct {
	Window time.Duration // or ir.Forever
}

// Range is the members with bits from Lo up to, but not including, Hi.
type Range struct{ Lo, Hi int }

// Has reports whether m is in r.
func (r Range) Has(m *Member) bool { return r.Lo <= m.Bit && m.Bit < r.Hi }

func (r Range) meets(other Range) bool { return r.Lo < other.Hi && other.Lo < r.Hi }

// In returns the members of a range.
func (f *Family) In(r Range) []*Member { return f.Members[r.Lo:r.Hi] }

// Context is the context that the family's runs advance in. Only CHRONICLE changes how they do,
// and such a query is alone in its family.
func (f *Family) Context() ir.Context {
	if f.Members[0].RunContext == ir.Chronicle {
		return ir.Chronicle
	}
	return ir.Continuous
}

// Input returns what is known about an event type.
func (a *Automaton) Input(e *ir.Event) *Input { return a.inputs[e] }

// Build merges the queries of a program.
func Build(p *ir.Program, o Options) *Automaton {
	a := &Automaton{Program: p, options: o}
	a.listInputs()
	a.formFamilies()
	exported := usedExports(p)
	for _, f := range a.Families {
		f.buildPlaces()
		f.linkGaps()
		f.findOpenings()
		a.placeConditions(f)
		a.planResults(f, exported)
		f.planUpdates()
		f.chooseStrategy(o.plain(f.Members[0].Query))
		a.planWindows(f)
	}
	if !a.Large {
		a.planDelivery()
	}
	return a
}
