package syntax

import (
	"slices"

	"github.com/alecthomas/participle/v2/lexer"
)

// lookahead is how many tokens it takes to be sure that a statement starts, since a field or a
// type may be called event or query.
const lookahead = 4

// splitter cuts a file's tokens wherever a statement surely starts. A chunk may still hold several.
// It applies the limits as it goes, before the grammar, whose recursion has no bound of its own.
type splitter struct {
	*parser
	chunks  [][]lexer.Token
	tokens  []lexer.Token // of the open chunk
	settled int           // of tokens, how many are known to belong to it
	queries int

	braces, brackets, prefixes, cases int
}

// split returns nothing for a file that is past a limit.
func (p *parser) split() (chunks [][]lexer.Token, ok bool) {
	s := splitter{parser: p, queries: p.limits.QueriesSoFar}
	for t := range scan(p.file.Name, p.file.Text) {
		if t.Type == CommentToken {
			p.file.Comments = append(p.file.Comments, t)
			continue
		}
		if s.tokens == nil {
			p.streams = startsStream(t)
		}
		if s.tokens = append(s.tokens, t); len(s.tokens)-s.settled == lookahead && !s.settle() {
			return nil, false
		}
	}
	for s.settled < len(s.tokens) {
		if !s.settle() {
			return nil, false
		}
	}
	if s.tokens != nil {
		s.chunks = append(s.chunks, s.tokens)
	}
	return s.chunks, true
}

// settle decides which chunk the next token belongs to, and reports whether it is within the limits.
func (s *splitter) settle() bool {
	rest := s.tokens[s.settled:]
	if s.settled > 0 && s.starts(s.tokens[s.settled-1], rest) {
		s.chunks = append(s.chunks, s.tokens[:s.settled])
		s.tokens, s.settled, s.braces, s.brackets, s.cases = slices.Clone(rest), 0, 0, 0, 0
	}
	if s.settled > 0 {
		s.nestCase(s.tokens[s.settled-1], rest[0])
	}
	if s.settled++; s.settled == 1 && startsQuery(rest) {
		if s.queries++; s.queries > s.limits.MaxQueries {
			s.report.Limit(place(rest[0].Pos), "the number of queries", s.limits.MaxQueries, "", "--max-queries")
			return false
		}
	}
	if s.nest(rest[0]); max(s.brackets+s.cases, s.prefixes) > s.limits.Depth {
		s.report.Limit(place(rest[0].Pos), "nesting", s.limits.Depth, " levels", "--max-query-depth")
		return false
	}
	return true
}

func (s *splitter) nest(t lexer.Token) {
	if s.prefixes++; !is(t, "NOT", "¬", "-") {
		s.prefixes = 0
	}
	switch t.Value {
	case "{":
		s.braces, s.brackets = s.braces+1, s.brackets+1
	case "}":
		s.braces, s.brackets = s.braces-1, max(s.brackets-1, 0)
	case "(", "[":
		s.brackets++
	case ")", "]":
		s.brackets = max(s.brackets-1, 0)
	}
}

func (s *splitter) starts(before lexer.Token, rest []lexer.Token) bool {
	switch {
	case s.streams && is(before, ";"):
		return true
	case is(rest[0], "PATTERN"):
		return is(before, "}") && s.braces <= 0
	case is(rest[0], "IMPORT") && len(rest) > 1 && rest[1].Type == StringToken:
		return true
	case len(rest) < lookahead || is(before, ".", "/", "//", "@"):
		return false
	case is(rest[0], "CREATE"):
		return is(rest[1], "PATTERN", "STREAM") && isDollar(rest[2])
	case !isName(rest[1]) || isStructural(rest[1]) && inCapitals(rest[1]) || s.braces > 0 && is(rest[1], FieldTypes...):
		return false
	case is(rest[0], "PARAM"):
		return !isStructural(rest[1]) && (is(rest[2], "=") || is(rest[2], ParamTypes...) && is(rest[3], "="))
	case is(rest[0], "QUERY"):
		return is(rest[2], "PATTERN") || is(rest[2], "PRIVATE") && is(rest[3], "PATTERN")
	case is(rest[0], namingWords...):
		return !s.streams && s.braces <= 0 && startsNaming(before, rest)
	}
	return is(rest[0], "EVENT") && (is(rest[2], "FROM", "=") || is(rest[2], "{") && rest[3].Type != NumberToken)
}

func startsQuery(tokens []lexer.Token) bool {
	return is(tokens[0], "QUERY", "PATTERN") || len(tokens) > 1 && is(tokens[0], "CREATE") && is(tokens[1], "STREAM")
}
