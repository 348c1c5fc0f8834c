package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/cepgen/cepgen/host"
	"github.com/cepgen/cepgen/host/cluster/journal"
	"github.com/cepgen/cepgen/host/console"
	"github.com/cepgen/cepgen/runtime"
)

const statusTimeout = 15 * time.Second

var errNoDeployment = errors.New("the server has no deployment")

// Report is what status prints.
type Report struct {
	Namespace  string            `json:"namespace"`
	Rules      string            `json:"rules"`
	Groups     [][]string        `json:"groups"` // the queries of each
	Agents     []AgentReport     `json:"agents"`
	Workers    []string          `json:"workers"`
	Partitions []PartitionReport `json:"partitions"`
	Problems   []string          `json:"problems"`

	// These are for submitted rules. Version is the latest, and Matching the one that the rest of the report is about.
	Version   int             `json:"version,omitempty"`
	Matching  int             `json:"matching,omitempty"`
	Withdrawn bool            `json:"withdrawn,omitempty"`
	Processes []ProcessReport `json:"processes,omitempty"`

	Others []*Report `json:"others,omitempty"` // the other namespaces, if none was named
}

// ProcessReport is a worker or an agent that is running.
type ProcessReport struct {
	Role    Role   `json:"role"`
	Name    string `json:"name"`
	Version int    `json:"version"` // 0 for none
	State   string `json:"state"`
}

// AgentReport is one agent, as of its latest commit.
type AgentReport struct {
	Name  string `json:"name"`
	State string `json:"state"` // not started, running, stopped or drained
	// Overtaken says that time has gone on without it.
	Overtaken bool `json:"overtaken"`
	// Awaited says that it is down or cut off from a source, and that time waits for it.
	Awaited bool   `json:"awaited"`
	Events  uint64 `json:"events"`
	Late    int64  `json:"late"`
	Sent    int64  `json:"sent"`
	Bytes   int64  `json:"bytes"`
	Time    string `json:"time,omitempty"`
}

// PartitionReport is one partition, as of its latest commit.
type PartitionReport struct {
	Name  string `json:"name"`
	Owner string `json:"owner,omitempty"`
	State string `json:"state"` // no worker, running, drained or failed
	// Lag is the batches that it has yet to read, and Behind how far its time is from the agents' newest.
	Lag     uint64  `json:"lag"`
	Behind  float64 `json:"behind_seconds"`
	Events  int64   `json:"events"`
	Matches int64   `json:"matches"`
	Runs    int64   `json:"runs"`
	Time    string  `json:"time,omitempty"`
}

// PrintStatus describes a deployment, or all of them unless one is named. The exit status is 1 if there is a
// problem, such as other rules than those whose fingerprint expected gives. That may be nil.
func (f *Flags) PrintStatus(ctx context.Context, expected func(lineages map[string]int) string, named bool, stdout io.Writer) (int, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, statusTimeout, errors.New("JetStream does not answer"))
	defer cancel()
	names, every := []namespace{namespace(f.namespace)}, f.namespace == everyNamespace
	if every || !named {
		link, err := f.connect(ctx, silent, false)
		if err != nil {
			return 0, err
		}
		defer link.Conn.Close()
		if listed, err := listNamespaces(ctx, link); every && (err != nil || listed == nil) {
			return 0, cmp.Or(err, errNoDeployment)
		} else if listed != nil {
			names = listed
		}
	}
	reports, faults := make([]*Report, len(names)), make([]error, len(names))
	var reporting sync.WaitGroup
	for i, name := range names {
		reporting.Go(func() { reports[i], faults[i] = f.report(ctx, name, expected) })
	}
	reporting.Wait()
	for i := len(names) - 1; i >= 0 && len(names) > 1; i-- {
		if errors.Is(faults[i], errNoDeployment) { // its first rules were refused
			names, reports, faults = slices.Delete(names, i, i+1), slices.Delete(reports, i, i+1), slices.Delete(faults, i, i+1)
		}
	}
	// Unless all are asked for, the default namespace alone decides the status, if there is one.
	decides := !every && names[0] == defaultNamespace
	if decides && faults[0] != nil || !slices.Contains(faults, nil) {
		return 0, faults[0]
	}
	status := host.ExitOK
	for i, name := range names {
		if faults[i] != nil {
			reports[i] = &Report{Namespace: string(name), Problems: []string{faults[i].Error()}}
		}
		if len(reports[i].Problems) > 0 && (i == 0 || !decides) {
			status = host.ExitPartial
		}
	}
	if reports[0].Others = reports[1:]; f.asJSON {
		return status, json.NewEncoder(stdout).Encode(reports[0])
	}
	return status, reports[0].print(stdout)
}

func silent(string, ...any) {}

// report has a connection of its own, which a missing permission closes.
func (f *Flags) report(ctx context.Context, name namespace, expected func(map[string]int) string) (*Report, error) {
	link, err := f.connect(ctx, silent, false)
	if err != nil {
		return nil, err
	}
	defer link.Conn.Close()
	d := &deployment{link: link, name: name, say: silent}
	members, err := d.watchMembers("")
	if err != nil {
		return nil, err
	}
	m, seq, err := d.readManifest(ctx)
	if err != nil || seq == 0 {
		return nil, cmp.Or(err, fmt.Errorf("%w in the namespace %q", errNoDeployment, d.name))
	}
	r := &Report{Namespace: string(name), Rules: m.Rules, Agents: []AgentReport{}, Workers: []string{}, Problems: []string{}}
	for _, g := range m.Groups {
		r.Groups = append(r.Groups, g.Queries)
	}
	var lineages map[string]int
	if d.manifest, d.own = m.view(request{}); m.Versions == nil {
		sleep(ctx, beatsToSettle*beatEvery)
	} else if lineages, err = d.reportVersions(ctx, r, members); err != nil {
		return nil, err
	}
	if !r.Withdrawn {
		if err := d.reportProgress(ctx, r, members); err != nil {
			return nil, err
		}
	}
	if expected != nil && expected(lineages) != r.Rules {
		r.Problems = append(r.Problems, "it runs different rules: the fingerprint of these is "+expected(lineages))
	}
	return r, nil
}

// reportVersions turns d to the version that the workers run, and returns the lineages of the latest.
func (d *deployment) reportVersions(ctx context.Context, r *Report, members *members) (lineages map[string]int, err error) {
	roll, err := d.newRollCall()
	var answers []answer
	for settled := false; !settled && err == nil; {
		answers, settled, err = roll.call(ctx, storedRules{})
	}
	if err != nil {
		return nil, err
	}
	m, _, err := d.readManifest(ctx)
	if err != nil {
		return nil, err
	}
	latest := m.latest()
	d.manifest, d.own = m.as(&m.Versions[0]), m.Versions[0]
	r.Rules, r.Version, r.Matching, r.Withdrawn = latest.Rules, latest.Number, d.own.Number, latest.withdrawn()
	for _, a := range answers {
		r.Processes = append(r.Processes, ProcessReport{runtime.Pick(a.Agent == "", Worker, Agent), cmp.Or(a.Agent, a.Process), a.Runs, a.State})
		if a.Problem != "" {
			r.Problems = append(r.Problems, a.describeProblem())
		}
	}
	for _, a := range members.withRuleFiles() {
		r.Processes = append(r.Processes, ProcessReport{runtime.Pick(a.Agent == "", Worker, Agent), cmp.Or(a.Agent, a.Process), d.own.Number, "has rule files"})
	}
	slices.SortFunc(r.Processes, func(a, b ProcessReport) int { return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(a.Name, b.Name)) })
	for _, v := range []*version{&d.own, latest} {
		if v.withdrawn() {
			continue
		}
		s, err := d.loadSubmission(ctx, v.Stored)
		if err != nil {
			return nil, err
		}
		if lineages = s.Lineages; v == &d.own {
			r.Groups = s.Queries
		}
	}
	return lineages, nil
}

func (d *deployment) reportProgress(ctx context.Context, r *Report, members *members) error {
	if members.anyFull() {
		r.Problems = append(r.Problems, journal.ErrFull.Error()+", so the agents wait for the workers; if that lasts, raise its limit or give the workers --keep-matches")
	}
	all := d.partitions()
	owners := map[partitionID]string{}
	workers, _ := members.liveWorkers()
	for _, w := range workers {
		r.Workers = append(r.Workers, w.Worker)
		for _, index := range w.Holds {
			if index >= 0 && index < len(all) {
				owners[all[index]] = w.Worker
			}
		}
	}
	// Readers are read before their writers, so that none seems to be ahead.
	slices.SortFunc(all, func(a, b partitionID) int { return cmp.Or(b.group-a.group, b.index-a.index) })
	commits, written := map[partitionID]commit{}, map[origin]uint64{}
	for _, id := range all {
		c := newCommit()
		if _, err := readIfPresent(ctx, d.out(), d.name.commit(id), &c); err != nil {
			return err
		}
		if c.Rules < d.own.Number {
			c = c.begin(d.own.Number)
		}
		commits[id], written[origin{partition: id}] = c, c.Batches
	}
	newest := int64(math.MinInt64)
	for rank, name := range d.Agents {
		c := newCheckpoint()
		if _, err := readIfPresent(ctx, d.in(name), d.name.checkpoint(name), &c); err != nil {
			return err
		}
		beat, alive := members.agent(name)
		if alive && beat.Vacant {
			c.Raised = math.MinInt64 // nothing of it can be late
		}
		if end, _ := d.end(d.own.Number); end != nil {
			c.Batches = end.Logs[rank].Batches + c.Whole - end.Logs[rank].Whole
		}
		alive = alive || slices.ContainsFunc(r.Processes, func(p ProcessReport) bool { return p.Role == Agent && p.Name == name && p.State != "failed" })
		r.addAgent(name, c, alive, slices.Contains(members.awaited(), name))
		newest, written[origin{agent: name, rank: uint32(rank)}] = max(newest, c.Newest), c.Batches
	}
	for _, id := range slices.Backward(all) {
		c, lag := commits[id], uint64(0)
		for i, o := range d.origins(id.group) {
			if lag += written[o]; i < len(c.Read) {
				lag -= min(c.Read[i], written[o])
			}
		}
		r.addPartition(id, c, owners[id], lag, newest)
	}
	return nil
}

func shownTime(ns int64) string {
	if ns == math.MinInt64 {
		return ""
	}
	return console.Time(ns)
}

func (r *Report) addAgent(name string, c checkpoint, alive, awaited bool) {
	a := AgentReport{Name: name, State: "stopped", Awaited: awaited, Events: c.accepted(), Late: c.Late, Sent: c.Sent, Bytes: c.Bytes, Time: shownTime(c.Newest)}
	switch {
	case c.Drained:
		a.State = "drained"
	case alive:
		a.State = "running"
	case c.Serial == 0:
		a.State = "not started"
	}
	if a.Overtaken = c.Raised > c.Floor && !c.Drained; a.Overtaken {
		r.Problems = append(r.Problems, fmt.Sprintf("the agent %s is %s, and time has gone on without it to %s", name, deadOrIdle(alive), console.Time(c.Raised)))
	} else if awaited {
		r.Problems = append(r.Problems, describeAwaited(name, alive))
	} else if !alive && !c.Drained {
		r.Problems = append(r.Problems, fmt.Sprintf("the agent %s is not running, and has not drained", name))
	}
	r.Agents = append(r.Agents, a)
}

func deadOrIdle(alive bool) string {
	if alive {
		return "idle"
	}
	return "dead"
}

func (r *Report) addPartition(id partitionID, c commit, owner string, lag uint64, newest int64) {
	p := PartitionReport{
		Name: id.String(), Owner: owner, State: "running", Lag: lag,
		Events: c.Counts.Events, Matches: c.Counts.Matches, Runs: c.Counts.Runs, Time: shownTime(c.Clock),
	}
	if p.Time != "" {
		p.Behind = runtime.Time(max(newest, c.Clock)).Sub(runtime.Time(c.Clock)).Seconds()
	}
	const unowned = "some partitions have no worker"
	switch {
	case c.Failure != "":
		p.State = "failed"
		r.Problems = append(r.Problems, fmt.Sprintf("partition %s has stopped: %s", id, c.Failure))
	case c.drained():
		p.State = "drained"
	case owner == "":
		if p.State = "no worker"; !slices.Contains(r.Problems, unowned) {
			r.Problems = append(r.Problems, unowned)
		}
	}
	if c.Counts.Evicted > 0 {
		r.Problems = append(r.Problems, fmt.Sprintf("a limit has ended %d runs in partition %s, so matches may be missing", c.Counts.Evicted, id))
	}
	if c.Counts.Lacking > 0 {
		r.Problems = append(r.Problems, describeLacking(c.Counts.Lacking))
	}
	r.Partitions = append(r.Partitions, p)
}
