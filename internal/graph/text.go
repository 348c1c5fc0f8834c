package graph

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Text is wrapped to these many columns, and cut off after mostLines.
const (
	boxColumns     = 28
	captionColumns = 100
	mostLines      = 6
)

// line is one line of text as it is drawn. Its class names its look in SVG.
type line struct{ text, class string }

func (n *Node) lines() []line {
	return slices.Concat(wrap("strong", boxColumns, n.Label), wrap("soft", boxColumns, n.Notes...), wrap("warning", boxColumns, n.Warnings...))
}

func (e *Edge) lines() []line { return wrap("plain", boxColumns, e.Labels...) }

func (p *Panel) lines() []line {
	return slices.Concat(wrap("strong", captionColumns, p.Title), wrap("soft", captionColumns, p.Notes...))
}

func wrap(class string, limit int, texts ...string) (lines []line) {
	for _, text := range texts {
		rest := []rune(printable(text))
		for count := 1; len(rest) > 0; count++ {
			cut := breakAt(rest, limit)
			part := strings.TrimRight(string(rest[:cut]), " ")
			if rest = rest[cut:]; count == mostLines && len(rest) > 0 {
				part, rest = part+"…", nil
			}
			lines = append(lines, line{part, class})
		}
	}
	return lines
}

// breakAt says how much of text to put on one line: up to a space or a bracket, if it has one.
func breakAt(text []rune, limit int) int {
	used, cut := 0, 0
	for i, r := range text {
		if used += runeColumns(r); r == ' ' {
			cut = i + 1
		} else if used > limit && cut == 0 {
			return i
		} else if used > limit {
			return cut
		} else if r == '(' && cut == 0 {
			cut = i + 1
		}
	}
	return len(text)
}

// printable spells out control characters, which no format can hold as they are.
func printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}

func runeColumns(r rune) int {
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// The size of a character of the SVG's fixed-width font.
const (
	columnWidth = 7.25
	lineHeight  = 16.0
)

func measure(lines []line) (width, height float64) {
	for _, l := range lines {
		columns := 0
		for _, r := range l.text {
			columns += runeColumns(r)
		}
		width = max(width, float64(columns)*columnWidth)
	}
	return width, float64(len(lines)) * lineHeight
}

func join(lines []line, escape func(string) string, between string) string {
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = escape(l.text)
	}
	return strings.Join(texts, between)
}
