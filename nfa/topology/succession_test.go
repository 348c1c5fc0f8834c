package topology

import (
	"fmt"
	"testing"

	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/compiler/ir"
)

func TestWhatASuccessorInherits(t *testing.T) {
	compile := func(queries string) *ir.Program {
		const events = "EVENT A { ts time, user string, host int }\nEVENT B { ts time, user string, host int }\n"
		p, problems := compiler.Compile([]compiler.Source{{Name: "q.ceq", Text: events + queries}}, compiler.Options{})
		if p == nil {
			t.Fatal(problems)
		}
		return p
	}
	const (
		x      = "QUERY X PATTERN A a ; A b BY user WITHIN 1m RETURN a.user\n"
		y      = "QUERY Y PATTERN B a ; B b BY host WITHIN 1m RETURN a.host\n"
		both   = "QUERY Both PATTERN A a ; B b BY user WITHIN 1m\n"
		absent = "QUERY Absent PATTERN A a ; NOT B BY user WITHIN 1m RETURN a.user, a.host\n"
	)
	for _, c := range []struct{ old, now, want string }{
		{x + y, x + y, "[X Y]<1 "},
		{x + y, both + x + y, "[Both X]<1 [Y]<1 "},
		{both + x + y, x + y, "[X]<1 [Y]<2 "},
		{x + y, x + "QUERY Y PATTERN B a ; B b WITHIN 1m\n", "[X]<1 [Y]<0 Y: its partitioning would change from part 1 of its key to one partition "},
		{absent, absent + "QUERY Reader PATTERN Absent a ; Absent b BY host WITHIN 1h\n", "[Absent Reader]<0 Absent: its partitioning would change from part 1 of its key to one partition "},
	} {
		plan, moves := Follow(Build(compile(c.old)), compile(c.now), func(string) bool { return false })
		got := ""
		for _, g := range plan.Groups {
			got += fmt.Sprintf("%s<%d ", g.QueryNames(), g.Ancestor())
		}
		for _, m := range moves {
			got += m.Query + ": " + m.Reason + " "
		}
		if got != c.want {
			t.Errorf("from\n%sto\n%sgives %q, not %q", c.old, c.now, got, c.want)
		}
	}
}
