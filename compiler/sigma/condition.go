package sigma

// The grammar of a condition:
//
//	or   = and {"or" and}
//	and  = term {"and" term}
//	term = "not" term | "(" or ")" | ("1" | "all") "of" (pattern | "them") | name

import (
	"regexp"
	"slices"
	"strings"
)

// maxDepth bounds a condition's nesting, well inside the compiler's own limit.
const maxDepth = 40

// searches are the named parts of a detection or a filter.
type searches struct {
	names  []string
	byName map[string]*expr
}

type conditionParser struct {
	searches
	at      *node
	tokens  []string
	depth   int
	maxSize int
}

var conditionToken = regexp.MustCompile(`[()|]|[^\s()|]+`)

// parseCondition reads a condition, or a list of them, any of which may hold.
func parseCondition(condition *node, s searches, maxSize int) (*expr, error) {
	var parts []*expr
	size := 0
	for _, item := range condition.list() {
		p := conditionParser{searches: s, at: item, tokens: conditionToken.FindAllString(item.string(), -1), maxSize: maxSize}
		if slices.Contains(p.tokens, "|") {
			return nil, item.errorf("Sigma 2 has no aggregation in a condition: write a correlation")
		}
		e, err := p.or()
		switch {
		case err != nil:
			return nil, err
		case len(p.tokens) > 0:
			return nil, item.errorf("the condition has %q where it needs and, or, or its end", p.tokens[0])
		}
		if size += e.size; size > maxSize {
			return nil, tooLarge(item.line, "the condition", maxSize)
		}
		parts = append(parts, e)
	}
	e := or(parts...)
	if e.depth > maxDepth {
		return nil, tooDeep(condition)
	}
	return e, nil
}

func tooDeep(condition *node) error {
	return condition.errorf("the condition passes the limit of %d levels of nesting", maxDepth)
}

func (p *conditionParser) take(word string) bool {
	if len(p.tokens) == 0 || !strings.EqualFold(p.tokens[0], word) {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *conditionParser) or() (*expr, error)  { return p.chain("OR", p.and) }
func (p *conditionParser) and() (*expr, error) { return p.chain("AND", p.term) }

func (p *conditionParser) chain(op string, operand func() (*expr, error)) (*expr, error) {
	var parts []*expr
	for size := 0; len(parts) == 0 || p.take(op); {
		e, err := operand()
		if err != nil {
			return nil, err
		}
		if size += e.size; size > p.maxSize {
			return nil, tooLarge(p.at.line, "the condition", p.maxSize)
		}
		parts = append(parts, e)
	}
	return join(op, parts), nil
}

func (p *conditionParser) term() (*expr, error) {
	if p.depth++; p.depth > maxDepth {
		return nil, tooDeep(p.at)
	}
	defer func() { p.depth-- }()
	switch {
	case len(p.tokens) == 0:
		return nil, p.at.errorf("the condition ends where it needs a name")
	case p.take("not"):
		e, err := p.term()
		if err != nil {
			return nil, err
		}
		return not(e), nil
	case p.take("("):
		e, err := p.or()
		if err == nil && !p.take(")") {
			err = p.at.errorf("the condition lacks a )")
		}
		return e, err
	case len(p.tokens) > 2 && strings.EqualFold(p.tokens[1], "of"):
		quantity, pattern := p.tokens[0], p.tokens[2]
		p.tokens = p.tokens[3:]
		return p.quantified(strings.ToLower(quantity), pattern)
	}
	name := p.tokens[0]
	if p.tokens = p.tokens[1:]; p.byName[name] == nil {
		return nil, p.at.errorf("the condition names %q, which is not defined", name)
	}
	return p.byName[name], nil
}

func (p *conditionParser) quantified(quantity, pattern string) (*expr, error) {
	source := "^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$"
	if pattern == "them" {
		source = "^[^_]"
	}
	fits, err := regexp.Compile(source)
	if err != nil {
		return nil, p.at.errorf("the pattern %q: %v", pattern, err)
	}
	var parts []*expr
	for _, name := range p.names {
		if fits.MatchString(name) {
			parts = append(parts, p.byName[name])
		}
	}
	switch {
	case len(parts) == 0:
		return nil, p.at.errorf("the condition has %q, which fits no name", pattern)
	case quantity == "all":
		return and(parts...), nil
	case quantity == "1" || quantity == "any":
		return or(parts...), nil
	}
	return nil, p.at.errorf("the condition has %q, but Sigma has only \"1 of\" and \"all of\"", quantity+" of")
}
