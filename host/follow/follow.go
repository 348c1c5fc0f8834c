// Package follow reads a file as it grows, and through its rotation by renaming or by copying and
// truncating. A file is known by its content, so that it is found again under another name, or gzipped.
package follow

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/cepgen/cepgen/host/live"
)

const (
	// poll is the pause between two looks at a file that has nothing new.
	poll = 20 * time.Millisecond
	// linger is how long a rotated file must be quiet before it is left, since the processes that
	// write to it do not all move on at once.
	linger = 250 * time.Millisecond
	// lookEvery is the pause between two looks for rotated files, while the one at the path is empty.
	lookEvery = time.Second
	// watchFormer is how long a file that was left is watched for writes that come too late.
	watchFormer = time.Minute
)

type follower struct {
	ctx      context.Context
	path     string
	rotated  *regexp.Regexp
	receiver live.Receiver
	cursor   cursor

	former     *logFile
	formerSize int64
	left       time.Time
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
	if file, err := os.Open(path); err == nil {
		file.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, errors.Unwrap(err) // without the path
	}
	return func(r live.Receiver) error {
		f := &follower{ctx: ctx, path: path, rotated: RotatedNames(filepath.Base(path)), receiver: r, cursor: parseCursor(s.Cursor)}
		defer func() { f.former.close() }()
		if err := f.run(); ctx.Err() == nil {
			return err
		}
		return nil
	}, nil
}

func (f *follower) run() (err error) {
	var file *logFile
	if f.cursor.written.IsZero() {
		err = f.begin()
	} else if f.cursor.read.size > 0 {
		file = f.resume()
	}
	for resumes := file != nil; err == nil; file, resumes = nil, false {
		if file == nil {
			if file, err = f.next(); err != nil {
				return err
			}
		}
		err = f.read(file, resumes)
	}
	return err
}

// begin has a checkpoint note that the file at the path is the first to read, in case it has been
// rotated by the time of a restart.
func (f *follower) begin() error {
	f.cursor.written = time.Now()
	if info, err := os.Stat(f.path); err == nil {
		f.cursor.written = info.ModTime()
	}
	// A rotated file of the very same time, to the grain of the file system's clock, is an earlier one.
	relatives, _ := f.relatives()
	relatives = slices.DeleteFunc(relatives, func(info fs.FileInfo) bool { return !f.rotated.MatchString(info.Name()) })
	if n := len(relatives); n == 0 || relatives[n-1].ModTime().Before(f.cursor.written) {
		f.cursor.written = f.cursor.written.Add(-time.Nanosecond)
	} else {
		f.cursor.written = relatives[n-1].ModTime()
	}
	return f.receiver.Message(live.Message{Cursor: f.cursor.String, Done: func(live.Tally) {}})
}

// resume finds the file that the cursor is in. Where files start alike, as with a header, the oldest
// that has changed since is the one.
func (f *follower) resume() *logFile {
	fits := func(file *logFile) bool { return f.cursor.read.starts(file) }
	file := f.missed(f.cursor, ignore)
	if file == nil || !fits(file) {
		file.close()
		file, _ = openFile(f.path, false)
	}
	if file == nil || !fits(file) {
		file.close()
		file = f.find(fits)
	}
	if file == nil {
		f.receiver.Lost(0, "the file that was being read is no longer in its folder, or is compressed otherwise than by gzip")
		f.cursor.read = extent{}
	}
	return file
}

// next opens the oldest rotated file that is still to be read, or else waits for the one at the path.
func (f *follower) next() (*logFile, error) {
	for {
		// Opened first, it cannot be rotated away unseen.
		current, err := openFile(f.path, false)
		if file := f.missed(f.cursor, f.passOver); file != nil {
			current.close()
			return file, nil
		}
		switch {
		case err == nil:
			return current, nil
		case errors.Is(err, fs.ErrNotExist):
			f.receiver.Down(errors.New("there is no such file"), false)
		default: // as between making a new file and giving it its owner
			f.receiver.Down(errors.Unwrap(err), true)
		}
		if err := f.pause(); err != nil {
			return nil, err
		}
	}
}

// passOver gives up on a rotated file.
func (f *follower) passOver(info fs.FileInfo, err error) {
	f.receiver.Lost(0, err.Error())
	f.cursor.written = info.ModTime()
}

// read reads one file until the writer has moved on.
func (f *follower) read(file *logFile, resumes bool) error {
	f.receiver.Up()
	t := &tail{follower: f, file: file, final: file.packed}
	err := f.receiver.Stream(live.Stream{Reader: t, Cursor: t.place, Resumes: resumes, Behind: t.behind})
	if err == nil && !t.ended {
		f.receiver.Lost(0, "the rest of the file cannot be read")
		f.receiver.Down(errors.New("waiting for the file to be rotated"), false)
		_, err = io.Copy(io.Discard, t)
	}
	f.cursor.finish()
	f.former.close()
	if f.former = nil; t.final {
		t.file.close()
	} else {
		f.former, f.formerSize, f.left = t.file, t.offset, time.Now()
	}
	return err
}

// checkFormer reports a writer that has stayed with the file before.
func (f *follower) checkFormer() {
	if f.former == nil {
		return
	}
	n, _ := f.former.ReadAt(make([]byte, 1), f.formerSize)
	if n > 0 {
		f.receiver.Lost(0, fmt.Sprintf("something went on writing to the rotated file after byte %d, when the new one was in use", f.formerSize))
	}
	if n > 0 || time.Since(f.left) > watchFormer {
		f.former.close()
		f.former = nil
	}
}

func (f *follower) pause() error {
	f.checkFormer()
	select {
	case <-time.After(poll):
		return nil
	case <-f.ctx.Done():
		return fmt.Errorf("stopped: %w", f.ctx.Err())
	}
}
