package codegen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
)

// receiver is a struct that has generated methods: the matcher, as m, or in a large rule set the
// automaton of one row of a shape, as q. Its members go by their selectors, such as m.byUser.
type receiver struct {
	out       *declarations
	variable  string
	goType    string
	members   *scope
	fields    block
	setup     block // the statements that start it
	made      map[nameKey]bool
	eventType func(*ir.Event) string // the struct in which its methods take an event
}

// declarations are those that follow the API.
type declarations struct {
	decls  block
	extras block // helpers that were made on demand
}

func newReceiver(out *declarations, variable, goType string, reserved ...string) *receiver {
	return &receiver{out: out, variable: variable, goType: goType, members: newScope(reserved...), made: map[nameKey]bool{}}
}

// name returns the selector of a member, and the same again for the same owner.
func (r *receiver) name(owner any, base string) string {
	return r.variable + "." + r.members.name(owner, base)
}

func (r *receiver) bare(selector string) string { return strings.TrimPrefix(selector, r.variable+".") }

func (r *receiver) addField(selector string, goType jen.Code) {
	r.fields.Add("$ $", r.bare(selector), goType)
}

// method declares a method. Its signature and body are written as for gosrc.Code.
func (r *receiver) method(name, doc, format string, args ...any) {
	r.out.decls = append(r.out.decls, r.methodDecl(name, doc, format, args...))
}

func (r *receiver) methodDecl(name, doc, format string, args ...any) jen.Code {
	rest := code(format, args...)
	if r.variable != "m" && (block{rest}).Mentions("m") {
		rest = code(strings.Replace(format, " {\n", " {\nm := "+r.variable+".m\n", 1), args...)
	}
	return code("$\nfunc ($ *$) $$", gosrc.Comment("%s %s", r.bare(name), doc), r.variable, r.goType, r.bare(name), rest)
}

// helper returns the selector of a member, and declares it the first time.
func (r *receiver) helper(owner any, base string, declare func(name string) jen.Code) string {
	name := r.name(owner, base)
	if key := (nameKey{owner, base}); !r.made[key] {
		r.made[key] = true
		decl := declare(name)
		r.out.extras = append(r.out.extras, decl)
	}
	return name
}

// mostInFunction bounds the cases or the statements of a function that would grow with the rule set.
const mostInFunction = 64

// signature is a method's parameters, and the arguments that hand them on.
type signature struct {
	parameters jen.Code
	arguments  string
}

// inParts returns some statements, or if they are many, calls of methods that each hold some.
func (r *receiver) inParts(name string, s signature, statements block) (calls block) {
	if len(statements) <= mostInFunction {
		return statements
	}
	for part := range slices.Chunk(statements, mostInFunction/4) {
		calls.Append(r.part(name, len(calls), s, part))
	}
	return r.inParts(name+"Group", s, calls)
}

func (r *receiver) part(name string, number int, s signature, body block) block {
	part := r.name(name, fmt.Sprint(r.bare(name), "Part", number+1))
	r.out.extras = append(r.out.extras, r.methodDecl(part, "is a part of a long method.", "($) {\n$\n}", s.parameters, body))
	return lines("$($)", part, s.arguments)
}

// clause is a case of a switch on a number.
type clause struct {
	label string
	body  block
}

// switchInParts is a switch that must meet one of its cases or do nothing. Their labels ascend.
func (r *receiver) switchInParts(name string, s signature, tag string, clauses []clause) block {
	var cases block
	if len(clauses) <= mostInFunction {
		for _, c := range clauses {
			cases.Add("case $:\n$", c.label, c.body)
		}
		return lines("switch $ {\n$\n}", tag, cases)
	}
	for part := range slices.Chunk(clauses, max(mostInFunction, len(clauses)/mostInFunction+1)) {
		inner := r.switchInParts(fmt.Sprint(name, len(cases)+1), s, tag, part)
		cases.Add("case $ <= $:\n$", tag, part[len(part)-1].label, r.part(name, len(cases), s, inner))
	}
	return lines("switch {\n$\n}", cases)
}

// chooseInParts is switchInParts for a tag that is the place of one of some bodies.
func (r *receiver) chooseInParts(name string, s signature, tag string, bodies []block) block {
	if len(bodies) == 1 {
		return bodies[0]
	}
	clauses := make([]clause, len(bodies))
	for i, body := range bodies {
		clauses[i] = clause{strconv.Itoa(i), body}
	}
	return r.switchInParts(name, s, tag, clauses)
}
