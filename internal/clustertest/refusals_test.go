//go:build long && unix

package clustertest

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

func TestDifferentRulesAreRefused(t *testing.T) {
	s := newPairSite(t)
	s.send("a", pairs(0, 10), "--drain")
	text, err := os.ReadFile(s.rules[0])
	check(t, err)
	under := func(rules string) *site {
		other := *s
		other.rules = []string{rules}
		return &other
	}
	other := under(s.file("other.ceq", strings.Replace(string(text), "1h", "2h", 1)))
	other.refuses(other.start("worker"), "different rules")
	other.refuses(other.start("agent", "--name", "a", os.DevNull), "different rules")
	other.refuses(other.start("tail"), "different rules")
	other.exits(other.start("status"), 1, "different rules")

	s.start("worker")
	s.agree(s.start("tail", "--until-drained"), s.alone(pairs(0, 10)))
	respaced := under(s.file("respaced.ceq", strings.ReplaceAll(string(text), " BY ", " -- a comment\n\tBY ")))
	check(t, respaced.start("status").Succeed(0))
}

func TestWorkersShareTheirParameters(t *testing.T) {
	s := newPairSite(t)
	s.send("a", pairs(0, 100), "--drain")
	first := s.start("worker", "--param", "least=50")
	s.says(first, "holds")
	first.Kill()
	s.refuses(s.start("worker", "--param", "least=1"), "runs with --param least=50, not 1")
	s.start("worker")
	s.agree(s.start("tail", "--until-drained"), s.alone(pairs(50, 100)))
}

func TestAnAgentSortsWithinItsLimit(t *testing.T) {
	s := newPairSite(t)
	input := s.file("a.jsonl", pairs(50, 100)+pairs(0, 50))
	s.refuses(s.start("agent", "--name", "a", input, "--sort", "--max-held", "100"), "limit of 100 held events")
	check(t, s.start("agent", "--name", "a", input, "--sort", "--drain").Succeed(0))
	s.start("worker")
	s.agree(s.start("tail", "--until-drained"), s.alone(pairs(0, 100)))
}

func TestAnAgentsNameHasOneOwner(t *testing.T) {
	s := newPairSite(t)
	s.start("worker")
	tail := s.start("tail", "--until-drained")
	first, pipe := s.piped(s.arguments("agent", "--name", "a")...)
	s.feed(pipe, pairs(0, 5))
	s.prints(tail, 5)
	s.refuses(s.start("agent", "--name", "b", os.DevNull), "b is not among them")

	s.send("a", pairs(5, 10), "--drain")
	s.feed(pipe, pairs(10, 15))
	s.refuses(first, "another process has taken over as the agent a")
	s.agree(tail, s.alone(pairs(0, 10)))

	s.send("a", pairs(5, 10), "--drain") // the same file again brings nothing
	s.refuses(s.start("agent", "--name", "a", s.file("more.jsonl", pairs(20, 21))), "finished with --drain")
	s.agree(s.start("tail", "--until-drained"), tail.Out.String())
}

func TestExpiredInputIsAnError(t *testing.T) {
	for name, lose := range map[string]func(s *site, in jetstream.Stream, middle uint64){
		"the oldest": func(s *site, in jetstream.Stream, middle uint64) {
			check(s.t, in.Purge(s.t.Context(), jetstream.WithPurgeSequence(middle)))
		},
		"all of one partition's": func(s *site, in jetstream.Stream, _ uint64) {
			check(s.t, in.Purge(s.t.Context(), jetstream.WithPurgeSubject("cepgen."+s.namespace+".in.a.1.3")))
		},
		"all, by age": func(s *site, in jetstream.Stream, _ uint64) {
			config := in.CachedInfo().Config
			config.MaxAge, config.Duplicates = 200*time.Millisecond, 0
			_, err := s.jetStream().UpdateStream(s.t.Context(), config)
			check(s.t, err)
			check(s.t, Until(func() bool { return s.holds("IN_a", ">") == 0 }))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newPairSite(t)
			s.send("a", pairs(0, 50), "--agents", "a,b")
			middle := s.stream("IN_a").CachedInfo().State.LastSeq
			s.send("a", pairs(0, 100), "--drain")
			s.send("b", pairs(100, 110), "--drain")
			lose(s, s.stream("IN_a"), middle)

			const complaint = "input from the agent a has expired or been deleted"
			s.refuses(s.start("worker", "--agent-timeout", "1ms"), complaint)
			s.refuses(s.start("tail", "--until-drained"), complaint)
			if problems := s.status().Problems; !slices.ContainsFunc(problems, func(p string) bool { return strings.Contains(p, complaint) }) {
				t.Errorf("status says %q", problems)
			}
		})
	}
}

func TestALostCommitIsAnError(t *testing.T) {
	s := newPairSite(t)
	s.send("a", pairs(0, 50))
	worker := s.start("worker")
	s.prints(s.start("tail"), 50)
	worker.Kill()
	check(t, s.stream("OUT").Purge(t.Context()))
	s.refuses(s.start("worker"), "starting again would repeat matches")
	check(t, s.stream("STATE").Purge(t.Context()))
	s.refuses(s.start("worker"), "the description of the deployment has expired")
}

func TestOldInputAndMatchesAreDeleted(t *testing.T) {
	s := newPairSite(t)
	s.send("a", pairs(0, 50), "--drain")
	s.start("worker", "--keep-matches", "1ms")
	check(t, Until(func() bool { return s.holds("IN_a", "in.a.1.1") == 0 && s.holds("OUT", "out.matches.>") == 0 }))
	tail := s.start("tail", "--until-drained")
	s.exits(tail, 1, `(?s)some matches have expired.* 50 matches`)
	s.prints(tail, 0)
}
