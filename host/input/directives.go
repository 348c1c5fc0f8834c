package input

import (
	"bytes"
	"strings"

	"github.com/cepgen/cepgen/runtime/scan"
)

// zeekStart is how a log of Zeek's starts.
const zeekStart = "#separator "

// directedHeader finds a #fields line among the lines that start with '#' at the top of a sample, as in
// the logs of Zeek and IIS. Its Header is nil if there is none.
func directedHeader(sample []byte, o Options) (header candidate) {
	header.Directives = scan.Directives{Present: true, Unset: "-"}
	number, end := 0, 0
	for line := range bytes.Lines(sample) {
		if len(bytes.TrimSpace(line)) > 0 && line[0] != '#' {
			// CloudFront has spaces in its header, and tabs in its rows.
			if header.Delimiter == ' ' && bytes.Count(line, []byte("\t")) >= len(header.Header)-1 {
				header.Delimiter = '\t'
			}
			header.alike = 1
			break
		}
		number, end = number+1, end+len(line)
		text := string(line)
		header.Directives.Follow(text)
		header.Directives.Escapes = header.Directives.Escapes || strings.HasPrefix(text, zeekStart)
		if names, delimiter := scan.FieldsDirective(text); len(names) > 0 {
			header.Header, header.Delimiter, header.line, header.filled = names, delimiter, number, len(names)
			header.end = end
		}
	}
	if header.Header == nil {
		return candidate{}
	}
	if delimiters, _ := parseDelimiter(o.Delimiter); len(delimiters) == 1 {
		header.Delimiter = delimiters[0]
	}
	header.Unquoted = o.NoQuotes || header.Directives.Escapes || header.Delimiter == '\t'
	header.count(o.Fields)
	return header
}
