package decode

import (
	"errors"
	"fmt"
	"io"

	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/scan"
)

// Error reports the records of one call that were bad or that the matcher refused. All the others
// were pushed.
type Error struct {
	Line  int   // of the first
	Err   error // its cause
	Count int
}

func (e *Error) Error() string {
	if e.Count > 1 {
		return fmt.Sprintf("line %d: %v (and %d more)", e.Line, e.Err, e.Count-1)
	}
	return fmt.Sprintf("line %d: %v", e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Intake stands behind a matcher's PushJSON, PushXML, ReadJSON and ReadXML.
type Intake struct {
	// Values and Limits say how to read text. Set them before the first record.
	Values scan.Values
	Limits scan.Limits
	// Origin is what origin() gives for the records that follow.
	Origin string
	// OnReject, if set, is told of each bad or late record at once.
	OnReject func(line int, cause error)
	// PassedOver counts the records that fitted no declaration.
	PassedOver int64

	newDecoder func(input string) *Decoder
	push       func(*Batch, *Entry) error
	deliver    Deliver
	decoders   map[string]*Decoder
	batch      Batch
	rejects    *Error
	busy       bool
}

// NewIntake joins a program's decoders to its matcher.
func NewIntake(newDecoder func(input string) *Decoder, push func(*Batch, *Entry) error) *Intake {
	in := &Intake{newDecoder: newDecoder, push: push, decoders: map[string]*Decoder{}}
	in.deliver = in.pushBatch
	return in
}

// PushJSON pushes the events of the JSON records in data.
func (in *Intake) PushJSON(input string, data []byte) error {
	return in.run(input, scan.FormatJSON, data, nil)
}

// PushXML pushes the events of the XML documents in data.
func (in *Intake) PushXML(input string, data []byte) error {
	return in.run(input, scan.FormatXML, data, nil)
}

// ReadJSON pushes the events of the JSON records in r, as they arrive.
func (in *Intake) ReadJSON(input string, r io.Reader) error {
	return in.run(input, scan.FormatJSON, nil, r)
}

// ReadXML pushes the events of the XML documents in r, as they arrive.
func (in *Intake) ReadXML(input string, r io.Reader) error {
	return in.run(input, scan.FormatXML, nil, r)
}

func (in *Intake) run(input string, format scan.Format, data []byte, r io.Reader) (err error) {
	if in.busy {
		return runtime.ErrBusy
	}
	d := in.decoders[input]
	if d == nil {
		if d = in.newDecoder(input); d == nil {
			return fmt.Errorf("cepgen: the rules read no input named %q", input)
		}
		d.Configure(scan.Config{Values: in.Values, Limits: in.Limits})
		d.xml.Decoded = false
		in.decoders[input] = d
	}
	in.busy, in.rejects, d.format = true, nil, format
	defer func() { in.busy = false }()
	if d.out.origin.Name = in.Origin; d.AsksNumber() {
		d.out.origin.Numbers = NewNumbers()
	}
	in.batch.Reset()
	if r != nil {
		err = d.Stream(r, scan.Position{}, &in.batch, in.deliver)
	} else {
		err = d.decodeBytes(data, scan.Position{}, &in.batch, in.deliver)
	}
	switch {
	case in.rejects == nil:
		return err
	case err == nil:
		return in.rejects
	}
	return errors.Join(err, in.rejects)
}

func (in *Intake) pushBatch(b *Batch) (*Batch, error) {
	in.PassedOver += b.PassedOver
	for i := range b.Entries {
		e := &b.Entries[i]
		if e.Type == Rejected {
			in.reject(e.Line, b.Cause(e))
		} else if err := in.push(b, e); err == runtime.ErrBusy || err == runtime.ErrFailed {
			return nil, err
		} else if err != nil {
			in.reject(e.Line, err)
		}
	}
	b.Reset()
	return b, nil
}

func (in *Intake) reject(line int, cause error) {
	if in.rejects == nil {
		in.rejects = &Error{Line: line, Err: cause}
	}
	in.rejects.Count++
	if in.OnReject != nil {
		in.OnReject(line, cause)
	}
}
