package plan

// Each event type gives a value for each part of a key. Values are of one domain if some key equates them,
// or if a match hands one on to the event that it becomes. Forgetting a key goes by domains.
//
// So does sharding. Queries that keep state are tied to the types that they read, and through derived
// types to what those come from. A domain can pick the shard for a set of types that are so tied if each
// has just one value in it, and each of their queries has it in its key: all that could meet in one run, one
// suppression or one history then has that value in common.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/topology"
)

// Keys says what the keys of a program have in common.
type Keys struct {
	Values  []*KeyValue   // in order of domain
	ByQuery [][]*KeyValue // for each part of each query's key, the value of its first variable
	// ShardBy lists the domains that pick an event's shard. An event with no value in them may go to any.
	// Obstacle says why the program needs one matcher, if it does.
	ShardBy  []int
	Obstacle string
}

// KeyValue is one part of a key, over the event at hand.
type KeyValue struct {
	Event  *ir.Event
	Expr   ir.Expr
	Number int // in Keys.Values
	Domain int

	inherited bool // of a derived event: it is null, or else a value of the events that were matched
}

// Unwrapped is the value as it was written: an array of bytes is a key by way of a call.
func (v *KeyValue) Unwrapped() ir.Expr { return cmp.Or(ir.BytesIn(v.Expr), v.Expr) }

// Name is what a program calls the value.
func (v *KeyValue) Name() string { return ir.FormatExpr(v.Unwrapped(), nil) }

// Explain says what the sharded runner can do.
func (k *Keys) Explain() string {
	var names []string
	for _, v := range k.Values {
		if slices.Contains(k.ShardBy, v.Domain) && v.Event.Query == nil && !slices.Contains(names, v.Name()) {
			names = append(names, v.Name())
		}
	}
	switch {
	case k.Obstacle != "":
		return "A sharded runner has one matcher: " + k.Obstacle + ".\n"
	case names == nil:
		return "A sharded runner gives each event to any shard.\n"
	}
	return "A sharded runner spreads events by " + strings.Join(names, ", ") + ".\n"
}

// unions is a partition of some things. One that it has not met is alone.
type unions[T comparable] map[T]T

func (u unions[T]) root(item T) T {
	parent, joined := u[item]
	if !joined {
		return item
	}
	u[item] = u.root(parent)
	return u[item]
}

func (u unions[T]) join(a, b T) {
	if a, b = u.root(a), u.root(b); a != b {
		u[b] = a
	}
}

type keyPlanner struct {
	Keys
	members []*nfa.Member
	byQuery map[*ir.Query]*nfa.Member
	known   map[keyText]*KeyValue
	domains unions[*KeyValue]
}

type keyText struct {
	event *ir.Event
	text  string
}

func planKeys(a *nfa.Automaton) *Keys {
	k := &keyPlanner{members: a.Members, byQuery: map[*ir.Query]*nfa.Member{}, known: map[keyText]*KeyValue{}, domains: unions[*KeyValue]{}}
	for _, m := range a.Members {
		k.addKey(m)
	}
	for i := 0; i < len(k.Values); i++ { // this may add more
		k.inherit(k.Values[i])
	}
	k.number()
	// A query with no state needs no key, but its matches keep their order if it is sharded by its own.
	if k.shard(func(m *nfa.Member) bool { return keepsState(m) || len(k.ByQuery[m.Index]) > 0 }); k.Obstacle != "" {
		k.shard(keepsState)
	}
	return &k.Keys
}

func keepsState(m *nfa.Member) bool { return m.Family.Strategy.HasRuns || len(m.Query.Histories) > 0 }

func (k *keyPlanner) value(e *ir.Event, part ir.Expr) *KeyValue {
	text := keyText{e, ir.FormatExpr(part, nil)}
	if k.known[text] == nil {
		k.known[text] = &KeyValue{Event: e, Expr: part}
		k.Values = append(k.Values, k.known[text])
	}
	return k.known[text]
}

func (k *keyPlanner) addKey(m *nfa.Member) {
	var first []*KeyValue
	add := func(e *ir.Event, key []ir.Expr) {
		for i, part := range key {
			if i == len(first) {
				first = append(first, k.value(e, part))
			}
			k.domains.join(first[i], k.value(e, part))
		}
	}
	for _, v := range m.Query.KeyedVars() {
		add(v.Event, m.Key(v))
	}
	for _, t := range m.Query.Triggers() {
		add(t.Event, t.Key)
	}
	k.ByQuery, k.byQuery[m.Query] = append(k.ByQuery, first), m
}

// inherit joins a value of a derived event to the one that it comes from, if there is one.
func (k *keyPlanner) inherit(v *KeyValue) {
	q := v.Event.Query
	if q == nil || q.Output != v.Event {
		return
	}
	m := k.byQuery[q]
	if m == nil { // it runs in another group of a cluster
		return
	}
	for part := range q.Vars[0].Key {
		if topology.Inherits(v.Expr, v.Event, part) {
			k.domains.join(k.ByQuery[m.Index][part], v)
			v.inherited = true
			return
		}
	}
	if keepsState(m) || len(q.Vars) > 1 {
		return
	}
	v.inherited = true // of a mere filter, any field that it hands on will do
	source := ir.Rewrite(v.Expr, func(e ir.Expr) ir.Expr {
		if ref, ok := e.(*ir.FieldRef); ok {
			if export, ok := q.Exports[slices.Index(v.Event.Fields, ref.Field)].(*ir.FieldRef); ok && export.Type() == ref.Type() {
				return &ir.FieldRef{Field: export.Field}
			}
			v.inherited = false
		}
		return e
	})
	if v.inherited {
		k.domains.join(k.value(q.Vars[0].Event, source), v)
	}
}

func (k *keyPlanner) number() {
	numbers := map[*KeyValue]int{}
	for _, v := range k.Values {
		root := k.domains.root(v)
		if _, known := numbers[root]; !known {
			numbers[root] = len(numbers)
		}
		v.Domain = numbers[root]
	}
	slices.SortStableFunc(k.Values, func(a, b *KeyValue) int { return cmp.Compare(a.Domain, b.Domain) })
	for i, v := range k.Values {
		v.Number = i
	}
}

// tiedSet is event types whose shards must be picked alike, and the queries that make it so.
type tiedSet struct {
	events  []*ir.Event
	members []*nfa.Member
}

func (k *keyPlanner) tiedSets(needsKey func(*nfa.Member) bool) (sets []*tiedSet) {
	ties, seen := unions[*ir.Event]{}, map[*ir.Event]bool{}
	var events []*ir.Event
	var tie func(to *ir.Event, q *ir.Query)
	tie = func(to *ir.Event, q *ir.Query) {
		for _, e := range q.Inputs() {
			if ties.join(to, e); !seen[e] {
				if seen[e], events = true, append(events, e); e.Query != nil {
					tie(e, e.Query)
				}
			}
		}
	}
	members := where(k.members, needsKey)
	for _, m := range members {
		tie(m.Query.Vars[0].Event, m.Query)
	}
	byRoot := map[*ir.Event]*tiedSet{}
	for _, e := range events {
		root := ties.root(e)
		if byRoot[root] == nil {
			byRoot[root] = &tiedSet{}
			sets = append(sets, byRoot[root])
		}
		byRoot[root].events = append(byRoot[root].events, e)
	}
	for _, m := range members {
		set := byRoot[ties.root(m.Query.Vars[0].Event)]
		set.members = append(set.members, m)
	}
	return sets
}

func (k *keyPlanner) shard(needsKey func(*nfa.Member) bool) {
	k.ShardBy, k.Obstacle = nil, ""
	for _, m := range k.members {
		if k.Obstacle = k.obstacleIn(m); k.Obstacle != "" {
			return
		}
	}
	byEvent := map[*ir.Event][]*KeyValue{}
	for _, v := range k.Values {
		byEvent[v.Event] = append(byEvent[v.Event], v)
	}
	for _, set := range k.tiedSets(needsKey) {
		domains, obstacle := k.commonDomains(set, byEvent)
		if len(domains) == 0 {
			k.ShardBy, k.Obstacle = nil, obstacle
			return
		}
		k.ShardBy = append(k.ShardBy, domains...)
	}
	slices.Sort(k.ShardBy)
}

func (k *keyPlanner) obstacleIn(m *nfa.Member) string {
	switch q := m.Query; {
	case q.Unordered:
		return q.Name + " takes events in any order"
	case keepsState(m) && len(k.domainsOf(m)) == 0:
		return q.Name + " has no BY"
	case m.Ends && q.Window == ir.Forever && m.Level > 0:
		return "on draining, the END of " + q.Name + " takes the time of the last event of any key"
	}
	return ""
}

// domainsOf returns the domains that divide all of a query's state. A history has no implied key.
func (k *keyPlanner) domainsOf(m *nfa.Member) (domains []int) {
	key := k.ByQuery[m.Index]
	if len(m.Query.Histories) > 0 {
		key = key[:len(m.Query.Vars[0].Key)]
	}
	for _, v := range key {
		if !slices.Contains(domains, v.Domain) {
			domains = append(domains, v.Domain)
		}
	}
	return domains
}

// commonDomains returns those that can pick the shard for a set, or else what ruled out the last.
func (k *keyPlanner) commonDomains(set *tiedSet, byEvent map[*ir.Event][]*KeyValue) (domains []int, obstacle string) {
	first := set.members[0]
	domains = k.domainsOf(first)
	for _, m := range set.members {
		own := k.domainsOf(m)
		if domains = where(domains, func(d int) bool { return slices.Contains(own, d) }); domains == nil {
			return nil, fmt.Sprintf("%s has no key in common with the queries that it is tied to, such as %s", m.Query.Name, first.Query.Name)
		}
	}
	for _, e := range set.events {
		domains = where(domains, func(d int) bool {
			switch values := where(byEvent[e], func(v *KeyValue) bool { return v.Domain == d }); {
			case len(values) > 1:
				obstacle = fmt.Sprintf("one %s belongs to two keys, %s and %s", e.Name, values[0].Name(), values[1].Name())
			case len(values) == 0 || e.Query != nil && !values[0].inherited:
				obstacle = fmt.Sprintf("the key of %s does not follow from that of each %s", first.Query.Name, e.Name)
			default:
				return true
			}
			return false
		})
	}
	return domains, obstacle
}
