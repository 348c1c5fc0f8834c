package follow

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cepgen/cepgen/host/fileset"
	"github.com/cepgen/cepgen/host/live"
)

// rig is a folder, and a program that follows something in it. Each record is a time and a word.
type rig struct {
	*testing.T
	folder, input string
	cancel        func()
	running       sync.WaitGroup
	// resuming, if set, is called between finding a text again and reading it.
	resuming func(io.Reader)

	mutex   sync.Mutex
	words   []string
	losses  []string
	cursors map[string]string // by lane
	offsets map[string]int64
	down    map[string]bool
	behind  []func() bool
}

func newRig(t *testing.T, input string) *rig {
	r := &rig{T: t, folder: t.TempDir(), input: input, cancel: func() {}, cursors: map[string]string{}, offsets: map[string]int64{}, down: map[string]bool{}}
	t.Cleanup(r.stop)
	return r
}

func (r *rig) path(name string) string { return filepath.Join(r.folder, name) }

// did checks a change to the folder, and lets the file system's clock move on.
func (r *rig) did(errs ...error) {
	r.Helper()
	if err := errors.Join(errs...); err != nil {
		r.Fatal(err)
	}
	time.Sleep(20 * time.Millisecond)
}

func (r *rig) write(name, text string, mode int) {
	made := os.MkdirAll(filepath.Dir(r.path(name)), 0o700)
	file, opened := os.OpenFile(r.path(name), os.O_WRONLY|os.O_CREATE|mode, 0o600)
	_, written := file.WriteString(text)
	r.did(made, opened, written, file.Close())
}

func (r *rig) add(name, words string) {
	var text string
	for word := range strings.FieldsSeq(words) {
		text += "09:00:00 " + word + "\n"
	}
	r.write(name, text, os.O_APPEND)
}

func (r *rig) text(name string) string {
	text, err := os.ReadFile(r.path(name))
	if err != nil {
		r.Fatal(err)
	}
	return string(text)
}

func (r *rig) rename(from, to string) {
	r.did(os.MkdirAll(filepath.Dir(r.path(to)), 0o700), os.Rename(r.path(from), r.path(to)))
}

func (r *rig) copy(from, to string) { r.write(to, r.text(from), os.O_TRUNC) }

func (r *rig) remove(name string) { r.did(os.Remove(r.path(name))) }

func (r *rig) link(name, target string) {
	os.Remove(r.path(name))
	r.did(os.MkdirAll(filepath.Dir(r.path(name)), 0o700), os.Symlink(target, r.path(name)))
}

func (r *rig) gzip(name string) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	io.WriteString(w, r.text(name))
	w.Close()
	r.write(name+".gz", packed.String(), os.O_TRUNC)
	r.remove(name)
}

func (r *rig) start() {
	var ctx context.Context
	ctx, r.cancel = context.WithCancel(context.Background())
	s := live.Settings{Cursor: r.cursors[""], Lanes: maps.Clone(r.cursors)}
	delete(s.Lanes, "")
	source, err := Open(ctx, r.path(r.input), s)
	if fileset.Is(r.path(r.input)) {
		source, err = OpenSet(ctx, fileset.Set{Pattern: r.path(r.input)}, s)
	}
	if err != nil {
		r.Fatal(err)
	}
	lane{r, ctx, ""}.Lane("", source)
}

func (r *rig) stop() {
	r.cancel()
	r.running.Wait()
}

func (r *rig) locked(f func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	f()
}

func (r *rig) until(what string, holds func() bool) {
	r.Helper()
	for end, done := time.Now().Add(10*time.Second), false; !done; time.Sleep(5 * time.Millisecond) {
		r.locked(func() {
			if done = holds(); !done && time.Now().After(end) {
				r.Fatalf("want %s; read %s, lost %q, at %q", what, r.words, r.losses, r.cursors)
			}
		})
	}
}

// reads waits until just these words have been read, with no loss. The lanes of a set have no order.
func (r *rig) reads(words string) {
	r.Helper()
	r.until(words, func() bool {
		if fileset.Is(r.path(r.input)) {
			slices.Sort(r.words)
		}
		return strings.Join(r.words, " ") == words && len(r.losses) == 0
	})
}

// readsOnly is reads, and gives the folder time to be misread.
func (r *rig) readsOnly(words string) {
	r.Helper()
	r.reads(words)
	time.Sleep(2*lookEvery + linger)
	r.reads(words)
}

// lane is a live.Receiver that takes a checkpoint after each line.
type lane struct {
	*rig
	ctx  context.Context
	name string
}

func (l lane) Stream(s live.Stream) error {
	var offset int64
	l.locked(func() { l.behind = append(l.behind, s.Behind) })
	if s.Resumes && l.resuming != nil {
		l.resuming(s.Reader)
	}
	if s.Resumes {
		l.locked(func() { offset = l.offsets[l.name] })
		if _, err := s.Reader.(io.Seeker).Seek(offset, io.SeekStart); err != nil {
			return err
		}
	}
	for lines := bufio.NewReader(s.Reader); ; {
		line, err := lines.ReadString('\n')
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		} else if strings.HasPrefix(line, "PK") {
			return errors.New("it is a zip archive")
		}
		offset += int64(len(line))
		l.locked(func() {
			if word, isRecord := strings.CutPrefix(line, "09:00:00 "); isRecord {
				l.words = append(l.words, strings.TrimSpace(word))
			}
			l.cursors[l.name], l.offsets[l.name] = s.Cursor(), offset
		})
	}
}

func (l lane) Message(m live.Message) error {
	l.locked(func() { l.cursors[l.name] = m.Cursor() })
	m.Done(live.Tally{})
	return nil
}

func (l lane) Up()              { l.locked(func() { delete(l.down, l.name) }) }
func (l lane) Down(error, bool) { l.locked(func() { l.down[l.name] = true }) }

func (l lane) Lost(_ int64, cause string) { l.locked(func() { l.losses = append(l.losses, cause) }) }

func (l lane) Partition(string, func(live.Partition) error) { l.Error("a file has no partitions") }

func (l lane) Lane(name string, run live.Source) {
	l.running.Go(func() {
		if err := run(lane{l.rig, l.ctx, name}); l.ctx.Err() == nil {
			if err != nil {
				l.Error(err)
			}
			l.locked(func() { delete(l.cursors, name) })
		}
	})
}
