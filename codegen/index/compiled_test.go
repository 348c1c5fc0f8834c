package index_test

import (
	"fmt"
	"math"
	"net/netip"
	"strconv"
	"strings"
	"testing"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/codegen/index"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/gentest"
	plan "github.com/cepgen/cepgen/nfa/index"
)

// driver prints what the index finds in each event, and then what plain code does.
const driver = `package main

import (
	"fmt"
	"slices"
	"testing"
)

func main() {
	m := newMatcher()
	for _, e := range events {
		m.text.Reset()
		fmt.Println(slices.Sorted(slices.Values(m.test(&e))))
		var holding []int
		for i, holds := range plain {
			if holds(m, &e) {
				holding = append(holding, i)
			}
		}
		fmt.Println(holding)
	}
	fmt.Println(testing.AllocsPerRun(10, func() {
		for i := range events {
			onStack := events[i]
			m.text.Reset()
			m.test(&onStack)
		}
	}))
}
`

func TestGeneratedCodeAgreesWithPlainCodeAndTheOracle(t *testing.T) {
	d := newDice(8, 12)
	conds := d.conds(120)
	for _, f := range d.fields { // so that subjects and opaque tests each need several functions
		ref := &ir.FieldRef{Field: f}
		conds = append(conds, test(ir.OpEq, ref, d.constant(f.Type.Kind)), test(ir.OpNe, ref, d.field(f.Type.Kind)))
	}
	for _, kind := range []ir.Kind{ir.String, ir.Int, ir.Float, ir.IP, ir.Duration} {
		conds = append(conds, d.in(kind, 400), test(ir.OpNot, d.in(kind, 400)), d.inCIDR(30))
	}
	var events []event
	for range 40 {
		events = append(events, d.event())
	}

	source := generate(t, d.fields, conds, events)
	for _, part := range []string{"testSubjects2(", "testOpaque2(", "MustParseTexts", "MustParseInts", "MustParseFloats", "MustParseAddresses", "MustParseNetworks"} {
		if !strings.Contains(source, part) {
			t.Errorf("the test does not cover %s", part)
		}
	}
	module, err := gentest.NewModule(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{"index.go": source, "main.go": driver} {
		if err := module.Write(name, []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	out, err := module.Go("run", ".")
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(out, "\n")
	for i, line := range lines[:2*len(events)] {
		var got []int32
		for word := range strings.FieldsSeq(strings.Trim(line, "[]")) {
			id, _ := strconv.Atoi(word)
			got = append(got, int32(id))
		}
		checkHolding(t, conds, events[i/2], got)
	}
	if allocations := lines[2*len(events)]; allocations != "0" {
		t.Errorf("the events made %s allocations", allocations)
	}
}

func generate(t *testing.T, fields []*ir.Field, conds []ir.Expr, events []event) string {
	names := gosrc.NewNames("")
	speller := expr.Speller{Constants: &expr.Constants{Names: names}, Text: "m.text", Leaf: func(e ir.Expr) expr.Value {
		f := e.(*ir.FieldRef).Field
		v := expr.Value{Code: expr.Atom("e.$", f.Name)}
		if f.Optional {
			v.Valid = expr.Atom("e.Has$", f.Name)
		}
		return v
	}}
	code := index.Emit(plan.Build(conds), index.Site{
		Speller: speller, Receiver: "m *matcher", Name: "test", Params: []index.Param{{Name: "e", Type: jen.Id("*event")}},
		State: "m.index", Data: "data",
	})
	var members, plain, literals gosrc.Block
	for _, f := range fields {
		members.Add("$ $\nHas$ bool", f.Name, names.Type(f.Type, false), f.Name)
	}
	for _, cond := range conds {
		plain.Add("func(m *matcher, e *event) bool { return $ },", speller.Holds(cond).Code())
	}
	for _, e := range events {
		var values gosrc.Block
		for _, f := range fields {
			if v := e[f]; v != nil {
				values.Add("$: $, Has$: true,", f.Name, literal(v), f.Name)
			}
		}
		literals.Add("{\n$\n},", values)
	}
	decls := code.Decls
	decls.Add("type matcher struct {\nindex $\ntext runtime.Text\n}", index.StateType())
	decls.Add("func newMatcher() *matcher {\nm := new(matcher)\n$\nreturn m\n}", code.Prepare)
	decls.Add("type event struct {\n$\n}", members)
	decls.Add("var plain = []func(*matcher, *event) bool{\n$\n}", plain)
	decls.Add("var events = []event{\n$\n}", literals)

	file := jen.NewFile("main")
	for _, decl := range append(decls, speller.Constants.Decls...) {
		file.Add(decl).Line()
	}
	var source strings.Builder
	if err := file.Render(&source); err != nil {
		t.Fatal(err)
	}
	return source.String()
}

func literal(v any) jen.Code {
	switch v := v.(type) {
	case float64:
		return gosrc.Code("math.Float64frombits($)", fmt.Sprint(math.Float64bits(v)))
	case netip.Addr:
		if !v.IsValid() {
			return gosrc.Code("netip.Addr{}")
		}
		return gosrc.Code("netip.MustParseAddr($)", jen.Lit(v.String()))
	}
	return jen.Id(fmt.Sprintf("%#v", v))
}
