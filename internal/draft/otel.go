package draft

import (
	"slices"
	"strings"
)

// OpenTelemetry's JSON nests its records three deep, under the resource that they share. An attribute is
// {"key": "k", "value": {"stringValue": "v"}}, where the innermost name says the type.

var (
	telemetryScalars = []string{"stringValue", "intValue", "doubleValue", "boolValue", "bytesValue"}
	telemetryValues  = append([]string{"arrayValue", "kvlistValue"}, telemetryScalars...)
	telemetryRoots   = []string{"resourceLogs", "resourceSpans", "resourceMetrics"}
)

// isTelemetryValue holds for the value of an attribute.
func (s *shape) isTelemetryValue() bool {
	return s.children != nil && !slices.ContainsFunc(s.children, func(c *shape) bool { return !slices.Contains(telemetryValues, c.name) })
}

// telemetryRecords returns the name of the records, if the documents are OpenTelemetry's.
func telemetryRecords(top *shape) string {
	for _, document := range top.children {
		for i, root := range telemetryRoots {
			if document.byName[root] != nil {
				return [...]string{"logRecords", "spans", "dataPoints"}[i]
			}
		}
	}
	return ""
}

// collectTelemetry reads a value, under the name that its route has so far. One path serves every
// scalar, since a writer may spell one number as an int and the next as a double.
func (t *table) collectTelemetry(record int, r route, s *shape, n *node) {
	for _, child := range n.children {
		inner, values := r, s.byName[child.label()].byName["values"]
		switch {
		case slices.Contains(telemetryScalars, child.name):
			inner.path += "/*"
			t.set(record, inner, child)
		case values == nil:
		case values.pair != nil:
			inner.path += "/" + child.name
			t.collect(record, inner, values.parent, child)
		case values.isTelemetryValue():
			inner.path, inner.list = inner.path+"/"+child.name+"/values", true
			for _, item := range child.children {
				if item.name == values.name {
					t.collectTelemetry(record, inner, values, item)
				}
			}
		}
	}
}

// addResource adds what is said of the resource that some records come from.
func (t *table) addResource() {
	steps := t.shape.steps()
	if len(steps) < 4 || !slices.Contains(telemetryRoots, steps[1].name) {
		return
	}
	above := route{path: strings.TrimSuffix(strings.Repeat("../", len(steps)-2), "/")}
	inherited, record := &table{byPath: map[string]*column{}}, 0
	for _, n := range steps[1].nodes {
		var earlier node
		for _, child := range n.children {
			if child.name == "resource" {
				earlier.children = append(earlier.children, child)
			} else if child.name == steps[2].name {
				for range child.count(steps[3:]) {
					inherited.collect(record, above, steps[1], &earlier)
					record++
				}
			}
		}
	}
	t.columns = append(t.columns, inherited.columns...)
}

// count returns how many nodes the steps lead to from n.
func (n *node) count(steps []*shape) (total int) {
	if len(steps) == 0 {
		return 1
	}
	for _, child := range n.children {
		if child.name == steps[0].name {
			total += child.count(steps[1:])
		}
	}
	return total
}
