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
	var stored sample
	check(t, json.Unmarshal(must(os.ReadFile(samplePath)), &stored))
	for _, stream := range stored.Streams {
		s.load(stream)
	}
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

	var recorded sample
	for _, role := range []string{"STATE", "IN_a", "OUT"} {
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
		check(s.t, s.jetStream().DeleteStream(s.t.Context(), config.Name))
	}
	text := strings.ReplaceAll(string(must(json.Marshal(recorded))), `{"Sequence"`, "\n"+`{"Sequence"`)
	check(s.t, os.WriteFile(samplePath, []byte(text+"\n"), 0o666))
}
