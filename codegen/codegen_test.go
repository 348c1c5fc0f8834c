package codegen

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"strings"
	"testing"

	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
)

// generated returns the Go for some rules, parsed.
func generated(t *testing.T, text string) (*token.FileSet, *ast.File) {
	t.Helper()
	p, diagnostics := compiler.Compile([]compiler.Source{{Name: "rules.ceq", Text: text}}, compiler.Options{})
	if err := diagnostics.Err(); err != nil {
		t.Fatal(err)
	}
	source, err := Generate(nfa.Build(p, nfa.Options{}), Options{Package: "rules"})
	if err != nil {
		t.Fatal(err)
	}
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "rules_ceq.go", source, 0)
	if err != nil {
		t.Fatal(err)
	}
	return files, file
}

func longestFunction(files *token.FileSet, file *ast.File) (name string, lines int) {
	for _, decl := range file.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok {
			if n := files.Position(f.End()).Line - files.Position(f.Pos()).Line + 1; n > lines {
				name, lines = f.Name.Name, n
			}
		}
	}
	return name, lines
}

func TestTheReadmesRuleIsShort(t *testing.T) {
	text, err := os.ReadFile("../examples/takeover/rules.ceq")
	if err != nil {
		t.Fatal(err)
	}
	files, file := generated(t, string(text))
	if lines := files.Position(file.End()).Line; lines > 600 {
		t.Errorf("the file has %d lines", lines)
	}
	if name, lines := longestFunction(files, file); lines > 80 {
		t.Errorf("%s has %d lines", name, lines)
	}
}

func TestConditionsAreNamedTruly(t *testing.T) {
	amount := &ir.FieldRef{Field: &ir.Field{Name: "amount", Type: ir.Type{Kind: ir.Float}}}
	for want, bound := range map[string]float64{"amountOver1000": 1000, "amountOver1_5": 1.5, "amountOver15": 15, "amountOverMinus15": -15} {
		over := &ir.Call{Op: ir.OpGt, Args: []ir.Expr{amount, &ir.Const{T: amount.Type(), Float: bound}}, T: ir.Type{Kind: ir.Bool}}
		if got := describe(over); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNoFunctionGrowsWithTheRuleSet(t *testing.T) {
	const rules = 600
	var text strings.Builder
	text.WriteString("EVENT A { ts time, key int, n int }\nEVENT B { ts time, key int, n int }\n")
	for i := range rules {
		fmt.Fprintf(&text, "EVENT E%d { ts time, key int, n%[1]d int }\n", i)
		fmt.Fprintf(&text, "QUERY Own%d PATTERN E%[1]d(n%[1]d > 1) a ; E%[1]d b BY key WITHIN 1m\n", i)
		fmt.Fprintf(&text, "QUERY Apart%d PATTERN A(n = %[1]d) a ; NOT B(n > %[1]d) BY key WITHIN %ds RETURN a.n\n", i, i+1)
		fmt.Fprintf(&text, "QUERY Alike%d PATTERN B a ; A(n BETWEEN %[1]d AND %d) b BY key WITHIN 1m RETURN b.n\n", i, i+9)
	}
	if name, lines := longestFunction(generated(t, text.String())); lines > rules/2 {
		t.Errorf("%s has %d lines", name, lines)
	}
}
