package evtx_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cepgen/cepgen/host/evtx"
	x "github.com/cepgen/cepgen/internal/evtxtest"
)

// readAll gives each record's JSON, or for damage its cause after a "!".
func readAll(t testing.TB, file []byte) (lines []string) {
	t.Helper()
	r, err := evtx.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return []string{"!" + err.Error()}
	}
	for {
		record, err := r.Append(nil)
		if damage, ok := errors.AsType[*evtx.Damage](err); ok && len(record) == 0 && !strings.Contains(damage.Cause, "\n") {
			record = []byte("!" + damage.Cause)
		} else if err == io.EOF {
			return lines
		} else if err != nil || !json.Valid(record) || bytes.ContainsAny(record, "\r\n") {
			t.Fatalf("got %q, %v", record, err)
		}
		lines = append(lines, string(record))
	}
}

func readOne(t *testing.T, record x.XML) string {
	t.Helper()
	return strings.Join(readAll(t, x.File(1, x.NewChunk(1, record))), "\n")
}

func TestValues(t *testing.T) {
	const sid = "\x01\x02\x00\x00\x00\x00\x00\x05\x20\x00\x00\x00\x20\x02\x00\x00"
	template := &x.Template{Body: x.Element("V", nil, x.Blank(0))}
	for _, c := range []struct {
		kind       byte
		data, want string
	}{
		{0x00, "", `null`},
		{0x01, "", `""`},
		{0x01, string(x.UTF16("\"C:\\é😀\"\r\n \x00")), `"\"C:\\é😀\"\u000d\u000a "`},
		{0x01, "\x00\xd8a\x00", "\"\ufffda\""},
		{0x02, "caf\xe9 \x80\x00", `"café €"`},
		{0x03, "\xff", `-1`},
		{0x06, "\xff\xff", `65535`},
		{0x07, "\xfe\xff\xff\xff", `-2`},
		{0x0a, "\xff\xff\xff\xff\xff\xff\xff\xff", `18446744073709551615`},
		{0x0b, "\x00\x00\xc0\x3f", `1.5`},
		{0x0c, "\x00\x00\x00\x00\x00\x00\xf0\x7f", `"+Inf"`},
		{0x0d, "\x01\x00\x00\x00", `true`},
		{0x0e, "\x00\xab", `"00AB"`},
		{0x0f, "\x25\x96\x84\x54\x78\x54\x94\x49\xa5\xba\x3e\x3b\x03\x28\xc3\x0d", `"{54849625-5478-4994-a5ba-3e3b0328c30d}"`},
		{0x10, "\x10\x00\x00\x00", `"0x10"`},
		{0x11, "\x01\x80\x3e\xd5\xde\xb1\x9d\x01", `"1970-01-01T00:00:00.0000001Z"`},
		{0x12, "\xea\x07\x03\x00\x06\x00\x0e\x00\x0f\x00\x04\x00\x05\x00\xfa\x00", `"2026-03-14T15:04:05.2500000Z"`},
		{0x13, sid, `"S-1-5-32-544"`},
		{0x14, "\xff\xff\x1f\x00", `"0x1fffff"`},
		{0x15, "\x00\x00\x00\x00\x00\x00\x00\x00", `"0x0"`},
		{0x81, string(x.UTF16("a\x00\x00b\\\x00")), `["a","","b\\"]`},
		{0x86, "\x01\x00\x02\x00", `[1,2]`},
		{0x93, sid + sid, `["S-1-5-32-544","S-1-5-32-544"]`},
	} {
		if got := readOne(t, template.Fill(x.Value{Type: c.kind, Data: x.Raw([]byte(c.data)...)})); got != `{"V":`+c.want+`}` {
			t.Errorf("type %#x: got %s, want %s", c.kind, got, c.want)
		}
	}
}

func TestShapes(t *testing.T) {
	fill := func(body x.XML, values ...x.Value) x.XML { return (&x.Template{Body: body}).Fill(values...) }
	seven, null := x.Value{Type: 4, Data: x.Raw(7)}, x.Value{Data: x.Raw()}
	data := func(name, text string) x.XML { return x.Element("Data", x.With("Name", x.Text(name)), x.Text(text)) }
	for want, record := range map[string]x.XML{
		`{"Event":{"System":{"EventID":4625,"TimeCreated":{"#attributes":{"SystemTime":"2026-03-01T09:00:00.1234567Z"}}},"EventData":{"User":"ann"}}}`: x.Logon(
			4625, time.Date(2026, 3, 1, 9, 0, 0, 123456700, time.UTC), "ann"),
		`{"S":{"EventID_attributes":{"Qualifiers":7},"EventID":7}}`: fill(x.Element("S", nil, x.Element("EventID", x.With("Qualifiers", x.Blank(0)), x.Blank(0))), seven),
		`{"A":{"#attributes":{"b":"c"},"#text":7}}`:                 fill(x.Element("A", x.With("b", x.Text("c")), x.Blank(0)), seven),
		`{"A":null}`:                         fill(x.Element("A", x.With("b", x.Blank(0))), null),
		`{"A":"7&\"é7"}`:                     fill(x.Element("A", nil, x.Blank(0), x.Entity("amp"), x.Entity("quot"), x.Raw(8, 0xe9, 0), x.Blank(0)), seven),
		`{"U":{"A":{"B":"c"}}}`:              fill(x.Element("U", nil, x.Blank(0)), x.Nested(x.Element("A", nil, x.Element("B", nil, x.Text("c"))))),
		`{"D":{"a b":["1","3"],"Data":"2"}}`: x.Element("D", nil, data("a b", "1"), data("Data", "2"), data("a b", "3")),
		`{"D":{"Data":{"#text":["a","b"]}}}`: fill(x.Element("D", nil, x.Element("Data", nil, x.Blank(0))), x.Value{Type: 0x81, Data: x.Raw(x.UTF16("a\x00b\x00")...)}),
		`{"D":{"Data":{"#text":["c","d"]}}}`: x.Element("D", nil, x.Element("Data", nil, x.Text("c")), x.Element("Data", nil, x.Text("d"))),
	} {
		if got := readOne(t, record); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestBadRecords(t *testing.T) {
	blank := &x.Template{Body: x.Element("A", nil, x.Blank(0))}
	circle := new(x.Template)
	circle.Body = x.Element("A", nil, circle.Fill())
	twice, bomb := &x.Template{Body: x.Element("A", nil, x.Blank(0), x.Blank(0))}, x.Element("B", nil)
	for range 20 {
		bomb = twice.Fill(x.Nested(bomb))
	}
	for want, record := range map[string]x.XML{
		"is empty":                  x.Raw(),
		"has the byte 0x1f":         x.Element("A", nil, x.Raw(0x1f)),
		"has 0 values":              blank.Fill(),
		"has in A a value of the":   blank.Fill(x.Value{Type: 0x0f, Data: x.Raw(1)}),
		"is nested more":            circle.Fill(),
		"expands to more":           bomb,
		"is cut short":              x.Raw(0x0c, 1, 0, 0, 0, 0, 0, 2, 0, 0, 0xff, 0xff, 0xff, 0xff),
		"is cut short, or points o": x.Raw(0x0c, 1, 0, 0, 0, 0, 0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0),
	} {
		got := readAll(t, x.File(1, x.NewChunk(1, record, x.Element("Next", nil))))
		if len(got) != 2 || !strings.HasPrefix(got[0], "!record 1 "+want) || got[1] != `{"Next":null}` {
			t.Errorf("got %.200q, want %q", got, want)
		}
	}
}

// letters is a chunk with a record for each letter, numbered by its place in the alphabet.
func letters(users string) *x.Chunk {
	c := x.NewChunk(uint64(users[0]-'a') + 1)
	for _, user := range users {
		c.Add(x.Logon(1, time.Unix(0, 0), string(user)))
	}
	return c
}

var user = regexp.MustCompile(`"User":"(.*)"`)

// outline gives a letter for each record, and "!" for damage.
func outline(lines []string) (text string) {
	for _, line := range lines {
		if found := user.FindStringSubmatch(line); found != nil {
			text += found[1]
		} else {
			text += line[:1]
		}
	}
	return text
}

func TestFiles(t *testing.T) {
	abc, def, ghi := letters("abc"), letters("def"), letters("ghi")
	whole, wrapped := x.File(3, abc, def, ghi), x.File(3, ghi, abc, def)
	const second = x.HeaderSize + x.ChunkSize
	patch := func(file []byte, at int, with []byte) []byte {
		file = slices.Clone(file)
		copy(file[at:], with)
		return file
	}
	junk := []byte("junk")
	remains := patch(x.File(1, def), x.HeaderSize, letters("de").Bytes()[:512])
	remains[x.HeaderSize+def.Offsets[2]+8] = 1
	for name, c := range map[string]struct {
		file        []byte
		want, cause string
	}{
		"whole":                {whole, "abcdefghi", ""},
		"empty":                {x.File(1, x.NewChunk(1)), "", ""},
		"room ahead":           {append(x.File(1, abc), make([]byte, 2*x.ChunkSize)...), "abc", ""},
		"dirty":                {x.File(1, abc, def, ghi), "abcdefghi", ""},
		"dirty chunk":          {patch(whole, second, letters("d").Bytes()[:512]), "abcdefghi", ""},
		"overwritten remains":  {remains, "de", ""},
		"wrapped":              {wrapped, "abcdefghi", ""},
		"wrapped and damaged":  {patch(wrapped, second, junk), "!abcdefghi", "signature"},
		"file header":          {patch(whole, 40, junk), "!abcdefghi", "file's header"},
		"chunk header":         {patch(whole, second+24, junk), "abc!defghi", "header fails its checksum"},
		"zeroed chunk":         {patch(whole, second, make([]byte, x.ChunkSize)), "abc!ghi", "zeros"},
		"zeroed and uncounted": {patch(x.File(1, abc, def, ghi), second, make([]byte, x.ChunkSize)), "abc!ghi", "zeros"},
		"value":                {patch(whole, second+def.Offsets[2]-8, []byte("X")), "abc!dXfghi", "records fail"},
		"record's magic":       {patch(whole, second+def.Offsets[1], junk), "abc!d!fghi", "no whole record"},
		"first record's size":  {patch(whole, second+def.Offsets[0]+4, junk), "abc!!efghi", "no whole record"},
		"last record":          {patch(whole, second+def.Offsets[2], junk), "abc!de!ghi", "no whole record"},
		"cut in a record":      {x.File(2, abc, def)[:second+def.Offsets[2]+30], "abcde!", "ends within a chunk"},
		"cut in a header":      {x.File(2, abc, def)[:second+30], "abc!", "ends within a chunk"},
		"cut between chunks":   {whole[:second], "abc!", "before chunk 2 of 3"},
		"cut at the start":     {whole[:100], "!", "within its header"},
	} {
		lines := readAll(t, c.file)
		if got := outline(lines); got != c.want || !strings.Contains(strings.Join(lines, "\n"), c.cause) {
			t.Errorf("%s: got %s, want %s and %q:\n%s", name, got, c.want, c.cause, strings.Join(lines, "\n"))
		}
	}
}

// No changed byte may alter what is read without a word, or cost a record of another chunk.
func TestEveryByte(t *testing.T) {
	abc := letters("abc")
	file := x.File(2, abc, letters("d"))
	for at := x.HeaderSize; at < x.HeaderSize+abc.Offsets[2]+100; at++ {
		file[at] ^= 0x81
		if got := outline(readAll(t, file)); !strings.Contains(got, "d") || got != "abcd" && !strings.Contains(got, "!") {
			t.Errorf("byte %d: got %s", at, got)
		}
		file[at] ^= 0x81
	}
}

func FuzzChunk(f *testing.F) {
	f.Add(bytes.TrimRight(letters("abc").Bytes(), "\x00"))
	array := x.Value{Type: 0x81, Data: x.Raw(x.UTF16("a\x00b")...)}
	template := &x.Template{Body: x.Element("Data", x.With("Name", x.Blank(0)), x.Entity("lt"), x.Blank(0))}
	f.Add(bytes.TrimRight(x.NewChunk(1, template.Fill(array)).Bytes(), "\x00"))
	f.Fuzz(func(t *testing.T, chunk []byte) {
		readAll(t, slices.Concat(x.File(1), chunk, make([]byte, 8)))
	})
}
