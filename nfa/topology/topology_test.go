package topology

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cepgen/cepgen/compiler"
)

var update = flag.Bool("update", false, "rewrite testdata/plans.txt")

// A deployment's fingerprint covers its plan, so a change here means that running ones cannot resume.
func TestPlans(t *testing.T) {
	const golden = "testdata/plans.txt"
	text, err := os.ReadFile("testdata/plans.ceq")
	if err != nil {
		t.Fatal(err)
	}
	p, diagnostics := compiler.Compile([]compiler.Source{{Name: "plans.ceq", Text: string(text)}}, compiler.Options{})
	if p == nil {
		t.Fatal(diagnostics.Err())
	}
	plan := Build(p)
	got := plan.Explain() + "\n" + string(plan.Draw().Mermaid())
	if *update {
		if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(golden)
	if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
		t.Errorf("%v; -update rewrites the file (-want +got):\n%s", err, diff)
	}
}

func TestACostlyFilterIsLeftToTheMatcher(t *testing.T) {
	for _, c := range []struct {
		term     string
		terms    int
		filtered bool
	}{
		{"s ILIKE '%%a%d%%'", mostCostlyCalls, true},
		{"s ILIKE '%%a%d%%'", mostCostlyCalls + 1, false},
		{"n > %d", mostCalls, false},
	} {
		var terms []string
		for i := range c.terms {
			terms = append(terms, fmt.Sprintf(c.term, i))
		}
		text := "EVENT A { ts time, s string, n int }\nPATTERN A(" + strings.Join(terms, " OR ") + ") a ; A(n = 1) b BY s WITHIN 1m MATCH STRICT"
		p, diagnostics := compiler.Compile([]compiler.Source{{Name: "r.ceq", Text: text}}, compiler.Options{})
		if p == nil {
			t.Fatal(diagnostics.Err())
		}
		// The fingerprint of a deployment covers the markers' fields.
		if f := Build(p).Groups[0].Feeds[0]; f.Filtered() != c.filtered || len(f.MarkerFields) != 2 {
			t.Errorf("%d times %s: %q, with %d fields in a marker", c.terms, c.term, f.Details(), len(f.MarkerFields))
		}
	}
}
