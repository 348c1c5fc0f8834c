package random

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/script"
)

// listFields are declared only in some files, since a list rules out the decoder of flat records.
var listFields = []field{{name: "nums", kind: ir.Int}, {name: "tags", kind: ir.String}, {name: "hops", kind: ir.IP}, {name: "rates", kind: ir.Float}}

func listDeclarations() (fields []string) {
	for _, f := range listFields {
		fields = append(fields, f.name+" []"+f.kind.String())
	}
	return fields
}

// hasLists reports whether lists may be read of v: it must be of an input type.
func (d dice) hasLists(v variable) bool { return d.lists && v.of.has("addr") }

// list reads one of v's lists, and gives the kind of its items.
func (t terms) list(v variable) (string, ir.Kind) {
	f := pick(t.dice, listFields)
	if t.aggregates && t.chance(25) {
		return t.oneOf("first", "last") + "(" + v.read(f) + ")", f.kind
	}
	return v.read(f), f.kind
}

// listTest is a condition on one of v's lists. It may be empty.
func (t terms) listTest(v variable) string {
	list, kind := t.list(v)
	switch roll := t.IntN(10); {
	case roll < 5:
		return t.test(t.oneOf("any", "all")+"("+list+")", kind)
	case roll < 6:
		return t.test("len("+list+")", ir.Int)
	case roll < 8:
		return t.test(list+"["+t.oneOf("1", "2", "len("+list+")")+"]", kind)
	}
	if value := t.value(kind, 0); value != "" {
		return value + t.oneOf(" IN ", " NOT IN ") + list
	}
	return ""
}

// addLists gives an event its lists.
func (c weather) addLists(fields map[string]string) {
	for _, f := range listFields {
		fields[f.name] = ""
		for range c.IntN(4) {
			item := fmt.Sprint(c.IntN(5))
			switch f.kind {
			case ir.String:
				if item = pick(c.dice, words); c.vocabulary != nil {
					item = strings.ReplaceAll(c.vocabulary.value(c.dice), script.ItemEnd, "")
				}
			case ir.IP:
				item = pick(c.dice, addresses)
			}
			fields[f.name] += item + script.ItemEnd
		}
	}
}

// listMembers spells an event's lists as members of a JSON object, each after a comma.
func listMembers(fields map[string]string) (text string) {
	for _, f := range listFields {
		items := script.Items(fields[f.name])
		for i, item := range items {
			items[i] = strconv.Quote(item)
		}
		text += fmt.Sprintf(",%q:[%s]", f.name, strings.Join(items, ","))
	}
	return text
}
