package codegen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
)

// emitSnapshots declares Snapshot and Restore, and describes the matcher's state to them.
func (g *generator) emitSnapshots() {
	var numbers, queries, tables, held, stores block
	for i, q := range g.Queries {
		if numbers.Add(g.queryConstant(q)); i == 0 {
			numbers[0] = code("$ = iota", g.queryConstant(q))
		}
		queries.Add("$: {Name: $, Print: $},", g.queryConstant(q), jen.Lit(q.Query.Name), jen.Lit(q.Fingerprint()))
	}
	for _, f := range g.Families {
		tables.Append(g.families[f].tables())
	}
	for _, e := range g.Events {
		if e.Read && e.Event.Query == nil {
			held.Add("snapshot.HeldIn(&m.$, $),", g.inbox(e), describeEvent(e.Event, e.Event.Fields))
		}
		if e.Stored {
			stores.Add("$: snapshot.StoredIn(&$, $),", jen.Lit(e.Event.Name), g.trail(e.Event), describeEvent(e.Event, e.Kept))
		}
	}
	queryList := g.global(nil, "Queries")
	if len(numbers) > 0 {
		g.decls.Add("// The queries, as declared.\nconst (\n$\n)", numbers)
	}
	g.decls.Add("var $ = []snapshot.Query{\n$\n}", queryList, queries)
	g.method("Snapshot", "writes all that the matcher holds, so that Restore can go on from here.", "(w io.Writer) error { return snapshot.Write(w, m.state()) }")
	g.method("Restore", "replaces all that the matcher holds with a snapshot. After an error the matcher is as it was.", `(r io.Reader) error {
		return snapshot.Restore(r, m.state(), func() {
			options := m.core.Options
			*m = ${handlers: m.handlers, decoding: m.decoding$}
			m.init(options)
		})
	}`, g.matcher, g.keptParams())
	members := lines("Core: &m.core,\nQueries: $,", queryList)
	if len(tables) > 0 {
		members.Add("Tables: []snapshot.Table{\n$\n},", tables)
	}
	if len(held) > 0 {
		members.Add("Held: []snapshot.Held{\n$\n},", held)
	}
	g.method("state", "describes the matcher to snapshots.", "() *snapshot.Matcher {\n$\n}",
		let("stores", code("map[string]snapshot.Store{\n$\n}", stores), lines("return &snapshot.Matcher{\n$\n}", members)))
}

func describeEvent(e *ir.Event, fields []*ir.Field) jen.Code {
	names := []jen.Code{jen.Lit(e.Name)}
	for _, f := range fields {
		names = append(names, jen.Lit(nfa.FieldMeaning(f)))
	}
	return gosrc.List(names...)
}

func storeOf(e *ir.Event) jen.Code { return code("stores[$]", jen.Lit(e.Name)) }

// keys is Go for the snapshot.Keys of the table.
func (s *space) keys() jen.Code {
	if !s.Hashed() {
		return code("snapshot.NoKeys(&m.$)", s.field)
	}
	return code("snapshot.KeysIn(&m.$, $, $)", s.field, len(s.Kinds), s.hash())
}

// tables returns the snapshot.Table of each of a family's memos, and of its runs.
func (f *family) tables() (tables block) {
	if !f.Strategy.HasRuns {
		return nil
	}
	var users block
	lookers := map[*nfa.Gap]block{}
	for _, q := range f.Queries {
		meaning, query := q.Meaning(), f.queryConstant(q)
		users.Add("{\nQuery: $, Part: \"runs\",\n$\n},", query, f.meaning(meaning))
		for _, l := range f.Lookbacks {
			if node, used := meaning.Gaps[l.Gap]; used {
				facts := code(map[bool]string{true: `, Facts: []snapshot.Fact{{Name: "event"}}`}[l.Events])
				lookers[l.Gap] = append(lookers[l.Gap], code(`{Query: $, Part: "before $"$},`, query, node, facts))
			}
		}
		if q.Quiet != nil {
			tables.Append(f.memoTable(f.memos[q.Quiet], lines(`{Query: $, Part: "quiet"},`, query)))
		}
	}
	for _, l := range f.Lookbacks {
		tables.Append(f.memoTable(f.memos[l.Lookback], lookers[l.Gap]))
	}
	return append(tables, f.runTable(users)...)
}

func (f *family) memoTable(o *memo, users block) block {
	var store jen.Code = jen.Nil()
	if o.event != nil {
		store = storeOf(o.event)
	}
	return lines("snapshot.Memos(&$, $, $, []snapshot.User{\n$\n}),", o.all, f.space.keys(), store, users)
}

// meaning is the members of a snapshot.User that tie places and slots to the query as written.
func (f *family) meaning(m nfa.Meaning) (members block) {
	if len(m.Places) > 0 {
		members.Add("Places: $,", f.placeList(m.Places))
	}
	var facts []jen.Code
	for _, slot := range m.Slots {
		fact := code("Name: $, Slot: $", jen.Lit(slot.Name), slices.Index(f.Saved, slot.Slot))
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
		items[i] = fmt.Sprintf("{Value: %s, Node: %d}", f.placeName(p.Place), p.Node)
	}
	return code("[]snapshot.Place{$}", strings.Join(items, ", "))
}

// runTable declares the method that describes the runs, and returns a call of it.
func (f *family) runTable(users block) block {
	name, userList := f.member("Table"), f.global(f.Family, f.stem+"Users")
	members := lines("Users: $,\nKeys: $,\nThread: &t,", userList, f.space.keys())
	var slots []jen.Code
	for _, s := range f.Saved {
		switch {
		case s.Length != nil:
			slots = append(slots, code("snapshot.List{Store: $, List: &$, Length: &$}", storeOf(s.Var.Event), f.slot("t", s), f.slot("t", s.Length)))
		case s.IsList():
			slots = append(slots, code("snapshot.List{Store: $, List: &$}", storeOf(s.Var.Event), f.slot("t", s)))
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
	body := lines("var t $\nreturn $", f.stateType, f.strategy.table(code("snapshot.Layout[$, $]{\n$\n}", f.stateType, f.space.state, members)))
	parameter, argument := code(""), ""
	if body.Mentions("stores") {
		parameter, argument = code("stores map[string]snapshot.Store"), "stores"
	}
	f.decls.Add("var $ = []snapshot.User{\n$\n}", userList, users)
	f.method(name, "describes the runs to snapshots.", "($) snapshot.Table {\n$\n}", parameter, body)
	return lines("m.$($),", name, argument)
}
