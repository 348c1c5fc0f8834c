package scan

import (
	"bytes"
	"fmt"
	"io"
	"slices"
)

// On a slice, the window is the whole input. On a reader it is a buffer that is refilled when a
// token runs off its end, and only the unread bytes are carried over. While values are held, a full
// buffer is retired instead of overwritten, and Release makes it spare again. An error cuts the
// window short at the fault, so every loop stops as it would at the end of the input.

const (
	windowSize    = 64 << 10
	minRead       = 2 << 10
	maxEmptyReads = 100
	byteOrderMark = "\xef\xbb\xbf"
)

// window is the part of the input that a tokenizer can see. A tokenizer leaves pos at the start of
// a token until it has all of it, because fill keeps only what lies from there on.
type window struct {
	Limits Limits
	// BeforeRead, if set, is called before each Read, which may block.
	BeforeRead func()

	buf  []byte
	pos  int
	base int64 // the offset of buf[0]

	line       int
	lazyLines  bool // line is that of buf[counted], and is brought up to date on demand
	counted    int
	err        error
	hiddenSize int // len(buf) before an error cut it short

	reader  io.Reader // nil on a slice
	readErr error     // what ended the reader; io.EOF once that has been reported

	retains    bool
	retainedAt int64

	// guard, if set, is asked before each read whether the record may grow.
	guard interface{ mayRead() bool }

	held      bool
	heldAt    int64
	heldArena int // the size of the arena at that time

	own     []byte   // the buffer behind buf, when there is a reader
	retired [][]byte // earlier buffers that held values point into
	spare   [][]byte
	arena   []byte // values that differ from their spelling
}

func (w *window) reset(data []byte, r io.Reader, at Position) {
	w.Release()
	w.buf, w.pos, w.base = slices.Clip(data), 0, at.Offset
	w.line, w.counted = max(at.Line, 1), 0
	w.reader, w.readErr, w.err, w.retains = r, nil, nil, false
	w.arena = w.arena[:0]
	if r != nil {
		w.buf = w.own[:0]
	}
}

// Offset is the offset of the next unread byte.
func (w *window) Offset() int64 { return w.base + int64(w.pos) }

// Position is where the next unread byte stands.
func (w *window) Position() Position { return Position{Line: w.lineAt(w.pos), Offset: w.Offset()} }

// Hold keeps the latest token's values, and all later ones, valid until Release. The bytes read
// meanwhile count towards the limit on a record's size.
func (w *window) Hold() { w.held, w.heldAt, w.heldArena = true, w.Offset(), len(w.arena) }

// Retain keeps the input from an offset on for Since, until the next call, or until that passes the
// limit on a record's size. The offset must not lie before the latest token.
func (w *window) Retain(offset int64) { w.retains, w.retainedAt = true, offset }

// retained returns how many bytes before pos must stay in the window.
func (w *window) retained() int {
	size := w.Offset() - w.retainedAt
	if !w.retains || size < 0 || size > int64(min(w.pos, w.Limits.RecordSize())) {
		return 0
	}
	return int(size)
}

// Release ends a Hold.
func (w *window) Release() {
	if w.reader != nil {
		w.spare = append(w.spare, w.retired...)
		w.retired, w.arena = w.retired[:0], w.arena[:0]
	} else if w.held {
		w.arena = w.arena[:w.heldArena]
	}
	w.held = false
}

// Err is the error that stopped the tokenizer: an *Error, or the reader's own.
func (w *window) Err() error {
	if w.held && w.Offset()-w.heldAt > int64(w.Limits.RecordSize()) {
		w.failTooLarge()
	}
	return w.err
}

func (w *window) lineAt(i int) int {
	if w.lazyLines && i > w.counted {
		w.line += bytes.Count(w.buf[w.counted:i], []byte{'\n'})
		w.counted = i
	}
	return w.line
}

// fail records the first error, and hides the unread bytes, so that fast paths need not check for one.
func (w *window) fail(err error) {
	if w.err == nil {
		w.err, w.hiddenSize, w.buf = err, len(w.buf), w.buf[:w.pos]
	}
}

func (w *window) failf(format string, args ...any) {
	if w.err == nil {
		w.fail(&Error{Line: w.lineAt(w.pos), Cause: fmt.Sprintf(format, args...)})
	}
}

func (w *window) failTooLarge() { w.fail(w.Limits.TooLarge(w.lineAt(w.pos))) }

// resume undoes fail.
func (w *window) resume() {
	if w.err != nil {
		w.err, w.buf = nil, w.buf[:w.hiddenSize]
	}
	w.Release()
}

// fill reads more input, and reports whether there was any. It may move the unread bytes.
func (w *window) fill() bool {
	if w.reader == nil || w.err != nil {
		return false
	}
	size := int64(len(w.buf) - w.pos)
	if w.held {
		size += w.Offset() - w.heldAt
	}
	if size > int64(w.Limits.RecordSize()) || w.guard != nil && !w.guard.mayRead() {
		w.failTooLarge()
		return false
	}
	if w.readErr == nil && w.read() {
		return true
	}
	if w.readErr != io.EOF {
		w.fail(w.readErr)
		w.readErr = io.EOF
		w.hiddenSize = w.pos // what is left is a part of a record
	}
	return false
}

func (w *window) read() bool {
	if cap(w.buf)-len(w.buf) < minRead {
		w.makeRoom()
	}
	if w.BeforeRead != nil {
		w.BeforeRead()
	}
	for range maxEmptyReads {
		n, err := w.reader.Read(w.buf[len(w.buf):cap(w.buf)])
		w.buf, w.readErr = w.buf[:len(w.buf)+n], err
		if n > 0 || err != nil {
			return n > 0
		}
	}
	w.readErr = io.ErrNoProgress
	return false
}

// makeRoom moves the unread bytes to the front of a buffer: another one, if values are held.
func (w *window) makeRoom() {
	w.lineAt(w.pos)
	retained := w.retained()
	unread := w.buf[w.pos-retained:]
	size := max(windowSize, 2*len(unread))
	if w.held {
		w.retired = append(w.retired, w.own)
		w.own = nil
		if n := len(w.spare); n > 0 {
			w.own, w.spare = w.spare[n-1], w.spare[:n-1]
		}
	}
	if cap(w.own) < size {
		w.own = make([]byte, 0, size)
	}
	w.base += int64(w.pos - retained)
	w.buf, w.pos, w.counted = append(w.own[:0], unread...), retained, retained
}

// need reports whether n bytes can be seen from pos on, reading more if it must.
func (w *window) need(n int) bool {
	for len(w.buf)-w.pos < n {
		if !w.fill() {
			return false
		}
	}
	return true
}

// await reads until a new byte c has come, so that a long token is not scanned again at each
// read. It reports whether any byte came.
func (w *window) await(c byte) bool {
	came := false
	for {
		seen := len(w.buf) - w.pos
		if !w.fill() {
			return came && w.err == nil
		}
		came = true
		if bytes.IndexByte(w.buf[w.pos+seen:], c) >= 0 {
			return true
		}
	}
}

// at reports whether the unread input starts with text. It reads no further than the first difference.
func (w *window) at(text string) bool {
	for i := range len(text) {
		if !w.need(i+1) || w.buf[w.pos+i] != text[i] {
			return false
		}
	}
	return true
}

// skipMark passes over a byte-order mark. Files that were joined have them in the middle too.
func (w *window) skipMark() bool {
	if !w.at(byteOrderMark) {
		return false
	}
	w.pos += len(byteOrderMark)
	return true
}

// skipTo drops input up to the next c, and reports whether there is one.
func (w *window) skipTo(c byte) bool {
	for {
		if i := bytes.IndexByte(w.buf[w.pos:], c); i >= 0 {
			w.pos += i
			return true
		}
		w.pos = len(w.buf)
		if !w.fill() {
			return false
		}
	}
}

// skipLine drops the rest of the line, with its end.
func (w *window) skipLine() {
	if w.skipTo('\n') {
		w.pos++
		w.line++
	}
}

// recycle frees the arena for a new token's values, unless earlier ones must stay valid.
func (w *window) recycle() {
	if w.reader != nil && !w.held {
		w.arena = w.arena[:0]
	}
}

// keep copies b to the arena.
func (w *window) keep(b []byte) []byte {
	start := len(w.arena)
	w.arena = append(w.arena, b...)
	return w.arena[start:]
}
