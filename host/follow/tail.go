package follow

import (
	"bytes"
	"errors"
	"io"
	"os"
	"sync/atomic"
	"time"
)

// tail reads one file of a rotation. It waits at the end until the writer has moved on.
type tail struct {
	*follower
	file       *logFile
	offset     int64
	head, last []byte // the edges before offset
	ended      bool
	final      bool      // no more of this text will be written to file
	looked     time.Time // for rotated files
	caughtUp   atomic.Bool
}

func (t *tail) place() string { return t.cursor.String() }

func (t *tail) behind() bool { return !t.caughtUp.Load() }

func (t *tail) Seek(offset int64, whence int) (_ int64, err error) {
	if whence != io.SeekStart {
		return 0, errors.ErrUnsupported
	}
	t.offset = offset
	t.head, t.last, err = edges(t.file, offset)
	t.cursor.read = extentOf(t.offset, t.head, t.last)
	return offset, err
}

func (t *tail) Read(p []byte) (int, error) {
	var superseded time.Time // since when
	for !t.ended {
		written := t.file.written()
		n, err := t.file.ReadAt(p, t.offset)
		switch {
		case !t.file.packed && err != nil && err != io.EOF:
			return 0, err
		case !t.intact(): // checked after the read, whose bytes may already be those of the next file
			t.caughtUp.Store(false)
			t.moveToCopy()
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
			t.receiver.Lost(0, "a rotated file is damaged: "+err.Error())
		}
		if t.ended = t.final || !superseded.IsZero() && time.Since(superseded) > linger; t.ended {
			break
		}
		if superseded.IsZero() && t.superseded() {
			superseded = time.Now()
		}
		t.caughtUp.Store(superseded.IsZero())
		if err := t.pause(); err != nil {
			return 0, err
		}
	}
	return 0, io.EOF
}

func (t *tail) advance(read []byte) {
	t.offset += int64(len(read))
	t.head = append(t.head, read[:min(len(read), edge-len(t.head))]...)
	t.last = append(t.last, read[max(len(read)-edge, 0):]...)
	t.last = t.last[:copy(t.last, t.last[max(len(t.last)-edge, 0):])]
	t.cursor.read = extentOf(t.offset, t.head, t.last)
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
	if current, err := os.Stat(t.path); err != nil || !t.file.is(current) {
		return false
	}
	copied := t.missed(t.cursor, ignore)
	copied.close()
	return copied != nil
}

// moveToCopy goes on in the copy that was made of a truncated file.
func (t *tail) moveToCopy() {
	if found := t.find(func(file *logFile) bool { return t.cursor.read.starts(file) }); found != nil {
		t.file.close()
		t.file, t.final = found, true
		return
	}
	t.ended, t.final = true, true
	// A copy that ends sooner was made before the last lines were written, and those have been read.
	if found := t.find(t.startsAlike); found != nil {
		t.cursor.written = found.written()
		found.close()
		return
	}
	t.receiver.Lost(0, "it was truncated and no copy lies beside it, so any lines that had not been read yet are gone")
}

func (t *tail) startsAlike(file *logFile) bool {
	head := start(file, len(t.head))
	return len(head) > 0 && bytes.HasPrefix(t.head, head) && !bytes.Equal(head, start(t.file, len(head)))
}

// start returns up to size bytes.
func start(file *logFile, size int) []byte {
	head := make([]byte, size)
	n, _ := file.ReadAt(head, 0)
	return head[:n]
}

// superseded reports whether another file is at the path, and the writer has moved on from this one.
func (t *tail) superseded() bool {
	current, missing := os.Stat(t.path)
	if missing == nil && t.file.is(current) {
		return false
	}
	if missing == nil && current.Size() > 0 {
		return true
	}
	if time.Since(t.looked) < lookEvery {
		return false
	}
	t.looked = time.Now()
	after := t.cursor
	after.finish()
	newer := t.missed(after, ignore)
	defer newer.close()
	if newer == nil {
		return false
	}
	info, err := newer.file.Stat()
	return err == nil && !t.file.is(info) // or it has just grown
}
