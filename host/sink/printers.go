package sink

import (
	"encoding/json"
	"slices"

	"github.com/cepgen/cepgen/host/handlers"
)

// Printers says how a program with many queries prints their matches. A line is fixed texts with a
// value between each two, so queries whose values have the same types share one function.
type Printers struct {
	Queries []string // those that print
	FormOf  []int    // for each of them, an index in Forms
	Forms   []Form
	// Meta gives a query's META as a JSON object, or "". It is nil if no query has one.
	Meta func(query string) string
}

// Form is a way to print a match.
type Form struct {
	// NewHandler returns a func(*M), where M is the match of one of the queries that it serves.
	NewHandler func(*Printer) any
	// Texts stand before, between and after the values.
	Texts []string
	// Named says that the line is a JSON object, which has the query's name before the first text,
	// and its META and the closing brace after the last.
	Named bool
}

// Printer is what a shared handler knows of the query that it serves.
type Printer struct {
	Texts []string
	Query int // in Printers.Queries
	Out   *Output
}

// Bind sets the fields of a generated Handlers. For each field, queries has an index in Queries, or
// -1 if its matches are not printed.
func (p *Printers) Bind(target any, out *Output, queries []int) {
	for field, query := range queries {
		if query >= 0 {
			handlers.Set(target, field, p.handler(query, out))
		}
	}
}

func (p *Printers) handler(query int, out *Output) any {
	form := &p.Forms[p.FormOf[query]]
	texts := form.Texts
	if form.Named {
		name, _ := json.Marshal(p.Queries[query]) // a string never fails
		texts = slices.Clone(texts)
		texts[0] = `{"query":` + string(name) + texts[0]
		if p.Meta != nil && p.Meta(p.Queries[query]) != "" {
			texts[len(texts)-1] += `,"meta":` + p.Meta(p.Queries[query])
		}
		texts[len(texts)-1] += "}\n"
	}
	return form.NewHandler(&Printer{Texts: texts, Query: query, Out: out})
}
