//go:build long && unix

package main

import (
	"strings"
	"syscall"
	"testing"
	"time"
)

const unanswered = `"query":"Unanswered"`

func millisAgo(d time.Duration) int { return int(time.Now().Add(-d).UnixMilli()) }

func TestAnAbsenceFiresWithNoNextEvent(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		at    int
		flags []string
	}{
		"now":      {millisAgo(0), nil},
		"backlog":  {1001, nil},
		"lateness": {1001, []string{"--lateness=200ms"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newFolder(t).launch(append(c.flags, "--live", "--idle=50ms")...)
			d.send(event("Ask", c.at, "x", 0))
			d.prints(unanswered)
			// Time went no further than it had to.
			time.Sleep(300 * time.Millisecond)
			d.send(a(c.at+302, "x", 1) + b(c.at+303, "x", 2))
			d.prints(`"query":"Pair"`)
			d.end(syscall.SIGTERM).exits(0, "3 events, 2 matches, 0 bad, 0 late")
		})
	}
}

func TestAnAbsenceFiresAfterARestart(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	d := f.launch("--listen=0", "--state=state", "--idle=1h")
	f.answers(d.says(`listening on (\S+)`), event("Ask", 1, "x", 0), 200, `"events":1`)
	d.end(syscall.SIGKILL).prints("")
	f.launch("--listen=0", "--state=state").prints(unanswered)
}

func TestAnIdleSourceHoldsNoOtherBack(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "idle", "", "early", a(1, "x", 1)+a(5, "y", 5), "late", b(2, "x", 2)+b(6, "y", 6))
	d := f.launch("--follow", "idle", "late", "early", "missing")
	d.prints(pair(1, 2, "x", 1, 2) + pair(5, 6, "y", 5, 6))
	f.appendTo("missing", event("Ask", 7, "z", 0))
	d.prints(unanswered)
	d.end(syscall.SIGINT).exits(0, "missing: there is no such file", "5 events, 3 matches, 0 bad, 0 late")
}

func TestFarJumps(t *testing.T) {
	t.Parallel()
	const day, year = 24 * 3600_000, 365 * 24 * 3600_000
	now := millisAgo(0)
	for name, c := range map[string]struct {
		times  []int
		future string // the lines that are rejected
	}{
		"ahead of the clock":    {[]int{now, now + day, now + day + 1, now + 1}, "23"},
		"first, ahead of it":    {[]int{now + day, now}, "1"},
		"in a backlog":          {[]int{1, year, 2, 3}, "2"},
		"twice in a backlog":    {[]int{1, year, year, 2, 3, 4}, "23"},
		"first in a backlog":    {[]int{year, 1, 2}, "1"},
		"a real gap":            {[]int{1, 2, year, year + 1, 2 * year, 2*year + 1}, ""},
		"from a backlog to now": {[]int{1, 2, now}, ""},
		"a lone short gap":      {[]int{1, day / 2}, ""},
		"a lone long gap":       {[]int{1, year}, "2"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFolder(t)
			d := f.launch("--listen=0", "--rejects=rejects")
			var body string
			for _, at := range c.times {
				body += a(at, "x", 0)
			}
			f.answers(d.says(`listening on (\S+)`), body, 200, `"late":0`)
			var future string
			for entry := range strings.SplitSeq(f.rejected("rejects"), "|") {
				if line, _, found := strings.Cut(entry, ` future {"type":"A"`); found {
					future += line
					d.says(`:` + line + `: in the future.*limit of 1h.*--max-jump`)
				}
			}
			if future != c.future {
				t.Errorf("the lines %q were rejected, want %q", future, c.future)
			}
		})
	}
}

func TestALocalTimeTakenForUTCGetsAHint(t *testing.T) {
	t.Parallel()
	d := newFolder(t).launch("--live")
	d.send(a(millisAgo(-9*time.Hour), "x", 0))
	d.says("stdin:1: in the future.*--timezone")
}

// The answer is in the file by the time that the process goes on, so the question was not unanswered.
func TestTimeDoesNotRunAheadAfterAStandstill(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "log", event("Ask", 1, "x", 0))
	d := f.launch("follow:log", "--idle=2s", "--metrics=0")
	d.counts(1)
	d.cmd.Process.Signal(syscall.SIGSTOP)
	f.appendTo("log", b(2, "x", 0))
	time.Sleep(2500 * time.Millisecond)
	d.cmd.Process.Signal(syscall.SIGCONT)
	d.counts(2)
	d.end(syscall.SIGTERM).exits(0).prints("")
}

func TestABusyFileOfOtherRecordsDoesNotStopTime(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "log", event("Ask", 1, "x", 0))
	d := f.launch("follow:log", "--idle=50ms")
	noise := strings.Repeat(event("Other", 1, "x", 0), 1000)
	d.until(unanswered, func() bool {
		f.appendTo("log", noise)
		time.Sleep(40 * time.Millisecond)
		return strings.Contains(d.stdout.String(), unanswered)
	})
}

// With --idle=1h, the events would wait for the other input until long after the signal.
func TestASignalLosesNothingThatHasArrived(t *testing.T) {
	t.Parallel()
	d := newFolder(t, "quiet", "").launch("-", "follow:quiet", "--idle=1h", "--state=state")
	d.send("{oops\n" + nthInput(0))
	d.says("stdin:1:")
	d.end(syscall.SIGTERM).exits(1, "2 events, 1 match").prints(nthMatch(0))
}
