package input_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/runtime/scan"
)

var fields = []string{"type", "ts", "user", "amount"}

func open(t *testing.T, text string, o input.Options) (*input.Input, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "events")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	in, err := input.Open(path, o)
	if err == nil {
		t.Cleanup(func() { in.Close() })
	}
	return in, err
}

func encode(t *testing.T, e encoding.Encoding, text string) string {
	t.Helper()
	text, err := e.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	io.WriteString(w, text)
	w.Close()
	return b.String()
}

// readTable spells each row's values, or gives the first error.
func readTable(in *input.Input) (string, error) {
	var rows []string
	dialect, values := in.Config.Dialect, &in.Config.Values
	s := scan.CSV{Dialect: dialect}
	for s.ResetReader(in, in.Start); s.Next(); {
		cell := func(name string) []byte { return s.Fields[dialect.Column(name)] }
		ts, tsErr := values.Time(cell("ts"))
		amount, amountErr := values.Float(cell("amount"))
		if err := errors.Join(s.Err(), tsErr, amountErr); err != nil {
			return "", fmt.Errorf("line %d: %w", s.Line(), err)
		}
		rows = append(rows, fmt.Sprint(time.Unix(0, ts).UTC().Format(time.DateOnly), " ", string(cell("user")), " ", amount))
	}
	return strings.Join(rows, "; "), s.Err()
}

const (
	cleanTable = "ts,user,amount\n2026-03-04,„Fuß“,1.234\n2026-03-14,José,1500.5\n"
	cleanRows  = "2026-03-04 „Fuß“ 1.234; 2026-03-14 José 1500.5"
)

// savedForms spells cleanTable in ways that can be told from its start.
func savedForms(t *testing.T) map[string]string {
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanTable) }
	return map[string]string{
		"clean":           cleanTable,
		"mark":            "\ufeff" + cleanTable,
		"CRLF":            replace("\n", "\r\n"),
		"CR":              replace("\n", "\r"),
		"no last newline": strings.TrimSpace(cleanTable),
		"UTF-16LE":        encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), replace(",", "\t", "\n", "\r\n")),
		"bare UTF-16BE":   encode(t, unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), cleanTable),
		"UTF-32":          encode(t, utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), cleanTable),
		"gzip":            gzipped("\ufeff"+cleanTable[:20]) + gzipped(cleanTable[20:]),
		"pipes":           replace(",", " | "),
		"sep line":        "sep=~\r\n" + replace(",", "~"),
		"title":           "Payments, March; all\nuser,everyone\n\n,,\n" + cleanTable,
		"empty rows":      replace("\n", "\n,,\n\n"),
		"header spelling": replace("ts,user,amount", `# TS,"User ", Amount,`),
		"header again":    replace("\n2026-03-14", "\n\ufeffts,user,amount\n2026-03-14"),
	}
}

func TestTablesAsSaved(t *testing.T) {
	forms := savedForms(t)
	forms["Windows-1252"] = encode(t, charmap.Windows1252, cleanTable)
	forms["German"] = "ts;user;amount\n04.03.2026;„Fuß“;1,234\n14.03.2026;José;1.500,5\n"
	forms["American"] = "ts,user,amount\n3/4/26,„Fuß“,1.234\n3/14/26,José,\"1,500.50\"\n"
	forms["British"] = "ts,user,amount\n04/03/2026,„Fuß“,1.234\n14/03/2026,José,1500.5\n"
	for name, text := range forms {
		in, err := open(t, text, input.Options{Fields: fields})
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got, err := readTable(in); got != cleanRows {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestTablesByteByByte(t *testing.T) {
	for name, text := range savedForms(t) {
		in, err := input.New(name, iotest.OneByteReader(strings.NewReader(text)), input.Options{Fields: fields})
		if err != nil {
			t.Error(err)
		} else if got, err := readTable(in); got != cleanRows {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"Title\n\nts,user,amount\n03/04/2026,a,1\n":                     `line 4: "03/04/2026" is ambiguous`,
		"ts,user,amount\n1,a,\"1,234\"\n":                               "--decimal",
		"ts;user;amount\n1;1.2;1,234\n":                                 "--decimal",
		"ts;user;amount\n1;a;1.234\n":                                   "--decimal",
		"ts,user,amount\n1,\"1,2\",1.234\n":                             "--decimal",
		"ts;user;amount\n1;a;1,5\n2;a;2.5\n3;a;1,234\n":                 "line 4",
		"ts,user,amount\n1,a,1,5\n":                                     "the row has 4 cells",
		"ts,user,amount,amount\n":                                       `two columns named "amount"`,
		"Mar 1 10:00:00 gate sshd: hello\n":                             "FROM LINE",
		"PK\x03\x04 and so on":                                          "save it as CSV",
		`<?xml version="1.0" encoding="martian"?><a/>`:                  `"martian" is not known`,
		strings.TrimSuffix(gzipped(cleanTable), "\x00"):                 "gzip data is cut short",
		"ts,user,amount\n14/03/2026,a,1\n3/14/2026,a,1\n3/4/2026,a,1\n": "--date-order",
	} {
		in, err := open(t, text, input.Options{Fields: fields})
		if err == nil {
			_, err = readTable(in)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestOptionsOverrideDetection(t *testing.T) {
	text := encode(t, charmap.Windows1250, "ts:user:amount\n03/04/2026:Łucja:1.234\n")
	values := scan.Values{DateOrder: scan.DayMonthYear, Decimal: scan.DecimalComma}
	in, err := open(t, text, input.Options{Fields: fields, Encoding: "windows-1250", Delimiter: ":", Values: values})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := readTable(in); got != "2026-04-03 Łucja 1234" || len(in.Notes()) > 0 {
		t.Errorf("got %q, %v, with the notes %q", got, err, in.Notes())
	}
}

func TestGuessesAreNoted(t *testing.T) {
	for text, want := range map[string]string{
		"Title\nts,user,amount\n":         "the header is on line 2",
		"ts,user,sum\n":                   "no column is named amount; the columns that no field reads are sum",
		"1,ann,2\n3,bob,4\n":              "names none of the fields",
		"ts;user;amount\n1;a;1,5\n":       "decimal commas",
		"ts,user,amount\n3/14/2026,a,1\n": "the order mdy",
	} {
		in, err := open(t, text, input.Options{Fields: fields})
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if notes := in.Notes(); len(notes) != 1 || !strings.Contains(notes[0], want) {
			t.Errorf("%q: got %q, want %s", text, notes, want)
		}
	}
	for seconds, doubtful := range map[int64]bool{0: false, 46095: true, 1773500645: false} {
		if doubt := input.Doubt(time.Unix(seconds, 0)); (doubt != "") != doubtful {
			t.Errorf("%d: got %q", seconds, doubt)
		}
	}
}

func TestEncodingsOfText(t *testing.T) {
	const russian = "<?xml version='1.0' encoding='KOI8-R'?><a>да</a>"
	filler := strings.Repeat("é\n", 1<<19)
	for _, c := range []struct {
		text, want string
		notes      int
	}{
		{encode(t, charmap.KOI8R, russian), russian, 0},
		{"<?xml version='1.0' encoding='utf-16'?><a>é</a>", "<?xml version='1.0' encoding='utf-16'?><a>é</a>", 0},
		{filler, filler, 0},
		{filler + "caf\xe9\né", filler + "café\né", 1},
	} {
		in, err := open(t, c.text, input.Options{Lines: true})
		if err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(in); string(got) != c.want || len(in.Notes()) != c.notes {
			t.Errorf("%.40q: got %.60q, %v, with the notes %q", c.text, got, err, in.Notes())
		}
	}
}

func TestDetection(t *testing.T) {
	for _, c := range []struct {
		text  string
		lines bool
		want  scan.Format
	}{
		{"", false, scan.FormatJSONLines},
		{"\n{\"a\":1}\n{\"a\":2}", false, scan.FormatJSONLines},
		{"{\"a\":\n{\"a\":2}\n", false, scan.FormatJSONLines},
		{"ser\":1}\n{\"a\":2}\n", false, scan.FormatJSONLines},
		{"{\"a\":1}\n{\"a\":\n2}\n", false, scan.FormatJSON},
		{"{\n\"a\": ?\n}\n", false, scan.FormatJSON},
		{`{"a":1}`, false, scan.FormatJSON},
		{"{\"a\":[\n" + strings.Repeat("{},\n", 1<<19) + "{}]}", false, scan.FormatJSON},
		{" [\n {}]", false, scan.FormatJSON},
		{"[ts],[user]\n1,2\n", false, scan.FormatCSV},
		{"\n<p:a>", true, scan.FormatXML},
		{"{\"a\":1}\n", true, scan.FormatJSONLines},
		{"[2026-03-01] started, at last\n", true, scan.FormatLines},
		{"<34>Oct 11 22:14:15 gate su\n", true, scan.FormatLines},
	} {
		in, err := open(t, c.text, input.Options{Fields: fields, Lines: c.lines})
		if err != nil {
			t.Errorf("%.40q: %v", c.text, err)
		} else if in.Config.Format != c.want {
			t.Errorf("%.40q: got %v, want %v", c.text, in.Config.Format, c.want)
		}
	}
}

func TestBlocksHoldWholeRecords(t *testing.T) {
	const rows, large = 60_000, 30_000
	text := []byte("A title\nts,user\n")
	for i := range rows {
		if text = fmt.Appendf(text, "%d,\"a\n\"\"b\"\n", i); i == large {
			text = append(text, strings.Repeat("x", 1<<20)+"\n"...)
		}
	}
	in, err := open(t, string(text), input.Options{Fields: fields, Limits: scan.Limits{MaxRecord: 1000}})
	if err != nil {
		t.Fatal(err)
	}
	s := scan.CSV{Dialect: in.Config.Dialect}
	row, line := 0, 3
	for b := new(input.Block); ; {
		err := in.NextBlock(b)
		if e, ok := errors.AsType[*scan.Error](err); ok && e.Limit && e.Line == line && row == large+1 {
			line++
			continue
		} else if err == io.EOF && row == rows && line == 4+2*rows {
			return
		} else if err != nil {
			t.Fatalf("after %d rows: %v", row, err)
		}
		if !bytes.HasPrefix(text[b.At.Offset:], b.Data) {
			t.Fatalf("no such block at %d", b.At.Offset)
		}
		for s.Reset(b.Data, b.At); s.Next(); row, line = row+1, line+2 {
			if s.Err() != nil || s.Line() != line || string(s.Fields[0]) != fmt.Sprint(row) {
				t.Fatalf("row %d: got %q on line %d, %v", row, s.Fields, s.Line(), s.Err())
			}
		}
	}
}

type silence struct{ t *testing.T }

func (s silence) Read([]byte) (int, error) {
	s.t.Error("it waited for more than a record")
	return 0, io.EOF
}

func TestLiveStreamIsNotWaitedOn(t *testing.T) {
	for _, c := range []struct{ head, record string }{
		{"", "{\"ts\":1}\n"}, {"", `{"ts":1}`}, {"", "<all><a/>"}, {"", `[{"ts":1}`}, {"ts,user\n", "1,é\n"}, {"ts;other\r\n", "1;2\r\n"},
	} {
		in, err := input.New("live", io.MultiReader(strings.NewReader(c.head+c.record), silence{t}), input.Options{Fields: fields})
		if err != nil {
			t.Fatal(err)
		}
		b := input.Block{Data: make([]byte, 100)}
		if in.Splittable() {
			err = in.NextBlock(&b)
		} else {
			n, _ := in.Read(b.Data)
			b.Data = b.Data[:n]
		}
		if string(b.Data) != c.record {
			t.Errorf("%q: got %q, %v", c.record, b.Data, err)
		}
	}
}
