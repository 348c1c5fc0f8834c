//go:build long && unix

package main

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

// rotations are the ways to move the lines of app.log to another file.
var rotations = map[string]func(f folder, to string){
	"rename": folder.renameLog,
	"copy":   folder.copyLog,
	"rename and gzip": func(f folder, to string) {
		f.renameLog(to)
		f.compress(to)
	},
	"copy and gzip": func(f folder, to string) {
		f.copyLog(to)
		f.compress(to)
	},
}

// nextInstant lets the file system's clock move on, since files are ordered by their times.
func nextInstant() { time.Sleep(20 * time.Millisecond) }

func (f folder) renameLog(to string) {
	f.check(os.Rename(f.path("app.log"), f.path(to)))
	nextInstant()
}

func (f folder) copyLog(to string) {
	f.write(to, f.read("app.log"))
	f.check(os.Truncate(f.path("app.log"), 0))
	nextInstant()
}

// compress gives the gzipped file a new time, which is the harder case.
func (f folder) compress(name string) {
	f.write(name+".gz", asGzip(f.read(name)))
	f.check(os.Remove(f.path(name)))
	nextInstant()
}

func TestAFollowedFileSurvivesRotation(t *testing.T) {
	t.Parallel()
	for name, rotate := range rotations {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFolder(t, "app.log", nthInput(0))
			args := []string{"follow:app.log", "--state=state", "--out=out", "--checkpoint-every=10ms"}
			d := f.launch(args...)
			d.writes("out", nthMatch(0))
			next := 1
			// Each round leaves unread lines in the old file, and more than was read in the new one.
			round := func(to string) {
				f.appendTo("app.log", nthInput(next))
				rotate(f, to)
				f.appendTo("app.log", nthInput(next+1)+nthInput(next+2)+nthInput(next+3))
				next += 4
			}
			round("app.log.1")
			d.writes("out", nthMatch(next-1))

			d.cmd.Process.Signal(syscall.SIGSTOP)
			round("app.log.2")
			round("app.log.3")
			d.cmd.Process.Signal(syscall.SIGCONT)
			d.writes("out", nthMatch(next-1))

			d.end(syscall.SIGKILL)
			round("app.log-20260301")
			round("app-2026-03-02.log")
			d = f.launch(args...)
			half := nthInput(next)
			f.appendTo("app.log", half[:50])
			d.writes("out", nthMatch(next-1))
			f.appendTo("app.log", half[50:])
			d.writes("out", nthMatch(next))
			d.end(syscall.SIGTERM).exits(0, "0 bad, 0 late")
			f.holds("out", firstMatches(next+1))

			f.write("app.log", nthInput(next+1))
			d = f.launch(args...)
			d.writes("out", nthMatch(next+1))
			d.end(syscall.SIGTERM).exits(1, "input may have been lost")
		})
	}
}

func TestEachFileOfARotationHasItsHeader(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "log.csv", "type,ts,k\nLine,Dec 31 23:00:00,x\n")
	d := f.launch("--follow", "log.csv", "--year=2020", "--max-jump=0s", "--metrics=0")
	d.counts(1)
	f.check(os.Rename(f.path("log.csv"), f.path("log.csv.1")))
	f.write("log.csv", "k;ts;type\nx;Jan  2 01:00:00;Line\n")
	d.prints(`"end":"2021-01-02T01:00:00Z"`)
}

// What was read before the kill is no help in telling the rotated file from the new one.
func TestARotationIsSeenBeforeTheFirstRecord(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		signal                     syscall.Signal
		saved, head, first, second string
	}{
		"empty":   {syscall.SIGKILL, `"cursor"`, "", nthInput(0), nthInput(1)},
		"stopped": {syscall.SIGSTOP, `"cursor"`, "", nthInput(0), nthInput(1)},
		"header":  {syscall.SIGKILL, `"passed_over":1`, "type,ts,k,n\nC,0,x,0\n", "A,1,x,0\nB,2,x,0\n", "A,2001,x,1\nB,2002,x,1\n"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t, "app.log", c.head)
			args := []string{"follow:app.log", "--state=state", "--out=out", "--checkpoint-every=1ms"}
			d := f.launch(args...)
			d.writes("state", c.saved)
			d.cmd.Process.Signal(c.signal)
			nextInstant()
			f.appendTo("app.log", c.first)
			f.copyLog("app.log.1")
			f.appendTo("app.log", c.head+c.second)
			if d.cmd.Process.Signal(syscall.SIGCONT); c.signal == syscall.SIGKILL {
				d.end(0)
				d = f.launch(args...)
			}
			d.writes("out", nthMatch(1))
			d.end(syscall.SIGTERM).exits(0)
			f.holds("out", firstMatches(2))
		})
	}
}

func TestWhatAFollowedFileLosesIsReported(t *testing.T) {
	t.Parallel()
	for message, harm := range map[string]func(d *daemon){
		"went on writing to the rotated file": func(d *daemon) {
			d.renameLog("app.log.1")
			d.write("app.log", nthInput(1))
			d.prints(nthMatch(1))
			d.appendTo("app.log.1", nthInput(5))
		},
		"app.log.1.zst is compressed": func(d *daemon) {
			d.renameLog("app.log.2")
			d.write("app.log.1.zst", "lines that came and went")
			nextInstant()
			d.write("app.log", nthInput(1))
		},
		"the rest of the file cannot be read": func(d *daemon) {
			d.renameLog("app.log.2")
			d.write("app.log", "[{oops},"+strings.TrimSpace(a(9, "x", 9))+"]")
			d.says("waiting for the file to be rotated")
			d.renameLog("app.log.1")
			d.write("app.log", nthInput(1))
		},
		"truncated and no copy": func(d *daemon) { d.write("app.log", nthInput(1)) },
	} {
		t.Run(message, func(t *testing.T) {
			t.Parallel()
			d := newFolder(t, "app.log", nthInput(0)).launch("follow:app.log")
			d.prints(nthMatch(0))
			harm(d)
			d.says(message)
			d.prints(nthMatch(1))
			d.end(syscall.SIGTERM).exits(1, "4 events", "Live input was lost 1 time").prints(firstMatches(2))
		})
	}
}

func TestTheOutputCanBeRotated(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "log", nthInput(0))
	args := []string{"follow:log", "--state=state", "--out=out", "--checkpoint-every=1ms"}
	rotate := func(to string) { f.check(os.Rename(f.path("out"), f.path(to))) }
	d := f.launch(args...)
	d.writes("out", nthMatch(0))
	rotate("out.1")
	d.until("a new file", func() bool { _, err := os.Stat(f.path("out")); return err == nil })
	f.appendTo("log", nthInput(1))
	d.writes("state", `"sent":2`)

	d.end(syscall.SIGKILL)
	f.appendTo("log", nthInput(2))
	f.appendTo("out", nthMatch(2)) // as if written after the checkpoint
	rotate("elsewhere")
	f.launch(args...).end(0).exits(2, "out does not hold")
	f.check(os.Rename(f.path("elsewhere"), f.path("out.2")))
	d = f.launch(args...)
	d.writes("out", nthMatch(2))

	d.end(syscall.SIGTERM).exits(0)
	rotate("archived")
	f.appendTo("log", nthInput(3))
	d = f.launch(args...)
	d.writes("out", nthMatch(3))
	d.end(syscall.SIGTERM).exits(0, "starts anew")
	for n, name := range []string{"out.1", "out.2", "archived", "out"} {
		f.holds(name, nthMatch(n))
	}
}

func TestARotatedOutputIsFoundThoughItWasEmptyAtTheCheckpoint(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "log", "", "out.2", "precious")
	args := []string{"follow:log", "--state=state", "--out=out", "--checkpoint-every=1h"}
	d := f.launch(args...)
	d.writes("state", `"cursor"`)
	f.appendTo("log", nthInput(0))
	d.writes("out", nthMatch(0))
	d.end(syscall.SIGKILL)
	f.check(os.Rename(f.path("out"), f.path("out.1")))
	f.launch(args...).writes("out", nthMatch(0))
	f.holds("out.1", "")
	f.holds("out.2", "precious")
}
