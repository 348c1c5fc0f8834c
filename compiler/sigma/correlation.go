package sigma

// A correlation is two queries. The first, which is private, merges the matches of the rules that it
// names into one stream with one name for each field, aliases resolved. The second judges that stream.

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type correlation struct {
	rule      *rule
	queryName string
	inputs    []*rule
	aliases   map[string]map[*rule]string
	span      string
	keys      []string // columns of the stream

	stream  string            // the name of the first query
	names   namespace         // of its columns
	byField map[string]string // those that hold a field
	columns []string          // as its RETURN spells them

	judgement
	passedOn []string // columns of the stream that are returned besides the keys
}

var timespan = regexp.MustCompile(`^([0-9]{1,10})([smhd])$`)

// longestSpan is that of a window, in seconds.
const longestSpan = 100 * 365 * 24 * 3600

func (t *translator) correlate(r *rule) (*correlation, error) {
	c := &correlation{rule: r, names: namespace{}, byField: map[string]string{}}
	for _, own := range []string{"rule", "record_key", "value", "count", "total", "share", "events"} {
		c.names.unique(own)
	}
	if err := cmp.Or(t.findInputs(c), c.readSpan()); err != nil {
		return nil, err
	}
	if err := t.readAliases(c); err != nil {
		return nil, err
	}
	for _, field := range r.body.get("group-by").strings() {
		key, err := c.streamColumn(field)
		if err != nil {
			return nil, err
		} else if !slices.Contains(c.keys, key) {
			c.keys = append(c.keys, key)
		}
	}
	if err := c.judge(); err != nil {
		return nil, err
	}
	c.queryName = t.queryName(r)
	c.stream = t.names.unique(c.queryName + "Events")
	if c.byShare {
		c.values = t.names.unique(c.queryName + "Values")
	}
	return c, nil
}

func (t *translator) findInputs(c *correlation) error {
	references := c.rule.body.get("rules").list()
	if len(references) == 0 {
		return c.rule.body.errorf("the correlation names no rules")
	}
	for _, reference := range references {
		input, err := t.find(c.rule, reference)
		if err != nil {
			return err
		}
		switch t.translate(input); {
		case input.err != nil:
			return reference.errorf("it needs %q, which is not translated", reference.text)
		case input.query == nil:
			return reference.errorf("it depends on itself, through %q", reference.text)
		case slices.Contains(c.inputs, input):
			return reference.errorf("it names %q twice", reference.text)
		}
		c.inputs = append(c.inputs, input)
	}
	return nil
}

func (c *correlation) readSpan() error {
	span := c.rule.body.get("timespan")
	m := timespan.FindStringSubmatch(span.string())
	if m == nil {
		return cmp.Or(span, c.rule.body).errorf("the timespan is not a number and one of s, m, h and d, such as 90m")
	}
	count, _ := strconv.ParseInt(m[1], 10, 64)
	if count == 0 || count*map[string]int64{"s": 1, "m": 60, "h": 3600, "d": 86400}[m[2]] > longestSpan {
		return span.errorf("the timespan is not between a second and 100 years")
	}
	c.span = strconv.FormatInt(count, 10) + m[2]
	return nil
}

func (t *translator) readAliases(c *correlation) error {
	aliases := c.rule.body.get("aliases")
	if aliases.isNull() {
		return nil
	} else if !aliases.isMap() {
		return aliases.errorf("aliases is not a map")
	}
	c.aliases = map[string]map[*rule]string{}
	for i, alias := range aliases.keys {
		fields := aliases.items[i]
		if !fields.isMap() {
			return fields.errorf("the alias %q is not a map from rules to fields", alias)
		}
		c.aliases[alias] = map[*rule]string{}
		for j, name := range fields.keys {
			at := slices.IndexFunc(c.inputs, func(r *rule) bool { return r.name == name || r.id == name })
			if at < 0 {
				return fields.errorf("the alias %q names %q, which is not among the rules", alias, name)
			}
			c.aliases[alias][c.inputs[at]] = fields.items[j].string()
		}
	}
	return nil
}

// markWritten decides which rules report, and which others those need. A rule that any correlation
// names is silent unless one says generate, whatever becomes of that correlation.
func (t *translator) markWritten() {
	named, generated := map[*rule]bool{}, map[*rule]bool{}
	for _, r := range t.rules {
		if r.kind != correlationKind {
			continue
		}
		generates := strings.EqualFold(cmp.Or(r.root.get("generate"), r.body.get("generate")).string(), "true")
		for _, reference := range r.body.get("rules").list() {
			if input, err := t.find(r, reference); err == nil {
				named[input], generated[input] = true, generated[input] || generates
			}
		}
	}
	for _, r := range t.rules {
		if r.reports = r.query != nil && t.chooses(r) && (!named[r] || generated[r]); r.reports {
			r.markWritten()
		}
	}
}

func (r *rule) markWritten() {
	if r.written {
		return
	}
	switch r.written = true; q := r.query.(type) {
	case *detection:
		q.source.used = true
	case *correlation:
		for _, input := range q.inputs {
			input.markWritten()
		}
	}
}

func (c *correlation) name() string { return c.queryName }

// column gives a field that is no key as the latest event has it.
func (c *correlation) column(field string) (string, error) {
	name, err := c.streamColumn(field)
	if err == nil && !slices.Contains(c.keys, name) && !slices.Contains(c.passedOn, name) {
		c.passedOn = append(c.passedOn, name)
	}
	return name, err
}

// streamColumn gives the stream a column for a field or an alias.
func (c *correlation) streamColumn(field string) (string, error) {
	if name := c.byField[field]; name != "" {
		return name, nil
	}
	value, err := c.fieldValue(field)
	if err != nil {
		return "", err
	}
	c.byField[field] = c.names.unique(identifier(field))
	c.addColumn(c.byField[field], value)
	return c.byField[field], nil
}

func (c *correlation) addColumn(name, value string) {
	c.columns = append(c.columns, value+" AS "+name)
}

func variable(input int) string { return "r" + strconv.Itoa(input+1) }

// fieldValue spells a field of whichever rule has matched.
func (c *correlation) fieldValue(field string) (string, error) {
	values := make([]string, len(c.inputs))
	for i, input := range c.inputs {
		column, err := input.query.column(cmp.Or(c.aliases[field][input], field))
		if err != nil {
			return "", err
		}
		values[i] = variable(i) + "." + column
	}
	return firstOf(values), nil
}

func firstOf(values []string) string {
	if len(values) == 1 {
		return values[0]
	}
	return "coalesce(" + strings.Join(values, ", ") + ")"
}

// addRule gives the stream each event's rule: by its place in the list, from 1, if order matters, and
// otherwise by its name, which an edit of the list does not change.
func (c *correlation) addRule(ordered bool) {
	text := "CASE"
	for i, input := range c.inputs {
		rule := quote(input.query.name())
		if ordered {
			rule = strconv.Itoa(i + 1)
		}
		text += fmt.Sprintf(" WHEN %s IS NOT NULL THEN %s", variable(i), rule)
	}
	c.addColumn("rule", text+" END")
}

// recordKeys spells what tells records apart, for each rule that matches single records. It returns
// nothing unless two rules can match one record.
func (c *correlation) recordKeys() (keys []string) {
	isCorrelation := func(r *rule) bool { return r.kind == correlationKind }
	if len(slices.DeleteFunc(slices.Clone(c.inputs), isCorrelation)) < 2 {
		return nil
	}
	for i, input := range c.inputs {
		if d, ok := input.query.(*detection); ok {
			keys = append(keys, variable(i)+"."+d.add(d.source.recordKey()))
		}
	}
	return keys
}

// addValue gives the stream the field that the condition is about. Several count as one value. The
// column is named after them, so that open spans are not carried over to another field.
func (c *correlation) addValue(numeric bool) error {
	fields := c.rule.body.get("condition").get("field").strings()
	if len(fields) == 0 || numeric && len(fields) > 1 {
		return errors.New("the condition needs a field")
	}
	values := make([]string, len(fields))
	for i, field := range fields {
		var err error
		if values[i], err = c.fieldValue(field); err != nil {
			return err
		}
	}
	switch c.value = c.names.unique(identifier("value_" + strings.Join(fields, "_"))); {
	case numeric:
		c.addColumn(c.value, "to_float("+values[0]+")")
	case len(values) > 1:
		c.addColumn(c.value, "concat("+strings.Join(values, `, "\t", `)+")")
	default:
		c.addColumn(c.value, values[0])
	}
	return nil
}

func (c *correlation) writeStream(b *strings.Builder) {
	steps := make([]string, len(c.inputs))
	for i, input := range c.inputs {
		steps[i] = input.query.name() + " " + variable(i)
	}
	fmt.Fprintf(b, "QUERY %s PRIVATE\nPATTERN %s\n", c.stream, strings.Join(steps, " | "))
	if len(c.onceEach) > 0 {
		fmt.Fprintf(b, "BY %s\nSUPPRESS 0s -- a record that fits several rules counts once\n", strings.Join(c.onceEach, " = "))
	}
	columns := c.columns
	if len(columns) == 0 {
		columns = []string{"1 AS events"}
	}
	fmt.Fprintf(b, "RETURN %s\n\n", strings.Join(columns, ",\n  "))
}
