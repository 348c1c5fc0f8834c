// Package sharedfile opens files that other programs may rename or delete meanwhile, as rotation does.
package sharedfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// Open is os.Open for such a file.
func Open(path string) (*os.File, error) { return OpenFile(path, os.O_RDONLY, 0) }

// OpenFile is os.OpenFile for such a file.
func OpenFile(path string, flag int, perm fs.FileMode) (*os.File, error) {
	if runtime.GOOS == "windows" {
		if file, err := openInFolder(path, flag, perm); err == nil {
			return file, nil
		}
	}
	return os.OpenFile(path, flag, perm) // on Windows, for devices, pipes and the usual errors
}

// openInFolder goes through os.Root, which asks Windows for FILE_SHARE_DELETE. os.OpenFile does not.
func openInFolder(path string, flag int, perm fs.FileMode) (*os.File, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // a Root follows no link out of its folder
	}
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.OpenFile(filepath.Base(path), flag, perm)
}
