package scan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
)

type resetter interface {
	Reset([]byte, Position)
	ResetReader(io.Reader, Position)
}

// everyWay gives what trace makes of text, having checked that this does not depend on how it comes.
func everyWay[S resetter](t *testing.T, s S, text string, trace func(S) []string) []string {
	t.Helper()
	data := []byte(text)
	s.Reset(data, Position{})
	want := trace(s)
	if string(data) != text {
		t.Fatalf("the input was changed to %q", data)
	}
	for _, r := range []io.Reader{iotest.OneByteReader(strings.NewReader(text)), iotest.DataErrReader(strings.NewReader(text))} {
		s.ResetReader(r, Position{})
		if diff := cmp.Diff(want, trace(s)); diff != "" {
			t.Fatalf("%q from a slice (-) and from a %T (+):\n%s", text, r, diff)
		}
	}
	return want
}

// failure spells an error as "!LINE cause".
func failure(err error) string {
	if e, ok := errors.AsType[*Error](err); ok {
		return fmt.Sprintf("!%d %s", e.Line, e.Cause)
	}
	return "!" + err.Error()
}

// expect compares a trace with want, in which an error need only be the start of the message.
func expect(t *testing.T, text string, got, want []string) {
	t.Helper()
	same := len(got) == len(want)
	for i := 0; same && i < len(got); i++ {
		same = got[i] == want[i] || strings.HasPrefix(want[i], "!") && strings.HasPrefix(got[i], want[i])
	}
	if !same {
		t.Errorf("%.200q:\n got %q\nwant %q", text, got, want)
	}
}

// endless repeats a text after a head.
type endless struct {
	rest, text string
}

func (e *endless) Read(p []byte) (n int, _ error) {
	for n < len(p) {
		if e.rest == "" {
			e.rest = e.text
		}
		size := copy(p[n:], e.rest)
		e.rest, n = e.rest[size:], n+size
	}
	return n, nil
}

// recordReaders gives, for each format, a function that reads one record and returns a value of it.
func recordReaders(source func(head, record string) io.Reader) map[string]func() []byte {
	var (
		j, list JSON
		x       XML
		c       CSV
		l       Lines
	)
	j.ResetReader(source("", `{"skip":[1,{"a":null}],"v":"a\u0026b"}`), Position{})
	list.ResetReader(source("[{}", `,{"skip":1,"v":"a&b"}`), Position{})
	list.Record()
	list.Skip()
	x.ResetReader(source("<all>", `<e xmlns="u" k="&lt;"><!-- c --><skip><a/></skip>a&amp;<![CDATA[b]]></e>`), Position{})
	x.Next()
	c.ResetReader(source("", "\"\"\"\",\"a&b\"\r\n"), Position{})
	l.ResetReader(source("", "a&b\n"), Position{})
	object := func(s *JSON) []byte {
		s.Release()
		s.Record()
		s.Hold()
		s.Value()
		s.Member()
		s.Skip()
		s.Member()
		_, v := s.Value()
		s.Leave()
		return v
	}
	return map[string]func() []byte{
		"json":      func() []byte { return object(&j) },
		"json list": func() []byte { return object(&list) },
		"xml":       func() []byte { x.Child(); return x.Content() },
		"csv":       func() []byte { c.Next(); return c.Fields[1] },
		"lines":     func() []byte { l.Next(); return l.Text() },
	}
}

func TestEndlessInputAllocatesNothing(t *testing.T) {
	for name, next := range recordReaders(func(head, record string) io.Reader { return &endless{head, record} }) {
		allocations := testing.AllocsPerRun(2, func() {
			for range 40_000 {
				if got := next(); string(got) != "a&b" {
					t.Fatalf("%s: got %q", name, string(got))
				}
			}
		})
		if allocations != 0 {
			t.Errorf("%s: %v allocations", name, allocations)
		}
	}
}

type silence struct{ t *testing.T }

func (s silence) Read([]byte) (int, error) {
	s.t.Error("it waited for input beyond the record")
	return 0, io.EOF
}

func TestRecordNeedsNoLaterByte(t *testing.T) {
	source := func(head, record string) io.Reader {
		return iotest.OneByteReader(io.MultiReader(strings.NewReader(head+record), silence{t}))
	}
	for name, next := range recordReaders(source) {
		if got := next(); string(got) != "a&b" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestHeldValuesSurviveRefills(t *testing.T) {
	var s JSON
	var text bytes.Buffer
	const items = 30_000
	text.WriteString(`{"a":[0`)
	for i := range items {
		fmt.Fprintf(&text, `,"%d","\t%d"`, i, i)
	}
	s.ResetReader(&text, Position{})
	s.Record()
	s.Hold()
	s.Value()
	s.Member()
	s.Value()
	var values [][]byte
	for s.Item() {
		_, v := s.Value()
		values = append(values, v)
	}
	for i := range items {
		if got := string(values[2*i+1]) + string(values[2*i+2]); got != fmt.Sprintf("%d\t%d", i, i) {
			t.Fatalf("item %d became %q", i, got)
		}
	}
}

func TestLimitsStopEndlessRecords(t *testing.T) {
	limits := Limits{MaxRecord: 1000}
	json := func(r io.Reader) error {
		var s JSON
		s.Limits = limits
		s.ResetReader(r, Position{})
		s.Record()
		s.Hold()
		s.Skip()
		return s.Err()
	}
	xml := func(r io.Reader) error {
		var s XML
		s.Limits = limits
		s.ResetReader(r, Position{})
		s.Next()
		s.Content()
		return s.Err()
	}
	csv := func(r io.Reader) error {
		var s CSV
		s.Limits = limits
		s.ResetReader(r, Position{})
		s.Next()
		return s.Err()
	}
	lines := func(r io.Reader) error {
		var s Lines
		s.Limits = limits
		s.ResetReader(r, Position{})
		s.Next()
		return s.Err()
	}
	const size, depth = "limit of 1000 bytes; --max-record-size", "limit of 256 levels; --max-depth"
	for _, c := range []struct {
		read             func(io.Reader) error
		head, text, want string
	}{
		{json, `{"a":"`, "x", size}, {json, `{"a":[`, "1,", size}, {json, `{"a":`, "1", size}, {json, `{"a":`, "[", depth},
		{xml, "<a>", "x", size}, {xml, "<a>", "<b>x</b>", size}, {xml, "<a><!--", ">", size}, {xml, "<a ", "b='' ", size}, {xml, "", "<a>", depth},
		{csv, "", "a,", size}, {csv, `"`, "a\n", size}, {lines, "", "a", size},
	} {
		err := c.read(&endless{c.head, c.text})
		if e, ok := errors.AsType[*Error](err); !ok || !e.Limit || !strings.Contains(e.Cause, c.want) {
			t.Errorf("%s%s...: got %v, want %s", c.head, c.text, err, c.want)
		}
	}
}

func TestReadErrorIsReportedOnce(t *testing.T) {
	source := func(text string) io.Reader {
		return io.MultiReader(strings.NewReader(text), iotest.ErrReader(errors.New("unplugged")))
	}
	var (
		j JSON
		x XML
		c CSV
		l Lines
	)
	j.ResetReader(source("1 23"), Position{})
	expect(t, "json", traceJSON(&j), []string{"1", "!unplugged"})
	j.ResetReader(source("1 "), Position{})
	expect(t, "json", traceJSON(&j), []string{"1", "!unplugged"})
	x.ResetReader(source("<a/><b>1"), Position{})
	expect(t, "xml", traceDocuments(&x), []string{"1:a=", "!unplugged"})
	c.ResetReader(source("1,2\n3,4"), Position{})
	expect(t, "csv", traceCSV(&c), []string{"1:1|2", "!unplugged"})
	l.ResetReader(source("a\nb"), Position{})
	expect(t, "lines", traceLines(&l), []string{"1:a", "!unplugged"})
}
