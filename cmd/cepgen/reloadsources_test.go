//go:build long && unix

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/internal/clustertest"
	"github.com/cepgen/cepgen/internal/kafkatest"
)

var changes = flag.Int("changes", 3, "how many changes each case of TestRandomChanges makes")

// afterEvents is the part of a summary that does not depend on the version.
var afterEvents = regexp.MustCompile(`\d+ match(es)?, \d+ bad.*`)

// changesWhile calls send with each of some rounds in turn. Each but the first is under way during a change.
func (d *daemon) changesWhile(rounds int, send func(round int)) {
	d.Helper()
	send(0)
	for round := 1; round < rounds; round++ {
		var sending sync.WaitGroup
		sending.Go(func() { send(round) })
		d.change()
		sending.Wait()
	}
}

// part returns one of so many parts of a text, which end anywhere.
func part(text string, index, parts int) string {
	return text[len(text)*index/parts : len(text)*(index+1)/parts]
}

// trickle writes a text in pieces of any size, over about a tenth of a second.
func trickle(w io.Writer, text string) {
	for most := len(text)/25 + 1; text != ""; time.Sleep(2 * time.Millisecond) {
		size := min(len(text), 1+rand.IntN(most))
		io.WriteString(w, text[:size])
		text = text[size:]
	}
}

// The inputs are merged, so that a change finds all but one in the middle of a chunk.
func TestPipesAndFilesGoOnOverChanges(t *testing.T) {
	const rounds = 6
	for flags, names := range map[string][3]string{
		"":                            {"jsonl", "xml", "csv"},
		"--workers=3":                 {"gzip", "utf16", "xml"},
		"--lateness=95ms":             {"array", "cp1252", "gzip"},
		"--live --idle=1h":            {"xml", "marked", "array"},
		"--live --idle=1h --state=st": {"csv", "gzip", "jsonl"},
	} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			f, args := newFolder(t), append(strings.Fields(flags), "--out=out", "--rejects=rejects")
			var texts [3]string
			for i, name := range names {
				disorder := 100 * strings.Count(flags, "lateness")
				texts[i] = spellings[name].whole(spellings[name].records(uint64(i), 30_000, disorder))
				f.write(fmt.Sprint("plain/", i), texts[i])
			}
			plain := f.program(f.versionProgram(1), slices.DeleteFunc(append(slices.Clone(args), "-", "1", "2"), func(arg string) bool { return arg == "--live" || arg == "--state=st" })...)
			plain.Dir, plain.Stdin = f.path("plain"), strings.NewReader(texts[0])
			want := f.finish(plain).exits(1)

			f.check(syscall.Mkfifo(f.path("1"), 0o600))
			pipe, err := os.OpenFile(f.path("1"), os.O_RDWR, 0)
			f.check(err)
			f.write("2", texts[2])
			d := f.launchVersioned(append(args, "-", "1", "2")...)
			var writers sync.WaitGroup
			turns := [2]chan int{make(chan int, rounds), make(chan int, rounds)}
			for i, w := range []io.WriteCloser{d.stdin, pipe} { // neither may wait for the other, which the merge may await
				writers.Go(func() {
					for round := range turns[i] {
						trickle(w, part(texts[i], round, rounds+1))
					}
					w.Close()
				})
			}
			size := func() int64 {
				info, err := os.Stat(f.path("out"))
				if err != nil {
					return 0
				}
				return info.Size()
			}
			for round := range rounds + 1 {
				before := size()
				turns[0] <- round
				if turns[1] <- round; round < rounds {
					d.until("more matches", func() bool { return size() > before })
					d.change()
				}
			}
			close(turns[0])
			close(turns[1])
			d.end(0).exits(1, afterEvents.FindString(want.stderr))
			writers.Wait()
			f.agrees(f.read("out"), f.read("plain/out"), rounds-2)
			places := func(name string) []string {
				return slices.Sorted(slices.Values(regexp.MustCompile(`"input":"\w+","line":\d+,"reason":"\w+"`).FindAllString(f.read(name), -1)))
			}
			if got, want := places("rejects"), places("plain/rejects"); !slices.Equal(got, want) || len(want) == 0 {
				t.Errorf("rejected %q, want %q", got, want)
			}
		})
	}
}

func TestShardsGoOnOverAChange(t *testing.T) {
	t.Parallel()
	rules := func(version int) string {
		return fmt.Sprintf("EVENT A { ts time(ms), k string, n int }\nEVENT B { ts time(ms), k string, n int }\n"+
			"QUERY Pair PATTERN A a+ ; B(n > 0) b BY k WHERE b.n > a.n WITHIN 1s RETURN b.k, list(a.n) AS a, %d AS version", version)
	}
	text := spellings["jsonl"].whole(spellings["jsonl"].records(1, 20_000, 0))
	f := newFolder(t, "rules.ceq", rules(1), "in", text)
	f.cepgen("explain", "rules.ceq").mentions("sharded by key")
	want := f.cepgen("run", "rules.ceq", "in")
	d := f.background(f.command("run", "rules.ceq", "--workers=8"))
	d.send(part(text, 0, 2))
	f.save("rules.ceq", rules(2))
	d.reloads("new rules are in force", d.hangUp)
	d.send(part(text, 1, 2))
	d.stdin.Close()
	f.agrees(d.end(0).exits(1, `\d+ events, `+afterEvents.FindString(want.stderr)).stdout, want.stdout, 1)
}

// numbered returns records in which each B ends a run that has been open for a while, and their matches.
func numbered(f folder, count int) (records []string, matches string) {
	for n := range count / 2 {
		records = append(records, a(1+n/10, fmt.Sprint(n), n), b(1+n/10, fmt.Sprint(n-200), n))
	}
	f.write("numbered", strings.Join(records, ""))
	return records, f.finish(f.program(f.versionProgram(1), "numbered")).exits(0).stdout
}

// connected is a source, and a way to send it a message.
type connected func(f folder) (args []string, ready string, send func(d *daemon, message string))

// served is an HTTP stream that takes one connection, and then never gives anything again.
func served(mediaType, prefix, suffix string) connected {
	return func(f folder) ([]string, string, func(*daemon, string)) {
		messages, connections := make(chan string), new(atomic.Int32)
		server := serveHTTP(f.T, f.certify(), func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", mediaType)
			for first := connections.Add(1) == 1; flushed(w, "") == nil && first; {
				select {
				case m := <-messages:
					io.WriteString(w, prefix+strings.ReplaceAll(strings.TrimSpace(m), "\n", "\n"+prefix)+suffix)
				case <-r.Context().Done():
					return
				}
			}
		})
		return []string{server.URL, "--tls-ca=cert.pem"}, "connected", func(_ *daemon, m string) { messages <- m }
	}
}

func published(options string) connected {
	return func(f folder) ([]string, string, func(*daemon, string)) {
		s := newNATSServer(f)
		if options != "" {
			_, err := s.js.AddStream(&nats.StreamConfig{Name: "in", Subjects: []string{"in"}})
			f.check(err)
		}
		return []string{s.address("in" + options), "--tls-ca=cert.pem"}, "connected", func(_ *daemon, m string) { f.check(s.conn.Publish("in", []byte(m))) }
	}
}

var connectedSources = map[string]connected{
	"stream":    served("application/x-ndjson", "", "\n"),
	"events":    served("text/event-stream", "data: ", "\n\n"),
	"subject":   published(""),
	"jetstream": published("?stream=in"),
	"mqtt": func(f folder) ([]string, string, func(*daemon, string)) {
		broker := newMosquitto(f, "set_tcp_nodelay true")
		return broker.args(hunter2), "connected", func(_ *daemon, m string) { broker.await(broker.publisher.Publish("events/a", 0, false, m)) }
	},
	"folder": func(f folder) ([]string, string, func(*daemon, string)) {
		f.write("logs/app.log", "")
		return []string{"follow:logs"}, "", func(_ *daemon, m string) { f.appendTo("logs/app.log", m) }
	},
	"listener": func(f folder) ([]string, string, func(*daemon, string)) {
		client := &http.Client{Transport: &http.Transport{TLSClientConfig: f.certify()}}
		return []string{"--listen=0", "--tls-cert=cert.pem", "--tls-key=key.pem"}, "listening", func(d *daemon, m string) {
			if status, answer := f.request(client, d.says(`listening on (\S+)`), m); status != 200 {
				f.Errorf("a POST was answered with %d %s", status, answer)
			}
		}
	},
}

// None of these runs keeps a state, and most of the sources would never send anything twice.
func TestLiveSourcesGoOnOverChanges(t *testing.T) {
	const rounds, each = 5, 40
	for name, open := range connectedSources {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFolder(t)
			records, want := numbered(f, rounds*each*9)
			args, ready, send := open(f)
			d := f.launchVersioned(append(args, "--out=out", "--idle=1h")...)
			d.says(ready)
			messages := slices.Collect(slices.Chunk(records, 9))
			d.changesWhile(rounds, func(round int) {
				for _, m := range messages[round*each:][:each] {
					send(d, strings.Join(m, ""))
					time.Sleep(3 * time.Millisecond)
				}
			})
			d.until("the last match", func() bool { return strings.Count(f.read("out"), "\n") >= strings.Count(want, "\n") })
			ended := d.end(syscall.SIGTERM).exits(0, fmt.Sprint(strings.Count(want, "\n"), " matches, 0 bad, 0 late")).keepsSecrets()
			if strings.Count(ended.stderr, "connected")+strings.Count(ended.stderr, "trying again") > 1 {
				ended.fail("it has told of more than one connection")
			}
			f.agrees(f.read("out"), want, 1)
		})
	}
}

func TestKafkaGoesOnOverChanges(t *testing.T) {
	const rounds, each = 4, 600
	for _, flag := range []string{"--workers=1", "--state=state"} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			f, brokers := newFolder(t), kafkatest.New(t)
			in, out := brokers.NewTopic(3), brokers.NewTopic(1).Reader()
			var all []string
			for n := range rounds * each / 2 { // in different milliseconds, since partitions keep no order among equals
				all = append(all, a(2*n+1, fmt.Sprint(n), n), b(2*n+2, fmt.Sprint(n-200), n))
			}
			f.write("all", strings.Join(all, ""))
			want := f.finish(f.program(f.versionProgram(1), "all")).exits(0).stdout
			d := f.launchVersioned(in.Address(), "--out", out.Address(), "--lateness=1s", "--idle=1h", flag)
			d.changesWhile(rounds, func(round int) {
				for some := range slices.Chunk(all[round*each:][:each], 30) {
					var records []*kgo.Record
					for i, text := range some {
						records = append(records, in.Records(i%3, text)...)
					}
					in.Produce(nil, records...)
					time.Sleep(3 * time.Millisecond)
				}
			})
			for partition := range 3 { // which lets the others through
				in.Write(partition, a(60_000, "last", 0))
			}
			d.until("the last match", func() bool { return out.Poll(50*time.Millisecond) >= strings.Count(want, "\n") })
			d.end(syscall.SIGTERM).exits(0, fmt.Sprint(strings.Count(want, "\n"), " matches, 0 bad, 0 late"))
			var got strings.Builder
			for _, r := range out.Records {
				fmt.Fprintf(&got, "%s\n", r.Value)
			}
			f.agrees(got.String(), want, 0)
		})
	}
}

func TestAPostAndAWebhookSpanChanges(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	records, want := numbered(f, 600)
	var got clustertest.Text
	var keys sync.Map
	hook := serveHTTP(t, nil, func(_ http.ResponseWriter, r *http.Request) {
		match, _ := io.ReadAll(r.Body)
		fmt.Fprintln(&got, strings.TrimSpace(string(match)))
		if _, again := keys.LoadOrStore(r.Header.Get("Idempotency-Key"), true); again {
			t.Errorf("%s has the key of an earlier match", match)
		}
	})
	d := f.launchVersioned("--listen=0", "--out", hook.URL, "--state=state", "--idle=1h")
	body, w := io.Pipe()
	go func() {
		defer w.Close()
		text := "[" + strings.Join(append(records, `{"type":"C"}`, `{"type":"A"}`), ",") + "]"
		d.changesWhile(4, func(round int) { trickle(w, part(text, round, 4)) })
	}()
	response, err := http.Post(d.says(`listening on (\S+)`), "", body)
	f.check(err)
	defer response.Body.Close()
	var tally live.Tally
	f.check(json.NewDecoder(response.Body).Decode(&tally))
	ended := d.end(syscall.SIGTERM).exits(1, fmt.Sprint(tally.Events, " events, ", strings.Count(want, "\n"), " matches, 1 bad, 0 late, 1 passed over"))
	if tally.Bad != 1 || tally.PassedOver != 1 {
		ended.fail("the answer was %+v", tally)
	}
	f.agrees(got.String(), want, 1)
}

// Each change comes under load, and two in three are cut off by a kill, at any stage.
func TestRandomChanges(t *testing.T) {
	for name, source := range replayingSources {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFolder(t, "rules.ceq", versioned(1))
			args, publish := source.open(f)
			args = append(args, "--state=state", "--out=out", "--checkpoint-every=20ms", "--idle=1h")
			random := rand.New(rand.NewPCG(5, 6))
			f.versionProgram(2)
			f.link("program", f.versionProgram(1))
			start, edit := func() *daemon { return f.background(f.program(f.path("program"), args...)) }, f.swap
			if name == "follow" { // which compiles each version
				version := 1
				start = func() *daemon { return f.background(f.command(append([]string{"run", "rules.ceq"}, args...)...)) }
				edit = func() { version += 1 + random.IntN(2); f.save("rules.ceq", versioned(version)) }
			}
			var all strings.Builder
			n := 0
			publishMore := func() (lastMatch string) {
				var messages []string
				for ; len(messages) < source.batch/8; n++ {
					messages = append(messages, a(1+n/100, fmt.Sprint(n), n)+b(1+n/100, fmt.Sprint(n-200), n))
				}
				all.WriteString(strings.Join(messages, ""))
				publish(messages)
				return fmt.Sprintf(`{"n":%d,"version"`, n-1)
			}
			d := start()
			d.writes("state", "cepgen state")
			if name == "mqtt" { // a broker keeps messages only once the first run has subscribed
				d.writes("state", `"cursor"`)
			}
			took, killed, unfinished := time.Second, 0, 0
			for i := range *changes {
				d.writes("out", publishMore())
				before, began := strings.Count(d.stderr.String(), "in force"), time.Now()
				inForce := func() bool { return strings.Count(d.stderr.String(), "in force") > before }
				edit()
				d.hangUp()
				d.until("the signal to be heard", func() bool { return f.read("state.lock") != "" || inForce() })
				deadline, spared := time.Duration(random.Int64N(int64(took+took/4))), i%3 == 0
				for batches := 0; !inForce() && (spared || time.Since(began) < deadline); batches++ {
					if time.Sleep(time.Duration(batches) * time.Millisecond); batches < 8 {
						publishMore()
					} else if strings.Contains(d.stderr.String(), "reload failed") || time.Since(began) > 3*time.Minute {
						t.Fatal(d.stderr.String())
					}
				}
				if spared {
					took = time.Since(began)
					continue
				}
				if d.end(syscall.SIGKILL); !inForce() {
					unfinished++
				}
				killed, d = killed+1, start()
				d.says("Resuming")
			}
			d.writes("out", publishMore())
			f.write("all", all.String())
			want := f.finish(f.program(f.versionProgram(1), "all")).exits(0)
			d.end(syscall.SIGTERM).exits(0, afterEvents.FindString(want.stderr))
			f.agrees(f.read("out"), want.stdout, 1)
			t.Logf("%d changes; %d kills, %d of them before the change was done; %d matches", *changes, killed, unfinished, strings.Count(want.stdout, "\n"))
		})
	}
}
