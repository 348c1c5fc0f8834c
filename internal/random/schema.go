package random

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cepgen/cepgen/compiler/ir"
)

type eventType struct {
	name   string
	fields []field
}

type field struct {
	name     string
	kind     ir.Kind
	optional bool
	unit     time.Duration // of a time that is a number
}

func (t eventType) has(name string) bool {
	return slices.ContainsFunc(t.fields, func(f field) bool { return f.name == name })
}

func (t eventType) fieldsOf(kind ir.Kind) []field {
	return slices.DeleteFunc(slices.Clone(t.fields), func(f field) bool { return f.kind != kind })
}

// inputTypes have the same field names, so that any key fits them all. Each keeps time in its own unit.
var inputTypes = []eventType{inputType("A", 0), inputType("B", time.Millisecond), inputType("C", time.Second), inputType("D", time.Microsecond)}

func inputType(name string, unit time.Duration) eventType {
	return eventType{name, []field{
		{name: "ts", kind: ir.Time, unit: unit},
		{name: "id", kind: ir.Int},
		{name: "k", kind: ir.Int},
		{name: "v", kind: ir.Int},
		{name: "w", kind: ir.Int},
		{name: "n", kind: ir.Int, optional: true},
		{name: "f", kind: ir.Float},
		{name: "g", kind: ir.Float, optional: true},
		{name: "s", kind: ir.String},
		{name: "t", kind: ir.String, optional: true},
		{name: "ok", kind: ir.Bool, optional: name == "B"},
		{name: "addr", kind: ir.IP, optional: name == "C"},
		{name: "due", kind: ir.Time, optional: true},
	}}
}

// Schema is how the events of one file differ from inputTypes.
type Schema struct {
	Lists    bool              // they have list fields
	Computed map[string]string // the expressions of some fields, by names such as A.n
}

// String declares the events.
func (s Schema) String() string {
	var b strings.Builder
	for _, t := range inputTypes {
		var fields []string
		for _, f := range t.fields {
			text := f.name + " " + ir.Type{Kind: f.kind, Unit: f.unit}.String()
			if f.optional {
				text += "?"
			}
			if formula := s.Computed[t.name+"."+f.name]; formula != "" {
				text += " := " + formula
			}
			fields = append(fields, text)
		}
		if s.Lists {
			fields = append(fields, listDeclarations()...)
		}
		fmt.Fprintf(&b, "EVENT %s { %s }\n", t.name, strings.Join(fields, ", "))
	}
	return b.String()
}

var namings = []string{
	"SET primes int = (2, 3, 5, 2)", "SET staff string = ('ann', 'école', 'a_b%')", "SET globs string = ('*n*', '[a-b]??', 'a*n')",
	"SET blocked ip = ('10.1.0.0/16', '192.168.0.7', '2001:db8::/32')", "DEFINE near (x, y) = x >= y - 1 AND x <= y + 1",
	"PARAM edited bool = false",
}

// namedIn declares only the sets, tables and definitions that some queries use, since a set changes how matches are delivered.
func namedIn(queries string) (text string) {
	for _, statement := range slices.Concat(namings, tableDeclarations()) {
		if strings.Contains(queries, strings.Fields(statement)[1]) {
			text += statement + "\n"
		}
	}
	return text
}

// The values that streams and constants draw on. They are few, so that equalities often hold.
var (
	words     = []string{"ann", "Ann", "bob", "", "ÉCOLE", "école", "a_b%", "a rather long name that no key holds inline", "a rather long name that no key holds INLINE"}
	addresses = []string{"10.0.0.1", "10.1.2.3", "192.168.0.7", "2001:db8::1"}
)

// wideValues is the range of the field w, which large families of queries test against constants.
const wideValues = 80
