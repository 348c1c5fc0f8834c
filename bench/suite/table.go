package suite

import (
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
)

// Table prints figures as Markdown.
type Table struct{ w *tabwriter.Writer }

// NewTable starts a table.
func NewTable(title string, headings ...string) Table {
	fmt.Printf("\n%s\n\n", title)
	t := Table{tabwriter.NewWriter(os.Stdout, 0, 0, 1, ' ', 0)}
	fmt.Fprintf(t.w, "| %s\t|\n%s|\n", strings.Join(headings, "\t| "), strings.Repeat("| ---\t", len(headings)))
	return t
}

// Row adds a row of strings and numbers.
func (t Table) Row(cells ...any) {
	for _, cell := range cells {
		format := "| %v\t"
		if f, ok := cell.(float64); ok && f < 100 {
			format = "| %.3g\t"
		} else if ok {
			format = "| %.0f\t"
		}
		fmt.Fprintf(t.w, format, cell)
	}
	fmt.Fprintln(t.w, "|")
}

// Print ends the table.
func (t Table) Print() { check(t.w.Flush()) }
