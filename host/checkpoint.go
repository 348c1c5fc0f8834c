package host

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/runtime/snapshot"
)

// maxRetired is how many inputs a checkpoint remembers that earlier runs read to their ends.
const maxRetired = 1000

// longestRest bounds what a slow checkpoint adds to the wait for the next.
const longestRest = 200 * time.Millisecond

// checkpointer writes checkpoints.
type checkpointer struct {
	name       string
	store      state.Store
	every      time.Duration
	rest       time.Duration // adds so many times as long as the last one took
	last       state.State   // that the execution started from; zero if it is the first
	resumed    bool
	retired    []state.Input
	summarized bool // the summary that follows the next checkpoint closes the counts

	dirty   bool
	written time.Time
	took    time.Duration
	count   int64
}

// touch notes that there is something new to save. k may be nil.
func (k *checkpointer) touch() {
	if k != nil {
		k.dirty = true
	}
}

// due reports whether to write a checkpoint. Senders that wait for one get it early, but
// checkpoints then take no more than half of the time.
func (k *checkpointer) due(awaited, atOnce bool) bool {
	if !k.dirty {
		return false
	}
	age := time.Since(k.written)
	return atOnce || age >= k.every+min(k.rest*k.took, longestRest) || awaited && age >= k.took
}

// resume claims the state file, and restores the matcher and the sources' places from it.
func (r *execution) resume() error {
	o := r.options
	if !o.keepsState() {
		return nil
	}
	k := &checkpointer{name: o.StoreName, store: o.Store, every: o.CheckpointEvery}
	if k.store == nil {
		if err := r.checkResumable(); err != nil {
			return err
		}
		file, err := state.Open(o.state)
		if err != nil {
			return fmt.Errorf("the state file %s: %w", o.state, err)
		}
		r.cleanups = append(r.cleanups, func() { file.Close() })
		k.name, k.store = "the state file "+o.state, file
	} else {
		k.rest = 4 // a Store's are frequent, and must not take most of the time if it is slow
	}
	r.checkpointer, r.settings.Durable = k, true
	if err := k.store.Load(r.restore); err != nil {
		return fmt.Errorf("cannot resume from %s: %w", k.name, err)
	}
	return nil
}

func (r *execution) checkResumable() error {
	if _, ok := r.matcher.(Snapshotter); !ok {
		return errors.New("--state does not go with a report or a trace of the run")
	}
	for _, s := range r.sources {
		if s.kind == finitePipe {
			return fmt.Errorf("--state: %s cannot be read a second time; name a file, or add --live if it brings only new events after a restart", s.name)
		}
	}
	return nil
}

func (r *execution) restore(data *io.SectionReader) error {
	saved, runs, err := state.Decode(data)
	if _, unread := errors.AsType[*os.PathError](err); unread {
		return err
	} else if err != nil {
		return fmt.Errorf("%w; restore a copy, or remove it to start again", err)
	}
	k := r.checkpointer
	k.last, k.resumed = *saved, true
	if saved.Sorted != nil {
		if r.sorting == nil {
			return errors.New("it was written in the middle of a sort; give --sort again")
		}
		r.sorting.pushed, r.sorting.held = *saved.Sorted, true
	}
	if err := r.placeSources(saved); err != nil {
		return err
	}
	if m, ok := r.matcher.(Snapshotter); ok {
		err = m.Restore(runs)
	}
	if changed, ok := errors.AsType[*snapshot.ChangedError](err); ok {
		return fmt.Errorf("changed since the checkpoint: %s; to drop their runs and go on, add --start-empty %s",
			strings.Join(changed.Queries, ", "), strings.Join(changed.Queries, ","))
	} else if err != nil {
		return plainError(err)
	}
	r.newest, r.quiet, r.report.counts = saved.Newest, saved.Quiet, saved.Counts
	r.settings.Identity = saved.Identity
	r.report.say("Resuming from %s.", k.name)
	return nil
}

// placeSources gives each source its saved place. A file is known by its path, or else by its content.
func (r *execution) placeSources(saved *state.State) error {
	left := slices.Clone(saved.Inputs)
	unplaced := slices.Clone(r.sources)
	for _, fits := range []func(*source, *state.Input) bool{(*source).hasKey, (*source).hasContent} {
		for i, s := range unplaced {
			at := slices.IndexFunc(left, func(in state.Input) bool { return s != nil && in.Name == s.input && fits(s, &in) })
			if at < 0 {
				continue
			}
			if err := s.resumeAt(&left[at], saved.Sorted != nil); err != nil {
				return err
			}
			left, unplaced[i] = slices.Delete(left, at, at+1), nil
		}
	}
	for _, in := range left {
		if in.File != nil && !in.Ended {
			return fmt.Errorf("it stopped in the middle of %s, which is not among the inputs now", in.Key)
		}
	}
	for _, s := range unplaced {
		if s != nil && saved.Sorted != nil {
			return fmt.Errorf("it was written in the middle of a sort, of which %s was no part", s.name)
		} else if s != nil {
			r.report.say("%s is new to %s, so it is read from its start", s.name, cmp.Or(r.options.StoreName, "the state file"))
		}
	}
	r.checkpointer.retired = left[:min(len(left), maxRetired)]
	return nil
}

func (s *source) hasKey(in *state.Input) bool { return in.Key == s.key() }

func (s *source) hasContent(in *state.Input) bool {
	return in.File != nil && in.File.Size > 0 && s.kind == finiteFile && s.checkContent(in.File, false) == nil
}

func (s *source) resumeAt(in *state.Input, inSort bool) error {
	switch {
	case in.File != nil && s.kind == finiteFile:
		if err := s.checkContent(in.File, inSort); err != nil {
			return err
		}
		s.readBefore = in.File.Size
	case in.File != nil || s.kind == finiteFile:
		return fmt.Errorf("%s must be read as it was up to the checkpoint, with or without --follow", s.name)
	case s.kind == finitePipe:
		return nil
	}
	s.place, s.cursor = in.Place, fixed(in.Cursor)
	s.within, s.again = in.Within, in.Within.Taken
	return nil
}

// checkContent makes sure that a file still starts with what was read of it.
func (s *source) checkContent(read *state.Fingerprint, whole bool) error {
	file, err := os.Open(s.path)
	if err != nil {
		return err
	}
	defer file.Close()
	switch info, err := file.Stat(); {
	case err != nil:
		return err
	case info.Size() < read.Size:
		return fmt.Errorf("the input %s was truncated or replaced: it has %d bytes, and %d were read", s.name, info.Size(), read.Size)
	case !read.Fits(file):
		return fmt.Errorf("the input %s was replaced: it has changed in the part that was read", s.name)
	case whole && info.Size() > read.Size:
		return fmt.Errorf("the input %s has grown in the middle of a sort", s.name)
	}
	return nil
}

// checkpoint saves the execution, which must be settled. The outputs reach the disk first, so that a
// checkpoint never counts on more than they hold.
func (r *execution) checkpoint(closed bool) {
	k := r.checkpointer
	if k == nil || r.err != nil {
		return
	}
	if r.sorting != nil && !r.sorting.held && k.count > 0 {
		return // the first one stands until a sort has all its input
	}
	start := time.Now()
	saved := r.describe(closed)
	if r.err = r.targets.sync(saved); r.err != nil {
		return
	}
	if err := r.save(saved); err != nil {
		r.err = fmt.Errorf("cannot write a checkpoint to %s: %w", k.name, withoutPath(err))
		return
	}
	k.dirty, k.written, k.count = false, time.Now(), k.count+1
	k.took = k.written.Sub(start)
}

func (r *execution) describe(closed bool) *state.State {
	k := r.checkpointer
	saved := &state.State{
		Identity: r.settings.Identity, Closed: closed, Newest: r.newest, Quiet: r.quiet,
		Sent: k.last.Sent + r.out.matches, Summarized: k.last.Summarized,
	}
	if k.summarized {
		stats := r.matcher.Stats()
		saved.Summarized = state.Summarized{Events: stats.Events, Keyless: stats.Keyless, Suppressed: stats.Suppressed, Evicted: stats.Evicted}
	} else {
		_, saved.Counts = r.figures()
	}
	if r.sorting != nil && r.sorting.held {
		saved.Sorted = &r.sorting.pushed
	}
	return saved
}

func (r *execution) save(saved *state.State) error {
	k := r.checkpointer
	for i, s := range r.sources {
		in, err := s.saved()
		if err != nil {
			return err
		}
		if r.sorting != nil && r.sorting.began != nil {
			in.Place, in.Ended = r.sorting.began[i], false
		}
		saved.Inputs = append(saved.Inputs, in)
	}
	saved.Inputs = append(saved.Inputs, k.retired...)
	return k.store.Save(func(w io.Writer) error { return saved.Encode(w, r.snapshot) })
}

func (r *execution) snapshot(w io.Writer) error {
	if m, ok := r.matcher.(Snapshotter); ok {
		if err := m.Snapshot(w); err != nil {
			return plainError(err)
		}
	}
	return nil
}

// explainFailure says what a failed write means for the matches.
func (r *execution) explainFailure(err error) error {
	if r.checkpointer == nil {
		return fmt.Errorf("stopped, with matches lost: %w", err)
	}
	return fmt.Errorf("stopped: %w. The last checkpoint is good, and the same command resumes from it", err)
}

// plainError drops the prefix of the runtime's errors, since Run adds its own.
func plainError(err error) error { return errors.New(strings.TrimPrefix(err.Error(), "cepgen: ")) }
