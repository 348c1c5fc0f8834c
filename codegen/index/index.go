// Package index prints a predicate index as Go.
//
// Emit turns an Index of package nfa/index into its data, and a method that returns the ids of the
// conditions that hold:
//
//	code := index.Emit(plan, index.Site{
//		Speller:  speller,
//		Receiver: "m *Matcher", Name: "testLogin", Params: []index.Param{{Name: "e", Type: jen.Id("*Login")}},
//		State:    "m.loginIndex", Data: "ceqLoginIndex",
//	})
//
// gives, in code.Decls,
//
//	func (m *Matcher) testLogin(e *Login) []int32
//	var ceqLoginIndex = index.Source{V1: `...`}
//
// The caller adds the declarations to the file, and a field of StateType for Site.State. That field's
// zero value works, and holds nothing for a snapshot. code.Prepare is a statement for the constructor,
// where the receiver must have its name. It builds the tables, once a process, and the state; without
// it the first event does so, and allocates.
//
// The ids are the places of the conditions in the list that the Index was built from. Each comes once,
// in any order. The caller may sort the slice, which lasts until the method is called again.
//
// The method recases texts in space of its own, but subjects and opaque tests are spelled by the
// Speller: if they use lower, upper or ILIKE, the caller resets Speller.Text before each event, as for
// any other expression. Speller.Constants may gain declarations.
//
// Further functions are named Name+"Subjects", Name+"Opaque", and those with a number, which the
// caller must leave free. None has more than 64 subjects or tests. They add one variable, test, and
// keep no parameter. The file imports RuntimePath, which is called index.
package index

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/nfa/index"
)

// RuntimePath is the import path of the package that runs an index.
const RuntimePath = expr.IndexRuntime

// mostPerFunction bounds the subjects, opaque tests or calls in one function.
const mostPerFunction = 64

// Site says where an index goes. Its strings are Go.
type Site struct {
	// Speller spells subjects and opaque tests, given the receiver and the parameters.
	Speller  expr.Speller
	Receiver string // such as "m *Matcher", or empty for plain functions
	Name     string
	Params   []Param
	State    string // a variable of StateType, reached from the receiver or a parameter
	Data     string // a free package-level name
}

// Param is a parameter of the generated functions.
type Param struct {
	Name string
	Type jen.Code
}

// Code is an index in Go.
type Code struct {
	Decls   gosrc.Block
	Prepare jen.Code
}

// StateType spells the type of Site.State.
func StateType() *jen.Statement { return jen.Qual(RuntimePath, "State") }

// Emit prints an index.
func Emit(x *index.Index, site Site) Code {
	e := &emitter{Site: site}
	var body gosrc.Block
	body.Add("$.Begin(&$)", site.State, site.Data)
	body.Append(e.feeds(x.Subjects))
	if len(x.Opaque) == 0 {
		body.Add("return $.Judge(nil)", site.State)
	} else {
		body.Add("return $.Judge(func(test int) (bool, bool) { return $ })", site.State, e.opaque(x))
	}
	decls := gosrc.Block{e.function(site.Name, "returns the conditions of "+site.Data+" that hold, in any order.", "", "[]int32", body)}
	decls.Append(e.helpers)
	decls.Add("$\nvar $ = ${V1: $}", gosrc.Comment("%s is an index of %d conditions.", site.Data, x.Conds),
		site.Data, jen.Qual(RuntimePath, "Source"), "`\n"+x.String()+"`")
	return Code{decls, gosrc.Code("$.Prepare(&$)", site.State, site.Data)}
}

type emitter struct {
	Site
	helpers gosrc.Block
}

var feeders = [...]string{index.Texts: "Text", index.Integers: "Int", index.Floats: "Float", index.Bools: "Bool", index.Addresses: "Address"}

// feeds returns statements that feed every subject, through a tree of functions if there are many.
func (e *emitter) feeds(subjects []index.Subject) gosrc.Block {
	var statements gosrc.Block
	for i, s := range subjects {
		v, feeder := e.Speller.Value(s.Expr), feeders[s.Domain]
		if s.Expr.Type().List {
			feeder = "Texts"
		}
		statements.Append(expr.If(v.Valid, gosrc.Block{gosrc.Code("$.$($, $)", e.State, feeder, i, v.Code.Code())}))
	}
	for made := 0; len(statements) > mostPerFunction; {
		var calls gosrc.Block
		for part := range slices.Chunk(statements, mostPerFunction) {
			made++
			name := fmt.Sprint(e.Name, "Subjects", made)
			e.helpers = append(e.helpers, e.function(name, "feeds some of the subjects.", "", "", part))
			calls.Add("$", e.call(name, ""))
		}
		statements = calls
	}
	return statements
}

// opaque declares a tree of functions that compute the opaque tests, and returns a call of its root.
func (e *emitter) opaque(x *index.Index) string {
	cases := make([]gosrc.Block, len(x.Opaque))
	for i, test := range x.Opaque {
		v := e.Speller.Value(test)
		cases[i] = append(gosrc.Block{gosrc.Comment("%s", index.Describe(test))},
			expr.If(v.Valid, gosrc.Block{gosrc.Code("return $, true", v.Code.Code())})...)
	}
	tag, width, made := "test", 1, 0
	for len(cases) > mostPerFunction {
		var calls []gosrc.Block
		for part := range slices.Chunk(cases, mostPerFunction) {
			made++
			call := e.dispatch(fmt.Sprint(e.Name, "Opaque", made), tag, len(calls)*mostPerFunction, part)
			calls = append(calls, gosrc.Block{gosrc.Code("return $", call)})
		}
		width *= mostPerFunction
		cases, tag = calls, fmt.Sprint("test / ", width)
	}
	return e.dispatch(e.Name+"Opaque", tag, 0, cases)
}

// dispatch declares a function that switches over cases numbered from first, and returns a call of it.
func (e *emitter) dispatch(name, tag string, first int, cases []gosrc.Block) string {
	var clauses, body gosrc.Block
	for i, statements := range cases {
		clauses.Add("case $:\n$", first+i, statements)
	}
	body.Add("switch $ {\n$\n}\nreturn false, false", tag, clauses)
	e.helpers = append(e.helpers, e.function(name, "computes a test for the index, and says whether it has a value.", "test int", "(bool, bool)", body))
	return e.call(name, "test")
}

func (e *emitter) function(name, doc, lastParam, results string, body gosrc.Block) jen.Code {
	var params []jen.Code
	for _, p := range e.Params {
		params = append(params, jen.Id(p.Name).Add(p.Type))
	}
	if lastParam != "" {
		params = append(params, jen.Id(lastParam))
	}
	receiver := ""
	if e.Receiver != "" {
		receiver = "(" + e.Receiver + ") "
	}
	return gosrc.Code("$\nfunc $$($) $ {\n$\n}", gosrc.Comment("%s %s", name, doc), receiver, name, jen.List(params...), results, body)
}

func (e *emitter) call(name, lastArg string) string {
	var args []string
	for _, p := range e.Params {
		args = append(args, p.Name)
	}
	if lastArg != "" {
		args = append(args, lastArg)
	}
	if receiver, _, ok := strings.Cut(e.Receiver, " "); ok {
		name = receiver + "." + name
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}
