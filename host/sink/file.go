package sink

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/cepgen/cepgen/host/console"
	"github.com/cepgen/cepgen/host/sharedfile"
	"github.com/cepgen/cepgen/host/state"
)

// outputFile is a file that a run appends to.
type outputFile struct {
	*os.File
	path    string // as given
	regular bool
	kept
	seen int64 // its length at the latest check for rotation
}

// kept is what the last checkpoint vouches for of an output.
type kept struct {
	size      int64
	rotatedTo string // the file that holds it now, if that is another
}

// rewind drops what was written after the checkpoint, since it will be written again. f may be nil.
func (f *outputFile) rewind() error {
	if f == nil || !f.regular {
		return nil
	}
	if f.rotatedTo != "" {
		return os.Truncate(f.rotatedTo, f.size)
	}
	return os.Truncate(f.path, f.size) // on Windows, a handle for appending cannot
}

func (f *outputFile) sync() (*state.Output, error) {
	if f == nil || !f.regular {
		return nil, nil
	}
	saved := &state.Output{Name: filepath.Base(f.path)}
	info, err := f.Stat()
	if err = cmp.Or(err, f.Sync()); err == nil {
		saved.Inode = state.Inode(info)
		saved.File, err = state.Take(f, info.Size())
	}
	if err != nil {
		return nil, writeError(f.path, err)
	}
	return saved, nil
}

// reopen moves f to a new file if its path no longer leads to it. It reports whether that is so, or
// the file was truncated.
func (f *outputFile) reopen() (rotated bool, err error) {
	mine, err := f.Stat()
	if err != nil {
		return false, err
	}
	if current, err := os.Stat(f.path); err == nil && os.SameFile(mine, current) {
		rotated, f.seen = mine.Size() < f.seen, mine.Size()
		return rotated, nil
	}
	if err := f.Sync(); err != nil {
		return false, err
	}
	file, err := sharedfile.OpenFile(f.path, os.O_RDWR|os.O_CREATE|os.O_APPEND, mine.Mode().Perm())
	if err != nil {
		return false, err
	}
	f.Close()
	f.File, f.seen = file, 0
	return true, state.SyncFolder(f.path)
}

func writeError(target string, err error) error {
	return fmt.Errorf("cannot write to %s: %w", target, console.WithoutPath(err))
}
