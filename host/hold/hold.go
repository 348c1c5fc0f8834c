// Package hold keeps the sources that cannot be opened a second time without a loss, such as pipes and
// listeners, apart from the pipeline that reads them. They can then outlast it.
//
// A held source brings pieces: messages, and texts of any length. Each stays here, undecoded, until a
// pipeline reports that it has matched it; of a text, the part after the last record reported stays. So a
// pipeline with other rules can take over at any moment, in this process or in another. It is given all that
// is still here, and its predecessor tells it what to skip of that.
package hold

import (
	"context"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/source"
)

// Opener is one pipeline's way to the held sources.
type Opener interface {
	// Open returns the source that an earlier pipeline had for the request, or else a new one. That
	// starts at the first call of Next.
	Open(Request) (Source, error)
}

// Request names a source, and says how to read it.
type Request struct {
	source.Binding
	Settings live.Settings
	Encoding string // as in input.Options
	MaxKept  int    // bytes of one text
}

// Source is a pipeline's end of a held source. Any goroutine may call any method.
type Source interface {
	// ID tells it from every other source of its Holder.
	ID() int
	// Next waits until there is news since an earlier delivery. With the zero Receipt it gives all that is held.
	Next(context.Context, Receipt) (Delivery, error)
	// Read waits for the bytes of a text from an offset on, and puts them in space.
	Read(ctx context.Context, piece, offset int64, space []byte) Stretch
	Report(Report)
	// Cursor is that of the latest message that has been released and had one.
	Cursor() string
	// Keep makes sure that every text can be given again, until it is called with false.
	Keep(bool) error
	// Shut keeps further pieces out.
	Shut()
}

// Receipt says what a pipeline has been given.
type Receipt struct {
	Piece  int64 // the latest
	Change int64 // of the source's state
}

// Delivery is some pieces in their order, and the source's state after them.
type Delivery struct {
	Receipt
	Pieces []Piece
	Link   live.Link
	Shut   bool
	Ended  bool
	Fault  string // why it has ended, unless it had no more
}

// Piece is a live.Message or a live.Stream.
type Piece struct {
	ID        int64
	HasCursor bool
	Awaited   bool // its sender waits for an answer

	Origin string
	Data   []byte
	Fault  string
	More   bool

	IsText  bool
	Size    int64 // of a regular file
	Cursor  string
	Resumes bool
	// Finished says that it has been read to its end before, so that the later pieces may be its successors.
	Finished bool
}

// Stretch is a part of a text.
type Stretch struct {
	Data  []byte
	Ended bool   // there is no more
	Fault string // why, unless the text is whole
	Notes []string
}

// Step is what can become of a piece.
type Step uint8

const (
	Passed   Step = iota // a text has been matched up to Offset
	Finished             // a text has been read, or has the Fault
	Released             // all of it has been matched; for a text, this implies Finished
	Answered             // and its sender may have the Tally
)

// Report tells of a Step.
type Report struct {
	Piece  int64
	Step   Step
	Offset int64
	Fault  string
	Tally  live.Tally
}

// Describe gives an error the form in which it can leave the process.
func Describe(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// Fault undoes Describe.
func Fault(text string) error {
	if text == "" {
		return nil
	}
	return fault(text)
}

type fault string

func (f fault) Error() string { return string(f) }
