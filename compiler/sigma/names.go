package sigma

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Whatever a rule says reaches the .ceq text through one of these functions.

// quote spells a string constant.
func quote(text string) string {
	if strings.Contains(text, "'") || printable(text) != text {
		return strconv.Quote(text)
	}
	return "'" + text + "'"
}

func quoteAll(texts []string) []string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quote(text)
	}
	return quoted
}

// printable keeps a text on one line, for a comment or a terminal.
func printable(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return text
	}
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}

// keywords are the words that a field cannot go by in an expression.
var keywords = strings.Fields(`all and any as between case distinct else end false glob iglob ilike in is like
	matches not null or start then true when clone`)

func isKeyword(name string) bool { return slices.Contains(keywords, strings.ToLower(name)) }

var plainName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// canBeStep reports whether step can spell a name.
func canBeStep(name string) bool {
	return name != "" && !strings.Contains(name, "`") && printable(name) == name
}

// step spells a node's name in a path.
func step(name string) string {
	if plainName.MatchString(strings.TrimPrefix(name, "@")) && !isKeyword(name) {
		return name
	}
	return "`" + name + "`"
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func camelCase(text string) string {
	const longest = 80
	var b strings.Builder
	for _, word := range words(text) {
		b.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return b.String()[:min(b.Len(), longest)]
}

// identifier makes a name for a field or a set.
func identifier(text string) string {
	name := strings.Join(words(text), "_")
	if name == "" || unicode.IsDigit(rune(name[0])) || isKeyword(name) {
		return strings.TrimSuffix("field_"+name, "_")
	}
	return name
}

// namespace hands out names that differ as Go names too.
type namespace map[string]int // with the last number that was put after each

func folded(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

func (n namespace) unique(base string) string {
	name, key := base, folded(base)
	for n[folded(name)] > 0 {
		n[key]++
		name = base + "_" + strconv.Itoa(n[key])
	}
	n[folded(name)] = 1
	return name
}

// query names a query. Another query may read it, which makes it a Go type, so it keeps clear of the
// generated API, of the types of matches and of the language's own words.
func (n namespace) query(base string) string {
	base = cmp.Or(base, "Untitled")
	if unicode.IsDigit(rune(base[0])) {
		base = "Rule" + base
	}
	if !hasTwoWords.MatchString(base) || reservedName.MatchString(base) {
		base += "Rule"
	}
	return n.unique(base)
}

var (
	hasTwoWords  = regexp.MustCompile(`[a-z][A-Z0-9]`)
	reservedName = regexp.MustCompile(`(?i)(Match|Matcher|^QueryMeta|^TimeOut)$`)
)
