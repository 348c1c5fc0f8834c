package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// spelling is a way to write the events of testdata/pairs.ceq.
type spelling struct {
	head, line, between, tail string // line takes a type, a time, a key and a number
	encode                    func(string) string
}

func asIs(text string) string { return text }

func asGzip(text string) string {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	w.Write([]byte(text))
	w.Close()
	return packed.String()
}

func asUTF16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(text)
	return encoded
}

func asWindows1252(text string) string {
	encoded, _ := charmap.Windows1252.NewEncoder().String(text)
	return encoded
}

const (
	jsonRecord = `{"type":"%s","ts":%d,"k":"%s","n":%s}`
	csvRecord  = "%s,%d,\"%s\",%s"
)

var spellings = map[string]spelling{
	"jsonl":  {"", jsonRecord, "\n", "\n", asIs},
	"marked": {"\uFEFF", jsonRecord, "\r\n", "", asIs},
	"gzip":   {"", jsonRecord, "\n", "\n", asGzip},
	"array":  {"[", jsonRecord, ",", "]", asIs},
	"csv":    {"An export\ntype,ts,k,n\n", csvRecord, "\n", "\n", asIs},
	"utf16":  {"\uFEFFtype,ts,k,n\r\n", csvRecord, "\r\n", "\r\n", asUTF16},
	"cp1252": {"type,ts,k,n\r", csvRecord, "\r", "\r", asWindows1252},
	"xml":    {"<feed>\n", `<%s ts="%d" k="%s"><n>%s</n></%[1]s>`, "\n", "\n</feed>\n", asIs},
}

// records returns random events, of which a few are bad or of no declared type. Each is up to
// disorder milliseconds early.
func (s spelling) records(seed uint64, count, disorder int) []string {
	random := rand.New(rand.NewPCG(seed, 0))
	records := make([]string, count)
	for i := range records {
		name, n := "AAABBBC"[random.IntN(7):][:1], fmt.Sprint(i)
		if random.IntN(500) == 0 {
			n = "true"
		}
		records[i] = s.between + fmt.Sprintf(s.line, name, 1000+i/3*5+random.IntN(disorder+1), fmt.Sprint("é", random.IntN(400)), n)
	}
	records[0] = s.head + records[0][len(s.between):]
	return records
}

func (s spelling) whole(records []string) string { return s.encode(strings.Join(records, "") + s.tail) }

func stateRun(args ...string) []string {
	return append([]string{"run", pairs, "--state=state", "--out=out"}, args...)
}

func (f folder) holds(name, want string) {
	f.Helper()
	if got := f.read(name); got != want {
		f.Errorf("%s has %d bytes, want %d:\n%.600s\nwant\n%.600s", name, len(got), len(want), got, want)
	}
}

func TestAGrowingFileIsCarriedOn(t *testing.T) {
	for name, s := range spellings {
		t.Run(name, func(t *testing.T) {
			records := s.records(1, 4000, 0)
			f := newFolder(t, "whole", s.whole(records))
			want := f.cepgen("run", pairs, "whole").exits(1).stdout
			var grown string
			for from, to := 0, 1; from < len(records); from, to = to, min(to*50, len(records)) {
				grown += s.encode(strings.Join(records[from:to], ""))
				f.write("in", grown)
				f.cepgen(stateRun("in")...)
			}
			f.write("in", grown+s.encode(s.tail))
			f.cepgen(stateRun("in")...).exits(0) // only now has a table's last row an end
			f.cepgen(stateRun("in")...).exits(0, "\n0 events, 0 matches, 0 bad, 0 late, 0 passed over")
			f.holds("out", want)
		})
	}
}

func TestAHalfWrittenRecordIsReadAgain(t *testing.T) {
	for _, c := range []struct {
		text, says string
		status     int
	}{
		{a(1, "x", 1) + b(2, "x", 2), "in:2: the last line has no end", 0},
		{"type,ts,k,n\nA,1,x,1\nB,2,x,2     \n", "in:3: the last line has no end", 0},
		{`<A ts="1" k="x" n="1"/><B ts="2" k="x"><n>2</n></B>`, "1 bad", 1},
	} {
		text := c.text
		f := newFolder(t, "in", text[:len(text)-6])
		f.cepgen(stateRun("in")...).exits(c.status, c.says)
		f.cepgen(stateRun("in")...).exits(0, "0 events")
		f.write("in", text)
		f.cepgen(stateRun("in")...).exits(0, "1 event, 1 match")
		f.cepgen(stateRun("in")...).exits(0, "0 events")
		f.holds("out", pair(1, 2, "x", 1, 2))
	}
}

func TestWhatCannotBeResumedIsRefused(t *testing.T) {
	input, match := a(1, "x", 1)+b(2, "x", 2)+a(3, "x", 3), pair(1, 2, "x", 1, 2)
	f := newFolder(t, "in", input, "next", b(4, "x", 4), "other", "precious")
	f.cepgen(stateRun("in")...).exits(0)
	saved := f.read("state")
	flipped := []byte(saved)
	flipped[len(flipped)/2]++
	for _, c := range []struct{ file, content, message string }{
		{"in", input[:20], "in was truncated"},
		{"in", strings.Replace(input, `"n":2`, `"n":7`, 1) + input, "in was replaced"},
		{"out", "", "out does not hold"},
		{"out", match + "mine\n", "something else has written to out"},
		{"state", string(flipped), "damaged"},
		{"state", saved[:len(saved)-1], "damaged"},
		{"state", "", "damaged"},
	} {
		files := map[string]string{"in": input, "out": match, "state": saved, c.file: c.content}
		for name, content := range files {
			f.write(name, content)
		}
		f.cepgen(stateRun("in")...).exits(2, c.message)
		for name, content := range files {
			f.holds(name, content)
		}
	}
	f.write("state", saved)
	f.cepgen(stateRun()...).exits(2, "stdin cannot be read a second time")
	f.cepgen(stateRun("in", "--format=csv")...).exits(2, "was read as jsonl")
	f.cepgen(stateRun("in", "--out=other")...).exits(2, "is not empty")
	f.cepgen(stateRun("in", "--out=state")...).exits(2, "would overwrite the state file")
	f.cepgen(stateRun("in", "--rejects=out")...).exits(2, "would overwrite the matches")
	f.holds("other", "precious")

	// A file is known under another name, another file goes on with the runs, and so does another output.
	if err := os.Rename(f.path("in"), f.path("moved")); err != nil {
		t.Fatal(err)
	}
	f.cepgen(stateRun("moved")...).exits(0, "0 events")
	f.cepgen(stateRun("next", "--out=out2")...).exits(0, "next is new")
	f.cepgen(stateRun("moved", "next", "--out=out2")...).exits(0, "0 events")
	f.holds("out2", pair(3, 4, "x", 3, 4))
}

// The sample is the last checkpoint but one of a run, as a kill leaves it. It must never be rewritten.
func TestAStateFileOfVersion1StillResumes(t *testing.T) {
	f := newFolder(t)
	if err := os.CopyFS(f.dir, os.DirFS("testdata/state1")); err != nil {
		t.Fatal(err)
	}
	f.write("out", f.read("out")+`{"query":"written after the checkpoint`)
	f.write("in.jsonl", f.read("in.jsonl")+b(5, "y", 5))
	f.cepgen(stateRun("in.jsonl")...).exits(0, "Resuming")
	f.holds("out", pair(1, 2, "x", 1, 2)+pair(3, 5, "y", 3, 5))
}

func TestRejectsKeepsEveryRecord(t *testing.T) {
	for name, c := range map[string]struct{ input, want string }{
		"jsonl": {a(5, "x", 1) + "{oops\n" + a(1, "x", 2), `2 bad {oops|3 late ` + strings.TrimSpace(a(1, "x", 2))},
		"csv":   {"type,ts,k,n\nA,5,x,1\nA,1,\"two\nlines\",2\nA,6,x,<no>\n", "3 late A,1,\"two\nlines\",2|5 bad A,6,x,<no>"},
		"xml": {"<feed>\n<A ts='5' k='x' n='1'/>\n<C/>\n<A ts='1' k='x'>\n<n>2</n></A>\n<A ts='6' k='x'/>\n</feed>",
			"4 late <A ts='1' k='x'>\n<n>2</n></A>|6 bad <A ts='6' k='x'/>"},
		"array": {`[{"type":"A","ts":5,"k":"x","n":1}, {"type":"A","ts":1,"k":"x","n":1}]`, `1 late {"type":"A","ts":1,"k":"x","n":1}`},
	} {
		f := newFolder(t, "in", c.input)
		f.cepgen("run", pairs, "in", "--rejects=rejects").exits(1)
		if got := f.rejected("rejects"); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// rejected lists the line, the reason and the record of each entry in a file of --rejects.
func (f folder) rejected(name string) string {
	var entries []string
	for line := range strings.Lines(f.read(name)) {
		var entry struct {
			Line           int
			Reason, Record string
		}
		if err := json.Unmarshal([]byte(line), &entry); err != nil {
			f.Fatal(err)
		}
		entries = append(entries, fmt.Sprint(entry.Line, " ", entry.Reason, " ", entry.Record))
	}
	return strings.Join(entries, "|")
}
