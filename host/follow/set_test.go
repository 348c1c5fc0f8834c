package follow

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestASetReadsEachRecordOnce(t *testing.T) {
	t.Parallel()
	together(t, map[string]string{"folder": ".", "glob": "*.log"}, func(t *testing.T, input string) {
		together(t, schemes("app-%d.log", "app.log.%d"), func(t *testing.T, s scheme) {
			r := newRig(t, input)
			r.add("app.log", "a")
			r.start()
			r.reads("a")
			r.add("app.log", "b")
			s.apply(r, 1)
			r.add("app.log", "c")
			r.add("new.log", "d")
			r.readsOnly("a b c d")
			r.stop()
			r.add("app.log", "e")
			s.apply(r, 2)
			r.add("app.log", "f")
			s.apply(r, 3)
			r.add("app.log", "g")
			r.start()
			r.readsOnly("a b c d e f g")
			r.stop()
			r.add("new.log", "h")
			r.start()
			r.readsOnly("a b c d e f g h")
		})
	})
}

// As logrotate does with delaycompress, and for more rounds than a single file's cursor remembers.
func TestASetWhoseNamesShift(t *testing.T) {
	t.Parallel()
	r := newRig(t, ".")
	r.add("app.log.2", "a")
	r.gzip("app.log.2")
	r.add("app.log.1", "b")
	r.add("app.log", "c")
	r.start()
	words := "a b c"
	r.reads(words)
	r.until("no lane to hold the others back", func() bool {
		return !slices.ContainsFunc(r.behind, func(behind func() bool) bool { return behind() })
	})
	for round, word := range strings.Fields("d e f g h i") {
		if round == 4 {
			r.stop()
		}
		for n := round + 2; n > 1; n-- {
			r.rename(fmt.Sprintf("app.log.%d.gz", n), fmt.Sprintf("app.log.%d.gz", n+1))
		}
		rotations["gzip"](r, "app.log.1", "app.log.2")
		r.rename("app.log", "app.log.1")
		if r.add("app.log", word); round == 4 {
			r.start()
		}
		words += " " + word
		r.reads(words)
	}
	r.readsOnly(words)
	r.stop()
	r.start()
	r.readsOnly(words)
}

func TestFilesOfASetThatStartAlike(t *testing.T) {
	t.Parallel()
	r := newRig(t, ".")
	for _, name := range []string{"a.csv", "b.csv", "b.1.csv"} {
		r.write(name, "ts,word\n", 0)
	}
	r.start()
	r.add("b.csv", "a")
	r.readsOnly("a")
	r.add("a.csv", "b")
	r.add("b.1.csv", "c")
	r.copy("b.csv", "backup.csv")
	r.readsOnly("a b c")
}

func TestADeletedFileEndsItsLane(t *testing.T) {
	t.Parallel()
	r := newRig(t, "*.log")
	r.start()
	r.until("no file to be unhealthy", func() bool { return len(r.down) == 1 })
	r.add("a.log", "a")
	r.reads("a")
	r.remove("a.log")
	r.until("no lane, and health", func() bool { return len(r.cursors) == 0 && len(r.down) == 0 })
	r.add("a.log", "b")
	r.reads("a b")
}

func TestABadFileDoesNotEndTheOthers(t *testing.T) {
	t.Parallel()
	r := newRig(t, ".")
	r.write("bad", "PK\n", os.O_TRUNC)
	r.write("old.zst", "packed", os.O_TRUNC)
	r.start()
	r.until("two losses", func() bool { return len(r.losses) == 2 && r.down[r.path("bad")] })
	r.locked(func() { r.losses = nil })
	r.add("good", "a")
	r.readsOnly("a")
}
