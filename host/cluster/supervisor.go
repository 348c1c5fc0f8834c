package cluster

// A worker or an agent with no rule files is a *supervisor*: the cepgen command itself, which has the compiler.
// For each namespace it builds what submit offers, does the steps of a change, and runs the program of the
// right version as a child. An agent's child is of the latest version, and a worker's of the oldest that has not ended.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/cepgen/cepgen/host"
	"github.com/cepgen/cepgen/host/cluster/allow"
	"github.com/cepgen/cepgen/host/reload"
	"github.com/cepgen/cepgen/runtime"
)

const (
	everyNamespace = "*"
	discoverEvery  = 2 * time.Second
	// retryAfter is the pause before a version that has failed is tried again.
	retryAfter = 10 * time.Second
	// longestFailure bounds what an answer tells of a failed build.
	longestFailure = 4 << 10
)

type supervisor struct {
	*command
	role    Role
	build   Builder
	given   []string // its flags, each as --NAME=VALUE
	inputs  []string
	allowed *allow.List
	self    string

	mutex    sync.Mutex
	services map[namespace]*service
}

// Supervise runs the rules that are submitted, until ctx ends or an agent's own inputs do. Given holds the flags for a child.
func (f *Flags) Supervise(ctx context.Context, role Role, given, inputs []string, build Builder, stderr io.Writer) (status int, err error) {
	s := &supervisor{command: &command{Flags: f, stderr: stderr}, role: role, build: build, given: given, inputs: inputs, self: workerName(), services: map[namespace]*service{}}
	if s.allowed, err = allow.Parse(f.allow); err != nil {
		return 0, err
	}
	if err := s.checkFlags(); err != nil {
		return 0, err
	}
	if status, err = s.serve(ctx); ctx.Err() != nil && errors.Is(err, context.Cause(ctx)) {
		return host.ExitOK, nil // a signal is how it ends
	}
	return status, err
}

// values returns what a flag was given.
func (s *supervisor) values(name string) (values []string) {
	for _, flag := range s.given {
		if value, found := strings.CutPrefix(flag, "--"+name+"="); found {
			values = append(values, value)
		}
	}
	return values
}

func (s *supervisor) checkFlags() error {
	for _, name := range []string{"param", "set", "timezone"} {
		if s.role == Worker && s.values(name) != nil {
			return fmt.Errorf("--%s is a part of the rules: give it to submit", name)
		}
	}
	if s.namespace != everyNamespace {
		return nil
	}
	for _, name := range []string{"listen", "metrics", "rejects"} {
		if s.values(name) != nil {
			return fmt.Errorf("--%s serves one namespace, so it cannot go with --namespace '*'", name)
		}
	}
	if slices.ContainsFunc(s.ownPaths(), isPipe) {
		return errors.New("a pipe can be read only once, so it cannot go with --namespace '*'")
	}
	return nil
}

func (s *supervisor) serve(ctx context.Context) (int, error) {
	link, err := s.connect(ctx, s.say, true)
	if err != nil {
		return 0, err
	}
	defer link.Conn.Close()
	ctx, stop := context.WithCancel(ctx)
	var serving sync.WaitGroup
	defer serving.Wait()
	defer stop()
	found := make(chan *service, 1)
	serviceOf := func(name namespace) *service {
		s.mutex.Lock()
		v, known := s.services[name]
		if !known {
			v = s.newService(name)
			s.services[name] = v
		}
		s.mutex.Unlock()
		if !known {
			go func() { found <- v }()
		}
		return v
	}
	_, err = link.Conn.Subscribe(namespace(s.namespace).calls(), func(m *nats.Msg) {
		var c call
		if name := strings.Split(m.Subject, ".")[1]; validNamespace.MatchString(name) && decodeRecord(m.Data, &c) == nil {
			_ = m.Respond(encodeRecord(new(serviceOf(namespace(name)).answer(c)))) // the caller asks again
		}
	})
	if err != nil {
		return 0, err
	}
	if s.namespace != everyNamespace {
		s.say("waiting for rules in the namespace %s", s.namespace)
		return serviceOf(namespace(s.namespace)).run(ctx)
	}
	s.say("waiting for rules in every namespace")
	for discover := time.After(0); ; {
		select {
		case v := <-found:
			serving.Go(func() { v.persist(ctx) })
		case <-discover:
			names, err := listNamespaces(ctx, link)
			if err != nil {
				return 0, err
			}
			for _, name := range names {
				serviceOf(name)
			}
			discover = time.After(discoverEvery)
		case <-ctx.Done():
			return 0, context.Cause(ctx)
		}
	}
}

// service is a supervisor's work for one namespace.
type service struct {
	*supervisor
	d        *deployment // once it is connected
	absences absences
	offered  chan storedRules

	mutex    sync.Mutex
	told     answer
	verdicts map[string]*judgement // by the name of an offer

	built    *Built // of the submission builtOf
	builtOf  string
	plan     intake // of the version planned
	planned  int
	child    *child
	finished *child    // the last whose inputs came to their end
	failed   time.Time // the version that told.Runs names
}

type judgement struct {
	verdict *verdict // nil while it is built
	built   *Built
	asked   time.Time
}

func (s *supervisor) newService(name namespace) *service {
	const offersAtOnce = 16
	v := &service{supervisor: s, d: &deployment{name: name, say: s.say}, offered: make(chan storedRules, offersAtOnce), verdicts: map[string]*judgement{}}
	if s.namespace == everyNamespace {
		v.d.say = func(format string, args ...any) { s.say("%s: %s", name, fmt.Sprintf(format, args...)) }
	}
	v.told = answer{Process: s.self, Agent: s.name, State: "waiting", Partitions: s.partitions, Agents: s.agents}
	return v
}

// answer starts on an offer that is new.
func (v *service) answer(c call) answer {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	a := v.told
	if a.Offer = c.Offer.Name; a.Offer == "" {
		return a
	}
	if v.verdicts[a.Offer] == nil {
		select {
		case v.offered <- c.Offer:
			v.verdicts[a.Offer] = new(judgement)
		default:
			return a
		}
	}
	v.verdicts[a.Offer].asked, a.Verdict = time.Now(), v.verdicts[a.Offer].verdict
	return a
}

// judge builds the offers in turn, until ctx ends.
func (v *service) judge(ctx context.Context) {
	v.mutex.Lock()
	clear(v.verdicts) // of an earlier connection
	v.mutex.Unlock()
	for {
		select {
		case offer := <-v.offered:
			result := new(verdict)
			built, err := v.buildStored(ctx, offer)
			if err == nil && v.role == Agent {
				result, err = v.judgeInputs(built)
			}
			if ctx.Err() != nil { // that is no verdict on the rules
				return
			} else if err != nil {
				v.d.say("cannot run the rules that were offered: %v", err)
				built, result = nil, &verdict{Failure: clip(err.Error())}
			}
			v.mutex.Lock()
			v.verdicts[offer.Name] = &judgement{result, built, time.Now()}
			maps.DeleteFunc(v.verdicts, func(_ string, j *judgement) bool { return j.verdict != nil && time.Since(j.asked) > time.Minute })
			v.mutex.Unlock()
		case <-ctx.Done():
			return
		}
	}
}

func clip(text string) string { return strings.ToValidUTF8(text[:min(len(text), longestFailure)], "") }

func (v *service) buildStored(ctx context.Context, stored storedRules) (*Built, error) {
	s, err := v.d.loadSubmission(ctx, stored)
	if err != nil {
		return nil, err
	}
	return v.build(ctx, s)
}

// program returns that of a version. It is at hand unless the supervisor has missed the offer.
func (v *service) program(ctx context.Context, of *version) (built *Built, err error) {
	if v.builtOf == of.Stored.Name {
		return v.built, nil
	}
	v.mutex.Lock()
	if offered := v.verdicts[of.Stored.Name]; offered != nil {
		built, offered.built = offered.built, nil
	}
	v.mutex.Unlock()
	if built == nil {
		built, err = v.buildStored(ctx, of.Stored)
	}
	if err == nil {
		v.built, v.builtOf = built, of.Stored.Name
	}
	return built, err
}

// tell sets what the answers say.
func (v *service) tell(number int, state string, problem error) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	before := v.told
	if v.told.Runs, v.told.State, v.told.Problem = number, state, ""; problem != nil {
		v.told.Problem, v.failed, v.builtOf = clip(problem.Error()), time.Now(), "" // the cache may have lost it
	}
	switch {
	case problem != nil && v.told.Problem != before.Problem:
		v.d.say("cannot run version %d: %v", number, problem)
	case problem == nil && (number != before.Runs || state != before.State):
		v.d.say("version %d: %s", number, state)
	}
}

// rests reports whether a version has failed too lately to be tried again.
func (v *service) rests(number int) bool {
	return v.told.Runs == number && v.told.Problem != "" && time.Since(v.failed) < retryAfter
}

// persist is run for one of many namespaces, whose faults are not the others'.
func (v *service) persist(ctx context.Context) {
	for pause := time.Duration(0); sleep(ctx, pause); pause = retryAfter {
		if _, err := v.run(ctx); err != nil && ctx.Err() == nil {
			v.tell(v.told.Runs, "failed", err)
		}
	}
}

// run returns once ctx ends, or the process is to.
func (v *service) run(ctx context.Context) (status int, err error) {
	d := v.d
	if d.link, err = v.connect(ctx, d.say, true); err != nil {
		return 0, err
	}
	defer d.link.Conn.Close()
	d.useReserve()
	notifier, err := d.listen()
	if err != nil {
		return 0, err
	}
	if v.absences.members, err = d.watchMembers(""); err != nil {
		return 0, err
	}
	ctx, stop := context.WithCancel(ctx)
	var judging sync.WaitGroup
	defer judging.Wait()
	defer stop()
	judging.Go(func() { v.judge(ctx) })
	defer v.stopChild()
	for told := false; ; {
		changed, pause := notifier.next(versionsNotice), manifestPoll
		m, seq, err := d.readManifest(ctx)
		switch {
		case err != nil:
		case m.Versions != nil:
			if err = v.step(ctx, &m, seq); len(m.Versions) > 1 {
				pause = callEvery
			}
		case seq == 0 && v.told.Runs != 0:
			v.stopChild()
			v.planned, v.finished = 0, nil
			v.tell(0, "waiting, since the deployment has been deleted", nil)
		case seq != 0 && !told:
			told = true
			d.say("the deployment was made with rule files, and does not hold their text; submit them, and this process will run them")
		}
		if err != nil {
			return 0, err
		}
		var ended <-chan struct{}
		if v.child != nil {
			ended = v.child.ended
		}
		select {
		case <-changed:
		case <-time.After(pause):
		case <-ended:
			if status, last := v.childEnded(ctx); last {
				return status, nil
			}
		case <-ctx.Done():
			return v.stopChild(), context.Cause(ctx)
		}
	}
}

func (v *service) step(ctx context.Context, m *manifest, seq uint64) error {
	if m.latest().settled() || v.absences.polls == nil {
		v.absences.polls = map[string]int{}
	}
	if !m.latest().settled() {
		_, err := v.d.settle(ctx, m, seq, func(agent string) bool {
			if agent == v.name && v.child != nil {
				return v.child.process == nil // a program leaves for itself
			}
			return v.absences.isDown(agent)
		})
		if err != nil {
			return err
		}
	} else if v.role == Worker {
		if retired, err := v.d.retire(ctx, m, seq); retired || err != nil {
			return err // its own notice wakes it
		}
	}
	if v.role == Agent {
		return v.followAsAgent(ctx)
	}
	return v.followAsWorker(ctx)
}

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
