package cluster

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"math"

	"github.com/cepgen/cepgen/host/cluster/journal"
	"github.com/cepgen/cepgen/host/cluster/wire"
	"github.com/cepgen/cepgen/runtime"
)

// Records are stored as JSON, with the version of their format. One that has nothing to do with submitted
// rules is written in the first, so that processes of the first release can share its deployment.
const (
	plainFormat  = 1
	latestFormat = 2
)

// versioned starts every record.
type versioned struct {
	Version int `json:"version"`
}

func (v *versioned) header() *versioned { return v }

func (*versioned) format() int { return plainFormat }

type record interface {
	header() *versioned
	format() int
}

func (m *manifest) format() int { return runtime.Pick(m.Versions == nil, plainFormat, latestFormat) }
func (c *checkpoint) format() int {
	return runtime.Pick(c.Rules == firstVersion, plainFormat, latestFormat)
}
func (c *commit) format() int {
	return runtime.Pick(c.Rules == firstVersion && !c.Ended, plainFormat, latestFormat)
}

func encodeRecord(r record) []byte {
	r.header().Version = r.format()
	data, _ := json.Marshal(r) // no member can fail
	return data
}

func decodeRecord(data []byte, r record) error {
	var head versioned
	err := json.Unmarshal(data, &head)
	if err == nil && (head.Version < plainFormat || head.Version > latestFormat) {
		return journal.Final(fmt.Errorf("the cluster holds a record of version %d, and this cepgen reads up to version %d", head.Version, latestFormat))
	}
	if err = json.Unmarshal(data, r); err != nil {
		return journal.Final(fmt.Errorf("a record of the cluster is damaged: %w", err))
	}
	return nil
}

// uniqueName tells one session, or one snapshot, from all others.
func uniqueName() string { return rand.Text()[:16] }

// manifest is what all the processes of a deployment must agree on.
type manifest struct {
	versioned
	Rules      string  `json:"rules"`
	Groups     []Group `json:"groups"`
	Partitions int     `json:"partitions"` // of each keyed group
	Replicas   int     `json:"replicas"`

	Agents   []string `json:"agents"`
	Complete bool     `json:"complete"` // Agents can no longer change
	Joined   bool     `json:"joined"`   // some agent has started
	// Settings holds the flags that change matches. They can be added to until a worker has Started.
	Settings map[string]string `json:"settings"`
	Started  bool              `json:"started"`

	// Versions takes the place of Rules, Groups and Settings once rules have been submitted. The oldest is first.
	Versions []version `json:"versions,omitempty"`
	Widths   []int     `json:"widths,omitempty"` // the most partitions that each group has had
	// Readers names the one agent that opens the submitted address of each input.
	Readers map[string]string `json:"readers,omitempty"`
}

// checkpoint is how far an agent has come. It is committed with the batches that it accounts for.
type checkpoint struct {
	versioned
	Session string `json:"session"` // of the process that owns the name
	Serial  uint64 `json:"serial"`  // counts the agent's own commits
	Batches uint64 `json:"batches"` // sent to each partition

	Latest int64  `json:"latest"` // of the times of its events
	Newest int64  `json:"newest"` // that, or the time that it has come to on quiet input
	Input  uint32 `json:"input"`  // of the latest stamp
	Events uint64 `json:"events"` // routed, and so the next stamp's Seq
	// Events before Floor are late. So are those before Raised, which workers set when the agent has
	// held back the others for too long.
	Floor   int64 `json:"floor"`
	Raised  int64 `json:"raised"`
	Drained bool  `json:"drained"`
	// Fleeting says that none of its input waits for it while it is down.
	Fleeting bool `json:"fleeting,omitempty"`

	Late      int64  `json:"late"`
	Overtaken int64  `json:"overtaken,omitempty"` // of those, for Raised alone
	Unordered uint64 `json:"unordered,omitempty"` // of Late and of Events: sent on for the UNORDERED queries
	Sent      int64  `json:"sent"`                // events and markers, once for each group
	Bytes     int64  `json:"bytes"`               // of all batches
	Inputs    []byte `json:"inputs,omitempty"`    // positions, as package host writes them

	Rules int     `json:"rules_version"`  // that Batches counts for
	Left  *logEnd `json:"left,omitempty"` // the version before
	// Behind says that its events may yet come before the start of that version. Whole counts the batches of those.
	Behind bool     `json:"behind,omitempty"`
	Whole  uint64   `json:"whole,omitempty"`
	Taken  []string `json:"taken,omitempty"` // the inputs whose submitted addresses it has opened
}

func newCheckpoint() checkpoint {
	return checkpoint{Rules: firstVersion, Latest: math.MinInt64, Newest: math.MinInt64, Floor: math.MinInt64, Raised: math.MinInt64}
}

// accepted leaves out the late events, as a single matcher's count does.
func (c *checkpoint) accepted() uint64 { return c.Events - c.Unordered }

func (c *checkpoint) lateRemedy() string {
	const (
		overtaken = "time had gone on without it, which a longer --agent-timeout of the workers prevents"
		behind    = "give it a longer --lateness for events out of order, or a longer --idle for a slow writer, as its own messages say"
	)
	switch c.Overtaken {
	case 0:
		return behind
	case c.Late:
		return overtaken
	}
	return fmt.Sprintf("for %d of them, %s; for the rest, %s", c.Overtaken, overtaken, behind)
}

// ownBound is a stamp that none of the agent's later events can come before, by its own reckoning.
func (c *checkpoint) ownBound() wire.Stamp {
	return wire.Stamp{Time: c.Floor, Arrival: c.Newest, Input: c.Input, Seq: c.Events}
}

// afterEvents is a stamp after all the agent's events so far.
func (c *checkpoint) afterEvents() wire.Stamp {
	after := c.ownBound()
	if after.Time = max(c.Newest, c.Floor); c.Unordered > 0 { // a late event is stamped with the floor
		after.Time = max(after.Time, c.Raised)
	}
	return after
}

func (c *checkpoint) progress() wire.Progress {
	p := wire.Progress{Bound: c.ownBound(), Newest: c.Newest}
	if p.Bound.Time = max(c.Floor, c.Raised); c.Drained {
		p.Bound = wire.Last
	}
	return p
}

// boundOf is the bound of its progress, as a partition reads it.
func (c *checkpoint) boundOf(rank uint32) wire.Stamp {
	bound := c.progress().Bound
	bound.Agent = rank
	return bound
}

// commit is how far a partition has come. It is committed with the matches that it accounts for.
type commit struct {
	versioned
	Owner   string `json:"owner"`
	Session string `json:"session"`
	Serial  uint64 `json:"serial"`

	// Every event before Frontier has been matched, and windows have closed up to Clock.
	Frontier wire.Stamp `json:"frontier"`
	Clock    int64      `json:"clock"`
	Newest   int64      `json:"newest"`
	Read     []uint64   `json:"read"` // batches of each source

	Reports  uint64       `json:"reports"` // batches of matches
	Batches  uint64       `json:"batches"` // sent to each partition that reads this one
	Counts   counts       `json:"counts"`
	Snapshot *snapshotRef `json:"snapshot,omitempty"`
	Failure  string       `json:"failure,omitempty"` // why the partition cannot go on

	Rules int    `json:"rules_version"`   // that all but Reports and Counts are about
	Ended bool   `json:"ended,omitempty"` // it has come to the end of that version
	Base  counts `json:"base,omitzero"`   // what Counts has beyond the matcher's own, from earlier versions
}

func newCommit() commit {
	return commit{Rules: firstVersion, Frontier: wire.First, Clock: math.MinInt64, Newest: math.MinInt64}
}

func (c *commit) drained() bool  { return c.Frontier.IsLast() }
func (c *commit) finished() bool { return c.Ended || c.drained() }

// begin returns the commit from which a partition of the same name starts under a later version.
func (c *commit) begin(version int) commit {
	next := newCommit()
	next.Rules, next.Serial, next.Reports, next.Counts = version, c.Serial, c.Reports, c.Counts
	return next
}

type counts struct {
	Events     int64 `json:"events"`
	Matches    int64 `json:"matches"` // printed
	Suppressed int64 `json:"suppressed"`
	Keyless    int64 `json:"keyless"`
	Evicted    int64 `json:"evicted"`
	Runs       int64 `json:"runs"`
	Waiting    int64 `json:"waiting"`
	Keys       int64 `json:"keys"`
	Held       int64 `json:"held"`
	// Late counts the late events whose UNORDERED matches another query needed in order.
	Late int64 `json:"late,omitempty"`
	// Lacking counts the whole events that lacked a field.
	Lacking int64 `json:"lacking,omitempty"`
}

func (c *counts) add(other counts) {
	*c = counts{
		c.Events + other.Events, c.Matches + other.Matches, c.Suppressed + other.Suppressed, c.Keyless + other.Keyless,
		c.Evicted + other.Evicted, c.Runs + other.Runs, c.Waiting + other.Waiting, c.Keys + other.Keys, c.Held + other.Held, c.Late + other.Late,
		c.Lacking + other.Lacking,
	}
}

// snapshotRef names a snapshot of a partition's matcher, and says where to read on from it.
type snapshotRef struct {
	Name     string     `json:"name,omitempty"` // empty once the partition has drained
	Seq      uint64     `json:"seq"`
	Frontier wire.Stamp `json:"frontier,omitzero"`
	Logs     []logPlace `json:"logs,omitempty"` // for each source
}

// logPlace is a cursor, and a stamp that no event from there on comes before, unless it has been matched.
type logPlace struct {
	cursor
	Bound wire.Stamp `json:"bound"`
}

// cursor is a place in a log: the number of the next batch, and a sequence at or before it.
type cursor struct {
	Number uint64 `json:"number"`
	Seq    uint64 `json:"seq"`
}
