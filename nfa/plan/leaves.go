package plan

import "github.com/cepgen/cepgen/nfa"

// fewestLeaves is the least for which a table is shorter than their code.
const fewestLeaves = 6

// LeafTable is many last steps of a large family that differ only in their filters and their queries.
type LeafTable struct {
	Model   *Try
	Owners  map[int]nfa.Range // by the number of each filter
	Filters int               // how many the family has on this event
}

// tabulate takes the leaves that can share their code out of some branches.
func tabulate(branches []Branch[*Try]) (tables []*LeafTable, rest []Branch[*Try]) {
	tableOf := make([]*LeafTable, len(branches))
	for i, b := range branches {
		filter, try := b.When.leadingCase(), b.Do
		if filter == nil || filter.Kind != Indexed || len(b.When.Any[0]) > 1 || !try.isPlainLeaf() {
			continue
		}
		for _, table := range tables {
			if m := table.Model; m.To.Var == try.To.Var && m.Owners[0].Result == try.Owners[0].Result && m.Gate.Equal(try.Gate) {
				tableOf[i] = table
			}
		}
		if tableOf[i] == nil {
			tableOf[i] = &LeafTable{Model: try, Filters: len(filter.Switch.Cases), Owners: map[int]nfa.Range{}}
			tables = append(tables, tableOf[i])
		}
		tableOf[i].Owners[filter.Number] = try.To.Owners
	}
	for i, b := range branches {
		if tableOf[i] == nil || len(tableOf[i].Owners) < fewestLeaves {
			rest = append(rest, b)
		}
	}
	return where(tables, func(t *LeafTable) bool { return len(t.Owners) >= fewestLeaves }), rest
}

func (t *Try) isPlainLeaf() bool {
	return t.To.Leaf && len(t.To.Conds) == 0 && !t.Spendable && t.Owners[0].Result.SharesResult &&
		every(t.Owners, func(q *Query) bool { return q.Result == t.Owners[0].Result })
}
