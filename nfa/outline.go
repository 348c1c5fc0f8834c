package nfa

// An outline says what a query's state holds, in terms that outlast an edit of its text: variables by
// their number, and fields by their name and type. Snapshots store it, and package runtime/outline, which
// defines its records, compares an old one with a new. What a query holds is also what it asks of the runs
// that it takes over. So a slot is left out if no waiting run can have anything in it that will be read.

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
)

// outlinedSlots holds the kind of value in each kind of slot. Like the names in stored.go, none can change.
var outlinedSlots = map[SlotKind]string{
	Previous: "prev", HadPrevious: "hasprev", First: "first", Latest: "latest", LatestEvent: "event", Events: "list",
	Distinct: "distinct", Seen: "has", TypeLatest: "typelatest", TypeSeen: "typehas",
}

// HasState reports whether the query keeps anything from one event to the next.
func (m *Member) HasState() bool {
	return m.Quiet != nil || len(m.Query.Histories) > 0 || len(m.gaps()) > 0 || slices.ContainsFunc(m.steps(), m.waitsAfter)
}

// waitsAfter reports whether a run can be waiting just after a step.
func (m *Member) waitsAfter(s *Step) bool {
	return !slices.ContainsFunc(s.Place.Exits, func(exit *Exit) bool { return exit.Member == m && exit.Now.Open() && exit.GoesOn.Shut() })
}

func (m *Member) gaps() (gaps []*Gap) {
	for _, n := range m.path {
		gaps = append(gaps, n.gaps...)
	}
	return gaps
}

type outliner struct {
	*Member
	meaning Meaning
	numbers map[*ir.Var]int // of the family's variables, from 1
	records [][]string
	part    int // the index of the latest part's record
}

// value is a record of something that a part holds.
type value struct {
	kind  string
	v     *ir.Var
	field *ir.Field
	fact  string
	loop  int
	// If decided, the value is true just where the place in the fact called of is one of at.
	decided  bool
	of       string
	at       []int
	optional bool
}

// Outline describes the query's state to later versions of it.
func (m *Member) Outline() string {
	q := m.Query
	o := &outliner{Member: m, meaning: m.Meaning(), numbers: map[*ir.Var]int{}}
	pattern := ir.FormatPattern(q.Pattern, func(v *ir.Var) string { return fmt.Sprint("#", slices.Index(q.Vars, v)+1) })
	heading := []string{"pattern", pattern, q.Selection.String(), m.Family.Strategy.Name}
	if m.Family.General && m.Family.Strategy == Threads {
		heading[3] = "general"
	}
	for i, v := range q.Vars {
		o.numbers[m.vars[v]], heading = i+1, append(heading, v.Name)
	}
	o.records = [][]string{heading}
	if slices.ContainsFunc(m.steps(), m.waitsAfter) {
		o.runs()
	}
	for _, g := range m.gaps() {
		if g.Lookback != nil {
			o.lookback(g)
		}
	}
	if m.Quiet != nil {
		o.begin("quiet", "", q.Vars, int64(m.Quiet.Window), 0)
	}
	for i, h := range q.Histories {
		o.history(i+1, h)
	}
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll(o.records) // a Builder takes all
	return text.String()
}

// begin starts a part, which is stored under the key of some variables.
func (o *outliner) begin(name, subject string, vars []*ir.Var, window int64, events int) {
	var sides, kinds []string
	for _, v := range vars {
		sides = append(sides, keyText(v.Key))
	}
	if len(slices.Compact(slices.Clone(sides))) == 1 {
		sides = sides[:1]
	}
	var exprs []ir.Expr
	for _, v := range vars {
		exprs = append(exprs, v.Key...)
	}
	for _, part := range vars[0].Key {
		kinds = append(kinds, storedType(ir.Type{Kind: part.Type().Kind, Go: part.Type().Go}))
	}
	o.part = len(o.records)
	o.record("part", name, strings.Join(sides, " = "), strings.Join(kinds, " "), strconv.FormatInt(window, 10), number(events), definition(exprs...), subject)
}

func number(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

// record adds one, unless the part has it already. Empty columns at its end are left out.
func (o *outliner) record(columns ...string) {
	for columns[len(columns)-1] == "" {
		columns = columns[:len(columns)-1]
	}
	if !slices.ContainsFunc(o.records[o.part:], func(other []string) bool { return slices.Equal(other, columns) }) {
		o.records = append(o.records, columns)
	}
}

func (o *outliner) add(v value) {
	var name, fieldType, computed, at, optional string
	if f := v.field; f != nil {
		name, fieldType, computed = f.Name, FieldMeaning(f)[len(f.Name)+1:], definition(&ir.FieldRef{Field: f})
	}
	if v.decided {
		at = fmt.Sprint(v.at)
	}
	if v.optional {
		optional = "optional"
	}
	o.record(v.kind, number(o.numbers[v.v]), name, fieldType, v.fact, computed, number(v.loop), at, v.of, optional)
}

func (o *outliner) runs() {
	q, window := o.Query, o.Query.Window
	if q.Each || o.Timed { // it closes on time, so a run that is still there is open
		window = ir.Forever
	}
	o.begin("runs", "", q.Vars, int64(window), q.EventWindow)
	for _, v := range q.Vars {
		if o.mayHold(o.vars[v]) {
			o.declaredKey(o.vars[v], v.Key)
		}
	}
	o.impliedKey()
	o.start()
	for _, s := range o.meaning.Slots {
		if s.Slot.Kind == FirstSeen {
			o.add(value{kind: "age", fact: s.Name})
		}
	}
	o.awaited()
	o.blocked()
	o.slots()
}

// isKeyedAsIs reports whether a key's part is just the value of such a field.
func isKeyedAsIs(f *ir.Field) bool {
	return f.Type.Kind == ir.String || f.Type.Kind == ir.Int || f.Type.Kind == ir.IP
}

// declaredKey adds the fields of a variable that BY names, which need no slot to be known.
func (o *outliner) declaredKey(v *ir.Var, key []ir.Expr) {
	for i, part := range key {
		if ref, ok := part.(*ir.FieldRef); ok && isKeyedAsIs(ref.Field) {
			o.add(value{kind: "key", v: v, field: ref.Field, fact: strconv.Itoa(i)})
		}
	}
}

// impliedKey adds the fields that the equalities read, for which the further parts of the key stand.
func (o *outliner) impliedKey() {
	for _, c := range o.normal.implied {
		_, read := equatedFields(c.Expr)
		for i, part := range o.normal.keys[read.Var] {
			if i < len(read.Var.Key) || part.(*ir.FieldRef).Field != read.Field {
				continue
			}
			// A run with a null there has no key. That is no loss, unless it could match with no more events.
			kind := "key"
			if !isKeyedAsIs(read.Field) || read.Field.Optional && (o.Timed || o.Ends) {
				kind = "tie"
			}
			o.add(value{kind: kind, v: o.vars[read.Var], field: read.Field, fact: strconv.Itoa(i)})
		}
	}
}

// start adds the time of the first event, which is the run's start, if it is plain which variable takes that.
func (o *outliner) start() {
	edges := slices.DeleteFunc(o.Family.Start().AllEdges(), func(e *Edge) bool { return !e.To.Owners.Has(o.Member) })
	v := edges[0].To.Var
	if v.Event.Time.Type.Go != nil || slices.ContainsFunc(edges, func(e *Edge) bool { return e.To.Var != v }) {
		return
	}
	repeats := ir.Repeats(o.Query.Pattern, o.Query.Vars[o.numbers[v]-1])
	o.add(value{kind: map[bool]string{true: "start", false: "time"}[repeats], v: v, field: v.Event.Time})
}

// awaited adds the flags of terms across an AND. An operand of one step shows by its place whether that has come.
func (o *outliner) awaited() {
	nodes := o.writtenNodes()
	for _, n := range o.path {
		for _, c := range n.control {
			if c.slot.Kind != Came {
				continue
			}
			v := value{kind: "came", v: n.first.vars[c.step.Var], fact: fmt.Sprintf(storedSlots[Came], nodes[c.step], nodes[c.node])}
			for _, operand := range ir.Parts(c.node) {
				if repeat, ok := operand.(*ir.Repeat); operand == c.step || ok && repeat.Body == c.step {
					v.decided, v.of, v.at = true, fmt.Sprintf(storedSlots[Position], nodes[operand]), []int{nodes[c.step]}
				}
			}
			o.add(v)
		}
	}
}

// blocked adds what threads remember of negated events. Their facts are named by the NOT's node.
func (o *outliner) blocked() {
	for _, g := range o.gaps() {
		survives := slices.ContainsFunc(o.Family.Root.Places, func(p *Place) bool {
			return p.Owners.Has(o.Member) && slices.ContainsFunc(p.Watches, func(w Watch) bool { return w.Gap == g && !slices.Contains(w.Doomed, o.Member) })
		})
		if !survives {
			continue
		}
		fact := fmt.Sprintf(storedSlots[g.Slot.Kind], o.meaning.Gaps[g])
		kind, _, _ := strings.Cut(fact, " ")
		o.add(value{kind: kind, v: g.Var, fact: fact})
		for _, field := range ownFields(g.Deferred) {
			o.add(value{kind: kind, v: g.Var, field: field, fact: fact})
		}
	}
}

// ownFields returns those that some conditions read of the event at hand.
func ownFields(conds []*Cond) (fields []*ir.Field) {
	for _, c := range conds {
		ir.Inspect(c.Source, func(e ir.Expr) {
			if ref, ok := e.(*ir.FieldRef); ok && ref.Var == nil {
				fields = append(fields, ref.Field)
			}
		})
	}
	return fields
}

func (o *outliner) lookback(g *Gap) {
	written := o.Query.Vars[o.numbers[g.Var]-1]
	o.begin(fmt.Sprint("before ", o.meaning.Gaps[g]), "", o.Query.Vars, int64(g.Lookback.Window), 0)
	o.declaredKey(g.Var, written.Key)
	for _, field := range ownFields(slices.Concat(g.Conds, g.Deferred)) {
		o.add(value{kind: "event", v: g.Var, fact: "event"})
		o.add(value{kind: "latest", v: g.Var, field: field, fact: "event"})
	}
}

func (o *outliner) history(number int, h *ir.History) {
	age := h.Age
	if h.Events > 0 {
		age = ir.Forever
	}
	o.begin(fmt.Sprint("history ", number), h.Var.Event.Name+" "+h.Var.Name, []*ir.Var{h.Var}, int64(age), 0)
	for i, e := range h.Exprs {
		field := ir.FormulaField(e, h.Pos)
		if ref, ok := e.(*ir.FieldRef); ok {
			field = ref.Field
		}
		o.add(value{kind: "history", field: field, fact: fmt.Sprint("value ", i+1)})
	}
}

// slots adds what steps have stored.
func (o *outliner) slots() {
	var conds []*Cond
	for _, s := range o.steps() {
		conds = append(conds, s.Conds...)
	}
	for _, g := range o.gaps() {
		conds = slices.Concat(conds, g.Conds, g.Deferred)
	}
	var tested []*Slot
	for _, c := range conds {
		eachRead(func(r *Read) { tested = append(tested, r.Slot) }, c.Expr)
	}
	var screens []*Slot
	eachRead(func(r *Read) { screens = append(screens, r.Running...) }, o.Screens...)
	for _, s := range o.Slots {
		v := o.valueIn(s)
		// The last event of a match overwrites these before its results read them.
		renewed := (s.Kind == Latest || s.Kind == LatestEvent || s.Kind == Previous || s.Kind == HadPrevious) && o.endsEveryMatch(s.Var) && !slices.Contains(tested, s)
		if renewed || v.v != nil && !o.mayHold(v.v) {
			continue
		}
		if slices.Contains(screens, s) {
			v.kind = "screen"
		}
		if o.add(v); s.Kind == Events || s.Kind == LatestEvent {
			o.storedFields(s, v.fact)
		}
	}
}

func eachRead(visit func(*Read), exprs ...ir.Expr) {
	for _, e := range exprs {
		ir.Inspect(e, func(e ir.Expr) {
			if r, ok := e.(*Read); ok {
				visit(r)
			}
		})
	}
}

func (o *outliner) valueIn(s *Slot) value {
	v := value{kind: outlinedSlots[s.Kind], v: s.Var, field: s.Field, fact: o.storedName(s), optional: slices.Contains(o.keySlots, s)}
	if s.Kind == Running {
		v.kind = s.Accumulator.Info().Stored
	}
	if s.Kind == TypeLatest || s.Kind == TypeSeen {
		takers := slices.DeleteFunc(slices.Clone(o.Query.Vars), func(v *ir.Var) bool { return v.Negated || v.Event != s.Event })
		if len(takers) == 1 {
			v.kind, v.v = strings.TrimPrefix(v.kind, "type"), o.vars[takers[0]]
		}
	}
	if v.kind == "has" {
		v.at, v.decided = o.placesWith(v.v)
	}
	// Each run has its own running values, but judging counts on an older run's being no less.
	judged := o.Having != nil && s.Kind == Running && slices.Contains([]ir.Accumulator{ir.Tally, ir.Least, ir.Greatest}, s.Accumulator)
	for _, stage := range o.Family.Stages {
		if slices.Contains(stage.Totals, s) && (s.InLoop() == Shared || judged) {
			v.loop = o.nodeOf(stage.Place)
		}
	}
	return v
}

// nodeOf returns 0 for a place that is not the query's.
func (o *outliner) nodeOf(p *Place) int {
	if i := slices.IndexFunc(o.meaning.Places, func(known PlaceMeaning) bool { return known.Place == p }); i >= 0 {
		return o.meaning.Places[i].Node
	}
	return 0
}

// storedFields adds the fields that are read from the events in a slot. Only results read any.
func (o *outliner) storedFields(s *Slot, fact string) {
	results := slices.Concat(o.Columns, []ir.Expr{o.Having})
	for _, export := range o.Exports {
		results = append(results, export.Expr)
	}
	add := func(kind string, fields ...*ir.Field) {
		if kind != "list" && o.endsEveryMatch(s.Var) {
			return
		}
		for _, field := range fields {
			o.add(value{kind: kind, v: s.Var, field: field, fact: fact})
		}
	}
	eachRead(func(r *Read) {
		if r.Slot != s {
			return
		}
		switch source := r.Source.(type) {
		case *ir.FieldRef:
			add("latest", source.Field)
		case *ir.Aggregate:
			add(map[bool]string{true: "latest", false: "list"}[source.Func == ir.Last], source.Field)
		case *ir.VarRef:
			if !source.List {
				add("whole", nil)
			}
			add(map[bool]string{true: "list", false: "latest"}[source.List], s.Var.Event.Fields...)
		}
	}, results...)
}

// mayHold reports whether a waiting run can have an event in a variable.
func (o *outliner) mayHold(v *ir.Var) bool {
	return slices.ContainsFunc(o.steps(), func(s *Step) bool { return s.Var == v && o.waitsAfter(s) })
}

// endsEveryMatch reports whether each match is completed by an event that a variable takes.
func (o *outliner) endsEveryMatch(v *ir.Var) bool {
	return !o.Timed && !o.Ends && !slices.ContainsFunc(o.Family.Root.Places, func(p *Place) bool {
		completes := slices.ContainsFunc(p.Exits, func(exit *Exit) bool { return exit.Member == o.Member && !exit.Now.Shut() })
		return completes && (p.Step == nil || p.Step.Var != v)
	})
}

// placesWith returns the nodes at which a waiting thread has an event in a variable, if its place decides that.
func (o *outliner) placesWith(v *ir.Var) (nodes []int, decided bool) {
	type state struct {
		place *Place
		has   bool
	}
	reached := map[state]bool{}
	var visit func(state)
	visit = func(s state) {
		if reached[s] {
			return
		}
		reached[s] = true
		for _, e := range s.place.AllEdges() {
			if e.To.Owners.Has(o.Member) {
				visit(state{e.To.Place.Top(), s.has || e.To.Var == v})
			}
		}
	}
	visit(state{o.Family.Start(), false})
	for _, p := range o.meaning.Places {
		switch with := reached[state{p.Place, true}]; {
		case !with || p.Place.Step != nil && !o.waitsAfter(p.Place.Step):
		case reached[state{p.Place, false}]:
			return nil, false
		default:
			nodes = append(nodes, p.Node)
		}
	}
	return nodes, true
}
