package input

// A Windows event log is read as JSON lines, one for each record. Damage takes a line too, which starts
// with damageMark, so that counting lines finds a place again. NextBlock gives that line as an error.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/cepgen/cepgen/host/evtx"
	"github.com/cepgen/cepgen/runtime/scan"
)

const damageMark = '!'

var errLiveEventLog = errors.New("it is a Windows event log, which is rewritten in place, and so cannot be followed or read live; " +
	"give it as a plain input, or forward its events as XML or JSON")

func isEventLog(data *lookahead) bool {
	head := data.until(func(head []byte) bool {
		return len(head) >= len(evtx.Magic) || !bytes.HasPrefix([]byte(evtx.Magic), head)
	})
	return bytes.HasPrefix(head, []byte(evtx.Magic))
}

// eventLog is the text of a log.
type eventLog struct {
	in      *Input
	records *evtx.Reader
	copy    *os.File // of a log that can only be read from start to end
	fault   error    // that cut the copy short
	buffer  []byte
	ready   []byte // the end of buffer that has not been read
	err     error
}

func (in *Input) openEventLog(data *lookahead, o Options) error {
	if o.Live {
		return errLiveEventLog
	} else if o.Format != scan.Detect && o.Format != scan.FormatJSONLines {
		return fmt.Errorf("it is a Windows event log, and cannot be read as %s; leave out --format", o.Format)
	}
	log := &eventLog{in: in}
	file, err := log.seekable(data)
	if err == nil {
		log.records, err = evtx.NewReader(file, file.Size())
	}
	if err != nil {
		log.close()
		return err
	}
	in.log, in.text, in.Config.Format = log, &lookahead{source: log}, scan.FormatJSONLines
	return nil
}

// seekable gives the log's bytes in any order, since its oldest records may lie anywhere.
func (l *eventLog) seekable(data *lookahead) (*io.SectionReader, error) {
	if file, ok := l.in.raw.source.(*os.File); ok && l.in.Size > 0 && !l.in.Compressed {
		at, err := file.Seek(0, io.SeekCurrent)
		start := at - l.in.Progress()
		return io.NewSectionReader(file, start, l.in.Size-start), err
	}
	var err error
	var size int64
	if l.copy, err = os.CreateTemp("", "cepgen-*.evtx"); err == nil {
		_ = os.Remove(l.copy.Name()) // Windows refuses, until it is closed
		if size, err = io.Copy(l.copy, data); err == data.err {
			l.fault, err = err, nil
		}
	}
	if err != nil {
		return nil, fmt.Errorf("an event log that is gzipped or piped needs a temporary copy: %w", err)
	}
	return io.NewSectionReader(l.copy, 0, size), nil
}

func (l *eventLog) close() {
	if l != nil && l.copy != nil {
		l.copy.Close()
		_ = os.Remove(l.copy.Name())
		l.copy = nil
	}
}

func (l *eventLog) Read(p []byte) (int, error) {
	if len(l.ready) == 0 {
		l.fill()
	}
	if len(l.ready) == 0 {
		return 0, l.err
	}
	n := copy(p, l.ready)
	l.ready = l.ready[n:]
	return n, nil
}

func (l *eventLog) fill() {
	text := l.buffer[:0]
	for l.err == nil && len(text) < blockSize {
		var err error
		text, err = l.records.Append(text)
		if damage, ok := errors.AsType[*evtx.Damage](err); ok {
			text = append(append(text, damageMark), damage.Error()...)
		} else if err != nil {
			l.err = cmp.Or(l.fault, err)
			l.close()
			break
		}
		text = append(text, '\n')
	}
	l.buffer, l.ready = text, text
	if l.in.Size > 0 {
		l.in.raw.count.Store(int64(l.records.Progress() * float64(l.in.Size)))
	}
}

// endAtDamage takes for b the lines among its first size bytes that come before any damage, or else that damage.
func (in *Input) endAtDamage(b *Block, size int) error {
	if b.Data[0] == damageMark {
		line := in.consume(b.Data, bytes.IndexByte(b.Data, '\n')+1)
		b.Data = b.Data[:0]
		return &scan.Error{Line: b.At.Line, Cause: string(line[1 : len(line)-1])}
	}
	if end := bytes.Index(b.Data[:size], []byte{'\n', damageMark}); end >= 0 {
		size = end + 1
	}
	b.Data = in.consume(b.Data, size)
	return nil
}
