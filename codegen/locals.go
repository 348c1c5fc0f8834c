package codegen

import (
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"
)

// used is a variable's name if some code mentions it, and otherwise the blank.
func used(variable string, body block) string {
	if body.Mentions(variable) {
		return variable
	}
	return "_"
}

// declare is "a, b := value" for those of the variables that body mentions, and then body.
func declare(body block, value jen.Code, variables ...string) block {
	names := make([]string, len(variables))
	for i, variable := range variables {
		names[i] = used(variable, body)
	}
	if !slices.ContainsFunc(names, func(name string) bool { return name != "_" }) {
		return append(block{value}, body...)
	}
	return append(lines("$ := $", strings.Join(names, ", "), value), body...)
}

// let is declare for one variable whose value has no effect.
func let(variable string, value jen.Code, body block) block {
	if !body.Mentions(variable) {
		return body
	}
	return declare(body, value, variable)
}
