package codegen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/plan"
)

// emitSnapshots declares Snapshot and Restore, and describes the matcher's state to them.
func (g *generator) emitSnapshots() {
	var queries, tables, held, stores block
	for _, m := range g.Queries {
		queries.Add("{Name: $, Print: $},", jen.Lit(m.Query.Name), jen.Lit(m.Print()))
	}
	for _, f := range g.Families {
		tables.Append(g.families[f].tables())
	}
	for kind, e := range g.Program.Events {
		if e.Query == nil && g.Event(e).Read {
			held.Add("$.Waiting(&m.$, $),", g.describeEvent(e, g.names.Event(e), e.Fields), g.heldPool(e), kind)
		}
	}
	for _, in := range g.Events {
		if e := in.Event; in.Stored {
			stores.Add("$.In(&$),", g.describeEvent(e, g.keptType(e), in.Kept), g.trail(e))
		}
	}
	if len(tables) > 0 {
		stores = lines("stores := []snapshot.Store{\n$\n}", stores)
	} else {
		stores = nil
	}
	queryList := g.global(nil, "Queries")
	g.decls.Add("var $ = []snapshot.Query{\n$\n}", queryList, queries)
	g.method("Snapshot", "writes all that the matcher holds, so that Restore can go on from here.", `(w io.Writer) error {
		return snapshot.Write(w, m.state())
	}`)
	g.method("Restore", "replaces all that the matcher holds with a snapshot. After an error the matcher is as it was.", `(r io.Reader) error {
		return snapshot.Restore(r, m.state(), func() {
			options := m.core.Options
			*m = ${handlers: m.handlers, decoding: m.decoding$}
			m.init(options)
		})
	}`, g.matcher, g.keptParams())
	g.method("state", "describes the matcher to snapshots.", `() *snapshot.Matcher {
		$
		return &snapshot.Matcher{
			Core: &m.core,
			Queries: $,
			Tables: []snapshot.Table{
				$
			},
			Held: []snapshot.Held{
				$
			},
		}
	}`, stores, queryList, tables, held)
}

func (g *generator) describeEvent(e *ir.Event, goType string, fields []*ir.Field) jen.Code {
	var names, pointers []jen.Code
	for _, f := range fields {
		names, pointers = append(names, jen.Lit(nfa.FieldMeaning(f))), append(pointers, code("&e.$", goname.Field(f)))
	}
	return code("snapshot.Event[$]{\nName: $,\nFields: []string{$},\nPoint: func(e *$) []any { return []any{$} },\n}",
		goType, jen.Lit(e.Name), jen.List(names...), goType, jen.List(pointers...))
}

// storeOf is Go for the snapshot.Store of an event type.
func (g *generator) storeOf(e *ir.Event) string {
	stored := slices.DeleteFunc(slices.Clone(g.Events), func(in *plan.Event) bool { return !in.Stored })
	return fmt.Sprintf("stores[%d]", slices.Index(stored, g.Event(e)))
}

// tables declares the methods that describe a family's runs and memos, and returns calls of them.
func (f *family) tables() block {
	if !f.Strategy.HasRuns {
		return nil
	}
	slots := f.Saved
	var users, calls block
	lookers := map[*nfa.Gap]block{}
	for _, m := range f.Queries {
		meaning := m.Meaning()
		users.Add(`{Query: $, Part: "runs", Places: $, Facts: $},`, m.Index, placeList(meaning.Places), factList(meaning.Slots, slots))
		for _, l := range f.Lookbacks {
			gap, facts := l.Gap, ""
			node, used := meaning.Gaps[gap]
			if !used {
				continue
			}
			if l.Events {
				facts = `, Facts: []snapshot.Fact{{Name: "event"}}`
			}
			lookers[gap] = append(lookers[gap], code(`{Query: $, Part: "before $"$},`, m.Index, node, facts))
		}
		if m.Quiet != nil {
			calls.Append(f.memos[m.Quiet].table(lines(`{Query: $, Part: "quiet"},`, m.Index)))
		}
	}
	for _, l := range f.Lookbacks {
		calls.Append(f.memos[l.Lookback].table(lookers[l.Gap]))
	}
	return append(calls, f.runTable(users, slots)...)
}

func placeList(places []nfa.PlaceMeaning) jen.Code {
	items := make([]string, len(places))
	for i, p := range places {
		items[i] = fmt.Sprintf("{Value: %d, Node: %d}", p.Place.ID, p.Node)
	}
	return code("[]snapshot.Place{$}", strings.Join(items, ", "))
}

func factList(facts []nfa.SlotMeaning, slots []*nfa.Slot) jen.Code {
	var items []jen.Code
	for _, fact := range facts {
		item := code("Name: $, Slot: $", strconv.Quote(fact.Name), slices.Index(slots, fact.Slot))
		if fact.Places != nil {
			item = code("$, Places: $", item, placeList(fact.Places))
		}
		if fact.Most != 0 {
			item = code("$, Most: $", item, fact.Most)
		}
		items = append(items, code("{$}", item))
	}
	return code("[]snapshot.Fact{$}", jen.List(items...))
}

// tableParts is what differs between the descriptions of runs and of memos. Each sees r and k, and
// Add sees key, k and now; both see thread and the variable t.
type tableParts struct {
	runs       string
	state      jen.Code
	variables  block
	members    block
	each, add  block
	userList   block
	name, what string
}

func (f *family) declareTable(p tableParts) block {
	s, users := f.space, f.global(p.name, goname.Exported(p.name)+"Users")
	readKey, findKey := lines("k := &m.$", s.field), lines("key, k := uint32(0), &m.$", s.field)
	var pointers []string
	if s.Hashed() {
		p.variables.Add("var value $", s.keyType)
		readKey = lines("entry := m.$.At(r.Key)\nk := &entry.State\nvalue = entry.Key", s.field)
		findKey = lines("key := m.$.Add(value, $)\nk := $", s.field, s.hash("value"), s.stateAt("key"))
		for i := range s.Kinds {
			pointers = append(pointers, "&"+s.part("value", i))
		}
	}
	f.decls.Add("var $ = []snapshot.User{\n$\n}", users, p.userList)
	f.method(p.name, "describes "+p.what+" to snapshots.", `(stores []snapshot.Store) snapshot.Table {
		var t, none $
		$
		return snapshot.Table{
			Users: $,
			Key: []any{$},
			$
			Clear: func() { t = none },
			Each: func(visit func(snapshot.Thread)) {
				for id, r := range $.All {
					$
					_, _ = id, k
					$
				}
			},
			Add: func(saved snapshot.Thread) {
				now := saved.Start
				$
				$
			},
		}
	}`, p.state, p.variables, users, strings.Join(pointers, ", "), p.members, p.runs, readKey, p.each, findKey, p.add)
	return lines("m.$(stores),", p.name)
}

func (o *memo) table(users block) block {
	p := tableParts{name: o.name("Table"), what: "what keys remember", runs: o.runs, state: o.state, userList: users}
	p.each = lines("t = r.State\nvisit(snapshot.Thread{Start: r.Start, First: true})")
	if p.add = append(o.forget(), code("m.core.Held++")); o.event != nil {
		p.members, p.add = lines("Slots: []any{snapshot.List{Store: $, List: &t}},", o.storeOf(o.event)), nil
	}
	p.add.Add("$.Prepare()\n_, r := $.Add(&$, key, now)\nr.State = t", o.runs, o.runs, o.chain)
	if p.add.Append(o.space.counted("++")); o.Window != ir.Forever {
		p.add.Append(o.sweeper().arm("now"))
	}
	return o.declareTable(p)
}

func (f *family) runTable(users block, slots []*nfa.Slot) block {
	p := tableParts{name: f.member("Table"), what: "the runs", runs: f.runs, state: jen.Id(f.stateType), userList: users}
	var pointers []jen.Code
	for _, s := range slots {
		switch {
		case s.Length != nil:
			pointers = append(pointers, code("snapshot.List{Store: $, List: &$, Length: &$}", f.storeOf(s.Var.Event), f.slot("t", s), f.slot("t", s.Length)))
		case s.IsList():
			pointers = append(pointers, code("snapshot.List{Store: $, List: &$}", f.storeOf(s.Var.Event), f.slot("t", s)))
		default:
			pointers = append(pointers, code("&$", f.slot("t", s)))
		}
	}
	if p.members.Add("Slots: []any{$},", jen.List(pointers...)); f.Sets {
		p.members.Add("Alive: t.alive[:],")
	}
	var age block
	if f.FirstSeen != nil {
		// The same line turns the key's count at the start into the count since, and back.
		age.Add("$ = $ - $", f.slot("t", f.FirstSeen), f.seen, f.slot("t", f.FirstSeen))
	}
	f.strategy.describe(&p, age)
	return f.declareTable(p)
}
