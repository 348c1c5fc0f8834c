package topology

import (
	"flag"
	"os"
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
