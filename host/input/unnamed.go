package input

import (
	"bytes"
	"slices"

	"github.com/cepgen/cepgen/runtime/scan"
)

// addUnnamedColumn gives the header a last column with no name if every sampled row has one, as in what
// Windows' Event Viewer saves.
func (in *Input) addUnnamedColumn() {
	d := &in.Config.Dialect
	sample, columns := in.text.lines(), len(d.Header)
	if in.text.err == nil {
		sample = sample[:d.WholeRows(sample)]
	}
	s := scan.CSV{Dialect: scan.Dialect{Delimiter: d.Delimiter, Unquoted: d.Unquoted}}
	rows, texts, numbered := 0, 0, 0
	for s.Reset(sample, scan.Position{}); s.Next(); {
		if s.Err() != nil || slices.EqualFunc(s.Fields, d.Header, func(cell []byte, name string) bool { return string(cell) == name }) {
			continue
		}
		if rows++; len(s.Fields) != columns+1 {
			return
		}
		// These are other ways to have one cell too many: 12,5 with no quotes, and R's numbers before the rows.
		if last := s.Fields[columns]; len(last) > 0 && (d.Delimiter != ',' || !isDigits(last) || !isDigits(bytes.TrimPrefix(s.Fields[columns-1], []byte("-")))) {
			texts++
		}
		if n, ok := scan.PlainInt(s.Fields[0]); ok && n == int64(rows) {
			numbered++
		}
	}
	if texts > 0 && numbered < rows && (rows > 1 || bytes.HasSuffix(bytes.TrimSpace(sample), []byte(`"`))) {
		d.Header = append(d.Header, "")
		in.note("every row has one cell more than the header, so the last column was taken to have no name; a field reads it as *[%d]", columns+1)
	}
}

func isDigits(b []byte) bool { return len(b) > 0 && len(bytes.Trim(b, "0123456789")) == 0 }
