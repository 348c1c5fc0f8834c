package ir

import (
	"slices"
	"time"
)

// History is a HISTORY clause: the earlier events of a key, apart from any run.
type History struct {
	Var   *Var // its Key picks the history that an event joins
	Pos   Pos
	Conds []*Cond // over the event at hand
	// It holds the events that are at most Age old, or if Events is not 0, the last so many.
	Age    time.Duration
	Events int

	// Values are what it keeps of each event: fields of no event type, and Exprs the value of each. Their order
	// is that in which the checker meets them, and snapshots rely on it.
	Values []*Field
	Exprs  []Expr
	// Reads are the aggregates that its query takes, each over one of Values.
	Reads []*Aggregate
}

// Recall is an aggregate over a history. It is the Func of a Call whose arguments are the time from
// which the history is measured, and then the parts of the key.
type Recall struct {
	History *History
	*Aggregate
}

// RecallOf returns what e recalls, or nil.
func RecallOf(e Expr) *Recall {
	if call, ok := e.(*Call); ok && call.Func != nil {
		return call.Func.Recall
	}
	return nil
}

// Recalls returns the histories that e reads.
func Recalls(e Expr) (histories []*History) {
	Inspect(e, func(e Expr) {
		if r := RecallOf(e); r != nil {
			histories = append(histories, r.History)
		}
	})
	return histories
}

// RecallAt returns e with its histories read at a time, and under a key.
func RecallAt(e, at Expr, key []Expr) Expr {
	return Rewrite(e, func(e Expr) Expr {
		if RecallOf(e) != nil {
			e.(*Call).Args = append([]Expr{at}, key...) // Rewrite has copied the call
		}
		return e
	})
}

// Inputs returns the event types that the query sees, and those of its histories.
func (q *Query) Inputs() []*Event {
	events := q.Sees()
	for _, h := range q.Histories {
		if !slices.Contains(events, h.Var.Event) {
			events = append(events, h.Var.Event)
		}
	}
	return events
}

// KeyedVars returns the query's variables, and those of its histories.
func (q *Query) KeyedVars() []*Var {
	vars := slices.Clip(q.Vars)
	for _, h := range q.Histories {
		vars = append(vars, h.Var)
	}
	return vars
}
