//go:build long && unix

package clustertest

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/cepgen/cepgen/host/cluster"
)

func TestTimeGoesOnWithoutADeadAgent(t *testing.T) {
	s := newPairSite(t)
	s.send("dead", event("A", 1, 1000)+event("A", 2, 1001), "--agents", "dead,busy")
	s.send("busy", pairs(1, 100)+event("B", 5000, 1000), "--drain")
	worker, tail := s.start("worker", "--agent-timeout", "1s"), s.start("tail", "--until-drained")
	s.says(worker, "the agent dead is dead, and has held back the others for 1s")
	s.prints(tail, 100)
	if r := s.status(); len(r.Problems) != 1 || !strings.Contains(r.Problems[0], "dead is dead") || !r.Agents[0].Overtaken {
		t.Errorf("status says %+v", r)
	}

	input := s.file("dead.jsonl", event("A", 1, 1000)+event("A", 2, 1001)+event("B", 3, 1001)+event("B", 6000, 1001))
	s.exits(s.start("agent", "--name", "dead", input, "--drain"), 1, `(?s)dead.jsonl:3: late: the workers let time go on.*1 late`)
	s.says(worker, "the agent dead is back")
	s.exits(tail, 1, "the agent dead left out 1 late events; .*a longer --agent-timeout")
	s.same(tail, s.alone(event("A", 1, 1000)+event("A", 2, 1001)+pairs(1, 100)+event("B", 5000, 1000)+event("B", 6000, 1001)))
}

func TestAnAgentWithAFileIsWaitedFor(t *testing.T) {
	s := newPairSite(t)
	before, after := event("A", 1, 1000), event("B", 2, 1000)
	s.send("down", before, "--agents", "down,busy")
	s.send("busy", pairs(1, 100), "--drain")
	address := must(freeAddresses(1))[0]
	worker, tail := s.start("worker", "--metrics", address), s.start("tail", "--until-drained")
	const complaint = "the agent down is not running, and all matching waits for it"
	s.says(worker, complaint)
	time.Sleep(cluster.DefaultAgentTimeout)
	if r := s.status(); !r.Agents[0].Awaited || !strings.Contains(fmt.Sprint(r.Problems), complaint) {
		t.Errorf("status says %+v", r)
	}
	health := must(http.Get("http://" + address + "/healthz"))
	defer health.Body.Close()
	if page := must(io.ReadAll(health.Body)); health.StatusCode == http.StatusOK || !strings.Contains(string(page), complaint) {
		t.Errorf("the worker's health is %s: %s", health.Status, page)
	}
	s.send("down", before+after, "--drain")
	s.agree(tail, s.alone(before+after+pairs(1, 100)))
}

func TestAnAgentThatIsCutOffFromItsStreamIsWaitedFor(t *testing.T) {
	s := newPairSite(t)
	origin := must(s.StartServers(1))
	js := (&site{t: t, url: origin.URL}).jetStream()
	must(js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "EVENTS", Subjects: []string{"events"}}))
	agent := s.start("agent", "--name", "far", "--agents", "far,busy", origin.URL+"/events?stream=EVENTS")
	s.says(agent, "connected")
	origin.Kill(0)
	s.send("busy", pairs(1, 10), "--drain")
	worker := s.start("worker")
	s.says(worker, "the agent far cannot reach a source, and all matching waits for it")
	check(t, origin.Revive(0))
	s.says(worker, "the agent far is back")
}

func TestEventsOutOfOrderShowInTheTail(t *testing.T) {
	s := newPairSite(t)
	s.exits(s.start("agent", "--name", "a", s.file("a.jsonl", pairs(5, 10)+pairs(0, 1)), "--drain"), 1, "--lateness")
	s.start("worker")
	s.exits(s.start("tail", "--until-drained"), 1, "the agent a left out 2 late events; give it a longer --lateness")
}

// The writer is slower than --idle allows for, which does no harm until a window is due.
func TestQuietInputMovesTimeOnlyToCloseAWindow(t *testing.T) {
	t.Parallel()
	for _, roles := range []string{"apart", "together"} {
		t.Run(roles, func(t *testing.T) {
			s := newSite(t, shared.URL, absolute("testdata/absence.ceq"))
			log := must(os.OpenFile(filepath.Join(s.Dir, s.file("log.jsonl", "")), os.O_WRONLY|os.O_APPEND, 0))
			defer log.Close()
			input := []string{log.Name(), "--follow", "--idle", "10ms"}
			var tail *Process
			if roles == "together" {
				tail = s.Start(append([]string{"run", s.rules[0], "--cluster", "2"}, input...)...)
			} else {
				s.start("worker")
				s.start("agent", append(input, "--name", "a")...)
				tail = s.start("tail")
			}
			for key := 1; key <= 3; key++ {
				s.feed(log, event("A", 10*key+1, key)+event("B", 10*key+2, key))
				s.prints(tail, key)
				time.Sleep(500 * time.Millisecond)
			}
			for key := range 200 {
				s.feed(log, event("C", 101+key, key))
			}
			start := time.Now()
			if s.prints(tail, 203); time.Since(start) > 30*time.Second {
				t.Errorf("the windows closed one by one, in %v", time.Since(start))
			}
			check(t, tail.Process.Signal(syscall.SIGTERM))
			check(t, tail.Succeed(0))
		})
	}
}

func TestAQuietAgentLetsPassThoseThatCameBeforeIt(t *testing.T) {
	s := newPairSite(t)
	s.send("early", pairs(1, 10), "--agents", "early,quiet", "--drain")
	s.start("worker", "--agent-timeout", "1h")
	s.start("agent", "--name", "quiet", s.file("quiet.jsonl", event("B", 1, 1000)), "--follow", "--idle", "10ms")
	s.prints(s.start("tail"), 9)
}

func TestEventsThatAreOvertakenOnTheirWayAreLate(t *testing.T) {
	s := newPairSite(t)
	slow, pipe := s.piped(s.arguments("agent", "--name", "slow", "--agents", "slow,busy", "--drain")...)
	s.feed(pipe, event("A", 1, 1000))
	check(t, Until(func() bool {
		return slow.Ended() || strings.Contains(slow.Err.String(), "sending") && s.status().Agents[0].Events == 1
	}))
	s.send("busy", pairs(1, 10), "--drain")
	worker, tail := s.start("worker", "--agent-timeout", "100ms"), s.start("tail", "--until-drained")
	s.says(worker, "the agent slow is idle")
	s.prints(tail, 9)
	s.feed(pipe, event("B", 2, 1000)+event("B", 500, 1000))
	pipe.Close()
	s.exits(slow, 1, "are late, and 1 on their way were left out")
	s.exits(tail, 1, "a longer --agent-timeout")
	s.same(tail, s.alone(event("A", 1, 1000)+pairs(1, 10)+event("B", 500, 1000)))
}

func TestQuietLiveAgentsLetEventsPass(t *testing.T) {
	s := newPairSite(t)
	s.start("worker", "--agent-timeout", "1h")
	tail := s.start("tail")
	live := []string{"--agents", "a,b", "--live", "--idle", "10ms", "--lateness", "200ms"}
	a, toA := s.piped(s.arguments("agent", append(live, "--name", "a")...)...)
	b, toB := s.piped(s.arguments("agent", append(live, "--name", "b")...)...)
	s.feed(toA, event("A", 1, 1)+event("A", 2, 2))
	s.feed(toB, event("B", 300, 1))
	s.prints(tail, 1)

	time.Sleep(time.Second) // longer than the gap to the next event, which time must not pass for nothing
	s.feed(toB, event("B", 301, 2))
	s.prints(tail, 2)
	for p, pipe := range map[*Process]*os.File{a: toA, b: toB} {
		pipe.Close()
		check(t, p.Succeed(0))
	}
}

func TestAnAgentOutlastsAnOutageInBoundedMemory(t *testing.T) {
	t.Parallel()
	lab := built.Another()
	defer lab.Close()
	servers, err := lab.StartServers(1)
	check(t, err)
	s := newSite(t, servers.URL, pairRules())
	servers.Kill(0)
	agent, pipe := s.piped(s.arguments("agent", "--name", "a", "--live", "--drain", "--max-jump", "0")...)
	s.says(agent, "cannot connect.*trying again")
	s.start("worker")
	tail := s.start("tail", "--until-drained")
	check(t, servers.Revive(0))
	s.feed(pipe, pairs(0, 10))
	s.prints(tail, 10)

	servers.Kill(0)
	const keys = 400_000
	text := pairs(10, keys)
	s.feed(pipe, text[:1000])
	s.says(agent, "waiting for JetStream")
	check(t, pipe.SetWriteDeadline(time.Now().Add(2*time.Second)))
	taken, err := pipe.WriteString(text[1000:])
	if t.Logf("it took %d of %d bytes in the outage", taken, len(text)); !errors.Is(err, os.ErrDeadlineExceeded) || taken > len(text)/3 {
		t.Fatalf("the agent goes on reading: %v", err)
	}

	check(t, servers.Revive(0))
	check(t, pipe.SetWriteDeadline(time.Now().Add(Patience)))
	s.feed(pipe, text[1000+taken:])
	pipe.Close()
	s.exits(agent, 0, "JetStream answers again")
	s.agree(tail, s.alone(pairs(0, keys)))
}
