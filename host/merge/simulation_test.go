package merge_test

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/cepgen/cepgen/internal/hosttest"
)

var seeds = flag.Int("seeds", 30, "how many simulations to run")

// writer is a source of events, each of which it stamps by its own clock and sends a little later.
type writer struct {
	log   string // or empty, if it posts
	skew  time.Duration
	slows bool // its pauses grow well past the least allowance
	dice  *rand.Rand

	events []event
}

type event struct {
	stamp time.Time
	line  string
}

// write buffers its events, and flushes them after pauses of up to four seconds, or growing ones.
func (s *writer) write(w *hosttest.World) {
	longest := 4 * time.Second
	for pause, rest := 200*time.Millisecond, s.events; len(rest) > 0; pause = time.Duration(s.dice.Int64N(int64(longest))) {
		if s.slows {
			longest = min(longest+longest/20, 30*time.Second)
			pause = longest
		}
		if len(rest) == len(s.events) {
			pause = 200 * time.Millisecond
		}
		time.Sleep(pause)
		var lines []string
		for ; len(rest) > 0 && rest[0].stamp.Before(time.Now().Add(s.skew)); rest = rest[1:] {
			lines = append(lines, rest[0].line)
		}
		switch {
		case lines == nil:
		case s.log != "":
			w.Write(s.log, lines...)
		default:
			for _, taken := w.Post(lines...); !taken; _, taken = w.Post(lines...) {
				time.Sleep(time.Duration(s.dice.Int64N(int64(4 * time.Second))))
			}
		}
	}
}

// deal gives the writers orders, and for most a payment within the window or just after it.
func deal(dice *rand.Rand, writers []*writer) (all []event) {
	start, span := time.Now(), 3*time.Minute
	add := func(s *writer, kind string, id int, at time.Time) {
		if at.Before(start.Add(s.skew)) || slices.ContainsFunc(all, func(e event) bool { return e.stamp.UnixMilli() == at.UnixMilli() }) {
			return
		}
		e := event{at, hosttest.Record(kind, id, at)}
		s.events, all = append(s.events, e), append(all, e)
	}
	for i, s := range writers {
		add(s, "Pay", -1, start.Add(s.skew+time.Duration(i)*time.Millisecond))
	}
	for id := range 300 {
		s := writers[dice.IntN(len(writers))]
		at := start.Add(s.skew + time.Duration(dice.Int64N(int64(span))))
		if add(s, "Order", id, at); dice.IntN(5) > 0 {
			add(writers[dice.IntN(len(writers))], "Pay", id, at.Add(time.Duration(dice.IntN(2300))*time.Millisecond))
		}
	}
	byStamp := func(a, b event) int { return cmp.Compare(a.stamp.UnixNano(), b.stamp.UnixNano()) }
	for _, s := range writers {
		slices.SortFunc(s.events, byStamp)
	}
	slices.SortFunc(all, byStamp)
	return all
}

// With default flags, writers that buffer, stall, skew and meet restarts give the matches of a file.
func TestLiveInputGivesTheMatchesOfAFile(t *testing.T) {
	for seed := range uint64(*seeds) {
		hosttest.Simulate(t, fmt.Sprint(seed), func(t *testing.T, w *hosttest.World) {
			dice := rand.New(rand.NewPCG(seed, 0))
			writers := [][]*writer{
				{{log: "a"}}, {{log: "a", slows: true}}, {{log: "a", skew: 10 * time.Minute}}, {{}},
				{{log: "a"}, {log: "b"}}, {{log: "a"}, {log: "b", slows: true}, {log: "c"}},
				{{log: "a"}, {log: "b", skew: -20 * time.Second}}, {{log: "a", skew: 90 * time.Second}, {log: "b"}},
				{{log: "a", skew: time.Second}, {log: "b", skew: -time.Second}}, {{}, {log: "b"}},
			}[seed%10]
			args := []string{"--state=state", "--out=live", "--checkpoint-every=1h"}
			var file strings.Builder
			for _, e := range deal(dice, writers) {
				file.WriteString(e.line)
			}
			var writing sync.WaitGroup
			for i, s := range writers {
				if s.dice = rand.New(rand.NewPCG(seed, uint64(i+1))); s.log == "" {
					args = append(args, "--listen=1")
				} else {
					args = append(args, "nats://"+s.log)
				}
				writing.Go(func() { s.write(w) })
			}
			run := w.Start(args...)
			for range seed / 10 % 3 {
				time.Sleep(time.Duration(10+dice.IntN(60)) * time.Second)
				run.Stop().Exits(0)
				time.Sleep(time.Duration(dice.IntN(20)) * time.Second)
				run = w.Start(args...)
			}
			writing.Wait()
			time.Sleep(3 * time.Minute) // the last absences come with no further event
			run.Stop().Exits(0)

			if err := os.WriteFile("file", []byte(file.String()), 0o600); err != nil {
				t.Fatal(err)
			}
			got, err := os.ReadFile("live")
			if err != nil || !strings.Contains(string(got), "Unpaid") || !strings.Contains(string(got), `"Paid`) {
				t.Fatalf("%q, %v", got, err)
			}
			want := w.Start("file", "--drain").Wait().Exits(0).Out.String()
			if diff := gocmp.Diff(want, string(got)); diff != "" {
				t.Errorf("-file +live:\n%s", diff)
			}
		})
	}
}

func TestSendersThatOvertakeEachOtherArePutInOrder(t *testing.T) {
	hosttest.Simulate(t, "twenty", func(t *testing.T, w *hosttest.World) {
		run := w.Start("--listen=1")
		time.Sleep(time.Second)
		var senders sync.WaitGroup
		late := make([]int64, 20)
		for sender := range late {
			senders.Go(func() {
				dice := rand.New(rand.NewPCG(uint64(sender), 0))
				for range 25 {
					record := hosttest.Record("Pay", sender, time.Now())
					time.Sleep(time.Duration(dice.IntN(30)) * time.Millisecond)
					tally, _ := w.Post(record)
					if late[sender] += tally.Late; tally.Late > 0 && !strings.Contains(tally.First, "one request after another") {
						t.Errorf("the sender was told %q", tally.First)
					}
				}
			})
		}
		senders.Wait()
		if run.Stop(); slices.Max(late) > 2 {
			t.Errorf("late events of each sender: %v", late)
		}
	})
}
