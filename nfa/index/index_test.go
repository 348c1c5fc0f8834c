package index

// The results of an index are compared with the oracle in codegen/index. These tests are of its plan.

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/compiler/ir"
)

func boolean(op ir.Op, args ...ir.Expr) *ir.Call {
	return &ir.Call{Op: op, T: ir.Type{Kind: ir.Bool}, Args: args}
}

func filters(t *testing.T, texts ...string) (conds []ir.Expr) {
	source := "EVENT E { ts time(ms), x int, y int?, s string, u string? }\n"
	for i, text := range texts {
		source += fmt.Sprintf("QUERY Q%d PATTERN E(%s) e\n", i, text)
	}
	p, diagnostics := compiler.Compile([]compiler.Source{{Name: "test.ceq", Text: source}}, compiler.Options{})
	if err := diagnostics.Err(); err != nil {
		t.Fatal(err)
	}
	for _, q := range p.Queries {
		all := boolean(ir.OpAnd)
		for _, c := range q.Pattern.(*ir.Step).Conds {
			all.Args = append(all.Args, c.Expr)
		}
		conds = append(conds, all)
	}
	return conds
}

func TestPlan(t *testing.T) {
	x := Build(filters(t,
		"x >= 5 AND x < 9",
		"x BETWEEN 5 AND 8",
		"y > 0 AND (s ILIKE '%PsExec' OR lower(s) = 'rclone') AND NOT coalesce(u = 'root', false)",
		"s LIKE 'net%user%'",
		"x > y",
		"x < 0 AND x > 0",
	))
	want := `conds 6
subject 0 int "x"
subject 1 text "u"
subject 2 int "y"
subject 3 text "s"
atom 0 0
	range 5 8
	proves 0 1
atom 1 1
	literal exact whole "root"
atom 2 2
	range 1 9223372036854775807
atom 3 3
	literal lower suffix "psexec"
	literal lower whole "rclone"
	wakes 0 1
atom 4 3
	literal exact anywhere "user"
atom 5 3
	literal exact prefix "net"
	wakes 1 3
pattern 0 3 exact like 7 "net%user%"
opaque 0 "x > y"
branch 0 atom 1 reject accept
branch 1 atom 2 0 reject
branch 2 pattern 0 accept reject
branch 3 atom 4 2 reject
branch 4 true 0 accept reject
rule 0 2
rule 1 3
rule 2 4
always 2 4
`
	if diff := cmp.Diff(want, x.String()); diff != "" {
		t.Error(diff)
	}
	explained := []string{
		"x: 1 range; wakes 2 conditions",
		"u: 1 text; read on demand",
		"y: 1 range; read on demand",
		"s: 4 texts, 1 wildcard pattern; wakes 2 conditions",
		"1 other test, run on demand",
	}
	if diff := cmp.Diff(explained, x.Explain()); diff != "" || !slices.Equal(x.Always, []int{4}) {
		t.Errorf("always %v\n%s", x.Always, diff)
	}
}

func TestNoAtomWakesWhatAllConditionsShare(t *testing.T) {
	for _, shape := range []string{
		"s = 'login' AND x = %d",
		"x = 1 AND u = 'user%d'",
		"contains(s, 'powershell.exe') AND contains(s, '-arg%d')",
		"y > 0 AND x BETWEEN %d0 AND %[1]d5",
		"s MATCHES '(?i)invoke-.*tool%d'",
	} {
		var texts []string
		for i := range 200 {
			texts = append(texts, fmt.Sprintf(shape, i+1))
		}
		for _, a := range Build(filters(t, texts...)).Atoms {
			if len(a.Wakes) > 1 {
				t.Errorf("%s: %v%v wakes %d", shape, a.Literals, a.Ranges, len(a.Wakes))
			}
		}
	}
}

func TestLongListsOfPatternsAreEnabledByTheirLiterals(t *testing.T) {
	var patterns []string
	for i := range 100 {
		patterns = append(patterns, fmt.Sprintf("s LIKE '%%tool%d_exe'", i))
	}
	x := Build(filters(t, "x = 1 AND NOT ("+strings.Join(patterns, " OR ")+")"))
	if !slices.Equal(x.Subprograms, []Target{Reject}) {
		t.Errorf("some patterns are tried for every call:\n%s", x)
	}
}

func TestUsersFunctionsKeepTheirGuardsAndOrder(t *testing.T) {
	conds := filters(t, "x = 1", "y = 2")
	userCall := func(name string) ir.Expr {
		return &ir.Call{Op: ir.OpGo, T: ir.Type{Kind: ir.Int}, Func: &ir.Func{Name: name}}
	}
	zero := &ir.Const{}
	f, g := boolean(ir.OpEq, userCall("f"), zero), boolean(ir.OpEq, userCall("g"), zero)
	x := Build([]ir.Expr{g, f, boolean(ir.OpOr, boolean(ir.OpAnd, conds[0], f), boolean(ir.OpAnd, conds[1], g))})
	if len(x.Subjects) != 2 {
		t.Fatalf("a call became a subject:\n%s", x)
	}
	for _, a := range x.Atoms { // whichever wakes the rule, with both true and both calls false
		var called []string
		for at := a.Wakes[0].Entry; at >= 0; {
			if b := x.Branches[at]; b.Test == AtomHolds {
				at = b.Yes
			} else {
				called, at = append(called, Describe(x.Opaque[b.Operand])), b.No
			}
		}
		if !slices.Equal(called, []string{"f() = 0", "g() = 0"}) {
			t.Errorf("called %q", called)
		}
	}
}

func TestRegexpNeeds(t *testing.T) {
	for source, want := range map[string]string{
		`Net[ \t]+user`:     `["net\t" "net "] ["\tuser" " user"]`,
		`(?i)ask`:           `["ask" "ſ"]`,
		`https?://\d+`:      `["https://" "http://"]`,
		`(foo.*x|bar)\w{3}`: `["foo" "bar"]`,
		`a*|b`:              ``,
	} {
		var got []string
		needs, _ := analyseRegexp(source, Exact)
		for _, n := range needs {
			var texts []string
			for _, l := range n {
				texts = append(texts, l.Text)
			}
			got = append(got, fmt.Sprintf("%q", texts))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s needs %s, not %s", source, want, got)
		}
	}
}

// takeCasing, possible and analyseRegexp count on this.
func TestRecasingTwiceChangesNothing(t *testing.T) {
	for r := range rune(unicode.MaxRune + 1) {
		if lower, upper := unicode.ToLower(r), unicode.ToUpper(r); unicode.ToLower(lower) != lower || unicode.ToUpper(upper) != upper {
			t.Errorf("%U changes again", r)
		}
	}
}
