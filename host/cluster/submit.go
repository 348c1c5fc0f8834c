package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cepgen/cepgen/host"
	"github.com/cepgen/cepgen/host/cluster/allow"
	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/runtime"
)

const (
	// mostVersions bounds those that have events still to meet, and so the manifest.
	mostVersions = 100
	// A client says what it waits for once it has waited this long.
	tellWaitAfter = 3 * time.Second
	// connectTimeout is how long a client waits for a server.
	connectTimeout = 10 * time.Second
)

// Proposal is rules that have been checked, and planned as the successor of those in force.
type Proposal struct {
	Submission
	Groups    []Group
	Ancestors []int // see version
	ReadsZone bool
	Entries   []string          // of each of Sets
	Digests   map[string]string // of every set
	Params    []string          // NAME=VALUE
	Inputs    []host.Input      // those that it reads
	// Losses are the queries that cannot keep their runs, and Notes tells what else becomes of the old ones.
	Losses []Loss
	Notes  []string
}

// Loss is a query that would start empty.
type Loss struct {
	Query, Reason string
	Group         int  // in the rules before
	History       bool // it has one, which counts as runs
}

// Planner plans the rules that are being submitted. Before is nil if there are none to succeed.
type Planner func(before *Submission, mayStartEmpty func(query string) bool) (*Proposal, error)

// Submit makes some rules the latest version, and returns once they are in force. Its status is 1 if they lack an input.
func (f *Flags) Submit(ctx context.Context, plan Planner, stdout, stderr io.Writer) (int, error) {
	d, err := f.connectSoon(ctx, (&command{stderr: stderr}).say)
	if err != nil {
		return 0, err
	}
	defer d.link.Conn.Close()
	c, err := f.newClient(d)
	if err != nil {
		return 0, err
	}
	s := &submitter{client: c, stdout: stdout}
	if err := s.submit(ctx, plan); err != nil {
		return 0, err
	}
	status := s.tellOfInputs()
	if failed, err := c.awaitForce(ctx, s.number, s.unchanged); err != nil {
		return 0, err
	} else if failed {
		status = host.ExitPartial
	}
	if s.tail == nil {
		return status, nil
	}
	watching, stop := context.WithCancel(ctx)
	defer stop()
	go c.tellOfProblems(watching)
	s.tail.finished, s.tail.patient = (*commit).drained, true
	if err := s.tail.run(ctx); err != nil {
		return status, runtime.Pick(ctx.Err() == nil, err, nil) // a signal is how it ends
	}
	summarized, err := s.tail.summarize(ctx, stderr)
	return max(status, summarized), err
}

// submitter is one submit.
type submitter struct {
	*client
	stdout    io.Writer
	proposal  *Proposal
	answers   []answer // with their verdicts
	number    int
	unchanged bool
	tail      *tail
}

func (s *submitter) submit(ctx context.Context, plan Planner) error {
	m, seq, err := s.awaitSettled(ctx)
	if err != nil {
		return err
	}
	var before *Submission
	if m.Versions != nil && !m.latest().withdrawn() {
		if before, err = s.loadSubmission(ctx, m.latest().Stored); err != nil {
			return err
		}
	}
	if s.proposal, err = plan(before, s.mayStartEmpty); err != nil {
		return err
	}
	p := s.proposal
	v := version{Rules: p.Fingerprint, Groups: p.Groups, Ancestors: p.Ancestors, Settings: s.settings()}
	if seq != 0 && m.Versions == nil {
		if err := s.checkAdoption(&m, &v); err != nil {
			return err
		}
	}
	if err := s.checkLosses(ctx, &m); err != nil {
		return err
	}
	replicas, err := s.createState(ctx, s.flags.replicas)
	if err != nil {
		return err
	}
	if seq == 0 {
		if err := s.announceDeployment(ctx); err != nil {
			return err
		}
	}
	if v.Stored, err = s.store(ctx, &p.Submission, p.Entries); err != nil {
		return err
	}
	if err = s.offer(ctx, v.Stored); err == nil {
		err = s.checkLosses(ctx, &m) // again, since the build has taken time
	}
	if err == nil {
		err = s.accept(ctx, lastStored(&m), v, replicas)
	}
	if _, unknown := errors.AsType[*unknownOutcome](err); err != nil && !unknown || s.unchanged {
		s.discard(ctx, v.Stored)
	}
	return err
}

// unknownOutcome is the error of a write of the manifest that may yet have been stored.
type unknownOutcome struct{ error }

// lastStored tells whether a manifest has had another version since.
func lastStored(m *manifest) storedRules {
	if m.Versions == nil {
		return storedRules{}
	}
	return m.latest().Stored
}

func (s *submitter) settings() map[string]string {
	settings := map[string]string{}
	if s.proposal.ReadsZone {
		settings[zoneSetting] = cmp.Or(s.flags.zone, time.UTC).String()
	}
	if general := s.proposal.General; len(general) > 0 {
		settings[generalSetting] = strings.Join(general, ",")
	}
	addParams(settings, s.proposal.Params)
	for name, digest := range s.proposal.Digests {
		addSet(settings, name, digest)
	}
	return settings
}

// checkAdoption lets a deployment that was made with rule files learn their text, which workers need to match
// the events that its agents have sent.
func (s *submitter) checkAdoption(m *manifest, v *version) error {
	if m.Rules != v.Rules {
		return fmt.Errorf("the deployment in the namespace %q was made with rule files, and does not hold their text: first submit those, whose fingerprint is %s, and then these", s.name, m.Rules)
	}
	for name, known := range m.Settings {
		_, given := v.Settings[name]
		switch {
		case !given || name == zoneSetting && s.flags.zone == nil:
			v.Settings[name] = known
		case v.Settings[name] != known:
			return fmt.Errorf("the deployment runs with --%s%s, not %s: first submit its rules as they run, and then the change", name, known, v.Settings[name])
		}
	}
	for name, value := range v.Settings {
		if _, known := m.Settings[name]; !known && m.Started {
			return fmt.Errorf("the deployment runs without --%s%s: first submit its rules as they run, and then the change", name, value)
		}
	}
	return nil
}

func (s *submitter) mayStartEmpty(query string) bool {
	return slices.Contains(s.flags.startEmpty, query) || slices.Contains(s.flags.startEmpty, "*")
}

// checkLosses refuses to drop open runs without consent.
func (s *submitter) checkLosses(ctx context.Context, m *manifest) error {
	losses := slices.DeleteFunc(slices.Clone(s.proposal.Losses), func(loss Loss) bool { return s.mayStartEmpty(loss.Query) })
	if len(losses) == 0 {
		return nil
	}
	losses, err := s.mayHoldRuns(ctx, m, losses)
	if err != nil || len(losses) == 0 {
		return err
	}
	var names, reasons []string
	for _, loss := range losses {
		names, reasons = append(names, loss.Query), append(reasons, fmt.Sprintf("%s (%s)", loss.Query, loss.Reason))
	}
	return fmt.Errorf("the runs of %s cannot carry over, so the old rules stay; to drop those runs, add --start-empty %s", strings.Join(reasons, ", "), strings.Join(names, ","))
}

// offer waits until every supervisor that is alive has built a submission.
func (s *submitter) offer(ctx context.Context, stored storedRules) error {
	for wait := s.newWait(); ; {
		answers, settled, err := s.roll.call(ctx, stored)
		if err != nil {
			return err
		}
		var building []string
		for _, a := range answers {
			if a.Offer != stored.Name || a.Verdict == nil {
				building = append(building, a.String())
			} else if a.Verdict.Failure != "" {
				return fmt.Errorf("%s cannot run these rules, so nothing has changed: %s", &a, a.Verdict.Failure)
			}
		}
		if len(answers) == 0 && len(s.answers) > 0 { // perhaps for want of memory
			return errors.New("every worker and agent has gone silent before it had built these rules, so nothing has changed")
		}
		if s.answers = answers; settled && building == nil {
			return nil
		} else if building != nil {
			wait("waiting for the rules to be built by " + strings.Join(building, ", "))
		}
	}
}

// accept adds a version to the manifest, if that still ends with the one that it was planned after.
func (s *submitter) accept(ctx context.Context, after storedRules, v version, replicas int) error {
	for {
		m, seq, err := s.readManifest(ctx)
		switch {
		case err != nil:
			return err
		case slices.ContainsFunc(m.Versions, func(other version) bool { return other.Stored == v.Stored }):
			return nil // the last try was stored after all
		case lastStored(&m) != after || seq != 0 && m.Versions == nil && m.Rules != v.Rules:
			return errors.New("other rules have come first, so these were not taken; submit them again")
		case seq == 0:
			m = s.newManifest(replicas)
		}
		if err := s.extend(ctx, &m, v); err != nil {
			return err
		}
		if err := s.openTail(ctx, &m); err != nil || s.unchanged {
			return err
		}
		if written, err := s.writeManifest(ctx, &m, seq); err != nil {
			return &unknownOutcome{err}
		} else if written {
			for _, note := range s.proposal.Notes {
				s.say("%s", note)
			}
			return nil
		}
	}
}

func (s *submitter) newManifest(replicas int) manifest {
	m := manifest{Replicas: replicas, Partitions: s.flags.partitions}
	for _, a := range s.answers {
		m.Partitions = cmp.Or(m.Partitions, a.Partitions)
	}
	m.Partitions = cmp.Or(m.Partitions, defaultPartitions)
	return m
}

// extend adds the version and the agents that have come, unless they change nothing.
func (s *submitter) extend(ctx context.Context, m *manifest, v version) (err error) {
	same := m.Versions != nil && m.latest().Rules == v.Rules && maps.Equal(m.latest().Settings, v.Settings)
	agents := len(m.Agents)
	if m.Versions != nil {
		v.Leavers = m.closeRoll()
	}
	if err := s.enrol(m, v.Leavers > 0); err != nil {
		return err
	}
	if s.unchanged = same && (v.Leavers == 0 || len(m.Agents) == agents); !s.unchanged {
		if v.Leavers > 0 {
			err = cmp.Or(s.checkChangeable(m), s.checkUndrained(ctx, m.Agents[:v.Leavers]))
		}
		m.add(v)
	}
	s.number = m.latest().Number
	layout := m.as(m.latest())
	return cmp.Or(err, layout.checkSize())
}

// closeRoll fixes the order of the agents, which a cut depends on, and counts them. It returns 0 if none has come.
func (m *manifest) closeRoll() int {
	if !m.Joined {
		return 0
	}
	m.Complete = true
	return len(m.Agents)
}

// enrol admits the processes that have answered. At a cut, an agent can join though the list is complete.
func (s *submitter) enrol(m *manifest, atCut bool) error {
	if err := m.admitLayout(request{partitions: s.flags.partitions, agents: s.flags.agents}); err != nil {
		return fmt.Errorf("refused by the deployment in the namespace %q: %w", s.name, err)
	}
	for _, a := range s.answers {
		for _, name := range append(slices.Clone(a.Agents), a.Agent) {
			if atCut && name != "" && !slices.Contains(m.Agents, name) {
				m.Agents = append(m.Agents, name)
			}
		}
	}
	for _, a := range s.answers {
		if err := m.admitLayout(request{partitions: a.Partitions, agents: a.Agents, agent: a.Agent}); err != nil {
			return fmt.Errorf("%s is refused by the deployment, so nothing has changed: %w", &a, err)
		}
	}
	return nil
}

func (s *submitter) checkUndrained(ctx context.Context, agents []string) error {
	for _, name := range agents {
		c := newCheckpoint()
		if _, err := readIfPresent(ctx, s.in(name), s.name.checkpoint(name), &c); err != nil || !c.Drained {
			return err
		}
	}
	return errors.New("every agent has finished with --drain, so no event could meet other rules; withdraw these first, or use another --namespace")
}

// openTail notes where the matches stand before the rules can add any.
func (s *submitter) openTail(ctx context.Context, m *manifest) (err error) {
	if !s.flags.tails || s.tail != nil {
		return nil
	}
	d := &deployment{link: s.link, name: s.name, say: s.say, manifest: *m}
	if err := d.out().Create(ctx, d.name.subject("out", ">"), m.Replicas); err != nil {
		return err
	}
	if s.tail, err = d.newTail(printTo(s.stdout)); err != nil {
		return err
	}
	return s.tail.skipOld(ctx)
}

// tellOfInputs names those that no running agent supplies, and returns the exit status.
func (s *submitter) tellOfInputs() (status int) {
	agents := slices.DeleteFunc(slices.Clone(s.answers), func(a answer) bool { return a.Agent == "" })
	for _, in := range s.proposal.Inputs {
		if slices.ContainsFunc(agents, func(a answer) bool { return slices.Contains(a.Verdict.Supplies, in.Name) }) {
			continue
		}
		reason := allow.ErrNotCovered.Error()
		for _, a := range agents {
			if refusal := a.Verdict.Refuses[in.Name]; refusal != "" && refusal != allow.ErrNotCovered.Error() {
				reason = refusal
			}
		}
		switch {
		case in.Address != "" && len(agents) == 0:
			s.say("$%s is not opened for now: no agent is running, so no --allow covers %s", in.Name, showAddress(in.Address))
		case in.Address != "":
			s.say("$%s is not opened at %s: %s", in.Name, showAddress(in.Address), reason)
		case len(agents) > 0:
			s.say("no running agent has an input for %s", runtime.Pick(in.Name == "", "the EVENT declarations", "$"+in.Name))
		}
		if len(agents) > 0 {
			status = host.ExitPartial
		}
	}
	return status
}

// showAddress keeps the path, which tells the submitter what was refused, and leaves out what may be secret.
func showAddress(text string) string {
	if !live.IsAddress(text) || strings.Contains(text, "${") {
		return text
	}
	a, err := live.Parse(text)
	if err != nil || !strings.HasPrefix(a.Scheme, "http") {
		return live.Show(text)
	}
	shown, _, _ := strings.Cut(a.URL(), "?")
	return shown
}
