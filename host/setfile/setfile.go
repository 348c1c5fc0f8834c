// Package setfile reads the files of sets and tables, in any encoding and compression that an input may have.
package setfile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/runtime/scan"
	"github.com/cepgen/cepgen/runtime/sets"
)

// Read makes a content of a file, for Set.Replace. Any goroutine may call it. An error names the
// first bad line, and the notes are guesses that a user should know of.
func Read(d *sets.Declared, path string) (content *sets.Content, notes []string, err error) {
	o := input.Options{Format: scan.FormatLines}
	if d.Table {
		o = input.Options{}
		for _, column := range d.Columns {
			o.Fields = append(o.Fields, heading(column))
		}
	}
	in, err := input.Open(path, o)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", d, err)
	}
	defer in.Close()
	r := &reader{Declared: d, Builder: d.NewBuilder(), in: in, values: in.Config.Values}
	switch in.Config.Format {
	case scan.FormatLines:
		err = r.readItems()
	case scan.FormatCSV:
		err = r.readCSV()
	case scan.FormatXML:
		err = r.readXML()
	default:
		err = r.readJSON()
	}
	if err != nil {
		if e, ok := errors.AsType[*scan.Error](err); ok {
			r.line = e.Line
		}
		return nil, nil, fmt.Errorf("%s:%d: %s: %w", in.Name, r.line, d, err)
	}
	for _, note := range in.Notes() {
		notes = append(notes, in.Name+": "+note)
	}
	return r.Finish(), notes, nil
}

type reader struct {
	*sets.Declared
	*sets.Builder
	in     *input.Input
	values scan.Values
	line   int
	tree
}

func (r *reader) readItems() error {
	var lines scan.Lines
	lines.ResetReader(r.in, r.in.Start)
	for lines.Next() && lines.Err() == nil {
		item := bytes.TrimSpace(lines.Text())
		if r.line = lines.Line(); len(item) == 0 || item[0] == '#' {
			continue
		}
		if err := r.addValue(&r.Columns[0], item); err != nil {
			return err
		}
		if err := r.EndRow(); err != nil {
			return err
		}
	}
	return lines.Err()
}

func heading(c sets.Column) string { return strings.Join(c.Path, ".") }

func (r *reader) readCSV() error {
	rows := scan.CSV{Dialect: r.in.Config.Dialect}
	places := make([]int, len(r.Columns))
	for i, column := range r.Columns {
		if places[i] = rows.Dialect.Column(heading(column)); places[i] < 0 && !column.Optional {
			r.line = max(r.in.Start.Line-1, 1)
			return fmt.Errorf("no column is named %s; the header has %.200s", heading(column), strings.Join(rows.Dialect.Header, ", "))
		}
	}
	rows.ResetReader(r.in, r.in.Start)
	for rows.Next() && rows.Err() == nil {
		r.line = rows.Line()
		err := r.addRow(func(i int) ([]byte, bool) {
			if places[i] < 0 || places[i] >= len(rows.Fields) {
				return nil, false
			}
			return rows.Fields[places[i]], len(rows.Fields[places[i]]) > 0 || !r.Columns[i].Optional
		})
		if err != nil {
			return err
		}
	}
	return rows.Err()
}

func (r *reader) addRow(cell func(column int) (text []byte, present bool)) error {
	for i := range r.Columns {
		column := &r.Columns[i]
		switch text, present := cell(i); {
		case column.Optional && (!present || column.Kind != sets.String && scan.Missing(text)):
			r.Null()
		case !present:
			return fmt.Errorf("the row has no %s", column.Name)
		default:
			if err := r.addValue(column, text); err != nil {
				return fmt.Errorf("%s: %w", column.Name, err)
			}
		}
	}
	return r.EndRow()
}
