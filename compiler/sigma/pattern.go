package sigma

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
)

// pattern is a string value: its characters, and these wildcards.
type pattern []rune

const (
	anyText rune = -1 - iota
	anyCharacter
	anyDash
)

// dashes may each start a flag on Windows.
const dashes = "-/–—―"

// maxVariants bounds the patterns that one value can turn into.
const maxVariants = 100_000

var errVariants = fmt.Errorf("a value passes the limit of %d spellings", maxVariants)

// parsePattern reads wildcards and escapes. A backslash is plain unless it stands before one of those, or another backslash.
func parsePattern(text string) pattern {
	runes := []rune(text)
	p := make(pattern, 0, len(runes))
	for i := 0; i < len(runes); i++ {
		switch r := runes[i]; {
		case r == '\\' && i+1 < len(runes) && strings.ContainsRune(`*?\`, runes[i+1]):
			i++
			p = append(p, runes[i])
		case r == '*':
			p = append(p, anyText)
		case r == '?':
			p = append(p, anyCharacter)
		default:
			p = append(p, r)
		}
	}
	return p
}

func (p pattern) isLiteral() bool {
	return !slices.ContainsFunc(p, func(r rune) bool { return r < 0 })
}

func (p pattern) hasCase() bool {
	return slices.ContainsFunc(p, func(r rune) bool { return r > 0 && unicode.SimpleFold(r) != r })
}

// open lets any text come before the pattern, after it, or both.
func (p pattern) open(before, after bool) pattern {
	if before {
		p = slices.Concat(pattern{anyText}, p)
	}
	if after {
		p = slices.Concat(p, pattern{anyText})
	}
	return p
}

// glob spells the pattern for GLOB.
func (p pattern) glob() string {
	var b strings.Builder
	for i, r := range p {
		switch r {
		case anyText:
			if i == 0 || p[i-1] != anyText {
				b.WriteByte('*')
			}
		case anyCharacter:
			b.WriteByte('?')
		case anyDash:
			b.WriteString("[" + dashes + "]")
		case '*', '?', '[':
			b.WriteString("[" + string(r) + "]")
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// withAnyDash frees each dash that can start a flag, which one inside a word cannot.
func (p pattern) withAnyDash() pattern {
	isWord := func(i int) bool {
		return i >= 0 && (p[i] == '_' || unicode.IsLetter(p[i]) || unicode.IsDigit(p[i]))
	}
	freed := slices.Clone(p)
	for i, r := range p {
		if r > 0 && strings.ContainsRune(dashes, r) && !isWord(i-1) {
			freed[i] = anyDash
		}
	}
	return freed
}

// literals returns each text that the pattern stands for, to be encoded.
func (p pattern) literals() ([]string, error) {
	texts := [][]rune{nil}
	for _, r := range p {
		switch {
		case r == anyDash && len(texts)*len(p) > maxVariants:
			return nil, errVariants
		case r == anyDash:
			var longer [][]rune
			for _, text := range texts {
				for _, dash := range dashes {
					longer = append(longer, append(slices.Clone(text), dash))
				}
			}
			texts = longer
		case r < 0:
			return nil, errors.New(`a wildcard cannot be encoded; write \* or \? for the character`)
		default:
			for i := range texts {
				texts[i] = append(texts[i], r)
			}
		}
	}
	literals := make([]string, len(texts))
	for i, text := range texts {
		literals[i] = string(text)
	}
	return literals, nil
}

// encodings turn bytes into one or more others.
var encodings = map[string]func(string) []string{
	"base64":       func(s string) []string { return []string{base64.StdEncoding.EncodeToString([]byte(s))} },
	"base64offset": base64Offsets,
	"utf16le":      func(s string) []string { return inUTF16(s, binary.LittleEndian) },
	"wide":         func(s string) []string { return inUTF16(s, binary.LittleEndian) },
	"utf16be":      func(s string) []string { return inUTF16(s, binary.BigEndian) },
	"utf16":        func(s string) []string { return inUTF16("\uFEFF"+s, binary.LittleEndian) },
}

func inUTF16(text string, order binary.AppendByteOrder) []string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return []string{string(encoded)}
}

// base64Offsets returns the characters that a text alone decides, at each of the three offsets that it
// can have in a longer one. A character holds 6 bits, so those at the edges are shared with its neighbours.
func base64Offsets(text string) (parts []string) {
	for offset := range 3 {
		encoded := base64.StdEncoding.EncodeToString(append(make([]byte, offset), text...))
		from, to := (8*offset+5)/6, 8*(offset+len(text))/6
		parts = append(parts, encoded[from:max(from, to)])
	}
	return parts
}

// escapings are the ways in which JSON and XML writers spell a character.
var escapings = []func(rune) string{
	func(r rune) string { return escapeJSON(r, "", false) },
	func(r rune) string { return escapeJSON(r, "/", false) },
	func(r rune) string { return escapeJSON(r, "", true) },
	func(r rune) string { return escapeJSON(r, "<>&", false) },
	func(r rune) string { return escapeJSON(r, "<>&'", false) },
	func(r rune) string { return escapeXML(r, "&<>") },
	func(r rune) string { return escapeXML(r, `&<>"'`) },
}

func escapeJSON(r rune, also string, ascii bool) string {
	switch i := strings.IndexRune("\"\\\n\r\t", r); {
	case i >= 0:
		return `\` + `"\nrt`[i:i+1]
	case r == '/' && also == "/":
		return `\/`
	case r < ' ' || strings.ContainsRune(also, r) || ascii && r > unicode.MaxASCII:
		var escaped string
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped += fmt.Sprintf(`\u%04x`, unit)
		}
		return escaped
	}
	return string(r)
}

var entities = map[rune]string{'&': "&amp;", '<': "&lt;", '>': "&gt;", '"': "&quot;", '\'': "&apos;"}

func escapeXML(r rune, escaped string) string {
	if strings.ContainsRune(escaped, r) {
		return entities[r]
	}
	return string(r)
}

// spellings returns the pattern as it may stand in a record's own text.
func (p pattern) spellings() []pattern {
	spellings := []pattern{p}
	for _, escape := range escapings {
		var escaped pattern
		for _, r := range p {
			if r < 0 {
				escaped = append(escaped, r)
			} else {
				escaped = append(escaped, []rune(escape(r))...)
			}
		}
		if !slices.ContainsFunc(spellings, func(other pattern) bool { return slices.Equal(other, escaped) }) {
			spellings = append(spellings, escaped)
		}
	}
	return spellings
}
