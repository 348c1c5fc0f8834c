package syntax

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/cepgen/cepgen/compiler/diag"
)

// explain reports a parser's error in the user's terms.
func (p *parser) explain(err error, chunk []lexer.Token) {
	if e, ok := errors.AsType[*syntaxError](err); ok {
		p.report.Errorf(place(e.pos), "%s", e.message).Hintf("%s", e.hint)
	} else if e, ok := errors.AsType[*missingError](err); ok {
		p.unexpected(e.found, e.expected, chunk)
	} else if e, ok := errors.AsType[*participle.UnexpectedTokenError](err); ok {
		p.unexpected(e.Unexpected, expectation(e), chunk)
	} else { // participle gives up on a list of a million items
		p.report.Errorf(place(chunk[0].Pos), "this statement is too long to parse")
	}
}

func (p *parser) unexpected(found lexer.Token, expected string, chunk []lexer.Token) {
	if found.Type == UnclosedToken {
		p.report.Errorf(place(found.Pos), "this %s is not closed on its line", found.Value[:1])
		return
	}
	index := slices.IndexFunc(chunk, func(t lexer.Token) bool { return t.Pos == found.Pos })
	if index < 0 {
		index = len(chunk)
	}
	var before lexer.Token
	if index > 0 {
		before = chunk[index-1]
	}
	what := fmt.Sprintf("%q", shorten(found.Value))
	switch {
	case found.EOF():
		what = "the end of the statement"
	case found.Type == StringToken:
		what = "the string " + shorten(found.Value)
	}
	fix := habitFix(chunk[:index], chunk[index:])
	if fix == "" || p.streams {
		fix = p.likelyFix(before, found)
	}
	p.report.Errorf(place(found.Pos), "expected %s, found %s", expected, what).Hintf("%s", fix)
}

// ruleWords says what the grammar's rules stand for. Keys are in lower case.
var ruleWords = func() map[string]string {
	words := map[string]string{}
	for text, rules := range map[string]string{
		"an expression":                       "expr disjunction conjunction negation sum product operand item patternset",
		"a pattern":                           "pattern eitherpattern thenpattern bothpattern notpattern",
		"an event type":                       "steppattern trigger",
		"a name":                              "name member nodename typename param define metaentry set table",
		"a Go type, such as Order or geo.Fix": "binding",
		"a package's path in quotes":          "import",
		"a name that starts with $":           "dollarname treepattern input stream",
		"a path such as /order, or a $name":   "regular eitherregular thenregular atomregular",
		"a path such as /order, or LINE":      "from",
		"a path":                              "path",
		"a string":                            "text",
		"a number":                            "literal",
		"IN, BETWEEN, LIKE, GLOB or MATCHES":  "namedtest",
		"a list in parentheses, or CIDR":      "valuelist",
		"a type such as int, string or time":  "fieldtype",
		"a layout in quotes, s, ms, us or ns": "timeformat",
		"a duration, EACH and a duration, n EVENTS or FOREVER": "window",
		"a duration or UNTIL":                 "quietspell",
		"pattern or stream":                   "creation",
		"{<tag(...)/>} or = <tag(...)/>":      "constructor",
		"an element such as <tag(...)/>":      "element",
		"an element or a value":               "part",
		"time(...), count(...) or until(...)": "streamwindow",
	} {
		for rule := range strings.FieldsSeq(rules) {
			words[rule] = text
		}
	}
	return words
}()

// expectation rewords the first item of the grammar that participle says should have followed.
func expectation(e *participle.UnexpectedTokenError) string {
	const marker = " (expected "
	message := e.Message()
	start := strings.LastIndex(message, marker)
	if start < 0 {
		return "something else"
	}
	rest := strings.TrimLeft(message[start+len(marker):], "(")
	if literal, ok := strings.CutPrefix(rest, `"`); ok {
		literal, _, _ = strings.Cut(literal, `"`)
		if span(literal, isNamePart) > 0 {
			return literal
		}
		return `"` + literal + `"`
	}
	if words, ok := ruleWords[strings.ToLower(rest[:span(rest, isNamePart)])]; ok {
		return words
	}
	return "something else"
}

var symbolFixes = map[string]string{
	"==": "write = to compare",
	"&&": "write AND",
	"&":  "write AND",
	"||": "write OR",
	"!":  "write NOT",
	"->": "write ; for one step after another",
	"//": "a comment starts with -- or #",
	"#":  "put a space before a comment",
	"‘":  "use straight quotes",
	"“":  "use straight quotes",
}

func (p *parser) likelyFix(before, found lexer.Token) string {
	switch {
	case symbolFixes[found.Value] != "":
		return symbolFixes[found.Value]
	case before.Type == PercentToken && !isStructural(found) && !found.EOF():
		return "a % that touches a number is a percentage; put a space before it for a remainder"
	case before.Type == StringToken && found.Type == StringToken:
		return `to put a ' in a string, use double quotes: "it's"`
	case is(before, "*", "+", "?", "}") && is(found, "*", "+", "?", "{"):
		return "to repeat a repetition, put it in parentheses"
	case is(before, "*", "+", "?", "}") && isName(found) && !isStructural(found) && nearKeyword(found, p.streams) == "":
		return "a variable comes before its repetition, as in A a+"
	case is(before, ";") && !p.streams:
		return "; stands between the steps of a pattern, not after the last"
	case is(found, "{") && !p.streams && isName(before):
		return "a repeat count is written {n}, {n,} or {n,m}"
	case before.Type == NumberToken && found.Type == WordToken && nearKeyword(found, p.streams) == "" && !isStructural(found):
		return "the units of a duration are ns, us, ms, s, m, h and d"
	case is(before, "WITHIN", "SUPPRESS", "{", ",") && isName(found) && p.file.hasParam(found.Value):
		return "a parameter can stand only in a condition or a column; bound the run with a constant, and narrow it in WHERE or HAVING"
	case is(before, "CASE") && inCapitals(before):
		return "write CASE WHEN x = 1 THEN ... END"
	case is(before, "FILE") && found.Type == StringToken:
		return "a set has a type before its file, as in: SET blocked ip FILE 'blocked.txt'"
	case is(found, ":"):
		return "a field is declared as: name type"
	}
	for _, t := range []lexer.Token{found, before} {
		if word := nearKeyword(t, p.streams); word != "" {
			return fmt.Sprintf("did you mean %s?", word)
		}
	}
	if is(before, clauseWords...) && !inCapitals(before) && !p.streams {
		return fmt.Sprintf("%s is a keyword here; as a name, write `%s`", before.Value, before.Value)
	}
	return ""
}

func (f *File) hasParam(name string) bool {
	return slices.ContainsFunc(f.Statements, func(s *Statement) bool { return s.Param != nil && s.Param.Name.Text == name })
}

// nearKeyword returns the keyword that t misspells, if any.
func nearKeyword(t lexer.Token, streams bool) string {
	keywords := slices.Concat(clauseWords, statementWords, []string{"FROM", "EVENTS", "BETWEEN", "MATCHES", "LIKE", "FOREVER"})
	if streams {
		keywords = strings.Fields("create pattern stream from match join where having within context time count until")
	}
	if t.Type != WordToken || len(t.Value) < 4 || is(t, keywords...) || is(t, FieldTypes...) {
		return ""
	}
	return diag.Nearest(t.Value, keywords)
}

func shorten(text string) string {
	const longest = 40
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "..."
	}
	return text
}
