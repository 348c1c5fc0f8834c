//go:build long

package main

import (
	"regexp"
	"strings"
	"testing"
)

var envelope = regexp.MustCompile(`(?m)^\{"query":"(\w+)","start":"[^"]*","end":"[^"]*","match":(.*)\}$`)

// matches is prints, without the envelope of each match.
func (o outcome) matches(want ...string) outcome {
	o.t.Helper()
	o.stdout = envelope.ReplaceAllString(o.stdout, "$1 $2")
	return o.prints(strings.Join(append(want, ""), "\n"))
}

func TestLongNumbersInTrees(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "rules.ceq", `
		EVENT Listed FROM /t[id IN (1234567890123456789, 7)] { ts time, n int }
		EVENT Above FROM /t[1234567890123456788 < id] { ts time, n int }
		EVENT Same FROM /t[id = other] { ts time, n int }
		EVENT Any FROM /*[n = 99] { ts time }
		QUERY L PATTERN Listed e RETURN e.n
		QUERY A PATTERN Above e RETURN e.n
		QUERY S PATTERN Same e RETURN e.n`,
		"ids.jsonl", `{"type":"t","ts":1,"n":1,"id":1234567890123456788,"other":1234567890123456700}
{"type":"t","ts":2,"n":2,"id":1234567890123456789,"other":"+01234567890123456789"}
{"type":"t","ts":3,"n":3,"id":"98765432109876543210","other":"98765432109876543211"}
{"type":"t","ts":4,"n":4,"id":"none","other":"7"}
`, "wrapped.xml", `<log><t ts="1"><id>7</id></t></log>`)
	f.cepgen("run", "rules.ceq", "ids.jsonl").exits(0).matches(`L {"n":2}`, `A {"n":2}`, `S {"n":2}`, `A {"n":3}`)
	f.cepgen("run", "rules.ceq", "wrapped.xml").exits(0, "no element was taken for a wrapper, and /t selects only at the top level").matches()
}

func TestFilesThatInviteAMisreading(t *testing.T) {
	t.Parallel()
	var many strings.Builder
	for range 30_000 {
		many.WriteString("3,c,5,6\n")
	}
	f := newFolder(t, "rules.ceq", `
		EVENT R { ts time, name string, v float, n int?, expires time? }
		EVENT Denied FROM LINE '^(?P<ts>\d+) denied (?P<name>\w+)' { ts time, name string }
		QUERY Seen PATTERN R r WHERE r.expires IS NULL RETURN r.name, r.v
		QUERY Both PATTERN Denied d ; R r BY name WITHIN 1m RETURN r.name
		QUERY Lasting PATTERN R r WHERE r.expires - r.ts > 30d AND r.expires + 1h > r.ts RETURN r.expires
		QUERY Lapsed PATTERN R r WHERE r.ts - r.expires > 30d RETURN r.expires`,
		"auth.log", "1 denied ann\n",
		"plain.csv", "type,ts,name,v\nR,2,ann,1\n",
		"titled.csv", "<Export> 2026\ntype,ts,name,v\nR,2,ann,1\n",
		"joined.csv", "type,ts,name,v,n\nR,1,a,1,2\nTYPE,TS,Name,V,N\nR,2,b,3,4\ntype,ts,name,n,v\n"+strings.ReplaceAll(many.String(), "3,", "R,3,"),
		"thousands.csv", "type,ts,name,v\nR,1,a,2.5\nR,2,b,\"1,234\"\n",
		"deep.xml", "<a><b>\n<R ts='1' v='1'><name>R & D</name></R>\n<R ts='2' v='1' name='b'/>\n</b></a>",
		"unended.xml", "<log>\n<R ts='1' v='1' name='a'>\n<R ts='2' v='1' name='b'/>\n</log>",
		"never.jsonl", `{"type":"R","ts":1772359200,"name":"a","v":1,"expires":"9999-12-31T23:59:59Z"}
{"type":"R","ts":1772359201,"name":"a","v":1,"expires":"0001-01-01"}
{"type":"R","ts":"9999-12-31","name":"a","v":1}
`)
	run := func(args ...string) outcome { return f.cepgen(append([]string{"run", "rules.ceq"}, args...)...) }
	run("auth.log", "plain.csv").exits(0).matches(`Seen {"name":"ann","v":1}`, `Both {"name":"ann"}`)
	run("titled.csv").exits(0).matches(`Seen {"name":"ann","v":1}`)
	for _, workers := range []string{"--workers=1", "--workers=3"} {
		run("joined.csv", workers).exits(1, "line 5 is a header with other columns").matches(`Seen {"name":"a","v":1}`, `Seen {"name":"b","v":3}`)
	}
	run("thousands.csv").exits(0, "marking thousands").matches(`Seen {"name":"a","v":2.5}`, `Seen {"name":"b","v":1234}`)
	run("deep.xml").exits(1, "deep.xml:2: invalid XML", " 1 bad").matches(`Seen {"name":"b","v":1}`)
	run("unended.xml").exits(1, "unended.xml:2: the <R> seems cut short").matches(`Seen {"name":"b","v":1}`)
	run("never.jsonl").exits(1, "never.jsonl:3: .*outside the years").
		matches(`Lasting {"expires":"9999-12-31T23:59:59Z"}`, `Lapsed {"expires":"0001-01-01T00:00:00Z"}`)
}

func TestInputsOfStreamStatements(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "rules.ceq", `
		create pattern $between (/a, $x, /b) where $x != 1234567890123456789;
		create pattern $alone (/a);
		in $s 'in.xml' time(ms);
		out $o, $p;
		create stream $o {<o(tag($x), ' ', $x)/>} from $s match $between within time(2);
		create stream $p = <p(end - start)/> from $s match $alone;`,
		"in.xml", `<log><a ts="1772359200000"/><c ts="1772359200500">1234567890123456788</c><b ts="1772359201000"/>
<a ts="junk"/>
<a ts="1772359100000"/></log>`,
		"other.xml", `<z ts="1">1</z>`,
		"undated.xml", `<a/>`)
	f.cepgen("run", "rules.ceq").exits(1, `in.xml:2: the time: "junk"`, "1 bad, 1 late").matches("<p>0</p>", "<o>c 1234567890123456788</o>")
	f.cepgen("run", "rules.ceq", "other.xml").exits(0, "no record fitted any declaration")
	f.cepgen("run", "rules.ceq", "undated.xml").exits(0, "time of their arrival").matches("<p>0</p>")

	f.write("layout.ceq", "create pattern $p (/a); in $s 'f' time(\"2006.002\") @day; out $o; create stream $o = <o(start)/> from $s match $p;\n")
	f.write("days.jsonl", `{"type":"a","day":"2026.032"}`)
	f.cepgen("fmt", "layout.ceq").exits(0).mentions(`time("2006.002") @day;`)
	f.cepgen("run", "layout.ceq", "days.jsonl").exits(0).matches("<o>2026-02-01T00:00:00Z</o>")
}

func TestAPredicateReadsNoParameter(t *testing.T) {
	f := newFolder(t, "rules.ceq", "EVENT A FROM /a[v > most] { ts time }\nPARAM most = 3\nPATTERN A")
	f.cepgen("check", "rules.ceq").exits(2, "rules.ceq:1:21: error: a predicate cannot read the parameter most")
}
