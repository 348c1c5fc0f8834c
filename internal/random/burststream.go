package random

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/cepgen/cepgen/internal/script"
)

// mixes are the types of a stretch of a burst, each as often as it is to come.
var mixes = []string{"AAAAAAAAAAAABBBCCD", "AAAAAAAAAAAABBBCCD", "AAAAAABBBCD", "A", "AAAAAAAAAB", "ABBBCCD"}

// The values that break a careless running total. A huge float is a power of two, and has one sign,
// so that a sum is the same in any order.
var (
	oddInts   = []int64{math.MaxInt64, math.MaxInt64 - 30, math.MinInt64, math.MinInt64 + 30, 1 << 62, -1 << 62, 1<<53 + 1}
	oddFloats = []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0x1p80, 0x1p80, math.Copysign(0, -1)}
)

// burstStream has bursts on one key, each longer than most windows, and after each a quiet spell in
// which the key's runs dwindle or all end. The first stream of a case is one denser burst.
func (w *writer) burstStream() script.Script {
	s := script.Script{Reserve: pick(w.dice, []int{0, 0, 3, 100})}
	if len(w.Scripts)%8 == 7 {
		s.MaxRunsPerKey, s.MaxRuns = w.between(20, 60), w.IntN(2)*w.between(100, 400)
	}
	odd, restarts := pick(w.dice, []int{0, 2, 5}), pick(w.dice, []int{0, 1, 1, 3})
	now, id := pick(w.dice, origins), 0
	push := func(mix string, key int) {
		if w.IntN(200) < restarts {
			s.Calls = append(s.Calls, script.Call{Method: script.Restart})
		}
		s.Calls = append(s.Calls, w.burstEvent(inputTypes[mix[w.IntN(len(mix))]-'A'], id, key, now, odd))
		id++
	}
	bursts, length, perSecond := 2, w.between(90, 140), w.between(8, 12)
	if len(w.Scripts) == 0 {
		bursts, length, perSecond = 1, 280, 28
	}
	for range bursts {
		hot, mix := pick(w.dice, []int{0, 0, 0, 1}), mixes[0]
		for range length {
			if w.IntN(perSecond) == 0 {
				now = now.Add(time.Second)
			}
			if w.chance(3) {
				mix = pick(w.dice, mixes)
			}
			if w.chance(4) {
				push(mix, w.IntN(3))
			} else {
				push(mix, hot)
			}
		}
		for range w.between(3, 14) {
			now = now.Add(time.Duration(w.between(0, 3)) * time.Second)
			push("ABBCCDD", pick(w.dice, []int{hot, hot, 2}))
		}
		if w.chance(50) {
			now = now.Add(time.Duration(w.between(5, 30)) * time.Second)
			if w.chance(50) {
				s.Calls = append(s.Calls, script.Call{Method: script.AdvanceTo, Time: now.UnixNano()})
			}
		}
	}
	s.Calls = append(s.Calls, script.Call{Method: w.oneOf(script.Drain, script.Drain, script.Drain, script.Flush)})
	return s
}

// burstEvent draws on enough values that an equality seldom holds. Odd is the chance of an odd number.
func (d dice) burstEvent(of eventType, id, key int, at time.Time, odd int) script.Call {
	word := func() string { return fmt.Sprint(pick(d, words), d.IntN(5)) }
	fields := map[string]string{
		"ts":   fmt.Sprint(at.UnixNano() / max(1, int64(of.fields[0].unit))),
		"id":   fmt.Sprint(id),
		"k":    fmt.Sprint(key),
		"v":    fmt.Sprint(d.IntN(5)),
		"w":    fmt.Sprint(d.IntN(wideValues)),
		"n":    fmt.Sprint(d.between(-50, 40)),
		"f":    fmt.Sprint(float64(d.between(-40, 32)) / 4),
		"g":    fmt.Sprint(float64(d.between(-16, 20)) / 4),
		"s":    word(),
		"t":    fmt.Sprint(pick(d, words[:3]), d.IntN(2)),
		"ok":   fmt.Sprint(d.chance(60)),
		"addr": strings.Replace(pick(d, burstAddresses), "N", fmt.Sprint(d.IntN(12)), 1),
		"due":  fmt.Sprint(at.Add(time.Duration(d.between(-20, 20)) * time.Second).UnixNano()),
	}
	if d.chance(odd) {
		fields["n"] = fmt.Sprint(pick(d, oddInts))
	}
	if d.chance(odd) {
		fields["g"] = fmt.Sprint(pick(d, oddFloats))
	}
	for _, f := range of.fields {
		if f.optional && d.chance(12) {
			delete(fields, f.name)
		}
	}
	respellAddress(fields, id)
	return script.Call{Method: script.Push, Event: of.name, Fields: fields}
}

var burstAddresses = []string{"10.0.0.N", "192.168.N.7", "2001:db8::N"}
