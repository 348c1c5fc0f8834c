// Package clustertest runs real servers, agents and workers on loopback, for tests and benchmarks.
//
// Its own tests need the build tag long. The fault trials in full are scripts/cluster-trials.
package clustertest

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"
)

// Patience is how long anything may take, on a machine that is busy with other work.
const Patience = 90 * time.Second

// Text is what a process has written so far.
type Text struct {
	mutex sync.Mutex
	data  bytes.Buffer
}

func (t *Text) Write(p []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.data.Write(p)
}

func (t *Text) String() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.data.String()
}

// Len is the number of bytes so far.
func (t *Text) Len() int {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.data.Len()
}

// Process is one that a Lab has started.
type Process struct {
	*exec.Cmd
	Out, Err Text
	ended    chan struct{}
}

// Ended reports whether the process has exited.
func (p *Process) Ended() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// Exit waits for the process, and returns its exit status.
func (p *Process) Exit() (int, error) {
	select {
	case <-p.ended:
		return p.ProcessState.ExitCode(), nil
	case <-time.After(Patience):
		return 0, fmt.Errorf("it does not end: %s", p)
	}
}

// Succeed waits for the process, whose exit status must be at most worst.
func (p *Process) Succeed(worst int) error {
	status, err := p.Exit()
	if err == nil && (status < 0 || status > worst) {
		return fmt.Errorf("exit status %d: %s", status, p)
	}
	return err
}

// Kill ends the process as kill -9 does, and waits for that.
func (p *Process) Kill() {
	_ = p.Process.Kill() // it may have ended
	<-p.ended
}

// CPU is the processor time of a process that has ended.
func (p *Process) CPU() time.Duration { return p.ProcessState.UserTime() + p.ProcessState.SystemTime() }

// Says waits for a pattern on standard error, and returns the text of its last group.
func (p *Process) Says(pattern string) (string, error) {
	var found []string
	expression := regexp.MustCompile(pattern)
	err := Until(func() bool {
		ended := p.Ended()
		found = expression.FindStringSubmatch(p.Err.String())
		return found != nil || ended
	})
	if err != nil || found == nil {
		return "", fmt.Errorf("it does not say %q: %s", pattern, p)
	}
	return found[len(found)-1], nil
}

func (p *Process) String() string {
	const most = 1500
	text := p.Err.String()
	state := "running"
	if p.Ended() && p.ProcessState != nil {
		state = fmt.Sprintf("%v after %v of processor time", p.ProcessState, p.CPU())
	}
	return fmt.Sprintf("(%s) %s\n%s", state, strings.Join(p.Args[1:], " "), text[max(0, len(text)-most):])
}

// Until waits for a condition.
func Until(holds func() bool) error {
	for start := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > Patience {
			return fmt.Errorf("waited in vain for %v", Patience)
		}
	}
	return nil
}

// Lab starts processes of one executable in one folder, and ends them all.
type Lab struct {
	Executable, Dir string
	Env             []string // besides this process's own

	mutex   sync.Mutex
	started []*Process
}

// Build compiles the cepgen command into dir, and returns a lab whose programs are cached there, unless CEPGEN_CACHE is set.
func Build(dir string) (*Lab, error) {
	path := filepath.Join(dir, "cepgen.exe")
	if output, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, "github.com/cepgen/cepgen/cmd/cepgen").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building cepgen: %w\n%s", err, output)
	}
	cache := cmp.Or(os.Getenv("CEPGEN_CACHE"), filepath.Join(dir, "cache"))
	return &Lab{Executable: path, Dir: dir, Env: []string{"CEPGEN_CACHE=" + cache}}, nil
}

// Another returns a lab like l, with no processes.
func (l *Lab) Another() *Lab { return &Lab{Executable: l.Executable, Dir: l.Dir, Env: l.Env} }

// Start runs a command line. One that cannot start ends with exit status -1, and says why.
func (l *Lab) Start(args ...string) *Process { return l.Connect(nil, nil, args...) }

// Connect is Start with a standard input, and with a standard output other than Out. Either may be nil.
func (l *Lab) Connect(stdin *os.File, stdout io.Writer, args ...string) *Process {
	p := &Process{Cmd: exec.Command(l.Executable, args...), ended: make(chan struct{})}
	p.Dir, p.Env, p.Stdout, p.Stderr = l.Dir, append(os.Environ(), l.Env...), &p.Out, &p.Err
	if stdin != nil {
		p.Stdin = stdin
	}
	if stdout != nil {
		p.Stdout = stdout
	}
	if err := p.Cmd.Start(); err != nil {
		fmt.Fprint(&p.Err, err)
		close(p.ended)
		return p
	}
	go func() {
		_ = p.Wait() // Exit tells the status
		close(p.ended)
	}()
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.started = append(l.started, p)
	return p
}

// Close kills what is still running.
func (l *Lab) Close() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, p := range l.started {
		p.Kill()
	}
}

// String gives what every process has said.
func (l *Lab) String() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	var b strings.Builder
	for _, p := range l.started {
		fmt.Fprintf(&b, "-- %s\n", p)
	}
	return b.String()
}
