// Package cluster runs a generated program on many machines, over NATS JetStream.
//
// Agents stamp their events, and append them to a log for each partition. A worker merges a
// partition's logs by stamp, so its matches are a function of the logs alone. Each writer commits
// its batches together with a record of how far it has come, on condition that nobody else has
// written that record meanwhile. Heartbeats only decide who tries; no match depends on them.
package cluster

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/cepgen/cepgen/host"
	"github.com/cepgen/cepgen/host/cluster/wire"
	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/decode"
)

// Topology is the generated part of a cluster's program.
type Topology struct {
	// Rules is a fingerprint of the queries, and of how they are split.
	Rules     string
	ReadsZone bool // the time zone can change the matches
	Timed     bool // the passing of time can complete a match
	Groups    []Group
	// Inputs gives, for each type of event, the place of the `in` statement that supplies it.
	Inputs []uint32
	// NeedsOrder is nil unless some query is UNORDERED. It then says, by type, whether another needs order.
	NeedsOrder []bool
	// Route sends an agent's event to the groups that need it.
	Route func(r *wire.Router, b *decode.Batch, e *decode.Entry)
	// Events describes each type, for the programs of other versions.
	Events []wire.EventType
}

// Group is queries that one matcher runs, once for each partition.
type Group struct {
	Queries    []string `json:"queries,omitempty"`
	Keyed      bool     `json:"keyed"` // otherwise it has one partition
	FromAgents bool     `json:"from_agents"`
	FromGroups []int    `json:"from_groups,omitempty"`
	// NewEngine returns a matcher that prints to out, and sends what other groups read to r.
	NewEngine func(o runtime.Options, out *host.Output, r *wire.Router) Engine `json:"-"`
}

// Engine is a group's matcher, as a worker drives it.
type Engine interface {
	Take(e *wire.Event) error
	AdvanceTo(t time.Time) error
	// NextDue returns the earliest time, up to limit, at which the closing of a window could complete a match.
	NextDue(limit int64) (int64, bool)
	Drain() error
	Stats() runtime.Stats
	QueryStats() []runtime.QueryStats
	Snapshot(w io.Writer) error
	Restore(r io.Reader) error
}

// partitionID names one partition of one group. Both count from 0, and are shown from 1.
type partitionID struct{ group, index int }

func (id partitionID) String() string { return fmt.Sprintf("%d.%d", id.group+1, id.index+1) }

func parsePartition(name string) (id partitionID, ok bool) {
	_, err := fmt.Sscanf(name, "%d.%d", &id.group, &id.index)
	id = partitionID{id.group - 1, id.index - 1}
	return id, err == nil && id.String() == name
}

// namespace names the streams and subjects of one deployment.
type namespace string

const defaultNamespace = "default"

var validNamespace = regexp.MustCompile(`^[a-z0-9-]{1,64}$`)

func (n namespace) stream(role string) string { return "CEPGEN_" + string(n) + "_" + role }

func (n namespace) subject(parts ...string) string {
	return "cepgen." + string(n) + "." + strings.Join(parts, ".")
}

func (n namespace) events(agent string, to partitionID, version int) string {
	return n.subject("in", token(agent), to.String()+versionToken(version))
}

func (n namespace) derived(from, to partitionID, version int) string {
	return n.subject("out", "derived", to.String(), from.String()+versionToken(version))
}

// versionToken ends the subjects of batches whose layout is that of one version.
func versionToken(version int) string {
	if version == firstVersion {
		return ""
	}
	return fmt.Sprint(".v", version)
}

func (n namespace) whole(agent string) string { return n.subject("in", token(agent), "whole") }

func (n namespace) checkpoint(agent string) string {
	return n.subject("in", token(agent), "checkpoint")
}
func (n namespace) matches(id partitionID) string { return n.subject("out", "matches", id.String()) }
func (n namespace) commit(id partitionID) string  { return n.subject("out", "commit", id.String()) }
func (n namespace) started(id partitionID) string { return n.subject("state", "started", id.String()) }

func (n namespace) snapshot(id partitionID, name string) string {
	return n.subject("state", "snapshot", id.String(), name)
}

// lastSnapshot is snapshot for one with which a version ends. Other partitions may start from it.
func (n namespace) lastSnapshot(name string) string { return n.subject("state", "last", name) }

// token spells a user's name so that it is one token of a subject, and part of a stream's name.
func token(name string) string {
	var b strings.Builder
	for _, c := range []byte(name) {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' || c == '_' {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, "~%02x", c)
		}
	}
	return b.String()
}
