// Package fileset lists the files that a folder or a glob stands for.
package fileset

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Set is the files under a folder, or those that fit a glob and under the folders that do.
type Set struct {
	Pattern string
	// LeaveOut, if set, names files that are no input, such as the program's own output.
	LeaveOut func(path string) bool
}

// Is reports whether a path stands for a set. A file whose name looks like a glob does not.
func Is(path string) bool {
	if info, err := os.Stat(path); err == nil {
		return info.IsDir()
	}
	return strings.ContainsAny(path, "*?[")
}

// List returns the regular files of the set, in the order of their paths. As a shell does, it passes over
// names that start with a dot, unless the glob's does. Under a folder it does not follow links to folders.
// With an error for a folder that cannot be read, it still returns the other files.
func (s Set) List() (files []string, err error) {
	roots := []string{s.Pattern}
	if _, err := os.Stat(s.Pattern); err != nil {
		if roots, err = filepath.Glob(s.Pattern); err != nil {
			return nil, fmt.Errorf("%s: %w", s.Pattern, err)
		}
		roots = slices.DeleteFunc(roots, func(root string) bool { return isHidden(root) && !isHidden(s.Pattern) })
	}
	for _, root := range roots {
		found, fault := s.under(root)
		files, err = append(files, found...), cmp.Or(err, fault)
	}
	slices.Sort(files)
	return files, err
}

func isHidden(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }

func (s Set) under(root string) (files []string, fault error) {
	if info, err := os.Stat(root); err == nil && info.IsDir() {
		root += string(filepath.Separator) // so that a link is followed here
	}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch hidden := path != root && isHidden(path); {
		case os.IsNotExist(err): // it has just been removed
			return nil
		case hidden && entry.IsDir():
			return fs.SkipDir
		case err != nil || hidden:
			fault = cmp.Or(fault, err)
			return nil
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && (s.LeaveOut == nil || !s.LeaveOut(path)) {
			files = append(files, path)
		}
		return nil
	})
	return files, fault
}
