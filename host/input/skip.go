package input

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/cepgen/cepgen/runtime/scan"
)

// Next is where the next block starts.
func (in *Input) Next() scan.Position { return in.next }

// Verbatim reports whether the text so far is the file's own bytes. Any goroutine may ask.
func (in *Input) Verbatim() bool {
	return in.direct && !in.guesser.converted.Load() && !in.holes.skipped.Load()
}

// SkipTo moves on to where an earlier reading of the same input started a block. If the text was
// Verbatim up to there, file may be what the input reads, and is then sought instead of read.
func (in *Input) SkipTo(at scan.Position, file io.Seeker) error {
	if at.Line <= in.next.Line {
		return nil
	}
	if file != nil && in.direct {
		offset, err := file.Seek(in.markSize+at.Offset, io.SeekStart)
		in.raw.count.Store(offset)
		in.text, in.next = in.asUTF8(&in.raw), at
		return err
	}
	// Lines are counted, since the length of converted text can depend on how it was read.
	buffer := make([]byte, readSize)
	for in.next.Line < at.Line {
		n, err := io.ReadAtLeast(in.text, buffer, 1)
		if err == io.EOF {
			return errors.New("it ends before the place that was reached")
		} else if err != nil {
			return err
		}
		in.consume(buffer[:n], afterLines(buffer[:n], at.Line-in.next.Line))
	}
	if in.log != nil && in.next.Offset != at.Offset { // it can wrap around with its size and header unchanged
		return errors.New("the event log has changed in the part that was read")
	}
	if in.unpacked == nil { // whose offsets must stay true
		in.next = at
	}
	return nil
}

// afterLines returns the length of the first lines of text, or of all of it.
func afterLines(text []byte, lines int) (size int) {
	if bytes.Count(text, []byte("\n")) < lines {
		return len(text)
	}
	for range lines {
		size += bytes.IndexByte(text[size:], '\n') + 1
	}
	return size
}

// Obvious returns the format of a small message that can be decoded as it is, which spares the
// buffers of New.
func Obvious(message []byte, o Options) (scan.Format, bool) {
	text := bytes.TrimSpace(message)
	switch {
	case len(text) == 0:
		return scan.FormatJSONLines, true
	case len(message) > min(blockSize, o.Limits.RecordSize()) || o.Encoding != "" || o.Format == scan.FormatCSV,
		text[0] >= utf8.RuneSelf || !utf8.Valid(text) || bytes.ContainsAny(text, "\x00\r\n"),
		bytes.HasPrefix(text, []byte("<?")):
		return 0, false
	case o.Format != scan.Detect:
		return o.Format, true
	case o.Lines:
		return scan.FormatLines, len(o.Fields) == 0
	case text[0] == '<':
		return scan.FormatXML, true
	}
	return scan.FormatJSON, text[0] == '{' || text[0] == '['
}
