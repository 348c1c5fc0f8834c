//go:build long && unix

package clustertest

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/cepgen/cepgen/internal/kafkatest"
)

// deal writes lines to the first three partitions in turn.
func deal(topic *kafkatest.Topic, text string) {
	var records []*kgo.Record
	for line := range strings.Lines(text) {
		records = append(records, topic.Records(len(records)%3, line)...)
	}
	topic.Produce(nil, records...)
}

func TestAnAgentReadsAKafkaTopicOnceAcrossAKill(t *testing.T) {
	s, in := newPairSite(t), kafkatest.New(t).NewTopic(4)
	s.start("worker")
	deal(in, pairs(1, 20_000))
	args := []string{"--name", "topic", in.Address() + "?group=" + in.Name, "--idle", "500ms"}
	agent, tail := s.start("agent", args...), s.start("tail")
	check(t, Until(func() bool { return tail.Out.Len() > 0 }))
	agent.Kill()
	deal(in, pairs(20_000, 21_001))
	s.start("agent", args...)
	s.prints(tail, 21_000)
	s.same(tail, s.alone(pairs(1, 21_001)))
	check(t, Until(func() bool { return slices.Equal(in.Committed(in.Name), []int64{14_001, 14_000, 13_999, 0}) }))
}

func TestRunClusterSendsKeysToKafka(t *testing.T) {
	s, c := newPairSite(t), kafkatest.New(t)
	in, out := c.NewTopic(3), c.NewTopic(2)
	deal(in, pairs(1, 101))
	run, reader := s.Start("run", s.rules[0], in.Address(), "--out", out.Address(), "--cluster", "2"), out.Reader()
	check(t, Until(func() bool { return reader.Poll(20*time.Millisecond) >= 100 || run.Ended() }))
	check(t, run.Process.Signal(syscall.SIGTERM))
	check(t, run.Succeed(0))
	for _, r := range reader.Records {
		if !strings.HasPrefix(string(r.Value), "{") || !strings.Contains(string(r.Value), fmt.Sprintf(`"key":%s`, r.Key)) || len(r.Key) == 0 {
			t.Fatalf("%s has the key %q", r.Value, r.Key)
		}
	}
}
