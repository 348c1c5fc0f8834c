//go:build long

package main

import (
	"os"
	"testing"
)

const setRules = `EVENT Pay { ts time(s), user string, amount int }
SET watched string FILE 'watched.txt'
TABLE limits FILE 'limits.csv' { user string, most int }
QUERY Over PATTERN Pay(user IN watched) a ; Pay b BY user WHERE b.amount > limits[a.user].most WITHIN 1m RETURN b.user
`

func TestSets(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "r/rules.ceq", setRules, "r/watched.txt", "ann\n", "r/limits.csv", "user,most\nann,5\nbob,5\n", "other.txt", "bob\n",
		"bad.csv", "user,most\nann,x\n", "in.csv", "ts,user,amount\n1,ann,1\n1,bob,1\n2,ann,6\n2,bob,6\n")
	match := func(user string) string {
		return `{"query":"Over","start":"1970-01-01T00:00:01Z","end":"1970-01-01T00:00:02Z","match":{"user":"` + user + `"}}` + "\n"
	}
	run := func(flags ...string) outcome {
		return f.cepgen(append([]string{"run", "r/rules.ceq", "in.csv"}, flags...)...)
	}
	run().prints(match("ann"))
	run("--set", "watched=other.txt", "--workers", "2").prints(match("bob"))
	run("--set", "limits=bad.csv").exits(2, `bad.csv:2: table limits: most: "x"`)
	run("--set", "wached=other.txt").exits(2, "there is no set or table wached; the queries declare watched, limits")
	run("--why", "Over", "--report", "out.html").prints(match("ann")).exits(0, "started by Pay")
	run("--cluster", "2", "--set", "watched=other.txt").prints(match("bob"))

	f.cepgen("build", "r/rules.ceq", "--exe", "detect.exe").exits(0)
	f.write("r/watched.txt", "bob\n")
	run().prints(match("bob"))
	if err := os.RemoveAll(f.path("r")); err != nil {
		t.Fatal(err)
	}
	f.finish(f.program(f.path("detect.exe"), "in.csv")).prints(match("ann"))
	f.finish(f.program(f.path("detect.exe"), "in.csv", "--set", "watched=other.txt")).prints(match("bob"))
}
