package follow

import (
	"fmt"
	"hash/crc32"
	"io"
	"strings"
	"time"
)

// edge is how much of a file's start, and of what was last read, identifies it.
const edge = 1024

// extent identifies the first bytes of a file.
type extent struct {
	size int64
	sum  uint32
}

func extentOf(size int64, head, last []byte) extent {
	return extent{size, crc32.Update(crc32.ChecksumIEEE(head), crc32.IEEETable, last)}
}

// starts reports whether a file starts with e.
func (e extent) starts(file io.ReaderAt) bool {
	head, last, err := edges(file, e.size)
	return err == nil && extentOf(e.size, head, last) == e
}

// fills reports whether e is all of a file.
func (e extent) fills(file io.ReaderAt) bool {
	if !e.starts(file) {
		return false
	}
	n, _ := file.ReadAt(make([]byte, 1), e.size)
	return n == 0
}

// edges reads the first and the last bytes before an offset.
func edges(file io.ReaderAt, offset int64) (head, last []byte, err error) {
	size := min(offset, edge)
	head, last = make([]byte, size), make([]byte, size)
	if _, err = file.ReadAt(head, 0); err == nil {
		_, err = file.ReadAt(last, offset-size)
	}
	return head, last, err
}

// maxFinished is more than the number of rotations by which compression lags.
const maxFinished = 3

// cursor is how far a rotation has been read.
type cursor struct {
	read    extent    // of the file that is being read
	written time.Time // when that had last changed; files that changed later are still to come
	// finished holds the files before it, which look new again if compressing them changes their time.
	finished []extent
}

func (c cursor) String() string {
	text := fmt.Sprintf("%d %d:%08x", c.written.UnixNano(), c.read.size, c.read.sum)
	for _, e := range c.finished {
		text += fmt.Sprintf(" %d:%08x", e.size, e.sum)
	}
	return text
}

// parseCursor gives the zero cursor for the empty text.
func parseCursor(text string) (c cursor) {
	words := strings.NewReader(text)
	var written int64
	if _, err := fmt.Fscanf(words, "%d %d:%x", &written, &c.read.size, &c.read.sum); err != nil {
		return cursor{}
	}
	for c.written = time.Unix(0, written); ; {
		var e extent
		if _, err := fmt.Fscanf(words, " %d:%x", &e.size, &e.sum); err != nil {
			return c
		}
		c.finished = append(c.finished, e)
	}
}

// finish moves c past the file that is being read.
func (c *cursor) finish() {
	if c.read.size > 0 {
		c.finished = append([]extent{c.read}, c.finished[:min(len(c.finished), maxFinished-1)]...)
	}
	c.read = extent{}
}
