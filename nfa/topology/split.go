package topology

import (
	"fmt"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// mostStages bounds the repartitionings in a row, each of which adds to the delay of a match.
const mostStages = 8

// split divides queries that read each other into units.
//
// One matcher offers a derived event right after its cause. Across groups that place is spelled as
// the cause's own, followed by the query and the count of its matches. So a stream can leave its
// group only if each match comes straight from an event that was pushed into that group.
func (b *planner) split(family []*ir.Query) []unit {
	whole := b.unit(family)
	if whole.keys != nil || len(family) == 1 {
		return []unit{whole}
	}
	stays := b.staying(family)
	var units []unit
	for _, queries := range b.connected(family, func(q *ir.Query) bool { return stays[q] }) {
		units = append(units, b.unit(queries))
	}
	if !slices.ContainsFunc(units, func(u unit) bool { return u.keys != nil }) {
		return []unit{whole}
	}
	for i := range units {
		q := units[i].queries[0]
		if len(units[i].queries) > 1 {
			continue
		}
		units[i].stage = b.members[q].Level
		if obstacle := b.obstacleToImports(q); obstacle != "" {
			whole.reason = obstacle
			return []unit{whole}
		}
	}
	return units
}

func (b *planner) unit(queries []*ir.Query) unit {
	u := unit{queries: queries}
	u.keys, u.parts, u.reason = b.partition(queries)
	return u
}

// staying finds the readers that can share a matcher with all that they read. Nothing that they
// see may then come from another group, and none of their matches may go to one.
func (b *planner) staying(family []*ir.Query) map[*ir.Query]bool {
	stays := map[*ir.Query]bool{}
	for _, q := range family {
		if read := producers(q); read != nil {
			keys, _, _ := b.partition(append(read, q))
			stays[q] = keys != nil
		}
	}
	leaves := func(q *ir.Query) bool { return b.members[q].Level > 0 && !stays[q] }
	for changed := true; changed; {
		changed = false
		for _, q := range family {
			if stays[q] && (slices.ContainsFunc(producers(q), leaves) || slices.ContainsFunc(b.readers[q], leaves)) {
				stays[q], changed = false, true
			}
		}
	}
	return stays
}

// obstacleToImports says why q cannot get the streams that it reads from other groups, if so.
func (b *planner) obstacleToImports(q *ir.Query) string {
	if b.members[q].Level > mostStages {
		return fmt.Sprintf("%s is more than %d queries away from the input", q.Name, mostStages)
	}
	for _, e := range q.Inputs() {
		if e.Query == nil {
			continue
		}
		if q.OnArrival() {
			return fmt.Sprintf("%s takes the late matches of %s, which are not sent between groups", q.Name, e.Query.Name)
		}
		if m := b.members[e.Query]; m.Timed || m.Ends {
			return fmt.Sprintf("%s reads %s, whose matches the clock or END puts in order across keys", q.Name, e.Query.Name)
		}
		if slices.ContainsFunc(e.Fields, func(f *ir.Field) bool { return f.Type.List && f.Type.Kind == ir.Go && b.used[f] }) {
			return fmt.Sprintf("a list of %s is read, and lists of Go values are not sent between groups", e.Query.Name)
		}
	}
	return ""
}
