package cluster

// This is an agent's side of a supervisor: what it reads under some rules, and how its program is replaced.

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/cepgen/cepgen/host"
	"github.com/cepgen/cepgen/host/cluster/allow"
	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/reload"
	hostsource "github.com/cepgen/cepgen/host/source"
	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/decode"
)

// intake is what an agent can read for one program.
type intake struct {
	in, args []string          // those of its --in and of its arguments that the program has a use for
	own      []string          // the inputs that they, or --listen, supply
	covered  map[string]string // the addresses that it may open for others
	refused  map[string]string // and why not
}

// ownPaths lists the files and addresses on the command line.
func (s *supervisor) ownPaths() []string { return append(pathsOf(s.values("in")), s.inputs...) }

func pathsOf(assignments []string) (paths []string) {
	for _, assignment := range assignments {
		_, path, _ := strings.Cut(assignment, "=")
		paths = append(paths, path)
	}
	return paths
}

func isPipe(path string) bool {
	info, err := os.Stat(path)
	return path == hostsource.Stdin || err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

func (s *supervisor) isSet(flag string) bool {
	values := s.values(flag)
	if values == nil {
		return false
	}
	set, _ := strconv.ParseBool(values[len(values)-1]) // it has been checked
	return set
}

func (s *supervisor) drains() bool { return s.isSet("drain") }

func (s *supervisor) intake(b *Built) (t intake, err error) {
	t = intake{args: s.inputs, covered: map[string]string{}, refused: map[string]string{}}
	listens, several := s.values("listen") != nil, s.namespace == everyNamespace
	for _, assignment := range s.values("in") {
		if name, _, _ := strings.Cut(strings.TrimPrefix(assignment, "$"), "="); name != "" && slices.Contains(b.Reads, name) {
			t.in, t.own = append(t.in, assignment), append(t.own, name)
		}
	}
	switch readsEvents := slices.Contains(b.Reads, ""); {
	case listens:
		t.own = b.Reads
	case readsEvents && s.ownPaths() == nil && s.allow == nil && !several:
		t.args, t.own = []string{hostsource.Stdin}, []string{""}
	case len(t.args) == 0:
	case readsEvents:
		t.own = append(t.own, "")
	case len(b.Inputs) == 1:
		t.own = append(t.own, b.Inputs[0].Name)
	case several:
		t.args = nil // they are for the rules of another namespace
	}
	for _, in := range b.Inputs {
		if in.Address == "" || !slices.Contains(b.Reads, in.Name) || slices.Contains(t.own, in.Name) {
			continue
		}
		if address, err := s.allowed.Resolve(in.Address); err != nil {
			t.refused[in.Name] = err.Error()
		} else {
			t.covered[in.Name] = address
		}
	}
	reads := func(input string) bool { return slices.Contains(t.own, input) }
	_, err = hostsource.Bind(withoutAddresses(b.Inputs), reads, t.args, hostsource.Flags{In: t.in})
	return t, runtime.Pick(listens, nil, err)
}

func withoutAddresses(declared []host.Input) []host.Input {
	inputs := make([]host.Input, len(declared))
	for i, in := range declared {
		inputs[i].Name = in.Name
	}
	return inputs
}

func (v *service) judgeInputs(b *Built) (*verdict, error) {
	if v.isSet("sort") && v.answer(call{}).State == "running" {
		return nil, errors.New("it is in the middle of --sort, which has decoded its input by the old rules")
	}
	t, err := v.intake(b)
	return &verdict{Supplies: slices.AppendSeq(slices.Clone(t.own), maps.Keys(t.covered)), Refuses: t.refused}, err
}

// childFlags returns the agent's flags, less those about inputs that it does not read now.
func (s *supervisor) childFlags(t intake, takes []string) []string {
	paths := slices.Concat(pathsOf(t.in), t.args)
	unchanged := len(paths) > 0 && len(paths) >= len(s.ownPaths())
	flags := slices.DeleteFunc(slices.Clone(s.given), func(flag string) bool { return strings.HasPrefix(flag, "--in=") })
	for _, assignment := range t.in {
		flags = append(flags, "--in="+assignment)
	}
	for _, name := range takes {
		flags, paths = append(flags, "--"+takeFlag+"="+name), append(paths, t.covered[name])
	}
	if !unchanged && !slices.ContainsFunc(paths, func(path string) bool { return !live.IsAddress(path) && !isPipe(path) }) {
		flags = append(flags, "--follow=false")
	}
	if !unchanged && !slices.ContainsFunc(paths, isPipe) {
		flags = append(flags, "--live=false")
	}
	return flags
}

func readerKey(in host.Input) string { return in.Name + " " + in.Address }

// claim makes the agent the reader of each address that it may open and no other agent does, and returns their
// inputs. It reports false if the manifest has changed meanwhile.
func (v *service) claim(ctx context.Context, m *manifest, seq uint64, b *Built, t intake) (takes []string, claimed bool, err error) {
	readers := map[string]string{}
	for _, in := range b.Inputs {
		reader, taken := m.Readers[readerKey(in)]
		if _, covered := t.covered[in.Name]; covered && (!taken || reader == v.name) {
			readers[readerKey(in)], takes = v.name, append(takes, in.Name)
		} else if taken && reader != v.name {
			readers[readerKey(in)] = reader
		}
	}
	if maps.Equal(readers, m.Readers) {
		return takes, true, nil
	}
	m.Readers = readers
	claimed, err = v.d.writeManifest(ctx, m, seq)
	return takes, claimed, err
}

func (v *service) followAsAgent(ctx context.Context) error {
	m, seq, err := v.d.readManifest(ctx)
	if err != nil || m.Versions == nil || v.rests(m.latest().Number) {
		return err
	}
	latest := m.latest()
	if m.Complete && !slices.Contains(m.Agents, v.name) {
		v.tell(0, "waiting for a submit to add this agent to "+strings.Join(m.Agents, ", "), nil)
		return nil
	}
	if latest.withdrawn() {
		v.stopChild()
		v.tell(latest.Number, "withdrawn", nil)
		if latest.settled() || !slices.Contains(m.Agents[:latest.Leavers], v.name) {
			return nil
		}
		return v.d.leave(ctx, &m, v.name)
	}
	err = v.runLatest(ctx, &m, seq)
	if err != nil && ctx.Err() == nil {
		v.stopChild() // or the other agents would wait for it to leave its version
		if now, _, unread := v.d.readManifest(ctx); unread != nil || lastStored(&now) != latest.Stored {
			return unread // the version is past
		}
		if v.namespace != everyNamespace && v.allow == nil && v.builtOf == latest.Stored.Name {
			return err // as an agent with rule files would
		}
		v.tell(latest.Number, "failed", err)
	}
	return nil
}

func (v *service) runLatest(ctx context.Context, m *manifest, seq uint64) error {
	number := m.latest().Number
	built, err := v.program(ctx, m.latest())
	if err != nil {
		return err
	}
	if v.planned != number {
		if v.plan, err = v.intake(built); err != nil {
			return err
		}
		v.planned = number
	}
	takes, claimed, err := v.claim(ctx, m, seq, built, v.plan)
	current := func(c *child) bool { return c != nil && c.version == number && slices.Equal(c.takes, takes) }
	if !claimed || current(v.child) {
		return err
	}
	c := newCheckpoint()
	if _, err := readIfPresent(ctx, v.d.in(v.name), v.d.name.checkpoint(v.name), &c); err != nil {
		return err
	}
	switch ended := current(v.finished); {
	case ended && (v.plan.own != nil || c.Drained): // it may have more after a restart, so it is waited for
		v.stopChild()
		v.tell(number, "its inputs have ended", nil)
		return nil
	case ended || v.plan.own == nil && (takes == nil || c.Drained):
		v.stopChild()
		v.child, err = v.standIn(ctx, number, takes)
		v.tell(number, runtime.Pick(ended, "its inputs have ended", "it has no input"), nil)
		return err
	}
	args := slices.Concat(v.arguments(v.childFlags(v.plan, takes), number), []string{"--"}, v.plan.args)
	if err := v.changeProgram(ctx, reload.Next{Path: built.Path, Args: args}); err != nil {
		return err
	}
	v.child.version, v.child.takes = number, takes
	v.tell(number, "running", nil)
	return nil
}

// changeProgram starts a program, or has it take over from the one that runs. The supervisor holds the pipes and listeners.
func (v *service) changeProgram(ctx context.Context, next reload.Next) error {
	if v.child != nil && v.child.process != nil {
		err := v.child.process.Change(ctx, next)
		if err == nil {
			return nil
		}
		if !errors.Is(err, reload.ErrEnded) { // as when it has just come to the end of its input
			v.d.say("the program cannot hand over its inputs, so they are closed and opened again: %v", err)
		}
	}
	v.stopChild()
	c := &child{process: reload.First(v.stderr), ended: make(chan struct{})}
	running, stop := context.WithCancel(ctx)
	c.stop = stop
	if err := c.process.Change(c.process.Context(running), next); err != nil {
		stop()
		c.process.Wait(host.ExitFailed)
		return err
	}
	go func() {
		c.status = c.process.Wait(host.ExitOK)
		close(c.ended)
	}()
	v.child = c
	return nil
}

// standIn speaks for an agent that has nothing to read, so that time goes on without it.
func (v *service) standIn(ctx context.Context, number int, takes []string) (*child, error) {
	d := &deployment{link: v.d.link, name: v.d.name, say: v.d.say, reserve: v.d.reserve}
	if err := d.join(ctx, request{agent: v.name, version: number, partitions: v.partitions, agents: v.agents}); err != nil {
		return nil, err
	}
	a := &agent{deployment: d, ctx: ctx, self: v.name, fleeting: true, supervised: true, vacant: true}
	if err := a.start(); err != nil {
		return nil, err
	}
	c := &child{version: number, takes: takes, ended: make(chan struct{})}
	ctx, c.stop = context.WithCancel(ctx)
	if v.drains() {
		close(c.ended)
		return c, errors.Join(a.Drain(), a.commit(a.now.Inputs))
	}
	go func() {
		a.announce(ctx, false)
		close(c.ended)
	}()
	return c, nil
}

// submittedProgram is agentProgram for submitted rules. It keeps only the addresses that the supervisor has claimed.
func (c *command) submittedProgram(args []string) (*host.Program, error) {
	allowed, err := allow.Parse(c.allow)
	if err != nil {
		return nil, err
	}
	p := &host.Program{Inputs: withoutAddresses(c.program.Inputs), NewDecoder: func(input string) *decode.Decoder {
		if input == "" && len(args) == 0 && !c.flags.Changed("listen") {
			return nil // and not standard input
		}
		return c.program.NewDecoder(input)
	}}
	for i, in := range c.program.Inputs {
		if !slices.Contains(c.takes, in.Name) {
			continue
		}
		if p.Inputs[i].Address, err = allowed.Resolve(in.Address); err != nil {
			return nil, fmt.Errorf("the input $%s: %w", in.Name, err)
		}
	}
	return p, nil
}
