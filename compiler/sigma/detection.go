package sigma

import (
	"fmt"
	"slices"
	"strings"
)

// detection is the query of a rule that looks at one record.
type detection struct {
	rule      *rule
	queryName string
	source    *source
	condition *expr
	columns   []string // fields of source
}

func (t *translator) detect(r *rule) (*detection, error) {
	d := &detection{rule: r, source: t.source(r.logSource)}
	var err error
	if d.condition, err = t.condition(r, d.source); err != nil {
		return nil, err
	}
	for _, filter := range r.filters {
		d.condition = and(d.condition, t.kept(filter, d.source))
	}
	d.columns = d.source.alertFields()
	for _, field := range r.root.get("fields").strings() {
		if _, err := d.column(field); err != nil {
			return nil, err
		}
	}
	d.queryName = t.queryName(r)
	return d, nil
}

func (d *detection) name() string { return d.queryName }

func (d *detection) column(field string) (string, error) {
	if err := checkField(field); err != nil {
		return "", err
	}
	return d.add(d.source.value(field)), nil
}

func (d *detection) add(column string) string {
	if !slices.Contains(d.columns, column) {
		d.columns = append(d.columns, column)
	}
	return column
}

func (d *detection) write(b *strings.Builder) {
	d.rule.writeHead(b)
	fmt.Fprintf(b, "PATTERN %s(\n  ", d.source.name)
	d.condition.write(b, "  ")
	fmt.Fprintf(b, "\n) e\nMATCH UNORDERED\nRETURN e.%s\n", strings.Join(d.columns, ", e."))
	d.rule.writeMeta(b)
}

// condition translates the searches and the condition of a detection or a filter.
func (t *translator) condition(r *rule, s *source) (*expr, error) {
	named := searches{byName: map[string]*expr{}}
	size := 0
	for i, name := range r.body.keys {
		switch value := r.body.items[i]; {
		case name == "condition", name == "rules" && r.kind == filterKind:
		case name == "timeframe" && value.isScalar():
			return nil, value.errorf("Sigma 2 has no timeframe: write a correlation")
		default:
			e, err := t.search(value, s)
			if err != nil {
				return nil, err
			}
			if size += e.size; size > t.MaxSize {
				return nil, tooLarge(value.line, "the condition", t.MaxSize)
			}
			named.names, named.byName[name] = append(named.names, name), e
		}
	}
	condition := r.body.get("condition")
	if len(condition.list()) == 0 {
		return nil, r.body.errorf("it has no condition")
	}
	return parseCondition(condition, named, t.MaxSize)
}

// search translates a map, all of whose fields must fit, or a list of maps and keywords, one of which must.
func (t *translator) search(n *node, s *source) (*expr, error) {
	if n.isNull() || !n.isScalar() && len(n.items) == 0 {
		return nil, n.errorf("a search is empty")
	}
	var parts []*expr
	if n.isMap() {
		for i, key := range n.keys {
			e, err := t.comparison(key, n.items[i].list(), s)
			if err != nil {
				return nil, n.items[i].errorf("%s: %v", key, err)
			}
			parts = append(parts, e)
		}
		return and(parts...), nil
	}
	var keywords []*node
	for _, item := range n.list() {
		if item.isScalar() {
			keywords = append(keywords, item)
			continue
		}
		e, err := t.search(item, s)
		if err != nil {
			return nil, err
		}
		parts = append(parts, e)
	}
	if len(keywords) > 0 {
		e, err := t.comparison("", keywords, s)
		if err != nil {
			return nil, n.errorf("%v", err)
		}
		parts = append(parts, e)
	}
	return or(parts...), nil
}
