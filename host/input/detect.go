package input

import (
	"bytes"
	"io"
	"regexp"
	"slices"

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
	case o.NoHeader:
		return scan.FormatCSV
	}
	for {
		lines := text.lines()
		ended := text.err != nil || len(text.head) >= sampleSize || bytes.Count(lines, []byte("\n")) >= bannerLines
		format, sure := afterBanner(lines, o, ended)
		if sure || ended {
			return format
		}
		if first, _, whole := bytes.Cut(bytes.TrimLeft(lines, " \t\r\n"), []byte("\n")); whole && o.Undecided != nil && !o.Lines {
			o.Undecided(first)
		}
		for text.grow() && len(text.lines()) == len(lines) {
		}
	}
}

// bannerLines is how many lines of a live stream are waited through for one that tells the format.
const bannerLines = 1000

// afterBanner tells the format of text whose start does not. It is not sure while later lines may tell another.
func afterBanner(lines []byte, o Options, ended bool) (format scan.Format, sure bool) {
	header := findHeader(lines, o)
	objects, others := countObjects(lines)
	if o.Lines && !header.rulesOutLog() {
		switch {
		case len(lines) == 0 && !ended:
			return scan.FormatLines, false
		case o.FitsLine == nil || ended && objects == 0 || slices.ContainsFunc(bytes.Split(lines, []byte("\n")), fits(o)):
			return scan.FormatLines, true
		case objects > 0:
			return scan.FormatJSONLines, true
		}
		return scan.FormatLines, objects+others >= headerRows
	}
	convincing := header.convincing(o.Fields)
	if 2*objects > others || objects > 0 && !convincing && header.named == 0 {
		return scan.FormatJSONLines, true
	}
	return scan.FormatCSV, convincing || objects+others >= headerRows && header.filled > 1 && 2*header.alike > header.later
}

func fits(o Options) func([]byte) bool {
	return func(line []byte) bool {
		return len(bytes.TrimSpace(line)) > 0 && o.FitsLine(bytes.TrimRight(line, "\r"))
	}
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

// countObjects counts the lines that look like a JSON object, and the others that are not blank.
func countObjects(lines []byte) (objects, others int) {
	for line := range bytes.Lines(lines) {
		if line = bytes.TrimSpace(line); len(line) > 2 && line[0] == '{' && line[len(line)-1] == '}' && bytes.TrimSpace(line[1:])[0] == '"' {
			objects++
		} else if len(line) > 0 {
			others++
		}
	}
	return objects, others
}
