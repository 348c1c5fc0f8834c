package cluster

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cepgen/cepgen/host/cluster/journal"
)

const (
	defaultPartitions = 8
	// mostPartitions, over all groups, leaves room in a commit for batches of several messages.
	mostPartitions = journal.MostMessages / 2
	pollInterval   = 200 * time.Millisecond
)

// deployment is one program's streams on a JetStream cluster.
type deployment struct {
	link     *journal.Link
	name     namespace
	say      func(format string, args ...any)
	manifest                  // as its own version sees it
	own      version          // that the process runs
	reserve  *journal.Reserve // once it has joined
}

func (d *deployment) out() journal.Stream   { return d.stream("OUT") }
func (d *deployment) state() journal.Stream { return d.stream("STATE") }

func (d *deployment) in(agent string) journal.Stream { return d.stream("IN_" + token(agent)) }

func (d *deployment) stream(role string) journal.Stream {
	return journal.Stream{Link: d.link, Name: d.name.stream(role)}
}

func (d *deployment) manifestSubject() string { return d.name.subject("state", "manifest") }

// request is what one process asks of the deployment.
type request struct {
	topology   *Topology // nil for a process that has no rules of its own
	version    int       // of the submitted rules that a supervisor has started it for, or 0
	partitions int       // 0 for whatever it has
	replicas   int       // 0 for whatever it has
	agents     []string  // nil for whichever it has
	agent      string    // the process's own name, if it is one
	settings   map[string]string
	starts     bool // it is a worker, so the manifest must be final
}

// join makes the deployment or checks that it fits. A worker waits until an agent has joined.
func (d *deployment) join(ctx context.Context, r request) error {
	if d.reserve == nil {
		d.useReserve()
	}
	var err error
	if r.replicas, err = d.createState(ctx, r.replicas); err != nil {
		return err
	}
	for told := false; ; told = true {
		if err := d.amend(ctx, r); err != nil {
			return err
		}
		if !r.starts || d.Started {
			break
		}
		if !told {
			d.say("waiting for the first agent")
		}
		if !sleep(ctx, pollInterval) {
			return context.Cause(ctx)
		}
	}
	return d.createStreams(ctx, r)
}

func (d *deployment) useReserve() {
	d.reserve = d.state().UseReserve(d.name.subject("state", "reserve"))
}

// createState makes the first stream, and returns how many copies the others are to have.
func (d *deployment) createState(ctx context.Context, asked int) (replicas int, err error) {
	const usualReplicas = 3
	subjects := d.name.subject("state", ">")
	if asked != 0 || d.link.Conn.ConnectedClusterName() == "" {
		return max(asked, 1), d.state().Create(ctx, subjects, max(asked, 1))
	}
	// A lone leaf node names a cluster too.
	if err = d.state().Create(ctx, subjects, usualReplicas); journal.NeedsPeers(err) {
		err = d.state().Create(ctx, subjects, 1)
	}
	if err != nil {
		return 0, err
	}
	return d.state().Replicas(ctx)
}

func (d *deployment) createStreams(ctx context.Context, r request) error {
	agents := d.Agents
	switch {
	case r.agent != "":
		return d.createIn(ctx, r.agent, d.Replicas)
	case !r.starts:
		agents = nil
	}
	for _, agent := range agents {
		if err := d.createIn(ctx, agent, d.Replicas); err != nil {
			return err
		}
	}
	return d.out().Create(ctx, d.name.subject("out", ">"), d.Replicas)
}

func (d *deployment) createIn(ctx context.Context, agent string, replicas int) error {
	return d.in(agent).Create(ctx, d.name.subject("in", token(agent), ">"), replicas)
}

// announcedSubject has a record if a submit has written to the stream of state before any manifest.
func (d *deployment) announcedSubject() string { return d.name.subject("state", "announced") }

// storedManifest tells a manifest that is yet to be written from one that has been lost.
func (d *deployment) storedManifest(ctx context.Context) (journal.Record, error) {
	stored, lost, err := d.state().Founding(ctx, d.manifestSubject())
	if !lost {
		return stored, err
	}
	announced, err := d.state().Last(ctx, d.announcedSubject())
	if err == nil && announced.Seq == 0 {
		err = fmt.Errorf("the description of the deployment has expired or been deleted from the stream %s; start anew under another --namespace", d.state().Name)
	}
	return stored, err
}

func (d *deployment) announceDeployment(ctx context.Context) error {
	if stored, err := d.storedManifest(ctx); stored.Seq != 0 || err != nil {
		return err
	}
	_, err := d.state().Commit(ctx, nil, d.announcedSubject(), 0, encodeRecord(&versioned{}))
	return err // every such record is the same, so another's counts as this one
}

func (d *deployment) amend(ctx context.Context, r request) error {
	for {
		stored, err := d.storedManifest(ctx)
		if err != nil {
			return err
		}
		var m manifest
		if stored.Seq == 0 {
			m, err = r.newManifest()
		} else {
			err = decodeRecord(stored.Data, &m)
		}
		if err == nil {
			err = m.admit(r)
		}
		if err != nil {
			return fmt.Errorf("refused by the deployment in the namespace %q: %w", d.name, err)
		}
		if data := encodeRecord(&m); !bytes.Equal(data, stored.Data) {
			_, err = d.state().Commit(ctx, nil, d.manifestSubject(), stored.Seq, data)
		}
		if _, raced := errors.AsType[*journal.Superseded](err); !raced {
			d.manifest, d.own = m.view(r)
			return err
		}
	}
}

// view returns the version of a process that has been admitted, and the manifest as that sees it.
func (m *manifest) view(r request) (manifest, version) {
	if m.Versions == nil {
		return *m, version{Number: firstVersion, Rules: m.Rules}
	}
	v := cmp.Or(m.find(r.version), m.latest())
	return m.as(v), *v
}

func (r request) newManifest() (manifest, error) {
	m := manifest{Rules: r.topology.Rules, Groups: r.topology.Groups, Replicas: r.replicas, Settings: map[string]string{}}
	m.Partitions = cmp.Or(r.partitions, defaultPartitions)
	return m, m.checkSize()
}

func (m *manifest) checkSize() error {
	if total := len(m.partitions()); total > mostPartitions {
		return fmt.Errorf("%d partitions in all are past the limit of %d; --partitions lowers their number", total, mostPartitions)
	}
	return nil
}

const startAnew = "start the new one under another --namespace"

// admit adds what a process brings, or says why it cannot take part.
func (m *manifest) admit(r request) error {
	if r.version != 0 && m.find(r.version) == nil {
		return errReplaced
	}
	seen, _ := m.view(r)
	switch {
	case r.topology == nil:
	case m.Versions != nil && r.version == 0 && (seen.Rules != r.topology.Rules || (len(m.Versions) > 1 || seen.Settings[generalSetting] != "") && (r.starts || r.agent != "")):
		return errors.New("it runs different rules, which were submitted; start this with no rule files")
	case seen.Rules != r.topology.Rules:
		return fmt.Errorf("it runs different rules: its fingerprint is %s, and that of these is %s; use the same query files, submit these, or %s", seen.Rules, r.topology.Rules, startAnew)
	}
	if err := m.admitLayout(r); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(r.settings)) {
		value := r.settings[name]
		known, set := seen.Settings[name]
		switch {
		case set && known != value:
			return fmt.Errorf("it runs with --%s%s, not %s; submit the change, or %s", name, known, value, startAnew)
		case !set && (m.Started || m.Versions != nil):
			return fmt.Errorf("it runs without --%s%s; submit the change, or %s", name, value, startAnew)
		}
		seen.Settings[name] = value
	}
	if r.starts && m.Joined {
		m.Complete, m.Started = true, true
		if _, set := m.Settings[zoneSetting]; !set && r.topology.ReadsZone && m.Versions == nil {
			m.Settings[zoneSetting] = "UTC"
		}
	}
	return nil
}

func (m *manifest) admitLayout(r request) error {
	if r.partitions != 0 && r.partitions != m.Partitions {
		return fmt.Errorf("it has --partitions %d, which cannot change; %s", m.Partitions, startAnew)
	}
	return m.admitAgents(r)
}

func (m *manifest) admitAgents(r request) error {
	list := strings.Join(m.Agents, ",")
	// A submit adds the agents that have come since, at the end.
	if r.agents != nil && !(m.Versions != nil && m.Complete && len(r.agents) < len(m.Agents) && slices.Equal(r.agents, m.Agents[:len(r.agents)])) {
		unnamed := slices.ContainsFunc(m.Agents, func(name string) bool { return !slices.Contains(r.agents, name) })
		if unnamed || m.Complete && !slices.Equal(m.Agents, r.agents) {
			return fmt.Errorf("its agents are %s, not %s; give every process the same --agents, in the same order", list, strings.Join(r.agents, ","))
		}
		m.Agents, m.Complete = r.agents, true
	}
	if r.agent == "" {
		return nil
	}
	if !slices.Contains(m.Agents, r.agent) {
		if m.Complete {
			return fmt.Errorf("its agents are %s, and %s is not among them; --agents must name them all from the start", list, r.agent)
		}
		m.Agents = append(m.Agents, r.agent)
		slices.Sort(m.Agents)
	}
	m.Joined = true
	return nil
}

// sleep reports false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
