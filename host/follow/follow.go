// Package follow reads a file as it grows, and through its rotation by renaming or by copying and
// truncating. A file is known by its content, so that it is found again under another name.
package follow

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cepgen/cepgen/host/live"
)

// poll is the pause between two looks at a file that has nothing new.
const poll = 20 * time.Millisecond

// rotatedSuffix is what rotation adds to a name: .1, -20260301, .2.gz.
var rotatedSuffix = regexp.MustCompile(`^[._-][0-9][0-9T._-]*(\.gz)?$`)

type follower struct {
	ctx      context.Context
	path     string
	receiver live.Receiver
}

// Open returns a source that reads the file at path from its start, or from a cursor. The file need
// not exist yet.
func Open(ctx context.Context, path string, s live.Settings) (live.Source, error) {
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, errors.New("is a folder, not a file")
	}
	return func(r live.Receiver) error {
		f := &follower{ctx, path, r}
		if err := f.run(parseCursor(s.Cursor)); ctx.Err() == nil {
			return err
		}
		return nil
	}, nil
}

func (f *follower) run(saved cursor) error {
	var file *os.File
	if saved.offset > 0 {
		if file = f.find(saved.fits, true); file == nil {
			f.receiver.Lost(0, "the file that was being read has been rotated away or compressed")
		}
	}
	var done time.Time // when the last file that was read had last changed
	for resumes := file != nil; ; file, resumes = nil, false {
		if file == nil {
			var err error
			if file, err = f.next(done); err != nil {
				return err
			}
		}
		f.receiver.Up()
		t := &tail{follower: f, file: file}
		err := f.receiver.Stream(live.Stream{Reader: t, Cursor: t.cursor, Resumes: resumes})
		done = t.close()
		if err != nil {
			return err
		}
	}
}

// next opens the oldest rotated file that was written after a time, or else waits for the one at the path.
func (f *follower) next(after time.Time) (*os.File, error) {
	for {
		if file := f.missed(after); file != nil {
			return file, nil
		}
		file, err := os.Open(f.path)
		if !errors.Is(err, fs.ErrNotExist) {
			return file, err
		}
		f.receiver.Down(errors.New("there is no such file"), false)
		if err := f.pause(); err != nil {
			return nil, err
		}
	}
}

// missed returns a file that came and went while an older one was being read.
func (f *follower) missed(after time.Time) *os.File {
	if after.IsZero() {
		return nil
	}
	for _, info := range f.relatives() {
		suffix, related := strings.CutPrefix(info.Name(), filepath.Base(f.path))
		if !related || !rotatedSuffix.MatchString(suffix) || !info.ModTime().After(after) {
			continue
		}
		file, err := os.Open(f.beside(info))
		if err != nil {
			f.receiver.Lost(0, err.Error())
		} else if f.isCopyOfCurrent(file, info.Size()) {
			file.Close()
		} else {
			return file
		}
	}
	return nil
}

// isCopyOfCurrent recognises a copy whose original has not been truncated yet.
func (f *follower) isCopyOfCurrent(file *os.File, size int64) bool {
	current, err := os.Open(f.path)
	if err != nil {
		return false
	}
	defer current.Close()
	end, err := cursorAt(file, size)
	return err == nil && end.fits(current)
}

// find opens the file that has certain content: the one at the path, if that may be it, or the newest relative.
func (f *follower) find(fits func(*os.File) bool, orCurrent bool) *os.File {
	var paths []string
	if orCurrent {
		paths = append(paths, f.path)
	}
	for _, info := range slices.Backward(f.relatives()) {
		paths = append(paths, f.beside(info))
	}
	for _, path := range paths {
		if file, err := os.Open(path); err == nil && fits(file) {
			return file
		} else if err == nil {
			file.Close()
		}
	}
	return nil
}

// relatives lists the other files in the folder whose names start alike, oldest first.
func (f *follower) relatives() (found []fs.FileInfo) {
	name := filepath.Base(f.path)
	entries, _ := os.ReadDir(filepath.Dir(f.path)) // what cannot be listed is reported as lost
	for _, entry := range entries {
		if entry.Name() == name || !strings.HasPrefix(entry.Name(), strings.TrimSuffix(name, filepath.Ext(name))) {
			continue
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			found = append(found, info)
		}
	}
	slices.SortStableFunc(found, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	return found
}

func (f *follower) beside(info fs.FileInfo) string {
	return filepath.Join(filepath.Dir(f.path), info.Name())
}

func (f *follower) pause() error {
	select {
	case <-time.After(poll):
		return nil
	case <-f.ctx.Done():
		return fmt.Errorf("stopped: %w", f.ctx.Err())
	}
}
