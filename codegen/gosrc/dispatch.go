package gosrc

import (
	"fmt"

	"github.com/dave/jennifer/jen"
)

// mostSwitchCases is how many cases share one function. The Go compiler's time grows faster than a
// function's length.
const mostSwitchCases = 16

// Dispatch is a choice by a small number, such as an event's type. Few cases make a switch. Many
// become a function each and a table, so that no function grows with the program.
type Dispatch struct {
	Table    string   // names the table; with a number, also each function
	Selector string   // is never negative
	Params   jen.Code // declares all that the cases read
	Args     string   // passes the same
	Result   jen.Code // the type that every case returns, or nil
	Cases    []Case
}

// Case is one branch of a Dispatch.
type Case struct {
	Value int
	Label string // spells Value
	Body  Block
}

// Code returns the statement that chooses, and the declarations that it needs. The statement does
// nothing for a value that has no case.
func (d Dispatch) Code() (statement jen.Code, decls Block) {
	var cases Block
	if len(d.Cases) <= mostSwitchCases {
		for _, c := range d.Cases {
			cases.Add("case $:\n$", c.Label, c.Body)
		}
		return Code("switch $ {\n$\n}", d.Selector, cases), nil
	}
	signature, call := Code("($)", d.Params), Code("$[i]($)", d.Table, d.Args)
	if d.Result != nil {
		signature, call = Code("$ $", signature, d.Result), Code("return $", call)
	}
	for _, c := range d.Cases {
		name := fmt.Sprint(d.Table, c.Value)
		cases.Add("$: $,", c.Label, name)
		decls.Add("func $$ {\n$\n}\n", name, signature, c.Body)
	}
	decls.Add("var $ = [...]func$ {\n$\n}\n", d.Table, signature, cases)
	return Code("if i := int($); i < len($) && $[i] != nil {\n$\n}", d.Selector, d.Table, d.Table, call), decls
}
