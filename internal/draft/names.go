package draft

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cepgen/cepgen/internal/goname"
)

var (
	plainName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	plainStep = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*(-[A-Za-z][A-Za-z0-9_]*)*$`)

	// operators would not be read as names at the start of a condition.
	operators = strings.Fields("and or not null true false distinct")
	// keywords are best avoided for an event's name, and for a key.
	keywords = append(strings.Fields(`event query pattern import param from line by where having within until match context
		suppress return as any seq timeout end start clone is in between like ilike matches`), operators...)
	// vagueNames mean little without the name of their parent, as in user/name.
	vagueNames = strings.Fields("name id guid type value code ip port address")
	// apiNames are taken in generated code, or by the starter query.
	apiNames = strings.Fields("Matcher NewMatcher Handlers Options Stats Optional JSON XML JSONFrom XMLFrom Starter StarterMatch")
)

func among(words []string, word string) bool { return slices.Contains(words, strings.ToLower(word)) }

func canSpell(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool { return r == '`' || unicode.IsControl(r) })
}

func spellStep(s *shape) string {
	step := s.name
	if s.position > 0 {
		return fmt.Sprintf("*[%d]", s.position)
	}
	if !plainStep.MatchString(step) || among(operators, step) {
		step = "`" + step + "`"
	}
	if s.attribute {
		return "@" + step
	}
	return step
}

// dottedParts returns the steps that find a member such as "user.name", and its nested form too. It is nil for other names.
func dottedParts(s *shape) []string {
	parts := strings.Split(s.name, ".")
	if !s.member || len(parts) == 1 || slices.ContainsFunc(parts, func(part string) bool { return !plainStep.MatchString(part) || among(operators, part) }) {
		return nil
	}
	return parts
}

func spellText(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r == '\'' || !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return "'" + text + "'"
}

// split cuts a name into words, at punctuation and where a capital follows a small letter.
func split(name string) (words []string) {
	var word []rune
	for _, r := range name + " " {
		isPart := unicode.IsLetter(r) && r != 'Δ' || unicode.IsDigit(r) || unicode.IsMark(r) && word != nil
		if word != nil && (!isPart || unicode.IsUpper(r) && unicode.IsLower(word[len(word)-1])) {
			words, word = append(words, string(word)), nil
		}
		if isPart {
			word = append(word, r)
		}
	}
	return words
}

// squashed makes event_type, EventType and "event type" the same.
func squashed(name string) string { return strings.ToLower(strings.Join(split(name), "")) }

// namespace hands out names that differ in Go too.
type namespace map[string]bool

// take returns the first of some names that is free, or else the last with a number.
func (taken namespace) take(names ...string) string {
	for n := 0; ; n++ {
		name := names[min(n, len(names)-1)]
		if n >= len(names) {
			name = fmt.Sprintf("%s_%d", name, n-len(names)+2)
		}
		if !taken[goname.Exported(name)] {
			taken[goname.Exported(name)] = true
			return name
		}
	}
}

// fieldNames suggests names for a column: its own, and then ones with more of its path.
func fieldNames(c *column) (names []string) {
	for from := len(c.words) - 1; from >= 0; from-- {
		name := c.word()
		if len(names) > 0 || !plainName.MatchString(name) || strings.Trim(name, "_") == "" {
			name = strings.ToLower(strings.Join(split(strings.Join(c.words[from:], " ")), "_"))
		}
		if first, _ := utf8.DecodeRuneInString(name); !unicode.IsLetter(first) && first != '_' {
			name = strings.TrimSuffix("field_"+name, "_")
		} else if among(operators, name) {
			name += "_value"
		}
		names = append(names, name)
	}
	if len(names) > 1 && among(vagueNames, c.word()) {
		return names[1:]
	}
	return names
}

// eventName makes a name from a tag or a value. fallback starts one that would start with no letter.
func eventName(text, fallback string) string {
	var name string
	for _, word := range split(text) {
		runes := []rune(word)
		if word == strings.ToUpper(word) {
			runes = []rune(strings.ToLower(word))
		}
		name += string(unicode.ToTitle(runes[0])) + string(runes[1:])
	}
	if first, _ := utf8.DecodeRuneInString(name); !unicode.IsLetter(first) || strings.ContainsRune(name, 'Δ') {
		return fallback + strings.ReplaceAll(name, "Δ", "")
	}
	if among(keywords, name) {
		return name + "Record"
	}
	return name
}
