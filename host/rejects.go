package host

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/decode"
	"github.com/cepgen/cepgen/runtime/scan"
)

// The reasons for which a record is rejected, as --rejects spells them.
const (
	badRecord    = "bad"
	lateRecord   = "late"
	futureRecord = "future"
)

// rejection says why a record changed nothing.
type rejection struct {
	kind  string
	cause error         // nil if it is the one that explain gives
	lag   time.Duration // of a late event
}

// refusal describes an event that the matcher did not take. It spells nothing, since there may be millions.
func (r *execution) refusal(e *decode.Entry, err error) rejection {
	switch _, late := err.(*LateError); {
	case late:
		return rejection{kind: lateRecord, cause: err}
	case errors.Is(err, runtime.ErrLate):
		lag := time.Duration(r.newest - e.Time)
		if lag < 0 { // more than 292 years
			lag = math.MaxInt64
		}
		return rejection{kind: lateRecord, lag: lag}
	case errors.Is(err, runtime.ErrHeldLimit):
		return rejection{kind: badRecord}
	}
	return rejection{kind: badRecord, cause: plainError(err)}
}

func (r *execution) explain(e *decode.Entry, why rejection) string {
	switch {
	case why.cause != nil:
		return why.cause.Error()
	case why.kind == badRecord:
		return fmt.Sprintf("past the limit of %d events held for lateness; --max-held raises it", r.options.matcher.MaxHeld)
	}
	text := fmt.Sprintf("late: its time %s is %s behind the newest; use --lateness %[2]s", FormatTime(e.Time), formatDuration(why.lag))
	if !r.isLive {
		text += " or --sort"
	}
	return text
}

// FormatTime spells a time for a message.
func FormatTime(nanoseconds int64) string {
	return time.Unix(0, nanoseconds).UTC().Format(time.RFC3339Nano)
}

// lateMark tells a late record from others.
type lateMark struct {
	line         int
	offset, time int64
	eventType    int32
	arrived      time.Time
}

// repeatsLate reports whether e is another event of the record that was last found late.
func (s *source) repeatsLate(p *chunk, e *decode.Entry) bool {
	last := s.lastLate
	s.lastLate = lateMark{e.Line, e.Offset, e.Time, e.Type, p.arrived}
	if last.eventType >= e.Type { // one record's events come in the order of their types
		return false
	}
	last.eventType = e.Type
	return last == s.lastLate
}

// reject counts a record, and tells all who should know.
func (r *execution) reject(s *source, p *chunk, e *decode.Entry, why rejection) {
	if why.kind == lateRecord && s.repeatsLate(p, e) {
		if p.receipt != nil {
			p.receipt.Events--
		}
		return
	}
	if r.report.countRejected(why) {
		r.report.print("%s:%d: %s", s.name, e.Line, r.explain(e, why))
	}
	r.reportRejected(s, e, why)
	if tally := p.receipt; tally != nil {
		if tally.Bad+tally.Late == 0 {
			tally.First = r.explain(e, why)
		}
		if e.Type != decode.Rejected {
			tally.Events--
		}
		if why.kind == lateRecord {
			tally.Late++
		} else {
			tally.Bad++
		}
	}
	if r.targets.rejects != nil {
		encoder := json.NewEncoder(r.targets.rejects)
		encoder.SetEscapeHTML(false)
		// The writer keeps its error for the next flush.
		_ = encoder.Encode(keptReject{s.name, e.Line, why.kind, r.explain(e, why), string(p.quote(e))})
	}
}

// keptReject is a line of --rejects.
type keptReject struct {
	Input  string `json:"input"`
	Line   int    `json:"line"`
	Reason string `json:"reason"`
	Cause  string `json:"cause"`
	Record string `json:"record"`
}

// quote returns the text of the record that e, one of p's own entries, came from.
func (p *chunk) quote(e *decode.Entry) []byte {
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
func (p *chunk) startOfLine(line int) int {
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
func (p *chunk) quoteDocument(e *decode.Entry) []byte {
	entries, text := p.batch.Entries, p.block.Data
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
	if e.Type == decode.Rejected && errors.As(p.batch.Cause(e), new(*scan.Error)) {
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
func (t *transcript) copyTo(p *chunk) {
	if entries := p.batch.Entries; len(entries) > 0 {
		p.block.Data, p.block.At = append(p.block.Data[:0], t.text...), t.at
		t.drop(int(min(max(entries[len(entries)-1].Offset-t.at.Offset, 0), int64(len(t.text)))))
	}
}
