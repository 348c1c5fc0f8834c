package cluster

// Submitted rules have versions, and a *cut* divides all stamps between two of them: an event before it
// meets the old rules, and any other the new. A change takes three steps. Each is one conditional write,
// which any process may try, so no kill can leave one half done.
//
//  1. Submit adds the version to the manifest, once every running process has built it.
//  2. Each agent *leaves* the old version between two events, and its checkpoint says where. One that is
//     down is made to. The cut, just after the latest event that any of them had sent, then goes into the
//     manifest, and the agents go on with the new program.
//  3. The old partitions match up to the cut, and end with a snapshot. Once all have, the manifest drops
//     their version, and the new partitions start from those snapshots.
//
// An agent that is behind another in time, or whose events are out of order, still reads events from
// before the cut, and its new program cannot route them for the old rules. It sends them whole, in one
// more log. An old partition reads that after the agent's own, and routes the events for itself.

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/cepgen/cepgen/host/cluster/journal"
	"github.com/cepgen/cepgen/host/cluster/wire"
	"github.com/cepgen/cepgen/runtime"
)

// firstVersion is also that of a deployment whose processes were given rule files.
const firstVersion = 1

// versionsNotice tells of a change to the manifest.
const versionsNotice = "versions"

const (
	changePoll   = 25 * time.Millisecond // paces a process that waits for a step of a change
	manifestPoll = time.Second           // makes up for a lost notice
)

// errReplaced ends the work of a process whose version has no more to do.
var errReplaced = journal.Final(errors.New("other rules have been submitted; start it with no rule files, to run those"))

// version is one submission, for as long as some event has yet to meet it.
type version struct {
	Number   int               `json:"number"`
	Rules    string            `json:"rules"`            // empty if they have been withdrawn
	Groups   []Group           `json:"groups,omitempty"` // without their queries
	Settings map[string]string `json:"settings,omitempty"`
	Stored   storedRules       `json:"stored,omitzero"`
	// Ancestors gives, for each group, the number from 1 of the old one whose runs it takes over, or 0.
	Ancestors []int `json:"ancestors,omitempty"`

	// Leavers counts the agents of the version before. With none, this one has no past.
	Leavers int  `json:"leavers,omitempty"`
	Cut     *cut `json:"cut,omitempty"` // once they have all left
	// Inherited holds the last snapshots of the version before, by partition, once all have ended.
	Inherited map[string]snapshotRef `json:"inherited,omitempty"`
}

// cut is where one version ends and the next begins.
type cut struct {
	Stamp  wire.Stamp `json:"stamp"`
	Newest int64      `json:"newest"`
	Logs   []logEnd   `json:"logs"` // for each agent
}

// logEnd is where an agent left a version.
type logEnd struct {
	Batches uint64     `json:"batches"` // that it had sent to each partition
	Whole   uint64     `json:"whole"`   // batches of whole events that it had sent
	Seq     uint64     `json:"seq"`     // after all of those in its stream, and before any others
	After   wire.Stamp `json:"after"`   // all its events
	Bound   wire.Stamp `json:"bound"`
	Newest  int64      `json:"newest"`
}

// logEnd describes the checkpoint at a sequence.
func (c *checkpoint) logEnd(seq uint64) logEnd {
	return logEnd{Batches: c.Batches, Whole: c.Whole, Seq: seq, After: c.afterEvents(), Bound: c.progress().Bound, Newest: c.Newest}
}

func (v *version) withdrawn() bool { return v.Rules == "" }

// settled reports whether it is known where the version begins.
func (v *version) settled() bool { return v.Leavers == 0 || v.Cut != nil }

// start is the least stamp that meets a settled version. Time starts anew once rules are withdrawn.
func (v *version) start() wire.Stamp {
	if v.Cut == nil || v.withdrawn() {
		return wire.First
	}
	return v.Cut.Stamp
}

// latest returns the version that agents are to run. The workers run the first.
func (m *manifest) latest() *version { return &m.Versions[len(m.Versions)-1] }

// find returns nil for a version that has no more to do, or has not been submitted.
func (m *manifest) find(number int) *version {
	if at := slices.IndexFunc(m.Versions, func(v version) bool { return v.Number == number }); at >= 0 {
		return &m.Versions[at]
	}
	return nil
}

// end returns where a version ends, if that is known yet.
func (m *manifest) end(number int) (*cut, error) {
	if m.Versions != nil && m.find(number) == nil {
		return nil, errReplaced
	}
	if next := m.find(number + 1); next != nil {
		return next.Cut, nil
	}
	return nil, nil
}

// as returns the manifest that the deployment would have if v were all that it had ever run.
func (m manifest) as(v *version) manifest {
	m.Rules, m.Groups, m.Settings = v.Rules, v.Groups, v.Settings
	if next := m.find(v.Number + 1); next != nil {
		m.Agents = m.Agents[:next.Leavers]
	}
	return m
}

// add makes v the latest version.
func (m *manifest) add(v version) {
	if v.Number = firstVersion; m.Versions != nil {
		v.Number = m.latest().Number + 1
	}
	if v.Leavers == 0 {
		m.Versions = nil
	}
	m.Versions, m.Rules, m.Groups, m.Settings = append(m.Versions, v), "", nil, nil
	for group := range v.Groups {
		if group == len(m.Widths) {
			m.Widths = append(m.Widths, 0)
		}
		layout := m.as(&v)
		m.Widths[group] = max(m.Widths[group], layout.width(group))
	}
}

// everyPartition lists those of all versions so far. A name stands for one subject of matches, and one of commits.
func (m *manifest) everyPartition() (all []partitionID) {
	if m.Versions == nil {
		return m.partitions()
	}
	for group, width := range m.Widths {
		for index := range width {
			all = append(all, partitionID{group, index})
		}
	}
	return all
}

// earliest returns the stamp before which no partition reads the events of an agent. Only one that has
// joined with a later version can be behind it.
func (m *manifest) earliest(rank int) wire.Stamp {
	at := len(m.Versions) - 1
	for at > 0 && rank < m.Versions[at].Leavers && !m.Versions[at].withdrawn() {
		at--
	}
	if at < 0 {
		return wire.First
	}
	return m.Versions[at].start()
}

// readManifest returns the sequence 0 if there is no deployment.
func (d *deployment) readManifest(ctx context.Context) (m manifest, seq uint64, err error) {
	seq, err = readIfPresent(ctx, d.state(), d.manifestSubject(), &m)
	return m, seq, err
}

// writeManifest reports false if another process has changed it since it had the sequence after.
func (d *deployment) writeManifest(ctx context.Context, m *manifest, after uint64) (written bool, err error) {
	seq, err := d.state().Commit(ctx, nil, d.manifestSubject(), after, encodeRecord(m))
	if _, raced := errors.AsType[*journal.Superseded](err); raced || err != nil {
		return false, runtime.Pick(raced, nil, err)
	}
	d.notify(versionsNotice)
	_ = d.state().Trim(ctx, d.manifestSubject(), seq) // or the next change does
	return true, nil
}

// leave makes an agent's checkpoint one of the latest version, unless it is. A process that still runs as
// that agent fails at its next commit.
func (d *deployment) leave(ctx context.Context, m *manifest, agent string) error {
	to := m.latest()
	if err := d.createIn(ctx, agent, m.Replicas); err != nil {
		return err
	}
	for {
		c, seq, err := d.readCheckpoint(ctx, agent)
		if err != nil || c.Rules >= to.Number {
			return err
		}
		c.Left = new(c.logEnd(seq))
		c.Rules, c.Session, c.Batches, c.Behind = to.Number, uniqueName(), 0, true
		var last []journal.Batch
		if to.withdrawn() { // no program is left to read the events before the cut
			c.Whole++
			last = append(last, journal.Batch{Subject: d.name.whole(agent), Number: c.Whole, Data: new(wire.Builder).Seal(wire.Progress{Bound: wire.Last, Newest: c.Newest})})
			if err := c.restartTime(); err != nil {
				return err
			}
		}
		_, err = d.in(agent).Commit(ctx, last, d.name.checkpoint(agent), seq, encodeRecord(&c))
		if _, raced := errors.AsType[*journal.Superseded](err); !raced {
			d.notify(origin{agent: agent}.String())
			return err
		}
	}
}

// settle writes the cut before the latest version, if every agent has left the one before. It makes those
// leave that have drained, and those that isDown picks. It returns the ones that are still awaited.
func (d *deployment) settle(ctx context.Context, m *manifest, seq uint64, isDown func(agent string) bool) (awaited []string, err error) {
	v := m.latest()
	if v.settled() {
		return nil, nil
	}
	var ends []logEnd
	for _, agent := range m.Agents[:v.Leavers] {
		c := newCheckpoint()
		if _, err := readIfPresent(ctx, d.in(agent), d.name.checkpoint(agent), &c); err != nil {
			return nil, err
		}
		if c.Rules == v.Number {
			ends = append(ends, *c.Left)
			continue
		}
		if awaited = append(awaited, agent); c.Drained || isDown(agent) {
			if err := d.leave(ctx, m, agent); err != nil {
				return nil, err
			}
		}
	}
	if awaited == nil {
		v.Cut = newCut(m.find(v.Number-1).start(), ends)
		_, err = d.writeManifest(ctx, m, seq)
	}
	return awaited, err
}

// newCut returns the first place after a start that no event which has been sent, and no partition, is past.
func newCut(start wire.Stamp, ends []logEnd) *cut {
	c, slowest := &cut{Stamp: start, Newest: math.MinInt64, Logs: ends}, wire.Last
	for rank, end := range ends {
		if end.After.Agent, end.Bound.Agent = uint32(rank), uint32(rank); end.After.Time != math.MinInt64 && c.Stamp.Before(&end.After) {
			c.Stamp = end.After
		}
		if end.Bound.Before(&slowest) {
			slowest = end.Bound
		}
		c.Newest = max(c.Newest, end.Newest)
	}
	if slowest.Time != math.MinInt64 && c.Stamp.Before(&slowest) {
		c.Stamp = slowest
	}
	return c
}

// retire drops the first version if all its partitions have ended, and deletes what only they needed.
func (d *deployment) retire(ctx context.Context, m *manifest, seq uint64) (retired bool, err error) {
	if len(m.Versions) < 2 || !m.Versions[1].settled() {
		return false, nil
	}
	old, next := m.as(&m.Versions[0]), &m.Versions[1]
	inherited, keepFrom, ended := map[string]snapshotRef{}, seq, uint64(0)
	for _, id := range old.partitions() {
		c := newCommit()
		at, err := readIfPresent(ctx, d.out(), d.name.commit(id), &c)
		if err != nil || c.Rules != m.Versions[0].Number || !c.finished() {
			return false, err
		}
		if ended = max(ended, at); c.Snapshot.Name != "" && slices.Contains(next.Ancestors, id.group+1) {
			inherited[id.String()], keepFrom = snapshotRef{Name: c.Snapshot.Name, Seq: c.Snapshot.Seq}, min(keepFrom, c.Snapshot.Seq)
		}
	}
	newest, err := d.state().Last(ctx, d.name.subject("state", ">"))
	if err != nil {
		return false, err
	}
	if len(inherited) == 0 {
		keepFrom = newest.Seq + 1
	}
	next.Inherited, m.Versions = inherited, m.Versions[1:]
	if retired, err = d.writeManifest(ctx, m, seq); !retired {
		return false, err
	}
	// What these fail to remove, the next change will.
	_ = d.state().Trim(ctx, d.name.subject("state", "snapshot", ">"), newest.Seq+1)
	_ = d.state().Trim(ctx, d.name.lastSnapshot("*"), keepFrom)
	_ = d.state().Trim(ctx, d.name.subject("state", "rules", ">"), next.Stored.Seq)
	_ = d.out().Trim(ctx, d.name.subject("out", "derived", ">"), ended)
	for rank, agent := range old.Agents {
		_ = d.in(agent).Trim(ctx, "", next.Cut.Logs[rank].Seq)
	}
	return true, nil
}
