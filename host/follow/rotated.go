package follow

// The file that was being read is found by its content and its inode, under any name. Files that came
// and went unread have neither to go by. They are those that have changed since, under a name that only
// rotation gives, or under one like that which the file before them got. Another program's log may have
// such a name too, so files that lay beside the one being read are noted, and never taken to follow it.

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cepgen/cepgen/host/state"
)

const (
	// timeGrain is the most by which copying or compressing a file rounds its time down.
	timeGrain = 2 * time.Second
	maxOthers = 16
)

// errMoved says that the folder has changed since it was listed.
var errMoved = errors.New("the files are being rotated")

// kinship is what a file's name says of it.
type kinship int

const (
	unrelated kinship = iota
	similar           // it holds the stem of the followed name
	learned           // it is like one that rotation was seen to give
	rotated           // only rotation gives it
)

// neighbour is a file that may be part of the rotation.
type neighbour struct {
	fs.FileInfo
	path    string
	name    string // from the folder of the followed file, with slashes
	kinship kinship
}

// neighbours lists, oldest first, the files beside the followed one and beside what it links to, and
// those of similar names one folder down. It leaves out one that is still being compressed.
func (f *follower) neighbours(least kinship) (found []neighbour, err error) {
	homes := aliases(f.path)
	if target := f.cursor.Target; target != "" && !slices.Contains(homes, target) {
		homes = append(homes, target)
	}
	for _, home := range homes {
		if f.rotatedNames[home] == nil {
			f.rotatedNames[home] = RotatedNames(filepath.Base(home))
		}
		found = append(found, f.list(home, "", least)...)
	}
	current, _ := os.Stat(f.path)
	for i := range found {
		if found[i].FileInfo, err = os.Lstat(found[i].path); errors.Is(err, fs.ErrNotExist) {
			return nil, errMoved
		}
	}
	found = slices.DeleteFunc(found, func(n neighbour) bool { return n.FileInfo == nil || os.SameFile(n.FileInfo, current) })
	slices.SortStableFunc(found, func(a, b neighbour) int { return a.ModTime().Compare(b.ModTime()) })
	return found, nil
}

func (f *follower) list(home, below string, least kinship) (found []neighbour) {
	folder, followed := filepath.Join(filepath.Dir(home), below), filepath.Base(home)
	entries, _ := os.ReadDir(folder) // a file that cannot be found is reported as lost
	for _, entry := range entries {
		n := neighbour{path: filepath.Join(folder, entry.Name()), name: below + entry.Name()}
		switch {
		case entry.IsDir() && below == "" && (least == unrelated || strings.Contains(f.cursor.Names, "/")):
			found = append(found, f.list(home, entry.Name()+"/", max(least, similar))...)
		case f.rotatedNames[home].MatchString(n.name):
			n.kinship = rotated
		case f.learnedNames != nil && f.learnedNames.MatchString(n.name):
			n.kinship = learned
		case strings.Contains(entry.Name(), stemOf(followed)):
			n.kinship = similar
		}
		if n.kinship >= least && entry.Type().IsRegular() && !isBeingPacked(entry.Name(), followed, entries) && !f.ledger.leavesOut(n.path) {
			found = append(found, n)
		}
	}
	return found
}

func isBeingPacked(name, followed string, entries []fs.DirEntry) bool {
	plain := stemOf(name)
	return IsCompressed(name) && plain != followed && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == plain })
}

// query says which neighbour to search for.
type query struct {
	least   kinship
	arrange func([]neighbour) []neighbour // into those to open, in turn
	wanted  func(neighbour, *logFile) bool
	failed  func(neighbour, error) // may be nil
}

// search returns the first neighbour that is wanted, or nil.
func (f *follower) search(q query) *logFile {
	for {
		all, err := f.neighbours(q.least)
		for _, n := range q.arrange(all) {
			var file *logFile
			if file, err = n.open(); err == errMoved {
				break
			} else if err != nil && q.failed != nil {
				q.failed(n, err)
			} else if err == nil && q.wanted(n, file) {
				return file
			}
			file.close()
		}
		if err != errMoved || f.pause(poll) != nil {
			return nil
		}
	}
}

func (n neighbour) open() (*logFile, error) {
	if isUnreadable(n.name) {
		return nil, errUnreadable(n.name)
	}
	file, err := openFile(n.path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !file.is(n.FileInfo) {
		file.close()
		return nil, errMoved
	}
	return file, err
}

func errUnreadable(name string) error {
	return errors.New(name + " is compressed, and only gzip can be read")
}

func (f *follower) hasInode(info fs.FileInfo) bool {
	return f.cursor.Inode != 0 && state.Inode(info) == f.cursor.Inode
}

// find opens the neighbour that the file being read has become, and learns from its name.
func (f *follower) find(fits func(neighbour, *logFile) bool) *logFile {
	rank := func(n neighbour) kinship {
		if f.hasInode(n.FileInfo) {
			return rotated + 1
		}
		return n.kinship
	}
	likeliestFirst := func(all []neighbour) []neighbour {
		all = slices.DeleteFunc(append(all, f.ledger.files()...), func(n neighbour) bool {
			return rank(n) < learned && n.ModTime().Before(f.cursor.written.Add(-timeGrain))
		})
		slices.Reverse(all)
		slices.SortStableFunc(all, func(a, b neighbour) int { return cmp.Compare(rank(b), rank(a)) })
		return all
	}
	return f.search(query{arrange: likeliestFirst, wanted: func(n neighbour, file *logFile) bool {
		if !fits(n, file) || f.ledger.isOpen(f, file) {
			return false
		}
		// With no record to tell it by, it takes more. An inode alone may have been given out again.
		sure := n.kinship >= learned || f.hasInode(n.FileInfo) && (n.kinship == similar || f.cursor.read.size > 0)
		if !sure && !isDistinctive(file, f.cursor.read.size) && !isDistinctive(file, min(f.cursor.read.size, file.opened.Size())) {
			return false
		}
		if paths := aliases(f.path); n.kinship < learned && n.name != "" {
			f.learn(namesLike(n.name, filepath.Base(paths[len(paths)-1])))
		}
		return true
	}})
}

// findRead is find for a file that holds all that was read.
func (f *follower) findRead() *logFile {
	return f.find(func(_ neighbour, file *logFile) bool { return f.cursor.read.starts(file) })
}

// findRenamed is findRead for the very file, and no copy.
func (f *follower) findRenamed() *logFile {
	return f.find(func(n neighbour, file *logFile) bool { return f.hasInode(n.FileInfo) && f.cursor.read.starts(file) })
}

func (f *follower) learn(names string) {
	if pattern, err := regexp.Compile(names); err == nil && names != "" {
		f.cursor.Names, f.learnedNames = names, pattern
	}
}

// missed opens the oldest rotated file that has changed since the cursor, and has not been read.
func (f *follower) missed(c cursor, failed func(neighbour, error)) *logFile {
	newer := func(all []neighbour) []neighbour {
		return slices.DeleteFunc(all, func(n neighbour) bool { return !n.ModTime().After(c.written) })
	}
	unread := func(n neighbour, file *logFile) bool {
		if other, _ := origin(file, parseExtents(c.Others)); other.size > 0 && n.kinship == learned || f.isCopyOfCurrent(file) {
			return false
		}
		read, grown := origin(file, c.finished)
		if grown && failed != nil {
			failed(n, errGrown(n.name, read.size))
		}
		return read.size == 0 && f.ledger.isFree(f, file)
	}
	return f.search(query{learned, newer, unread, failed})
}

// isCopyOfCurrent recognises a copy whose original has not been truncated yet.
func (f *follower) isCopyOfCurrent(file *logFile) bool {
	current, err := f.openCurrent()
	defer current.close()
	return err == nil && !file.packed && file.isStartOf(current)
}

// others returns the extents of the newest files that only their names could make part of the rotation.
func (f *follower) others() (found []extent) {
	newestFirst := func(all []neighbour) []neighbour {
		found = nil
		all = slices.DeleteFunc(all, func(n neighbour) bool { return n.kinship == rotated || IsCompressed(n.name) })
		slices.Reverse(all)
		return all[:min(len(all), maxOthers)]
	}
	f.search(query{least: similar, arrange: newestFirst, wanted: func(_ neighbour, file *logFile) bool {
		if file.packed || f.isCopyOfCurrent(file) {
			return false
		}
		if e, err := file.whole(); err == nil && isDistinctive(file, e.size) {
			found = append(found, e)
		}
		return false
	}})
	return found
}
