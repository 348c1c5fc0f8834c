package index_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/gentest"
	plan "github.com/cepgen/cepgen/nfa/index"
	"github.com/cepgen/cepgen/runtime/index"
)

// sigma is the workload S1: real detection rules, each of one step.
type sigma struct {
	queries []*ir.Query
	conds   []ir.Expr
	events  []event
}

func readSigma(t testing.TB, name string) string {
	dir := os.Getenv("CEPGEN_DATA")
	if dir == "" {
		t.Skip("CEPGEN_DATA names no folder of public data")
	}
	data, err := os.ReadFile(filepath.Join(dir, "sigma", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func filterOf(step *ir.Step) ir.Expr {
	all := test(ir.OpAnd)
	for _, c := range step.Conds {
		all.Args = append(all.Args, c.Expr)
	}
	return all
}

func loadSigma(t testing.TB) sigma {
	p, err := gentest.Compile("s1.ceq", readSigma(t, "s1.ceq"))
	if err != nil {
		t.Fatal(err)
	}
	s := sigma{queries: p.Queries}
	for _, q := range p.Queries {
		s.conds = append(s.conds, filterOf(q.Pattern.(*ir.Step)))
	}
	for line := range strings.Lines(readSigma(t, "s1.jsonl")) {
		var record map[string]any
		if err := json.Unmarshal([]byte(line), &record); err != nil {
			t.Fatal(err)
		}
		e := event{}
		for _, f := range p.Events[0].Fields {
			if v := record[f.Name]; v != nil {
				e[f] = fmt.Sprint(v)
			}
		}
		s.events = append(s.events, e)
	}
	return s
}

func TestSigmaRulesFindTheirMatches(t *testing.T) {
	s := loadSigma(t)
	p := newPlayer(s.conds)
	var got []string
	for n, e := range s.events {
		for _, cond := range p.holding(t, e) {
			got = append(got, fmt.Sprintln(n, s.queries[cond].Name))
		}
	}
	slices.Sort(got)
	if want := slices.Sorted(strings.Lines(readSigma(t, "s1.want"))); !slices.Equal(got, want) {
		t.Errorf("got %d matches, which are not the %d of s1.want", len(got), len(want))
	}
	t.Logf("%d conditions are always tried\n%s", len(p.Always), strings.Join(p.Explain(), "\n"))
}

func BenchmarkSigma(b *testing.B) {
	s := loadSigma(b)
	p := newPlayer(s.conds)
	b.Run("plan", func(b *testing.B) {
		for b.Loop() {
			_ = plan.Build(s.conds).String()
		}
	})
	b.Run("load", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			new(index.State).Prepare(&index.Source{V1: p.source.V1})
		}
	})
	for _, name := range []string{"recombined", "unique"} {
		b.Run(name, func(b *testing.B) {
			events := s.recombined(p.Subjects, 1<<14, name == "unique")
			p.state.Prepare(&p.source)
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				p.state.Begin(&p.source)
				for _, f := range events[i%len(events)] {
					p.state.Text(f.subject, f.text)
				}
				p.state.Judge(func(int) (_, valid bool) { return false, false }) // two compare one field with another
			}
		})
	}
}

type feed struct {
	subject int
	text    string
}

// recombined makes events of one's process, another's parent, and a number on the command line. With
// unique, the number is in every field, so that no text repeats.
func (s sigma) recombined(subjects []plan.Subject, count int, unique bool) [][]feed {
	random := rand.New(rand.NewPCG(1, 1))
	events := make([][]feed, count)
	for i := range events {
		process, parent := s.events[random.IntN(len(s.events))], s.events[random.IntN(len(s.events))]
		for place, subject := range subjects {
			f, from := subject.Expr.(*ir.FieldRef).Field, process
			if strings.HasPrefix(f.Name, "Parent") {
				from = parent
			}
			if text, ok := from[f].(string); ok {
				if f.Name == "CommandLine" {
					text += fmt.Sprint(" ", i)
				} else if unique {
					text = text[:len(text)/2] + fmt.Sprint(i) + text[len(text)/2:]
				}
				events[i] = append(events[i], feed{place, strings.Clone(text)})
			}
		}
	}
	return events
}
