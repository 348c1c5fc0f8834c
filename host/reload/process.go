// Package reload changes a running program over to another, between two records.
//
// Rules are compiled Go, so new rules are another executable. A process cannot become one and keep a TLS
// session, a subscription, a request that is half read, or its place in a gzip stream. So the first process stays,
// with those sources (see package hold) and its ports, and new rules run in a child of it, a successor. The next
// change replaces that child. A successor ends at once when the first process does.
//
//	first process                         pipeline in force       successor
//	starts the successor                  matches                 reads its sets, and is ready
//	pauses the pipeline                   writes a checkpoint
//	passes on the handover                waits                   restores it, and accepts or refuses
//	  refused: resumes the pipeline       matches                 ends
//	  accepted: retires the pipeline      closes its outputs      opens them, and matches
//
// Only one of them writes at any moment, and each starts with a checkpoint, so a kill is as it always is.
package reload

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/cepgen/cepgen/host/console"
	"github.com/cepgen/cepgen/host/hold"
	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/runtime/metrics"
)

// ErrReplaced is how a pipeline ends when a successor takes over from it.
var ErrReplaced = errors.New("other rules have taken over")

// ErrEnded is the answer of a pipeline that is asked for something too late.
var ErrEnded = errors.New("the run is ending")

// Pipeline is what a change asks of the pipeline in force. Any goroutine may call any method.
type Pipeline interface {
	// Pause stops it between two records, until Resume. After an error it goes on by itself.
	Pause() (Handover, error)
	// Resume has it go on, or end with ErrReplaced.
	Resume(replaced bool)
	// ReadSets reads the files of sets and tables again, and puts all or none of them in force.
	ReadSets() (Stamps, error)
	Metrics(*metrics.Page)
	Problems() []string
}

// Handover is the state of a paused pipeline.
type Handover struct {
	Checkpoint []byte
	Rest       []byte // what a restart would do without
}

// Process is this process's part in changes: that of the first one, or that of a successor.
type Process struct {
	Console *console.Console
	stderr  io.Writer
	// parent is nil in the first process, and the rest is unused in any other.
	parent *parent

	holder   hold.Holder
	own      *generation // of this process's pipeline, if it runs one
	stopped  context.Context
	changing sync.Mutex
	// gate keeps questions about the status waiting while no pipeline is in force.
	gate sync.RWMutex

	mutex   sync.Mutex
	current *generation // nil until a pipeline is in force
	over    bool
	kept    []*os.File
	ports   map[string]func() // how to close each
	record  record
}

// generation is one pipeline, as the first process sees it.
type generation struct {
	Pipeline
	lease  *hold.Lease
	sets   Stamps
	ended  chan struct{} // closed once it will write no more
	status int
}

// First returns the Process of one that was started by no other.
func First(stderr io.Writer) *Process {
	p := &Process{Console: console.New(stderr), stderr: stderr, stopped: context.Background(), ports: map[string]func(){}}
	p.holder.Say, p.holder.Status = p.Console.Say, live.Status{Metrics: p.metrics, Health: p.problems}
	p.own = p.newGeneration()
	return p
}

func (p *Process) newGeneration() *generation {
	return &generation{lease: p.holder.NewLease(), ended: make(chan struct{})}
}

// IsFirst reports whether the process is no successor.
func (p *Process) IsFirst() bool { return p.parent == nil }

// Context ties successors to the end of the first process's ctx. It must precede any change.
func (p *Process) Context(ctx context.Context) context.Context {
	if p.parent != nil {
		return p.parent.context(ctx)
	}
	p.stopped = ctx
	return ctx
}

// Sources returns the way to the held sources, for this process's pipeline.
func (p *Process) Sources() hold.Opener {
	if p.parent != nil {
		return p.parent
	}
	return p.own.lease
}

// Handover waits for the state of the pipeline that this process is to succeed. It is nil if there is none.
func (p *Process) Handover() *Handover {
	if p.parent == nil {
		return nil
	}
	return p.parent.handover()
}

// TakeOver accepts the handover, and waits until the pipeline in force has ended. There is no way back.
func (p *Process) TakeOver() error {
	if p.parent == nil {
		return nil
	}
	return p.parent.takeOver()
}

// Refuse gives the first process the reason why this successor cannot take over. It reports false if this is
// no successor, or has taken over.
func (p *Process) Refuse(cause error) bool { return p.parent != nil && p.parent.refuse(cause) }

// Attach says that this process's pipeline is in force, and from which files its sets are.
func (p *Process) Attach(pipeline Pipeline, sets Stamps) {
	if p.parent != nil {
		p.parent.attach(pipeline, sets)
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.own.Pipeline, p.own.sets, p.current = pipeline, sets, p.own
}

func (p *Process) inForce() *generation {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.current
}

// Keep has a file stay open, in the first process and in its successors, until the last has ended. That suits a
// lock, or a pipe whose reader would take a closing for the end. It reports false in a successor.
func (p *Process) Keep(file *os.File) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.parent == nil {
		p.kept = append(p.kept, file)
	}
	return p.parent == nil
}

// ServeStatus has the first process serve metrics and health at an address, unless it does already.
func (p *Process) ServeStatus(address string, security live.Security) error {
	if p.parent != nil {
		return hold.Fault(ask[string](p.parent.peer, serveStatus{address, security}))
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.ports[address] != nil {
		return nil
	}
	stop, err := live.OpenStatus(address, security, p.holder.Status, p.Console.Say)
	if err == nil {
		p.ports[address] = stop
	}
	return err
}

// Wait says that this process's pipeline has ended with a status, and has closed all that it had open. The first
// process then waits for the last successor, and returns the status of that.
func (p *Process) Wait(status int) int {
	if p.parent != nil {
		p.parent.peer.flush()
		return status
	}
	p.own.status = status
	close(p.own.ended)
	last := p.awaitLast()
	p.own.lease.Close()
	last.lease.Close()
	p.holder.Wait()
	for _, stop := range p.ports {
		stop()
	}
	for _, file := range p.kept {
		file.Close()
	}
	return last.status
}

func (p *Process) awaitLast() *generation {
	for {
		last := p.inForce()
		if last != nil {
			<-last.ended
		}
		p.changing.Lock()
		p.over = last == p.inForce()
		if p.changing.Unlock(); p.over && last == nil {
			return p.own
		} else if p.over {
			return last
		}
	}
}
