//go:build long && unix

package clustertest

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"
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
	s.agree(tail, s.alone(event("A", 1, 1000)+event("A", 2, 1001)+pairs(1, 100)+event("B", 5000, 1000)+event("B", 6000, 1001)))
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
	s.agree(tail, s.alone(event("A", 1, 1000)+pairs(1, 10)+event("B", 500, 1000)))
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
