package follow

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"
	"time"
)

// together runs cases at once, since they mostly wait.
func together[Case any](t *testing.T, cases map[string]Case, run func(*testing.T, Case)) {
	var all sync.WaitGroup
	for name, c := range cases {
		all.Go(func() { t.Run(name, func(t *testing.T) { run(t, c) }) })
	}
	all.Wait()
}

// rotations are the ways to move the lines of one file to another.
var rotations = map[string]func(r *rig, from, to string){
	"rename": (*rig).rename,
	"gzip":   func(r *rig, from, to string) { r.rename(from, to); r.gzip(to) },
	"copy":   func(r *rig, from, to string) { r.copy(from, to); r.write(from, "", os.O_TRUNC) },
}

type scheme struct {
	names  string
	rotate func(r *rig, from, to string)
}

func (s scheme) apply(r *rig, n int) { s.rotate(r, "app.log", fmt.Sprintf(s.names, n)) }

func schemes(names ...string) map[string]scheme {
	all := map[string]scheme{}
	for how, rotate := range rotations {
		for _, name := range names {
			all[how+" to "+name] = scheme{name, rotate}
		}
	}
	return all
}

func TestRotationToAnyName(t *testing.T) {
	t.Parallel()
	all := schemes("app-%d.log", "app_00%d.log", "app-12-25-2026-%d.log", "2026-03-0%d.txt", "2026-12/app-%d.log", "app.log.%d")
	together(t, all, func(t *testing.T, s scheme) {
		r := newRig(t, "app.log")
		r.add("app-7.log", "foreign")
		r.add("app.log", "a")
		r.start()
		r.reads("a")
		r.stop()
		r.add("app.log", "b")
		s.apply(r, 1)
		r.add("app.log", "c")
		r.add("app-7.log", "foreign")
		s.apply(r, 2)
		r.add("app.log", "d")
		r.start()
		r.reads("a b c d")
		r.add("app.log", "e")
		s.apply(r, 3)
		r.add("app.log", "f")
		r.readsOnly("a b c d e f")
	})
}

func TestARenamedFileWithNoRecordYetIsFound(t *testing.T) {
	t.Parallel()
	together(t, map[string]string{"empty": "", "header": "ts,word\n"}, func(t *testing.T, head string) {
		r := newRig(t, "app.log")
		r.write("app.log", head, 0)
		r.start()
		r.until("a cursor", func() bool { return r.cursors[""] != "" && r.offsets[""] == int64(len(head)) })
		r.stop()
		for n, word := range []string{"a", "b"} {
			r.add("app.log", word)
			r.rename("app.log", fmt.Sprintf("app-%d.log", n+1))
			r.write("app.log", head, 0)
		}
		r.add("app.log", "c")
		r.start()
		r.reads("a b c")
	})
}

func TestAFileIsTruncatedAsItIsResumed(t *testing.T) {
	t.Parallel()
	type race struct {
		refill     string
		readsFirst bool // as one does to find the format
	}
	together(t, map[string]race{"empty": {}, "longer": {"x y z", false}, "read": {"x y z", true}}, func(t *testing.T, c race) {
		r := newRig(t, "app.log")
		r.add("app.log", "a b")
		r.start()
		r.reads("a b")
		r.stop()
		r.add("app.log", "c")
		r.resuming = func(text io.Reader) {
			rotations["copy"](r, "app.log", "app.log.1")
			if r.add("app.log", c.refill); !c.readsFirst {
				return
			}
			start := make([]byte, len("09:00:00 a"))
			if io.ReadFull(text, start); string(start) != "09:00:00 a" {
				t.Errorf("the text starts with %q", start)
			}
		}
		r.start()
		r.reads(strings.TrimSpace("a b c " + c.refill))
	})
}

func TestALongerCopyGoesOn(t *testing.T) {
	t.Parallel()
	together(t, map[string]func(r *rig, text string){
		"renamed over": func(r *rig, text string) { r.write(".t", text, 0); r.rename(".t", "app.log") },
		"with a backup": func(r *rig, text string) {
			r.rename("app.log", "app.log.1")
			r.write("app.log", text, 0)
		},
		"written over": func(r *rig, text string) { r.write("app.log", "", os.O_TRUNC); slowly(r, text) },
		"made anew":    func(r *rig, text string) { r.remove("app.log"); slowly(r, text) },
	}, func(t *testing.T, replace func(*rig, string)) {
		together(t, map[string]string{"file": "app.log", "set": "*"}, func(t *testing.T, input string) {
			r := newRig(t, input)
			r.add("app.log", "a b")
			r.start()
			r.reads("a b")
			replace(r, r.text("app.log")+"09:00:00 c\n")
			r.readsOnly("a b c")
			r.stop()
			r.add("app.log", "d")
			r.start()
			r.readsOnly("a b c d")
		})
	})
}

func slowly(r *rig, text string) {
	for line := range strings.Lines(text) {
		r.write("app.log", line, os.O_APPEND)
		time.Sleep(linger + 3*poll)
	}
}

func TestRotationBesideTheTargetOfALink(t *testing.T) {
	t.Parallel()
	together(t, map[string]string{"file": "containers/app.log", "set": "containers/*.log"}, func(t *testing.T, input string) {
		r := newRig(t, input)
		r.add("pods/0.log", "a")
		r.link("containers/app.log", "../pods/0.log")
		r.start()
		r.reads("a")
		r.stop()
		r.add("pods/0.log", "b")
		rotations["gzip"](r, "pods/0.log", "pods/0.log.20261225-150000")
		r.add("pods/0.log", "c")
		r.rename("pods/0.log", "pods/0.log.20261225-160000")
		r.add("pods/0.log", "d")
		r.start()
		r.reads("a b c d")
		r.stop()
		r.add("pods/0.log", "e")
		r.add("other/1.log", "f")
		r.link("containers/app.log", "../other/1.log")
		r.start()
		r.readsOnly("a b c d e f")
	})
}

func TestACursorOfVersion1Resumes(t *testing.T) {
	t.Parallel()
	r := newRig(t, "app.log")
	r.add("app.log", "a")
	r.start()
	r.reads("a")
	r.stop()
	r.cursors[""], _, _ = strings.Cut(r.cursors[""], "|")
	r.add("app.log", "b")
	r.rename("app.log", "app-1.log")
	r.add("app.log", "c")
	r.start()
	r.reads("a b c")
}
