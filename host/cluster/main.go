package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"github.com/cepgen/cepgen/host"
	hostcheckpoint "github.com/cepgen/cepgen/host/checkpoint"
	"github.com/cepgen/cepgen/host/cluster/journal"
	"github.com/cepgen/cepgen/host/flagvalue"
	"github.com/cepgen/cepgen/host/match"
	"github.com/cepgen/cepgen/host/reload"
	hostsource "github.com/cepgen/cepgen/host/source"
	"github.com/cepgen/cepgen/runtime"
)

// lastCommitGrace is how long an agent goes on trying to commit after a signal.
const lastCommitGrace = 3 * time.Second

// commitRests keeps an agent's commits, which are frequent, from taking most of its time if they are slow.
const commitRests = 4

// Main runs one role of a cluster as the whole process, and exits.
func Main(p *host.Program, t *Topology) {
	signal.Ignore(syscall.SIGPIPE)    // so that a closed standard output is an error like any other
	process := reload.Join(os.Stderr) // a supervisor starts an agent as its successor
	os.Exit(process.Wait(run(process.Context(host.StopContext()), p, t, process, os.Args[1:], os.Stdout, os.Stderr)))
}

// command is one process.
type command struct {
	*Flags
	flags    *pflag.FlagSet
	program  *host.Program
	topology *Topology
	stderr   io.Writer
	links    []*journal.Link
}

// run runs the role that the first argument names, until it is done or ctx ends, and returns the
// exit status. Several goroutines write to stderr at once.
func run(ctx context.Context, p *host.Program, t *Topology, process *reload.Process, args []string, stdout, stderr io.Writer) int {
	self := filepath.Base(os.Args[0])
	if len(args) == 0 || !slices.Contains([]Role{Agent, Worker, Tail, Status, Together}, Role(args[0])) {
		fmt.Fprintf(stderr, "Runs its built-in queries on a cluster.\n\nUsage:\n  %s agent|worker|tail|status --nats URL [flags]\n\nAdd --help to a role for its flags.\n", self)
		return host.ExitFailed
	}
	role := Role(args[0])
	c := &command{Flags: new(Flags), flags: pflag.NewFlagSet("", pflag.ContinueOnError), program: p, topology: t, stderr: stderr}
	c.flags.SortFlags = false
	c.flags.SetOutput(io.Discard)
	c.Register(role, c.flags)
	c.registerSupervised(c.flags)
	err := c.flags.Parse(args[1:])
	if errors.Is(err, pflag.ErrHelp) {
		fmt.Fprintf(stdout, "Usage:\n  %s %s [flags]\n\nFlags:\n%s", self, role, c.flags.FlagUsages())
		return host.ExitOK
	}
	if !process.IsFirst() {
		c.Host.Process = process
	}
	status := host.ExitFailed
	if err == nil {
		status, err = c.run(ctx, role, stdout)
	}
	if stop := context.Cause(ctx); stop != nil && errors.Is(err, stop) && role != Together && role != Agent && !c.untilDrained {
		return host.ExitOK // a signal is how these roles end
	}
	if errors.Is(err, reload.ErrReplaced) || c.version != 0 && role == Worker && (errors.Is(err, errReplaced) || errors.Is(err, errOrphaned)) {
		return host.ExitOK
	}
	if err != nil {
		if stale := c.version != 0 && errors.Is(err, errReplaced); !process.Refuse(err) && !stale { // its supervisor goes on to the next version
			c.say("%v", err)
		}
		return host.ExitFailed
	}
	return status
}

func (c *command) run(ctx context.Context, role Role, stdout io.Writer) (int, error) {
	defer c.close()
	args := c.flags.Args()
	if err := c.Check(role, args, true); err != nil {
		return 0, err
	}
	if role == Worker && c.version == 0 || role == Together {
		if err := c.Host.ReadSets(c.program, c.stderr); err != nil {
			return 0, err
		}
	}
	if params, _ := c.flags.GetStringArray("param"); len(params) > 0 {
		if err := match.SetParams(c.program.NewMatcher(runtime.Options{}, nil), params); err != nil {
			return 0, err
		}
	}
	switch {
	case role == Agent && c.version != 0:
		p, err := c.submittedProgram(args)
		if err != nil {
			return 0, err
		}
		return c.runAgent(ctx, p, args)
	case role == Agent:
		return c.runAgent(ctx, c.agentProgram(), args)
	case role == Together && c.Workers == 0:
		return 0, errors.New("run needs --cluster N")
	case role == Together:
		return c.runTogether(ctx, args, stdout)
	case role == Worker:
		return host.ExitOK, c.runWorker(ctx)
	case role == Tail:
		return c.runTail(ctx, stdout)
	}
	return c.PrintStatus(ctx, func(map[string]int) string { return c.topology.Rules }, true, stdout)
}

func (c *command) say(format string, args ...any) {
	fmt.Fprintf(c.stderr, "cepgen: "+format+"\n", args...)
}

// join connects, and adds the flags to what the process asks of the deployment.
func (c *command) join(ctx context.Context, r request) (*deployment, error) {
	link, err := c.connect(ctx, c.say, c.Workers == 0) // an embedded server does not come back
	if err != nil {
		return nil, err
	}
	c.links = append(c.links, link)
	r.topology, r.version, r.partitions, r.replicas, r.agents = c.topology, c.version, c.partitions, c.replicas, c.agents
	d := &deployment{link: link, name: namespace(c.namespace), say: c.say}
	if c.topology == nil {
		if err := d.awaitRules(ctx); err != nil {
			return nil, err
		}
	} else if c.version == 0 {
		r.settings = settings(c.flags, c.topology)
		for _, set := range c.program.Sets {
			if r.starts { // only a worker has the entries
				addSet(r.settings, set.Name, set.First().Digest())
			}
		}
	}
	return d, d.join(ctx, r)
}

func (d *deployment) awaitRules(ctx context.Context) error {
	for told := false; ; told = true {
		if _, seq, err := d.readManifest(ctx); seq != 0 || err != nil {
			return err
		}
		if !told {
			d.say("waiting for rules in the namespace %s", d.name)
		}
		if !sleep(ctx, pollInterval) {
			return context.Cause(ctx)
		}
	}
}

func (c *command) close() {
	for _, link := range c.links {
		link.Conn.Close() // it sends the last heartbeat first
	}
}

func (c *command) startAgent(ctx context.Context, fleeting bool) (*agent, error) {
	d, err := c.join(ctx, request{agent: c.name})
	if err == nil && c.Host.Process != nil {
		err = c.Host.Process.TakeOver()
	}
	if err != nil {
		return nil, err
	}
	a := &agent{deployment: d, ctx: ctx, topology: c.topology, self: c.name, fleeting: fleeting, lateness: c.Host.MatcherOptions().Lateness}
	a.supervised, a.taken = c.version != 0, c.takes
	if err := a.start(); err != nil {
		return nil, err
	}
	a.router.Unfiltered, a.reserves = !c.filter, c.Workers == 0
	return a, nil
}

// agentProgram is the program as an agent runs it: it prints nothing, and with --in it reads only those inputs.
func (c *command) agentProgram() *host.Program {
	p := &host.Program{Inputs: slices.Clone(c.program.Inputs), NewDecoder: c.program.NewDecoder}
	for i := range p.Inputs {
		if c.flags.Changed("in") {
			p.Inputs[i].Address = ""
		}
	}
	return p
}

// outlastsReader reports whether what an input brings while its agent is down may yet be read.
func outlastsReader(b hostsource.Binding) bool {
	if a := b.Address; a != nil {
		return a.Package() != "nats" || a.Options.Has("stream")
	}
	return b.Kind != hostsource.Pipe && b.Kind != hostsource.LivePipe
}

func (c *command) runAgent(ctx context.Context, p *host.Program, args []string) (int, error) {
	inputs, err := c.Host.Bindings(p, args)
	if err != nil {
		return 0, err
	}
	waits := slices.ContainsFunc(inputs, func(b hostsource.Binding) bool { return b.Kind != hostsource.File })
	a, err := c.startAgent(ctx, !slices.ContainsFunc(inputs, outlastsReader))
	if err != nil {
		return 0, err
	}
	if a.members, err = a.watchMembers(""); err != nil {
		return 0, err
	}
	a.windowDue, a.inputs = a.members.due, inputs
	c.say("sending as the agent %s of the namespace %s", a.self, a.name)
	var stop context.CancelCauseFunc
	a.ctx, stop = context.WithCancelCause(context.WithoutCancel(ctx))
	var beats sync.WaitGroup
	defer beats.Wait()
	defer stop(nil)
	beats.Go(func() { a.announce(a.ctx, !waits) })
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lastCommitGrace, func() { stop(context.Cause(ctx)) }) })()

	status, err := host.Execute(ctx, p, &c.Host, &host.Relay{
		NewStage: func(*host.Output) match.Stage { return a },
		Store:    &hostcheckpoint.Store{Store: a, Name: "JetStream", Every: commitEvery, Rests: commitRests, WhenIdle: true, Early: a.hasEnough},
	}, args, io.Discard, c.stderr)
	if err != nil && !errors.Is(err, reload.ErrReplaced) {
		a.failure = clip(err.Error())
	}
	if a.dropped > 0 {
		status = max(status, host.ExitPartial)
	}
	return status, err
}

func (c *command) newWorker(ctx context.Context) (*worker, error) {
	d, err := c.join(ctx, request{starts: true})
	if err != nil {
		return nil, err
	}
	if c.version != 0 {
		if err := d.loadSets(ctx, c.program.Sets); err != nil {
			return nil, err
		}
	}
	w := &worker{
		supervised: c.version != 0, deployment: d, program: c.program, topology: c.topology, options: c.Host.MatcherOptions(), agentTimeout: c.agentTimeout,
		snapshotEvery: c.snapshotEvery, keepMatches: c.keepMatches, self: cmp.Or(c.process, workerName()), figures: newFigures(c.program.Queries),
	}
	if w.patient = !c.flags.Changed("agent-timeout"); w.patient {
		w.agentTimeout = DefaultAgentTimeout
	}
	if w.notifier, err = w.listen(); err != nil {
		return nil, err
	}
	if err := w.hearQuestions(); err != nil {
		return nil, err
	}
	if w.members, err = w.watchMembers(w.self); err != nil {
		return nil, err
	}
	w.options.Lateness = 0 // the merge has put the events in order
	if zone, set := d.Settings[zoneSetting]; set {
		err = flagvalue.Zone(&w.options.Location).Set(zone)
	}
	return w, err
}

// errOrphaned stops a worker whose supervisor has closed its standard input.
var errOrphaned = errors.New("its supervisor has ended it")

func (c *command) runWorker(ctx context.Context) error {
	if c.version != 0 {
		var stop context.CancelCauseFunc
		ctx, stop = context.WithCancelCause(ctx)
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin) // an error is an end too
			stop(errOrphaned)
		}()
	}
	var watched atomic.Pointer[worker]
	if c.metrics != "" {
		stop, err := serveMetrics(c.metrics, c.Host.Security, &watched, c.say)
		if err != nil {
			return fmt.Errorf("--metrics: %w", err)
		}
		defer stop()
	}
	w, err := c.newWorker(ctx)
	if err != nil {
		return err
	}
	watched.Store(w)
	return w.run(ctx)
}

// Tail is that role with no rule files. It returns the exit status.
func (f *Flags) Tail(ctx context.Context, stdout, stderr io.Writer) (int, error) {
	c := &command{Flags: f, stderr: stderr}
	defer c.close()
	status, err := c.runTail(ctx, stdout)
	if ctx.Err() != nil && errors.Is(err, context.Cause(ctx)) && !f.untilDrained {
		return host.ExitOK, nil
	}
	return status, err
}

func printTo(stdout io.Writer) func(journal.Batch) error {
	return func(b journal.Batch) error {
		if _, err := stdout.Write(b.Data); err != nil {
			return fmt.Errorf("cannot write the matches: %w", err)
		}
		return nil
	}
}

func (c *command) runTail(ctx context.Context, stdout io.Writer) (int, error) {
	d, err := c.join(ctx, request{})
	if err != nil {
		return 0, err
	}
	t, err := d.newTail(printTo(stdout))
	if err == nil && c.onlyNew {
		if err = t.skipOld(ctx); err == nil {
			c.say("printing the matches from now on")
		}
	}
	if err != nil {
		return 0, err
	}
	if c.untilDrained {
		t.finished = (*commit).drained
	}
	if err := t.run(ctx); err != nil {
		return 0, err
	}
	return t.summarize(ctx, c.stderr)
}
