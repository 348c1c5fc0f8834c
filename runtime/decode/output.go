package decode

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/cepgen/cepgen/runtime/scan"
)

// The sample of records that were passed over looks at the first maxSampled, and keeps maxSeen.
const (
	maxSampled = 100
	maxSeen    = 5
)

// maxTentative is how many events of one JSON line are held back until the line has ended well.
const maxTentative = 1 << 16

// output is where a decoder puts what it finds.
type output struct {
	batch     *Batch
	deliver   Deliver
	source    []byte // input that outlives the batch, so that strings may point into it
	values    scan.Values
	maxRecord int
	building

	stop      error // from deliver
	readError error

	delivered int64 // the offset of the latest event in an earlier batch

	line   int
	offset int64
	fitted bool // the record has given an event, or was rejected

	// While tentative, the entries from settled on come from a JSON line that may yet prove broken.
	tentative bool
	settled   int

	sampled int
	seen    []string

	provenance
	quoting
}

func (o *output) start(b *Batch, source []byte, deliver Deliver) {
	o.batch, o.source, o.deliver = b, source, deliver
	o.delivered = 0
	o.stop, o.readError, o.tentative, o.arrived = nil, nil, false, -1
}

// ready makes room for another record, and reports whether decoding goes on.
func (o *output) ready() bool {
	if len(o.batch.Entries) >= batchSize {
		o.flush()
	}
	return o.stop == nil && o.readError == nil
}

func (o *output) flush() {
	if o.deliver == nil || o.batch.Empty() {
		return
	}
	if o.stop != nil {
		o.batch.Reset()
		return
	}
	if o.tentative {
		if held := len(o.batch.Entries) - o.settled; held > 0 && held < maxTentative {
			return
		}
		o.tentative, o.settled = len(o.batch.Entries) == o.settled, 0
	}
	o.delivered = o.taken()
	if o.batch, o.stop = o.deliver(o.batch); o.stop != nil {
		o.batch = new(Batch) // for what is left of the record
	}
}

// taken returns the offset of the latest event. To read what lies before it again could repeat events.
func (o *output) taken() int64 {
	for i := len(o.batch.Entries) - 1; i >= 0; i-- {
		if e := &o.batch.Entries[i]; e.Type != Rejected {
			return e.Offset
		}
	}
	return o.delivered
}

func (o *output) beginRecord(line int) { o.line, o.fitted = line, false }

func (o *output) reject(cause error) {
	o.fitted = true
	o.batch.Reject(o.line, o.offset, cause)
}

// broken reports an error of the tokenizer, on the line that it names or else the one given.
func (o *output) broken(err error, line int, offset int64) {
	syntax, ok := errors.AsType[*scan.Error](err)
	if !ok {
		if o.stop == nil {
			o.readError = err
		}
		return
	}
	if syntax.Line > 0 {
		line = syntax.Line
	}
	cause := *syntax // the tokenizer may use its own again
	o.batch.Reject(line, offset, &cause)
}

// brokenElement reports an error inside an element. If that started on an earlier line, it says so,
// since all the rest of it is skipped.
func (o *output) brokenElement(s *scan.XML, name []byte, line int) {
	err := s.Err()
	syntax, ok := errors.AsType[*scan.Error](err)
	if at, restarts := s.RestartsAt(); ok && restarts {
		cause := fmt.Sprintf("the <%.60s> seems cut short, so reading goes on at the one on line %d; it proved broken on line %d: %s", name, at.Line, syntax.Line, syntax.Cause)
		o.batch.Reject(line, at.Offset, &scan.Error{Line: line, Cause: cause})
		return
	}
	if ok && syntax.Line > line {
		placed := *syntax
		placed.Cause += fmt.Sprintf("; the <%.60s> that starts on line %d is given up", name, line)
		err = &placed
	}
	o.broken(err, 0, s.Offset())
}

// brokenEnd reports an error that the tokenizer met after the last record.
func (o *output) brokenEnd(err error, offset int64) {
	if err != nil && o.stop == nil && o.readError == nil {
		o.broken(err, o.line, offset)
	}
}

// keep returns text as a string that lasts as long as the batch.
func (o *output) keep(text []byte) string {
	start := uintptr(unsafe.Pointer(unsafe.SliceData(text))) - uintptr(unsafe.Pointer(unsafe.SliceData(o.source)))
	if start >= uintptr(len(o.source)) {
		text = o.batch.text.keep(text)
	}
	return alias(text)
}

func (o *output) passOver(describe func([]byte) string, what []byte) {
	o.batch.PassedOver++
	if o.sampled < maxSampled && len(o.seen) < maxSeen {
		o.sampled++
		if text := describe(what); !slices.Contains(o.seen, text) {
			o.seen = append(o.seen, text)
		}
	}
	o.batch.Seen = o.seen[:len(o.seen):len(o.seen)]
}

func describeElement(tag []byte) string { return fmt.Sprintf("<%.60s>", tag) }
func describeLine(text []byte) string   { return fmt.Sprintf("the line %.120q", text) }

func describeRecord(tag []byte) string {
	if tag == nil {
		return "a record with no type"
	}
	return fmt.Sprintf("type %.60q", tag)
}
