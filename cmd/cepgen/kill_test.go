//go:build long && unix

package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

var kills = flag.Int("kills", 4, "how many times each case of TestRandomKills is killed")

// killCase gives the flags and inputs of a run.
type killCase func(f folder, records int) []string

func spelled(disorder int, flags string, names ...string) killCase {
	return func(f folder, records int) []string {
		for i, name := range names {
			s := spellings[name]
			all := s.records(uint64(i), records/len(names), disorder)
			for j := 10; j < len(all); j += 10 { // absences, which the clock completes
				all[j] = strings.NewReplacer(`"A"`, `"Ask"`, "\nA,", "\nAsk,", "<A ", "<Ask ", "</A>", "</Ask>").Replace(all[j])
			}
			f.write(name, s.whole(all))
		}
		return append(strings.Fields(flags), names...)
	}
}

// overYears writes times that have no year, and cross several New Years.
func overYears(f folder, records int) []string {
	var lines strings.Builder
	for i := range records {
		at := time.Date(2021, 6, 1, 0, 0, 0, 0, time.UTC).Add(900 * 24 * time.Hour / time.Duration(records) * time.Duration(i))
		fmt.Fprintf(&lines, "Line,%s,%d\n", at.Format(time.Stamp), i/2)
	}
	f.write("in", "type,ts,k\n"+lines.String())
	return []string{"in", "--year=2021", "--workers=2"}
}

var killCases = map[string]killCase{
	"jsonl":    spelled(0, "--drain", "jsonl"),
	"gzip":     spelled(0, "--workers=4", "gzip"),
	"utf16":    spelled(0, "", "utf16"),
	"xml":      spelled(0, "--drain", "xml"),
	"merged":   spelled(0, "--drain", "csv", "marked", "array", "cp1252"),
	"lateness": spelled(100, "--lateness=95ms --workers=3", "csv", "xml"),
	"sort":     spelled(5000, "--sort --drain", "jsonl", "csv"),
	"year":     overYears,
}

// Each run is stopped at a random moment: before it has resumed, while it matches, or in a checkpoint.
func TestRandomKills(t *testing.T) {
	figures := regexp.MustCompile(`\d+ events, .*`)
	for name, c := range killCases {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			args := c(f, 80_000)
			program, start := f.liveProgram(), time.Now()
			want := f.finish(f.program(program, append(args, "--rejects=wanted")...))
			whole := time.Since(start)
			args = append(args, "--state=state", "--out=out", "--rejects=rejects", "--checkpoint-every=1ms")
			random := rand.New(rand.NewPCG(1, 2))
			killed, midway := 0, 0
			for killed < *kills {
				d := f.launch(args...)
				time.Sleep(time.Duration(random.Int64N(int64(whole))))
				signal := []syscall.Signal{syscall.SIGKILL, syscall.SIGKILL, syscall.SIGKILL, syscall.SIGTERM}[random.IntN(4)]
				got := d.end(signal)
				if got.status == 2 {
					t.Fatal(got.stderr)
				}
				if out, _ := os.ReadFile(f.path("out")); got.status == -1 && signal == syscall.SIGKILL {
					if killed++; len(out) > 0 && len(out) < len(want.stdout) {
						midway++
					}
				}
				if killed >= *kills {
					got = f.finish(f.program(program, args...))
				} else if got.status == -1 || strings.Contains(got.stderr, "Stopped") || got.stderr == "" || !figures.MatchString(got.stderr) {
					continue
				}
				// A run that was killed after its last checkpoint leaves nothing to count.
				if summary := figures.FindString(got.stderr); summary != figures.FindString(want.stderr) && !strings.HasPrefix(summary, "0 events") {
					t.Errorf("the summary is\n%s\nwant\n%s", summary, figures.FindString(want.stderr))
				}
				f.holds("out", want.stdout)
				if f.rejectedLines("rejects") != f.rejectedLines("wanted") {
					t.Error("the rejected records differ")
				}
				f.check(os.Remove(f.path("state")))
				f.check(os.Remove(f.path("out")))
			}
			t.Logf("%d kills, %d with the output part written; %d matches", killed, midway, strings.Count(want.stdout, "\n"))
		})
	}
}

// rejectedLines leaves out the text of the records, since what surrounds one in XML depends on the reads.
func (f folder) rejectedLines(name string) string {
	return regexp.MustCompile(`,"record":.*`).ReplaceAllString(f.read(name), "")
}

func TestASignalCheckpointsAndTheStateIsNotShared(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	args := []string{"--live", "--state=state", "--out=out", "--checkpoint-every=1h", "--lateness=1h", "--metrics=0"}
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		d := f.launch(args...)
		d.send(a(int(signal), "x", int(signal)))
		d.counts(1)
		f.finish(f.program(f.liveProgram(), args...)).exits(2, "another process is using it")
		d.end(signal).exits(0, "resumes from the checkpoint")
	}
	d := f.launch(args...)
	d.send(b(20, "x", 0) + a(1, "x", 1))
	d.stdin.Close()
	d.end(0).exits(0)
	f.holds("out", pair(1, 20, "x", 1, 0)+pair(2, 20, "x", 2, 0)+pair(15, 20, "x", 15, 0))
}

func TestChangedRules(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "in", a(1, "x", 1)+event("Ask", 2, "y", 0)+event("New", 3, "z", 0))
	f.finish(f.program(f.liveProgram(), "in", "--state=state", "--out=out")).exits(0)
	rules, err := os.ReadFile(liveRules)
	f.check(err)
	f.write("new.ceq", "EVENT New { ts time(ms) }\nQUERY Added PATTERN New n WITHIN 1s\n"+strings.Replace(string(rules), "300ms", "400ms", 1))
	f.appendTo("in", b(4, "x", 4))
	args := []string{"run", "new.ceq", "in", "--state=state", "--out=out", "--drain"}
	f.cepgen(args...).exits(2, "changed since the checkpoint: Unanswered;.*--start-empty Unanswered")
	f.cepgen(append(args, "--start-empty=Pair")...).exits(2, "Unanswered")
	f.cepgen(append(args, "--start-empty=Unanswered")...).exits(0, "Unanswered has changed")
	f.holds("out", pair(1, 4, "x", 1, 4))

	f = newFolder(t, "in", event("Ask", 2, "y", 0), "new.ceq", f.read("new.ceq"))
	f.finish(f.program(f.liveProgram(), "in", "--state=state", "--out=out")).exits(0)
	f.cepgen(append(args, "--carry-over")...).exits(0)
	if out := f.read("out"); !strings.Contains(out, `"Unanswered"`) || !strings.Contains(out, "00.402Z") {
		t.Errorf("the open absence did not get the new window: %s", out)
	}
}

// A limit on the size of files fails a write as a full disk does, first of the output and then of the state.
func TestAFullDiskLeavesTheLastCheckpointGood(t *testing.T) {
	if _, err := exec.LookPath("prlimit"); err != nil {
		t.Skip("prlimit is not installed")
	}
	var matching, waiting strings.Builder
	for i := range 20_000 {
		matching.WriteString(nthInput(i))
		waiting.WriteString(a(1, fmt.Sprint("a long key, number ", i), i))
	}
	for message, input := range map[string]string{
		"cannot write to out: file too large":                               matching.String(),
		"cannot write a checkpoint to the state file state: file too large": waiting.String() + b(2, "a long key, number 0", 0),
	} {
		f := newFolder(t, "in", input)
		args := []string{f.liveProgram(), "in", "--state=state", "--out=out", "--checkpoint-every=0s"}
		want := f.finish(f.program(args[0], "in")).exits(0).stdout
		f.finish(f.program("prlimit", slices.Concat([]string{"--fsize=300000"}, args)...)).exits(2, message, "The last checkpoint is good")
		f.finish(f.program(args[0], args[1:]...)).exits(0, "Resuming")
		f.holds("out", want)
	}
}

func TestAPanicInAFunctionEndsTheRunPlainly(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "go.mod", "module risky\n\ngo 1.26.0\n", "main.go", "package main\n\nfunc share(n int) int { return 100 / n }\n\nfunc main() {}\n",
		"rules.ceq", "EVENT A { ts time(ms), k string, n int }\nEVENT B { ts time(ms), k string, n int }\n"+
			"QUERY Pair PATTERN A a ; B b WHERE share(b.n) > 0 BY k WITHIN 1s RETURN a.k, a.n AS a, b.n AS b",
		"in", nthInput(1)+a(3000, "x", 0)+b(3001, "x", 0)+nthInput(2))
	args := []string{"run", "rules.ceq", "in", "--state=state", "--out=out"}
	f.cepgen("run", "rules.ceq", "in", "--workers=4").exits(2, `main\.go:\d+|share\(`, "a panic ended the matching.*divide by zero")
	f.cepgen(args...).exits(2, `a panic ended the matching at in:4: .*divide by zero.*last checkpoint is good`)
	f.holds("out", nthMatch(1))
	f.write("main.go", strings.Replace(f.read("main.go"), "100 / n", "100 / (n + 1)", 1))
	f.cepgen(args...).exits(0, "Resuming")
	f.holds("out", nthMatch(1)+pair(3000, 3001, "x", 0, 0)+nthMatch(2))
}
