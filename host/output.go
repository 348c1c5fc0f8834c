package host

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// outputChunk is how much output gathers before it is written, unless the input pauses first.
const outputChunk = 64 << 10

// Output collects the lines that a matcher's handlers print.
type Output struct {
	buffer  []byte
	matches int64
	writer  io.Writer // nil for a shard's, which is emptied into another Output
	err     error     // the first failed write; later lines are dropped
}

// Buffer returns the slice to which a handler appends one match.
func (o *Output) Buffer() []byte { return o.buffer }

// Commit takes back the slice from Buffer, with one more line in it.
func (o *Output) Commit(buffer []byte) {
	o.buffer = buffer
	o.matches++
	o.spill()
}

func (o *Output) spill() {
	if len(o.buffer) >= outputChunk && o.writer != nil {
		o.flush()
	}
}

func (o *Output) flush() {
	if len(o.buffer) > 0 && o.err == nil {
		_, o.err = o.writer.Write(o.buffer)
	}
	o.buffer = o.buffer[:0]
}

// createOutput opens the file of --out, unless that would destroy what the run reads.
func createOutput(path string, sources []*source) (*os.File, error) {
	if err := refuseNetwork(path); err != nil {
		return nil, fmt.Errorf("--out: %w", err)
	}
	if target, err := os.Stat(path); err == nil && target.Mode().IsRegular() {
		if filepath.Ext(path) == ".ceq" {
			return nil, fmt.Errorf("--out would overwrite the query file %s", path)
		}
		for _, s := range sources {
			if s.isFile(target) {
				return nil, fmt.Errorf("--out would overwrite the input %s", path)
			}
		}
	}
	return os.Create(path)
}

// writeError explains a failed write of matches.
func writeError(target string, err error) error {
	if pathError := new(fs.PathError); errors.As(err, &pathError) {
		err = pathError.Err
	}
	return fmt.Errorf("stopped, with matches lost: cannot write to %s: %w", target, err)
}
