package reload

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"
)

// patience is how long a successor may take to get ready, and again to restore.
const patience = 5 * time.Minute

// Next is a program to change over to.
type Next struct {
	Path string
	Args []string // without its name
}

// Change starts a successor, and puts it in force in place of the pipeline that is, if there is one. After an
// error that one goes on, unless the successor failed only after it had accepted: then the run ends.
func (p *Process) Change(ctx context.Context, next Next) error {
	if p.parent != nil {
		return errors.New("only the first process can change the rules")
	}
	p.changing.Lock()
	defer p.changing.Unlock()
	if p.over || p.stopped.Err() != nil {
		return ErrEnded
	}
	old := p.inForce()
	c, err := p.startChild(next)
	if err != nil {
		return err
	}
	paused, err := p.offer(ctx, old, c)
	if err != nil {
		c.kill()
		return err
	}
	p.gate.Lock()
	defer p.gate.Unlock()
	if old != nil {
		p.retire(old)
		defer p.release(old) // a successor that took over early has yet to open the sources that both read
	}
	p.mutex.Lock()
	p.current = c.generation
	p.mutex.Unlock()
	close(c.retired)
	c.stopWith(p.stopped)
	select {
	case c.sets = <-c.running:
	case <-c.ended:
		return fmt.Errorf("%w: the new program took over, and then ended with status %d", ErrEnded, c.status)
	}
	p.note(func(r *record) { r.pause = time.Since(paused) })
	if old == p.own {
		go debug.FreeOSMemory() // of its matcher
	}
	return nil
}

// offer has c accept the state of the pipeline in force, and returns since when that has been paused.
func (p *Process) offer(ctx context.Context, old *generation, c *child) (paused time.Time, err error) {
	var gone <-chan struct{}
	if old != nil {
		gone = old.ended
	}
	await := func(step <-chan struct{}) error {
		select {
		case <-step:
			return nil
		case <-c.ended:
			return c.failure()
		case <-gone:
			return ErrEnded
		case <-p.stopped.Done():
			return ErrEnded
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(patience):
			return fmt.Errorf("the new program did not answer in %s", patience)
		}
	}
	if err := await(c.ready); err != nil {
		return paused, err
	}
	var h Handover
	if paused = time.Now(); old != nil {
		if h, err = old.Pause(); err != nil {
			return paused, err
		}
	}
	c.handover <- h
	if err = await(c.accepted); err != nil && old != nil {
		old.Resume(false)
	}
	return paused, err
}

func (p *Process) retire(old *generation) {
	old.Resume(true)
	<-old.ended
	old.Pipeline = nil
}

func (p *Process) release(old *generation) {
	for _, name := range old.lease.Close() {
		p.Console.Say("%s: closed, since the new rules do not read it", name)
	}
}
