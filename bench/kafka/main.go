// Command kafka times a program that reads W1's events from a topic, beside the same program reading them from a
// file. The program has one core, and the brokers are in this process, or are those of CEPGEN_TEST_KAFKA.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/cepgen/cepgen/bench/floor"
	"github.com/cepgen/cepgen/bench/suite"
	"github.com/cepgen/cepgen/internal/kafkatest"
)

var (
	events  = flag.Int("events", 6_000_000, "the length of the stream")
	rounds  = flag.Int("rounds", 3, "how often to repeat each measurement")
	program = flag.String("program", "", "time this `build` of w1.ceq, in place of a new one")
	only    = flag.Int("partitions", 0, "time only the topics with this `count` of partitions")
)

// layout is how a topic holds the events. Their keys choose among the partitions in use.
type layout struct {
	partitions, used int
	compression      string
	codec            kgo.CompressionCodec
}

var layouts = []layout{
	{1, 1, "none", kgo.NoCompression()},
	{3, 3, "none", kgo.NoCompression()},
	{3, 3, "zstd", kgo.ZstdCompression()},
	{12, 12, "lz4", kgo.Lz4Compression()},
	{64, 48, "none", kgo.NoCompression()},
}

// scope stands in for a test.
type scope struct{ cleanups []func() }

func (*scope) Helper()                  {}
func (*scope) Fatal(args ...any)        { log.Panic(args...) }
func (s *scope) Cleanup(cleanup func()) { s.cleanups = append(s.cleanups, cleanup) }

func (s *scope) end() {
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func main() {
	flag.Parse()
	dir, err := os.MkdirTemp("", "cepgen-kafka")
	check(err)
	defer os.RemoveAll(dir)
	if *program == "" {
		*program = filepath.Join(dir, "w1.exe")
		root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
		check(err)
		build := exec.Command("go", "tool", "cepgen", "build", filepath.Join(strings.TrimSpace(string(root)), "bench", "queries", "w1.ceq"), "--exe", *program)
		build.Stderr = os.Stderr
		check(build.Run())
	}
	stream, file := floor.Stream(*events, 10_000), filepath.Join(dir, "events.jsonl")
	var text []byte
	for _, e := range stream {
		text = fmt.Appendf(text, `{"type":"%c","ts":%d,"key":%d,"value":%d}`+"\n", 'A'+e.Kind, e.Ts, e.Key, e.Value)
	}
	check(os.WriteFile(file, text, 0o600))
	table := suite.NewTable("W1 from a topic and from a file, on one core", "partitions", "in use", "compression",
		"file ns/event", "topic ns/event", "speed / file's", "by processor time")
	for _, l := range layouts {
		if *only != 0 && l.partitions != *only {
			continue
		}
		s := new(scope)
		topic := l.fill(s, stream, text)
		var fromFile, fromTopic []cost
		for range *rounds {
			plain, want := timeRun(file, filepath.Join(dir, "matches"), nil)
			logged, _ := timeRun(topic.Address(), filepath.Join(dir, "matches"), want)
			fromFile, fromTopic = append(fromFile, plain), append(fromTopic, logged)
		}
		s.end()
		plain, logged := median(fromFile), median(fromTopic)
		table.Row(l.partitions, l.used, l.compression, plain.wall, logged.wall, plain.wall/logged.wall, plain.processor/logged.processor)
	}
	table.Print()
}

func (l layout) fill(s *scope, stream []floor.Event, text []byte) *kafkatest.Topic {
	topic := kafkatest.New(s).NewTopic(l.partitions)
	client := topic.Client(kgo.ProducerBatchCompression(l.codec))
	for some := range slices.Chunk(stream, 100_000) {
		records := make([]*kgo.Record, len(some))
		for i, e := range some {
			records[i] = &kgo.Record{Topic: topic.Name, Partition: int32(e.Key) % int32(l.used)}
			records[i].Value, text, _ = bytes.Cut(text, []byte("\n"))
		}
		topic.Produce(client, records...)
	}
	return topic
}

// cost is in nanoseconds an event.
type cost struct{ wall, processor float64 }

func median(costs []cost) cost {
	var wall, processor []float64
	for _, c := range costs {
		wall, processor = append(wall, c.wall), append(processor, c.processor)
	}
	slices.Sort(wall)
	slices.Sort(processor)
	return cost{wall[len(costs)/2], processor[len(costs)/2]}
}

// timeRun runs the program to its end, or if it has none, until it has written the matches that are wanted.
func timeRun(input, out string, want []byte) (cost, []byte) {
	defer os.Remove(out)
	var stderr bytes.Buffer
	cmd, began := exec.Command(*program, input, "--out", out), time.Now()
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOMAXPROCS=1"), &stderr
	check(cmd.Start())
	for ; want != nil && time.Since(began) < time.Minute; time.Sleep(2 * time.Millisecond) {
		if info, err := os.Stat(out); err == nil && info.Size() >= int64(len(want)) {
			break
		}
	}
	if want != nil {
		check(cmd.Process.Signal(os.Interrupt))
	}
	if err := cmd.Wait(); err != nil {
		log.Panicf("%v\n%s", err, &stderr)
	}
	wall, processor := time.Since(began), cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
	got, err := os.ReadFile(out)
	if check(err); want != nil && !bytes.Equal(got, want) {
		log.Panicf("the matches from %s differ from those of the file\n%s", input, &stderr)
	}
	return cost{float64(wall) / float64(*events), float64(processor) / float64(*events)}, got
}
