package compiler_test

import (
	"os"
	"strings"
	"testing"

	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/compiler/ir"
)

func TestGoFunctionsHideLaterBuiltIns(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("GOFLAGS", "")
	for name, text := range map[string]string{
		"go.mod": "module own\n\ngo 1.21\n",
		"own.go": "package own\n\nfunc trim(s string) string { return s }\nfunc all(s string) string { return s }\n",
	} {
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	source := compiler.Source{Name: "rules.ceq", Text: "EVENT E { ts time, s string } PATTERN E e RETURN trim(e.s) LIKE all(TRIM(e.s)) AS fits"}
	program, diagnostics := compiler.Compile([]compiler.Source{source}, compiler.Options{Site: compiler.Site{Dir: "."}})
	if program == nil {
		t.Fatal(diagnostics)
	}
	var calls []string
	ir.Inspect(program.Queries[0].Columns[0].Expr, func(e ir.Expr) {
		if call, ok := e.(*ir.Call); ok && call.Op == ir.OpGo {
			calls = append(calls, "Go "+call.Func.Name)
		} else if ok {
			calls = append(calls, call.Op.String())
		}
	})
	if got, want := strings.Join(calls, ", "), "LIKE, Go trim, Go all, trim"; got != want {
		t.Errorf("the calls are %s, want %s", got, want)
	}
}
