package input

import (
	"bytes"
	"io"
	"slices"
)

const (
	sampleSize = 1 << 20 // the most that detection looks at
	readSize   = 64 << 10
)

// lookahead is a reader whose next bytes can be examined, without waiting for more than have come.
type lookahead struct {
	source io.Reader
	head   []byte
	taken  []byte // head before the last Read, if that read from it
	err    error  // that follows head
}

// grow adds to head, and reports whether it could.
func (l *lookahead) grow() bool {
	if l.err != nil || len(l.head) >= sampleSize {
		return false
	}
	l.head = slices.Grow(l.head, readSize)
	n, err := io.ReadAtLeast(l.source, l.head[len(l.head):cap(l.head)], 1)
	l.head, l.err = l.head[:len(l.head)+n], err
	return n > 0
}

// until grows head until it is enough, or cannot grow.
func (l *lookahead) until(enough func(head []byte) bool) []byte {
	for !enough(l.head) && l.grow() {
	}
	return l.head
}

// signature is head, with enough bytes for any magic number. No record is shorter.
func (l *lookahead) signature() []byte {
	return l.until(func(head []byte) bool { return len(head) >= 4 })
}

// lines is head without a last line that may be incomplete.
func (l *lookahead) lines() []byte {
	if l.err == io.EOF {
		return l.head
	}
	return wholeLines(l.head)
}

func wholeLines(text []byte) []byte { return text[:bytes.LastIndexByte(text, '\n')+1] }

func (l *lookahead) Read(p []byte) (n int, err error) {
	if l.taken = l.head; len(l.head) > 0 {
		n = copy(p, l.head)
		l.head = l.head[n:]
		return n, nil
	}
	if l.head, l.taken = nil, nil; l.err == nil {
		n, l.err = l.source.Read(p)
	}
	if n > 0 {
		return n, nil
	}
	return 0, l.err
}

// unread puts back b, which must be the end of what was last read.
func (l *lookahead) unread(b []byte) {
	if len(b) <= len(l.taken)-len(l.head) {
		l.head = l.taken[len(l.taken)-len(l.head)-len(b):]
	} else {
		l.head, l.taken = slices.Concat(b, l.head), nil
	}
}
