// Package diag collects the errors and warnings of a build, and prints them with their source lines.
package diag

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Diagnostic is one error or warning.
type Diagnostic struct {
	Pos     ir.Pos
	Warning bool
	Message string
	Hint    string // a likely fix, or empty
	Line    string // the source line at Pos, or empty
}

// String prints the diagnostic with its line, a caret and its hint. It ends with a newline.
func (d Diagnostic) String() string {
	var b strings.Builder
	severity := "error"
	if d.Warning {
		severity = "warning"
	}
	if d.Pos.Line > 0 {
		fmt.Fprintf(&b, "%s: ", d.Pos)
	}
	fmt.Fprintf(&b, "%s: %s\n", severity, printable(d.Message))
	if d.Line != "" {
		line, margin := excerpt(withoutSecrets(d.Line), d.Pos.Column-1)
		fmt.Fprintf(&b, "    %s\n    %s^\n", line, margin)
	}
	if d.Hint != "" {
		fmt.Fprintf(&b, "    hint: %s\n", printable(d.Hint))
	}
	return b.String()
}

// quotedAddress has groups for where an address keeps secrets: before its host and, for HTTP, after it.
var quotedAddress = regexp.MustCompile(`(?i)\$\w+\s+['"](?:https?://(?:([^'"]*)@)?[^'"/?#]*[/?#]?([^'"]*)|\w+://([^'"]*)@)`)

// withoutSecrets blots out the credentials of an `in` statement, since warnings go to a service's log.
// Columns stay where they are.
func withoutSecrets(line string) string {
	if !strings.Contains(line, "://") {
		return line
	}
	var shown strings.Builder
	done := 0
	for _, groups := range quotedAddress.FindAllStringSubmatchIndex(line, -1) {
		for group := range slices.Chunk(groups[2:], 2) {
			if from, to := group[0], group[1]; from >= 0 {
				shown.WriteString(line[done:from] + strings.Repeat("*", utf8.RuneCountInString(line[from:to])))
				done = to
			}
		}
	}
	return shown.String() + line[done:]
}

// excerpt cuts a long line to the part around a column, and returns the blanks that lead up to it.
func excerpt(line string, column int) (text, margin string) {
	const reach = 100
	runes := []rune(line)
	column = min(max(column, 0), len(runes))
	before, after := string(runes[:column]), string(runes[column:])
	if column > reach {
		before = "..." + string(runes[column-reach:column])
	}
	if len(runes)-column > reach {
		after = string(runes[column:column+reach]) + "..."
	}
	margin = strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, before)
	return printable(before + after), margin
}

// printable keeps a query's control characters away from the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\t' && unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// List is diagnostics in the order of their places.
type List []Diagnostic

// HasErrors reports whether l holds more than warnings.
func (l List) HasErrors() bool {
	return slices.ContainsFunc(l, func(d Diagnostic) bool { return !d.Warning })
}

// Errors returns l without its warnings.
func (l List) Errors() List {
	return slices.DeleteFunc(slices.Clone(l), func(d Diagnostic) bool { return d.Warning })
}

// Warnings returns l without its errors.
func (l List) Warnings() List {
	return slices.DeleteFunc(slices.Clone(l), func(d Diagnostic) bool { return !d.Warning })
}

// Err returns the errors as one, or nil if there are none.
func (l List) Err() error {
	if !l.HasErrors() {
		return nil
	}
	return errors.New(strings.TrimSuffix(l.Errors().String(), "\n"))
}

func (l List) String() string {
	var b strings.Builder
	for _, d := range l {
		b.WriteString(d.String())
	}
	return b.String()
}
