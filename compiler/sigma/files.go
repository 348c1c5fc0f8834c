package sigma

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// File is a YAML file, or why it could not be read.
type File struct {
	Name string
	Text []byte
	Err  error
}

// Read returns each named file, and the .yml and .yaml files in and under each named folder, less
// hidden ones. Of a file that is too long, it reads enough for Translate to refuse it.
func Read(paths []string, maxSize int) ([]File, error) {
	r := reader{maxSize: cmp.Or(maxSize, DefaultMaxSize), seen: map[string]bool{}}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if before := r.found; !info.IsDir() {
			r.file(filepath.Clean(path))
		} else if r.folder(path); r.found == before {
			return nil, fmt.Errorf("%s has no .yml or .yaml file", path)
		}
	}
	return r.files, nil
}

type reader struct {
	maxSize int
	seen    map[string]bool // files and folders, by their real paths
	found   int             // files, with those that were seen before
	files   []File
}

func (r *reader) isNew(path string) bool {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	seen := r.seen[path]
	r.seen[path] = true
	return !seen
}

// folder follows links, so it has to notice a folder that it has been in.
func (r *reader) folder(dir string) {
	if target, err := filepath.EvalSymlinks(dir); err == nil && !r.isNew(target) {
		r.found++
		return
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		r.found, r.files = r.found+1, append(r.files, File{Name: dir, Err: err})
	}
	for _, entry := range entries {
		path, kind := filepath.Join(dir, entry.Name()), entry.Type()
		if kind == fs.ModeSymlink {
			if info, err := os.Stat(path); err == nil {
				kind = info.Mode().Type()
			}
		}
		switch extension := strings.ToLower(filepath.Ext(path)); {
		case strings.HasPrefix(entry.Name(), "."):
		case kind.IsDir():
			r.folder(path)
		case extension == ".yml" || extension == ".yaml":
			r.file(path)
		}
	}
}

func (r *reader) file(path string) {
	if r.found++; r.isNew(path) {
		text, err := readUpTo(path, r.maxSize+1)
		r.files = append(r.files, File{Name: path, Text: text, Err: err})
	}
}

func readUpTo(path string, size int) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, int64(size)))
}
