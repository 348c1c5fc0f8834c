package sink

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/cepgen/cepgen/host/console"
	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/sharedfile"
	"github.com/cepgen/cepgen/host/source"
	"github.com/cepgen/cepgen/host/state"
)

// rotationEvery is the pause between two looks at whether the files have been rotated.
const rotationEvery = 25 * time.Millisecond

// Config says where a run writes.
type Config struct {
	Out, Rejects, Report string // as the flags give them
	State                string
	Live                 bool
	Durable              bool         // checkpoints vouch for the files
	Last                 *state.State // the checkpoint that the run resumes from, or nil
	// Continues says that Last is of other rules in the same run, so that the files are to stay as they are.
	Continues bool
	// IsInput reports whether the run reads a file.
	IsInput func(path string) bool
	// SetAside, if it reports true, has dealt with a match that the receiver will never take.
	SetAside func(target string, m live.Match, cause error) bool
	Console  *console.Console
}

// Targets is all that a run writes to.
type Targets struct {
	Config
	Output Output
	// Rejected is the file of --rejects, or nil.
	Rejected *bufio.Writer

	name                 string
	out, rejects, report *outputFile
	remote               *remote
	checked              time.Time // for rotation
}

// Open opens the targets. It refuses whatever it can before it changes any. A network sink goes on
// for some seconds after ctx ends.
func (t *Targets) Open(ctx context.Context, stdout io.Writer, settings live.Settings) (err error) {
	last := cmp.Or(t.Last, new(state.State))
	t.name = "standard output"
	if live.IsAddress(t.Out) {
		if t.remote, err = openRemote(ctx, t.Out, settings, t.SetAside); err != nil {
			return fmt.Errorf("--out: %w", err)
		}
		t.remote.numberFrom(last)
		t.name, stdout = t.remote.name, t.remote
	} else if t.Out != "" && t.Out != source.Stdin {
		if t.out, err = t.openFile("--out", t.Out, last.Out); err != nil {
			return err
		}
		t.name, stdout = t.Out, t.out
	}
	if t.Rejects != "" {
		if t.rejects, err = t.openFile("--rejects", t.Rejects, last.Rejects); err != nil {
			return err
		}
		t.Rejected = bufio.NewWriter(t.rejects)
	}
	if t.Report != "" {
		if t.report, err = t.openFile("--report", t.Report, nil); err != nil {
			return err
		}
	}
	if t.out == nil && last.Out != nil && !last.Closed {
		return fmt.Errorf("the run that was cut off wrote to %s; give it as --out again", last.Out.Name)
	}
	unsent := last.Unsent
	if !t.Output.Keyed {
		unsent = withoutKeys(unsent)
	}
	t.Output.writer, t.Output.buffer = t.Console.Share(stdout), append(t.Output.buffer, unsent...)
	if t.Continues {
		return nil
	}
	return cmp.Or(t.out.rewind(), t.rejects.rewind())
}

// openFile opens an output, and changes nothing in it yet.
func (t *Targets) openFile(flag, path string, saved *state.Output) (*outputFile, error) {
	if err := t.check(path); err != nil {
		return nil, fmt.Errorf("%s %w", flag, err)
	}
	keep, err := t.partToKeep(path, saved)
	if err != nil {
		return nil, fmt.Errorf("cannot resume from the state file %s: %w", t.State, err)
	}
	mode := os.O_WRONLY
	if info, err := os.Stat(path); t.Durable && (err != nil || info.Mode().IsRegular()) {
		mode = os.O_RDWR // for its fingerprint
	}
	file, err := sharedfile.OpenFile(path, mode|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && t.Durable && info.Mode().IsRegular() {
		err = state.SyncFolder(path)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return &outputFile{File: file, path: path, regular: info.Mode().IsRegular(), kept: keep}, nil
}

// check refuses an output that would destroy what the run reads or writes.
func (t *Targets) check(path string) error {
	target, err := os.Stat(path)
	exists := err == nil && target.Mode().IsRegular()
	switch {
	case live.IsAddress(path):
		return errors.New("takes a file, not an address")
	case source.SamePath(path, t.State):
		return fmt.Errorf("would overwrite the state file %s", path)
	case exists && filepath.Ext(path) == ".ceq":
		return fmt.Errorf("would overwrite the query file %s", path)
	case t.IsInput(path):
		return fmt.Errorf("would overwrite the input %s", path)
	case exists && t.out != nil:
		if info, err := t.out.Stat(); err == nil && os.SameFile(info, target) {
			return fmt.Errorf("would overwrite the matches in %s", path)
		}
	}
	return nil
}

// Flush writes the matches and the rejected records so far. A network sink only queues them, for Send.
func (t *Targets) Flush() error {
	if t.Output.flush(); t.Output.err != nil {
		return writeError(t.name, t.Output.err)
	}
	if t.Rejected != nil {
		if err := t.Rejected.Flush(); err != nil {
			return writeError(t.Rejects, err)
		}
	}
	return nil
}

// Unsent counts the matches that a network sink has not taken yet.
func (t *Targets) Unsent() int {
	if t.remote == nil {
		return 0
	}
	return len(t.remote.unsent)
}

// Send delivers some of those. It reports false if it can deliver no more: the run is stopping, has an error,
// or AwaitsCheckpoint.
func (t *Targets) Send() (bool, error) {
	if t.remote.send(); t.remote.err != nil {
		return false, writeError(t.name, t.remote.err)
	}
	return t.remote.canSend(), nil
}

// Sync puts the files on the disk, and describes the targets in a checkpoint.
func (t *Targets) Sync(saved *state.State) (err error) {
	if saved.Sent = t.Output.Matches; t.Last != nil {
		saved.Sent += t.Last.Sent
	}
	if t.remote != nil {
		saved.Unsent = t.remote.lines
	}
	if !t.Durable {
		return nil
	}
	if saved.Out, err = t.out.sync(); err == nil {
		saved.Rejects, err = t.rejects.sync()
	}
	return err
}

// FollowRotation lets the files be rotated, or removed, under a live run, and reports whether one was.
// The targets must be flushed.
func (t *Targets) FollowRotation() (rotated bool, err error) {
	if !t.Live || time.Since(t.checked) < rotationEvery {
		return false, nil
	}
	t.checked = time.Now()
	for _, f := range []*outputFile{t.out, t.rejects} {
		if f == nil || !f.regular {
			continue
		}
		moved, err := f.reopen()
		if err != nil {
			return false, writeError(f.path, err)
		}
		rotated = rotated || moved
	}
	return rotated, nil
}

// WriteReport replaces the file of --report.
func (t *Targets) WriteReport(write func(io.Writer) error) error {
	return cmp.Or(t.report.rewind(), write(t.report), t.report.Close())
}

// Finish closes the files of the matches and the rejected records, and says whether they are whole.
func (t *Targets) Finish() error {
	for _, f := range []*outputFile{t.out, t.rejects} {
		if f == nil {
			continue
		}
		if err := f.Close(); err != nil {
			return writeError(f.path, err)
		}
	}
	return nil
}

// Leave offers to keep the outputs that are pipes or devices, whose readers would take a closing for the end.
func (t *Targets) Leave(keep func(*os.File) bool) {
	for _, f := range []**outputFile{&t.out, &t.rejects} {
		if *f != nil && !(*f).regular && keep((*f).File) {
			*f = nil
		}
	}
}

// Close lets go of whatever is still open.
func (t *Targets) Close() {
	for _, f := range []*outputFile{t.out, t.rejects, t.report} {
		if f != nil {
			f.Close()
		}
	}
	if t.remote != nil {
		t.remote.close()
	}
}
