package follow

import (
	"compress/gzip"
	"io"
	"io/fs"
	"math"
	"os"
	"time"
)

// logFile is one file of a rotation. One that rotation has gzipped reads as it did before.
type logFile struct {
	file   *os.File
	packed bool
	text   *gzip.Reader
	at     int64 // in text
}

func openFile(path string, packed bool) (*logFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return &logFile{file: file, packed: packed}, nil
}

// ReadAt has to unpack a gzipped file from its start whenever it goes back in it.
func (l *logFile) ReadAt(p []byte, offset int64) (n int, err error) {
	if !l.packed {
		return l.file.ReadAt(p, offset)
	}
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

// is reports whether l is the file that info describes.
func (l *logFile) is(info fs.FileInfo) bool {
	mine, err := l.file.Stat()
	return err == nil && os.SameFile(mine, info)
}

// written returns when the file last changed, or the zero time if that is not known.
func (l *logFile) written() time.Time {
	if info, err := l.file.Stat(); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

// close does nothing if l is nil.
func (l *logFile) close() {
	if l != nil {
		l.file.Close()
	}
}
