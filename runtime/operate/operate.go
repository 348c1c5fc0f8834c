// Package operate has the methods of a generated matcher that need no code of their own: counts for each
// query, and listing and forgetting a key. It works from a description, which package runner also shards by.
//
// Programs use only the methods of [Methods], through their matcher, and [OpenRun]. The other names are
// for generated code and the runner.
package operate

import (
	"io"
	"slices"
	"time"
	"unsafe"

	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/snapshot"
)

// Methods is embedded in each matcher. So a method that the user has given it hides these, and is no clash.
type Methods struct {
	core      *runtime.Core
	describe  func(*Matcher)
	described *Matcher
	shards    Shards
}

// Matcher describes a generated matcher.
type Matcher struct {
	Core  *runtime.Core
	State func() *snapshot.Matcher
	// Reset makes the matcher new, but for its handlers, options, parameters and sets.
	Reset func()
	// New returns another with the same handlers, and a function that gives it this one's parameters and
	// sets, which is nil if there are none.
	New func(runtime.Options) (other *Methods, follow func())
	// Expect notes the keys that an event will look up.
	Expect func(a *runtime.Ahead, kind int32, e unsafe.Pointer)
	// Handlers points to the struct of them, whose type only generated code knows.
	Handlers any

	Values []KeyValue
	// Queries has one for each query, or if Chosen is set, the distinct ones that this picks from.
	Queries []Query
	Chosen  []int32
	// ShardBy lists the domains whose values pick a shard. Obstacle says why there can be only one, if so.
	ShardBy  []int
	Obstacle string

	methods *Methods
}

// Query is what must be known of a query to find its keys and to show its runs.
type Query struct {
	Key     []int // a KeyValue for each part
	Implied int   // how many of them, at the end, come from WHERE and not from BY
	// Steps has the variable at each node of the pattern that a thread can rest after.
	Steps []string
	// Window and Events, if not 0, are its own windows, which the runs that it shares outlive.
	Window time.Duration
	Events int64
}

// Shards is the matchers that hold the state in the place of one.
type Shards interface {
	runtime.Shards
	// Settle waits until they have matched every event so far, and returns them.
	Settle() ([]*Matcher, error)
	Snapshot(w io.Writer) error
	Restore(r io.Reader) error
}

// Start is the last step in making a matcher.
func Start(m *Methods, core *runtime.Core, queries []snapshot.Query, describe func(*Matcher)) {
	names := make([]string, len(queries))
	for i, q := range queries {
		names[i] = q.Name
	}
	core.CountQueries(names)
	*m = Methods{core: core, describe: describe}
}

// Describable is a matcher that embeds Methods. Those of version 1 do not.
type Describable interface{ description() *Matcher }

// Describe returns a matcher's description.
func Describe(m Describable) *Matcher { return m.description() }

func (m *Methods) description() *Matcher {
	if m.described == nil {
		m.described = &Matcher{Core: m.core, methods: m}
		m.describe(m.described)
	}
	return m.described
}

// ShardTo has s stand behind the matcher, until it is reset. With nil it stands alone again.
func (d *Matcher) ShardTo(s Shards) {
	d.methods.shards = s
	d.Core.ShardTo(s)
}

// QueryStats is that of Methods, which a method of the user's may hide.
func (d *Matcher) QueryStats() []runtime.QueryStats { return d.methods.QueryStats() }

func (d *Matcher) query(number int) *Query {
	if d.Chosen != nil {
		number = int(d.Chosen[number])
	}
	return &d.Queries[number]
}

// Snapshot is that of a matcher.
func Snapshot(m *Methods, w io.Writer) error {
	if m.shards != nil {
		return m.shards.Snapshot(w)
	}
	return snapshot.Write(w, m.description().State())
}

// Restore is that of a matcher.
func Restore(m *Methods, r io.Reader) error {
	if m.shards != nil {
		return m.shards.Restore(r)
	}
	d := m.description()
	return snapshot.Read(r, d.State, d.Reset)
}

// withState calls do for the matcher, or else for each of its shards, between two events. It first sweeps
// out the runs whose windows have closed.
func (m *Methods) withState(do func(d *Matcher, tables []snapshot.Table)) (err error) {
	holders := []*Matcher{m.description()}
	if m.shards != nil {
		if holders, err = m.shards.Settle(); err != nil {
			return err
		}
	}
	for _, d := range holders {
		d.Core.Sweep()
		if err := d.Core.Enter(); err != nil {
			return err
		}
		do(d, d.State().Tables)
		d.Core.Leave()
	}
	return nil
}

// QueryStats returns the counts of each query, as declared. In a handler, or after a panic, Runs is 0.
// It visits each open run that queries share.
func (m *Methods) QueryStats() []runtime.QueryStats {
	all := slices.Clone(m.core.ByQuery)
	_ = m.withState(func(d *Matcher, tables []snapshot.Table) { // an error leaves the counters
		for i := range tables {
			d.countRuns(&tables[i], all)
		}
	})
	if m.shards != nil {
		shards, _ := m.shards.Settle()
		for _, d := range shards {
			for i, q := range d.Core.ByQuery {
				all[i].Add(q)
			}
		}
	}
	return all
}

func (d *Matcher) countRuns(t *snapshot.Table, all []runtime.QueryStats) {
	if !t.HoldsRuns() {
		return
	}
	if runs, exact := t.Stored(); exact || runs == 0 {
		for _, u := range t.Users {
			all[u.Query].Runs += runs
		}
		return
	}
	t.EachUse(0, d.isOpen, func(user int, thread snapshot.Thread) {
		if thread.First {
			all[t.Users[user].Query].Runs++
		}
	})
}

// isOpen reports whether a run that is alive for a query is also within its windows.
func (d *Matcher) isOpen(query int, start, events int64) bool {
	q := d.query(query)
	return (q.Window == 0 || !runtime.Expired(start, d.Core.Reached(), int64(q.Window))) && (q.Events == 0 || events < q.Events)
}
