package follow

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// RotatedNames matches what rotation makes of a name such as app.log: app.log.1, app.log-20260301,
// app.1.log or app-2026-03-01.log, compressed or not. app-2.log is more likely another program's log.
// logrotate adds .backup to a file that the writer made before it could.
func RotatedNames(name string) *regexp.Regexp {
	extension := filepath.Ext(name)
	stem, extension := regexp.QuoteMeta(strings.TrimSuffix(name, extension)), regexp.QuoteMeta(extension)
	const number, date = `[._-]\d[\dT._-]*`, `[._-]\d{4}-?\d\d-?\d\d[\dT._-]*`
	return regexp.MustCompile(`^` + stem + `(` + extension + number + `(\.backup)?|(\.\d+|` + date + `)` + extension + `)(\.(gz|zst|xz|bz2|lz4|zip))?$`)
}

var unreadable = []string{".zst", ".xz", ".bz2", ".lz4", ".zip"}

// IsCompressed goes by the name of a rotated file.
func IsCompressed(name string) bool {
	return filepath.Ext(name) == ".gz" || slices.Contains(unreadable, filepath.Ext(name))
}

// errMoved says that the folder has changed since it was listed.
var errMoved = errors.New("the files are being rotated")

// relatives lists the other files in the folder whose names start alike, oldest first. It leaves
// out one that is still being compressed.
func (f *follower) relatives() (found []fs.FileInfo, err error) {
	name := filepath.Base(f.path)
	entries, _ := os.ReadDir(filepath.Dir(f.path)) // a file that cannot be found is reported as lost
	for _, entry := range entries {
		if entry.Name() == name || !strings.HasPrefix(entry.Name(), strings.TrimSuffix(name, filepath.Ext(name))) {
			continue
		}
		if info, err := entry.Info(); errors.Is(err, fs.ErrNotExist) {
			return nil, errMoved
		} else if err == nil && info.Mode().IsRegular() && !isBeingPacked(entry.Name(), name, entries) {
			found = append(found, info)
		}
	}
	slices.SortStableFunc(found, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	return found, nil
}

func isBeingPacked(name, followed string, entries []fs.DirEntry) bool {
	plain := strings.TrimSuffix(name, filepath.Ext(name))
	return IsCompressed(name) && plain != followed && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == plain })
}

// search opens the relatives that arrange returns, in turn, until one is wanted. It returns nil if none is.
func (f *follower) search(arrange func([]fs.FileInfo) []fs.FileInfo, wanted func(*logFile) bool, failed func(fs.FileInfo, error)) *logFile {
	for {
		relatives, err := f.relatives()
		for _, info := range arrange(relatives) {
			var file *logFile
			if file, err = f.openRelative(info); err == errMoved {
				break
			} else if err != nil {
				failed(info, err)
			} else if wanted(file) {
				return file
			}
			file.close()
		}
		if err != errMoved || f.pause() != nil {
			return nil
		}
	}
}

func (f *follower) openRelative(info fs.FileInfo) (*logFile, error) {
	extension := filepath.Ext(info.Name())
	if slices.Contains(unreadable, extension) {
		return nil, errors.New(info.Name() + " is compressed, and only gzip can be read")
	}
	file, err := openFile(filepath.Join(filepath.Dir(f.path), info.Name()), extension == ".gz")
	if errors.Is(err, fs.ErrNotExist) || err == nil && !file.is(info) {
		file.close()
		return nil, errMoved
	}
	return file, err
}

// find opens the newest relative that has certain content, whatever its name.
func (f *follower) find(wanted func(*logFile) bool) *logFile {
	newestFirst := func(all []fs.FileInfo) []fs.FileInfo {
		slices.Reverse(all)
		return all
	}
	return f.search(newestFirst, wanted, ignore)
}

func ignore(fs.FileInfo, error) {}

// missed opens the oldest rotated file that has changed since the cursor, and has not been read.
func (f *follower) missed(c cursor, failed func(fs.FileInfo, error)) *logFile {
	newer := func(all []fs.FileInfo) []fs.FileInfo {
		return slices.DeleteFunc(all, func(info fs.FileInfo) bool {
			return !info.ModTime().After(c.written) || !f.rotated.MatchString(info.Name())
		})
	}
	unread := func(file *logFile) bool {
		return !f.isCopyOfCurrent(file) && !slices.ContainsFunc(c.finished, func(e extent) bool { return e.fills(file) })
	}
	return f.search(newer, unread, failed)
}

// isCopyOfCurrent recognises a copy whose original has not been truncated yet.
func (f *follower) isCopyOfCurrent(file *logFile) bool {
	info, err := file.file.Stat()
	if err != nil || file.packed {
		return false
	}
	current, err := os.Open(f.path)
	if err != nil {
		return false
	}
	defer current.Close()
	head, last, err := edges(file, info.Size())
	return err == nil && extentOf(info.Size(), head, last).starts(current)
}
