package compiler_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/compiler/ir"
)

func TestARowOfTheTableMakesAnAggregate(t *testing.T) {
	known := ir.Aggregates
	defer func() { ir.Aggregates = known }()
	ir.Aggregates = append(slices.Clone(known), ir.AggregateInfo{
		Name: "spread", Takes: []ir.Kind{ir.Int, ir.Float}, Distinct: true,
		Gives: func(ir.Type) ir.Type { return ir.Type{Kind: ir.Float} },
	})
	const query = "EVENT A { ts time, v int, s string }\nPATTERN A a+ ; TIMEOUT WITHIN 1m\n"
	const input = "in $s 'in.xml';\nout $o;\n"
	for text, want := range map[string]string{
		query + "HAVING SPREAD(a.v) > 0.5 RETURN spread(DISTINCT a.v) AS x": "",
		query + "RETURN spread(a.s) AS x":                                   "q.ceq:3:15: error: spread does not apply to s",
		query + "RETURN sprad(a.v) AS x":                                    "did you mean spread",
		query + "RETURN sum(DISTINCT a.v) AS x":                             "DISTINCT goes only with count, list and spread",

		input + "create pattern $p (/a{$v+}) where spread($v) > 1;\ncreate stream $o = <o($p.$v)/> from ($s match $p);": "q.ceq:3:35: error: spread does not apply to the nodes of one event",
		input + "create pattern $p (/a{$v});\ncreate stream $o = <o(spread($p.$v))/> from ($s match $p);":               "q.ceq:4:23: error: spread does not apply in a stream statement",
	} {
		program, problems := compiler.Compile([]compiler.Source{{Name: "q.ceq", Text: text}}, compiler.Options{})
		if got := problems.String(); (program != nil) != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s\ngives %q, want %q", text, got, want)
		}
	}
}

func TestAStreamRuleHasWhatItNeedsOfEachEvent(t *testing.T) {
	for _, a := range ir.Aggregates {
		summarises := a.Stream != ir.NotInStreams && a.Stream != ir.StreamTexts
		if summarises && a.Nodes == ir.NotOverNodes {
			t.Errorf("%s combines the events' own results, but gives none over nodes", a.Name)
		}
	}
}
