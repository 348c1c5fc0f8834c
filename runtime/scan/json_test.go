package scan

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
)

// traceJSON spells each record, or its error.
func traceJSON(s *JSON) (trace []string) {
	for s.Record() {
		if record := spellJSON(s); s.Err() == nil {
			trace = append(trace, record)
		} else {
			trace = append(trace, failure(s.Err()))
		}
	}
	if s.Err() != nil {
		trace = append(trace, failure(s.Err()))
	}
	return trace
}

func spellJSON(s *JSON) string {
	var parts []string
	switch kind, text := s.Value(); kind {
	case Object:
		for key, ok := s.Member(); ok; key, ok = s.Member() {
			parts = append(parts, quoteRunes(key))
			parts = append(parts, spellJSON(s))
		}
		return "{" + strings.Join(parts, " ") + "}"
	case Array:
		for s.Item() {
			parts = append(parts, spellJSON(s))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case Text:
		return quoteRunes(text)
	default:
		return string(text)
	}
}

// quoteRunes replaces invalid bytes as encoding/json does.
func quoteRunes(b []byte) string { return "'" + string([]rune(string(b))) + "'" }

func spellStandardJSON(d *json.Decoder) string {
	switch token, _ := d.Token(); token := token.(type) {
	case json.Delim:
		var parts []string
		for d.More() {
			parts = append(parts, spellStandardJSON(d))
		}
		closing, _ := d.Token()
		return fmt.Sprint(token, strings.Join(parts, " "), closing)
	case string:
		return "'" + token + "'"
	case nil:
		return "null"
	default:
		return fmt.Sprint(token)
	}
}

func FuzzJSON(f *testing.F) {
	for _, seed := range []string{
		`{"a":1,"b":[true,false,null],"c":{"d":-1.5e+3}}`, `{ "a" : [ ] , "b" : { } }`, "[1,\n 2.0 ,\r\n[0]]",
		`"\u00e9\ud83d\ude00\ud83d\n\"\\\/\b\f\r\t"`, `{"k\u0041" :"é long enough for words"}`, "\"\xff\x7f\"",
		`{"a":01}`, `{"a":1.}`, `{"a":1,}`, `[1,]`, `[,1]`, `{"a" 1}`, `{"a":tru}`, `"\x"`, `"\u12g4"`, "\"\t\"", `{"a":[}]`, `-`, `1e`, `{,"a":1}`, variedRecords,
	} {
		f.Add(seed)
	}
	var s JSON
	f.Fuzz(func(t *testing.T, text string) {
		for _, s.Lines = range []bool{true, false} {
			everyWay(t, &s, text, func(s *JSON) []string { return causesDropped(traceJSON(s)) })
		}
		checkPick(t, text)
		if strings.Count(text, "[")+strings.Count(text, "{") > 200 {
			t.Skip("it may pass the limit on depth")
		}
		text = `{"v":` + text + "}"
		got := everyWay(t, &s, text, func(s *JSON) []string { return causesDropped(traceJSON(s)) })
		valid := json.Valid([]byte(text))
		for _, padding := range []string{"", "                "} {
			s.Reset([]byte(text+padding), Position{})
			s.Record()
			s.Skip()
			if skipped := s.Err() == nil && !s.Record(); skipped != valid {
				t.Fatalf("%q: Skip accepts it: %v; encoding/json: %v", text, skipped, valid)
			}
		}
		if !valid {
			if len(got) == 1 && got[0][0] != '!' {
				t.Fatalf("%q is invalid, but gave %q", text, got)
			}
			return
		}
		d := json.NewDecoder(strings.NewReader(text))
		d.UseNumber()
		if want := []string{spellStandardJSON(d)}; !slices.Equal(got, want) {
			t.Fatalf("%q:\n got %q\nwant %q", text, got, want)
		}
	})
}

// checkPick compares Pick with Member and Value on each record, twice, so that it has keys to expect.
func checkPick(t *testing.T, text string) (picks int) {
	data := []byte(text + "\n" + text + strings.Repeat(" ", 16))
	picker := Picker{Choose: func(key []byte) int { return len(key)%3 - 1 }}
	fast, plain := JSON{Lines: true}, JSON{Lines: true}
	for fast.Reset(data, Position{}); fast.Record(); {
		plain.Reset(data[fast.Offset():], Position{Offset: fast.Offset()})
		got, ok := fast.Pick(&picker)
		if !ok {
			fast.Skip()
			continue
		}
		var want []Pick
		plain.Value()
		for key, ok := plain.Member(); ok; key, ok = plain.Member() {
			if number := picker.Choose(key); number < 0 {
				spellJSON(&plain)
			} else {
				kind, text := plain.Value()
				want = append(want, Pick{number, kind, text})
			}
		}
		if picks++; plain.Err() != nil || plain.Offset() != fast.Offset() || fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("%q:\n got %v\nwant %v, %v", text, got, want, plain.Err())
		}
	}
	return picks
}

const variedRecords = `{"a":1,"bb":"x","ccc":[{"d":null},[]],"a key of more than 16 bytes.":-0.5e1}
{"a": "\u00e9", "bb": true, "ccc": "\"", "a key of more than 16 bytes!.": null}
{"a":0,"b":false}`

func TestPickReadsOrdinaryRecords(t *testing.T) {
	if picks := checkPick(t, variedRecords); picks != 6 {
		t.Errorf("it read %d records of 6", picks)
	}
}

// causesDropped keeps only the line of each error, whose words may depend on what has been read.
func causesDropped(trace []string) []string {
	for i, entry := range trace {
		if strings.HasPrefix(entry, "!") {
			trace[i], _, _ = strings.Cut(entry, " ")
		}
	}
	return trace
}

func TestJSONRecords(t *testing.T) {
	for _, c := range []struct {
		lines bool
		text  string
		want  []string
	}{
		{true, "\ufeff{\"a\":1}\r\n\r\n{}{}\n\ufeff[2,[3]]\n", []string{"{'a' 1}", "{}", "{}", "2", "[3]"}},
		{true, "{\"a\":\n{\"b\":2}\njunk\n{\"c\":\"x\n3", []string{"!1 invalid JSON: the line ends", "{'b' 2}", "!3 invalid JSON: found 'j'", "!4", "3"}},
		{true, "{\"a\":1} x\n{\"a\"", []string{"{'a' 1}", "!1", "!2 invalid JSON: the input ends"}},
		{false, "[\n {\"a\":\n1},\n 2\n]\n[]\n[3]", []string{"{'a' 1}", "2", "3"}},
		{false, "{\n \"a\": ?,\n \"b\": {}\n}\n{\n \"c\": 1,\n{}", []string{"!2", "!7", "{}"}},
		{false, "[\n {\n  \"a\": NaN,\n  \"b\": [\n   {}]\n },\n {}\n {\"c\": 1},\n]", []string{"!3", "{}", "!8", "{'c' 1}", "!9"}},
		{false, "[1,{?},\n{}]", []string{"1", "!1 invalid JSON: found '?' where a key in double quotes should be", "!1 the rest of the array is not read"}},
		{false, "[1,2", []string{"1", "2", "!1 invalid JSON: the input ends"}},
	} {
		expect(t, c.text, everyWay(t, &JSON{Lines: c.lines}, c.text, traceJSON), c.want)
	}
}

func TestJSONGoesOnAfterLargeRecord(t *testing.T) {
	s := JSON{Lines: true}
	s.Limits.MaxRecord = 100
	s.ResetReader(io.MultiReader(strings.NewReader("1\n\""), io.LimitReader(&endless{text: "x"}, 1<<20), strings.NewReader("\"\n2\n?")), Position{})
	expect(t, "a large record", traceJSON(&s), []string{"1", "!2 the record is larger", "2", "!4"})
}
