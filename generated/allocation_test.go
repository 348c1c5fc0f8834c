package generated_test

import (
	"bytes"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/cepgen/cepgen/generated/fire"
	"github.com/cepgen/cepgen/generated/firestream"
	"github.com/cepgen/cepgen/generated/takeover"
	"github.com/cepgen/cepgen/generated/theft"
	"github.com/cepgen/cepgen/generated/unpaid"
)

const days = 200

// scene plays one small story on a given day, with names of its own.
type scene struct {
	*testing.T
	day     time.Time
	name    string
	matches int
	chunks  float64 // allocations that are allowed
}

func (s *scene) at(seconds int) time.Time { return s.day.Add(time.Duration(seconds) * time.Second) }

func (s *scene) must(err error) {
	if err != nil {
		s.Fatal(err)
	}
}

// repeat plays the story day after day. Once the pools have grown, it must match as often as it
// should, and allocate nothing but the chunks that it is allowed.
func (s *scene) repeat(matchesADay int, play func()) {
	names := make([]string, 2*days)
	for i := range names {
		names[i] = "name " + strconv.Itoa(1000+i)
	}
	s.day = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	allocations := testing.AllocsPerRun(1, func() { // which first runs once to warm up
		for range days {
			s.day, s.name, names = s.day.Add(24*time.Hour), names[0], names[1:]
			play()
		}
	})
	if want := 2 * days * matchesADay; allocations > s.chunks || s.matches != want {
		s.Errorf("%v allocations, and %d matches of %d", allocations, s.matches, want)
	}
}

func TestTakeoverDoesNotAllocate(t *testing.T) {
	s := &scene{T: t}
	m := takeover.NewMatcher(takeover.Handlers{Takeover: func(*takeover.TakeoverMatch) { s.matches++ }}, takeover.Options{})
	ip := netip.MustParseAddr("203.0.113.7")
	s.repeat(1, func() {
		for i := range 5 {
			s.must(m.PushLogin(&takeover.Login{Ts: s.at(i), User: s.name, IP: ip, Ok: i == 4}))
		}
		s.must(m.PushTransfer(&takeover.Transfer{Ts: s.at(9), User: s.name, Amount: 2000}))
	})
}

func TestFireDoesNotAllocate(t *testing.T) {
	s := &scene{T: t}
	m := fire.NewMatcher(fire.Handlers{Fire: func(*fire.FireMatch) { s.matches++ }}, fire.Options{Lateness: time.Minute})
	s.repeat(1, func() {
		s.must(m.PushHeat(&fire.Heat{Ts: s.at(20), Room: s.name, Celsius: 70}))
		s.must(m.PushSmoke(&fire.Smoke{Ts: s.at(10), Room: s.name, Density: 0.3}))
		s.must(m.PushHeat(&fire.Heat{Ts: s.at(0), Room: s.name, Celsius: 50}))
		s.must(m.Flush())
	})
}

func TestUnpaidDoesNotAllocate(t *testing.T) {
	s := &scene{T: t}
	m := unpaid.NewMatcher(unpaid.Handlers{Unpaid: func(*unpaid.UnpaidMatch) { s.matches++ }}, unpaid.Options{})
	s.repeat(1, func() {
		id := s.day.Unix()
		s.must(m.PushOrder(&unpaid.Order{Ts: s.at(0), OrderID: id, Customer: s.name, Total: 10}))
		s.must(m.PushOrder(&unpaid.Order{Ts: s.at(1), OrderID: id + 1, Customer: s.name, Total: 10}))
		s.must(m.PushPayment(&unpaid.Payment{Ts: s.at(2), OrderID: id, Amount: 10}))
		s.must(m.AdvanceTo(s.at(4000)))
	})
}

// sample is the XML of an example, whose date can be changed in place.
type sample struct {
	text  []byte
	dates []int
}

func readSample(t *testing.T, path string) *sample {
	text, err := os.ReadFile(filepath.Join("..", "examples", path))
	if err != nil {
		t.Fatal(err)
	}
	s := &sample{text: text}
	for i := range text {
		if bytes.HasPrefix(text[i:], []byte("2026-03-01")) {
			s.dates = append(s.dates, i)
		}
	}
	return s
}

func (s *sample) on(day time.Time) []byte {
	for _, i := range s.dates {
		day.AppendFormat(s.text[i:i], time.DateOnly)
	}
	return s.text
}

// chunksFor is what it takes to keep that many times a day. A matcher that reads XML copies each new
// text that a run keeps, into chunks of 2 KiB, and these examples keep their times as text.
func chunksFor(timesADay int) float64 {
	return float64(days*timesADay*len("2026-03-01T00:00:00Z")/2048 + 1)
}

func TestFireStreamAllocatesOnlyForNewText(t *testing.T) {
	s := &scene{T: t, chunks: chunksFor(8)}
	m := firestream.NewMatcher(firestream.Handlers{Alarms: func(*firestream.AlarmsMatch) { s.matches++ }}, firestream.Options{})
	readings := readSample(t, "firestream/readings.xml")
	s.repeat(1, func() { s.must(m.PushXMLFrom("readings", readings.on(s.day))) })
}

func TestTheftAllocatesOnlyForNewText(t *testing.T) {
	s := &scene{T: t, chunks: chunksFor(4)}
	// The lateness merges the five inputs.
	m := theft.NewMatcher(theft.Handlers{Thefts: func(*theft.TheftsMatch) { s.matches++ }}, theft.Options{Lateness: time.Hour})
	inputs := []string{"failures", "logins", "resets", "transfers", "purchases"}
	var samples []*sample
	for _, input := range inputs {
		samples = append(samples, readSample(t, "theft/"+input+".xml"))
	}
	s.repeat(2, func() {
		for i, input := range inputs {
			s.must(m.PushXMLFrom(input, samples[i].on(s.day)))
		}
		s.must(m.Flush())
	})
}
