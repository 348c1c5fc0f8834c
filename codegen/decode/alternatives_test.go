package decode_test

import (
	"fmt"
	"testing"

	"github.com/cepgen/cepgen/runtime/scan"
)

// A record has twenty of the fields, spelled as one of their paths has it.
var spellings = []struct {
	name, path, open, member, between, close string
	format                                   scan.Format
}{
	{"xml", "EventData/Data[@Name = 'f#']", `<Event ts="1"><EventData>`, `<Data Name="f#">x</Data>`, "", "</EventData></Event>", scan.FormatXML},
	{"evtx", "Event/EventData/f#", `{"ts":1,"Event":{"EventData":{`, `"f#":"x"`, ",", "}}}", scan.FormatJSONLines},
	{"winlog", "winlog/event_data/f#", `{"ts":1,"winlog":{"event_data":{`, `"f#":"x"`, ",", "}}}", scan.FormatJSONLines},
	{"flat", "f#", `{"ts":1,`, `"f#":"x"`, ",", "}", scan.FormatJSONLines},
}

// BenchmarkAlternatives gives the cost of a record when each field has all four paths, as a multiple
// of its cost when each has only the one that fits.
func BenchmarkAlternatives(b *testing.B) {
	all := spellings[0].path
	for _, s := range spellings[1:] {
		all += " | " + s.path
	}
	for _, s := range spellings {
		for _, size := range []int{30, 300} {
			b.Run(fmt.Sprint(s.name, "/", size), func(b *testing.B) {
				w := workload{head: "EVENT E0 FROM /* { ts time", tail: "}" + anyQuery, format: s.format, record: s.open + repeat(s.member, s.between, 20, size) + s.close}
				var runs []func(int) (float64, float64)
				for _, path := range []string{s.path, all} {
					w.item = ", f# string? = " + path
					runs = append(runs, w.build(b, size))
				}
				best := []float64{1e9, 1e9}
				for b.Loop() {
					for i, run := range runs {
						nanoseconds, _ := run(3)
						best[i] = min(best[i], nanoseconds)
					}
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(best[0], "ns/record")
				b.ReportMetric(best[1]/best[0], "times")
			})
		}
	}
}
