package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"

	"github.com/cepgen/cepgen/host"
	"github.com/cepgen/cepgen/host/reload"
	"github.com/cepgen/cepgen/runtime"
)

// child is the program of one version, or what stands in for an agent that has nothing to read.
type child struct {
	version int
	stop    func()
	ended   chan struct{}
	status  int // once it has; negative if it was killed

	takes   []string        // the inputs whose submitted addresses it opens
	process *reload.Process // of an agent's program
}

func (v *service) stopChild() (status int) {
	if c := v.child; c != nil {
		c.stop()
		<-c.ended
		v.child, status = nil, max(c.status, 0)
	}
	return status
}

// childEnded reports whether the supervisor is to end too, as a process with rule files would have.
func (v *service) childEnded(ctx context.Context) (status int, last bool) {
	c := v.child
	v.stopChild()
	m, _, err := v.d.readManifest(ctx)
	if c.process != nil && c.status == host.ExitFailed { // as it is after a kill too
		sleep(ctx, beatEvery)
	}
	beat, _ := v.absences.members.agent(v.name)
	alone := v.namespace != everyNamespace
	switch replaced := err == nil && m.Versions != nil && (v.role == Agent && m.latest().Number != c.version || m.find(c.version) == nil); {
	case c.status < 0 || c.status > host.ExitFailed || c.status == host.ExitFailed && c.process != nil && !beat.Leaving:
		v.d.say("the program of version %d was killed, and starts again", c.version)
		sleep(ctx, manifestPoll)
	case c.status == host.ExitFailed && replaced:
	case c.status == host.ExitFailed && (!alone || v.allow != nil):
		v.tell(c.version, "failed", errors.New(cmp.Or(beat.Failure, "its program has failed, as its log says")))
	case v.role == Worker:
		return c.status, c.status != host.ExitOK
	default:
		v.finished = c
		return c.status, alone && (v.allow == nil || v.drains())
	}
	return 0, false
}

// arguments returns those of a child, less its inputs.
func (v *service) arguments(flags []string, number int) []string {
	return slices.Concat([]string{string(v.role)}, flags, []string{"--namespace=" + string(v.d.name), fmt.Sprint("--", versionFlag, "=", number), "--" + processFlag + "=" + v.self})
}

func (v *service) followAsWorker(ctx context.Context) error {
	m, _, err := v.d.readManifest(ctx)
	if err != nil || m.Versions == nil {
		return err
	}
	oldest := &m.Versions[0]
	if v.child != nil && v.child.version == oldest.Number || v.rests(oldest.Number) {
		return nil
	}
	if v.stopChild(); oldest.withdrawn() {
		v.tell(oldest.Number, "withdrawn", nil)
		return nil
	}
	built, err := v.program(ctx, oldest)
	if err == nil {
		v.child, err = v.startWorker(built.Path, oldest.Number)
	}
	if ctx.Err() == nil {
		v.tell(oldest.Number, runtime.Pick(err == nil, "running", "failed"), err)
	}
	return nil
}

// startWorker gives the child a pipe, whose end tells it to stop. So it cannot outlive its supervisor.
func (v *service) startWorker(path string, number int) (*child, error) {
	program := exec.Command(path, v.arguments(v.given, number)...)
	program.Stderr = v.stderr
	lifeline, err := program.StdinPipe()
	if err == nil {
		err = program.Start()
	}
	if err != nil {
		return nil, err
	}
	c := &child{version: number, stop: func() { lifeline.Close() }, ended: make(chan struct{})}
	go func() {
		_ = program.Wait() // the status tells
		c.status = program.ProcessState.ExitCode()
		close(c.ended)
	}()
	return c, nil
}
