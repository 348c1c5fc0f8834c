package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/cepgen/cepgen/internal/command"
)

// findFiles returns each named file, and in each named folder the files that have an extension.
// It leaves out hidden folders. dir/... means dir, as Go's users would expect.
func findFiles(args []string, extension string) (paths []string, err error) {
	seen := map[string]bool{}
	add := func(path string) {
		if path = filepath.Clean(path); !seen[path] {
			seen[path], paths = true, append(paths, path)
		}
	}
	for _, arg := range args {
		arg = filepath.Clean(strings.TrimSuffix(arg, "/..."))
		if info, err := os.Stat(arg); err != nil {
			return nil, err
		} else if !info.IsDir() {
			add(arg)
			continue
		}
		root := arg + string(filepath.Separator) // the separator follows a link
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case path != root && strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
				return fs.SkipDir
			case !entry.IsDir() && filepath.Ext(path) == extension && !strings.HasPrefix(entry.Name(), "."):
				add(path)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// rewriteFile replaces the text of a user's file, and keeps its permissions.
func rewriteFile(path, text string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.Mode().Perm()&0o200 == 0 {
		return &fs.PathError{Op: "write", Path: path, Err: fs.ErrPermission}
	}
	if err := command.ReplaceFile(path, []byte(text), info.Mode().Perm()); err != nil {
		return err
	}
	return os.Chmod(path, info.Mode().Perm()) // the umask has had its say
}
