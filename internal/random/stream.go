package random

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/script"
)

// weather is what one stream is like.
type weather struct {
	dice
	events     int
	keys       int
	keyScale   int64
	oddFloat   string
	records    int // the chance that an event comes as JSON
	words      []string
	vocabulary vocabulary // if set, it takes the place of words
	steps      []int      // seconds from one event to the next
	stickiness int        // the chance that an event has the type of the one before
	jitter     int        // the most seconds by which an event is behind
}

// origins are just before a midnight, and just before time zero.
var origins = []time.Time{time.Date(2026, 3, 1, 23, 59, 40, 0, time.UTC), time.Unix(-10, 0), time.Unix(0, 0), time.Unix(100, 0)}

func (w *writer) weather(kind Kind) weather {
	c := weather{
		dice: w.dice, events: w.between(30, 90), keys: w.between(1, 3), words: shuffled(w.dice, words)[:w.between(2, 5)],
		steps: pick(w.dice, [][]int{{1}, {0, 1}, {0, 1, 1, 2}, {0, 0, 1, 3}}), stickiness: pick(w.dice, []int{0, 0, 40}),
	}
	c.keyScale, c.oddFloat = pick(w.dice, []int64{1, 1, 1, -1 << 32}), w.oneOf("2", "2", "2", "2", "NaN", "+Inf")
	if c.oddFloat == "2" {
		c.records = pick(w.dice, []int{0, 0, 50, 100})
	}
	switch {
	case kind == Linear && w.chance(60):
		c.events, c.stickiness, c.steps = w.between(150, 400), pick(w.dice, []int{50, 85, 96}), []int{0, 0, 0, 1}
	case kind == Crowd:
		c.events = 200
	case kind == Many:
		c.events, c.vocabulary = 150, w.vocabulary
	case w.chance(15): // enough keys to grow tables, and to free them
		c.events, c.keys, c.steps = 400, w.between(20, 70), []int{0, 0, 0, 0, 0, 1}
		if kind != Linear && kind != Linked {
			c.events, c.steps = 200, []int{0, 0, 1}
		}
		for i := range c.keys {
			c.words = append(c.words, fmt.Sprint(pick(w.dice, words), i))
		}
	}
	if w.chance(25) {
		c.jitter = w.between(1, 4)
	}
	return c
}

func (w *writer) stream(kind Kind) script.Script {
	if kind == Burst {
		return w.burstStream()
	}
	c := w.weather(kind)
	s := script.Script{Zone: pick(w.dice, []time.Duration{0, 0, -5 * time.Hour, 330 * time.Minute}), Reserve: pick(w.dice, []int{0, 0, 3, 100})}
	s.Lateness = time.Duration(max(0, c.jitter-w.IntN(2))) * time.Second
	if len(w.Scripts)%4 == 3 {
		s.MaxRunsPerKey, s.MaxRuns, s.MaxHeld = w.IntN(2)*w.between(1, 8), w.IntN(2)*w.between(1, 40), w.IntN(2)*w.between(1, 60)
	}
	restarts := pick(w.dice, []int{0, 1, 4})
	now, of := pick(w.dice, origins), inputTypes[0]
	for id := range c.events {
		now = now.Add(time.Duration(pick(w.dice, c.steps)) * time.Second)
		switch roll := w.IntN(100 + c.events); {
		case roll < 2:
			now = now.Add(time.Duration(w.between(3, 35)) * time.Second)
		case roll < 5:
			now = now.Add(time.Duration(w.between(0, 8)) * time.Second)
			s.Calls = append(s.Calls, script.Call{Method: script.AdvanceTo, Time: now.UnixNano() - int64(w.IntN(3))*int64(time.Second)})
		case roll < 6:
			s.Calls = append(s.Calls, script.Call{Method: script.Flush})
		}
		if w.IntN(c.events) < restarts {
			s.Calls = append(s.Calls, script.Call{Method: script.Restart})
		}
		if !w.chance(c.stickiness) {
			of = pick(w.dice, inputTypes)
		}
		s.Calls = append(s.Calls, c.event(of, id, now.Add(-time.Duration(w.between(0, c.jitter))*time.Second)))
	}
	s.Calls = append(s.Calls, script.Call{Method: w.oneOf(script.Drain, script.Drain, script.Drain, script.Flush)})
	return s
}

func (c weather) event(of eventType, id int, at time.Time) script.Call {
	quarter := func() float64 { return float64(c.between(-2, 10)) / 4 } // sums of these are exact
	fields := map[string]string{
		"id":   fmt.Sprint(id),
		"k":    fmt.Sprint(int64(c.IntN(c.keys)) * c.keyScale),
		"v":    fmt.Sprint(c.IntN(5)),
		"w":    fmt.Sprint(c.IntN(wideValues)),
		"n":    fmt.Sprint(c.between(-1, 1)),
		"f":    fmt.Sprint(quarter()),
		"g":    c.oneOf("0", "-0", "0.5", "0.5", c.oddFloat),
		"s":    pick(c.dice, c.words),
		"t":    pick(c.dice, words[:3]),
		"ok":   fmt.Sprint(c.chance(60)),
		"addr": pick(c.dice, addresses),
		"due":  fmt.Sprint(at.Add(time.Duration(c.between(-3, 3)) * time.Second).UnixNano()),
	}
	if c.vocabulary != nil {
		fields["s"], fields["t"], fields["addr"] = c.vocabulary.value(c.dice), c.vocabulary.value(c.dice), pick(c.dice, edgeAddresses)
		if c.records == 0 && c.chance(5) { // JSON cannot hold broken UTF-8
			fields["s"] = c.oneOf("\xff", "\xc4", "\xe2\x84") + fields["s"]
		}
	}
	for _, f := range of.fields {
		switch {
		case f.name == "ts":
			fields[f.name] = fmt.Sprint(at.UnixNano() / max(1, int64(f.unit)))
		case f.optional && c.chance(20):
			delete(fields, f.name)
		}
	}
	c.addLists(fields)
	call := script.Call{Method: script.Push, Event: of.name, Fields: fields}
	if c.chance(c.records) {
		call.JSON = record(of, fields)
	} else {
		respellAddress(fields, id)
	}
	return call
}

// respellAddress makes some addresses IPv4-mapped, as only Go can push them, and gives some a zone.
func respellAddress(fields map[string]string, id int) {
	switch addr := fields["addr"]; {
	case addr == "" || id%3 != 1:
	case strings.Contains(addr, ":"):
		fields["addr"] += "%eth0"
	default:
		fields["addr"] = "::ffff:" + addr
	}
}

func record(of eventType, fields map[string]string) string {
	text := fmt.Sprintf(`{"type":%q`, of.name)
	for _, f := range of.fields {
		value, present := fields[f.name]
		switch {
		case !present:
			continue
		case f.kind == ir.Time && f.unit == 0:
			ns, _ := strconv.ParseInt(value, 10, 64)
			value = strconv.Quote(time.Unix(0, ns).UTC().Format(time.RFC3339))
		case f.kind == ir.String, f.kind == ir.IP:
			value = strconv.Quote(value)
		}
		text += fmt.Sprintf(",%q:%s", f.name, value)
	}
	return text + listMembers(fields) + "}"
}
