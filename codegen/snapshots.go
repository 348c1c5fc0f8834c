package codegen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
)

// emitSnapshots declares Snapshot and Restore, and describes the matcher's state to them.
func (g *generator) emitSnapshots() {
	var numbers, queries block
	outlines := map[string]string{} // in a large rule set most recur, so each has a name
	for i, q := range g.Queries {
		if numbers.Add(g.queryConstant(q)); i == 0 {
			numbers[0] = code("$ = iota", g.queryConstant(q))
		}
		members := code("Name: $, Print: $", jen.Lit(q.Query.Name), jen.Lit(q.Fingerprint()))
		if q.HasState() && g.Shapes == nil {
			members = code("$, Outline: $", members, jen.Lit(q.Outline()))
		} else if q.HasState() {
			outline := q.Outline()
			if outlines[outline] == "" {
				outlines[outline] = g.global(q, fmt.Sprint("Outline", len(outlines)+1))
				g.extras.Add("const $ = $", outlines[outline], jen.Lit(outline))
			}
			members = code("$, Outline: $", members, outlines[outline])
		}
		queries.Add("$: {$},", g.queryConstant(q), members)
	}
	queryList := g.global(nil, "Queries")
	if len(numbers) > 0 {
		g.decls.Add("// The queries, as declared.\nconst (\n$\n)", numbers)
	}
	g.decls.Add("var $ = []snapshot.Query{\n$\n}", queryList, queries)
	g.method("Snapshot", "writes all that the matcher holds, so that Restore can go on from here.", "(w io.Writer) error { return operate.Snapshot(&m.$, w) }", g.methods())
	g.method("Restore", "replaces all that the matcher holds with a snapshot. After an error the matcher is as it was.",
		"(r io.Reader) error { return operate.Restore(&m.$, r) }", g.methods())
	g.method(g.name(nil, "reset"), "makes the matcher new.", `() {
		options := m.core.Options
		*m = ${handlers: m.handlers, decoding: m.decoding$$}
		m.init(options)
	}`, g.matcher, g.keptParams(), g.keptSets())
	g.emitDescription(queryList)
	g.emitState(queryList)
}

// emitState declares the method that gathers the descriptions of all that the matcher holds.
func (g *generator) emitState(queryList string) {
	var parts block
	for _, e := range g.Events {
		if e.Read && e.Event.Query == nil {
			parts.Add("s.AddHeld(snapshot.HeldIn(&$, $))", g.inbox(e), describeEvent(e.Event, e.Event.Fields))
		}
		if e.Stored {
			parts.Add("s.AddStore(snapshot.StoredIn(&$, $))", g.lists(e.Event), describeEvent(e.Event, e.Kept))
		}
	}
	for _, f := range g.coded {
		switch {
		case !f.Strategy.HasRuns:
		case f.Shape != nil:
			parts.Add("for i := range $ {\n$[i].$(s)\n}", f.rows(), f.rows(), f.bare(f.emitDescribe()))
		default:
			parts.Add("$(s)", f.emitDescribe())
		}
	}
	for _, h := range g.Plan.Histories {
		parts = append(parts, g.histories[h.History].describe())
	}
	g.method("state", "describes the matcher to snapshots.", "() *snapshot.Matcher {\ns := &snapshot.Matcher{Core: &m.core, Queries: $}\n$\nreturn s\n}",
		queryList, g.inParts("state", signature{code("s *snapshot.Matcher"), "s"}, parts))
}

func describeEvent(e *ir.Event, fields []*ir.Field) jen.Code {
	names := []jen.Code{jen.Lit(e.Name)}
	for _, f := range fields {
		names = append(names, jen.Lit(nfa.FieldMeaning(f)))
	}
	return gosrc.List(names...)
}

func (f *family) storeOf(e *ir.Event) jen.Code {
	if f.Shape == nil {
		return code("s.Store($)", jen.Lit(e.Name))
	}
	f.namesEvents = true
	return code("s.Store(q.events[$])", slices.Index(f.EventTypes(), e))
}

// keys is Go for the snapshot.Keys of the table.
func (s *space) keys() jen.Code {
	if !s.Hashed() {
		return code("snapshot.NoKeys(&$)", s.field)
	}
	return code("snapshot.KeysIn(&$, $, $)", s.field, len(s.Kinds), s.hash())
}

// emitDescribe declares the method that describes a family's memos and runs, and returns its name.
func (f *family) emitDescribe() string {
	var body block
	lookers := map[*nfa.Gap]block{}
	for _, q := range f.Queries {
		query := f.queryNumber(q)
		if f.Shape != nil {
			query = "int(" + query + ")"
		}
		for _, l := range f.Lookbacks {
			if node, used := q.Meaning().Gaps[l.Gap]; used {
				facts := code(map[bool]string{true: `, Facts: []snapshot.Fact{{Name: "event"}}`}[l.Events])
				lookers[l.Gap] = append(lookers[l.Gap], code(`{Query: $, Part: "before $"$},`, query, node, facts))
			}
		}
		if q.Quiet != nil {
			body.Append(f.memoTable(f.memos[q.Quiet], lines(`{Query: $, Part: "quiet"},`, query)))
		}
	}
	for _, l := range f.Lookbacks {
		body.Append(f.memoTable(f.memos[l.Lookback], lookers[l.Gap]))
	}
	body.Add("var t $\ns.AddTable($)", f.stateType, f.strategy.table(f.layout()))
	f.method(f.member("Describe"), "describes the runs to snapshots.", "(s *snapshot.Matcher) {\n$\n}", body)
	return f.member("Describe")
}

// users is Go for what the runs mean to each query.
func (f *family) users() jen.Code {
	if f.Shape != nil {
		return f.shapeUsers()
	}
	var users block
	for _, q := range f.Queries {
		users.Add("{\nQuery: $, Part: \"runs\",\n$\n},", f.queryConstant(q), f.meaning(q.Meaning(), f.Saved))
	}
	list := f.global(f.Family, f.stem+"Users")
	f.decls.Add("var $ = []snapshot.User{\n$\n}", list, users)
	return code(list)
}

func (f *family) memoTable(o *memo, users block) block {
	var store jen.Code = jen.Nil()
	if o.event != nil {
		store = f.storeOf(o.event)
	}
	return lines("s.AddTable(snapshot.Memos(&$, $, $, []snapshot.User{\n$\n}))", o.all, f.space.keys(), store, users)
}

// meaning is the members of a snapshot.User that tie places and slots to the query as written.
func (f *family) meaning(m nfa.Meaning, saved []*nfa.Slot) (members block) {
	if len(m.Places) > 0 {
		members.Add("Places: $,", f.placeList(m.Places))
	}
	var facts []jen.Code
	for _, slot := range m.Slots {
		fact := code("Name: $, Slot: $", strconv.Quote(slot.Name), slices.Index(saved, slot.Slot))
		if slot.Places != nil {
			fact = code("$, Places: $", fact, f.placeList(slot.Places))
		}
		if slot.Most != 0 {
			fact = code("$, Most: $", fact, slot.Most)
		}
		facts = append(facts, code("{$}", fact))
	}
	if len(facts) > 0 {
		members.Add("Facts: []snapshot.Fact{$},", gosrc.List(facts...))
	}
	return members
}

func (f *family) placeList(places []nfa.PlaceMeaning) jen.Code {
	items := make([]string, len(places))
	for i, p := range places {
		value := strconv.Itoa(p.Place.ID)
		if f.Shape == nil {
			value = f.placeName(p.Place)
		}
		items[i] = fmt.Sprintf("{Value: %s, Node: %d}", value, p.Node)
	}
	return code("[]snapshot.Place{$}", strings.Join(items, ", "))
}

// layout is the snapshot.Layout of the threads, which pass through the variable t.
func (f *family) layout() jen.Code {
	members := lines("Users: $,\nKeys: $,\nThread: &t,", f.users(), f.space.keys())
	var slots []jen.Code
	for _, s := range f.Saved {
		switch {
		case s.Count != nil:
			slots = append(slots, f.savedDistinct(s))
		case s.Length != nil:
			slots = append(slots, code("snapshot.List{Store: $, List: &$, Length: &$}", f.storeOf(s.Var.Event), f.slot("t", s), f.slot("t", s.Length)))
		case s.IsList():
			slots = append(slots, code("snapshot.List{Store: $, List: &$}", f.storeOf(s.Var.Event), f.slot("t", s)))
		default:
			slots = append(slots, code("&$", f.slot("t", s)))
		}
	}
	if len(slots) > 0 {
		members.Add("Slots: []any{$},", gosrc.List(slots...))
	}
	if f.Sets {
		members.Add("Alive: t.alive[:],")
	}
	if f.Strategy.StoresPlace {
		members.Add("Place: &t.place,")
	}
	if f.FirstSeen != nil {
		members.Add("FirstSeen: &$,\nSeen: func(k *$) int64 { return $ },", f.slot("t", f.FirstSeen), f.space.state, f.seen)
	}
	if opened := append(f.space.counted("++"), f.tell("Begin(id)")...); len(opened) > 0 {
		members.Add("Opened: func($ *$, $ uint32) {\n$\n},", used("k", opened), f.space.state, used("id", opened), opened)
	}
	return code("snapshot.Layout[$, $]{\n$\n}", f.stateType, f.space.state, members)
}
