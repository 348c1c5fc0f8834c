package decode

import (
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/gosrc"
)

// mostCompared is how many values are tested with == and ||. More read better as a case.
const mostCompared = 3

// branch is what to do for some values of a subject.
type branch struct {
	values []jen.Code
	body   jen.Code
}

func when(value jen.Code, format string, args ...any) branch {
	return branch{[]jen.Code{value}, gosrc.Code(format, args...)}
}

// dispatch spells a switch, or an if for a single branch.
func dispatch(subject string, branches []branch) (code gosrc.Block) {
	switch {
	case len(branches) == 0:
	case len(branches) == 1:
		code.Add("if $ {\n$\n}", isOneOf(subject, branches[0].values), branches[0].body)
	default:
		var cases gosrc.Block
		for _, b := range branches {
			cases.Add("case $:\n$", jen.List(b.values...), b.body)
		}
		code.Add("switch $ {\n$\n}", subject, cases)
	}
	return code
}

// lookUp is dispatch for branches that return. For any other value it returns otherwise.
func lookUp(subject string, branches []branch, otherwise string) (code gosrc.Block) {
	if len(branches) == 1 && len(branches[0].values) > mostCompared {
		code.Add("switch $ {\ncase $:\n$\ndefault:\nreturn $\n}", subject, jen.List(branches[0].values...), branches[0].body, otherwise)
		return code
	}
	return append(dispatch(subject, branches), gosrc.Code("return $", otherwise))
}

func isOneOf(subject string, values []jen.Code) jen.Code {
	test := gosrc.Code("$ == $", subject, values[0])
	for _, value := range values[1:] {
		test.Op("||").Id(subject).Op("==").Add(value)
	}
	return test
}

// enumerate declares constants that count up from first, which is Go that uses iota.
func (e *emitter) enumerate(doc, first string, names []string) {
	switch len(names) {
	case 0:
	case 1:
		e.declare("// $\nconst $ $", doc, names[0], strings.NewReplacer("iota + 1", "1", "iota", "0").Replace(first))
	default:
		e.declare("// $\nconst (\n$ $\n$\n)", doc, names[0], first, strings.Join(names[1:], "\n"))
	}
}

// stringSlice spells a []string.
func stringSlice(texts []string) string {
	var literals []string
	for _, text := range texts {
		literals = append(literals, strconv.Quote(text))
	}
	return wrapped("[]string", literals)
}

// wrapped spells a composite literal from its type and its items, in Go. A long one takes several lines.
func wrapped(literalType string, items []string) string {
	const longestLine = 90
	var rows [][]string
	width := longestLine
	for _, item := range items {
		size := len(item) + len(", ")
		if width += size; width > longestLine {
			rows, width = append(rows, nil), size
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], item)
	}
	if len(rows) <= 1 {
		return literalType + "{" + strings.Join(items, ", ") + "}"
	}
	var lines strings.Builder
	for _, row := range rows {
		lines.WriteString(strings.Join(row, ", ") + ",\n")
	}
	return literalType + "{\n" + lines.String() + "}"
}
