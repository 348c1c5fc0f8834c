package random

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Source is a query file, kept in pieces so that it can be varied and shrunk.
type Source struct {
	Queries []Query
	Schema  Schema
}

// Query is one statement of a Source. Its pieces are never changed in place.
type Query struct {
	Name    string
	Pattern Pattern
	Where   []string // its terms
	Clauses []string // all others but RETURN, each in full
	Columns []string
}

// Pattern is a step, or an operator with its parts.
type Pattern struct {
	Op    string // one of the constants below, or a repetition such as + or {2,3}
	Parts []Pattern

	Type, Filter, Var string // of a step
}

const (
	opStep    = ""
	opAnyStep = "ANY"
	opSeq     = ";"
	opOr      = "OR"
	opAnd     = "AND"
	opNot     = "NOT"
	opTimeout = "TIMEOUT"
	opEnd     = "END"
)

func node(op string, parts ...Pattern) Pattern { return Pattern{Op: op, Parts: parts} }

func (p Pattern) isList() bool { return p.Op == opSeq || p.Op == opOr || p.Op == opAnd }

func (p Pattern) String() string {
	var parts []string
	for _, part := range p.Parts {
		if text := part.String(); part.isList() || len(part.Parts) > 0 && !p.isList() {
			parts = append(parts, "("+text+")")
		} else {
			parts = append(parts, text)
		}
	}
	switch {
	case p.Op == opTimeout, p.Op == opEnd:
		return p.Op
	case p.Op == opNot:
		return "NOT " + parts[0]
	case p.isList():
		return strings.Join(parts, " "+p.Op+" ")
	case len(parts) > 0:
		return parts[0] + p.Op
	case p.Filter != "":
		return strings.TrimSpace(p.Op + " " + p.Type + "(" + p.Filter + ") " + p.Var)
	}
	return strings.TrimSpace(p.Op + " " + p.Type + " " + p.Var)
}

func (q Query) String() string {
	lines := []string{"QUERY " + q.Name + " PATTERN " + q.Pattern.String()}
	if len(q.Where) > 0 {
		lines = append(lines, "WHERE "+strings.Join(q.Where, " AND "))
	}
	if len(q.Clauses) > 0 {
		lines = append(lines, strings.Join(q.Clauses, " "))
	}
	if len(q.Columns) > 0 {
		lines = append(lines, "RETURN "+strings.Join(q.Columns, ", "))
	}
	return strings.Join(lines, "\n  ") + "\n"
}

// Text is the whole file.
func (s Source) Text() string { return s.Schema.String() + namedIn(s.String()) + s.String() }

// String is the file less its event declarations.
func (s Source) String() string {
	var b strings.Builder
	for _, q := range s.Queries {
		b.WriteString(q.String())
	}
	return b.String()
}

var queryName = regexp.MustCompile(`\bQ\d+\b`)

// Only returns the named queries, with those that they read.
func (s Source) Only(names ...string) Source {
	for i := 0; i < len(names); i++ {
		for _, q := range s.Queries {
			if q.Name != names[i] {
				continue
			}
			for _, read := range queryName.FindAllString(q.String(), -1) {
				if !slices.Contains(names, read) {
					names = append(slices.Clip(names), read)
				}
			}
		}
	}
	return Source{slices.DeleteFunc(slices.Clone(s.Queries), func(q Query) bool { return !slices.Contains(names, q.Name) }), s.Schema}
}

// Verbatim makes a source of queries that are written out, each from just after PATTERN.
func Verbatim(queries ...string) Source {
	var s Source
	for i, text := range queries {
		s.Queries = append(s.Queries, Query{Name: fmt.Sprint("Q", i), Pattern: Pattern{Type: text}})
	}
	return s
}
