package decode

import (
	"regexp"
	"slices"
)

// Line is a FROM LINE declaration.
type Line struct {
	Pattern string // a valid regular expression; its named groups fill the cells of those names
	Read    func(*Record)
}

type linePattern struct {
	*regexp.Regexp
	groups []column
	read   func(*Record)
}

func compileLines(p *Program) []linePattern {
	var patterns []linePattern
	for _, line := range p.Lines {
		pattern := linePattern{Regexp: regexp.MustCompile(line.Pattern), read: line.Read}
		for group, name := range pattern.SubexpNames() {
			if cell := slices.Index(p.Names, name); name != "" && cell >= 0 {
				pattern.groups = append(pattern.groups, column{group, cell})
			}
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}

func (d *Decoder) runLines() {
	if d.linePatterns == nil {
		d.linePatterns = compileLines(&d.program)
	}
	s, out := &d.lines, &d.out
	for out.ready() && s.Next() {
		out.beginRecord(s.Line())
		out.offset = s.Offset()
		if err := s.Err(); err != nil {
			out.broken(err, s.Line(), s.Offset())
			continue
		}
		for i := range d.linePatterns {
			d.record.readLine(&d.linePatterns[i], s.Text())
		}
		if !out.fitted {
			out.passOver(describeLine, s.Text())
		}
	}
	out.brokenEnd(s.Err(), s.Offset())
}

func (r *Record) readLine(p *linePattern, line []byte) {
	spans := p.FindSubmatchIndex(line)
	if spans == nil {
		return
	}
	r.clear()
	for _, g := range p.groups {
		if start, end := spans[2*g.index], spans[2*g.index+1]; start >= 0 {
			r.setChild(g.cell, cellKind(line[start:end]), line[start:end])
		}
	}
	p.read(r)
}
