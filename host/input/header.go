package input

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/runtime/scan"
)

// headerRows is how many rows are tried as the header.
const headerRows = 100

var (
	delimiterNames = map[string]string{"": ",;\t|", "comma": ",", "semicolon": ";", "tab": "\t", `\t`: "\t", "pipe": "|", "space": " "}
	// separatorLine is how spreadsheets name a file's delimiter.
	separatorLine = regexp.MustCompile(`^"?(?i:sep)=([^"\r\n])"?[,;\t]*\r?\n`)
)

// parseDelimiter lists the delimiters that an option allows.
func parseDelimiter(option string) (string, error) {
	if delimiters, ok := delimiterNames[option]; ok {
		return delimiters, nil
	}
	if len(option) != 1 || strings.ContainsAny(option, "\"\r\n\x00") {
		return "", fmt.Errorf("--delimiter is %q; it takes one ASCII character, or comma, semicolon, tab, pipe or space", option)
	}
	return option, nil
}

// candidate is a row that may be the header.
type candidate struct {
	scan.Dialect
	line   int
	end    int // in the sample
	titles int // rows before it
	named  int // of the program's fields
	filled int // cells
	alike  int // later rows that have as many cells
	later  int // rows
}

// count finds how many of the program's fields c names.
func (c *candidate) count(fields []string) {
	for _, field := range withDottedColumns(fields, c.Header) {
		if c.Column(field) >= 0 {
			c.named++
		}
	}
}

// compare prefers the row that names the most fields, and then the one that looks most like a header.
func (c candidate) compare(d candidate) int {
	byNames := cmp.Or(cmp.Compare(c.named, d.named), cmp.Compare(min(c.filled, 2), min(d.filled, 2)))
	if c.named > 0 {
		return cmp.Or(byNames, cmp.Compare(d.line, c.line), cmp.Compare(c.alike, d.alike), cmp.Compare(c.filled, d.filled))
	}
	return cmp.Or(byNames, cmp.Compare(c.alike, d.alike), cmp.Compare(c.filled, d.filled))
}

// convincing reports whether a live stream need not be waited on for a better header.
func (c candidate) convincing(fields []string) bool {
	if c.Directives.Present { // the first row may have tabs where the header has spaces
		return c.Delimiter != ' ' || c.alike > 0
	}
	if len(fields) == 0 {
		return c.filled > 1 && c.alike > 0
	}
	return c.named > 1 || c.named == 1 && c.alike > 0
}

// stamp matches the start of a log line.
var stamp = regexp.MustCompile(`\d\d:\d\d|\d{10}|^\d+ `)

// rulesOutLog reports whether c is a header, and no log line that happens to list some fields.
func (c candidate) rulesOutLog() bool {
	if c.Directives.Present {
		return c.named > 1
	}
	if c.named < 2 || stamp.MatchString(c.Header[0]) {
		return false
	}
	return 2*c.alike > c.later || c.titles == 0 && (c.later == 0 || 2*c.named > c.filled)
}

// readHeader finds the delimiter and the header, and moves past it.
func (in *Input) readHeader(o Options) error {
	header := findHeader(in.text.lines(), o)
	for more := true; more && !header.convincing(o.Fields) && bytes.Count(in.text.head, []byte("\n")) < headerRows; {
		more = in.text.grow()
		header = findHeader(in.text.lines(), o)
	}
	o.Fields = withDottedColumns(o.Fields, header.Header)
	if err := in.checkHeader(header, o); err != nil {
		return err
	}
	in.Config.Dialect = header.Dialect
	in.Start = scan.Position{Line: 1 + bytes.Count(in.text.head[:header.end], []byte("\n")), Offset: int64(header.end)}
	in.text.head = in.text.head[header.end:]
	if !header.Directives.Present && header.Header != nil {
		in.addUnnamedColumn()
	}
	in.inferSpellings(o.Fields)
	return nil
}

func (in *Input) checkHeader(header candidate, o Options) error {
	if o.Format == scan.Detect && header.named == 0 && header.filled < 2 {
		first, _, _ := bytes.Cut(bytes.TrimSpace(in.text.head), []byte("\n"))
		return fmt.Errorf("it is not JSON, XML or a table with a header: it starts with %.60q; see --format and --delimiter, or FROM LINE for log lines", first)
	}
	if header.Header == nil && len(bytes.TrimSpace(in.text.head)) > 0 {
		return fmt.Errorf("no header was found in its first %d bytes", len(in.text.head))
	}
	for _, field := range o.Fields {
		if i := header.Column(field); i >= 0 && slices.Contains(header.Header[i+1:], header.Header[i]) {
			return fmt.Errorf("the header on line %d has two columns named %q; rename one", header.line, header.Header[i])
		}
	}
	if header.named == 0 && len(o.Fields) > 0 && header.Header != nil {
		in.note("line %d was taken for the header, but names none of the fields: it has %.200q", header.line, strings.Join(header.Header, ", "))
	} else if header.titles > 0 {
		in.note("the header is on line %d; what stands above it was not read", header.line)
	}
	in.noteMissingColumns(header, o.Fields)
	return nil
}

// noteMissingColumns tells of fields that a column may hold under another name. An optional one
// would otherwise be null without a word.
func (in *Input) noteMissingColumns(header candidate, fields []string) {
	implied := []string{"type", "ts", "time", "timestamp"} // looked for even if not declared
	missing := slices.DeleteFunc(slices.Clone(fields), func(f string) bool { return header.Column(f) >= 0 || slices.Contains(implied, f) })
	unread := slices.DeleteFunc(slices.Clone(header.Header), func(h string) bool { return h == "" || scan.Dialect{Header: fields}.Column(h) >= 0 })
	if len(missing) > 0 && len(missing) <= header.named && len(unread) > 0 { // with more, they are for other inputs
		in.note("no column is named %.200s; the columns that no field reads are %.200s", strings.Join(missing, " or "), strings.Join(unread, ", "))
	}
}

func findHeader(sample []byte, o Options) (best candidate) {
	if best = directedHeader(sample, o); best.Header != nil || bytes.HasPrefix(sample, []byte(zeekStart)) {
		return best
	}
	delimiters, _ := parseDelimiter(o.Delimiter)
	at := scan.Position{Line: 1}
	if m := separatorLine.FindSubmatch(sample[:min(len(sample), 256)]); m != nil {
		at = scan.Position{Line: 2, Offset: int64(len(m[0]))}
		if o.Delimiter == "" && len(m[1]) == 1 {
			delimiters = string(m[1])
		}
	}
	for _, delimiter := range []byte(delimiters) {
		for _, c := range candidates(sample, at, delimiter, o) {
			if best.Header == nil || c.compare(best) > 0 {
				best = c
			}
		}
	}
	return best
}

func candidates(sample []byte, at scan.Position, delimiter byte, o Options) (rows []candidate) {
	fields := o.Fields
	s := scan.CSV{Dialect: scan.Dialect{Delimiter: delimiter, Unquoted: o.NoQuotes}}
	s.Reset(sample[at.Offset:], at)
	for n := 0; n < headerRows && s.Next(); n++ {
		if s.Err() != nil {
			continue
		}
		row := candidate{Dialect: s.Dialect, line: s.Line(), end: int(s.Offset()), titles: n}
		for _, cell := range s.Fields {
			row.Header = append(row.Header, string(cell))
			row.filled += min(len(cell), 1)
		}
		// Some programs write the header as a comment.
		if name := strings.TrimLeft(row.Header[0], "# "); !slices.Contains(fields, row.Header[0]) && (scan.Dialect{Header: fields}).Column(name) >= 0 {
			row.Header[0] = name
		}
		row.count(fields)
		for i := range rows {
			if rows[i].later++; len(rows[i].Header) == len(row.Header) && 2*rows[i].filled > len(row.Header) {
				rows[i].alike++
			}
		}
		rows = append(rows, row)
	}
	// Names above rows of times are their header, even if the last column has none.
	if len(rows) > 1 && rows[0].filled > 2 && len(rows[1].Header) == rows[0].filled+1 &&
		!slices.ContainsFunc(rows[0].Header, stamp.MatchString) && slices.ContainsFunc(rows[1].Header, stamp.MatchString) {
		rows[0].alike = max(rows[0].alike, rows[1].alike+1)
	}
	return rows
}
