package reload

import (
	"context"
	"errors"
	"maps"
	"os"
	"time"

	"github.com/cepgen/cepgen/host/hold"
)

const (
	// lookEvery is the pause between two looks at the files. A change counts once two in a row agree.
	lookEvery = 100 * time.Millisecond
	// restsPerLook keeps looking at thousands of files to a small share of a core.
	restsPerLook = 30
)

// Reloader keeps the rules of a first process up to date.
type Reloader struct {
	Process *Process
	Origin  Origin // of the program in force
	Hangups <-chan os.Signal
	Watch   bool
	// Mark notes for a restart whether the files may hold other rules than the latest checkpoint has.
	Mark func(changing bool)

	asked chan struct{} // has a token if a signal has yet to be served
	seen  Stamps        // all the files, as they were at the latest reload
}

// Listen marks the state at each signal from now on, even before Run, or during a reload. However many signals
// come meanwhile, one more reload serves them.
func (r *Reloader) Listen() {
	r.asked = make(chan struct{}, 1)
	if r.Origin.Asked {
		r.asked <- struct{}{}
	}
	go func() {
		for range r.Hangups {
			select {
			case r.asked <- struct{}{}:
			default:
			}
			r.Mark(true)
		}
	}()
}

// unmark says that the latest checkpoint is of the rules in the files, unless a signal has come since they were read.
func (r *Reloader) unmark() {
	if len(r.asked) == 0 {
		if r.Mark(false); len(r.asked) > 0 {
			r.Mark(true)
		}
	}
}

// Run reloads on each signal and, if it is to watch, on each change, until ctx ends. The pipeline must be
// attached, and have written a checkpoint if it keeps any.
func (r *Reloader) Run(ctx context.Context) {
	r.unmark()
	r.seen = Stamps{}
	maps.Copy(r.seen, r.Origin.Rules)
	maps.Copy(r.seen, r.Process.inForce().sets)
	var look <-chan time.Time
	for last, pause := r.seen, lookEvery; ; {
		if r.Watch {
			look = time.After(pause)
		}
		select {
		case <-ctx.Done():
			return
		case <-r.asked:
			r.reload(ctx, true)
		case <-look:
			start, now := time.Now(), r.seen.Renew()
			if pause = max(lookEvery, restsPerLook*time.Since(start)); maps.Equal(now, r.seen) {
				last = now
			} else if maps.Equal(now, last) {
				r.reload(ctx, false)
			} else {
				last, pause = now, lookEvery
			}
		}
	}
}

// reload changes to the program that the files stand for. If that is the same, or fails, the sets still change.
func (r *Reloader) reload(ctx context.Context, asked bool) {
	p := r.Process
	r.Mark(true)
	r.seen = r.seen.Renew()
	var replaced bool
	var err error
	if asked || !maps.Equal(r.Origin.Rules.Renew(), r.Origin.Rules) {
		replaced, err = r.changeProgram(ctx)
	}
	sets := p.inForce().sets
	var setsErr error
	if !replaced && !errors.Is(err, ErrEnded) && len(sets) > 0 {
		sets, setsErr = p.inForce().ReadSets()
	}
	if maps.Copy(r.seen, sets); errors.Is(err, ErrEnded) || errors.Is(setsErr, ErrEnded) || ctx.Err() != nil {
		return
	}
	if err == nil {
		r.unmark()
	}
	if hold.Describe(setsErr) != hold.Describe(err) {
		err = errors.Join(err, setsErr)
	}
	r.tell(err, replaced, len(sets) > 0 && setsErr == nil)
}

func (r *Reloader) changeProgram(ctx context.Context) (replaced bool, err error) {
	o := r.Origin
	o.General = nil
	for helps := true; helps; o, helps = o.generalized(err) {
		replaced, err = r.changeTo(ctx, o)
	}
	return replaced, err
}

func (r *Reloader) changeTo(ctx context.Context, o Origin) (replaced bool, err error) {
	b, said, differs, err := o.build(ctx)
	if err != nil {
		return false, err
	}
	maps.Copy(r.seen, b.Rules)
	maps.Copy(r.seen, Stamp(b.Sets...)) // should one of them be at fault, mending it brings another try
	if differs {
		if said != "" && o.General == nil {
			r.Process.Console.Print("%s", said)
		}
		if err := r.Process.Change(ctx, b.Next); err != nil {
			return false, err
		}
	}
	r.Origin.Build = b
	return differs, nil
}

func (r *Reloader) tell(err error, replaced, setsRead bool) {
	now := r.Process.note(func(now *record) {
		if now.cause = hold.Describe(err); err != nil {
			now.failed++
		} else {
			now.done, now.latest = now.done+1, time.Now()
		}
	})
	switch say := r.Process.Console.Print; {
	case err != nil && setsRead:
		say("%s\ncepgen: reload failed; the old rules go on, with the sets and tables as their files are now", explain(err))
	case err != nil:
		say("%s\ncepgen: reload failed; the old rules go on", explain(err))
	case replaced:
		say("cepgen: reloaded: the new rules are in force; matching paused for %s", now.pause.Round(time.Millisecond))
	case setsRead:
		say("cepgen: reloaded: the sets and tables are as their files are now, and the rules are the same")
	default:
		say("cepgen: reloaded: the rules are the same")
	}
}

// explain words an error as a command would.
func explain(err error) string {
	if errors.As(err, new(compileError)) {
		return err.Error()
	}
	return "cepgen: " + err.Error()
}
