package follow

// Each file of a set gets a follower, as a lane, unless the ledger knows its text. That follower stays
// with the path, and takes what comes to be there, and what is rotated from there out of the set. Its
// cursor is the only record of the texts that it has finished, so it ends only once they have all left.

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/cepgen/cepgen/host/fileset"
	"github.com/cepgen/cepgen/host/live"
)

// group is the followers of a set. The ledger's lock guards it.
type group struct {
	ctx       context.Context
	set       fileset.Set
	receiver  live.Receiver
	ledger    *ledger
	followers map[string]*follower
	sightings map[string]sighting
	listFault string // that was last reported
	hadFiles  bool
}

// sighting is what is known of a file that needs no follower for as long as it does not change.
type sighting struct {
	info     fs.FileInfo
	standing standing
	text     extent    // if it was finished, or is a duplicate
	failing  time.Time // since when it cannot be opened
	reported bool
}

// OpenSet returns a source that follows the files of a folder or a glob as lanes, and picks up new ones.
func OpenSet(ctx context.Context, set fileset.Set, s live.Settings) (live.Source, error) {
	if files, err := set.List(); err != nil && len(files) == 0 {
		return nil, err
	}
	return func(r live.Receiver) error {
		g := &group{ctx: ctx, set: set, receiver: r, followers: map[string]*follower{}}
		g.ledger = &ledger{leaveOut: set.LeaveOut, holdings: map[*follower]holding{}, seen: map[extent]int{}}
		g.resume(s.Lanes)
		for up := false; ctx.Err() == nil; g.ledger.age() {
			if hadFiles := g.look(); !hadFiles {
				r.Down(errors.New("there is no such file"), false)
			} else if !up {
				up = true
				r.Up()
			}
			select {
			case <-time.After(lookEvery):
			case <-ctx.Done():
			}
		}
		return nil
	}, nil
}

// resume gives every saved follower its file before any can take a new one.
func (g *group) resume(cursors map[string]string) {
	defer g.ledger.lock()()
	g.list()
	files := map[*follower]*logFile{}
	for _, path := range slices.Sorted(maps.Keys(cursors)) {
		f := g.add(path, cursors[path])
		if f.cursor.written.IsZero() { // the checkpoint came before its first mark
			f.begin()
		}
		for _, e := range f.cursor.finished {
			g.ledger.sight(e)
		}
		if files[f] = f.resume(); files[f] != nil {
			g.ledger.take(f, files[f])
		} else {
			g.ledger.hold(f, nil, nil)
		}
	}
	for f, file := range files {
		g.start(f, file, false)
	}
}

func (g *group) add(path, cursor string) *follower {
	f := newFollower(g.ctx, path, cursor)
	f.ledger, g.followers[path], g.hadFiles = g.ledger, f, true
	return f
}

func (g *group) start(f *follower, file *logFile, isNew bool) {
	g.receiver.Lane(f.path, func(r live.Receiver) error {
		f.receiver = r
		err := f.run(file, isNew, func() (*logFile, error) { return g.next(f) })
		if f.ctx.Err() != nil {
			return f.ctx.Err() // a lane that gave nil would be forgotten
		}
		defer g.ledger.lock()()
		g.ledger.release(f)
		delete(g.followers, f.path)
		return err
	})
}

func (g *group) list() (files []neighbour) {
	paths, err := g.set.List()
	if err != nil && err.Error() != g.listFault {
		g.listFault = err.Error()
		g.receiver.Lost(0, g.listFault)
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			files = append(files, neighbour{FileInfo: info, path: path})
		}
	}
	g.ledger.setFiles(files)
	return files
}

// look starts a follower for each new file, and reports whether there has ever been one.
func (g *group) look() bool {
	defer g.ledger.lock()()
	files := slices.Clone(g.list())
	slices.SortStableFunc(files, likeliestOriginal)
	sightings := map[string]sighting{}
	for _, n := range files {
		if g.ledger.reads(g.followers[n.path], n.FileInfo) {
			continue
		}
		s := g.sightings[n.path]
		if s.standing < duplicate || !isUnchanged(s.info, n.FileInfo) {
			s = g.examine(n, s)
		}
		if sightings[n.path] = s; s.text.size > 0 {
			g.ledger.sight(s.text)
		}
	}
	g.sightings = sightings
	return g.hadFiles
}

// likeliestOriginal puts a file before its copies, which are no longer.
func likeliestOriginal(a, b neighbour) int {
	if IsCompressed(a.path) == IsCompressed(b.path) {
		return cmp.Compare(b.Size(), a.Size())
	} else if IsCompressed(a.path) {
		return 1
	}
	return -1
}

func isUnchanged(a, b fs.FileInfo) bool {
	return a != nil && os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

func (n neighbour) hasMoved() bool {
	info, err := os.Stat(n.path)
	return err != nil || !os.SameFile(info, n.FileInfo)
}

// examine looks at a file that is new or has changed, and has it followed if it is free.
func (g *group) examine(n neighbour, was sighting) sighting {
	s := sighting{info: n.FileInfo, reported: was.reported && os.SameFile(was.info, n.FileInfo)}
	report := func(err error) {
		if !s.reported {
			g.receiver.Lost(0, err.Error())
		}
		s.reported = true
	}
	if isUnreadable(n.path) {
		report(errUnreadable(n.path))
		return s
	}
	file, err := n.open()
	if err == errMoved {
		return was
	} else if err != nil { // as between making a new file and giving it its owner
		if s.failing = cmp.Or(was.failing, time.Now()); time.Since(s.failing) > settle {
			report(err)
		}
		return s
	}
	switch s.standing, s.text = g.judge(file); s.standing {
	case overgrown:
		report(errGrown(n.path, s.text.size))
	case duplicate:
		s.text, _ = file.whole() // which its follower may finish as
	}
	if s.standing != free || g.followers[n.path] != nil {
		file.close()
		return s
	}
	f := g.add(n.path, "")
	f.begin()
	g.ledger.take(f, file)
	g.start(f, file, true)
	return s
}

// judge is the ledger's, and holds back a file that is still being compressed.
func (g *group) judge(file *logFile) (standing, extent) {
	if file.packed && !g.ledger.isOpen(nil, file) {
		if whole, err := file.whole(); (err != nil || whole.size == 0) && time.Since(file.written()).Abs() < settle {
			return inUse, extent{}
		} else if err == nil && whole.size == 0 {
			return finished, whole
		}
	}
	return g.ledger.judge(nil, file)
}

// next opens a follower's next file. It gives nil once the follower has nothing left to read or remember.
func (g *group) next(f *follower) (*logFile, error) {
	// Files that were rotated within the set need their lanes before later records are read.
	if !IsCompressed(f.path) {
		g.look()
	}
	for first := true; ; first = false {
		if file := g.takeNext(f, first); file != nil {
			return file, nil
		}
		if first {
			f.caughtUp.Store(true) // or the other lanes would wait for it
			f.receiver.Up()
			if err := f.mark(func(live.Tally) {}); err != nil {
				return nil, err
			}
		}
		if err := f.pause(lookEvery); err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(f.cursor.finished, g.ledger.isListed) {
			if file := g.takeNext(f, true); file != nil {
				return file, nil
			}
			return nil, f.drain()
		}
	}
}

// takeNext opens the file at f's path if that is free, or first one that was rotated from there.
// Unless it is thorough, it looks for the second only if there is the first.
func (g *group) takeNext(f *follower, thorough bool) *logFile {
	defer g.ledger.lock()()
	var current *logFile
	info, err := os.Stat(f.path)
	if s := g.sightings[f.path]; err == nil && info.Mode().IsRegular() && (s.standing < duplicate || !isUnchanged(s.info, info)) {
		if current, err = f.openCurrent(); err == nil { // or else look reports it
			if standing, _ := g.judge(current); standing != free {
				current.close()
				current = nil
			}
		}
	}
	if current != nil || thorough {
		if file := f.missed(f.cursor, f.passOver); file != nil {
			current.close()
			current = file
		}
	}
	if current != nil {
		f.caughtUp.Store(false)
		g.ledger.take(f, current)
	}
	return current
}

// drain waits until all that f has read is matched, since a new lane may then get its name.
func (f *follower) drain() error {
	done := make(chan struct{})
	if err := f.mark(func(live.Tally) { close(done) }); err != nil {
		return err
	}
	select {
	case <-done:
	case <-f.ctx.Done():
	}
	return nil
}
