//go:build long && unix

package clustertest

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// serverWith starts a server that cepgen server could not be, and returns its URL.
func serverWith(t *testing.T, o server.Options) string {
	o.Host, o.Port, o.NoSigs, o.NoLog, o.StoreDir = "127.0.0.1", server.RANDOM_PORT, true, true, t.TempDir()
	s := must(server.NewServer(&o))
	s.Start()
	t.Cleanup(func() {
		s.Shutdown()
		s.WaitForShutdown()
	})
	if !s.ReadyForConnections(Patience) {
		t.Fatal("the server does not start")
	}
	return s.ClientURL()
}

const smallStore = 64 << 20

func smallServer(t *testing.T, store int64) string {
	return serverWith(t, server.Options{JetStream: true, JetStreamMaxStore: store})
}

// fill has another user of a smallStore take all but some bytes, and returns how to give them back.
func (s *site) fill(left int) (makeRoom func()) {
	ctx, js := s.t.Context(), s.jetStream()
	must(js.CreateStream(ctx, jetstream.StreamConfig{Name: "OTHER", Subjects: []string{"other"}}))
	for {
		room := smallStore - int(must(js.AccountInfo(ctx)).Store) - left
		if _, err := js.Publish(ctx, "other", make([]byte, min(max(room, 0), 512<<10))); err != nil || room <= 0 {
			return func() { check(s.t, js.DeleteStream(ctx, "OTHER")) }
		}
	}
}

// torn reports whether a stream ends with batches that have no record.
func (s *site) torn(role string) bool {
	stream := s.stream(role)
	last, err := stream.GetMsg(s.t.Context(), stream.CachedInfo().State.LastSeq)
	return err == nil && last.Header.Get("Cepgen-Batch") != ""
}

// tear stores the start of a commit, as a server does that fills: the next batch of a subject, with other data.
func (s *site) tear(role, subject string, data []byte) {
	subject = "cepgen." + s.namespace + "." + subject
	last := must(s.stream(role).GetLastMsgForSubject(s.t.Context(), subject))
	var version, number int
	must(fmt.Sscan(last.Header.Get("Cepgen-Batch"), &version, &number))
	m := nats.NewMsg(subject)
	m.Data = data
	m.Header.Set("Cepgen-Batch", fmt.Sprint(version, number+1, 1, 1))
	must(s.jetStream().PublishMsg(s.t.Context(), m))
}

func TestMatchesWithoutACommitAreNotPrinted(t *testing.T) {
	s := newPairSite(t)
	s.send("a", pairs(0, 50), "--partitions", "1")
	worker, tail := s.start("worker"), s.start("tail", "--until-drained")
	s.prints(tail, 50)
	worker.Kill()
	s.tear("OUT", "out.matches.1.1", []byte("never committed\n"))
	s.send("a", pairs(0, 100), "--drain")
	s.start("worker")
	s.agree(tail, s.alone(pairs(0, 100)))
	s.agree(s.start("tail", "--until-drained"), tail.Out.String())
}

func TestAnAgentsCommitThatFillsTheServer(t *testing.T) {
	t.Parallel()
	s := newSite(t, smallServer(t, smallStore), pairRules())
	long := func(from, to int) string {
		return strings.ReplaceAll(pairs(from, to), `"type":"A"`, `"type":"A","text":"`+strings.Repeat("x", 100)+`"`)
	}
	s.send("a", long(0, 10))
	makeRoom := s.fill(20 << 10)
	agent := s.start("agent", "--name", "a", s.file("a.jsonl", long(0, 600)))
	check(t, Until(func() bool { return s.torn("IN_a") }))
	agent.Kill()
	makeRoom()
	s.start("worker")
	s.send("a", long(0, 900), "--drain")
	s.agree(s.start("tail", "--until-drained"), s.alone(long(0, 900)))
}

func TestAWorkersCommitThatFillsTheServer(t *testing.T) {
	t.Parallel()
	s := newSite(t, smallServer(t, smallStore), pairRules())
	s.send("a", pairs(0, 2000), "--partitions", "1")
	tail := s.start("tail", "--until-drained")
	makeRoom := s.fill(20 << 10)
	worker := s.start("worker")
	check(t, Until(func() bool { return s.torn("OUT") }))
	worker.Kill()
	makeRoom()
	s.send("a", pairs(0, 3000), "--drain")
	s.start("worker")
	s.agree(tail, s.alone(pairs(0, 3000)))
}

func TestWorkersEmptyAServerThatAgentsHaveFilled(t *testing.T) {
	t.Parallel()
	s := newSite(t, smallServer(t, 12<<20), pairRules())
	var text strings.Builder // of twice the server's size, in events that are sent and match nothing
	for key := range 2000 {
		text.WriteString(pairs(key, key+1) + strings.Replace(event("A", 10*key+2, -1), "}", `,"text":"`+strings.Repeat("x", 12<<10)+`"}`, 1))
	}
	ahead := s.start("agent", "--name", "ahead", "--agents", "ahead,behind", s.file("ahead.jsonl", text.String()), "--drain")
	s.says(ahead, "storage is full")
	if problems := fmt.Sprint(s.status().Problems); !strings.Contains(problems, "storage is full") {
		t.Errorf("status says %s", problems)
	}
	s.start("worker")
	s.send("behind", pairs(2000, 2010), "--drain")
	check(t, ahead.Succeed(0))
	s.agree(s.start("tail", "--until-drained"), s.alone(pairs(0, 2010)))
}

// fillServer leaves so little room that commits are cut short, and has others take their writers' places.
func (tr *trial) fillServer() {
	signal := func(s syscall.Signal) {
		for _, w := range tr.workers {
			check(tr.t, w.Process.Signal(s))
		}
	}
	signal(syscall.SIGSTOP) // or they may finish while it fills
	makeRoom := tr.fill(rand.N(200 << 10))
	tr.struck()
	signal(syscall.SIGCONT)
	time.Sleep(time.Second + rand.N(4*time.Second))
	tr.workers[0].Kill()
	tr.workers[0] = tr.startWorker()
	for i, p := range tr.agents {
		p.Kill()
		tr.agents[i] = tr.startSlowAgent(i)
	}
	makeRoom()
}

func TestALoneLeafNodeKeepsOneCopy(t *testing.T) {
	t.Parallel()
	hub := &url.URL{Scheme: "nats-leaf", Host: must(freeAddresses(1))[0]}
	port := must(strconv.Atoi(hub.Port()))
	serverWith(t, server.Options{LeafNode: server.LeafNodeOpts{Host: "127.0.0.1", Port: port}})
	remotes := []*server.RemoteLeafOpts{{URLs: []*url.URL{hub}}}
	newSite(t, serverWith(t, server.Options{ServerName: "edge", JetStream: true, LeafNode: server.LeafNodeOpts{Remotes: remotes}}), pairRules()).works()
}

func TestWhatAServerWillNeverAllowIsNotTriedAgain(t *testing.T) {
	t.Parallel()
	agent := func(url, complaint string) {
		s := newSite(t, url, pairRules())
		s.refuses(s.start("agent", "--name", "a", s.file("a.jsonl", pairs(0, 10))), complaint)
	}
	agent(serverWith(t, server.Options{}), "(?i)no JetStream|JetStream not enabled")
	agent(serverWith(t, server.Options{JetStream: true, JetStreamLimits: server.JSLimitOpts{MaxBatchSize: 4}}), "batch is too large")
	agent(ownServer(t, "accounts { A { jetstream { max_bytes_required: true }, users [{user: a, password: a}] } }\nno_auth_user: a"), "max bytes set")
}

func TestADeletedStreamIsAnError(t *testing.T) {
	s := newPairSite(t)
	s.send("a", pairs(0, 10))
	worker, tail := s.start("worker"), s.start("tail")
	s.prints(tail, 10)
	check(t, s.jetStream().DeleteStream(t.Context(), "CEPGEN_"+s.namespace+"_OUT"))
	s.refuses(tail, "has been deleted")
	s.refuses(worker, "has been deleted")
}
