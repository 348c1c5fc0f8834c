package follow

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"regexp"
	"slices"
	"strings"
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

// edges reads the first and the last bytes before an offset.
func edges(file io.ReaderAt, offset int64) (head, last []byte, err error) {
	size := min(offset, edge)
	head, last = make([]byte, size), make([]byte, size)
	if _, err = file.ReadAt(head, 0); err == nil {
		_, err = file.ReadAt(last, offset-size)
	}
	return head, last, err
}

var recordSign = regexp.MustCompile(`\d\d:\d\d|\d{10}|\{"`)

// isDistinctive reports whether the first bytes of a file hold a record. A header or a banner alone
// may start any number of files.
func isDistinctive(file io.ReaderAt, size int64) bool {
	head, last, err := edges(file, size)
	return err == nil && (recordSign.Match(head) || recordSign.Match(last))
}

// origin returns the extent that a file was when it was read, or the zero extent. It may have grown since.
func origin(file *logFile, read []extent) (found extent, grown bool) {
	// In this order, a gzipped file is unpacked once.
	for _, e := range slices.SortedFunc(slices.Values(read), func(a, b extent) int { return cmp.Compare(a.size, b.size) }) {
		if !e.starts(file) {
			continue
		}
		if n, _ := file.ReadAt(make([]byte, 1), e.size); n == 0 {
			return e, false
		} else if isDistinctive(file, e.size) {
			found, grown = e, true
		}
	}
	return found, grown
}

// agree reports whether one text is the start of the other.
func agree(a, b []byte) bool { return bytes.HasPrefix(a, b) || bytes.HasPrefix(b, a) }

func spellExtents(extents ...extent) string {
	var text []byte
	for _, e := range extents {
		text = fmt.Appendf(text, " %d:%08x", e.size, e.sum)
	}
	return string(text)
}

func parseExtents(text string) (extents []extent) {
	for word := range strings.FieldsSeq(text) {
		var e extent
		if _, err := fmt.Sscanf(word, "%d:%x", &e.size, &e.sum); err != nil || e.size < 0 {
			break
		}
		extents = append(extents, e)
	}
	return extents
}
