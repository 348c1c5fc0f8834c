//go:build long && unix

package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"
	"github.com/nats-io/nats.go"
)

// replaying is a live source that keeps what is published while the program is away.
type replaying struct {
	batch int // messages between two kills: enough that a kill falls among them
	open  func(f folder) (args []string, publish func(messages []string))
}

var replayingSources = map[string]replaying{
	"follow": {30_000, func(f folder) ([]string, func([]string)) {
		ways, round := slices.Sorted(maps.Keys(rotations)), 0
		f.write("app.log", "")
		return []string{"follow:app.log"}, func(messages []string) {
			f.appendTo("app.log", strings.Join(messages[:len(messages)/2], ""))
			if round++; round%2 == 0 {
				rotations[ways[round/2%len(ways)]](f, fmt.Sprint("app.log.", round))
			}
			f.appendTo("app.log", strings.Join(messages[len(messages)/2:], ""))
		}
	}},
	"events": {3000, func(f folder) ([]string, func([]string)) {
		var mutex sync.Mutex
		var all []string
		server := serveHTTP(f.T, nil, func(w http.ResponseWriter, r *http.Request) {
			mutex.Lock()
			published, last := all, -1
			mutex.Unlock()
			fmt.Sscan(r.Header.Get("Last-Event-ID"), &last)
			w.Header().Set("Content-Type", "text/event-stream")
			for id := last + 1; id < len(published) && r.Context().Err() == nil; id++ {
				fmt.Fprintf(w, "id: %d\ndata: %s\n\n", id, strings.ReplaceAll(strings.TrimSpace(published[id]), "\n", "\ndata: "))
			}
		})
		return []string{server.URL}, func(messages []string) {
			mutex.Lock()
			defer mutex.Unlock()
			all = append(all, messages...)
		}
	}},
	"jetstream": {1500, func(f folder) ([]string, func([]string)) {
		s := newNATSServer(f)
		_, err := s.js.AddStream(&nats.StreamConfig{Name: "in", Subjects: []string{"in"}})
		f.check(err)
		return []string{s.address("in?stream=in"), "--tls-ca=cert.pem"}, func(messages []string) {
			for _, m := range messages {
				_, err := s.js.PublishAsync("in", []byte(m))
				f.check(err)
			}
			<-s.js.PublishAsyncComplete()
		}
	}},
	"mqtt": {300, func(f folder) ([]string, func([]string)) {
		broker := newMosquitto(f, "set_tcp_nodelay true\nmax_queued_messages 0")
		return broker.args(hunter2), func(messages []string) {
			var last paho.Token
			for _, m := range messages {
				last = broker.publisher.Publish("events/a", 1, false, m)
			}
			broker.await(last)
		}
	}},
}

// Messages hold one record or two, and many share a time, so one that is taken twice is seldom late.
func TestRandomKillsOnLiveInput(t *testing.T) {
	for name, source := range replayingSources {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			args, publish := source.open(f)
			args = append(args, "--state=state", "--out=out", "--checkpoint-every=1ms", "--idle=1h")
			var want strings.Builder
			pairs := 0
			publishMore := func() (lastMatch string) {
				var messages []string
				for ; len(messages) < source.batch; pairs++ {
					at, key := 1+pairs/1000, fmt.Sprint(pairs%7)
					if first, second := a(at, key, pairs), b(at, key, pairs); pairs%3 == 0 {
						messages = append(messages, first+second)
					} else {
						messages = append(messages, first, second)
					}
					lastMatch = pair(int64(at), int64(at), key, pairs, pairs)
					want.WriteString(lastMatch)
				}
				publish(messages)
				return lastMatch
			}
			written := func() int {
				info, err := os.Stat(f.path("out"))
				f.check(err)
				return int(info.Size())
			}

			// A broker keeps messages only once the first run has subscribed.
			d := f.launch(args...)
			if name == "mqtt" {
				d.writes("state", `"cursor"`)
			}
			d.writes("out", publishMore())
			d.end(syscall.SIGKILL)
			random, midway := rand.New(rand.NewPCG(3, 4)), 0
			for range *kills {
				publishMore()
				// Each kill comes a random time after the output has reached a random size.
				size := written() + random.IntN(want.Len()-written())
				d = f.launch(args...)
				for deadline := time.Now().Add(time.Minute); written() <= size; time.Sleep(200 * time.Microsecond) {
					if time.Now().After(deadline) {
						t.Fatalf("the output stays at %d of %d bytes:\n%s", written(), want.Len(), &d.stderr)
					}
				}
				time.Sleep(time.Duration(random.Int64N(int64(3 * time.Millisecond))))
				if d.end(syscall.SIGKILL); written() < want.Len() {
					midway++
				}
			}
			last := publishMore()
			d = f.launch(args...)
			d.until(last, func() bool { return written() >= want.Len() })
			d.end(syscall.SIGTERM).exits(0, fmt.Sprintf("%d events, %d matches, 0 bad, 0 late", 2*pairs, pairs))
			f.holds("out", want.String())
			t.Logf("%d kills, %d with the output part written; %d matches", *kills, midway, pairs)
		})
	}
}

// The second record of the message waits for another to confirm its time, so the checkpoint falls between the two.
func TestACheckpointCanFallWithinAMessage(t *testing.T) {
	t.Parallel()
	var connections atomic.Int32
	server := serveHTTP(t, nil, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		flushed(w, "id: 1\ndata: "+a(1, "x", 0)+"data: "+a(12*3600_000, "y", 0)+"\n")
		if connections.Add(1) > 1 {
			flushed(w, "id: 2\ndata: "+b(2, "x", 0)+"\n")
		}
		<-r.Context().Done()
	})
	f := newFolder(t)
	args := []string{server.URL, "--state=state", "--out=out", "--checkpoint-every=1ms", "--idle=1h"}
	d := f.launch(args...)
	d.writes("state", `"newest":1000000,`)
	d.end(syscall.SIGKILL)
	d = f.launch(args...)
	d.writes("out", nthMatch(0))
	d.end(syscall.SIGTERM).exits(1, "2 events, 1 match, 1 bad")
}
