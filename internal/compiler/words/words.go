// Package words reduces a query to what its fingerprint covers: its text without spaces, comments and
// the case of keywords. Snapshots store fingerprints, so the words of a text can never change.
//
// The text is first cut into parts: a string or quoted name, a stretch of letters, digits,
// underscores and dots, any other single character, or a gap. The parts are then made into words.
package words

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

// gap is the part that stands for spaces and comments.
const gap = " "

// Of returns the words of a parsed query that has these variables, less some parts of it, given in order.
func Of(file *syntax.File, span syntax.Span, vars []*ir.Var, omitted ...syntax.Span) []string {
	tokens, text := span.Tokens, file.Source(span)
	for _, part := range slices.Backward(omitted) {
		first := slices.Index(tokens, part.Tokens[0])
		tokens = slices.Concat(tokens[:first], tokens[first+len(part.Tokens):])
		start := part.Tokens[0].Pos.Offset - span.Tokens[0].Pos.Offset
		text = text[:start] + gap + text[start+len(file.Source(part)):]
	}
	if hasOddGap(file, span) {
		return OfText(text, vars)
	}
	return join(cut(tokens), vars)
}

// textParts defines the parts, for version 1 of snapshots.
var textParts = regexp.MustCompile(`'[^']*'|"(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `|\s+(?:--|#).*|\s+|[\pL\pN_.]+|.`)

// OfText returns the words of a query whose tokens are not to be had, or would give other words.
func OfText(text string, vars []*ir.Var) []string {
	return join(textParts.FindAllString(text, -1), vars)
}

// hasOddGap reports whether textParts and the lexer disagree on what lies between the tokens. To
// textParts, a byte-order mark is no space, and a comment must follow an ASCII space and runs to a
// line feed, past any carriage return.
func hasOddGap(file *syntax.File, span syntax.Span) bool {
	text, start := file.Source(span), span.Tokens[0].Pos.Offset
	first, _ := slices.BinarySearchFunc(file.Comments, start, func(c lexer.Token, offset int) int { return c.Pos.Offset - offset })
	for _, c := range file.Comments[first:] {
		at := c.Pos.Offset - start
		if at >= len(text) {
			break
		}
		after := strings.TrimPrefix(text[at+len(c.Value):], "\r")
		if strings.IndexByte(" \t\n\f\r", text[at-1]) < 0 || !strings.HasPrefix(after, "\n") {
			return true
		}
	}
	return strings.ContainsRune(text, '\uFEFF')
}

// cut turns tokens into parts. One token may be several, as <= is, and several may be one, as a.v is.
func cut(tokens []lexer.Token) (parts []string) {
	parts = make([]string, 0, 2*len(tokens))
	var stretch strings.Builder
	endStretch := func() {
		if stretch.Len() > 0 {
			parts = append(parts, stretch.String())
			stretch.Reset()
		}
	}
	add := func(part string) {
		endStretch()
		parts = append(parts, part)
	}
	for i, t := range tokens {
		if i > 0 && !syntax.Touches(tokens[i-1], t) {
			add(gap)
		}
		if isQuoted := strings.ContainsAny(t.Value[:1], "'\"`"); isQuoted {
			add(t.Value)
			continue
		}
		for at, r := range t.Value {
			if unicode.IsLetter(r) || unicode.IsNumber(r) || r == '_' || r == '.' {
				stretch.WriteRune(r)
			} else {
				add(t.Value[at : at+utf8.RuneLen(r)])
			}
		}
	}
	endStretch()
	return parts
}

func join(parts []string, vars []*ir.Var) (all []string) {
	all = make([]string, 0, len(parts))
	touching, last, written := "", "", "" // written is last in its own case
	for _, part := range parts {
		// Of bare words, only variables can differ by case alone: other names would collide in Go.
		variable := last != "MATCH" && last != "CONTEXT" && slices.ContainsFunc(vars, func(v *ir.Var) bool { return v.Name == part })
		switch {
		case strings.TrimSpace(part) != part:
		case part == "%" && strings.IndexFunc(touching, unicode.IsDigit) != 0:
			all, written = append(all, "modulo"), "modulo" // and not the per cent that touches a number
		case last != "" && (part[0] == '.' && strings.IndexFunc(part, unicode.IsDigit) != 1 || strings.HasSuffix(last, ".")):
			written += part
			all[len(all)-1] = written
		case variable || strings.ContainsAny(part, ".'\"`"):
			all, written = append(all, part), part
		default:
			all, written = append(all, strings.ToUpper(part)), part
		}
		if touching = part; len(all) > 0 {
			last = all[len(all)-1]
		}
	}
	return all
}
