//go:build long && unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/cepgen/cepgen/internal/buildcache"
)

// versioned returns rules in which Pair never changes, and Each tells which version every B has met. The even
// versions make one more event of such a record, and so have another kind of decoder.
func versioned(version int) string {
	rules := fmt.Sprintf(`EVENT A { ts time(ms), k string, n int }
EVENT B { ts time(ms), k string, n int }
QUERY Pair PATTERN A a ; B b BY k WITHIN 1s RETURN a.k, a.n AS a, b.n AS b
QUERY Each PATTERN B b RETURN b.n, %d AS version
`, version)
	if version%2 == 0 {
		rules += "EVENT Twin FROM /B { ts time(ms), k string }\nQUERY Never PATTERN Twin(k = 'never') t\n"
	}
	return rules
}

var versionBuilds [2]sync.Once

// versionProgram returns version 1 or 2 of those rules as a standalone program.
func (f folder) versionProgram(version int) string {
	path := filepath.Join(os.Getenv(buildcache.EnvDir), fmt.Sprint("version", version, ".exe"))
	versionBuilds[version-1].Do(func() {
		f.write("version.ceq", versioned(version))
		f.cepgen("build", "version.ceq", "--exe", path).exits(0)
	})
	return path
}

// link makes a name lead to a target in one step, as a deployment would.
func (f folder) link(name, target string) {
	f.check(os.Symlink(target, f.path("link.new")))
	f.check(os.Rename(f.path("link.new"), f.path(name)))
}

// save replaces a file as an editor would.
func (f folder) save(name, content string) {
	f.write(name+"~", content)
	f.check(os.Rename(f.path(name+"~"), f.path(name)))
}

// launchVersioned starts version 1, under a name that change will lead elsewhere.
func (f folder) launchVersioned(args ...string) *daemon {
	f.versionProgram(2)
	f.link("program", f.versionProgram(1))
	d := f.background(f.program(f.path("program"), append(args, "--metrics=0")...))
	d.says("metrics at")
	return d
}

// change changes over to the other version.
func (d *daemon) change() {
	d.Helper()
	d.swap()
	d.reloads("new rules are in force", d.hangUp)
}

func (f folder) swap() {
	next := f.versionProgram(1)
	if current, _ := os.Readlink(f.path("program")); current == next {
		next = f.versionProgram(2)
	}
	f.link("program", next)
}

func (d *daemon) hangUp() { d.check(d.cmd.Process.Signal(syscall.SIGHUP)) }

// reloads waits for the end of the reload that an action brings, and checks what that says.
func (d *daemon) reloads(pattern string, action func()) {
	d.Helper()
	before := len(d.stderr.String())
	action()
	d.until("a reload", func() bool { return strings.Contains(d.stderr.String()[before:], "cepgen: reload") })
	if said := d.stderr.String()[before:]; !regexp.MustCompile("(?s)" + pattern).MatchString(said) {
		d.Fatalf("want %s, but the reload said\n%s", pattern, said)
	}
}

func (d *daemon) measures(pattern string) {
	d.Helper()
	d.answers(d.says(`metrics at (\S+)`), "", 200, pattern)
}

var versionColumn = regexp.MustCompile(`,"version":\d+`)

// withoutVersions also counts how often the version changes from one match to the next.
func withoutVersions(matches string) (same string, changes int) {
	return versionColumn.ReplaceAllString(matches, ""), max(len(slices.Compact(versionColumn.FindAllString(matches, -1)))-1, 0)
}

// agrees compares the matches of a run that changed with those of one that never did.
func (f folder) agrees(got, want string, leastChanges int) {
	f.Helper()
	got, changes := withoutVersions(got)
	want, _ = withoutVersions(want)
	gotLines, wantLines := append(strings.Split(got, "\n"), "the end"), append(strings.Split(want, "\n"), "the end")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			f.Fatalf("match %d of %d is\n%s\nwant, of %d,\n%s", i+1, len(gotLines)-2, gotLines[i], len(wantLines)-2, wantLines[i])
		}
	}
	if changes < leastChanges {
		f.Errorf("the matches show %d changes, want %d", changes, leastChanges)
	}
}

const watched = `EVENT A { ts time(ms), k string, n int }
EVENT B { ts time(ms), k string, n int }
SET blocked string FILE 'blocked.txt'
QUERY Pair PATTERN A a ; B(NOT k IN blocked) b BY k WITHIN 1h RETURN a.k, 1 AS version
`

// The files are laid out as Kubernetes mounts them.
func TestWatchedRulesAndSetsChange(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "..1/rules.ceq", watched, "..1/blocked.txt", "blocked\n")
	f.link("..data", "..1")
	f.link("rules.ceq", "..data/rules.ceq")
	f.link("blocked.txt", "..data/blocked.txt")
	d := f.background(f.command("run", "rules.ceq", "--watch", "--metrics=0"))
	d.says("metrics at")
	second := strings.Replace(watched, "1 AS", "2 AS", 1)

	// The pipe has been silent so far, and what comes now tells no format yet.
	d.send("type,ts")
	d.reloads("new rules are in force", func() {
		f.write("..2/rules.ceq", second)
		f.write("..2/blocked.txt", "blocked\n")
		f.link("..data", "..2")
	})
	d.send(",k,n\nA,1,early,0\nA,1,blocked,0\nA,1,late,0\nB,2,blocked,0\nB,2,early,0\n")
	d.prints(`"k":"early","version":2`)

	d.reloads("rules.ceq:4:.*nonsense.*old rules go on", func() { f.save("..2/rules.ceq", strings.Replace(watched, "1 AS", "nonsense AS", 1)) })
	d.measures(`cepgen_reload_failures_total 1\n(?s).*cepgen_reload_error\{cause="rules.ceq:4:.*\} 1\n`)
	d.reloads("Pair .*steps.*--start-empty Pair.*old rules go on", func() { f.write("rules.ceq", strings.Replace(watched, "A a", "A a ; A other", 1)) })
	d.reloads("rules are the same", func() { f.write("rules.ceq", second) })

	d.reloads("blocked.txt.*old rules go on", func() { f.check(os.Remove(f.path("..2/blocked.txt"))) })
	d.reloads("sets and tables are as their files", func() { f.save("..2/blocked.txt", "other\n") })
	d.send("B,3,blocked,0\n")
	d.prints(`"k":"blocked","version":2`)

	d.reloads("new rules are in force", func() { f.save("..2/rules.ceq", watched) })
	d.send("B,4,late,0\n")
	d.prints(`"k":"late","version":1`)
	d.counts(7)
	d.measures(`(?s)cepgen_matches_total\{query="Pair"\} 3\n.*cepgen_reloads_total 4\n.*cepgen_reload_error 0\n`)
	d.stdin.Close()
	d.end(0).exits(0, "7 events, 3 matches, 0 bad")
}

func TestASigmaFolderIsWatched(t *testing.T) {
	t.Parallel()
	rule := func(user string) string {
		return fmt.Sprintf("title: Seen %s\nlogsource: {product: app}\ndetection: {is: {user: %[1]s}, condition: is}\n", user)
	}
	f := newFolder(t, "sigma/ann.yml", rule("ann"), "sigma/never.yml", "title: [")
	d := f.background(f.command("run", "--sigma=sigma", "--logsource=product=app", "--watch"))
	d.send(`{"ts":1,"user":"ann"}` + "\n")
	d.prints("Seen ann")
	d.reloads("new rules are in force", func() { f.write("sigma/more/bob.yml", rule("bob")) })
	d.reloads(`^sigma/more/bob.yml:3: [^\n]*\ncepgen: reload failed`, func() { f.save("sigma/more/bob.yml", strings.Replace(rule("bob"), "is}", "isnt}", 1)) })
	d.send(`{"ts":2,"user":"bob"}` + "\n")
	d.stdin.Close()
	d.end(0).exits(1, "2 events, 2 matches").mentions("Seen bob")
}

// holdingGo stands in for the go command, and goes on once it has read a line from a pipe.
const holdingGo = `#!/bin/sh
[ "$1" = build ] && [ -p "$GATE" ] && read line < "$GATE"
PATH="${PATH#*:}" exec go "$@"
`

func TestAHangUpIsNeverLost(t *testing.T) {
	t.Parallel()
	rules := func(version int) string {
		return fmt.Sprintf("EVENT A { ts time(ms) }\nPATTERN A RETURN %d AS version", version)
	}
	f := newFolder(t, "rules.ceq", rules(1), "bin/go", holdingGo, "state.lock", "")
	f.check(os.Chmod(f.path("bin/go"), 0o777))
	f.check(syscall.Mkfifo(f.path("gate"), 0o600))
	cmd := f.program("nohup", self, "run", "rules.ceq", "--live", "--state=state")
	cmd.Env = append(cmd.Env, "PATH="+f.path("bin")+":"+os.Getenv("PATH"), "GATE="+f.path("gate"))
	d := f.background(cmd)
	for version := 2; version <= 3; version++ { // during the first compilation, and then during a reload
		gate, err := os.OpenFile(f.path("gate"), os.O_WRONLY, 0)
		f.check(err)
		f.save("rules.ceq", rules(version))
		if d.hangUp(); version == 3 {
			f.check(os.Remove(f.path("gate")))
		}
		d.until("a note for a restart", func() bool { return f.read("state.lock") != "" })
		gate.WriteString("\n")
		gate.Close()
		if version == 2 {
			d.send(`{"ts":1}` + "\n")
			d.prints(`"version":1`)
		}
	}
	d.says("(?s)in force.*in force")
	d.send(`{"ts":2}` + "\n")
	d.stdin.Close()
	d.end(0).exits(0, "2 events").mentions(`"version":3`)
}

func TestWhatCannotChangeGoesOn(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "broken", "#!/bin/sh\nexit 3\n")
	f.check(os.Chmod(f.path("broken"), 0o777))
	for flag, says := range map[string]string{"--sort": "under --sort", "--report=page.html": "under --report"} {
		d := f.launchVersioned(flag)
		d.swap()
		d.reloads(says, d.hangUp)
		d.send(nthInput(0))
		d.stdin.Close()
		d.end(0).exits(0, "2 events").mentions(`"version":1`)
	}

	d := f.launchVersioned("--max-record-size=1KiB")
	d.send(`<feed><A ts="1" k="x" n="0"/>`)
	d.counts(1)
	f.link("program", f.path("broken"))
	d.reloads(`did not start \(exit status 3\)`, d.hangUp)
	d.send("<Other>" + strings.Repeat("<item/>", 2<<20)) // one record, which has not ended
	f.link("program", f.versionProgram(2))
	d.reloads("middle of a document.*limit", d.hangUp)
	d.send(`</Other><B ts="2" k="x" n="0"/>`)
	d.prints(nthMatch(0))
	d.reloads("new rules are in force", d.hangUp)
	d.end(syscall.SIGTERM).exits(-1, "2 events, 2 matches")
}

func TestASuccessorEndsWithTheFirstProcess(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "in", nthInput(0))
	d := f.launchVersioned("follow:in", "--state=state", "--out=out")
	d.writes("out", nthMatch(0))
	d.change()
	f.finish(f.program(f.path("program"), "follow:in", "--state=state")).exits(2, "another process")
	d.end(syscall.SIGKILL) // which also waits until nothing has its standard error open
	f.appendTo("in", nthInput(1))
	d = f.background(f.program(f.path("program"), "follow:in", "--state=state", "--out=out"))
	d.writes("out", nthMatch(1))
	d.change()
	d.end(syscall.SIGINT).exits(0, "4 matches", `Stopped \(signal: interrupt\)`)
}
