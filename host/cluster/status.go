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
	"strings"
	"text/tabwriter"
	"time"

	"github.com/cepgen/cepgen/host"
	"github.com/cepgen/cepgen/host/cluster/journal"
	"github.com/cepgen/cepgen/host/console"
	"github.com/cepgen/cepgen/runtime"
)

const statusTimeout = 15 * time.Second

// Report is what status prints.
type Report struct {
	Namespace  string            `json:"namespace"`
	Rules      string            `json:"rules"`
	Groups     [][]string        `json:"groups"` // the queries of each
	Agents     []AgentReport     `json:"agents"`
	Workers    []string          `json:"workers"`
	Partitions []PartitionReport `json:"partitions"`
	Problems   []string          `json:"problems"`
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

// PrintStatus describes the deployment. The exit status is 1 if it has a problem, such as other
// rules than those expected, which may be empty.
func (f *Flags) PrintStatus(ctx context.Context, expected string, stdout io.Writer) (int, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, statusTimeout, errors.New("JetStream does not answer"))
	defer cancel()
	silent := func(string, ...any) {}
	link, err := f.connect(ctx, silent, false)
	if err != nil {
		return 0, err
	}
	defer link.Conn.Close()
	r, err := (&deployment{link: link, name: namespace(f.namespace), say: silent}).report(ctx)
	if err != nil {
		return 0, err
	}
	if expected != "" && expected != r.Rules {
		r.Problems = append(r.Problems, "it runs different rules: the fingerprint of these is "+expected)
	}
	if f.asJSON {
		err = json.NewEncoder(stdout).Encode(r)
	} else {
		err = r.print(stdout)
	}
	return min(len(r.Problems), host.ExitPartial), err
}

func (d *deployment) report(ctx context.Context) (*Report, error) {
	members, err := d.watchMembers("")
	if err != nil {
		return nil, err
	}
	if _, err := readIfPresent(ctx, d.state(), d.manifestSubject(), &d.manifest); err != nil {
		return nil, err
	}
	if d.Rules == "" {
		return nil, fmt.Errorf("the server has no deployment in the namespace %q", d.name)
	}
	sleep(ctx, beatsToSettle*beatEvery)
	r := &Report{Namespace: string(d.name), Rules: d.Rules, Agents: []AgentReport{}, Workers: []string{}, Problems: []string{}}
	for _, g := range d.Groups {
		r.Groups = append(r.Groups, g.Queries)
	}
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
			return nil, err
		}
		commits[id], written[origin{partition: id}] = c, c.Batches
	}
	newest := int64(math.MinInt64)
	for rank, name := range d.Agents {
		c := newCheckpoint()
		if _, err := readIfPresent(ctx, d.in(name), d.name.checkpoint(name), &c); err != nil {
			return nil, err
		}
		_, alive := members.agent(name)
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
	return r, nil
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
	r.Partitions = append(r.Partitions, p)
}

func (r *Report) print(stdout io.Writer) error {
	w := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "namespace %s, rules %s, live workers: %d\n", r.Namespace, r.Rules, len(r.Workers))
	for i, queries := range r.Groups {
		fmt.Fprintf(w, "group %d: %s\n", i+1, strings.Join(queries, ", "))
	}
	fmt.Fprintln(w, "\nAGENT\tSTATE\tEVENTS\tLATE\tSENT\tBYTES\tTIME")
	for _, a := range r.Agents {
		fmt.Fprintf(w, "%s\t%s\t%d\t%d\t%d\t%d\t%s\n", a.Name, a.State, a.Events, a.Late, a.Sent, a.Bytes, cmp.Or(a.Time, "-"))
	}
	fmt.Fprintln(w, "\nPARTITION\tOWNER\tSTATE\tLAG\tBEHIND\tEVENTS\tMATCHES\tRUNS\tTIME")
	for _, p := range r.Partitions {
		behind := time.Duration(min(p.Behind, math.MaxInt32) * float64(time.Second)).Round(time.Millisecond)
		fmt.Fprintf(w, "%s\t%s\t%s\t%d\t%v\t%d\t%d\t%d\t%s\n", p.Name, cmp.Or(p.Owner, "-"), p.State, p.Lag, behind, p.Events, p.Matches, p.Runs, cmp.Or(p.Time, "-"))
	}
	if len(r.Problems) > 0 {
		fmt.Fprintf(w, "\n%s\n", strings.Join(r.Problems, "\n"))
	}
	return w.Flush()
}
