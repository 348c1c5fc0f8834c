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

func TestStatesAreBounded(t *testing.T) {
	events := fmt.Sprintf("EVENT A FROM //a%s { ts time }", strings.Repeat("/*", 40))
	if states := len(plan(t, events).Sources[0].Automaton.States); states > 2000 {
		t.Errorf("the automaton has %d states", states)
	}
}
