package reload

// Files are watched by looking at them, through any links. Unlike the kernel's notices, that is the same for an
// editor that saves by renaming, a link that is swapped further up the path, a new subfolder, and a network disk.

import (
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/cepgen/cepgen/host/state"
)

// Stamps has a number for each of some paths, which changes whenever the file does, or the Sigma rules in the folder.
type Stamps map[string]uint64

// Stamp looks at some paths, which need not exist. It comes before they are read, so that no change is missed.
func Stamp(paths ...string) Stamps {
	stamps := Stamps{}
	for _, path := range paths {
		sum := fnv.New64a()
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			stampFolder(sum, path, map[string]bool{})
		} else if err == nil {
			stampFile(sum, path, info)
		}
		stamps[path] = sum.Sum64()
	}
	return stamps
}

// Renew looks at the same paths again.
func (s Stamps) Renew() Stamps {
	now := Stamps{}
	for path := range s {
		maps.Copy(now, Stamp(path))
	}
	return now
}

func stampFile(sum io.Writer, path string, info fs.FileInfo) {
	if info.Mode().IsRegular() {
		fmt.Fprintln(sum, path, info.Size(), info.ModTime().UnixNano(), info.Mode(), state.Inode(info))
	}
}

// stampFolder takes the files that package sigma would read.
func stampFolder(sum io.Writer, folder string, seen map[string]bool) {
	target, err := filepath.EvalSymlinks(folder)
	if err != nil || seen[target] {
		return
	}
	seen[target] = true
	entries, _ := os.ReadDir(folder) // the next look may fare better
	for _, entry := range entries {
		path, extension := filepath.Join(folder, entry.Name()), strings.ToLower(filepath.Ext(entry.Name()))
		isRule := extension == ".yml" || extension == ".yaml"
		if strings.HasPrefix(entry.Name(), ".") || !isRule && entry.Type().IsRegular() {
			continue
		}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			stampFolder(sum, path, seen)
		} else if err == nil && isRule {
			stampFile(sum, path, info)
		}
	}
}

// CheckRereadable refuses a pipe, which would seem empty the second time.
func CheckRereadable(path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() && path != os.DevNull {
		return fmt.Errorf("%s is no regular file, and so cannot be read a second time", path)
	}
	return nil
}
