package codegen

// A batch copies its events into a slice for each type, and pushes them by the methods that push one.
// So its results are theirs. All that it adds is to hash keys early, for runtime.Ahead to fetch.

import (
	"slices"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa/plan"
)

// batchNames returns the batch's type and the matcher's method that makes one. They give way to the
// names of events and to those that the package declares.
func (g *generator) batchNames() (goType, constructor string) {
	p := g.Program
	goType, constructor = g.matcher+"Batch", "NewBatch"
	for slices.Contains(p.Neighbours, goType) || slices.ContainsFunc(p.Events, func(e *ir.Event) bool { return g.names.Event(e) == goType }) {
		goType += "_"
	}
	for slices.Contains(p.Neighbours, g.matcher+"."+constructor) {
		constructor += "_"
	}
	return goType, constructor
}

// batchDecls declares the batch, and what the host and shards need to fetch ahead.
func (g *generator) batchDecls() block {
	goType, constructor := g.batchNames()
	b := newReceiver(g.declarations, "b", goType, "m", "order", "empty")
	var adds, empties block
	var pushes, expects []clause
	for _, e := range g.Program.Events {
		if e.Query != nil {
			continue
		}
		events, expect := b.name(e, "events"+goname.Exported(e.Name)), g.expectMethod(g.Event(e))
		add, push := g.batchEvent(b, e, events, expect)
		adds.Append(add)
		empties.Add("$ = $[:0]", events, events)
		pushes = append(pushes, clause{g.names.Kind(e), push})
		if expect != "" {
			expects = append(expects, clause{g.names.Kind(e), lines("$(a, (*$)(e))", expect, g.names.Event(e))})
		}
	}
	var expectKeys block
	if len(expects) > 0 {
		expectKeys = g.switchInParts("expectKeys", signature{code("a *runtime.Ahead, kind int32, e unsafe.Pointer"), "a, kind, e"}, "kind", expects)
	}
	decls := block{
		code(`// $ collects events of any types, to push them together. That is faster when the matcher holds many keys.
			type $ struct {
				m *$
				order runtime.Batch
				$
			}`, goType, goType, g.matcher, b.fields),
		g.methodDecl(constructor, "returns an empty batch, which can be filled and pushed again and again.", "() *$ { return &${m: m} }", goType, goType),
	}
	decls.Append(adds)
	return append(decls,
		b.methodDecl("Push", "pushes the events in order, and empties the batch. It tells refused, unless nil, of each error, and returns the first.",
			`(refused func(i int, err error)) error {
				if !b.order.Begin(&m.core) {
					return runtime.ErrBusy
				}
				defer b.empty()
				for items := b.order.Next(); len(items) > 0; items = b.order.Next() {
					for _, item := range items {
						$
					}
				}
				return b.order.Err()
			}`, b.switchInParts("push", signature{code("item runtime.BatchItem, refused func(int, error)"), "item, refused"}, "item.Kind", pushes)),
		b.methodDecl("empty", "ends a push.", "() {\nb.order.End()\n$\n}", b.inParts("empty", signature{code(""), ""}, empties)),
		g.methodDecl("expectKeys", "notes the keys of an event of any kind.", "(a *runtime.Ahead, kind int32, e unsafe.Pointer) {\n$\n}", expectKeys),
	)
}

// batchEvent returns the method that adds an event to the slice events, and the code that pushes it.
func (g *generator) batchEvent(b *receiver, e *ir.Event, events, expect string) (add, push block) {
	const doc = "adds a copy of an event."
	name, event := "Add"+goname.Exported(e.Name), g.names.Event(e)
	note := func(pointer string) (body block) {
		if expect != "" {
			body.Add("if m.core.Large() {\n$(&b.order.Ahead, $)\n}", expect, pointer)
		}
		body.Add("b.order.Add($, len($))", g.names.Kind(e), events)
		return body
	}
	if e.Struct == nil {
		b.addField(events, code("[]$", event))
		copied := expr.Atom("*e")
		if g.Event(e).Read && hasLists(e.Fields) {
			copied = g.lastingCopy(e, "e")
		}
		return block{b.methodDecl(name, doc, "(e *$) {\n$\n$ = append($, $)\n}", event, note("e"), events, events, copied.Code())},
			lines("b.order.Note(item, m.$(&$[item.Index]), refused)", goname.Push(e), events)
	}
	// The user's struct may have changed by the time of the push, so it is read at once.
	failures := b.name(e, "failures"+goname.Exported(e.Name))
	b.addField(events, code("[]$", event))
	b.addField(failures, code("[]error"))
	read, _ := g.flatten(e)
	read = g.withSpares(b, e, read)
	if g.Event(e).Read && hasStrings(e.Fields) {
		read.Add("flat = $(&flat)", g.copyMethod(e))
	}
	add = block{b.methodDecl(name, doc, `(e *$) {
		var flat $
		err := func() error {
			$
			return nil
		}()
		$
		$, $ = append($, flat), append($[:len($)], err)
	}`, boundType(e), event, read, note("&flat"), events, failures, events, failures, events)}
	return add, lines(`err := $[item.Index]
		if err == nil {
			err = m.$(&$[item.Index])
		}
		b.order.Note(item, err, refused)`, failures, goname.Push(e), events)
}

// expectMethod declares the method that notes an event's keys, and returns it, or "" if there are none.
func (g *generator) expectMethod(in *plan.Event) string {
	var body block
	for _, lookup := range g.Ahead(in) {
		s := g.spaces[lookup.Table]
		key := s.keyOf(lookup.Side)
		body.Append(expr.If(key.valid, lines("a.Expect(&$.Layout, $($))", s.field, s.hash(), key.code)))
	}
	if len(body) == 0 {
		return ""
	}
	name := g.name(in, "keysOf"+goname.Exported(in.Event.Name))
	g.method(name, "notes the keys that an event will look up.", "(a *runtime.Ahead, e *$) {\n$\n}", g.names.Event(in.Event), body)
	return name
}
