package follow

import (
	"compress/gzip"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/cepgen/cepgen/host/sharedfile"
)

// logFile is one file of a rotation. One that rotation has gzipped reads as it did before.
type logFile struct {
	file   *os.File
	opened fs.FileInfo
	packed bool

	// These are for a packed file.
	text     *gzip.Reader
	at       int64  // in text
	head     []byte // of text, which is asked for often
	measured extent // all of it
}

func openFile(path string) (*logFile, error) {
	file, err := sharedfile.Open(path)
	if err != nil {
		return nil, err
	}
	l := &logFile{file: file}
	if l.opened, err = file.Stat(); err != nil {
		file.Close()
		return nil, err
	}
	l.packed = string(l.start(2)) == "\x1f\x8b" || filepath.Ext(path) == ".gz" && l.opened.Size() < 2
	return l, nil
}

// ReadAt has to unpack a gzipped file from its start whenever it goes back in it.
func (l *logFile) ReadAt(p []byte, offset int64) (n int, err error) {
	if !l.packed {
		return l.file.ReadAt(p, offset)
	}
	if l.head == nil {
		l.head = make([]byte, edge)
		n, _ := l.unpack(l.head, 0)
		l.head = l.head[:n]
	}
	if offset+int64(len(p)) <= int64(len(l.head)) {
		return copy(p, l.head[offset:]), nil
	}
	return l.unpack(p, offset)
}

func (l *logFile) unpack(p []byte, offset int64) (n int, err error) {
	if l.text == nil || offset < l.at {
		if l.text, err = gzip.NewReader(io.NewSectionReader(l.file, 0, math.MaxInt64)); err != nil {
			return 0, err
		}
		l.at = 0
	}
	skipped, err := io.CopyN(io.Discard, l.text, offset-l.at)
	for n < len(p) && err == nil {
		var more int
		more, err = l.text.Read(p[n:])
		n += more
	}
	if l.at += skipped + int64(n); n == len(p) {
		return n, nil
	}
	return n, err
}

// start returns up to size bytes.
func (l *logFile) start(size int) []byte {
	head := make([]byte, size)
	n, _ := l.ReadAt(head, 0)
	return head[:n]
}

// whole returns the extent of all the text. If a packed file is cut short, that comes with an error.
func (l *logFile) whole() (e extent, err error) {
	if !l.packed {
		size := l.info().Size()
		head, last, err := edges(l, size)
		return extentOf(size, head, last), err
	}
	if l.measured.size > 0 {
		return l.measured, nil
	}
	var size int64
	var last []byte
	for buffer := make([]byte, 64<<10); err == nil; {
		var n int
		n, err = l.unpack(buffer, size)
		size, last = size+int64(n), keepLast(last, buffer[:n])
	}
	if e = extentOf(size, l.start(edge), last); err != io.EOF {
		return e, err
	}
	l.measured = e
	return e, nil
}

// keepLast moves the last edge of a text past more of it.
func keepLast(last, more []byte) []byte {
	last = append(last, more[max(len(more)-edge, 0):]...)
	return last[:copy(last, last[max(len(last)-edge, 0):])]
}

// isStartOf reports whether a plain file holds all that l does.
func (l *logFile) isStartOf(other *logFile) bool {
	if !agree(l.start(edge), other.start(edge)) {
		return false
	}
	whole, err := l.whole()
	return err == nil && whole.starts(other)
}

// is reports whether l is the file that info describes.
func (l *logFile) is(info fs.FileInfo) bool { return os.SameFile(l.opened, info) }

// isAt reports whether a path leads to l.
func (l *logFile) isAt(path string) bool {
	info, err := os.Stat(path)
	return err == nil && l.is(info)
}

// info describes the file as it is now, if that can be known.
func (l *logFile) info() fs.FileInfo {
	if info, err := l.file.Stat(); err == nil {
		return info
	}
	return l.opened
}

// written returns when the file last changed.
func (l *logFile) written() time.Time { return l.info().ModTime() }

// close does nothing if l is nil.
func (l *logFile) close() {
	if l != nil {
		l.file.Close()
	}
}
