package plan

import (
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
