//go:build long && unix

package clustertest

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
)

func pay(ts, id int, note string) string {
	return fmt.Sprintf(`{"type":"Pay","ts":%d,"id":%d,"user":"ann","note":%q}`+"\n", ts, id, note)
}

func order(ts, id int, user string) string {
	return fmt.Sprintf(`{"type":"Order","ts":%d,"id":%d,"user":%q,"host":1,"total":10}`+"\n", ts, id, user)
}

func (s *site) shows(p *Process, text string) {
	s.t.Helper()
	if Until(func() bool { return strings.Contains(p.Out.String(), text) }) != nil {
		s.t.Fatalf("it does not print %s, but\n%s%s", text, &p.Out, s.statusText())
	}
}

func TestRulesChangeBetweenTwoEventsOfAPipe(t *testing.T) {
	t.Parallel()
	s := newSite(t, shared.URL)
	s.start("worker", "--partitions", "2")
	agent, pipe := s.piped(s.arguments("agent", "--name", "web")...)
	tail := s.start("tail")
	s.exits(s.submit(firstRules()), 0, "version 1 is in force")
	half := pay(3, 3, "given")
	s.feed(pipe, pay(1, 1, "asked")+`{"type":"Login","ts":2,"id":2,"user":"cyd","host":99,"ok":true}`+"\n"+half[:20])
	s.shows(tail, `"id":1,"note":"asked"`)

	s.refuses(s.submit(secondRules()), `the runs of Visit \(.*key.*\) cannot carry over.* --start-empty Visit\n`)
	s.refuses(s.submit(firstRules(), "--param", "least=many"), `parameter least: "many" is not`)
	s.refuses(s.submit([]string{s.file("go.ceq", "IMPORT \"strings\"\nEVENT A { ts time }\nPATTERN A a\n")}), `go.ceq:1:8: error: submitted rules cannot IMPORT`)
	s.exits(s.submit(secondRules(), "--start-empty", "Visit"), 0, "(?s)Visit starts empty.*version 2 is in force")
	s.feed(pipe, half[20:])
	s.shows(tail, `"match":{"asked":1,"given":3,"user":"ann"}`)

	// Visit now has no runs. The set is larger than a message.
	var watched bytes.Buffer
	for i := range 150_000 {
		fmt.Fprintf(&watched, "visitor%d\n", i)
	}
	s.exits(s.submit(firstRules(), "--set", "watched="+s.file("many.txt", watched.String())), 0, "version 3 is in force")
	s.feed(pipe, order(4, 4, "ann")+order(5, 5, "visitor149999"))
	s.shows(tail, `"match":{"id":5}`)
	s.exits(s.submit(firstRules(), "--param", "least=11"), 0, "version 4 is in force")
	s.feed(pipe, order(6, 6, "ann")+pay(7, 7, "last"))
	s.shows(tail, `"id":7,"note":"last"`)
	if got := linesOf(tail.Out.String(), "Flagged"); strings.Count(got, "\n") != 1 {
		t.Errorf("the set and the parameter give\n%s", got)
	}

	broken := s.Another()
	defer broken.Close()
	broken.Env = []string{"CEPGEN_CACHE=" + t.TempDir(), "PATH=" + t.TempDir()}
	s.says(broken.Start(s.arguments("agent", "--name", "bare", "--allow", t.TempDir())...), "waiting for a submit to add this agent")
	s.refuses(s.submit(secondRules()), "the agent bare cannot run these rules, so nothing has changed")
	broken.Close()
	s.exits(s.start("status"), 0, `(?s)version 4, rules .*\nagent +web +4 +running\nworker +\S+ +4 +running\n`)

	check(t, pipe.Close())
	check(t, agent.Succeed(0))
}

func TestRulesThatNeverRanLeaveANamespaceUsable(t *testing.T) {
	t.Parallel()
	s := newSite(t, shared.URL)
	broken := s.Another()
	defer broken.Close()
	broken.Env = []string{"CEPGEN_CACHE=" + t.TempDir(), "PATH=" + t.TempDir()}
	s.says(broken.Start(s.arguments("worker")...), "waiting for rules")
	s.refuses(s.submit(firstRules()), "the worker .* cannot run these rules, so nothing has changed: the go command is not on the PATH")
	broken.Close()
	s.exits(s.submit(firstRules()), 0, "no worker is running yet")
	s.exits(s.start("withdraw"), 0, "withdrawn")

	agent := s.start("agent", "--name", "late", s.file("late.jsonl", pay(1, 1, "only")), "--drain")
	s.says(agent, "version 2: withdrawn")
	s.start("worker")
	s.exits(s.submit(firstRules(), "--tail"), 0, `"id":1,"note":"only"`)
	check(t, agent.Succeed(0))
	s.refuses(s.submit(firstRules(), "--param", "least=1"), "every agent has finished with --drain")
}

// feeds serves files, and notes what is asked for.
type feeds struct {
	*httptest.Server
	mutex sync.Mutex
	asked []string
	moved bool // every address leads to another path
}

// takeAsked returns the paths since it was last called, in order.
func (f *feeds) takeAsked() []string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	asked := slices.Sorted(slices.Values(f.asked))
	f.asked = nil
	return asked
}

func serveExamples(t *testing.T) *feeds {
	f, files := new(feeds), http.StripPrefix("/feeds", http.FileServer(http.Dir("../../examples")))
	f.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		if f.asked = append(f.asked, r.URL.Path); f.moved {
			http.Redirect(w, r, "/private", http.StatusFound)
		} else {
			files.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(f.Close)
	return f
}

func TestCEStreamsProgramsShareACluster(t *testing.T) {
	t.Parallel()
	lab, server := built.Another(), serveExamples(t)
	defer lab.Close()
	servers := must(lab.StartServers(1))
	everywhere := newSite(t, servers.URL)
	everywhere.namespace = "*"
	worker := everywhere.start("worker", "--partitions", "2")
	everywhere.says(worker, "waiting for rules")
	// Two agents may open the readings, and only one does. The other has nothing to read for them.
	everywhere.says(everywhere.start("agent", "--name", "all", "--allow", server.URL+"/feeds/firestream", "--allow", server.URL+"/feeds/theft/"), "waiting for rules")
	everywhere.says(everywhere.start("agent", "--name", "home", "--allow", server.URL+"/feeds/firestream"), "waiting for rules")

	var sites []*site
	var tails []*Process
	var programs [][]string
	examples := []string{"firestream", "theft"}
	for _, example := range examples {
		s := newSite(t, servers.URL)
		text := regexp.MustCompile(`'(\w+\.xml)'`).ReplaceAllString(string(must(os.ReadFile("../../examples/"+example+"/rules.ceq"))), "'"+server.URL+"/feeds/"+example+"/$1'")
		programs = append(programs, []string{s.file(example+".ceq", text)})
		sites, tails = append(sites, s), append(tails, s.submit(programs[len(programs)-1], "--tail"))
	}
	for i, s := range sites {
		want := string(must(os.ReadFile("../../examples/" + examples[i] + "/matches.txt")))
		for line := range strings.Lines(want) {
			s.shows(tails[i], line)
		}
		s.same(tails[i], want)
	}
	status := lab.Start("status", "--nats", servers.URL)
	everywhere.exits(status, 0, "(?s)namespace test-.*version 1.*agent +home +1 .*namespace test-.*agent +all +1 ")

	// Once they are withdrawn, the same rules start afresh.
	fire := sites[0]
	fire.exits(fire.start("withdraw"), 0, "withdrawn")
	fire.exits(tails[0], 0, "1 matches")
	fire.exits(fire.start("status"), 0, "version 2: the rules are withdrawn")
	again := fire.submit(programs[0], "--tail")
	fire.shows(again, "<fire>")
	check(t, again.Process.Signal(syscall.SIGINT))
	fire.agree(again, tails[0].Out.String())
	if asked := server.takeAsked(); len(asked) != 7 || len(slices.Compact(asked)) != 6 {
		t.Errorf("the server was asked for %q", asked)
	}

	// The same program, and an agent whose --allow is no whole part of the path.
	s := newSite(t, shared.URL)
	agent := s.start("agent", "--name", "near", "--allow", server.URL+"/feeds/fire")
	s.says(agent, "waiting for rules")
	s.exits(s.submit(programs[0]), 1, `\$readings is not opened at http://\S+/feeds/firestream/readings.xml: no --allow covers it`)
	s.says(agent, "it has no input")
	if asked := server.takeAsked(); asked != nil {
		t.Errorf("the server was asked for %q", asked)
	}

	// An address that is covered, and leads out.
	server.mutex.Lock()
	server.moved = true
	server.mutex.Unlock()
	s.says(s.start("agent", "--name", "exact", "--allow", server.URL+"/feeds/firestream"), "sending as the agent|waiting for a submit")
	s.says(s.submit(programs[0], "--tail"), "the agent exact cannot run version .*302 Found")
	if asked := server.takeAsked(); slices.Contains(asked, "/private") {
		t.Errorf("the server was asked for %q", asked)
	}
}
