//go:build long && unix

package clustertest

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

var recording = flag.Bool("record", false, "write a new sample of a deployment's streams; a released version's sample never changes")

const (
	samplePath      = "testdata/version1.json"
	sampleNamespace = "sample"
)

// sample is a deployment of shop.ceq in the middle of its input, with snapshots and batches that they
// do not cover yet.
type sample struct {
	Streams []storedStream
}

type storedStream struct {
	Config   jetstream.StreamConfig
	Messages []storedMessage
}

type storedMessage struct {
	Sequence uint64
	Subject  string
	Header   nats.Header `json:",omitempty"`
	Data     []byte
}

// ownerName would hold the name of the machine.
var ownerName = regexp.MustCompile(`"owner":"[^"]*"`)

// sampleInput returns the first events of an endless input.
func sampleInput(events int) string {
	dice := rand.New(rand.NewPCG(3, 1))
	var text strings.Builder
	for i := range events {
		fmt.Fprintf(&text, `{"type":%q,"ts":%d,"id":%d,"user":"u%d","host":%d,"ok":%t,"total":%d}`+"\n",
			[]string{"Login", "Login", "Order", "Order", "Pay"}[dice.IntN(5)], 40*i, i, dice.IntN(12), dice.IntN(3), dice.IntN(3) == 0, 40+dice.IntN(62))
	}
	return text.String()
}

func TestADeploymentOfVersion1Resumes(t *testing.T) {
	s := newSite(t, shared.URL, absolute("testdata/shop.ceq"))
	if s.namespace = sampleNamespace; *recording {
		s.recordSample()
	}
	s.loadSample(samplePath)
	s.start("worker")
	s.send("a", sampleInput(300), "--drain")
	s.agree(s.start("tail", "--until-drained"), s.alone(sampleInput(300), "--drain"))
}

// load gives each message its sequence, since records name those.
func (s *site) load(stored storedStream) {
	ctx, js := s.t.Context(), s.jetStream()
	stream, next := must(js.CreateStream(ctx, stored.Config)), uint64(1)
	for _, m := range stored.Messages {
		for ; next < m.Sequence; next++ {
			check(s.t, stream.DeleteMsg(ctx, must(js.Publish(ctx, m.Subject, nil)).Sequence))
		}
		next = must(js.PublishMsg(ctx, &nats.Msg{Subject: m.Subject, Header: m.Header, Data: m.Data})).Sequence + 1
	}
}

func (s *site) recordSample() {
	work := func(events int, flags ...string) {
		s.send("a", sampleInput(events), "--partitions", "2")
		worker := s.start("worker", flags...)
		check(s.t, Until(func() bool {
			lag := uint64(0)
			for _, p := range s.status().Partitions {
				lag += p.Lag
			}
			return lag == 0
		}))
		worker.Kill()
	}
	work(100, "--checkpoint-every", "0s")
	work(130)
	s.send("a", sampleInput(150))
	s.saveSample(samplePath)
	for _, role := range sampleStreams {
		check(s.t, s.jetStream().DeleteStream(s.t.Context(), s.stream(role).CachedInfo().Config.Name))
	}
}

var sampleStreams = []string{"STATE", "IN_a", "OUT"}

func (s *site) saveSample(path string) {
	var recorded sample
	for _, role := range sampleStreams {
		stream := s.stream(role)
		config := stream.CachedInfo().Config
		stored := storedStream{Config: jetstream.StreamConfig{Name: config.Name, Subjects: config.Subjects, AllowDirect: true, AllowAtomicPublish: true}}
		for seq := uint64(1); seq <= stream.CachedInfo().State.LastSeq; seq++ {
			m, err := stream.GetMsg(s.t.Context(), seq)
			if errors.Is(err, jetstream.ErrMsgNotFound) {
				continue
			}
			check(s.t, err)
			maps.DeleteFunc(m.Header, func(name string, _ []string) bool { return strings.HasPrefix(name, "Nats-") })
			m.Data = ownerName.ReplaceAll(m.Data, []byte(`"owner":"worker"`))
			stored.Messages = append(stored.Messages, storedMessage{m.Sequence, m.Subject, m.Header, m.Data})
		}
		recorded.Streams = append(recorded.Streams, stored)
	}
	text := strings.ReplaceAll(string(must(json.Marshal(recorded))), `{"Sequence"`, "\n"+`{"Sequence"`)
	check(s.t, os.WriteFile(path, []byte(text+"\n"), 0o666))
}

func (s *site) loadSample(path string) {
	var stored sample
	check(s.t, json.Unmarshal(must(os.ReadFile(path)), &stored))
	for _, stream := range stored.Streams {
		s.load(stream)
	}
}

// sampleSite has a server of its own, since the samples share a namespace.
func sampleSite(t *testing.T, path string) *site {
	lab := built.Another()
	t.Cleanup(lab.Close)
	s := newSite(t, must(lab.StartServers(1)).URL)
	s.namespace = sampleNamespace
	s.loadSample(path)
	return s
}

// finishSample sends the rest of the input, and expects the matches of shop.ceq.
func (s *site) finishSample() {
	s.start("worker")
	s.send("a", sampleInput(300), "--drain")
	tail := s.start("tail", "--until-drained")
	check(s.t, tail.Succeed(0))
	alone := s.Start("run", absolute("testdata/shop.ceq"), s.file("whole.jsonl", sampleInput(300)), "--drain")
	check(s.t, alone.Succeed(0))
	if difference := Difference(linesOf(tail.Out.String(), "Unpaid|Debtor|Burst|Siege|Again|Pair"), alone.Out.String()); difference != "" {
		s.t.Fatal(difference)
	}
	rest := strings.TrimPrefix(sampleInput(300), sampleInput(150))
	if got, want := strings.Count(tail.Out.String(), `"query":"First"`), strings.Count(rest, `"Pay"`); got != want {
		s.t.Errorf("%d events have met the new query, not %d", got, want)
	}
}

const changedSamplePath = "testdata/version2.json"

func TestADeploymentOfVersion1TakesNewRules(t *testing.T) {
	t.Parallel()
	s := sampleSite(t, samplePath)
	s.refuses(s.submit(firstRules()), "made with rule files, and does not hold their text: first submit those")
	s.exits(s.submit(firstRules()[:1]), 0, "version 1 is in force")
	s.exits(s.submit(firstRules()), 0, "version 2 is in force")
	if *recording {
		s.saveSample(changedSamplePath)
	}
	s.finishSample()
}

// The sample is that deployment in the middle of its change.
func TestADeploymentOfVersion2Resumes(t *testing.T) {
	t.Parallel()
	sampleSite(t, changedSamplePath).finishSample()
}
