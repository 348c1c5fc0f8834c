package plan

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/nfa"
)

const logins = `
EVENT Login    { ts time, user string, ok bool, agent string }
EVENT Transfer { ts time, user string, amount float }
`

func automatonOf(t *testing.T, text string) *nfa.Automaton {
	t.Helper()
	p, diagnostics := compiler.Compile([]compiler.Source{{Name: "rules.ceq", Text: text}}, compiler.Options{})
	if err := diagnostics.Err(); err != nil {
		t.Fatal(err)
	}
	return nfa.Build(p, nfa.Options{})
}

func TestTheWorkedExampleIsTrue(t *testing.T) {
	source, err := os.ReadFile("../doc.go")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(source), "# One query")
	blocks := regexp.MustCompile(`(?m)(^//\t.*\n)+`).FindAllString(strings.ReplaceAll(example, "\r", ""), -1)
	plain := func(text string) string { return strings.Join(strings.Fields(strings.ReplaceAll(text, "//", "")), " ") }
	a := automatonOf(t, logins+plain(blocks[0]))
	got := a.Explain() + Build(a).Explain()
	for _, block := range blocks[1:] {
		if !strings.Contains(plain(got), plain(block)) {
			t.Errorf("nfa/doc.go shows\n%s\nbut explain prints\n%s", block, got)
		}
	}
}

func TestNoGuardIsAskedBehindItself(t *testing.T) {
	p := Build(automatonOf(t, logins+"PATTERN Login l ; Transfer(amount > 5) t BY user WITHIN 1m"))
	transfer := p.Events[1]
	visit := transfer.Routes[0].Visits[0].Do.Advance.(*QueueAdvance).Stages[0].Visit
	if transfer.Routes[0].When.IsAlways() || !visit.When.IsAlways() || !visit.Leaves.Edges[0].When.IsAlways() || transfer.Tests[0].Kept != Nowhere {
		t.Errorf("the test is not asked just once:\n%s", p.Explain())
	}
}

func TestCheckFindsFaults(t *testing.T) {
	const query = "PATTERN Login(ok AND agent LIKE 'a%b') l ; Transfer t BY user WITHIN 1m"
	for want, damage := range map[string]func(*Plan){
		"no route takes Transfer":       func(p *Plan) { p.Events[1].Routes = nil },
		"its key is not added":          func(p *Plan) { p.Events[0].Routes[0].Probe.Inserts = Guard{} },
		"is read before it is computed": func(p *Plan) { p.Events[0].Tests = p.Events[0].Tests[1:] },
		"have no one way out":           func(p *Plan) { p.Queries[0].Buffer = &Buffer{} },
	} {
		p := Build(automatonOf(t, logins+query))
		if err := p.Check(); err != nil {
			t.Fatal(err)
		}
		if damage(p); p.Check() == nil || !strings.Contains(p.Check().Error(), want) {
			t.Errorf("got %v, want %q", p.Check(), want)
		}
	}
}

func TestExplainSaysWhereEveryRunIsVisited(t *testing.T) {
	for query, want := range map[string]string{
		"Transfer a ; Transfer b WHERE b.amount - a.amount > 5":                                  "",
		"Login a AND Transfer b":                                                                 "",
		"Login a ; ANY Login b ; Transfer c WHERE b.agent = a.agent AND c.amount = len(b.agent)": "every thread of a run: it has one for each b",
		"NOT Login a ; Login b WHERE a.agent = b.agent":                                          "",
		"Transfer t+ HAVING max(t.amount) > 5 AND avg(t.amount) < 9":                             "",
		"Login(NOT ok) f{3,} ; Login(ok) s MATCH STRICT":                                         "",
		"Login f+ HAVING count(DISTINCT f.agent) > 5":                                            "",
		"Login f+ HAVING count(f) > 50 AND count(DISTINCT f.agent) <= 2":                         "",
		"Login f+ HAVING count(f) > 50 AND count(DISTINCT f.agent) * 9 < count(f)":               "a term of HAVING with DISTINCT",
		"Transfer t+ HAVING max(t.amount) > 50 AND count(DISTINCT t.amount) = 2":                 "a term of HAVING with DISTINCT",
		"Login a ; Login f+ WHERE f.agent != a.agent HAVING count(DISTINCT f.agent) > 5":         "each run takes every f",
		"Transfer t+ HAVING count(DISTINCT t.amount) < 3 AND count(t) % 2 = 0":                   "an upper bound in HAVING does not help",
		"Transfer t+ HAVING count(t) > 50 AND 5 < percentile(t.amount * 2, 0.9)":                 "",
		"Transfer t+ HAVING sum(len(t.user) * 2) > 500":                                          "",
		"Transfer t+ HAVING count(t) > 50 AND median(t.amount) > avg(t.amount)":                  "a percentile in HAVING",
		"Transfer t+ HAVING stddev(t.amount) > 5":                                                "no term of HAVING",
		"Transfer t+ HAVING avg(t.amount) > 5":                                                   "holds a t.amount beyond its bound",
		"Transfer t+ HAVING avg(t.amount) > max(t.amount) / 2":                                   "no term of HAVING",
		"Transfer a ; Transfer b WHERE b.amount * a.amount > 5":                                  "no condition on b compares",
		"Login a ; ANY Transfer b ; Login c":                                                     "each run takes every b",
		"NOT Login a ; Login b WHERE contains(a.agent, b.agent)":                                 "compared with every earlier a",
	} {
		got := Build(automatonOf(t, logins+"PATTERN "+query+" BY user WITHIN 1m")).explainCliffs()
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
}

func TestAPeriodsTotalIsNoCliff(t *testing.T) {
	query := "PATTERN Transfer t+ ; TIMEOUT BY user WITHIN EACH 1h CONTEXT DISJOINT"
	if got := Build(automatonOf(t, logins+query)).explainCliffs(); got != "" {
		t.Error(got)
	}
}

func TestRulesOfOneShapeShareTheirCode(t *testing.T) {
	text := logins
	for i := range 40 {
		text += fmt.Sprintf("QUERY A%d PATTERN Login(agent LIKE '%%x%[1]d%%') a ; Transfer(amount > %[1]d) b BY user WHERE b.amount > len(a.agent) + %d WITHIN %[2]ds RETURN b.user\n", i, i+1)
		text += fmt.Sprintf("QUERY B%d PATTERN Login(agent = 'y%[1]d') a RETURN a.%s\n", i, []string{"user", "agent"}[i%2])
	}
	p := Build(automatonOf(t, text+"QUERY Odd PATTERN Login(len(agent) > len(user)) a RETURN a.user"))
	if len(p.Shapes) != 2 || len(p.Shapes[0].Columns) != 2 {
		t.Errorf("got\n%s", p.explainShapes())
	}
	if got := p.Explain(); strings.Count(got, "every event") != 1 || !strings.Contains(got, "every event tries the filter of Odd") {
		t.Errorf("got\n%s", got)
	}
}
