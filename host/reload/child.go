package reload

// This is the first process's side of the connection to a successor.

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"sync/atomic"
	"time"

	"github.com/cepgen/cepgen/host/hold"
	"github.com/cepgen/cepgen/host/source"
	"github.com/cepgen/cepgen/runtime/metrics"
)

// exitFailed is the status of a run whose successor was killed.
const exitFailed = 2

// child is a successor, and the Pipeline of its generation.
type child struct {
	*generation
	process *Process
	cmd     *exec.Cmd
	peer    *peer
	refusal atomic.Pointer[refusal]

	ready, accepted, retired chan struct{}
	handover                 chan Handover
	running                  chan Stamps
}

func (p *Process) startChild(next Next) (*child, error) {
	c := &child{
		generation: p.newGeneration(), process: p,
		ready: make(chan struct{}), accepted: make(chan struct{}), retired: make(chan struct{}),
		handover: make(chan Handover, 1), running: make(chan Stamps, 1),
	}
	c.Pipeline = c
	c.cmd = &exec.Cmd{Path: next.Path, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: p.stderr}
	p.mutex.Lock()
	kept := p.kept
	p.mutex.Unlock()
	socket, err := startWithSocket(c.cmd, kept, func(descriptor int) []string {
		return append([]string{os.Args[0], fmt.Sprint(successorFlag, descriptor)}, next.Args...)
	})
	if err != nil {
		return nil, err
	}
	c.peer = newPeer(socket, c)
	go c.peer.listen(socket)
	go c.wait(socket)
	return c, nil
}

func (c *child) wait(socket *os.File) {
	_ = c.cmd.Wait() // ProcessState says more
	// Its last reports are still to be read. The end of the socket follows them, unless a stray process has it too.
	select {
	case <-c.peer.closed:
	case <-time.After(time.Second):
	}
	socket.Close()
	if c.status = c.cmd.ProcessState.ExitCode(); c.status < 0 {
		if c.status = exitFailed; c.process.inForce() == c.generation && c.process.stopped.Err() == nil {
			c.process.Console.Say("cepgen: the process that ran the rules has ended (%s)", c.cmd.ProcessState)
		}
	}
	close(c.ended)
}

// kill ends a child that has not taken over.
func (c *child) kill() {
	_ = c.cmd.Process.Kill() // it may have ended by itself
	<-c.ended
	c.lease.Close()
}

// failure says why a child has ended before it took over.
func (c *child) failure() error {
	if cause := c.refusal.Load(); cause != nil {
		return cause
	}
	return fmt.Errorf("the new program did not start (%s)", c.cmd.ProcessState)
}

func (c *child) stopWith(ctx context.Context) {
	go func() {
		select {
		case <-ctx.Done():
			c.peer.tell(stop{context.Cause(ctx).Error()})
		case <-c.ended:
		}
	}()
}

// These methods are Pipeline's.

func (c *child) Pause() (Handover, error) {
	a, answered := try[paused](c.peer, pause{})
	if !answered {
		return Handover{}, ErrEnded
	}
	return a.Handover, fault(a.Fault)
}

func (c *child) Resume(replaced bool) { c.peer.tell(resume{replaced}) }

func (c *child) ReadSets() (Stamps, error) {
	a, answered := try[setsRead](c.peer, readSets{})
	if !answered {
		return nil, ErrEnded
	}
	return a.Stamps, fault(a.Fault)
}

func (c *child) Metrics(page *metrics.Page) { page.Append(ask[[]byte](c.peer, askMetrics{})) }

func (c *child) Problems() []string { return ask[[]string](c.peer, askProblems{}) }

func fault(text string) error {
	if text == ErrEnded.Error() {
		return ErrEnded
	}
	return hold.Fault(text)
}

// These are server's.

func (c *child) answer(ctx context.Context, call any) any {
	switch call := call.(type) {
	case ready:
		close(c.ready)
		select {
		case h := <-c.handover:
			return h
		case <-ctx.Done():
		}
	case accept:
		close(c.accepted)
		select {
		case <-c.retired:
		case <-ctx.Done():
		}
	case serveStatus:
		return hold.Describe(c.process.ServeStatus(call.Address, call.Security))
	case openSource:
		return c.open(call)
	case sourceCall:
		if s := c.lease.Find(call.source()); s != nil { // or else the child has just ended
			return call.serve(ctx, s)
		}
	}
	return nil
}

// sourceCall is a call of a method of a hold.Source.
type sourceCall interface {
	source() int
	serve(context.Context, hold.Source) any
}

func (c nextPieces) source() int { return c.Source }
func (c readText) source() int   { return c.Source }
func (c askCursor) source() int  { return c.Source }
func (c keepTexts) source() int  { return c.Source }

func (c nextPieces) serve(ctx context.Context, s hold.Source) any {
	d, _ := s.Next(ctx, c.Receipt) // it fails only if nobody is left to answer
	return d
}

func (c readText) serve(ctx context.Context, s hold.Source) any {
	return s.Read(ctx, c.Piece, c.Offset, make([]byte, c.Size))
}

func (askCursor) serve(_ context.Context, s hold.Source) any { return s.Cursor() }

func (c keepTexts) serve(_ context.Context, s hold.Source) any { return hold.Describe(s.Keep(c.Keep)) }

func (c *child) open(call openSource) sourceOpened {
	r := hold.Request{
		Binding:  source.Binding{Input: call.Input, Kind: call.Kind, Path: call.Path, Address: call.Address.parsed()},
		Encoding: call.Encoding, MaxKept: call.MaxKept,
	}
	if err := json.Unmarshal(call.Settings, &r.Settings); err != nil {
		return sourceOpened{Fault: err.Error()}
	}
	s, err := c.lease.Open(r)
	if err != nil {
		return sourceOpened{Fault: err.Error()}
	}
	return sourceOpened{ID: s.ID()}
}

func (c *child) hear(told any) {
	switch told := told.(type) {
	case report:
		if s := c.lease.Find(told.Source); s != nil {
			s.Report(told.Report)
		}
	case shutSource:
		if s := c.lease.Find(told.Source); s != nil {
			s.Shut()
		}
	case refusal:
		c.refusal.Store(&told)
	case running:
		c.running <- told.Sets
	}
}

func (c *child) hungUp() {}
