package host

import (
	"os"
	"path/filepath"
	"time"

	"github.com/cepgen/cepgen/host/follow"
	"github.com/cepgen/cepgen/host/state"
)

// followRotation lets a live execution's files be rotated, or removed, under it. The execution must be settled.
func (r *execution) followRotation() {
	t := &r.targets
	if r.err != nil || time.Since(t.checked) < tick {
		return
	}
	t.checked = time.Now()
	for _, f := range []*outputFile{t.out, t.rejectsFile} {
		if f == nil || !f.regular {
			continue
		}
		if rotated, err := f.reopen(); err != nil {
			r.err = writeError(f.Name(), err)
		} else if rotated {
			r.checkpoint(false)
		}
	}
}

// reopen moves f to a new file if its path no longer leads to it. It reports whether that is so, or
// the file was truncated.
func (f *outputFile) reopen() (rotated bool, err error) {
	mine, err := f.Stat()
	if err != nil {
		return false, err
	}
	if current, err := os.Stat(f.Name()); err == nil && os.SameFile(mine, current) {
		rotated, f.seen = mine.Size() < f.seen, mine.Size()
		return rotated, nil
	}
	if err := f.Sync(); err != nil {
		return false, err
	}
	file, err := os.OpenFile(f.Name(), os.O_RDWR|os.O_CREATE|os.O_APPEND, mine.Mode().Perm())
	if err != nil {
		return false, err
	}
	f.Close()
	f.File, f.seen = file, 0
	return true, state.SyncFolder(f.Name())
}

// partToKeep checks an output against the checkpoint. That of a live execution may have been rotated.
func (r *execution) partToKeep(path string, saved *state.Output) (kept, error) {
	size, err := r.lengthToKeep(path, saved)
	if !r.isLive || saved == nil || saved.Name != filepath.Base(path) {
		return kept{size: size}, err
	}
	if info, missing := os.Stat(path); missing == nil && (info.Size() > 0 || saved.File.Size == 0 && state.Inode(info) == saved.Inode) {
		return kept{size: size}, err
	}
	if r.checkpointer.last.Closed {
		r.report.say("%s has been rotated or removed, so it starts anew", path)
		return kept{}, nil
	}
	if rotated := findRotated(path, saved); rotated != "" {
		return kept{saved.File.Size, rotated}, nil
	}
	if err == nil {
		r.report.say("%s has been rotated or removed since the run was cut off; whatever it held will be written again", path)
	}
	return kept{}, err
}

// findRotated returns the file beside path that an output was renamed or copied to, or "".
func findRotated(path string, saved *state.Output) string {
	folder, name := filepath.Split(path)
	rotated := follow.RotatedNames(name)
	entries, _ := os.ReadDir(filepath.Dir(path)) // the caller reports that the output is gone
	var found string
	var newest time.Time
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() || !rotated.MatchString(entry.Name()) || follow.IsCompressed(entry.Name()) {
			continue
		}
		if saved.File.Size == 0 && (saved.Inode == 0 || state.Inode(info) != saved.Inode) {
			continue
		}
		if file, err := os.Open(folder + entry.Name()); err == nil {
			if info.ModTime().After(newest) && saved.File.Fits(file) {
				found, newest = file.Name(), info.ModTime()
			}
			file.Close()
		}
	}
	return found
}
