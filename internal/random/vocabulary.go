package random

import (
	"fmt"
	"regexp"
	"strings"
)

// vocabulary is the texts of one seed. Its streams and its constants are both cut from them, so
// that conditions overlap, often hold, and often fail by one character.
type vocabulary []string

// syllables overlap each other. Some hold letters whose other case is ASCII or of another length:
// U+0130, U+0131, U+017F, U+212A and U+023A.
var syllables = []string{
	"a", "ab", "aba", "abab", "ba", "AB", "ski", "SKI", "kiss", "Is", "i", ".exe", ".EXE", `\`, " -", "%", "_", "\n",
	"\u0130s", "\u0131s", "\u017fki", "s\u212ai", "\u212a", "\u023a", "é", "É", "ß", "Σς", "a rather long run of letters",
}

func newVocabulary(d dice) vocabulary {
	v := vocabulary{""}
	for len(v) < 12 {
		text := pick(d, v)
		if len(text) > 8 {
			text = ""
		}
		for range d.between(1, 2) {
			text = d.oneOf(text+pick(d, syllables), pick(d, syllables)+text)
		}
		v = append(v, text)
	}
	return v
}

var lookalikes = []*strings.Replacer{
	strings.NewReplacer("i", "\u0131", "I", "\u0130", "s", "\u017f", "k", "\u212a", "K", "\u212a"),
	strings.NewReplacer("\u0131", "i", "\u0130", "i", "\u017f", "s", "\u212a", "k"),
}

// value is a text for an event: one of the vocabulary, or nearly.
func (v vocabulary) value(d dice) string {
	text := pick(d, v)
	if d.chance(55) {
		return text
	}
	letters := []rune(text)
	at := d.IntN(len(letters) + 1)
	before, after := string(letters[:at]), string(letters[at:])
	return d.oneOf(strings.ToUpper(text), strings.ToLower(text), strings.ToUpper(before)+after, pick(d, lookalikes).Replace(text),
		before, after, before+"x"+after, before+text, text+pick(d, v))
}

// cut divides a text in three. The middle is empty only if the text is.
func (v vocabulary) cut(d dice) (head, middle, tail string) {
	letters := []rune(pick(d, v))
	if len(letters) == 0 {
		return "", "", ""
	}
	from := d.IntN(len(letters))
	to := d.between(from+1, len(letters))
	return string(letters[:from]), string(letters[from:to]), string(letters[to:])
}

var likeEscaper = strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`)

// like is a pattern for LIKE or ILIKE.
func (v vocabulary) like(d dice) string {
	head, middle, tail := v.cut(d)
	one := strings.Repeat("_", len([]rune(middle)))
	head, middle, tail = likeEscaper.Replace(head), likeEscaper.Replace(middle), likeEscaper.Replace(tail)
	return d.oneOf("%"+middle+"%", "%"+middle+"%", head+middle+"%", "%"+middle+tail, head+middle+tail,
		head+"%"+tail, head+one+tail, "%"+head+"%"+tail+"%", "%"+middle+"_%", "_%"+tail)
}

// glob is a pattern for GLOB or IGLOB.
func (v vocabulary) glob(d dice) string {
	head, middle, tail := v.cut(d)
	return d.oneOf("*"+middle+"*", head+middle+"*", "*"+middle+tail, head+middle+tail, head+"*"+tail, "*"+middle+"?*", head+"[a-k]*",
		"*[^a-k]"+tail, "*"+middle+"[]%_é]*", head+"*[%]*"+tail, "[^*]*"+middle+"*")
}

// regexp has a literal that every match needs, or one that only seems to be needed.
func (v vocabulary) regexp(d dice) string {
	head, middle, tail := v.cut(d)
	_, other, _ := v.cut(d)
	head, middle, tail, other = regexp.QuoteMeta(head), regexp.QuoteMeta(middle), regexp.QuoteMeta(tail), regexp.QuoteMeta(other)
	return d.oneOf("", "", "(?i)", "(?i)", "(?m)") + d.oneOf(middle, "^"+head+middle, middle+tail+"$", head+".+"+tail, middle+"|"+other,
		"^"+head+"(x"+other+")?"+middle, "("+other+"){0,2}"+middle, head+"("+middle+")+"+tail, head+"(?i:"+middle+")"+tail,
		"("+middle+"|^.$)", `\b`+middle, "[a-k]"+tail+"$", head+"("+other+"|)"+middle)
}

// The addresses lie at the edges of the networks, which nest.
var (
	edgeAddresses = []string{"10.0.0.0", "10.0.0.1", "10.0.255.255", "10.1.0.0", "10.1.2.3", "10.255.255.255", "11.0.0.0", "9.255.255.255",
		"255.255.255.255", "::1", "2001:db8::", "2001:db8::1", "2001:db8:0:1::", "2001:db9::"}
	networks = []string{"10.0.0.0/8", "10.0.0.0/16", "10.1.0.0/16", "10.0.0.0/31", "10.1.2.3/32", "8.0.0.0/7", "128.0.0.0/1", "0.0.0.0/0",
		"2001:db8::/32", "2001:db8::/64", "2001:db8::1/128", "2001:db8::/31", "::/0"}
)

// constant fills one of the holes that a shape has.
func (v vocabulary) constant(d dice, hole string) string {
	head, middle, tail := v.cut(d)
	texts := map[string]string{"text": head + middle + tail, "prefix": head + middle, "infix": middle, "suffix": middle + tail,
		"like": v.like(d), "glob": v.glob(d), "regexp": v.regexp(d)}
	list := func(of string) string {
		var items []string
		for range pick(d, []int{1, 2, 3, 3, 5, 12}) {
			items = append(items, v.constant(d, of))
		}
		return strings.Join(items, ", ")
	}
	kind, folding, _ := strings.Cut(hole, " ")
	if text, found := texts[kind]; found {
		switch {
		case d.chance(10): // in the wrong case it may never hold
		case folding == "lower", folding == "any" && d.chance(40):
			text = strings.ToLower(text)
		case folding == "upper" && kind != "regexp", folding == "any" && d.chance(40):
			text = strings.ToUpper(text)
		}
		return fmt.Sprintf("%q", text)
	}
	switch kind {
	case "texts", "likes", "globs", "regexps":
		return list(strings.TrimSuffix(kind, "s") + " " + folding)
	case "wides", "floats", "networks":
		return list(strings.TrimSuffix(kind, "s"))
	case "addresses":
		return list("address")
	case "address":
		return "'" + pick(d, edgeAddresses) + "'"
	case "network":
		return "'" + pick(d, networks) + "'"
	case "small":
		return fmt.Sprint(d.between(1, 3))
	case "sign":
		return fmt.Sprint(d.between(-1, 1))
	case "wide":
		return fmt.Sprint(d.IntN(wideValues))
	case "low":
		return fmt.Sprint(d.between(-2, wideValues/2))
	case "high":
		return fmt.Sprint(d.between(wideValues/2, wideValues))
	case "range":
		low := d.between(-2, wideValues-10)
		return fmt.Sprint(low, " AND ", low+pick(d, []int{0, 5, 15, 30, 50}))
	case "float":
		return d.oneOf("-0.25", "0.0", "0.5", "0.5", "1.25", "2.0")
	case "seconds":
		return fmt.Sprint(pick(d, []int{2, 3, 5, 8, 12, 20}), "s")
	case "events":
		return fmt.Sprint(d.between(3, 12))
	}
	panic("no constant for the hole " + hole)
}
