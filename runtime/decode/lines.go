package decode

import (
	"regexp"
	"slices"
	"sync"
)

// Line is a FROM LINE declaration.
type Line struct {
	Pattern string // a valid regular expression; its named groups fill the cells of those names
	Read    func(*Record)
}

// linePattern is a Line that is ready to run.
type linePattern struct {
	*regexp.Regexp
	groups []column
}

func (p *linePattern) compile(source string, names *nameTable) {
	p.Regexp = regexp.MustCompile(source)
	for group, name := range p.SubexpNames() {
		if cell := names.find(bytesOf(name)); name != "" && cell >= 0 {
			p.groups = append(p.groups, column{group, cell})
		}
	}
}

// LineTest returns a function that reports whether a FROM LINE declaration takes a line. Any goroutine may call it.
func (d *Decoder) LineTest() func(line []byte) bool {
	declared := d.program.Lines
	patterns := sync.OnceValue(func() (all []*regexp.Regexp) {
		for _, l := range declared {
			all = append(all, regexp.MustCompile(l.Pattern))
		}
		return all
	})
	return func(line []byte) bool {
		return slices.ContainsFunc(patterns(), func(p *regexp.Regexp) bool { return p.Match(line) })
	}
}

func (d *Decoder) runLines() {
	if d.linePatterns == nil {
		d.linePatterns = make([]linePattern, len(d.program.Lines))
	}
	s, out := &d.lines, &d.out
	for out.ready() && s.Next() {
		out.beginRecord(s.Line())
		out.offset, out.place, out.row = s.Offset(), s.Offset(), s.Text()
		if err := s.Err(); err != nil {
			out.broken(err, s.Line(), s.Offset())
			continue
		}
		if d.readLine(s.Text()); !out.fitted {
			out.passOver(describeLine, s.Text())
		}
	}
	out.brokenEnd(s.Err(), s.Offset())
}

// readLine tries the declarations in order: all, or those whose literals the line shows.
func (d *Decoder) readLine(line []byte) {
	if d.program.LineIndex == nil {
		for i := range d.linePatterns {
			d.tryLine(i, line)
		}
		return
	}
	d.lineIndex.Begin(d.program.LineIndex)
	d.lineIndex.Text(0, alias(line))
	woken := d.lineIndex.Judge(nil)
	slices.Sort(woken)
	for _, i := range woken {
		d.tryLine(int(i), line)
	}
}

func (d *Decoder) tryLine(i int, line []byte) {
	r, p := &d.record, &d.linePatterns[i]
	if p.Regexp == nil {
		p.compile(d.program.Lines[i].Pattern, &r.names)
	}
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
	d.program.Lines[i].Read(r)
}
