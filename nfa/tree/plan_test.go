package tree_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/nfa/tree"
)

func plan(t *testing.T, events string) *tree.Plan {
	t.Helper()
	text := events + "\nPATTERN A a WITHIN 1s RETURN a.ts"
	p, diagnostics := compiler.Compile([]compiler.Source{{Name: "rules.ceq", Text: text}}, compiler.Options{})
	if err := diagnostics.Err(); err != nil {
		t.Fatal(err)
	}
	return tree.Build(p)
}

func TestExplain(t *testing.T) {
	for _, c := range []struct{ events, want string }{
		{"EVENT A { ts time = at, user string }", "Decoder: flat records; reads type, at, user\n"},
		{`EVENT A FROM /log/event[kind = 1] { ts time = at, host string = ../name }
		  EVENT B FROM /log/event[kind = 2] { ts time = at }`, `Decoder: tree automaton of 5 states
  A from /log/event[number(kind) = 1.0]
  B from /log/event[number(kind) = 2.0]
  t1  above a document
      log -> t2
  t2  as in /log: held
      event -> t3
      name -> t4
  t3  as in /log/event: held, tested on closing
      kind, at -> t5
  t4  as in /log/name: held, text read, the first kept for later nodes
  t5  as in /log/event/kind: held, text read
`},
	} {
		if got := plan(t, c.events).Explain(); got != c.want {
			t.Errorf("got\n%swant\n%s", got, c.want)
		}
	}
}

func TestExplainIndexes(t *testing.T) {
	events := `EVENT A FROM /*[a != b OR c IS NULL] { ts time }
		EVENT Tagged { ts time }
		EVENT Any FROM LINE '(?P<ts>.+)' { ts time }
	`
	for i := range 20 {
		events += fmt.Sprintf(`
			EVENT Run%d FROM /*[kind = 'exec' AND cmd ILIKE '%%tool%[1]d%%'] { ts time }
			EVENT Band%[1]d FROM /log[@site = 'x']/Event[System/ID > %[1]d AND System/ID < %[1]d.5] { ts time }
			EVENT Line%[1]d FROM LINE '(?P<ts>.+) daemon%[1]d:' { ts time }`, i)
	}
	const want = `  Index of patterns
    ` + "`*/cmd`" + `: 20 texts; wakes 20 conditions
    ` + "`Event/*/ID`" + `: 20 ranges; wakes 20 conditions
    names: 2; their presence wakes 2
    always tried: A
  Index of lines
    line: 20 texts; wakes 20 conditions
    always tried: Any
`
	if got := plan(t, events).Explain(); !strings.HasSuffix(got, want) {
		t.Errorf("got\n%swant it to end with\n%s", got, want)
	}
}

func TestDeepEdgesShareTheirTransitions(t *testing.T) {
	const count = 300
	events := "EVENT A { ts time }\n"
	for i := range count {
		events += fmt.Sprintf("EVENT E%d FROM //e%[1]d{_} { ts time, f%[1]d int }\n", i)
	}
	cases := 0
	for _, s := range plan(t, events).Sources[0].Automaton.States {
		if cases += len(s.Cases); s.Keep == tree.KeepAll {
			t.Fatal("the automaton holds every node")
		}
	}
	if cases > 30*count {
		t.Errorf("the automaton has %d cases", cases)
	}
}

func TestStatesAreBounded(t *testing.T) {
	events := fmt.Sprintf("EVENT A FROM //a%s { ts time }", strings.Repeat("/*", 40))
	if states := len(plan(t, events).Sources[0].Automaton.States); states > 2000 {
		t.Errorf("the automaton has %d states", states)
	}
}
