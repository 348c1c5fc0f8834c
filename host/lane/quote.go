package lane

import (
	"bytes"
	"errors"
	"io"

	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/runtime/decode"
	"github.com/cepgen/cepgen/runtime/scan"
)

// Quote returns the text of the record that e, one of p's own entries, came from.
func (p *Chunk) Quote(e *decode.Entry) []byte {
	if p.batch != nil {
		return bytes.TrimSpace(p.batch.record(p.block.Data, int64(e.Line)))
	}
	if p.config == nil {
		return bytes.TrimSpace(p.block.Data)
	}
	if !input.Splittable(p.config.Format) {
		return p.quoteDocument(e)
	}
	text := p.block.Data[p.startOfLine(e.Line):]
	size := lineLength(text)
	for p.config.Format == scan.FormatCSV && size < len(text) && p.config.Dialect.WholeRows(text[:size]) == 0 && size < blockQuote {
		size += lineLength(text[size:])
	}
	return bytes.TrimRight(text[:size], "\r\n")
}

// blockQuote bounds the search for the end of a row whose quotes span lines.
const blockQuote = 64 << 10

func lineLength(text []byte) int {
	if end := bytes.IndexByte(text, '\n'); end >= 0 {
		return end + 1
	}
	return len(text)
}

// startOfLine returns the index in the block at which a line starts.
func (p *Chunk) startOfLine(line int) int {
	if p.quoted.Line == 0 || p.quoted.Line > line {
		p.quoted = scan.Position{Line: p.block.At.Line}
	}
	for ; p.quoted.Line < line; p.quoted.Line++ {
		p.quoted.Offset += int64(lineLength(p.block.Data[p.quoted.Offset:]))
	}
	return int(p.quoted.Offset)
}

// quoteDocument returns the text between an entry and the one before it. After a syntax error,
// which has no end, it goes on to the line of the next entry.
func (p *Chunk) quoteDocument(e *decode.Entry) []byte {
	entries, text := p.Batch.Entries, p.block.Data
	index := func(e *decode.Entry) int { return int(min(max(e.Offset-p.block.At.Offset, 0), int64(len(text)))) }
	at := 0
	for &entries[at] != e {
		at++
	}
	start, end := 0, index(e)
	for i := at - 1; i >= 0 && start == 0; i-- {
		if entries[i].Offset < e.Offset {
			start = index(&entries[i])
		}
	}
	if e.Type == decode.Rejected && errors.As(p.Batch.Cause(e), new(*scan.Error)) {
		if end = len(text); at+1 < len(entries) {
			if end = p.startOfLine(entries[at+1].Line); end <= index(e) {
				end = max(index(e), index(&entries[at+1]))
			}
		}
	} else if line := p.startOfLine(e.Line); line < end {
		start = max(start, line)
	}
	return bytes.TrimSpace(bytes.TrimLeft(text[min(start, end):end], ", \t\r\n"))
}

// transcript keeps what a decoder has read since its latest entry.
type transcript struct {
	reader io.Reader
	text   []byte
	at     scan.Position // of text
	limit  int           // on the size of a record
}

const transcriptRead = 256 << 10

func (t *transcript) Read(p []byte) (int, error) {
	p = p[:min(len(p), transcriptRead)]
	most := t.limit + t.limit/4 + 2*transcriptRead
	if len(t.text)+len(p) > most {
		t.drop(len(t.text) - t.limit)
	}
	// Left to append, the many small steps up to a huge record would take several times its size.
	if need := len(t.text) + len(p); need > cap(t.text) {
		t.text = append(make([]byte, 0, min(4*need, most)), t.text...)
	}
	n, err := t.reader.Read(p)
	t.text = append(t.text, p[:n]...)
	return n, err
}

func (t *transcript) drop(size int) {
	t.at.Line += bytes.Count(t.text[:size], []byte("\n"))
	t.at.Offset += int64(size)
	t.text = t.text[:copy(t.text, t.text[size:])]
}

// copyTo gives p the text of its entries.
func (t *transcript) copyTo(p *Chunk) {
	if entries := p.Batch.Entries; len(entries) > 0 {
		p.block.Data, p.block.At = append(p.block.Data[:0], t.text...), t.at
		t.drop(int(min(max(entries[len(entries)-1].Offset-t.at.Offset, 0), int64(len(t.text)))))
	}
}
