// Package checkpoint saves a pipeline between two events, and resumes it from there.
package checkpoint

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/cepgen/cepgen/host/console"
	"github.com/cepgen/cepgen/host/match"
	"github.com/cepgen/cepgen/host/merge"
	"github.com/cepgen/cepgen/host/sink"
	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/host/summary"
	"github.com/cepgen/cepgen/runtime/snapshot"
)

// longestRest bounds what a slow checkpoint adds to the wait for the next.
const longestRest = 200 * time.Millisecond

// Store is where checkpoints go, and how often.
type Store struct {
	state.Store
	Name  string // in messages
	Every time.Duration
	// Rests adds to that so many times as long as the last one took, so that a slow store does not take most of the time.
	Rests int
	// WhenIdle asks for one whenever the pipeline is about to wait for input.
	WhenIdle bool
	// Early, if set, asks for one before its time.
	Early func() bool
}

// Checkpointer saves and restores all the stages of a pipeline at once.
type Checkpointer struct {
	Store
	Merge   *merge.Merge
	Targets *sink.Targets
	Ledger  *summary.Ledger
	// Identity is random, and lasts as long as the checkpoints do.
	Identity string
	Written  summary.Checkpoints
}

// Resume restores the stages from the latest checkpoint, if there is one. None may be open yet.
func (c *Checkpointer) Resume() error {
	if err := c.Load(c.restore); err != nil {
		return fmt.Errorf("cannot resume from %s: %w", c.Name, err)
	}
	return nil
}

// TakeOver is Resume from what HandOver returned.
func (c *Checkpointer) TakeOver(data []byte) error {
	return c.restore(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
}

func (c *Checkpointer) restore(data *io.SectionReader) error {
	saved, runs, err := state.Decode(data)
	if _, unread := errors.AsType[*os.PathError](err); unread {
		return err
	} else if err != nil {
		return fmt.Errorf("%w; restore a copy, or remove it to start again", err)
	}
	m := c.Merge
	if saved.Sorted != nil {
		if m.Sort == nil {
			return errors.New("it was written in the middle of a sort; give --sort again")
		}
		m.Sort.Pushed, m.Sort.Held = *saved.Sorted, true
	}
	if err := m.Lanes.Resume(saved.Inputs, saved.Sorted != nil, cmp.Or(c.Name, "the run")); err != nil {
		return err
	}
	if matcher, ok := m.Driver.Stage.(match.Snapshotter); ok {
		err = matcher.Restore(runs)
	}
	if changed, ok := errors.AsType[*snapshot.ChangedError](err); ok {
		return refusal{changed, c.Targets.Continues}
	} else if err != nil {
		return console.Plain(err)
	}
	m.Driver.Newest, m.Clock.Quiet, m.Clock.Resumed = saved.Newest, saved.Quiet, true
	c.Identity, c.Targets.Last, c.Ledger.Earlier, c.Ledger.Told = saved.Identity, saved, saved.Counts, saved.Summarized
	if !c.Targets.Continues {
		c.Ledger.Console.Say("Resuming from %s.", c.Name)
	}
	return nil
}

// refusal words a ChangedError for the command line.
type refusal struct {
	*snapshot.ChangedError
	reloading bool
}

func (r refusal) Unwrap() error { return r.ChangedError }

func (r refusal) Error() string {
	names, keep := strings.Join(r.Queries, ","), ""
	if r.Reasons == nil {
		keep = " to keep their runs where they can, add --carry-over;"
	} else if r.Misfits {
		keep = " to keep their runs, build with --general " + names + ";"
	}
	if r.reloading {
		return fmt.Sprintf("these queries cannot keep their open runs: %s;%s to drop those, rename the queries, or start again with --start-empty %s", r.Explain(), keep, names)
	}
	return fmt.Sprintf("changed since the checkpoint: %s;%s to drop their runs and go on, add --start-empty %s", r.Explain(), keep, names)
}

// Due reports whether to write a checkpoint. Senders that await one get it early, but checkpoints then
// take no more than half of the time.
func (c *Checkpointer) Due(awaited, idle bool) bool {
	age, took := time.Since(c.Written.Latest), c.Written.Took
	return c.Merge.Driver.Changed && (idle && c.WhenIdle || age >= c.Every+min(time.Duration(c.Rests)*took, longestRest) || awaited && age >= took ||
		c.Early != nil && c.Early())
}

// Moment says what follows a checkpoint.
type Moment int

const (
	Running    Moment = iota
	Closing           // nothing more is written
	Summarized        // and a summary closes the counts
)

// Write saves the pipeline, which must be settled. The outputs reach the disk first, so that a
// checkpoint never counts on more than they hold.
func (c *Checkpointer) Write(moment Moment) error { return c.write(moment, c.Save) }

// HandOver is Write for other rules that are to take over. It also returns the checkpoint, and needs no Store.
func (c *Checkpointer) HandOver() ([]byte, error) {
	var data bytes.Buffer
	err := c.write(Running, func(write func(io.Writer) error) error {
		if c.Store.Store == nil {
			return write(&data)
		}
		return c.Save(func(w io.Writer) error {
			data.Reset()
			return write(io.MultiWriter(w, &data))
		})
	})
	return data.Bytes(), err
}

func (c *Checkpointer) write(moment Moment, save func(func(io.Writer) error) error) (err error) {
	m, start := c.Merge, time.Now()
	if m.Sort != nil && !m.Sort.Held && c.Written.Count > 0 {
		return nil // the first one stands until a sort has all its input
	}
	saved := &state.State{Identity: c.Identity, Closed: moment != Running, Newest: m.Driver.Newest, Quiet: m.Clock.Quiet, Summarized: c.Ledger.Told}
	if moment == Summarized {
		stats, _ := m.Driver.Stats()
		saved.Summarized = state.Summarized{Events: stats.Events, Keyless: stats.Keyless, Suppressed: stats.Suppressed, Evicted: stats.Evicted}
	} else {
		saved.Counts = c.Ledger.Figures().Counts
	}
	if m.Sort != nil && m.Sort.Held {
		saved.Sorted = &m.Sort.Pushed
	}
	if err := c.Targets.Sync(saved); err != nil {
		return err
	}
	if saved.Inputs, err = m.Lanes.Saved(); err == nil {
		err = save(func(w io.Writer) error { return saved.Encode(w, c.snapshot) })
	}
	if err != nil {
		return fmt.Errorf("cannot write a checkpoint to %s: %w", cmp.Or(c.Name, "the new rules"), console.WithoutPath(err))
	}
	c.Targets.Saved()
	m.Driver.Changed, c.Written = false, summary.Checkpoints{Count: c.Written.Count + 1, Latest: time.Now(), Took: time.Since(start)}
	return nil
}

func (c *Checkpointer) snapshot(w io.Writer) error {
	if matcher, ok := c.Merge.Driver.Stage.(interface{ Snapshot(io.Writer) error }); ok { // shards cannot restore
		if err := matcher.Snapshot(w); err != nil {
			return console.Plain(err)
		}
	}
	return nil
}
