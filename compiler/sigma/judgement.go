package sigma

// Each event starts a span. A condition that is a lower bound on something that grows is reported as
// soon as one span meets it, and DISJOINT then drops the rest of the burst. Any other is judged when a
// span closes. There the spans must not overlap, or the tail of every burst would pass for "fewer
// than": under CHRONICLE an event starts a span only if none is open.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// judgement is what a correlation asks of its stream.
type judgement struct {
	limits []limit
	// measure is the aggregate that is compared, and result the name of its column.
	measure, result string
	value           string // the column that it reads, if any; it passes over events with none
	grows           bool   // more events cannot make it smaller

	steps    int      // of temporal_ordered: how many rules must come in order
	records  bool     // the stream has a record_key
	onceEach []string // the keys by which the stream drops a record that it has had

	byShare bool   // the measure is each value's share of the events
	values  string // with byShare, the name of the query that counts each value
}

type limit struct{ operator, number string }

var operators = map[string]string{"gt": ">", "gte": ">=", "lt": "<", "lte": "<=", "eq": "=", "neq": "!="}

func (c *correlation) judge() (err error) {
	kind := c.rule.body.get("type")
	if err := c.readLimits(); err != nil {
		return err
	}
	switch kind.string() {
	case "temporal", "temporal_ordered":
		return c.judgeRules(kind.text == "temporal_ordered")
	case "event_count":
		c.measure, c.result, c.grows = "count(e)", "count", true
	case "value_count":
		err = c.addValue(false)
		c.measure, c.result, c.grows = "count(DISTINCT e."+c.value+")", "count", true
	case "value_sum":
		err = c.addValue(true)
		c.measure, c.result, c.grows = "sum(e."+c.value+")", "total", true
	case "value_avg":
		err = c.addValue(true)
		c.measure, c.result = "avg(e."+c.value+")", "value"
	case "value_percentile":
		err = c.judgePercentile()
	default:
		return cmp.Or(kind, c.rule.body).errorf("%q is no type of correlation in Sigma 2.1", kind.string())
	}
	if keys := c.recordKeys(); len(keys) == len(c.inputs) {
		c.onceEach = keys
	}
	if err == nil && len(c.limits) == 0 {
		return c.rule.body.errorf("it has no condition with gt, gte, lt, lte, eq or neq")
	}
	return cmp.Or(err, c.checkCount())
}

func (c *correlation) readLimits() error {
	condition := c.rule.body.get("condition")
	if condition.isNull() {
		return nil
	} else if !condition.isMap() {
		return condition.errorf("the condition of a correlation is a map, such as {gte: 10}")
	}
	if err := onlyKeys(condition, "gt", "gte", "lt", "lte", "eq", "neq", "field", "percentile"); err != nil {
		return err
	}
	for i, key := range condition.keys {
		if operators[key] != "" {
			number, err := parseNumber(condition.items[i].string())
			if err != nil {
				return condition.items[i].errorf("%s: %v", key, err)
			}
			c.limits = append(c.limits, limit{operators[key], number})
		}
	}
	return nil
}

// checkCount refuses a count that only an empty span could meet, since an event starts each.
func (c *correlation) checkCount() error {
	for _, l := range c.limits {
		n, _ := strconv.ParseFloat(l.number, 64)
		if c.result == "count" && (l.operator == "<" && n <= 1 || (l.operator == "<=" || l.operator == "=") && n < 1) {
			return c.rule.body.get("condition").errorf("the condition asks for no events, but a group is known only by its events")
		}
	}
	return nil
}

func (c *correlation) judgePercentile() error {
	rank := c.rule.body.get("condition").get("percentile")
	if rank == nil {
		c.measure, c.result, c.byShare = "100 * e.count / count(h)", "share", true
		return c.addValue(false)
	}
	percent, err := strconv.ParseFloat(rank.string(), 64)
	if err != nil || !(percent >= 0 && percent <= 100) {
		return rank.errorf("the percentile is not a number from 0 to 100")
	}
	err = c.addValue(true)
	c.measure, c.result = "percentile(e."+c.value+", "+strconv.FormatFloat(percent, 'f', -1, 64)+"%)", "value"
	return err
}

// judgeRules counts the different rules that have matched: all of them, unless a condition says otherwise.
func (c *correlation) judgeRules(ordered bool) error {
	c.addRule(ordered)
	c.measure, c.result, c.grows = "count(DISTINCT e.rule)", "count", true
	all := strconv.Itoa(len(c.inputs))
	if len(c.limits) == 0 || slices.Equal(c.limits, []limit{{"=", all}}) {
		c.limits = []limit{{">=", all}}
	}
	if !ordered {
		return c.checkCount()
	}
	if c.steps = c.least(); c.steps == 0 || c.steps > len(c.inputs) {
		return c.rule.body.get("condition").errorf("temporal_ordered takes only gt or gte, with a count that its rules can reach")
	}
	if keys := c.recordKeys(); keys != nil {
		c.records = true
		c.addColumn("record_key", firstOf(keys))
	}
	return nil
}

func (j *judgement) isLowerBound() bool {
	return j.grows && !slices.ContainsFunc(j.limits, func(l limit) bool { return l.operator[0] != '>' })
}

// least returns the count that meets a single lower bound, or 0 if the condition is another.
func (j *judgement) least() int {
	n, err := strconv.Atoi(j.limits[0].number)
	if err != nil || len(j.limits) > 1 || !j.isLowerBound() {
		return 0
	}
	if j.limits[0].operator == ">" {
		n++
	}
	return max(n, 1)
}

func (j *judgement) having() string {
	terms := make([]string, len(j.limits))
	for i, l := range j.limits {
		terms[i] = j.measure + " " + l.operator + " " + l.number
	}
	return "HAVING " + strings.Join(terms, " AND ") + "\n"
}

func (c *correlation) write(b *strings.Builder) {
	c.writeStream(b)
	step := c.stream
	if c.value != "" {
		step += "(" + c.value + " IS NOT NULL)"
	}
	results := []string{c.measure + " AS " + c.result}
	if c.byShare {
		c.writeValues(b, step)
	}
	c.rule.writeHead(b)
	switch {
	case c.byShare:
		fmt.Fprintf(b, "PATTERN %s e\n%sHISTORY %s h OVER %s\n%s", c.values, by(c.keys), step, c.span, c.having())
		results = append(results, "e."+c.value+" AS value")
	case c.steps > 0:
		c.writeSequence(b)
		results = []string{strconv.Itoa(c.steps) + " AS count"}
	case c.isLowerBound(): // in HAVING and not as a repeat count, so that a new bound keeps the open spans
		fmt.Fprintf(b, "PATTERN %s e+\n%s%sWITHIN %s\nCONTEXT DISJOINT\n", step, by(c.keys), c.having(), c.span)
	default:
		fmt.Fprintf(b, "PATTERN %s e+ ; TIMEOUT\n%s%sWITHIN %s\nCONTEXT CHRONICLE\n", step, by(c.keys), c.having(), c.span)
	}
	c.writeReturn(b, results)
	c.rule.writeMeta(b)
}

func by(keys []string) string {
	if len(keys) == 0 {
		return ""
	}
	return "BY " + strings.Join(keys, ", ") + "\n"
}

func (c *correlation) writeReturn(b *strings.Builder, results []string) {
	var columns []string
	for _, name := range slices.Concat(c.keys, c.passedOn) {
		columns = append(columns, "e."+name)
	}
	fmt.Fprintf(b, "RETURN %s\n", strings.Join(append(columns, results...), ", "))
}

// writeValues counts each value over a span. A history then has all the events of that span.
func (c *correlation) writeValues(b *strings.Builder, step string) {
	fmt.Fprintf(b, "QUERY %s PRIVATE\nPATTERN %s e+ ; TIMEOUT\n%sWITHIN %s\nCONTEXT CHRONICLE\n", c.values, step, by(append(slices.Clone(c.keys), c.value)), c.span)
	c.writeReturn(b, []string{"e." + c.value, "count(e) AS count"})
	b.WriteByte('\n')
}

// writeSequence spells temporal_ordered. One record cannot come after itself.
func (c *correlation) writeSequence(b *strings.Builder) {
	var steps []string
	for i, before := 1, ""; i <= c.steps; i++ {
		name, choice, tests := "e"+strconv.Itoa(i), "", []string{"rule = " + strconv.Itoa(i)}
		if i == c.steps {
			name = "e"
		}
		if c.steps < len(c.inputs) { // some rules may be skipped, so the next event may not be the best
			if tests[0] = "rule > 0"; i > 1 {
				choice, tests[0] = "ANY ", "rule > "+before+".rule"
			}
		}
		if c.records && i > 1 {
			tests = append(tests, "(record_key = "+before+".record_key) IS NOT TRUE")
		}
		steps, before = append(steps, fmt.Sprintf("%s%s(%s) %s", choice, c.stream, strings.Join(tests, " AND "), name)), name
	}
	fmt.Fprintf(b, "PATTERN %s\n%sWITHIN %s\nCONTEXT DISJOINT\n", strings.Join(steps, "\n  ; "), by(c.keys), c.span)
}
