package host

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/sink"
	"github.com/cepgen/cepgen/host/state"
)

// sinkGrace is how long a sink may go on trying after a signal.
const sinkGrace = 4 * time.Second

// targets is where an execution writes.
type targets struct {
	outName string
	out     *outputFile // nil for standard output and for a sink

	rejectsFile *outputFile
	rejects     *bufio.Writer

	checked time.Time // for rotation
}

// outputFile is a file that an execution appends to.
type outputFile struct {
	*os.File
	regular bool
	kept
	seen int64 // its length at the latest check for rotation
}

// kept is what the last checkpoint vouches for of an output.
type kept struct {
	size      int64
	rotatedTo string // the file that holds it now, if that is another
}

func (r *execution) openTargets(stdout io.Writer) (err error) {
	o, t := r.options, &r.targets
	var last state.State
	if r.checkpointer != nil {
		last = r.checkpointer.last
	}
	t.outName = "standard output"
	if live.IsAddress(o.out) {
		if stdout, err = r.openSink(o.out); err != nil {
			return fmt.Errorf("--out: %w", err)
		}
	} else if o.out != "" && o.out != stdinPath {
		if t.out, err = r.openFile("--out", o.out, last.Out); err != nil {
			return err
		}
		t.outName, stdout = o.out, t.out
	}
	if o.rejects != "" {
		if t.rejectsFile, err = r.openFile("--rejects", o.rejects, last.Rejects); err != nil {
			return err
		}
		t.rejects = bufio.NewWriter(t.rejectsFile)
	}
	if err := r.openReport(); err != nil {
		return err
	}
	if t.out == nil && last.Out != nil && !last.Closed {
		return fmt.Errorf("the run that was cut off wrote to %s; give it as --out again", last.Out.Name)
	}
	r.out.writer = r.report.progress.share(stdout)
	return cmp.Or(t.out.rewind(), t.rejectsFile.rewind())
}

// openFile opens an output, and changes nothing in it yet.
func (r *execution) openFile(flag, path string, saved *state.Output) (*outputFile, error) {
	if err := r.checkTarget(path); err != nil {
		return nil, fmt.Errorf("%s %w", flag, err)
	}
	keep, err := r.partToKeep(path, saved)
	if err != nil {
		return nil, fmt.Errorf("cannot resume from the state file %s: %w", r.checkpointer.name, err)
	}
	mode := os.O_WRONLY
	if info, err := os.Stat(path); r.checkpointer != nil && (err != nil || info.Mode().IsRegular()) {
		mode = os.O_RDWR // for its fingerprint
	}
	file, err := os.OpenFile(path, mode|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	r.cleanups = append(r.cleanups, func() { file.Close() })
	info, err := file.Stat()
	if err == nil && r.checkpointer != nil && info.Mode().IsRegular() {
		err = state.SyncFolder(path)
	}
	if err != nil {
		return nil, err
	}
	return &outputFile{File: file, regular: info.Mode().IsRegular(), kept: keep}, nil
}

// checkTarget refuses an output that would destroy what the execution reads or writes.
func (r *execution) checkTarget(path string) error {
	if live.IsAddress(path) {
		return errors.New("takes a file, not an address")
	}
	if samePath(path, r.options.state) {
		return fmt.Errorf("would overwrite the state file %s", path)
	}
	for _, s := range r.sources {
		if s.kind == followedFile && samePath(path, s.path) {
			return fmt.Errorf("would overwrite the input %s", path)
		}
	}
	target, err := os.Stat(path)
	if err != nil || !target.Mode().IsRegular() {
		return nil
	}
	if filepath.Ext(path) == ".ceq" {
		return fmt.Errorf("would overwrite the query file %s", path)
	}
	for _, s := range r.sources {
		if s.isFile(target) {
			return fmt.Errorf("would overwrite the input %s", path)
		}
	}
	if out := r.targets.out; out != nil {
		if info, err := out.Stat(); err == nil && os.SameFile(info, target) {
			return fmt.Errorf("would overwrite the matches in %s", path)
		}
	}
	return nil
}

// samePath compares the names of files that may not exist yet.
func samePath(a, b string) bool {
	fullA, errA := filepath.Abs(a)
	fullB, errB := filepath.Abs(b)
	return errA == nil && errB == nil && fullA == fullB && a != "" && b != ""
}

// lengthToKeep checks an output against the checkpoint. After a clean end, one under a new name may
// take its place.
func (r *execution) lengthToKeep(path string, saved *state.Output) (int64, error) {
	if r.checkpointer == nil || !r.checkpointer.resumed {
		return 0, nil
	}
	var size int64
	fits := saved != nil && saved.File.Size == 0
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		file, err := os.Open(path)
		if err != nil {
			return 0, err
		}
		defer file.Close()
		size, fits = info.Size(), saved != nil && saved.File.Fits(file)
	}
	closed, renamed := r.checkpointer.last.Closed, saved == nil || saved.Name != filepath.Base(path)
	switch {
	case fits && size == saved.File.Size, fits && !closed && (!renamed || saved.File.Size > 0):
		return saved.File.Size, nil
	case size == 0 && (saved == nil || renamed && closed):
		return 0, nil
	case renamed && (closed || saved == nil):
		return 0, fmt.Errorf("%s is not the file that the last run wrote, and is not empty", path)
	case fits && !renamed:
		return 0, fmt.Errorf("something else has written to %s since the last run ended", path)
	}
	return 0, fmt.Errorf("%s does not hold the %d bytes that were written to %s: it was removed, truncated or replaced; "+
		"put it back, or remove the state file to start again", path, saved.File.Size, saved.Name)
}

// rewind drops what was written after the checkpoint, since it will be written again. f may be nil.
func (f *outputFile) rewind() error {
	if f == nil || !f.regular {
		return nil
	}
	if f.rotatedTo != "" {
		return os.Truncate(f.rotatedTo, f.size)
	}
	return os.Truncate(f.Name(), f.size) // on Windows, a handle for appending cannot
}

// flush writes the rejected records, and explains a failed write of them or of matches.
func (t *targets) flush(outErr error) error {
	if outErr != nil {
		return writeError(t.outName, outErr)
	}
	if t.rejects != nil {
		if err := t.rejects.Flush(); err != nil {
			return writeError(t.rejectsFile.Name(), err)
		}
	}
	return nil
}

// sync puts the files on the disk, and describes them in a checkpoint.
func (t *targets) sync(saved *state.State) (err error) {
	if saved.Out, err = t.out.sync(); err == nil {
		saved.Rejects, err = t.rejectsFile.sync()
	}
	return err
}

func (f *outputFile) sync() (*state.Output, error) {
	if f == nil || !f.regular {
		return nil, nil
	}
	saved := &state.Output{Name: filepath.Base(f.Name())}
	info, err := f.Stat()
	if err = cmp.Or(err, f.Sync()); err == nil {
		saved.Inode = state.Inode(info)
		saved.File, err = state.Take(f, info.Size())
	}
	if err != nil {
		return nil, writeError(f.Name(), err)
	}
	return saved, nil
}

func (t *targets) close() error {
	for _, f := range []*outputFile{t.out, t.rejectsFile} {
		if f == nil {
			continue
		}
		if err := f.Close(); err != nil {
			return writeError(f.Name(), err)
		}
	}
	return nil
}

func (r *execution) openSink(text string) (io.Writer, error) {
	address, err := live.Parse(text)
	if err != nil {
		return nil, err
	}
	protocol, err := address.Protocol()
	if err != nil {
		return nil, err
	}
	if protocol.Sink == nil {
		return nil, fmt.Errorf("matches can go to a file, a webhook or NATS, but not to %s://", address.Scheme)
	}
	ctx, cancelWith := context.WithCancelCause(context.WithoutCancel(r.ctx))
	cancel := func() { cancelWith(fmt.Errorf("it had not answered %s after the signal", sinkGrace)) }
	unwatch := context.AfterFunc(r.ctx, func() { time.AfterFunc(sinkGrace, cancel) })
	r.cleanups = append(r.cleanups, func() { unwatch(); cancel() })
	opened, err := protocol.Sink(ctx, address, r.settings)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", address, address.Hide(err))
	}
	r.cleanups = append(r.cleanups, opened.Close)
	r.targets.outName = address.String()
	w := &sinkWriter{ctx: ctx, sink: opened}
	if r.checkpointer != nil {
		w.sent = r.checkpointer.last.Sent
	}
	return w, nil
}

type sinkWriter struct {
	ctx  context.Context
	sink live.Sink
	sent int64
}

func (w *sinkWriter) Write(lines []byte) (int, error) {
	var matches []live.Match
	for line := range bytes.Lines(lines) {
		w.sent++
		matches = append(matches, sink.ReadStored(line))
		matches[len(matches)-1].Number = w.sent
	}
	for len(matches) > 0 {
		sent, err := w.sink.Send(w.ctx, matches)
		if matches = matches[sent:]; err != nil {
			return 0, err
		}
	}
	return len(lines), nil
}

func writeError(target string, err error) error {
	return fmt.Errorf("cannot write to %s: %w", target, withoutPath(err))
}

func withoutPath(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
