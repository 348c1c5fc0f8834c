package follow

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"time"
)

// edge is how much of a file's start, and of what was last read, identifies it.
const edge = 1024

// cursor identifies the part of a file that has been read.
type cursor struct {
	offset int64
	sum    uint32
}

func (c cursor) String() string { return fmt.Sprintf("%d %08x", c.offset, c.sum) }

// parseCursor gives the zero cursor for the empty text.
func parseCursor(text string) (c cursor) {
	_, _ = fmt.Sscanf(text, "%d %x", &c.offset, &c.sum)
	return c
}

func cursorOf(offset int64, head, last []byte) cursor {
	return cursor{offset, crc32.Update(crc32.ChecksumIEEE(head), crc32.IEEETable, last)}
}

func cursorAt(file *os.File, offset int64) (cursor, error) {
	head, last, err := edges(file, offset)
	return cursorOf(offset, head, last), err
}

func (c cursor) fits(file *os.File) bool {
	found, err := cursorAt(file, c.offset)
	return err == nil && found == c
}

// edges reads the first and the last bytes before an offset.
func edges(file *os.File, offset int64) (head, last []byte, err error) {
	size := min(offset, edge)
	head, last = make([]byte, size), make([]byte, size)
	if _, err = file.ReadAt(head, 0); err == nil {
		_, err = file.ReadAt(last, offset-size)
	}
	return head, last, err
}

// tail reads one file of a rotation. It waits at the end until the writer has moved on.
type tail struct {
	*follower
	file       *os.File
	offset     int64
	head, last []byte // the edges before offset
	lost       bool   // the file was truncated, and has no copy
}

func (t *tail) cursor() string { return cursorOf(t.offset, t.head, t.last).String() }

func (t *tail) Seek(offset int64, whence int) (_ int64, err error) {
	if whence != io.SeekStart {
		return 0, errors.ErrUnsupported
	}
	t.offset = offset
	t.head, t.last, err = edges(t.file, offset)
	return offset, err
}

func (t *tail) Read(p []byte) (int, error) {
	for leaving := false; !t.lost; {
		n, err := t.file.ReadAt(p, t.offset)
		switch {
		case err != nil && err != io.EOF:
			return 0, err
		case !t.intact(): // checked after the read, whose bytes may already be those of the next file
			t.moveToCopy()
			continue
		case n > 0:
			t.advance(p[:n])
			return n, nil
		case leaving:
			return 0, io.EOF
		}
		leaving = t.superseded()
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
}

// intact reports whether the file still holds what was read.
func (t *tail) intact() bool {
	head, last, err := edges(t.file, t.offset)
	return err == nil && bytes.Equal(head, t.head) && bytes.Equal(last, t.last)
}

// moveToCopy goes on in the copy that was made of a truncated file.
func (t *tail) moveToCopy() {
	found := t.find(cursorOf(t.offset, t.head, t.last).fits, false)
	if found != nil {
		t.file.Close()
		t.file = found
		return
	}
	t.lost = true
	// A copy that ends sooner was made before the last lines were written, and those have been read.
	if found = t.find(t.startsAlike, false); found != nil {
		found.Close()
		return
	}
	t.receiver.Lost(0, "it was truncated and no copy lies beside it, so any lines that had not been read yet are gone")
}

func (t *tail) startsAlike(file *os.File) bool {
	head := make([]byte, len(t.head))
	n, _ := file.ReadAt(head, 0)
	return n > 0 && bytes.HasPrefix(t.head, head[:n]) && !bytes.Equal(head[:n], t.currentHead(n))
}

func (t *tail) currentHead(size int) []byte {
	head := make([]byte, size)
	n, _ := t.file.ReadAt(head, 0)
	return head[:n]
}

// superseded reports whether another file is at the path, and the writer has moved on from this one.
func (t *tail) superseded() bool {
	mine, err := t.file.Stat()
	current, missing := os.Stat(t.path)
	if err != nil || missing == nil && os.SameFile(mine, current) {
		return false
	}
	if missing == nil && current.Size() > 0 {
		return true
	}
	newer := t.missed(mine.ModTime())
	if newer != nil {
		newer.Close()
	}
	return newer != nil
}

// close returns when the file was last written, or the zero time if it is not known.
func (t *tail) close() time.Time {
	defer t.file.Close()
	if info, err := t.file.Stat(); err == nil && !t.lost {
		return info.ModTime()
	}
	return time.Time{}
}
