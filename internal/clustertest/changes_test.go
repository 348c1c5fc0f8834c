//go:build long && unix

package clustertest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

var changes = flag.Int("changes", 4, "how many times TestChangesUnderLoad changes the rules")

// The two versions have the queries of shop.ceq in common.
func firstRules() []string {
	return []string{absolute("testdata/shop.ceq"), absolute("testdata/first.ceq")}
}

func secondRules() []string {
	return []string{absolute("testdata/second.ceq"), absolute("testdata/shop.ceq")}
}

func (s *site) submit(rules []string, flags ...string) *Process {
	return s.start("submit", slices.Concat(rules, flags)...)
}

// linesOf keeps the matches of some queries.
func linesOf(output, queries string) string {
	var kept strings.Builder
	names := strings.Split(queries, "|")
	for line := range strings.Lines(output) {
		if name, _, _ := strings.Cut(strings.TrimPrefix(line, `{"query":"`), `"`); slices.Contains(names, name) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// idsOf keeps the first column of each match.
func idsOf(output string) string {
	var ids strings.Builder
	for line := range strings.Lines(output) {
		_, columns, _ := strings.Cut(line, `"match":{"id":`)
		id, _, _ := strings.Cut(columns, ",")
		ids.WriteString(id + "\n")
	}
	return ids.String()
}

// load appends events to a file for each agent. They are out of order, and each file lags by a changing time.
type load struct {
	files   []*os.File
	pending [][]string
	dice    *rand.Rand
	events  int
	pays    []string
}

func (l *load) add(kind string, ts int, agent int) {
	if l.events++; kind == "Pay" {
		l.pays = append(l.pays, fmt.Sprintln(l.events))
	}
	l.pending[agent] = append(l.pending[agent], fmt.Sprintf(`{"type":%q,"ts":%d,"id":%d,"user":"u%d","host":%d,"ok":%t,"total":%d}`+"\n",
		kind, ts, l.events, l.dice.IntN(300), l.dice.IntN(40), l.dice.IntN(2) == 0, l.dice.IntN(100)))
}

// step writes some events, and with all set, all that are pending. No two have one time, so the order of one process is plain.
func (l *load) step(t *testing.T, all bool) {
	for range 40 {
		l.add([]string{"Login", "Order", "Pay"}[l.dice.IntN(3)], 1000+2*(l.events^7), l.dice.IntN(len(l.files)))
	}
	for i, file := range l.files {
		if all || l.dice.IntN(1+15*i) == 0 {
			if _, err := file.WriteString(strings.Join(l.pending[i], "")); err != nil {
				t.Error(err)
			}
			l.pending[i] = nil
		}
	}
}

// TestChangesUnderLoad submits rules at random, and kills at random, while agents follow growing files.
func TestChangesUnderLoad(t *testing.T) {
	s, names := newSite(t, shared.URL), []string{"a", "b", "c"}
	seed := rand.Uint64()
	t.Log("seed", seed)
	dice, l := rand.New(rand.NewPCG(seed, 1)), &load{dice: rand.New(rand.NewPCG(seed, 2)), pending: make([][]string, len(names))}
	starters := []func() *Process{func() *Process { return s.start("worker", "--checkpoint-every", "1s", "--agent-timeout", "1h") }}
	starters = append(starters, starters[0])
	var paths []string
	for _, name := range names {
		path := filepath.Join(s.Dir, s.file(name+".jsonl", ""))
		paths, l.files = append(paths, path), append(l.files, must(os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)))
		defer l.files[len(l.files)-1].Close()
		starters = append(starters, func() *Process {
			return s.start("agent", "--name", name, path, "--follow", "--lateness", "30ms", "--idle", "1h", "--max-jump", "0")
		})
	}
	var running []*Process
	for _, start := range starters {
		running = append(running, start())
	}
	tail := s.start("tail")
	check(t, s.submit(firstRules(), "--agents", strings.Join(names, ","), "--partitions", "3").Succeed(0))

	var loading sync.WaitGroup
	stop := make(chan struct{})
	finish := sync.OnceFunc(func() { close(stop); loading.Wait() })
	defer finish()
	loading.Go(func() {
		for {
			select {
			case <-stop:
				return
			case <-time.After(20 * time.Millisecond):
				l.step(t, false)
			}
		}
	})
	kills := 0
	for n, second := 0, false; n < *changes; n++ {
		rules, flags := secondRules(), []string{"--start-empty", "Visit"}
		if second = !second && (n == 0 || dice.IntN(4) > 0); !second {
			rules, flags = firstRules(), append(flags, "--param", fmt.Sprint("least=", n), "--set", "watched="+s.file("watched.txt", fmt.Sprintln("u", n)))
		}
		submit := s.submit(rules, flags...)
		if n%2 == 1 || dice.IntN(2) == 0 { // the change itself comes after about a second
			time.Sleep(700*time.Millisecond + time.Duration(dice.IntN(1200))*time.Millisecond)
			kills++
			if victim := dice.IntN(len(running) + 1); victim < len(running) {
				running[victim].Kill()
				time.Sleep(time.Duration(dice.IntN(3)*dice.IntN(1500)) * time.Millisecond)
				running[victim] = starters[victim]()
			} else {
				submit.Kill()
				submit = s.submit(rules, flags...)
			}
		}
		check(t, submit.Succeed(1))
	}
	finish()
	l.step(t, true)
	for i, file := range l.files {
		must(fmt.Fprintf(file, `{"type":"Login","ts":%d,"id":0,"user":"end","host":0,"ok":true}`+"\n", 2*l.events+100_000+i))
	}

	const unchanged = "Unpaid|Debtor|Burst|Siege|Again|Pair"
	alone := s.Start(slices.Concat([]string{"run", absolute("testdata/shop.ceq"), "--lateness", "30ms"}, paths)...)
	check(t, alone.Succeed(0))
	want := alone.Out.String()
	var got, met string
	waited := Until(func() bool {
		time.Sleep(200 * time.Millisecond)
		output := tail.Out.String()
		got, met = linesOf(output, unchanged), idsOf(linesOf(output, "First|Second"))
		return len(got) >= len(want) && strings.Count(met, "\n") >= len(l.pays)
	})
	if difference := Difference(got, want); difference != "" || strings.Count(want, "\n") < 100 {
		t.Fatalf("%d matches are expected (%v): %s%s", strings.Count(want, "\n"), waited, difference, s.statusText())
	}
	if difference := Difference(met, strings.Join(l.pays, "")); difference != "" {
		t.Fatal("not every event has met exactly one version: ", difference)
	}
	if linesOf(tail.Out.String(), "Second") == "" {
		t.Error("no event has met the second rules")
	}
	report := s.status()
	if len(report.Problems) > 0 || report.Version != *changes+1 {
		t.Errorf("%s", s.statusText())
	}
	t.Logf("%d changes, %d kills, %d events, %d matches of the unchanged queries", *changes, kills, l.events, strings.Count(want, "\n"))
}

func (s *site) statusText() string {
	p := s.start("status")
	check(s.t, p.Succeed(2))
	return p.Out.String() + p.Err.String()
}

func TestAbsencesThatAShorterWindowMakesOverdueReachTheirReaders(t *testing.T) {
	t.Parallel()
	s := newSite(t, shared.URL)
	rules := func(window string) []string {
		return []string{s.file(window+".ceq", `EVENT Order { ts time(ms), id int, user string } EVENT Pay { ts time(ms), id int, note string }
			QUERY Unpaid PATTERN Order o ; NOT Pay p BY id WITHIN `+window+` RETURN o.id, o.user
			QUERY Twice PATTERN Unpaid a ; Unpaid b BY user WITHIN 1m RETURN a.id AS one, b.id AS other
			QUERY Paid PATTERN Pay p RETURN p.note`)}
	}
	s.start("worker", "--partitions", "2")
	agent, pipe := s.piped(s.arguments("agent", "--name", "web", "--drain")...)
	tail := s.start("tail", "--until-drained")
	s.exits(s.submit(rules("1h")), 0, "version 1 is in force")
	s.feed(pipe, order(1000, 1, "ann")+order(2000, 2, "ann")+order(3000, 3, "bob")+order(4000, 4, "ann")+pay(600_000, 9, "before"))
	s.shows(tail, "before")
	s.exits(s.submit(rules("1s")), 0, "version 2 is in force")
	s.feed(pipe, pay(601_000, 9, "after"))
	check(t, pipe.Close())
	check(t, agent.Succeed(0))
	s.exits(tail, 0, "8 matches, 0 suppressed, 0 late")
	s.shows(tail, `"end":"1970-01-01T00:00:05Z","match":{"id":4,"user":"ann"}`)
	s.shows(tail, `"end":"1970-01-01T00:10:00Z","match":{"one":2,"other":4}`)
}
