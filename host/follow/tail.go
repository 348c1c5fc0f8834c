package follow

import (
	"bytes"
	"errors"
	"io"
	"os"
	"time"
)

const (
	// slowestPoll is the pause for a file of a set that has long been quiet, as most of them are.
	slowestPoll = 250 * time.Millisecond
	// noteEvery is the pause between two notes of the files that lie beside a growing one.
	noteEvery = 5 * time.Second
)

// tail reads one text of a rotation. It waits at the end until the writer has moved on.
type tail struct {
	*follower
	file       *logFile
	offset     int64
	head, last []byte // the edges before offset
	resumed    extent // what an earlier run had read of it
	ended      bool
	final      bool      // no more of this text will be written to file
	looked     time.Time // for rotated files
	noted      time.Time // the files beside it
}

func (t *tail) place() string { return t.cursor.String() }

func (t *tail) written() time.Time { return t.cursor.written }

func (t *tail) behind() bool { return !t.caughtUp.Load() }

func (t *tail) Seek(offset int64, whence int) (_ int64, err error) {
	if whence != io.SeekStart {
		return 0, errors.ErrUnsupported
	}
	t.offset = offset
	if t.head, t.last, err = edges(t.file, offset); !t.holdsResumed() {
		t.findResumed()
		t.head, t.last, err = edges(t.file, offset)
	}
	if t.ended {
		return offset, nil
	}
	t.cursor.read = extentOf(t.offset, t.head, t.last)
	t.ledger.hold(t.follower, t.file, t.head)
	return offset, err
}

func (t *tail) Read(p []byte) (int, error) {
	var superseded time.Time // since when
	for began := time.Now(); !t.ended; {
		written := t.file.written()
		n, err := t.file.ReadAt(p, t.offset)
		switch {
		case !t.file.packed && err != nil && err != io.EOF:
			return 0, err
		case t.offset == 0 && !t.holdsResumed():
			t.findResumed()
			continue
		case !t.intact(): // checked after the read, whose bytes may already be those of the next file
			t.caughtUp.Store(false)
			if err := t.recover(); err != nil {
				return 0, err
			}
			continue
		case t.cursor.read.size == 0 && !written.Equal(t.cursor.written) && t.emptiedUnseen():
			t.ended, t.final = true, true
			continue
		}
		if t.cursor.written = written; n > 0 {
			t.caughtUp.Store(false)
			t.advance(p[:n])
			return n, nil
		}
		if t.file.packed && err != io.EOF {
			t.receiver.Lost(0, "a gzipped file is damaged: "+err.Error())
		}
		if t.ended = t.final; t.ended {
			break
		}
		if superseded.IsZero() && t.superseded(time.Since(began)) {
			superseded = time.Now()
		} else if !superseded.IsZero() && time.Since(superseded) > linger {
			superseded, t.ended = time.Time{}, !t.moveToReplacement()
			continue
		}
		t.caughtUp.Store(superseded.IsZero())
		pause := poll
		if t.ledger != nil && superseded.IsZero() {
			pause = min(max(poll, time.Since(began)/50), slowestPoll)
		}
		if err := t.pause(pause); err != nil {
			return 0, err
		}
	}
	return 0, io.EOF
}

func (t *tail) advance(read []byte) {
	t.offset += int64(len(read))
	t.head = append(t.head, read[:min(len(read), edge-len(t.head))]...)
	t.last = keepLast(t.last, read)
	t.cursor.read = extentOf(t.offset, t.head, t.last)
	t.ledger.hold(t.follower, t.file, t.head)
	if t.ledger == nil && time.Since(t.noted) > noteEvery && recordSign.Match(t.last) && t.file.isAt(t.path) {
		// If it is still in place afterwards, none of them can have come after it.
		if others := t.others(); t.file.isAt(t.path) && t.intact() {
			t.cursor.Others, t.noted = spellExtents(others...), time.Now()
		}
	}
}

// intact reports whether the file still holds what was read.
func (t *tail) intact() bool {
	if t.file.packed {
		return true
	}
	head, last, err := edges(t.file, t.offset)
	return err == nil && bytes.Equal(head, t.head) && bytes.Equal(last, t.last)
}

// emptiedUnseen reports whether a file of which nothing has been read was filled, copied and truncated.
func (t *tail) emptiedUnseen() bool {
	if !t.file.isAt(t.path) {
		return false
	}
	copied := t.missed(t.cursor, nil)
	copied.close()
	return copied != nil
}

// superseded reports whether the writer has moved on from a file that has been quiet for so long.
func (t *tail) superseded(quiet time.Duration) bool {
	current, missing := os.Stat(t.path)
	if missing == nil && t.file.is(current) {
		return false
	}
	if missing == nil && current.Size() > 0 && !t.isBeingReplaced() {
		return true
	}
	if time.Since(t.looked) < lookEvery {
		return false
	}
	t.looked = time.Now()
	exists := t.locate()
	return t.hasSuccessor() || t.ledger != nil && !exists && missing != nil && quiet > linger
}

// locate learns from the name that the file has now, and reports whether it can still be written to there.
func (t *tail) locate() bool {
	found := t.find(func(n neighbour, file *logFile) bool {
		return t.file.is(n.FileInfo) || t.offset > 0 && t.cursor.read.starts(file)
	})
	defer found.close()
	return found != nil && t.file.is(found.opened)
}

// hasSuccessor reports whether a later file has been rotated too.
func (t *tail) hasSuccessor() bool {
	after := t.cursor
	after.finish()
	newer := t.missed(after, nil)
	defer newer.close()
	return newer != nil && !t.file.is(newer.opened) // or it has just grown
}
