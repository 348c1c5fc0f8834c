package draft

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/runtime/scan"
)

var (
	// code is a number that would not survive being read as one: 007, +4420, 0x3e7.
	code = regexp.MustCompile(`^\s*(\+|-?0[0-9xX])`)
	// measures are likely to have fractions, even if the sample happens to show none.
	measures = strings.Fields("amount price total cost balance value lat lon lng latitude longitude temperature")
)

func present(n *node) bool {
	return n != nil && n.kind != scan.Null && (n.kind != scan.Text || !scan.Missing([]byte(n.text)))
}

// typeOf returns the narrowest type that reads all of a column's cells, with ? if some lack a value.
func (d *drafter) typeOf(c *column, cells []*node) string {
	values := slices.DeleteFunc(slices.Clone(cells), func(n *node) bool { return !present(n) })
	if c.list {
		return "[]" + d.kindOf(c, values)
	}
	kind := d.widen(c, d.kindOf(c, values), len(values) > 0)
	if len(values) == 0 || kind != "string" && len(values) < len(cells) || slices.ContainsFunc(cells, func(n *node) bool { return n == nil || n.kind == scan.Null }) {
		return kind + "?"
	}
	return kind
}

// widen gives a column one type in all events where it can, since a key needs that. It does not turn one
// event's numbers into strings for another's words.
func (d *drafter) widen(c *column, kind string, proven bool) string {
	if c.kind == "" {
		values := slices.DeleteFunc(slices.Collect(maps.Values(c.cells)), func(n *node) bool { return !present(n) || !n.isValue() })
		slices.SortFunc(values, func(a, b *node) int { return a.place - b.place })
		c.kind = d.kindOf(c, values)
		c.codes = !slices.ContainsFunc(values, func(n *node) bool { return !d.isNumber(n) && !code.MatchString(n.text) })
	}
	if !proven || kind == "int" && (c.kind == "float" || c.codes) {
		return c.kind
	}
	return kind
}

func (d *drafter) kindOf(c *column, values []*node) string {
	all := func(fits func(*node) bool) bool {
		return !slices.ContainsFunc(values, func(n *node) bool { return !fits(n) })
	}
	if len(values) == 0 {
		return "string"
	}
	if clock, ok := clockFor(c, values[0], d.values, false); ok && all(clock.reads) {
		return clock.typeName
	}
	words := split(strings.ToLower(c.word()))
	switch {
	case all(isBool):
		return "bool"
	case all(isIP):
		return "ip"
	case !all(d.isNumber):
		return "string"
	case !all(d.isWhole) || len(words) > 0 && among(measures, words[len(words)-1]):
		return "float"
	case d.isJSON() && all(func(n *node) bool { return n.kind == scan.Text && n.name != "intValue" }):
		return "string" // its writer took it for a code, since JSON has numbers; but OpenTelemetry quotes its ints
	}
	return "int"
}

func (d *drafter) isJSON() bool { return !d.sample.isXML() && d.sample.format != scan.FormatCSV }

func isBool(n *node) bool { return among([]string{"true", "false", "yes", "no"}, n.text) }

func isIP(n *node) bool {
	_, err := new(scan.Values).IP([]byte(n.text))
	return err == nil
}

func (d *drafter) isNumber(n *node) bool {
	values := d.values
	if n.kind == scan.Number {
		values.Decimal = scan.DecimalPoint
	} else if code.MatchString(n.text) || strings.Contains(n.text, ",") && values.Decimal != scan.DecimalComma && values.Decimal != scan.DecimalPoint {
		return false // with a comma, it may be a list
	}
	if _, err := values.Int([]byte(n.text)); err != nil && strings.Trim(n.text, "-0123456789") == "" {
		return false // a float would lose its last digits
	}
	_, err := values.Float([]byte(n.text))
	return err == nil
}

func (d *drafter) isWhole(n *node) bool {
	mark := "."
	if d.values.Decimal == scan.DecimalComma && n.kind == scan.Text {
		mark = ","
	}
	values := d.values
	_, err := values.Int([]byte(n.text))
	return err == nil && !strings.ContainsAny(n.text, mark+"eE")
}
