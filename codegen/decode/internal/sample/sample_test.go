package sample

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/cepgen/cepgen/internal/treeoracle/play"
	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/decode"
	"github.com/cepgen/cepgen/runtime/scan"
)

func flat(take func(any) error) play.Program {
	return play.Program{Decoder: ceqFlatNewDecoder(""), Push: (&FlatMatcher{Take: take}).pushEntry}
}

func tree(take func(any) error) play.Program {
	return play.Program{Decoder: ceqTreeNewDecoder(""), Push: (&TreeMatcher{Take: take}).pushEntry}
}

func stream(take func(any) error) play.Program {
	return play.Program{Decoder: ceqStreamNewDecoder("s"), Push: (&StreamMatcher{Take: take}).pushEntry}
}

var (
	jsonLines = scan.Config{Format: scan.FormatJSONLines}
	wholeJSON = scan.Config{Format: scan.FormatJSON}
	xmlText   = scan.Config{Format: scan.FormatXML}
	logLines  = scan.Config{Format: scan.FormatLines}
)

func csv(delimiter byte, header ...string) scan.Config {
	return scan.Config{Format: scan.FormatCSV, Dialect: scan.Dialect{Delimiter: delimiter, Header: header}}
}

func limited(c scan.Config, bytes int) scan.Config {
	c.Limits.MaxRecord = bytes
	return c
}

// Each wanted line is the start of the line that the player gives.
var examples = []struct {
	name    string
	program play.NewProgram
	config  scan.Config
	input   string
	want    []string
}{
	{"members in any order", flat, jsonLines, `{"ok":"true","x":{"user":1},"user":"a\nb","ts":1,"ip":null,"type":"Login"}`,
		[]string{`0 1 "a\nb" <nil> true`}},
	{"first of repeated members", flat, jsonLines, `{"type":"Login","ts":[1,2],"@user":"no","user":"a","user":"b","@ok":true,"ip":[]}`,
		[]string{`0 1 "a" <nil> true`}},
	{"no value is left from the record before", flat, jsonLines,
		`{"type":"Transfer","at":5,"user":"a","amount":1.5,"count":2,"note":""}` + "\n" + `{"type":"Transfer","at":6,"user":"b","amount":"2"}`,
		[]string{`1 5 "a" 1.5 2 ""`, `1 6 "b" 2 <nil> <nil>`}},
	{"bad records", flat, jsonLines, `{"type":"Login","ts":1,"ok":true}
{"type":"Login","ts":1,"user":null,"ok":true}
{"type":"Login","ts":1,"user":{},"ok":true}
{"type":"Login","ts":1,"user":"a","ok":true,"ip":"nope"}
{"type":"Login","ts":1,"user":"a","ok":true
7
{"type":"Other"}
{"type":"Login","ts":2,"user":"a","ok":false}`, []string{
		"line 1: Login: field user is missing", "line 2: Login: field user is null", "line 3: Login: field user holds an object",
		"line 4: Login: field ip: ", "line 5: invalid JSON", "line 6: the record is not", `0 2 "a" <nil> false`}},
	{"cells", flat, csv(',', "Type", " AT ", "user", "amount", "count", "note"), "Transfer,1,,2,,\nTransfer,2,a,,1,x\nTransfer,3,a,4,NA,NA\n",
		[]string{`1 1 "" 2 <nil> <nil>`, "line 2: Transfer: field amount is empty", `1 3 "a" 4 <nil> "NA"`}},
	{"elements at any depth", flat, xmlText, `<log><day><Login ts="1" user="no" ok="true"><user> a<b>&amp;</b> </user><ip/><Login/></Login></day>
<Transfer at="1" user="a" amount="1"/>`, []string{`0 1 "a&" <nil> true`, "line 2: Transfer: field ts is missing"}},
	{"a broken element", flat, xmlText, "<log>\n<Login ts='1'><user>a</ok></Login>\n<Login ts='2' user='b' ok='true'/>\n<Login ts='3'>",
		[]string{"line 2: ", `0 2 "b" <nil> true`, "line 4: "}},
	{"a cut tag in a wrapper", flat, xmlText, "<log>\n<Login ts='2' user='b' ok='true'/>\n<Login ts='3", []string{`0 2 "b" <nil> true`, "line 3: "}},
	{"lines", flat, logLines, "01.01.1970 00:01 failed for a\nother\n01.01.1970 00:02 failed\nx y failed\n",
		[]string{`2 60 "a"`, "2 120 <nil>", "line 4: Failed: field ts: "}},

	{"a predicate that is decided last", tree, wholeJSON,
		`{"id":"s1","reading":[{"ts":1,"value":2,"tags":["a","b"]},{"ts":2,"value":1}],"alarm":{"ts":3},"kind":"station"}`,
		[]string{`0 1 "s1" 2 <nil> "b"`, "1 3 <nil>"}},
	{"the same as XML", tree, xmlText, `<s id="s1"><reading ts="1"><note about="x">no</note><note about="unit">C</note><value>2</value></reading>
<kind>other</kind><kind>station</kind></s>`, []string{`0 1 "s1" 2 "C" <nil>`}},
	{"a later member of an ancestor", tree, wholeJSON, `{"kind":"station","reading":{"ts":1,"value":2},"id":"s1"}`,
		[]string{"line 1: Reading: field station is missing"}},
	{"nested nodes in document order", tree, xmlText, `<alarm ts="1"><alarm ts="2"><detail>in</detail></alarm><detail>out</detail></alarm>`,
		[]string{`1 1 "out"`, `1 2 "in"`}},
	{"a broken line gives nothing", tree, jsonLines, `{"type":"x","alarm":{"ts":1},` + "\n" + `{"type":"alarm","ts":2}`,
		[]string{"line 1: invalid JSON", "1 2 <nil>"}},
	{"rows", tree, csv(';', "TS", "Detail", "type"), "1;;alarm\n2;x;alarm\n3;x;other\n", []string{"1 1 <nil>", `1 2 "x"`}},
	{"an ambiguous number", tree, xmlText, `<s id="s"><kind>station</kind><reading ts="1"><value>0,5</value></reading><reading ts="1"><value>1,234</value></reading></s>`,
		[]string{`line 1: "1,234"`}},
	{"a node past the limit", tree, limited(xmlText, 800), `<alarm ts="1">` + strings.Repeat("<detail>x</detail>", 20) + "</alarm>\n<alarm ts='2'/>",
		[]string{"line 1: the nodes that must be held at once pass the limit of 800 bytes", "1 2 <nil>"}},
	{"a large record with no type", tree, limited(wholeJSON, 800), `{"alarm":[` + strings.Repeat(`{"ts":1},`, 19) + `{"ts":1}]}`,
		slices.Repeat([]string{"1 1 <nil>"}, 20)},
	{"a type that comes too late", tree, limited(wholeJSON, 800), `{"x":[` + strings.Repeat(`{"alarm":{"ts":1}},`, 7) + `1],"ts":2,"type":"alarm"}`,
		append(slices.Repeat([]string{"1 1 <nil>"}, 7), "line 1: the type comes too late")},

	{"a bad document gives no event", stream, xmlText, `<batch ts="1"><site/><r>1,234</r><r>2</r></batch>`, []string{`line 1: "1,234"`}},
	{"a failed document keeps its key and the time before", stream, xmlText, `<feed>
<d ts="1"><batch><site>a</site><r>1</r><r>2</r></batch><batch><site>b</site><r>9</r><r>10</r><r>11</r></batch></d>
<d><batch><site>c</site><r>2</r><r>1</r></batch><time>2</time></d>
<other/>
<d><batch><site>a</site><r>1</r><r>2</r></batch></d>`,
		[]string{`0 1 true "a" 2`, `0 1 true "b" 3`, `0 2 false "c" 2`, "0 2 false <nil> <nil>", "line 5: the document has no time"}},
}

func TestExamples(t *testing.T) {
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			player := play.NewPlayer(e.program)
			player.Causes = true
			if got := player.Play(e.config, e.input); !slices.EqualFunc(got, e.want, strings.HasPrefix) {
				t.Errorf("got  %q\nwant %q", got, e.want)
			}
		})
	}
}

func TestPassedOver(t *testing.T) {
	for _, c := range []struct {
		config scan.Config
		input  string
		count  int64
		seen   []string
	}{
		{jsonLines, `{"type":"x"}` + "\n{}\n" + `{"type":"x"}`, 3, []string{`type "x"`, "a record with no type"}},
		{xmlText, `<log><x><y/></x></log><z a="1"/><log/>`, 2, []string{"<x>", "<z>"}},
		{logLines, "hello\n", 1, []string{`the line "hello"`}},
	} {
		var b decode.Batch
		d := ceqFlatNewDecoder("")
		d.Configure(c.config)
		if d.Decode([]byte(c.input), scan.Position{}, &b); b.PassedOver != c.count || !slices.Equal(b.Seen, c.seen) || len(b.Entries) > 0 {
			t.Errorf("%s: passed over %d, saw %q, gave %v", c.input, b.PassedOver, b.Seen, b.Entries)
		}
	}
}

func TestBatchOutlivesTheNextBlock(t *testing.T) {
	var first, second decode.Batch
	d := ceqFlatNewDecoder("")
	d.Decode([]byte(`{"type":"Login","ts":1,"user":"\u0061nn","ok":true}`), scan.Position{}, &first)
	d.Decode([]byte(`{"type":"Login","ts":1,"user":"\u0062ob","ok":true}`), scan.Position{}, &second)
	if user := decode.Event[FlatLogin](&first, &first.Entries[0]).User; user != "ann" {
		t.Errorf("the first batch now holds %q", user)
	}
}

func TestArrivalTime(t *testing.T) {
	var b decode.Batch
	d := ceqStreamNewDecoder("s")
	d.Configure(xmlText)
	before := time.Now().UnixNano()
	d.Decode([]byte("<batch><site/><r>1</r><r>2</r></batch><batch/>"), scan.Position{}, &b)
	if len(b.Entries) != 2 || b.Entries[0].Time < before || b.Entries[1].Time < b.Entries[0].Time {
		t.Errorf("got %v, from %d on", b.Entries, before)
	}
}

func TestIntake(t *testing.T) {
	const login = `{"type":"Login","ts":%d,"user":"a","ok":true}` + "\n"
	var m FlatMatcher
	var inner error
	var times []int64
	m.Take = func(event any) error {
		at := event.(*FlatLogin).Ts.Unix()
		if inner = m.PushJSON(nil); at == 0 {
			return runtime.ErrLate
		}
		times = append(times, at)
		return nil
	}
	err := m.PushJSON(fmt.Appendf(nil, login+login+"{}\n{\n"+login, 1, 0, 2))
	if rejects, ok := errors.AsType[*decode.Error](err); !ok || rejects.Line != 2 || rejects.Count != 2 || !errors.Is(err, runtime.ErrLate) {
		t.Errorf("PushJSON gave %v", err)
	}
	broken := errors.New("the wire broke")
	if err := m.ReadJSON(io.MultiReader(strings.NewReader(fmt.Sprintf(login+"{", 3)), iotest.ErrReader(broken))); err != broken {
		t.Errorf("ReadJSON gave %v", err)
	}
	if err := m.PushXML([]byte("<?xml version='1.0' encoding='ISO-8859-1'?><Login ts='4' user='\xe9' ok='true'/>")); err != nil {
		t.Errorf("PushXML gave %v", err)
	}
	if !slices.Equal(times, []int64{1, 2, 3, 4}) || inner != runtime.ErrBusy || m.Intake().PassedOver != 1 {
		t.Errorf("pushed %v, passed over %d, and a nested push gave %v", times, m.Intake().PassedOver, inner)
	}
	if err := new(StreamMatcher).PushXMLFrom("t", nil); err == nil {
		t.Error("an unknown input was accepted")
	}
}

func TestEventsDoNotWaitForMoreInput(t *testing.T) {
	taken := 0
	m := TreeMatcher{Take: func(any) error { taken++; return nil }}
	quiet := readerFunc(func([]byte) (int, error) {
		if taken != 1 {
			t.Errorf("%d events were pushed before the input went quiet", taken)
		}
		return 0, io.EOF
	})
	_ = m.ReadXML(io.MultiReader(strings.NewReader(`<feed><alarm ts="1"/>`), quiet)) // the cut is not what is tested
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// FuzzDecoders checks that no input makes a decoder panic, or depend on how its bytes arrive.
func FuzzDecoders(f *testing.F) {
	programs := []play.NewProgram{flat, tree, stream}
	configs := []scan.Config{jsonLines, wholeJSON, xmlText, logLines, csv(',', "type", "at", "user", "amount", "ts", "detail")}
	for _, e := range examples {
		for program := range programs {
			format := slices.IndexFunc(configs, func(c scan.Config) bool { return c.Format == e.config.Format })
			f.Add(uint8(program), uint8(format), e.input)
		}
	}
	f.Fuzz(func(t *testing.T, program, format uint8, input string) {
		decodeAll := func(config scan.Config, r io.Reader) (types []int32) {
			d := programs[int(program)%len(programs)](nil).Decoder
			d.Configure(config)
			if err := d.Stream(r, scan.Position{}, new(decode.Batch), func(b *decode.Batch) (*decode.Batch, error) {
				for _, e := range b.Entries {
					types = append(types, e.Type, int32(e.Line))
				}
				b.Reset()
				return b, nil
			}); err != nil {
				t.Fatal(err)
			}
			return types
		}
		config := configs[int(format)%len(configs)]
		whole := decodeAll(config, strings.NewReader(input))
		if split := decodeAll(config, iotest.OneByteReader(strings.NewReader(input))); !slices.Equal(whole, split) {
			t.Errorf("types and lines are %v, but a byte at a time %v", whole, split)
		}
		decodeAll(limited(config, 600), strings.NewReader(input))
	})
}
