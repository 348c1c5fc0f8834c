// Package live is the contract between a program and its live sources and outputs. It links no
// network code: the packages that speak a protocol register their schemes here when they are imported.
package live

import (
	"errors"
	"io"
	"time"

	"github.com/spf13/pflag"

	"github.com/cepgen/cepgen/runtime/metrics"
)

// Source feeds a Receiver until its context ends, or it has no more. It gets over a lost connection
// by itself; an error that it returns ends the program.
type Source func(Receiver) error

// Receiver takes what a source gets. Stream and Message wait while the program is behind, and fail
// once it has stopped. Any goroutine may call any method.
type Receiver interface {
	// Stream reads records to the end of a reader, and returns the reader's error.
	Stream(Stream) error
	// Message takes whole records. It does not keep their bytes.
	Message(Message) error
	// Up says that the source is connected.
	Up()
	// Down says why it is not. If it will catch up on what it misses, time waits for it.
	Down(cause error, catchesUp bool)
	// Lost tells of input that will never come. The count is of messages, and 0 if it is not known.
	Lost(count int64, cause string)
	// Lane starts an ordered part of the source, such as one file of a folder, on a goroutine of its own.
	// Lanes are merged by time, and each has its own cursor. One that returns nil is forgotten. A source
	// starts the lanes that it knows of before it first calls Up, and sends no records itself.
	Lane(name string, run Source)
	// Partition is Lane for a part of a log that the source can read from any offset.
	Partition(name string, run func(Partition) error)
}

// Stream is text of any format and length.
type Stream struct {
	Reader io.Reader
	// Cursor, if set, names the text so that the source can offer it again after a restart. It is
	// called between reads.
	Cursor func() string
	// Resumes says that this is the text that Settings.Cursor names, from its start. What was
	// taken of it before is skipped, by seeking if Reader can.
	Resumes bool
	// Behind, if set, reports whether more of the text is there to be read. Otherwise that is guessed
	// from the size of the reads. It is called on another goroutine.
	Behind func() bool
	// Written, if set, says when the text last grew, which may be long before it is read. It is called between reads.
	Written func() time.Time
	// Done is as for a Message. It is not called if Stream fails.
	Done func(Tally)
}

// Message is a few whole records.
type Message struct {
	// Origin is its topic or subject. Without one, origin() gives the name of the input.
	Origin string
	Data   []byte
	Err    error // why there is no Data; it counts as a bad record
	// More says that the source knows of further messages, which time should wait for.
	More bool
	// Cursor, if set, gives the source's place after this message. It is called later, on another goroutine.
	Cursor func() string
	// Done, if set, is called once the matches are written and, if there is a state file, a
	// checkpoint covers the message. It must not wait.
	Done func(Tally)
}

// Tally says what became of the records of one message or stream.
type Tally struct {
	Events     int64  `json:"events"`
	Bad        int64  `json:"bad"`
	Late       int64  `json:"late"`
	PassedOver int64  `json:"passed_over"`
	First      string `json:"first_rejected,omitempty"`
}

// Reject counts a record that is late, or else bad.
func (t *Tally) Reject(late bool, explain func() string) {
	if t.Bad+t.Late == 0 {
		t.First = explain()
	}
	if late {
		t.Late++
	} else {
		t.Bad++
	}
}

// Settings is what a source or a sink knows of the program.
type Settings struct {
	Security
	// Identity is random, and stays the same for as long as the state file does.
	Identity string
	Durable  bool              // there is a state file
	Input    string            // the name of the `in` that a source supplies, if any
	Cursor   string            // of a source, at the last checkpoint
	Lanes    map[string]string // the cursors of its lanes by then, by name

	MaxRecord int
	Status    Status                           `json:"-"`
	Say       func(format string, args ...any) `json:"-"` // to standard error
}

// Status is what a program tells those who watch it. Any goroutine may ask.
type Status struct {
	Metrics func(*metrics.Page)
	Health  func() (problems []string)
}

// Security holds the flags that guard connections.
type Security struct {
	TokenFile     string
	CA, Cert, Key string
}

// TokenVariable is the environment variable that holds the listeners' token, unless a file does.
const TokenVariable = "CEPGEN_TOKEN"

// Register defines the flags.
func (s *Security) Register(flags *pflag.FlagSet) {
	flags.StringVar(&s.TokenFile, "token-file", "", "make listeners ask for the bearer token in `FILE`; "+TokenVariable+" can hold it instead")
	flags.StringVar(&s.CA, "tls-ca", "", "also trust the certificates in the PEM `FILE`")
	flags.StringVar(&s.Cert, "tls-cert", "", "serve HTTPS with the certificate in the PEM `FILE`, and show it to servers that ask")
	flags.StringVar(&s.Key, "tls-key", "", "the PEM `FILE` with the key of --tls-cert")
}

// ServeStatus serves metrics and health until stop is called. It is nil unless package web is linked.
var ServeStatus func(address string, s Security, status Status, say func(string, ...any)) (stop func(), err error)

// OpenStatus is ServeStatus, or an error.
func OpenStatus(address string, s Security, status Status, say func(string, ...any)) (stop func(), err error) {
	if ServeStatus == nil {
		return nil, errors.New("this program was built without the network code for it")
	}
	return ServeStatus(address, s, status, say)
}
