package cluster

import (
	"github.com/cepgen/cepgen/host/cluster/journal"
	"github.com/cepgen/cepgen/host/cluster/wire"
)

func (m *manifest) width(group int) int {
	if m.Groups[group].Keyed {
		return m.Partitions
	}
	return 1
}

// partitions lists them all, with the groups interleaved so that any stretch has a share of each.
func (m *manifest) partitions() (all []partitionID) {
	for index := range m.Partitions {
		for group := range m.Groups {
			if index < m.width(group) {
				all = append(all, partitionID{group, index})
			}
		}
	}
	return all
}

// origin is who writes one of a partition's logs: an agent, or else another partition.
type origin struct {
	agent     string
	rank      uint32 // the agent's place in the list
	partition partitionID
}

func (o origin) String() string {
	if o.agent != "" {
		return "the agent " + o.agent
	}
	return "partition " + o.partition.String()
}

// origins lists those who write to the partitions of a group. Agents come first.
func (m *manifest) origins(group int) (all []origin) {
	if m.Groups[group].FromAgents {
		for rank, name := range m.Agents {
			all = append(all, origin{agent: name, rank: uint32(rank)})
		}
	}
	for _, from := range m.Groups[group].FromGroups {
		for index := range m.width(from) {
			all = append(all, origin{partition: partitionID{from, index}})
		}
	}
	return all
}

// newRouter returns a router with a builder for each partition of the groups that reads selects.
func (m *manifest) newRouter(reads func(Group) bool) *wire.Router {
	r := &wire.Router{Groups: make([][]wire.Builder, len(m.Groups))}
	for i, g := range m.Groups {
		if reads(g) {
			r.Groups[i] = make([]wire.Builder, m.width(i))
		}
	}
	return r
}

func readsAgents(g Group) bool { return g.FromAgents }

// newAgentRouter has one more group, of one partition, for the whole events.
func (m *manifest) newAgentRouter() *wire.Router {
	r := m.newRouter(readsAgents)
	r.Groups = append(r.Groups, make([]wire.Builder, 1))
	return r
}

// seal returns a batch for every partition that r sends to, since each must hear of the progress.
func (m *manifest) seal(r *wire.Router, number uint64, p wire.Progress, subject func(to partitionID) string) (batches []journal.Batch) {
	for group, builders := range r.Groups[:len(m.Groups)] {
		for index := range builders {
			batches = append(batches, journal.Batch{Subject: subject(partitionID{group, index}), Number: number, Data: builders[index].Seal(p)})
		}
	}
	return batches
}
