package follow

import (
	"io/fs"
	"maps"
	"slices"
	"sync"
)

// rememberFor is the number of looks at a set for which a file may be missing, as it is during a rotation.
const rememberFor = 3

// ledger says which texts the followers of a set have taken, so that each is taken once, whatever names
// it goes through. A nil ledger is that of a single path, which shares nothing.
type ledger struct {
	leaveOut func(path string) bool
	// taking is held from asking whether a file is free until it is held.
	taking sync.Mutex

	mutex    sync.Mutex
	holdings map[*follower]holding
	listed   []neighbour
	looks    int
	seen     map[extent]int // the look that last found each finished text
}

// holding is what one follower has taken.
type holding struct {
	file     *logFile // nil between two files
	head     []byte
	read     extent // of a packed file, all of it
	finished []extent
}

func (l *ledger) lock() (unlock func()) {
	if l == nil {
		return func() {}
	}
	l.taking.Lock()
	return l.taking.Unlock
}

// hold records f's cursor, and the file that it reads.
func (l *ledger) hold(f *follower, file *logFile, head []byte) {
	if l == nil {
		return
	}
	h := holding{file, head, f.cursor.read, f.cursor.finished}
	if file != nil && file.packed {
		h.read = file.measured
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, e := range h.finished[:min(len(h.finished), minFinished)] {
		if !slices.Contains(l.holdings[f].finished, e) {
			l.seen[e] = l.looks
		}
	}
	l.holdings[f] = h
}

// take is hold for a file that has just been opened.
func (l *ledger) take(f *follower, file *logFile) {
	_, _ = file.whole() // measures it; damage is reported when it is read
	l.hold(f, file, file.start(edge))
}

func (l *ledger) release(f *follower) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	delete(l.holdings, f)
}

// others returns the holdings of all followers but one, which may be nil.
func (l *ledger) others(but *follower) (all []holding) {
	if l == nil {
		return nil
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for f, h := range l.holdings {
		if f != but {
			all = append(all, h)
		}
	}
	return all
}

// isOpen reports whether another follower reads the very file.
func (l *ledger) isOpen(f *follower, file *logFile) bool {
	return slices.ContainsFunc(l.others(f), func(h holding) bool { return h.file != nil && h.file.is(file.opened) })
}

// reads reports whether f reads the file that info describes.
func (l *ledger) reads(f *follower, info fs.FileInfo) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	file := l.holdings[f].file
	return file != nil && file.is(info)
}

// standing is what a ledger knows of a file.
type standing int

const (
	free      standing = iota
	inUse              // a follower reads it, or may be about to
	duplicate          // it holds nothing but what a follower reads elsewhere
	finished
	overgrown // it has grown since it was finished
)

// judge returns a file's standing with the followers other than f, and its extent if it was finished.
func (l *ledger) judge(f *follower, file *logFile) (standing, extent) {
	var done []extent
	head := file.start(edge)
	for _, h := range l.others(f) {
		switch done = append(done, h.finished...); {
		case h.file == nil:
		case h.file.is(file.opened):
			return inUse, extent{}
		case len(head) == 0 || !agree(head, h.head):
		case h.file.packed: // only its follower may unpack it
			if whole, _ := file.whole(); whole == h.read {
				return duplicate, extent{}
			}
		case file.isStartOf(h.file):
			return duplicate, extent{}
		case !h.read.starts(h.file): // it was truncated, and this may be the copy
			return inUse, extent{}
		}
	}
	if e, grown := origin(file, done); grown {
		return overgrown, e
	} else if e.size > 0 {
		return finished, e
	}
	return free, extent{}
}

func (l *ledger) isFree(f *follower, file *logFile) bool {
	if l == nil {
		return true
	}
	standing, _ := l.judge(f, file)
	return standing == free
}

// sight records that a finished text is still in the set.
func (l *ledger) sight(e extent) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.seen[e] = l.looks
}

// age follows each regular look at the set.
func (l *ledger) age() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.looks++
	maps.DeleteFunc(l.seen, func(_ extent, look int) bool { return l.looks-look > rememberFor })
}

// isListed reports whether a finished text may still be in the set, and so must be remembered.
func (l *ledger) isListed(e extent) bool {
	if l == nil {
		return false
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	_, seen := l.seen[e]
	return seen
}

func (l *ledger) setFiles(listed []neighbour) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.listed = listed
}

// files returns those files of the set that have not moved since it was listed.
func (l *ledger) files() []neighbour {
	if l == nil {
		return nil
	}
	l.mutex.Lock()
	listed := slices.Clone(l.listed)
	l.mutex.Unlock()
	return slices.DeleteFunc(listed, neighbour.hasMoved)
}

func (l *ledger) leavesOut(path string) bool {
	return l != nil && l.leaveOut != nil && l.leaveOut(path)
}
