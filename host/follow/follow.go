// Package follow reads files as they grow, and through their rotation by renaming or by copying and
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
	"sync/atomic"
	"time"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/sharedfile"
	"github.com/cepgen/cepgen/host/state"
)

const (
	// poll is the pause between two looks at a file that has nothing new.
	poll = 20 * time.Millisecond
	// linger is how long a rotated file must be quiet before it is left, since the processes that
	// write to it do not all move on at once.
	linger = 250 * time.Millisecond
	// lookEvery is the pause between two looks at a folder.
	lookEvery = 500 * time.Millisecond
	// settle is how long a file that is being copied or compressed may stand still.
	settle = 2 * time.Second
	// watchFormer is how long a file that was left is watched for writes that come too late.
	watchFormer = time.Minute
)

// follower reads the files that come to be at one path, one after the other.
type follower struct {
	ctx      context.Context
	path     string
	receiver live.Receiver
	cursor   cursor
	caughtUp atomic.Bool
	ledger   *ledger // nil unless the path is one of a set

	rotatedNames map[string]*regexp.Regexp // by the path that is rotated
	learnedNames *regexp.Regexp

	former     *logFile
	formerSize int64
	left       time.Time
}

func newFollower(ctx context.Context, path, cursor string) *follower {
	f := &follower{ctx: ctx, path: path, cursor: parseCursor(cursor), rotatedNames: map[string]*regexp.Regexp{}}
	f.learn(f.cursor.Names)
	return f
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
	if file, err := sharedfile.Open(path); err == nil {
		file.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, errors.Unwrap(err) // without the path
	}
	return func(r live.Receiver) error {
		f := newFollower(ctx, path, s.Cursor)
		if f.receiver = r; f.cursor.written.IsZero() {
			f.begin()
			return f.run(nil, true, f.next)
		}
		return f.run(f.resume(), false, f.next)
	}, nil
}

// run reads a file, if there is one, and then those that next opens, until that gives nil.
func (f *follower) run(file *logFile, isNew bool, next func() (*logFile, error)) (err error) {
	defer func() { f.former.close() }()
	if isNew {
		// A checkpoint must note where to begin, in case the file has been rotated by the time of a restart.
		err = f.mark(func(live.Tally) {})
	} else if file == nil && f.cursor.read.size > 0 {
		f.receiver.Lost(0, "the file that was being read is no longer in its folder, or is compressed otherwise than by gzip")
		f.cursor.finish()
	}
	for resumes := file != nil && !isNew; err == nil; file, resumes = nil, false {
		if file == nil {
			if file, err = next(); file == nil {
				break
			}
		}
		err = f.read(file, resumes)
	}
	if file.close(); f.ctx.Err() != nil {
		return nil
	}
	return err
}

// mark hands on the cursor, with no records.
func (f *follower) mark(done func(live.Tally)) error {
	return f.receiver.Message(live.Message{Cursor: f.cursor.String, Done: done})
}

// begin makes the file at the path the first to read.
func (f *follower) begin() {
	f.cursor.written = time.Now()
	if info, err := os.Stat(f.path); err == nil {
		f.cursor.written = info.ModTime()
		f.identify(info)
	}
	// A rotated file of the very same time, to the grain of the file system's clock, is an earlier one.
	earlier, _ := f.neighbours(rotated)
	if n := len(earlier); n == 0 || earlier[n-1].ModTime().Before(f.cursor.written) {
		f.cursor.written = f.cursor.written.Add(-time.Nanosecond)
	} else {
		f.cursor.written = earlier[n-1].ModTime()
	}
}

// identify notes which file is being read.
func (f *follower) identify(info fs.FileInfo) {
	f.cursor.Inode = state.Inode(info)
	paths := aliases(f.path)
	if target, err := os.Stat(paths[len(paths)-1]); len(paths) > 1 && err == nil && os.SameFile(target, info) {
		f.cursor.Target = paths[len(paths)-1]
	}
}

// resume finds the file that the cursor is in, or gives nil. Where files start alike, as with a header,
// it is the one with the inode, or else the oldest that has changed since.
func (f *follower) resume() *logFile {
	renamed := func() *logFile {
		if info, err := os.Stat(f.path); f.cursor.Inode == 0 || err == nil && f.hasInode(info) {
			return nil
		}
		return f.findRenamed()
	}
	if f.cursor.read.size == 0 {
		renamed().close() // for what its name tells
		return nil
	}
	missed := func() *logFile { return f.missed(f.cursor, nil) }
	current := func() *logFile {
		file, _ := f.openCurrent()
		return file
	}
	for _, open := range []func() *logFile{renamed, missed, current, f.findRead} {
		file := open()
		if file != nil && f.cursor.read.starts(file) && !f.ledger.isOpen(f, file) {
			return file
		}
		file.close()
	}
	return nil
}

func (f *follower) openCurrent() (*logFile, error) {
	file, err := openFile(f.path)
	if err == nil && f.ledger == nil {
		file.packed = false // it may grow, so it is unpacked as any input is
	}
	return file, err
}

// next opens the oldest rotated file that is still to be read, or else waits for the one at the path.
func (f *follower) next() (*logFile, error) {
	for {
		// Opened first, it cannot be rotated away unseen.
		current, err := f.openCurrent()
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
		if err := f.pause(poll); err != nil {
			return nil, err
		}
	}
}

// passOver gives up on a rotated file.
func (f *follower) passOver(n neighbour, err error) {
	f.receiver.Lost(0, err.Error())
	f.cursor.written = n.ModTime()
}

// read reads one file until the writer has moved on.
func (f *follower) read(file *logFile, resumes bool) error {
	f.caughtUp.Store(false)
	f.receiver.Up()
	f.identify(file.opened)
	t := &tail{follower: f, file: file, final: file.packed}
	if resumes {
		t.resumed = f.cursor.read
	}
	err := f.receiver.Stream(live.Stream{Reader: t, Cursor: t.place, Resumes: resumes, Behind: t.behind, Written: t.written})
	if f.ctx.Err() == nil && (err == nil && !t.ended || err != nil && f.ledger != nil) {
		err = t.giveUp(err)
	}
	f.cursor.finish()
	f.cursor.trim(f.ledger.isListed)
	f.ledger.hold(f, nil, nil)
	if t.final {
		t.file.close()
	} else {
		f.watch(t.file, t.offset)
	}
	return err
}

// giveUp passes over the rest of a file, for a cause if there is one.
func (t *tail) giveUp(cause error) error {
	if cause == nil {
		t.receiver.Lost(0, "the rest of the file cannot be read")
	} else {
		t.receiver.Lost(0, "the file cannot be read: "+cause.Error())
	}
	if !t.final && !t.ended {
		t.receiver.Down(errors.New("waiting for the file to be rotated"), false)
	}
	for {
		if _, err := io.Copy(io.Discard, t); err == nil || t.ledger == nil {
			return err
		}
		if err := t.pause(lookEvery); err != nil || !t.file.isAt(t.path) {
			return err
		}
	}
}

// watch takes over a file that has been left.
func (f *follower) watch(file *logFile, size int64) {
	f.former.close()
	f.former, f.formerSize, f.left = file, size, time.Now()
}

// checkFormer reports a writer that has stayed with the file before.
func (f *follower) checkFormer() {
	if f.former == nil {
		return
	}
	n, _ := f.former.ReadAt(make([]byte, 1), f.formerSize)
	if n > 0 {
		f.receiver.Lost(0, errGrown("the rotated file", f.formerSize).Error())
	}
	if n > 0 || time.Since(f.left) > watchFormer {
		f.watch(nil, 0)
	}
}

func errGrown(name string, size int64) error {
	return fmt.Errorf("something went on writing to %s after byte %d, when the new one was in use", name, size)
}

func (f *follower) pause(length time.Duration) error {
	f.checkFormer()
	select {
	case <-time.After(length):
		return nil
	case <-f.ctx.Done():
		return fmt.Errorf("stopped: %w", f.ctx.Err())
	}
}
