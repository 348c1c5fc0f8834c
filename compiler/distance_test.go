package compiler_test

import (
	"strings"
	"testing"

	"github.com/cepgen/cepgen/compiler"
)

func TestDistanceChecksItsArguments(t *testing.T) {
	for call, want := range map[string]string{
		"distance_km(a.x, a.n, 51.5, 0)": "",
		"distance_km(a.x, a.x)":          "takes four arguments, not 2",
		"distance_km(a.x, a.x, a.s, 0)":  "needs a number of degrees",
	} {
		text := "EVENT A { ts time, x float?, n int, s string } PATTERN A a RETURN " + call + " AS km"
		program, problems := compiler.Compile([]compiler.Source{{Name: "a.ceq", Text: text}}, compiler.Options{})
		if got := problems.String(); !strings.Contains(got, want) || (program != nil) != (want == "") {
			t.Errorf("%s: got %q, want %q", call, got, want)
		} else if program != nil {
			checkInvariants(t, program)
		}
	}
}
