package sink

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/cepgen/cepgen/host/follow"
	"github.com/cepgen/cepgen/host/state"
)

// lengthToKeep checks an output against the checkpoint. After a clean end, one under a new name may
// take its place.
func (t *Targets) lengthToKeep(path string, saved *state.Output) (int64, error) {
	if t.Last == nil {
		return 0, nil
	}
	var size int64
	fits := saved != nil && saved.File.Size == 0
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		file, err := os.Open(path)
		if err != nil {
			return 0, err
		}
		defer file.Close()
		size, fits = info.Size(), saved != nil && saved.File.Fits(file)
	}
	closed, renamed := t.Last.Closed, saved == nil || saved.Name != filepath.Base(path)
	switch {
	case fits && size == saved.File.Size, fits && !closed && (!renamed || saved.File.Size > 0):
		return saved.File.Size, nil
	case size == 0 && (saved == nil || renamed && closed):
		return 0, nil
	case renamed && (closed || saved == nil):
		return 0, fmt.Errorf("%s is not the file that the last run wrote, and is not empty", path)
	case fits && !renamed:
		return 0, fmt.Errorf("something else has written to %s since the last run ended", path)
	}
	return 0, fmt.Errorf("%s does not hold the %d bytes that were written to %s: it was removed, truncated or replaced; "+
		"put it back, or remove the state file to start again", path, saved.File.Size, saved.Name)
}

// partToKeep checks an output against the checkpoint. That of a live run may have been rotated.
func (t *Targets) partToKeep(path string, saved *state.Output) (kept, error) {
	if t.Continues {
		return kept{}, nil
	}
	size, err := t.lengthToKeep(path, saved)
	if !t.Live || saved == nil || saved.Name != filepath.Base(path) {
		return kept{size: size}, err
	}
	if info, missing := os.Stat(path); missing == nil && (info.Size() > 0 || saved.File.Size == 0 && state.Inode(info) == saved.Inode) {
		return kept{size: size}, err
	}
	if t.Last.Closed {
		t.Console.Say("%s has been rotated or removed, so it starts anew", path)
		return kept{}, nil
	}
	if rotated := findRotated(path, saved); rotated != "" {
		return kept{saved.File.Size, rotated}, nil
	}
	if err == nil {
		t.Console.Say("%s has been rotated or removed since the run was cut off; whatever it held will be written again", path)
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
