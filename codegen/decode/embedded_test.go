package decode_test

import (
	"os"
	"testing"

	"github.com/cepgen/cepgen/internal/gentest"
)

// Bytes go through a whole matcher, and through a built stream that another reads.
func TestEmbedded(t *testing.T) {
	rules, err := os.ReadFile("testdata/embedded.ceq")
	check(t, err)
	main, err := os.ReadFile("testdata/embedded_main.go")
	check(t, err)
	code, err := gentest.Unit{Program: compile(t, "embedded.ceq", string(rules))}.Generate("main", "")
	check(t, err)
	module, err := gentest.NewModule(t.TempDir())
	check(t, err)
	check(t, module.Write("embedded_ceq.go", code))
	check(t, module.Write("main.go", main))
	got, err := module.Go("run", ".")
	check(t, err)
	if want := "[dock gate] <nil>\nlate: true\nallocations: 0\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestDecodersAvoidTheMatchersNames(t *testing.T) {
	const rules = `
		EVENT Call { ts time, state string, run int }
		QUERY Cell PATTERN Call a ; Call b WHERE b.run > a.run WITHIN 1m RETURN a.state`
	code, err := gentest.Unit{Program: compile(t, "rules.ceq", rules)}.Generate("rules", "")
	check(t, err)
	module, err := gentest.NewModule(t.TempDir())
	check(t, err)
	check(t, module.Write("rules_ceq.go", code))
	_, err = module.Go("build", ".")
	check(t, err)
}
