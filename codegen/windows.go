package codegen

import (
	"fmt"
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa/plan"
)

// duration spells a window as people read it.
func duration(d time.Duration) jen.Code {
	if d == ir.Forever {
		return code("runtime.Forever")
	}
	units := []time.Duration{time.Hour, time.Minute, time.Second, time.Millisecond}
	for i, name := range []string{"Hour", "Minute", "Second", "Millisecond"} {
		if d != 0 && d%units[i] == 0 {
			return code("$*time."+name, expr.Whole(int64(d/units[i])))
		}
	}
	return code(expr.Whole(int64(d)))
}

// window describes one of the family's windows to the runtime.
func (f *family) window(i int) jen.Code {
	w := f.Windows[i]
	members := []jen.Code{code("Length: $", f.length(&w.Window))}
	if w.Each {
		members = append(members, code("Each: true"))
	} else if w.Exact {
		members = append(members, code("Exact: true"))
	}
	if w.Level > 0 && !w.Each {
		members = append(members, code("Level: $", w.Level))
	}
	if w.Window != ir.Forever && (!w.Last || w.Reports || f.Traced) {
		members = append(members, code("Close: $", f.emitClose(i)))
	}
	return code("{$}", gosrc.List(members...))
}

// emitClose declares the method that closes a window on one run.
func (f *family) emitClose(i int) string {
	w, name := f.Windows[i], f.member("Close")
	if len(f.Windows) > 1 {
		name = f.member(fmt.Sprint("Close", i+1))
	}
	body := append(f.because("at", "its window closed"), f.completeBy(fmt.Sprint("Timeout", i+1), "at", w.Completes)...)
	if w.Last {
		body.Append(f.dropOldest(false))
	} else {
		body.Append(expr.If(f.retire(setOfMembers(w.Members).literal(f.setType, "")), lines("$.Outlive(id, r, $)", f.runs, i+1)))
	}
	if w.Reports {
		body.Append(f.clearDisjoint())
	}
	f.method(name, fmt.Sprintf("closes a window on a run of %s.", f.label),
		"(id uint32, r *$, at int64) {\n$\n}", f.runType, f.space.atKeyOfRun(body))
	return name
}

// completeBy returns a call that finishes the queries which run r completes with no event.
func (f *family) completeBy(suffix, end string, completions plan.Completions) block {
	if len(completions) == 0 {
		return nil
	}
	body := f.strategy.complete(completions)
	name := f.helper(f.Family, f.own(suffix), func(name string) jen.Code {
		return f.methodDecl(name, "finishes the queries that a run completes by ending.", "(k *$, id uint32, r *$, now int64) {\n$\n}", f.space.state, f.runType, body)
	})
	return append(f.tell("Judge(id)"), code("$(k, id, r, $)", name, end))
}

// completeAt runs then, with a call that finishes it, for each query that a thread completes.
func (f *family) completeAt(s site, completions []plan.Completion, then func(q *plan.Query, finish term) block) (body block) {
	for _, c := range completions {
		test := f.gate(s, c.Gate, nil)
		if f.Sets {
			test = expr.And(setOf(c.Query).meets(s.alive), test)
		}
		body.Append(expr.If(test, then(c.Query, f.finish(c.Query, s, nil))))
	}
	return body
}
