package input

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/cepgen/cepgen/runtime/scan"
)

// readHeaderless finds the delimiter of a table whose first row is a record. Its rows may differ in length.
func (in *Input) readHeaderless(o Options) {
	for len(in.text.lines()) == 0 && in.text.grow() {
	}
	delimiters, _ := parseDelimiter(o.Delimiter)
	best := candidate{Dialect: scan.Dialect{Delimiter: delimiters[0], Unquoted: o.NoQuotes}}
	for _, delimiter := range []byte(delimiters) {
		rows := candidates(in.text.lines(), scan.Position{Line: 1}, delimiter, Options{NoQuotes: o.NoQuotes})
		if len(rows) > 0 && cmp.Or(cmp.Compare(splitRows(rows), best.alike), cmp.Compare(len(rows[0].Header), len(best.Header))) > 0 {
			best = rows[0]
			best.alike = splitRows(rows)
		}
	}
	for i := range best.Header {
		best.Header[i] = "column " + strconv.Itoa(i+1)
	}
	in.Config.Dialect = best.Dialect
	in.inferSpellings(nil)
	in.Config.Dialect.Header = nil
}

// splitRows counts the rows that have several cells.
func splitRows(rows []candidate) (count int) {
	for _, row := range rows {
		if len(row.Header) > 1 {
			count++
		}
	}
	return count
}

// withDottedColumns adds to the names that a program reads each column, such as id.orig_h, that is made of them.
// It drops the names that stand only for such parts.
func withDottedColumns(fields, header []string) []string {
	var columns, parts []string
	for _, column := range header {
		if !strings.Contains(column, ".") || slices.Contains(fields, column) {
			continue
		}
		split := strings.Split(strings.TrimSpace(column), ".")
		if !slices.ContainsFunc(split, func(part string) bool { return !slices.Contains(fields, part) }) {
			columns, parts = append(columns, column), append(parts, split...)
		}
	}
	if columns == nil {
		return fields
	}
	isPart := func(name string) bool {
		return slices.Contains(parts, name) && scan.Dialect{Header: header}.Column(name) < 0
	}
	return append(slices.DeleteFunc(slices.Clone(fields), isPart), columns...)
}
