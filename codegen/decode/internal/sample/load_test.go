package sample

import (
	"flag"
	"runtime"
	"strings"
	"testing"

	"github.com/cepgen/cepgen/internal/treeoracle/play"
	"github.com/cepgen/cepgen/runtime/decode"
	"github.com/cepgen/cepgen/runtime/scan"
)

var megabytes = flag.Int("megabytes", 4, "the size of each input of TestMemoryIsLevel")

// load is an input of any length: each item gives one event.
type load struct {
	name             string
	program          play.NewProgram
	config           scan.Config
	head, item, tail string
}

var loads = []load{
	{"flat JSON", flat, jsonLines, "", `{"type":"Transfer","at":1772359200000,"user":"ann","amount":12.5,"note":"a\tb","more":[1,2]}` + "\n", ""},
	{"flat CSV", flat, csv(',', "type", "at", "user", "amount", "count"), "", "Transfer,1772359200000,ann,12.5,\n", ""},
	{"flat XML", flat, xmlText, "<log>", `<Login ts="2026-03-01T10:00:00Z"><user>ann</user><ip>10.0.0.1</ip><ok>true</ok></Login>` + "\n", ""},
	{"tree JSON", tree, wholeJSON, `{"type":"s","id":"s1","kind":"station","reading":[`,
		`{"ts":1772359200,"value":12.5,"tags":["a","b"],"more":{"x":1}},` + "\n", "{}]}"},
	{"tree XML", tree, xmlText, `<s id="s1"><kind>station</kind>`,
		`<reading ts="1772359200"><value>12.5</value><note about="unit">C</note><more><x>1</x></more></reading>` + "\n", "</s>"},
	{"stream XML", stream, xmlText, "<feed>",
		`<d ts="1772359200"><batch><site>Dock</site><r>9</r><r>10</r><r>11</r><r>2</r></batch></d>` + "\n", ""},
	{"failing stream JSON", stream, jsonLines, "", `{"batch":{"site":"Dock","r":[9,1]},"time":1772359200}` + "\n", ""},
}

// run decodes a load whose items come in blocks, and counts its events.
func (l load) run(tb testing.TB, d *decode.Decoder, b *decode.Batch, block string, blocks int) (events int) {
	var rest strings.Reader
	rest.Reset(l.head)
	input := readerFunc(func(p []byte) (int, error) {
		if rest.Len() == 0 && blocks >= 0 {
			if rest.Reset(block); blocks == 0 {
				rest.Reset(l.tail)
			}
			blocks--
		}
		return rest.Read(p)
	})
	err := d.Stream(input, scan.Position{}, b, func(b *decode.Batch) (*decode.Batch, error) {
		for i := range b.Entries {
			if e := &b.Entries[i]; e.Type == decode.Rejected {
				return nil, b.Cause(e)
			}
		}
		events += len(b.Entries)
		b.Reset()
		return b, nil
	})
	if err != nil {
		tb.Fatal(err)
	}
	return events
}

const itemsPerBlock = 1000

func (l load) decoder() *decode.Decoder {
	d := l.program(nil).Decoder
	d.Configure(l.config)
	return d
}

// All that a decoder allocates, from its creation on, is small and does not grow with its input.
func TestMemoryIsLevel(t *testing.T) {
	for _, l := range loads {
		t.Run(l.name, func(t *testing.T) {
			block := strings.Repeat(l.item, itemsPerBlock)
			blocks := *megabytes << 20 / len(block)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			events := l.run(t, l.decoder(), new(decode.Batch), block, blocks)
			runtime.ReadMemStats(&after)
			bytes, count := after.TotalAlloc-before.TotalAlloc, after.Mallocs-before.Mallocs
			t.Logf("%d events in %d MiB: %d allocations, %d KiB in all", events, *megabytes, count, bytes>>10)
			if events != blocks*itemsPerBlock || count > 300 || bytes > 2<<20 {
				t.Errorf("want %d events, in a few allocations", blocks*itemsPerBlock)
			}
		})
	}
}

func BenchmarkDecode(b *testing.B) {
	for _, l := range loads {
		b.Run(l.name, func(b *testing.B) {
			b.SetBytes(int64(len(l.item)))
			l.run(b, l.decoder(), new(decode.Batch), strings.Repeat(l.item, itemsPerBlock), b.N/itemsPerBlock)
		})
	}
}
