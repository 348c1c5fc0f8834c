package decode

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
)

// Go takes more than linear time to compile a function, so long lists of statements, cases and terms
// are spread over a tree of functions. A short list is spelled in place.

// parts says how to spell the functions that a list is spread over.
type parts struct {
	words      string // of their names
	parameters string
	arguments  string
	// The statements may set this variable, of this type.
	result, resultType string
}

// part declares a function, and returns the statement that calls it.
func (e *emitter) part(p parts, body gosrc.Block) jen.Code {
	name := e.name(p.words + "Part")
	if p.result == "" {
		e.declare("func $($) {\n$\n}", name, p.parameters, body)
		return gosrc.Code("$($)", name, p.arguments)
	}
	e.declare("func $($) ($ $) {\n$\nreturn $\n}", name, p.parameters, p.result, p.resultType, body, p.result)
	return gosrc.Code("$ = $($)", p.result, name, p.arguments)
}

// sequence spells statements that run one after another.
func (e *emitter) sequence(p parts, statements gosrc.Block) gosrc.Block {
	for most := e.plan.Limits.Function; len(statements) > most; {
		var calls gosrc.Block
		for some := range slices.Chunk(statements, most) {
			calls = append(calls, e.part(p, some))
		}
		statements = calls
	}
	return statements
}

// numbered is the one value of a case, and its body.
type numbered struct {
	number      int
	value, body jen.Code
}

// choice spells a switch on a number. The cases are in order.
func (e *emitter) choice(p parts, subject string, cases []numbered) gosrc.Block {
	spell := func(tag string, cases []numbered) gosrc.Block {
		var branches []branch
		for _, c := range cases {
			branches = append(branches, branch{[]jen.Code{c.value}, c.body})
		}
		return dispatch(tag, branches)
	}
	most, tag := e.plan.Limits.Function, subject
	for width := most; len(cases) > most; width *= most {
		var groups []numbered
		for len(cases) > 0 {
			group, size := cases[0].number/most, 1
			for size < len(cases) && cases[size].number/most == group {
				size++
			}
			groups, cases = append(groups, numbered{group, jen.Lit(group), e.part(p, spell(tag, cases[:size]))}), cases[size:]
		}
		cases, tag = groups, subject+" / "+expr.Whole(int64(width))
	}
	return spell(tag, cases)
}

// joined spells tests of a node, joined by expr.And or expr.Or.
func (e *emitter) joined(join func(...expr.Term) expr.Term, terms []expr.Term) expr.Term {
	for most := e.plan.Limits.Function; len(terms) > most; {
		var calls []expr.Term
		for some := range slices.Chunk(terms, most) {
			name := e.name("TestPart")
			e.declare("func $(t *ceq.Tree, n ceq.Node) bool {\nreturn $\n}", name, join(some...).Code())
			calls = append(calls, expr.Atom("$(t, n)", name))
		}
		terms = calls
	}
	return join(terms...)
}
