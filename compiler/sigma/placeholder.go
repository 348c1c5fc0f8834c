package sigma

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// placeholderOrEscape finds %name%, and the escapes that hide a percent sign.
var placeholderOrEscape = regexp.MustCompile(`\\[\\%]|%[^%\\]+%`)

// expandValue returns the values that a text with placeholders stands for. A text that is one
// placeholder, with no values in the map, becomes a test against a set.
func (c *comparison) expandValue(text string) (values []string, inSet *expr, err error) {
	values = []string{""}
	done := 0
	for _, at := range placeholderOrEscape.FindAllStringIndex(text, -1) {
		found := text[at[0]:at[1]]
		items, known := c.t.Map.placeholder(found[1 : len(found)-1])
		switch {
		case found == `\\`:
			items = []string{found}
		case found == `\%`:
			items = []string{"%"}
		case !known && found == text && c.canUseSet():
			return nil, test(fmt.Sprintf("%s %s ANY %s", c.source.value(c.field), c.globOperator(), c.t.set(found))), nil
		case !known:
			if c.t.SetItems != nil {
				items, known = c.t.SetItems(setName(found))
			}
			if !known {
				return nil, nil, fmt.Errorf("the placeholder %s needs values: give them in --map, or to run with --set %s=FILE", found, setName(found))
			}
		}
		if values, err = c.product(values, text[done:at[0]], items); err != nil {
			return nil, nil, err
		}
		done = at[1]
	}
	values, err = c.product(values, text[done:], []string{""})
	return values, nil, err
}

// canUseSet reports whether a set's items can be matched as they are.
func (c *comparison) canUseSet() bool {
	return c.field != "" && c.test == "" && c.part == "" && len(c.changes) == 0
}

func (c *comparison) product(starts []string, middle string, ends []string) (joined []string, err error) {
	size := 0
	for _, start := range starts {
		for _, end := range ends {
			if size += len(start) + len(middle) + len(end) + 1; size > c.t.MaxSize {
				return nil, tooLarge(0, "the condition", c.t.MaxSize)
			}
			joined = append(joined, start+middle+end)
		}
	}
	return joined, nil
}

// statementWords start a statement or a clause, so no set can go by one.
var statementWords = strings.Fields(`create define event import out param pattern query set table
	by context from having history match meta return suppress until where within`)

func setName(placeholder string) string {
	name := identifier(placeholder)
	if slices.Contains(statementWords, strings.ToLower(name)) || slices.Contains(ownFields, name) {
		return name + "_set"
	}
	return name
}

// noteSetNames finds the names that sets may come to have, which no field can share.
func (t *translator) noteSetNames(n *node, expands bool) {
	if expands {
		t.setNames[setName(n.text)] = true
	}
	for i, item := range n.items {
		t.noteSetNames(item, expands || n.isMap() && strings.Contains(n.keys[i], "|expand"))
	}
}

// set names the set of a placeholder.
func (t *translator) set(placeholder string) string {
	name := setName(placeholder)
	key := folded(name)
	if t.sets[key] == "" {
		t.sets[key] = name
	}
	return t.sets[key]
}

// placeholder finds the values of a placeholder, whose name may be in any case.
func (m *Map) placeholder(name string) ([]string, bool) {
	values, known := m.placeholders[strings.ToLower(name)]
	return values, known
}
