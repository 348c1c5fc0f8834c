package input

import (
	"bytes"
	"io"
	"regexp"

	"github.com/cepgen/cepgen/runtime/scan"
)

var (
	opensXML   = regexp.MustCompile(`^<([?!]|[\pL_][\pL\pN_:.-]*([\s/>]|$))`)
	opensArray = regexp.MustCompile(`^\[\s*([\[{\]]|$)`)
	// opensObject is stricter than JSON's first byte, for telling it from a log line.
	opensObject = regexp.MustCompile(`^\{\s*(["}]|$)`)
)

// detect tells the format from the start of the text, waiting for no more than its first record.
func detect(text *lookahead, o Options) scan.Format {
	start := bytes.TrimSpace(text.until(func(head []byte) bool { return len(bytes.TrimSpace(head)) > 1 }))
	start = start[:min(len(start), 256)]
	switch {
	case o.Lines && len(o.Fields) == 0:
		return scan.FormatLines
	case len(start) == 0:
		return scan.FormatJSONLines
	case opensXML.Match(start) && !titledTable(text.head, o):
		return scan.FormatXML
	case opensArray.Match(start):
		return scan.FormatJSON
	case opensObject.Match(start) || start[0] == '{' && !o.Lines:
		return jsonFormat(text)
	case o.Lines && findHeader(text.lines(), o).named < 2:
		return scan.FormatLines
	case mostlyObjects(text.lines()):
		return scan.FormatJSONLines
	}
	return scan.FormatCSV
}

// titledTable recognises a table whose title only looks like a tag, as in <Export>.
func titledTable(sample []byte, o Options) bool {
	if end := bytes.Index(sample, []byte("</")); end >= 0 {
		sample = sample[:end]
	}
	return findHeader(sample[:bytes.LastIndexByte(sample, '\n')+1], o).named > 1
}

// jsonFormat chooses JSON lines if the sample has lines, and no record that spans several. Any
// doubt goes to FormatJSON, which reads JSON lines too, though only on one core.
func jsonFormat(text *lookahead) scan.Format {
	lines := bytes.TrimLeft(text.lines(), " \t\r\n")
	first, _, found := bytes.Cut(lines, []byte("\n"))
	if !found || string(bytes.TrimSpace(first)) == "{" {
		return scan.FormatJSON
	}
	var s scan.JSON
	s.Reset(lines, scan.Position{})
	for n := 0; n < 1000 && s.Record(); n++ {
		line := s.Line()
		s.Skip()
		cutShort := s.Offset() == int64(len(lines)) && text.err != io.EOF
		if s.Line() > line && (s.Err() == nil || cutShort) {
			return scan.FormatJSON
		}
	}
	return scan.FormatJSONLines
}

// mostlyObjects recognises JSON lines that start with a banner, or in the middle of a record.
func mostlyObjects(lines []byte) bool {
	balance := 0
	for line := range bytes.Lines(lines) {
		if line = bytes.TrimSpace(line); bytes.HasPrefix(line, []byte(`{"`)) && bytes.HasSuffix(line, []byte("}")) {
			balance += 2
		} else if len(line) > 0 {
			balance--
		}
	}
	return balance > 0
}
