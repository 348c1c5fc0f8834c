package format

import (
	"strings"
	"unicode/utf8"
)

const indentation = "  "

// line is a line of output, in cells that line up with those of similar lines.
type line struct {
	cells    []string
	comment  string // after the cells
	likeness string
}

func render(statements []*statement, lineEnd string) string {
	lines := cut(statements)
	alignCells(lines)
	alignComments(lines)
	var b strings.Builder
	for _, l := range lines {
		b.WriteString(strings.Join(l.cells, " "))
		if l.comment != "" {
			b.WriteString(" " + l.comment)
		}
		b.WriteString(lineEnd)
	}
	return b.String()
}

func cut(statements []*statement) []*line {
	var c cutter
	for _, s := range statements {
		for _, t := range s.above {
			c.add(t, "")
		}
		for _, t := range s.tokens {
			c.add(t, s.likeness)
		}
	}
	c.endCell()
	return c.lines
}

// cutter gathers tokens into lines.
type cutter struct {
	lines []*line
	cell  strings.Builder
	last  *token
}

func (c *cutter) add(t *token, likeness string) {
	switch {
	case c.last == nil || t.breaks > 0:
		c.endCell()
		if c.last != nil && t.breaks > 1 {
			c.lines = append(c.lines, &line{})
		}
		c.lines = append(c.lines, &line{likeness: likeness})
		c.cell.WriteString(strings.Repeat(indentation, t.indent))
	case t.isComment():
		c.lines[len(c.lines)-1].comment = t.Value
		return
	case t.column && likeness != "":
		c.endCell()
	case spaced(c.last, t):
		c.cell.WriteByte(' ')
	}
	c.cell.WriteString(t.Value)
	c.last = t
}

func (c *cutter) endCell() {
	if c.cell.Len() > 0 {
		l := c.lines[len(c.lines)-1]
		l.cells = append(l.cells, c.cell.String())
		c.cell.Reset()
	}
}

// alignCells pads each block of similar lines. The last cell of a line counts only if it is a field's
// type, so that every path of an event starts clear of every type.
func alignCells(lines []*line) {
	for _, block := range blocks(lines, func(a, b *line) bool { return a.likeness == b.likeness && a.likeness != "" }) {
		for column, more := 0, true; more; column++ {
			width := 0
			more = false
			for _, l := range block {
				padded := column < len(l.cells)-1
				if more = more || padded; padded || l.likeness == "fields" && column == 1 && len(l.cells) == 2 {
					width = max(width, utf8.RuneCountInString(l.cells[column]))
				}
			}
			for _, l := range block {
				if column < len(l.cells)-1 {
					l.cells[column] = pad(l.cells[column], width)
				}
			}
		}
	}
}

func alignComments(lines []*line) {
	for _, block := range blocks(lines, func(a, b *line) bool { return a.comment != "" && b.comment != "" }) {
		width := 0
		for _, l := range block {
			l.cells = []string{strings.Join(l.cells, " ")}
			width = max(width, utf8.RuneCountInString(l.cells[0]))
		}
		for _, l := range block {
			l.cells[0] = pad(l.cells[0], width)
		}
	}
}

// blocks cuts lines wherever two neighbours do not belong together.
func blocks(lines []*line, together func(a, b *line) bool) (blocks [][]*line) {
	start := 0
	for i := range lines {
		if i+1 == len(lines) || !together(lines[i], lines[i+1]) {
			blocks, start = append(blocks, lines[start:i+1]), i+1
		}
	}
	return blocks
}

func pad(text string, width int) string {
	return text + strings.Repeat(" ", width-utf8.RuneCountInString(text))
}
