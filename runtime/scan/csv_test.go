package scan

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
)

type rowReader interface {
	Next() bool
	Err() error
	Line() int
}

func traceRows(s rowReader, spell func() []byte) (trace []string) {
	for s.Next() {
		if s.Err() == nil {
			trace = append(trace, fmt.Sprintf("%d:%s", s.Line(), spell()))
		} else {
			trace = append(trace, failure(s.Err()))
		}
	}
	if s.Err() != nil {
		trace = append(trace, failure(s.Err()))
	}
	return trace
}

func traceCSV(s *CSV) []string {
	return traceRows(s, func() []byte { return bytes.Join(s.Fields, []byte("|")) })
}

func traceLines(s *Lines) []string { return traceRows(s, s.Text) }

// traceStandardCSV reads text with encoding/csv, and then drops what CSV drops on purpose.
func traceStandardCSV(text string) (trace []string, err error) {
	r := csv.NewReader(strings.NewReader(text))
	r.FieldsPerRecord = -1
	lines := strings.Split(text, "\n")
	for {
		cells, err := r.Read()
		if err != nil {
			return trace, err
		}
		for i, cell := range cells {
			if line, column := r.FieldPos(i); !strings.HasPrefix(lines[line-1][column-1:], `"`) {
				cells[i] = string(Trim([]byte(cell)))
			}
		}
		if line, _ := r.FieldPos(0); strings.Join(cells, "") != "" {
			trace = append(trace, fmt.Sprintf("%d:%s", line, strings.Join(cells, "|")))
		}
	}
}

func FuzzCSV(f *testing.F) {
	for _, seed := range []string{
		"a,b,c\n1,2,3\r\nlong enough for words,,\n\n,,\nlast", "\"a,\"\"b\"\"\r\nc\",d\n\"\"\n", " a , \"b\" ,c d\t\n-,-,!,#\n--------",
		"\"a\",\"\",\"b\"\r\n\"a\"\"\",\"c,d\"\n--------",
		"5\" disk,x\n\"open,1\n2,\"x\"\n\"never", "\ufeff\"a\nb\",c\n\"x\"y,\"z\n\"\n",
	} {
		f.Add(seed)
	}
	var s CSV
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.TrimSuffix(text+"\n"+strings.Repeat("-", 64*(len(text)%2)), "\n") // the fast path stays clear of the end
		got := everyWay(t, &s, text, traceCSV)
		for size := range min(len(text), 100) + 1 {
			cut := s.Dialect.WholeRows([]byte(text[:size]))
			s.Reset([]byte(text[:cut]), Position{})
			parts := traceCSV(&s)
			s.Reset([]byte(text[cut:]), Position{Line: 1 + strings.Count(text[:cut], "\n")})
			if parts = append(parts, traceCSV(&s)...); !slices.Equal(parts, got) {
				t.Fatalf("%q cut at %d:\n got %q\nwant %q", text, cut, parts, got)
			}
		}
		if want, err := traceStandardCSV(text); err == io.EOF && !strings.Contains(text, byteOrderMark) && !slices.Equal(got, want) {
			t.Fatalf("%q:\n got %q\nwant %q", text, got, want)
		}
	})
}

// bareFirst reads rows as a decoder does.
type bareFirst struct{ *CSV }

func (s bareFirst) Next() bool {
	row, starts := s.NextBare()
	if row == nil {
		return s.CSV.Next()
	}
	s.Fields = s.Fields[:0]
	for i := range s.Dialect.Header {
		s.Fields = append(s.Fields, row[starts[i]:starts[i+1]-1])
	}
	return true
}

// FuzzBareRows holds the fast paths to the one that a reader of single bytes is left with.
func FuzzBareRows(f *testing.F) {
	long := strings.Repeat("x", 60)
	for _, seed := range []string{
		"1,2,3\n4,,\r\n,,\n,5,6\nid,a,b\nid,a,c\n1,2\n1,2,3,4\n1,2,3,\n", " 1,2,3\n1,2,3\n1 ,2,3\n1,2,3\n1,2,3 \r\n1,2,3\n1,\t2,3\n",
		"1,\"2,3\"\n1,2,3\n\"1\",2,\"3\n\"\n1,2\"2,3\n\ufeff1,2,3\n", long + "12, 3,4\n1,2,3\n" + long + "123, 4,5\n1,2,3\n" + long + "123 ,4,5\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s := &CSV{Dialect: Dialect{Header: []string{"id", "a", "b"}}}
		text += "\n" + long + long
		want := everyWay(t, s, text, traceCSV)
		got := everyWay(t, s, text, func(s *CSV) []string {
			return traceRows(bareFirst{s}, func() []byte { return bytes.Join(s.Fields, []byte("|")) })
		})
		expect(t, text, got, want)
	})
}

func TestCSVRows(t *testing.T) {
	for text, want := range map[string][]string{
		"1;2\n;\n\na;b\n3\n4;5;;\n":     {"1:1|2", "5:3|", "6:4|5"},
		"1;2;3\n4;5\n":                  {"!1 the row has 3 cells and the header has 2", "2:4|5"},
		" 1 ; \" 2 \" \r\n5\" disk;x":   {"1:1| 2 ", "2:5\" disk|x"},
		"\"a\nb\";1\n\"c;2\n3;\"d\"\n4": {"1:a\nb|1", "!3 invalid CSV: the quote that opens cell 1", "4:3|d", "5:4|"},
	} {
		s := CSV{Dialect: Dialect{Delimiter: ';', Header: []string{"a", "b"}}}
		expect(t, text, everyWay(t, &s, text, traceCSV), want)
	}
}

func TestColumn(t *testing.T) {
	d := Dialect{Header: []string{"User", " Größe ", "user"}}
	for name, want := range map[string]int{"user": 2, "USER": 0, "größe": 1, "other": -1} {
		if got := d.Column(name); got != want {
			t.Errorf("%s: got %d, want %d", name, got, want)
		}
	}
}

func TestLines(t *testing.T) {
	const text = "\ufeffa b \r\n\n \t\n c\nd"
	expect(t, text, everyWay(t, new(Lines), text, traceLines), []string{"1:a b ", "4: c", "5:d"})
}
