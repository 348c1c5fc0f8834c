package input

import (
	"bytes"
	"io"
	"slices"

	"github.com/cepgen/cepgen/runtime/scan"
)

// blockSize lets a block and its events stay in a core's cache.
const blockSize = 64 << 10

// Block is a run of whole records, which decodes without the others.
type Block struct {
	Data []byte
	At   scan.Position
}

// Splittable reports whether the input can be read with NextBlock.
func (in *Input) Splittable() bool { return Splittable(in.Config.Format) }

// Splittable reports whether a format's records end where lines do.
func Splittable(f scan.Format) bool { return f != scan.FormatJSON && f != scan.FormatXML }

// NextBlock reads into b, reusing its Data. It waits only until it has one whole record, and gives
// io.EOF at the end. A *scan.Error names a record that was dropped for its size; more may follow.
// After any other error, Data is the start of a record that was cut short.
func (in *Input) NextBlock(b *Block) error {
	b.Data, b.At = b.Data[:0], in.next
	for {
		seen := len(b.Data)
		room := blockSize - seen%blockSize
		b.Data = slices.Grow(b.Data, room)
		n, err := io.ReadAtLeast(in.text, b.Data[seen:seen+room], 1)
		b.Data = b.Data[:seen+n]
		size := 0
		switch {
		case err == io.EOF && seen > 0:
			size = seen
		case err != nil:
			return err
		case bytes.IndexByte(b.Data[seen:], '\n') >= 0:
			size = in.wholeRecords(b.Data)
		}
		if size > 0 && in.log != nil {
			return in.endAtDamage(b, size)
		} else if size > 0 {
			b.Data = in.consume(b.Data, size)
			return nil
		}
		if len(b.Data) > in.Config.Limits.RecordSize() {
			in.dropLine(b.Data)
			b.Data = b.Data[:0]
			return in.Config.Limits.TooLarge(b.At.Line)
		}
	}
}

// Whole reports whether a block ends where a record does. Only the last may not.
func (in *Input) Whole(data []byte) bool { return in.wholeRecords(data) == len(data) }

func (in *Input) wholeRecords(data []byte) int {
	if in.Config.Format == scan.FormatCSV {
		return in.Config.Dialect.WholeRows(data)
	}
	return len(wholeLines(data))
}

// consume moves past the first size bytes of data, and keeps the others for the next block.
func (in *Input) consume(data []byte, size int) []byte {
	in.text.unread(data[size:])
	in.next.Line += bytes.Count(data[:size], []byte("\n"))
	in.next.Offset += int64(size)
	return data[:size]
}

// dropLine passes over the line that data starts, using data as its buffer.
func (in *Input) dropLine(data []byte) {
	for {
		if end := bytes.IndexByte(data, '\n'); end >= 0 {
			in.consume(data, end+1)
			return
		}
		in.consume(data, len(data))
		n, err := io.ReadAtLeast(in.text, data[:cap(data)], 1)
		if data = data[:n]; err != nil {
			return // the next read meets the error again
		}
	}
}
