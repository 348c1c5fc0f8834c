package ir

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"
)

// MetaEntry is one name of a META clause. Unless it is a List, it has one value.
type MetaEntry struct {
	Name   string
	Values []*Const
	List   bool
}

// HasMeta reports whether any query has a META clause.
func (p *Program) HasMeta() bool {
	return slices.ContainsFunc(p.Queries, func(q *Query) bool { return q.Meta != nil })
}

// MetaText is the string that the query's META gives a name, or empty.
func (q *Query) MetaText(name string) string {
	for _, entry := range q.Meta {
		if entry.Name == name && !entry.List {
			return entry.Values[0].String
		}
	}
	return ""
}

// MetaJSON is the query's META as a JSON object on one line, or empty if it has none.
func (q *Query) MetaJSON() string {
	if q.Meta == nil {
		return ""
	}
	members := make([]string, len(q.Meta))
	for i, entry := range q.Meta {
		items := make([]string, len(entry.Values))
		for i, value := range entry.Values {
			items[i] = constJSON(value)
		}
		text := strings.Join(items, ",")
		if entry.List {
			text = "[" + text + "]"
		}
		members[i] = textJSON(entry.Name) + ":" + text
	}
	return "{" + strings.Join(members, ",") + "}"
}

func constJSON(c *Const) string {
	switch kind := c.T.Kind; {
	case c.Null:
		return "null"
	case kind == String:
		return textJSON(c.String)
	case kind == IP:
		return textJSON(c.IP.String())
	case kind == Time:
		return textJSON(time.Unix(0, c.Int).UTC().Format(time.RFC3339Nano))
	case kind == Duration:
		return strconv.FormatFloat(time.Duration(c.Int).Seconds(), 'f', -1, 64)
	}
	return formatConst(c)
}

func textJSON(text string) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string never fails
	return strings.TrimSuffix(b.String(), "\n")
}
