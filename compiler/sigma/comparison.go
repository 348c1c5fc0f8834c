package sigma

import (
	"errors"
	"fmt"
	"math"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// comparison is one entry of a search: a field, or none for keywords, with its modifiers.
type comparison struct {
	modifiers
	t      *translator
	source *source
	field  string
}

func (t *translator) comparison(key string, values []*node, s *source) (*expr, error) {
	field, m, err := splitKey(key)
	if err != nil {
		return nil, err
	}
	if field != "" {
		err = checkField(field)
	} else if m.test != "" && m.test != "re" || m.part != "" {
		err = errors.New("this modifier needs a field")
	}
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(values, func(v *node) bool { return !v.isScalar() }) {
		return nil, errors.New("a value is a list or a map")
	}
	c := &comparison{modifiers: m, t: t, source: s, field: field}
	e, err := c.values(values)
	if err != nil || !c.neq {
		return e, err
	}
	if c.field == "" {
		return not(e), nil
	}
	return and(c.present(), not(e)), nil
}

func (c *comparison) values(values []*node) (*expr, error) {
	if len(values) == 0 { // as pySigma reads it
		return c.null()
	}
	if !c.all {
		return c.anyOf(values)
	}
	parts := make([]*expr, len(values))
	for i := range values {
		var err error
		if parts[i], err = c.anyOf(values[i : i+1]); err != nil {
			return nil, err
		}
	}
	return and(parts...), nil
}

// anyOf holds if the field fits one of some values.
func (c *comparison) anyOf(values []*node) (*expr, error) {
	var (
		parts []*expr
		texts []string
	)
	for _, value := range values {
		var e *expr
		var err error
		switch {
		case value.isNull():
			e, err = c.null()
		case c.expand:
			var expanded []string
			expanded, e, err = c.expandValue(value.text)
			texts = append(texts, expanded...)
		default:
			texts = append(texts, c.spellings(value)...)
		}
		if err != nil {
			return nil, err
		} else if e != nil {
			parts = append(parts, e)
		}
	}
	if len(texts) > 0 {
		e, err := c.compare(texts)
		if err != nil {
			return nil, err
		}
		parts = append(parts, e)
	}
	if len(parts) == 0 { // a placeholder with no values
		return test("false"), nil
	}
	return or(parts...), nil
}

// spellings gives a number such as 0x17 in decimal too, since a log may have either.
func (c *comparison) spellings(value *node) []string {
	if value.tag == "!!int" && c.test == "" && strings.HasPrefix(value.text, "0x") {
		if n, err := strconv.ParseUint(value.text, 0, 64); err == nil {
			return []string{value.text, strconv.FormatUint(n, 10)}
		}
	}
	return []string{value.text}
}

func (c *comparison) compare(texts []string) (*expr, error) {
	switch {
	case c.test == "re":
		return c.matches(texts)
	case c.test == "cidr":
		return c.inNetworks(texts)
	case c.test == "exists":
		return each(texts, c.exists)
	case c.test == "fieldref":
		return each(texts, c.sameAs)
	case c.test != "" || c.part != "":
		return each(texts, c.number)
	}
	return c.fits(texts)
}

func each(texts []string, translate func(string) (*expr, error)) (*expr, error) {
	parts := make([]*expr, len(texts))
	for i, text := range texts {
		var err error
		if parts[i], err = translate(text); err != nil {
			return nil, err
		}
	}
	return or(parts...), nil
}

// subject spells the text that is tested.
func (c *comparison) subject() string {
	switch {
	case c.field == "":
		return c.source.record()
	case c.source.isList(c.field):
		return "any(" + c.source.list(c.field) + ")"
	}
	return c.source.value(c.field)
}

func (c *comparison) present() *expr {
	if c.source.isList(c.field) {
		return test("len(" + c.source.list(c.field) + ") > 0")
	}
	return test(c.source.value(c.field) + " IS NOT NULL")
}

func (c *comparison) null() (*expr, error) {
	switch {
	case c.field == "":
		return nil, errors.New("a keyword is null")
	case c.source.isList(c.field):
		return test("len(" + c.source.list(c.field) + ") = 0"), nil
	}
	return test(c.source.value(c.field) + " IS NULL"), nil
}

// among spells a test of the subject against one or several constants.
func (c *comparison) among(one, several string, texts []string) *expr {
	seen := make(map[string]bool, len(texts))
	texts = slices.DeleteFunc(texts, func(text string) bool {
		repeated := seen[text]
		seen[text] = true
		return repeated
	})
	if len(texts) == 1 {
		return test(c.subject() + " " + one + " " + quote(texts[0]))
	}
	return test(c.subject()+" "+several+" ", quoteAll(texts)...)
}

func (c *comparison) globOperator() string {
	if c.cased {
		return "GLOB"
	}
	return "IGLOB"
}

func (c *comparison) fits(values []string) (*expr, error) {
	var patterns []pattern
	size := 0
	for _, value := range values {
		changed, err := c.patterns(value)
		if err != nil {
			return nil, err
		}
		for _, p := range changed {
			if size += len(p); size > c.t.MaxSize {
				return nil, tooLarge(0, "the condition", c.t.MaxSize)
			}
			if c.field == "" {
				patterns = append(patterns, p.open(true, true).spellings()...)
			} else {
				patterns = append(patterns, p)
			}
		}
	}
	exact := !slices.ContainsFunc(patterns, func(p pattern) bool { return !p.isLiteral() || !c.cased && p.hasCase() })
	texts := make([]string, len(patterns))
	for i, p := range patterns {
		if texts[i] = p.glob(); exact {
			texts[i] = string(p)
		}
	}
	if exact {
		return c.among("=", "IN", texts), nil
	}
	return c.among(c.globOperator(), c.globOperator()+" ANY", texts), nil
}

func (c *comparison) matches(sources []string) (*expr, error) {
	before, after := c.opening()
	for i, source := range sources {
		if _, err := regexp.Compile(source); err != nil {
			return nil, fmt.Errorf("it is not among Go's regular expressions: %w", err)
		}
		if after && !before {
			source = "^(?:" + source + ")"
		} else if before && !after {
			source = "(?:" + source + ")$"
		}
		if sources[i] = source; c.flags != "" {
			sources[i] = "(?" + c.flags + ")" + source
		}
		if _, err := regexp.Compile(sources[i]); err != nil { // an open \Q takes in what was added
			return nil, err
		}
	}
	return c.among("MATCHES", "MATCHES ANY", sources), nil
}

func (c *comparison) inNetworks(texts []string) (*expr, error) {
	for i, text := range texts {
		network, err := netip.ParsePrefix(text)
		if address, notAddress := netip.ParseAddr(text); notAddress == nil {
			network, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("%q is not a network, such as 10.0.0.0/8", text)
		}
		texts[i] = network.Masked().String()
	}
	return test(c.source.address(c.field)+" IN CIDR", quoteAll(texts)...), nil
}

// exists asks the record's text about a member that has no value of its own: a null, an object or an empty list.
func (c *comparison) exists(text string) (*expr, error) {
	wanted, err := strconv.ParseBool(text)
	if err != nil {
		return nil, fmt.Errorf("%q is neither true nor false", text)
	}
	e := or(c.present(), test(c.source.record()+" MATCHES "+quote(valuelessMember(c.field))))
	if !wanted {
		e = not(e)
	}
	return e, nil
}

func valuelessMember(field string) string {
	steps := strings.Split(field, ".")
	for i, name := range steps {
		steps[i] = regexp.QuoteMeta(name)
	}
	return `(?s)"` + strings.Join(steps, `(?:\.|"\s*:\s*[{\[].*")`) + `"\s*:\s*(?:null|[{\[])`
}

func (c *comparison) sameAs(field string) (*expr, error) {
	if err := checkField(field); err != nil {
		return nil, err
	}
	a, b := c.source.value(c.field), c.source.value(field)
	if !c.cased {
		a, b = "lower("+a+")", "lower("+b+")"
	}
	format := "%s = %s"
	switch before, after := c.opening(); {
	case before && after:
		format = "contains(%s, %s)"
	case before:
		format = "ends_with(%s, %s)"
	case after:
		format = "starts_with(%s, %s)"
	}
	e := test(fmt.Sprintf(format, a, b))
	if c.neq { // an absent field fails this test too
		e = or(e, test(c.source.value(field)+" IS NULL"))
	}
	return e, nil
}

func (c *comparison) number(text string) (*expr, error) {
	constant, err := parseNumber(text)
	if err != nil {
		return nil, err
	}
	subject, operator := "to_float("+c.source.value(c.field)+")", "="
	if c.part != "" {
		subject, c.t.usesDates = fmt.Sprintf(dateParts[c.part], c.source.value(c.field)), true
	}
	if c.test != "" {
		operator = bounds[c.test]
	}
	return test(subject + " " + operator + " " + constant), nil
}

// parseNumber returns a number as .ceq spells it.
func parseNumber(text string) (string, error) {
	base := 10
	if strings.HasPrefix(text, "0x") {
		base = 0
	}
	if n, err := strconv.ParseInt(text, base, 63); err == nil {
		return strconv.FormatInt(n, 10), nil
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsInf(f, 0) || math.IsNaN(f) {
		return "", fmt.Errorf("%q is not a number", text)
	}
	return strconv.FormatFloat(f, 'g', -1, 64), nil
}
