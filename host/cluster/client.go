package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cepgen/cepgen/host/console"
	"github.com/cepgen/cepgen/runtime"
)

// client is submit or withdraw.
type client struct {
	*deployment
	flags    *Flags
	roll     *rollCall
	absences absences
}

// connectSoon is connect for a command that somebody waits for.
func (f *Flags) connectSoon(ctx context.Context, say func(string, ...any)) (*deployment, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, connectTimeout, errors.New("no server can be reached"))
	defer cancel()
	link, err := f.connect(ctx, say, true)
	return &deployment{link: link, name: namespace(f.namespace), say: say}, err
}

func (f *Flags) newClient(d *deployment) (c *client, err error) {
	c = &client{deployment: d, flags: f, absences: absences{polls: map[string]int{}}}
	if c.roll, err = d.newRollCall(); err == nil {
		c.absences.members, err = d.watchMembers("")
	}
	return c, err
}

// newWait returns a function that says once what the client waits for, if that takes long.
func (c *client) newWait() func(string) {
	start, told := time.Now(), false
	return func(what string) {
		if !told && time.Since(start) > tellWaitAfter {
			told = true
			c.say("%s", what)
		}
	}
}

// checkChangeable refuses a change that some process could not follow.
func (c *client) checkChangeable(m *manifest) error {
	if fixed := c.absences.members.withRuleFiles(); fixed != nil {
		return fmt.Errorf("nothing has changed, since %s was given rule files and cannot take others; start every worker and agent with none", &fixed[0])
	}
	if len(m.Versions) >= mostVersions {
		return fmt.Errorf("%d versions still wait for the workers, which is the limit; status says what holds them back", len(m.Versions))
	}
	return nil
}

// awaitSettled returns the manifest once every agent has left all but its latest version.
func (c *client) awaitSettled(ctx context.Context) (m manifest, seq uint64, err error) {
	clear(c.absences.polls)
	for wait := c.newWait(); ; {
		if m, seq, err = c.readManifest(ctx); err != nil || m.Versions == nil || m.latest().settled() {
			return m, seq, err
		}
		awaited, err := c.settle(ctx, &m, seq, c.absences.isDown)
		if err != nil {
			return m, seq, err
		}
		if awaited != nil {
			wait("waiting for these agents to change over: " + strings.Join(awaited, ", "))
			if _, _, err := c.roll.call(ctx, storedRules{}); err != nil {
				return m, seq, err
			}
		}
	}
}

// awaitForce returns once each supervisor runs a version, or has failed to. It does not wait for workers that wait for an agent.
func (c *client) awaitForce(ctx context.Context, number int, unchanged bool) (failed bool, err error) {
	m, _, err := c.awaitSettled(ctx)
	if err != nil {
		return false, err
	}
	v, message := cmp.Or(m.find(number), m.latest()), ""
	for wait, done := c.newWait(), false; !done; {
		answers, settled, err := c.roll.call(ctx, storedRules{})
		if err != nil {
			return false, err
		}
		behind, err := c.behind(ctx, &m, v)
		if err != nil {
			return false, err
		}
		done, message = settled, "; no worker is running yet"
		if slices.ContainsFunc(append(c.absences.members.withRuleFiles(), answers...), func(a answer) bool { return a.Agent == "" }) {
			message = ""
		}
		for _, a := range answers {
			if a.Runs < number && (a.Agent == "" && a.Problem == "" && behind == nil || slices.Contains(m.Agents, a.Agent)) {
				done = false
				wait(fmt.Sprintf("waiting for %s to start on version %d", &a, number))
			}
		}
		if behind != nil {
			message += fmt.Sprintf("; events up to %s still meet the rules before, and these agents have yet to pass that time: %s", console.Time(v.start().Time), strings.Join(behind, ", "))
		}
		if done {
			failed = c.tellProblems(answers, map[string]string{})
		}
	}
	switch {
	case v.withdrawn():
		c.say("the rules of the namespace %s are withdrawn", c.name)
	default:
		c.say("version %d is %sin force in the namespace %s%s", number, runtime.Pick(unchanged, "already ", ""), c.name, message)
	}
	return failed, nil
}

// behind lists the agents that may yet send events for the versions before v.
func (c *client) behind(ctx context.Context, m *manifest, v *version) (agents []string, err error) {
	start := v.start()
	for rank, name := range m.Agents[:v.Leavers] {
		at, _, err := c.readCheckpoint(ctx, name)
		if err != nil {
			return nil, err
		}
		if bound := at.boundOf(uint32(rank)); bound.Before(&start) {
			agents = append(agents, name)
		}
	}
	return agents, nil
}

// tellProblems says those that told does not have yet, and reports whether there are any.
func (c *client) tellProblems(answers []answer, told map[string]string) (found bool) {
	for _, a := range answers {
		if a.Problem != "" && told[a.Process] != a.Problem {
			told[a.Process], found = a.Problem, true
			c.say("%s", a.describeProblem())
		}
	}
	return found
}

func (a *answer) describeProblem() string {
	return fmt.Sprintf("%s cannot run version %d: %s", a, a.Runs, a.Problem)
}

// tellOfProblems goes on with that until ctx ends.
func (c *client) tellOfProblems(ctx context.Context) {
	for told := map[string]string{}; sleep(ctx, manifestPoll); {
		answers, _, _ := c.roll.call(ctx, storedRules{}) // the tail meets the same fault
		c.tellProblems(answers, told)
	}
}
