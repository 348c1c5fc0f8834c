//go:build long

package main

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

const rowRules = `EVENT Row { ts time, n int, note string? } QUERY Q PATTERN Row(n > 0) r RETURN r.n, r.note`

func TestLogsThatDescribeThemselves(t *testing.T) {
	t.Parallel()
	const zeek = "#separator \\x09\n#empty_field\t(empty)\n#unset_field\tnil\n#path\tconn\n#fields\tts\tn\tnote\n#types\ttime\tcount\tstring\n"
	f := newFolder(t, "rules.ceq", rowRules,
		"zeek.log", zeek+"1\t1\tnil\n2\t2\t(empty)\n3\t3\t\"a\\x09\\\\b\n#close\t2026-03-01-10-00-00\n"+zeek+"4\t4\t-\"\n5\t5\t\\xff\n#close\tnow",
		"iis.log", "#Software: IIS\r\n#Remark: \"one\r\n#Fields: ts n note\r\n1 1 -\r\n2 2 \"a b\"\r\n#Date: 2026-03-01\r\n#Fields: note x ts n\r\nc - 3 3\r\n",
		"cloudfront.log", "#Version: 1.0\n#Fields: ts n note\n1\t1\ta b\n",
		"exchange.log", "#Version: 15\n#Fields: ts,n,note\n1,1,\"a,b\"\n2,2,\"open\n3,3,shut\"\n")
	f.cepgen("run", "rules.ceq", "zeek.log").exits(0).matches(`Q {"n":1,"note":null}`, `Q {"n":2,"note":""}`,
		`Q {"n":3,"note":"\"a\t\\b"}`, `Q {"n":4,"note":"-\""}`, `Q {"n":5,"note":"\\xff"}`)
	f.cepgen("run", "rules.ceq", "iis.log").exits(0).matches(`Q {"n":1,"note":null}`, `Q {"n":2,"note":"a b"}`, `Q {"n":3,"note":"c"}`)
	f.cepgen("run", "rules.ceq", "cloudfront.log").exits(0).matches(`Q {"n":1,"note":"a b"}`)
	f.cepgen("run", "rules.ceq", "exchange.log").exits(1, "exchange.log:4: .*--quote=false").matches(`Q {"n":1,"note":"a,b"}`, `Q {"n":3,"note":"shut\""}`)

	// A header that has changed holds in later blocks, whichever worker has them, and after a restart.
	long := "#Fields: ts n note\n" + strings.Repeat("1 0 -\n", 30_000) + "#Fields: n ts\n" + strings.Repeat("0 2\n", 100_000) + "7 3\n"
	f.write("long.log", long)
	f.cepgen("run", "rules.ceq", "long.log", "--workers", "3", "--state", "state").exits(0).matches(`Q {"n":7,"note":null}`)
	f.write("long.log", long+"8 4\n")
	f.cepgen("run", "rules.ceq", "long.log", "--state", "state").exits(0).matches(`Q {"n":8,"note":null}`)
}

func TestRowsThatDoNotFitTheirHeader(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "rules.ceq", rowRules,
		"stray.tsv", "ts\tnote\tn\n1\t\"red\t1\n2\tsocks\t2\n3\t55\"\t3\n",
		"prose.csv", "ts,n,note\n1,1,\"a, b\nc\nd\"\n",
		"unnamed.csv", "ts,n,note\n5,1,a,text\nts,n,note\n6,2,b,\n",
		"commas.csv", "ts,note,n\n5,a,1,5\n6,b,2,25\n",
		"numbered.csv", "ts,n,note\n\"1\",5,1,a\n\"2\",6,2,b\n")
	f.cepgen("run", "rules.ceq", "stray.tsv").exits(0, "stray.tsv:2: a quote joins lines 2 to 4 .*--quote=false")
	if got := f.cepgen("run", "rules.ceq", "prose.csv").exits(0); strings.Contains(got.stderr, "quote") {
		got.fail("an ordinary cell was doubted")
	}
	f.cepgen("run", "rules.ceq", "unnamed.csv").exits(0, `reads it as \*\[4\]`).matches(`Q {"n":1,"note":"a"}`, `Q {"n":2,"note":"b"}`)
	f.cepgen("run", "rules.ceq", "commas.csv").exits(1, "the row has 4 cells").matches()
	f.cepgen("run", "rules.ceq", "numbered.csv").exits(1, "the row has 4 cells").matches()
}

func TestClocksGoBackOverBlocksAndRestarts(t *testing.T) {
	t.Parallel()
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	var rows []string
	for second := range 4 * 3600 {
		at := time.Date(2026, 10, 24, 23, 0, second, 0, time.UTC)
		rows = append(rows, fmt.Sprintf("%s,%d,%s\n", at.In(berlin).Format(time.DateTime), at.Unix(), strings.Repeat("x", 50)))
	}
	f := newFolder(t, "rules.ceq", `EVENT Row { ts time, utc time } PATTERN Row(ts != utc) r`)
	for _, end := range []int{2*3600 + 600, 2*3600 + 900, len(rows)} {
		f.write("night.csv", "ts,utc,pad\n"+strings.Join(rows[:end], ""))
		f.cepgen("run", "rules.ceq", "night.csv", "--timezone", "Europe/Berlin", "--workers", "3", "--state", "state").exits(0).matches()
	}
	f.cepgen("run", "rules.ceq", "night.csv", "--timezone", "Europe/Berlin", "--workers", "1").exits(0).matches()
	f.write("computed.ceq", `EVENT Row { at time := to_time(local), local string = ts, utc int } PATTERN Row(at != to_time(utc)) r`)
	f.cepgen("run", "computed.ceq", "night.csv", "--timezone", "Europe/Berlin", "--workers", "3").exits(0).matches()
}

func TestXMLRecordsCutShort(t *testing.T) {
	t.Parallel()
	record := func(n int) string { return fmt.Sprintf("  <Row ts=\"1\"><n>%d</n><note>x</note></Row>\n", n) }
	const cut = "  <Row ts=\"1\"><n>9</n><other>a\n"
	many := strings.Repeat(record(0), 5000)
	for name, rules := range map[string]string{"flat": rowRules, "tree": strings.Replace(rowRules, "Row {", "Row FROM /Row {", 1)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFolder(t, "rules.ceq", rules)
			body := record(1) + cut + record(2) + many + cut + record(3) + many + "  <Ro\n" + record(4)
			for _, text := range []string{"\n" + body, "<log>\n" + body, "<log>\n" + body + "</log>\n"} {
				f.write("in.xml", text)
				for _, limit := range []string{"50000", "16000000"} {
					f.cepgen("run", "rules.ceq", "in.xml", "--max-record-size", limit).exits(1, "in.xml:3: the <Row> seems cut short, .* line 4;", "in.xml:5005: ", "3 bad").
						matches(`Q {"n":1,"note":"x"}`, `Q {"n":2,"note":"x"}`, `Q {"n":3,"note":"x"}`, `Q {"n":4,"note":"x"}`)
				}
			}
		})
	}
	// What a broken document has given already is not given again.
	f := newFolder(t, "rules.ceq", strings.Replace(rowRules, "Row {", "Row FROM /batch//Row {", 1),
		"in.xml", "<batch>\n"+record(1)+"<batch>\n"+record(2)+"</batch>\n")
	f.cepgen("run", "rules.ceq", "in.xml").exits(1).matches(`Q {"n":1,"note":"x"}`, `Q {"n":2,"note":"x"}`)
}
