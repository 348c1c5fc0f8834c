// Package meta holds the META clauses of a matcher's queries.
package meta

import (
	"encoding/json"
	"strings"
	"sync"
)

// Values is a META clause. Each value is a string, an int64, a float64, a bool, nil, or a []any of
// those. A duration is its seconds.
type Values map[string]any

// Table is the clauses of a program. It is one string, which costs the Go compiler next to nothing.
type Table struct {
	// Lines has a line for each query with a clause: its name, a NUL, and a JSON object.
	Lines string

	once    sync.Once
	byQuery map[string]string
}

// JSON returns a query's clause as the output prints it, or "" if it has none.
func (t *Table) JSON(query string) string {
	t.once.Do(func() {
		t.byQuery = map[string]string{}
		for line := range strings.SplitSeq(t.Lines, "\n") {
			name, object, _ := strings.Cut(line, "\x00")
			t.byQuery[name] = object
		}
	})
	return t.byQuery[query]
}

// Values returns a new copy of a query's clause, or nil if it has none.
func (t *Table) Values(query string) (values Values) {
	decoder := json.NewDecoder(strings.NewReader(t.JSON(query)))
	decoder.UseNumber()
	_ = decoder.Decode(&values) // the compiler wrote it, or it is empty
	for name, value := range values {
		values[name] = withGoNumbers(value)
	}
	return values
}

func withGoNumbers(value any) any {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			value[i] = withGoNumbers(item)
		}
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return whole
		}
		number, _ := value.Float64() // it was a float64
		return number
	}
	return value
}
