package draft

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cepgen/cepgen/runtime/scan"
)

// maxKinds is the most events that the values of one field are turned into.
const maxKinds = 50

// list is the records of one shape, which have times.
type list struct {
	*table
	time *timing
}

// findLists chooses the nodes that are to be events. Failing a time of our era, a field with the
// very name of one will do.
func (d *drafter) findLists(top *shape) []*list {
	if lists := d.listsUnder(top, func(*column) bool { return false }); lists != nil {
		return lists
	}
	return d.listsUnder(top, func(c *column) bool { return timeRank(c) == 2 })
}

// listsUnder returns the siblings that hold the most records with a time, at any depth under parent.
func (d *drafter) listsUnder(parent *shape, surely func(*column) bool) []*list {
	isTop := parent.parent == nil
	own := d.childLists(parent, surely)
	best, score := own, timed(own)
	if isTop && len(own) > 0 && d.Records == "" {
		if score > 1 {
			return own
		}
		score = max(score, own[0].shape.ownValues()) // a lone document with much to say is itself the record
	}
	for _, s := range parent.children {
		if !isTop && !canSpell(s.name) {
			continue
		}
		if deeper := d.listsUnder(s, surely); timed(deeper) > score || isTop && timed(deeper) == score && timesOnlyOf(own, deeper) {
			best, score = deeper, timed(deeper)
		}
	}
	return best
}

// timesOnlyOf holds for a wrapper around one record, whose time it would otherwise seem to have.
func timesOnlyOf(outer, inner []*list) bool {
	return len(outer) > 0 && len(inner) > 0 && len(outer[0].time.column.words) > 1
}

func timed(lists []*list) (count int) {
	for _, l := range lists {
		count += len(l.time.times)
	}
	return count
}

// childLists returns the children of parent that have times, if they form a list and are not just parts.
func (d *drafter) childLists(parent *shape, surely func(*column) bool) (lists []*list) {
	isTop := parent.parent == nil
	isWrapper := d.sample.isXML() && !isTop && parent.parent.parent == nil && len(parent.nodes) == 1
	hasRepeats := slices.ContainsFunc(parent.children, func(s *shape) bool { return s.repeats() && s.children != nil && s.pair == nil })
	for _, s := range parent.children {
		wanted := isTop || s.repeats() || isWrapper || d.sample.isXML() && hasRepeats
		if d.Records != "" {
			wanted = s.name == d.Records
		}
		if !wanted || s.children == nil || s.pair != nil || !isTop && !canSpell(s.name) {
			continue
		}
		t := tabulate(s)
		if time := d.findTime(t, t.records(), surely); time != nil {
			lists = append(lists, &list{t, time})
		}
	}
	return lists
}

// kind is the records that make one type of event.
type kind struct {
	*list
	records []int
	by      *column // the field that tells it from the list's other kinds, or nil
	value   string  // of that field
	test    string  // the predicate that selects it
}

var (
	kindNames = strings.Fields("type eventtype kind event")
	// likelyKindNames count only if their values come up again and again.
	likelyKindNames = strings.Fields("eventname eventid eventcode action operation op category msgtype messagetype recordtype sensor name")
)

// divide parts a list by the field that says what each record is, if there is one.
func (d *drafter) divide(l *list) ([]*kind, error) {
	whole := []*kind{{list: l, records: l.records()}}
	if d.Split == "none" {
		return whole, nil
	}
	if d.Split != "" {
		i := slices.IndexFunc(l.columns, func(c *column) bool { return isNamed(c, d.Split) })
		if i < 0 {
			return nil, fmt.Errorf("--split %s: the records have no such field; they have %s", d.Split, listPaths(l.table))
		}
		if kinds := l.partition(l.columns[i]); kinds != nil {
			return kinds, nil
		}
		return nil, fmt.Errorf("--split %s: that needs one text or number in every record, and at most %d different ones", d.Split, maxKinds)
	}
	for _, name := range slices.Concat(kindNames, likelyKindNames) {
		for _, c := range l.columns {
			if squashed(c.word()) != name && squashed(c.path) != name {
				continue
			}
			kinds := l.partition(c)
			recurs := slices.Contains(kindNames, name) || 2*len(kinds) <= len(l.shape.nodes)
			if kinds != nil && (d.isTag(l, c) || recurs && differInFields(kinds)) {
				return kinds, nil
			}
		}
	}
	return whole, nil
}

// isTag holds for the member that names a record's event without any FROM.
func (d *drafter) isTag(l *list, c *column) bool {
	return !d.sample.isXML() && l.shape.parent.parent == nil && (c.path == "type" || d.sample.format == scan.FormatCSV && strings.EqualFold(c.path, "type"))
}

// partition returns nil if c cannot tell every record's kind.
func (l *list) partition(c *column) (kinds []*kind) {
	byValue, numeric := map[string]*kind{}, true
	for record := range l.shape.nodes {
		n := c.cells[record]
		if c.repeated != "" || c.problem != "" || !present(n) || n.kind != scan.Text && n.kind != scan.Number {
			return nil
		}
		k := byValue[n.text]
		if k == nil {
			if len(kinds) == maxKinds {
				return nil
			}
			k = &kind{list: l, by: c, value: n.text}
			kinds, byValue[n.text] = append(kinds, k), k
			whole, err := strconv.ParseInt(n.text, 10, 32)
			numeric = numeric && err == nil && fmt.Sprint(whole) == n.text
		}
		k.records = append(k.records, record)
	}
	for _, k := range kinds {
		if k.test = c.path + " = " + spellText(k.value); numeric {
			k.test = c.path + " = " + k.value
		}
	}
	if numeric {
		slices.SortFunc(kinds, func(a, b *kind) int { return cmp.Or(len(a.value)-len(b.value), cmp.Compare(a.value, b.value)) })
	}
	return kinds
}

// differInFields reports whether some field is in every record of one kind, and in none of another.
// Kinds that are alike are handier as one event with a filter.
func differInFields(kinds []*kind) bool {
	for _, c := range kinds[0].columns {
		always, never := false, false
		for _, k := range kinds {
			cells := c.values(k.records)
			always = always || !slices.ContainsFunc(cells, func(n *node) bool { return !present(n) })
			never = never || !slices.ContainsFunc(cells, present)
		}
		if always && never {
			return true
		}
	}
	return false
}

func listPaths(t *table) string {
	var paths []string
	for _, c := range t.columns[:min(len(t.columns), 30)] {
		paths = append(paths, printable(c.path))
	}
	if len(paths) < len(t.columns) {
		paths = append(paths, "...")
	}
	return strings.Join(paths, ", ")
}
