package plan_test

import (
	"testing"

	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/plan"
)

// The generated code once failed to compile, since the search could not see a local of the event's function.
func TestASearchCanReadItsTests(t *testing.T) {
	p, diagnostics := compiler.Compile([]compiler.Source{{Name: "rules.ceq", Text: `
		EVENT D { ts time, k int, v int, g float }
		QUERY Q PATTERN D a ; NOT D(v > 3) n ; D b BY k WHERE b.g > a.g WITHIN 8s RETURN a.v`}}, compiler.Options{})
	if p == nil {
		t.Fatal(diagnostics)
	}
	tests := plan.Build(nfa.Build(p, nfa.Options{})).Events[0].Tests
	if len(tests) != 1 || tests[0].Kept == plan.InLocal {
		t.Errorf("the tests are %+v", tests)
	}
}
