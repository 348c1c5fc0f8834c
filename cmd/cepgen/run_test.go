package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// a and b are input lines for testdata/pairs.ceq, and pair is a match of its first query.
func a(ms int, k string, n int) string { return event("A", ms, k, n) }
func b(ms int, k string, n int) string { return event("B", ms, k, n) }

func event(name string, ts int, k string, n int) string {
	return fmt.Sprintf(`{"type":%q,"ts":%d,"k":%q,"n":%d}`+"\n", name, ts, k, n)
}

func pair(start, end int64, k string, a, b int) string {
	stamp := func(ms int64) string { return time.UnixMilli(ms).UTC().Format(time.RFC3339Nano) }
	return fmt.Sprintf(`{"query":"Pair","start":%q,"end":%q,"match":{"k":%q,"a":%d,"b":%d}}`+"\n", stamp(start), stamp(end), k, a, b)
}

func TestExamplesPrintTheirMatches(t *testing.T) {
	wanted, _ := filepath.Glob("../../examples/*/matches.txt")
	if len(wanted) == 0 {
		t.Fatal("no examples found")
	}
	for _, want := range wanted {
		dir := absolute(filepath.Dir(want))
		if filepath.Base(dir) == "sigma" {
			continue // it has no query file, and a test of its own
		}
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			inputs, _ := filepath.Glob(filepath.Join(dir, "events.*"))
			newFolder(t).cepgen(append([]string{"run", filepath.Join(dir, "rules.ceq")}, inputs...)...).
				exits(0).prints(folder{t, dir}.read("matches.txt"))
		})
	}
}

func TestEveryTypeIsPrinted(t *testing.T) {
	f := newFolder(t, "in.jsonl", `{"type":"A","ts":1,"k":"\"}\n<","n":-1,"x":0.5,"ip":"::1","ok":true,"a \"b\"":"é"}`+"\n"+
		a(2, "\"}\n<", -1)+b(3, "\"}\n<", -2)+
		`{"type":"A","ts":4,"k":"y","n":-3,"x":1e200}`+"\n"+b(254, "y", 0))
	const (
		first  = `{"ts":1,"k":"\"}\n<","n":-1,"x":0.5,"ip":"::1","ok":true,"a \"b\"":"é"}`
		second = `{"ts":2,"k":"\"}\n<","n":-1,"x":null,"ip":null,"ok":null,"a \"b\"":null}`
		rest   = `],"maybe":null,"b":{"ts":3,"k":"\"}\n<","n":-2}}}` + "\n"
	)
	f.cepgen("run", pairs, "in.jsonl").exits(0).prints(
		`{"query":"Whole","start":"1970-01-01T00:00:00.001Z","end":"1970-01-01T00:00:00.003Z","match":{"a":[` + first + "," + second + rest +
			`{"query":"Whole","start":"1970-01-01T00:00:00.002Z","end":"1970-01-01T00:00:00.003Z","match":{"a":[` + second + rest +
			`{"query":"Computed","start":"1970-01-01T00:00:00.004Z","end":"1970-01-01T00:00:00.254Z","match":{"square":"Infinity","zero":"NaN","gap":0.25,"keys":["y"]}}` + "\n")
}

func TestInputsAreMergedByTime(t *testing.T) {
	f := newFolder(t,
		"a.jsonl", a(1, "x", 1)+"not json\n"+a(5, "y", 2)+a(9, "z", 3),
		"b.csv", "type,ts,k,n\nB,2,x,4\nB,5,y,5\nB,8,z,6\n",
		"empty.jsonl", "")
	f.cepgen("run", pairs, "a.jsonl", "empty.jsonl", "b.csv").exits(1, "a.jsonl:2: ", "6 events, 2 matches, 1 bad, 0 late").
		prints(pair(1, 2, "x", 1, 4) + pair(5, 5, "y", 2, 5))
	// Of equal times, that of the input named first comes first.
	f.cepgen("run", pairs, "b.csv", "a.jsonl").exits(1).prints(pair(1, 2, "x", 1, 4))

	cmd := f.command("run", "-", pairs, "b.csv")
	cmd.Stdin = strings.NewReader(a(7, "z", 7))
	f.finish(cmd).exits(0).prints(pair(7, 8, "z", 7, 6))
}

// With so many runs open, the host fetches their state ahead, in each shard too.
func TestManyOpenRuns(t *testing.T) {
	const keys = 70_000
	var opens, closes, want strings.Builder
	for i := range keys {
		key := fmt.Sprint("key", i)
		opens.WriteString(a(1, key, 1))
		closes.WriteString(b(2, key, 4))
		want.WriteString(pair(1, 2, key, 1, 4))
	}
	f := newFolder(t, "a.jsonl", opens.String()+"not json\n", "b.jsonl", "not json\n"+closes.String())
	for _, workers := range []string{"--workers=1", "--workers=2"} {
		if got := f.cepgen("run", pairs, "a.jsonl", "b.jsonl", workers).exits(1, "2 bad"); got.stdout != want.String() {
			t.Errorf("%s printed %d bytes, want %d", workers, len(got.stdout), want.Len())
		}
	}
}

func TestLateEvents(t *testing.T) {
	f := newFolder(t, "in.jsonl", b(900, "x", 1)+a(100, "x", 2)+b(900, "x", 3))
	f.cepgen("run", pairs, "in.jsonl").exits(1, `in.jsonl:2: late.*--lateness 800ms or --sort`, "1 late").prints("")
	f.cepgen("run", pairs, "in.jsonl", "--lateness", "799ms").exits(1).prints("")
	f.cepgen("run", pairs, "in.jsonl", "--lateness", "800ms").exits(0).prints(pair(100, 900, "x", 2, 1))
	f.cepgen("run", pairs, "in.jsonl", "--sort").exits(0).prints(pair(100, 900, "x", 2, 1))
}

func TestOnlyTwentyRejectsAreShown(t *testing.T) {
	f := newFolder(t, "in.jsonl", a(1, "x", 1)+strings.Repeat(`{"type":"B","ts":2}`+"\n", 25)+b(3, "x", 2))
	got := f.cepgen("run", pairs, "in.jsonl").exits(1, "in.jsonl:21: ", "5 more", "25 bad").prints(pair(1, 3, "x", 1, 2))
	if shown := strings.Count(got.stderr, "in.jsonl:"); shown != 20 {
		got.fail("%d rejects shown", shown)
	}
}

func TestNoRecordFitted(t *testing.T) {
	newFolder(t, "in.jsonl", event("Logon", 1, "x", 1)+event("Logoff", 2, "x", 1)).cepgen("run", pairs, "in.jsonl").
		exits(0, "in.jsonl: no record fitted any declaration.*Logon.*Logoff", "2 passed over").prints("")
}

func TestDrainAndTimeZone(t *testing.T) {
	f := newFolder(t, "in.csv", "type,ts,k\nA,2026-07-01 09:00:00,x\n")
	f.cepgen("run", silence, "in.csv").exits(0, "1 run waiting", "--drain").prints("")
	f.cepgen("run", silence, "in.csv", "--drain", "--timezone", "Europe/Paris").exits(0, "0 runs waiting").
		prints(`{"query":"Silence","start":"2026-07-01T07:00:00Z","end":"2026-07-01T07:00:10Z","match":{"k":"x","hour":9}}` + "\n")
}

func TestATruncatedInputIsNotDrained(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	for i := range 20_000 {
		fmt.Fprint(w, event("A", 1, fmt.Sprint(i), 0))
	}
	w.Close()
	newFolder(t, "in.gz", packed.String()[:packed.Len()*3/4]).cepgen("run", silence, "in.gz", "--drain").
		exits(1, "in.gz: the rest cannot be read", "No window was closed").prints("")
}

func TestLimitsNameTheirFlags(t *testing.T) {
	f := newFolder(t,
		"flood.jsonl", a(1, "x", 1)+a(2, "x", 2)+a(3, "x", 3)+b(4, "x", 4),
		"long.jsonl", a(1, "x", 1)+a(2, strings.Repeat("x", 500), 2)+b(3, "x", 3),
		"deep.jsonl", a(1, "x", 1)+`{"type":"A","other":[[[[[1]]]]]}`+"\n")
	for args, status := range map[string]int{
		"flood.jsonl --max-runs-per-key=2":       1,
		"flood.jsonl --max-runs=2":               1,
		"flood.jsonl --lateness=1s --max-held=2": 1,
		"flood.jsonl --sort --max-held=2":        2,
		"long.jsonl --max-record-size=200":       1,
		"deep.jsonl --max-depth=3":               1,
	} {
		words := strings.Fields(args)
		flag, figure, _ := strings.Cut(words[len(words)-1], "=")
		f.cepgen(append([]string{"run", pairs}, words...)...).exits(status, `limit.*\b`+figure+`\b.*`+flag+`\b`)
	}
}

func TestOutFile(t *testing.T) {
	input := a(1, "x", 1) + b(2, "x", 2)
	f := newFolder(t, "in.jsonl", input)
	f.cepgen("run", pairs, "in.jsonl", "--out", "out.jsonl").exits(0).prints("")
	f.cepgen("run", pairs, "absent.jsonl", "--out", "out.jsonl").exits(2, "absent.jsonl")
	f.cepgen("run", pairs, "in.jsonl", "--out", "./in.jsonl").exits(2, "would overwrite the input")
	if f.read("out.jsonl") != pair(1, 2, "x", 1, 2) || f.read("in.jsonl") != input {
		t.Errorf("out.jsonl holds %q, and in.jsonl %q", f.read("out.jsonl"), f.read("in.jsonl"))
	}
}

func TestInputsOfStreams(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "in.xml", "<m><v>a &lt;b&gt; &amp;\nc</v><ts>1</ts></m>", "rules.ceq", `
		create pattern $p (/m{$v}) where tag($v) = 'v';
		in $s 'ftp://user:secret@localhost/feed';
		out $o;
		create stream $o = <said(<v($s.$v)/>, '<&>')/> from $s match $p;`)
	const want = "<said><v>a &lt;b&gt; &amp;&#xA;c</v>&lt;&amp;&gt;</said>\n"
	if got := f.cepgen("run", "rules.ceq").exits(2, "ftp:// is not supported"); strings.Contains(got.stderr, "secret") {
		got.fail("the password is shown")
	}
	f.cepgen("run", "rules.ceq", "--in", "s=in.xml").exits(0).prints(want)
	f.cepgen("run", "rules.ceq", "in.xml").exits(0).prints(want)
	f.cepgen("run", "rules.ceq", "--in", "t=in.xml").exits(2, `no input \$t; the inputs are s`)
	f.cepgen("run", "rules.ceq", "--in", "in.xml").exits(2, "NAME=INPUT")
	f.cepgen("run", "rules.ceq", "-", "-").exits(2, "only once")
}
