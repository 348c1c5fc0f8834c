//go:build long && linux

package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// capped runs a program with 384 MiB for its data and 20 seconds of processor time.
func (f folder) capped(program string, args ...string) *exec.Cmd {
	return f.cappedAt(384, 20, program, args...)
}

func (f folder) cappedAt(mebibytes, seconds int, program string, args ...string) *exec.Cmd {
	if _, err := exec.LookPath("prlimit"); err != nil {
		f.Skip("prlimit is not installed")
	}
	return f.program("prlimit", append([]string{fmt.Sprint("--data=", mebibytes<<20), fmt.Sprint("--cpu=", seconds), program}, args...)...)
}

func limitMessage(figure, flag string) string { return `limit.*\b(` + figure + `)\b.*` + flag + `\b` }

func TestLimitsOnQueriesUnderACap(t *testing.T) {
	const declared = "EVENT A { ts time, n int }\n"
	numbered := func(format string, count int) string {
		var all strings.Builder
		for i := range count {
			fmt.Fprintf(&all, format, i)
		}
		return all.String()
	}
	nested := func(open, inner, close string) string {
		return strings.Repeat(open, 1e6) + inner + strings.Repeat(close, 1e6)
	}
	for name, c := range map[string]struct{ text, figure, flag string }{
		"size":        {strings.Repeat("-- a comment\n", 2e6), "16 MiB|16777216", "--max-query-size"},
		"pattern":     {declared + "PATTERN " + nested("(", "A", ")"), "100", "--max-query-depth"},
		"expression":  {declared + "PATTERN A a WHERE " + nested("(", "a.n > 1", ")"), "100", "--max-query-depth"},
		"negations":   {declared + "PATTERN A a WHERE " + nested("NOT ", "a.n > 1", ""), "100", "--max-query-depth"},
		"tree":        {"create pattern $p (" + nested("/a{", "$v", "}") + ");", "100", "--max-query-depth"},
		"queries":     {declared + numbered("QUERY Q%d PATTERN A a WITHIN 1s\n", 10_001), "10,?000", "--max-queries"},
		"all queries": {declared + numbered("QUERY Q%d PATTERN A\n", 600_000), "10,?000", "--max-queries"},
		"repeat":      {declared + "PATTERN A a{100001} WITHIN 1s", "100,?000", "--max-repeat"},
		"huge repeat": {declared + "PATTERN A a{1,99999999999999999999999} WITHIN 1s", "100,?000", "--max-repeat"},
		"and":         {declared + "PATTERN A a" + numbered(" AND A a%d", 10) + " WITHIN 1s", "10", "--max-and"},
		"many ands":   {declared + "PATTERN A a" + numbered(" AND A a%d", 5000) + " WITHIN 1s", "10", "--max-and"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t, "rules.ceq", c.text)
			got := f.finish(f.capped(self, "run", "rules.ceq"))
			got.stderr = got.stderr[:min(len(got.stderr), 2000)]
			got.exits(2, limitMessage(c.figure, c.flag))
		})
	}
}

// cycle is an endless reader of one piece of text.
type cycle struct {
	text string
	at   int
}

func (c *cycle) Read(p []byte) (int, error) {
	n := copy(p, c.text[c.at:])
	c.at = (c.at + n) % len(c.text)
	return n, nil
}

// hostile is a record past a limit, between the two events of a match.
type hostile struct {
	before, fill, after string
	size                int64
	message             string
}

func (h hostile) reader() io.Reader {
	return io.MultiReader(strings.NewReader(h.before), io.LimitReader(&cycle{text: strings.Repeat(h.fill, 1<<16)}, h.size), strings.NewReader(h.after))
}

func TestLimitsOnRecordsUnderACap(t *testing.T) {
	const beyondCap = 400 << 20
	tooLarge, tooDeep := limitMessage("16777216", "--max-record-size"), limitMessage("256", "--max-depth")
	first, last := a(1, "x", 0), "\n"+b(2, "x", 0)
	firstXML, lastXML := `<feed><A ts="1" k="x" n="0"/>`+"\n", "\n"+`<B ts="2" k="x" n="0"/></feed>`
	large := hostile{first + `{"type":"A","k":"`, "x", `"}` + last, beyondCap, tooLarge}
	deep := hostile{first + `{"type":"A","other":`, "[", last, 1 << 20, tooDeep}
	for name, h := range map[string]hostile{
		"jsonl":    large,
		"json":     {"[" + first + `,{"type":"A","k":"`, "x", "\"},\n" + last + "]", beyondCap, tooLarge},
		"csv":      {"type,ts,k,n\nA,1,x,0\nA,1,", "x", ",0\nB,2,x,0\n", beyondCap, tooLarge},
		"xml":      {firstXML + "<A><k>", "x", "</k></A>" + lastXML, beyondCap, tooLarge},
		"deep":     deep,
		"deep xml": {firstXML + "<A>" + strings.Repeat("<d>", 1e5), " ", strings.Repeat("</d>", 1e5) + "</A>" + lastXML, 1, tooDeep},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			cmd := f.capped(f.liveProgram(), "--rejects=rejects")
			cmd.Stdin = h.reader()
			if got := f.finish(cmd).exits(1, h.message); name != "json" {
				got.prints(nthMatch(0))
			}
		})
	}
	for name, h := range map[string]hostile{"large": large, "deep": deep} {
		t.Run("POST "+name, func(t *testing.T) {
			f := newFolder(t)
			d := f.background(f.capped(f.liveProgram(), "--listen=0"))
			response, err := http.Post(d.says(`listening on (\S+)`), "", h.reader())
			f.check(err)
			response.Body.Close()
			d.end(syscall.SIGTERM).exits(1, h.message).prints(nthMatch(0))
		})
		for _, mediaType := range []string{"application/x-ndjson", "text/event-stream"} {
			if mediaType == "text/event-stream" {
				h.before, h.after = "data:"+strings.ReplaceAll(h.before, "\n", "\n\ndata:"), strings.ReplaceAll(h.after, "\n", "\n\ndata:")
			}
			t.Run(mediaType+" "+name, func(t *testing.T) {
				server := serveHTTP(t, nil, func(w http.ResponseWriter, r *http.Request) {
					w.Header().Set("Content-Type", mediaType)
					io.Copy(w, h.reader())
					flushed(w, "")
					<-r.Context().Done()
				})
				f := newFolder(t)
				d := f.background(f.capped(f.liveProgram(), server.URL))
				d.prints(nthMatch(0))
				d.end(syscall.SIGTERM).exits(1, h.message)
			})
		}
	}
}

func TestLimitsOnMessagesAndFollowedFiles(t *testing.T) {
	t.Parallel()
	records := []string{a(1, "x", 0), a(1, strings.Repeat("x", 2000), 0), `{"type":"A","other":` + strings.Repeat("[", 300) + "\n", b(2, "x", 0)}
	try := func(f folder, ready string, publish func(string), args ...string) {
		d := f.background(f.capped(f.liveProgram(), append(args, "--max-record-size=1000", "--out=out")...))
		d.says(ready)
		for _, record := range records {
			publish(record)
		}
		d.writes("out", nthMatch(0))
		d.end(syscall.SIGTERM).exits(1, limitMessage("1000", "--max-record-size"), limitMessage("256", "--max-depth"))
	}
	f := newFolder(t)
	try(f, "no such file", func(record string) { f.appendTo("log", record) }, "follow:log")
	s := newNATSServer(newFolder(t))
	try(s.folder, "connected", func(record string) { s.check(s.conn.Publish("in", []byte(record))) }, s.address("in"), "--tls-ca=cert.pem")
	m := newMosquitto(newFolder(t), "")
	try(m.folder, "connected", func(record string) { m.await(m.publisher.Publish("events", 1, false, record)) }, m.args(hunter2)...)
}

// Each flood passes a default limit, and the match of another key must survive it.
func TestLimitsOnStateUnderACap(t *testing.T) {
	const first, second = "A,1,x,0\n", "B,2,x,0\n"
	flood := func(line string, count int64) io.Reader {
		return io.LimitReader(&cycle{text: strings.Repeat(line, 1000)}, count*int64(len(line)))
	}
	var newKeys []byte
	for key := range int64(4_100_000) {
		newKeys = append(strconv.AppendInt(append(newKeys, "A,1,k"...), key, 36), ",0\n"...)
	}
	for name, c := range map[string]struct {
		before       string
		flood        io.Reader
		after        string
		figure, flag string
		mebibytes    int
		args         []string
	}{
		"runs of one key": {first, flood("A,1,y,0\n", 1e6), second, "100000", "--max-runs-per-key", 384, nil},
		// No key has more runs than another, so the oldest go.
		"runs":    {"", bytes.NewReader(newKeys), first + second, "4000000", "--max-runs", 1536, nil},
		"closure": {first + "Open,1,y,0\n", flood("Step,1,y,0\n", 16_100_000), second, "16000000", "--max-held", 1536, nil},
		// It is the events that come last that are refused.
		"lateness": {first + second, flood("B,1,y,0\n", 16_100_000), "", "16000000", "--max-held", 3072, []string{"--lateness=1s"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			cmd := f.cappedAt(c.mebibytes, 60, f.liveProgram(), c.args...)
			cmd.Stdin = io.MultiReader(strings.NewReader("type,ts,k,n\n"+c.before), c.flood, strings.NewReader(c.after))
			f.finish(cmd).exits(1, limitMessage(c.figure, c.flag)).prints(nthMatch(0))
		})
	}
}

// The cap is the one under which so many runs are matched.
func TestTheMostRunsAreCheckpointedAndResumedUnderACap(t *testing.T) {
	input := []byte("type,ts,k,n\nA,1,x,0\n")
	for key := range int64(3_900_000) {
		input = append(strconv.AppendInt(append(input, "A,1,k"...), key, 36), ",0\n"...)
	}
	f := newFolder(t, "in.csv", string(input))
	run := func() outcome { return f.finish(f.cappedAt(1536, 60, f.liveProgram(), "in.csv", "--state=state")) }
	run().exits(0)
	f.write("in.csv", string(input)+"B,2,x,0\n")
	run().exits(0, "Resuming").prints(nthMatch(0))
}
