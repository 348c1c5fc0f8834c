package suite

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/cepgen/cepgen/bench/rulesets"
	"github.com/cepgen/cepgen/internal/buildcache"
)

const (
	reloadRounds = 3
	carriedRuns  = 100_000
)

// reloadRules has Echo answer each Ping with a version. One that is new each time keeps Go's cache from supplying the matcher.
const reloadRules = `EVENT A { ts time(ms), k string, n int }
EVENT B { ts time(ms), k string, n int }
EVENT Ping { ts time(ms) }
QUERY Pair PATTERN A a ; B b BY k WHERE b.n > a.n WITHIN 1d RETURN a.k, a.n
QUERY Echo PATTERN Ping RETURN %d AS version
`

const reloadSigma = "title: Echo %d\nlogsource: {product: windows, category: process_creation}\ndetection: {is: {Image|endswith: [ping.exe, '%[1]d']}, condition: is}\n"

// watcher is cepgen run --watch, on a pipe.
type watcher struct {
	cmd   *exec.Cmd
	stdin io.WriteCloser
	lines *bufio.Reader
	file  string // of the rule that changes
	rules string // its text, with a verb for the version
	ping  string // a record that it matches
}

// reloads times changes from outside, by the matches of a record that is sent again and again.
func reloads(matchers) {
	dir, err := os.MkdirTemp("", "cepgen-reload")
	check(err)
	defer os.RemoveAll(dir)
	if os.Getenv(buildcache.EnvDir) == "" {
		check(os.Setenv(buildcache.EnvDir, filepath.Join(dir, "cache")))
		defer os.Unsetenv(buildcache.EnvDir)
	}
	_, err = call("go", "build", "-o", filepath.Join(dir, "cepgen.exe"), "github.com/cepgen/cepgen/cmd/cepgen")
	check(err)

	t := NewTable("Changing one rule under --watch", "rules", "s from saving to a new match", "longest ms without a match")
	const ping = `{"type":"Ping","ts":1}`
	for _, flags := range [][]string{{"--live"}, {"--live", "--state=state"}} {
		w := startWatcher(dir, "rules.ceq", reloadRules, ping, append(flags, "rules.ceq")...)
		var starts bytes.Buffer
		for key := range carriedRuns {
			fmt.Fprintf(&starts, `{"type":"A","ts":1,"k":"user-%d","n":1}`+"\n", key)
		}
		w.send(starts.String())
		w.time(t, fmt.Sprintf("small, with %d open runs, %s", carriedRuns, strings.Join(flags, " ")))
		w.expectPairs()
		w.stop()
	}
	if rulesets.HaveS1() {
		corpus, err := rulesets.UnpackCorpus(dir)
		check(err)
		const started = `{"Channel":"Microsoft-Windows-Sysmon/Operational","EventID":1,"UtcTime":"2026-03-01 09:00:00","Image":"ping.exe"}`
		w := startWatcher(dir, filepath.Join(filepath.Base(corpus.Rules), "echo.yml"), reloadSigma, started, "--live", "--sigma", corpus.Rules)
		w.time(t, "all of SigmaHQ's")
		w.stop()
	}
	t.Print()
	pipeAfterChange(dir, ping)
}

func startWatcher(dir, file, rules, ping string, args ...string) *watcher {
	w := &watcher{file: filepath.Join(dir, file), rules: rules, ping: ping + "\n"}
	w.save()
	w.cmd = exec.Command(filepath.Join(dir, "cepgen.exe"), append([]string{"run", "--watch"}, args...)...)
	w.cmd.Dir = dir
	var err error
	w.stdin, err = w.cmd.StdinPipe()
	check(err)
	stdout, err := w.cmd.StdoutPipe()
	check(err)
	w.lines = bufio.NewReader(stdout)
	check(w.cmd.Start())
	return w
}

func (w *watcher) save() (version string) {
	number := time.Now().UnixNano()
	check(os.WriteFile(w.file, fmt.Appendf(nil, w.rules, number), 0o666))
	return fmt.Sprint(number)
}

func (w *watcher) send(text string) {
	_, err := io.WriteString(w.stdin, text)
	check(err)
}

func (w *watcher) line() string {
	line, err := w.lines.ReadString('\n')
	check(err)
	return line
}

// echo sends the record, and waits for its match.
func (w *watcher) echo() (match string) {
	for w.send(w.ping); !strings.Contains(match, "Echo"); {
		match = w.line()
	}
	return match
}

// change returns the seconds until a new version has matched, and the longest wait for a match meanwhile.
func (w *watcher) change() (seconds, pause float64) {
	w.echo()
	began, version := time.Now(), w.save()
	for match := ""; !strings.Contains(match, version); time.Sleep(2 * time.Millisecond) {
		sent := time.Now()
		match = w.echo()
		if pause = max(pause, time.Since(sent).Seconds()); time.Since(began) > 10*time.Minute {
			log.Fatal("the rules have not changed")
		}
	}
	return time.Since(began).Seconds(), pause
}

func (w *watcher) time(t Table, name string) {
	var times, pauses []float64
	for range min(config.rounds, reloadRounds) {
		seconds, pause := w.change()
		times, pauses = append(times, seconds), append(pauses, 1000*pause)
	}
	t.Row(name, percentile(times, 50), percentile(pauses, 100))
}

// expectPairs completes every open run, to show that none was lost.
func (w *watcher) expectPairs() {
	var sending sync.WaitGroup
	defer sending.Wait()
	sending.Go(func() {
		for key := range carriedRuns {
			w.send(fmt.Sprintf(`{"type":"B","ts":1,"k":"user-%d","n":2}`+"\n", key))
		}
		w.send(w.ping)
	})
	for range carriedRuns {
		if line := w.line(); !strings.Contains(line, "Pair") {
			log.Fatal("runs were lost in a change")
		}
	}
}

func (w *watcher) stop() {
	w.stdin.Close()
	_, _ = io.Copy(io.Discard, w.lines)
	_ = w.cmd.Wait() // some of SigmaHQ's rules are refused, which makes the status 1
}

// pipeAfterChange shows what it costs that a pipe then passes through the first process.
func pipeAfterChange(dir, ping string) {
	events := strings.Repeat(`{"type":"B","ts":1,"k":"user-1234","n":2}`+"\n", config.events)
	w := startWatcher(dir, "rules.ceq", reloadRules, ping, "rules.ceq")
	defer w.stop()
	rate := func() float64 {
		var rates []float64
		for range config.rounds {
			w.echo()
			began := time.Now()
			w.send(events)
			w.echo()
			rates = append(rates, float64(config.events)/time.Since(began).Seconds()/1e6)
		}
		return percentile(rates, 50)
	}
	before := rate()
	w.change()
	after := rate()
	t := NewTable("A pipe of JSON lines, before a change and after", "million events/s before", "after", "ratio")
	t.Row(before, after, after/before)
	t.Print()
}
