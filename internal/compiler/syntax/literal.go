package syntax

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Parse reads a number, a duration, a percentage, a string, TRUE, FALSE or NULL.
func (l *Literal) Parse(lex *lexer.PeekingLexer) (err error) {
	t := *lex.Peek()
	l.Pos = place(t.Pos)
	if is(t, "-") && second(lex).Value == "9223372036854775808" { // the one int that has no opposite
		lex.Next()
		t.Type, t.Value = NumberToken, "-"+lex.Peek().Value
	}
	switch {
	case t.Type == NumberToken && unitOf(second(lex).Value) != 0:
		lex.Next()
		t.Value += lex.Peek().Value
		l.Value, err = duration(t)
	case t.Type == NumberToken:
		l.Value, err = number(t, t.Value)
	case t.Type == PercentToken:
		l.Value, err = percentage(t)
	case t.Type == DurationToken:
		l.Value, err = duration(t)
	case t.Type == StringToken:
		l.Value = &ir.Const{T: ir.Type{Kind: ir.String}}
		l.Value.String, err = unquote(t)
	case is(t, "TRUE", "FALSE"):
		l.Value = &ir.Const{T: ir.Type{Kind: ir.Bool}, Bool: is(t, "TRUE")}
	case is(t, "NULL"):
		l.Value = &ir.Const{T: ir.Type{Kind: ir.Bool}, Null: true}
	default:
		return participle.NextMatch
	}
	lex.Next()
	return err
}

func number(t lexer.Token, text string) (*ir.Const, error) {
	text = strings.ReplaceAll(text, "_", "")
	digits, hex := strings.CutPrefix(text, "0x")
	if !hex && strings.ContainsAny(text, ".eE") {
		value, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return nil, failure(t, "this number is too large for a float", "")
		}
		return &ir.Const{T: ir.Type{Kind: ir.Float}, Float: value}, nil
	}
	base := 10
	if hex {
		base = 16
	}
	value, err := strconv.ParseInt(digits, base, 64)
	if err != nil {
		return nil, failure(t, "this number does not fit in an int", "write it with a decimal point to make it a float")
	}
	return &ir.Const{T: ir.Type{Kind: ir.Int}, Int: value}, nil
}

// percentage shifts the decimal point in the text, so that 7% is the same float as 0.07.
func percentage(t lexer.Token) (*ir.Const, error) {
	digits := strings.TrimSuffix(t.Value, "%")
	if strings.ContainsAny(digits, "eE") {
		return nil, failure(t, "a percentage cannot have an exponent", "")
	}
	return number(t, digits+"e-2")
}

var units = map[string]time.Duration{
	"ns": time.Nanosecond, "nanosecond": time.Nanosecond,
	"us": time.Microsecond, "µs": time.Microsecond, "μs": time.Microsecond, "microsecond": time.Microsecond,
	"ms": time.Millisecond, "millisecond": time.Millisecond,
	"s": time.Second, "sec": time.Second, "second": time.Second,
	"m": time.Minute, "min": time.Minute, "minute": time.Minute,
	"h": time.Hour, "hr": time.Hour, "hour": time.Hour,
	"d": 24 * time.Hour, "day": 24 * time.Hour, "week": 7 * 24 * time.Hour,
}

// unitOf returns 0 for a word that is no unit.
func unitOf(word string) time.Duration {
	word = strings.ToLower(word)
	if len(word) > 2 && units[word] == 0 {
		word = strings.TrimSuffix(word, "s")
	}
	return units[word]
}

// duration reads one or more numbers, each with its unit: 1.5h or 1h30m.
func duration(t lexer.Token) (*ir.Const, error) {
	const longestText = 64
	isAmount := func(r rune) bool { return isDigit(r) || r == '.' }
	total := new(big.Rat)
	for rest := strings.ReplaceAll(t.Value, "_", ""); rest != ""; {
		digits := rest[:span(rest, isAmount)]
		word := rest[len(digits):][:span(rest[len(digits):], func(r rune) bool { return !isAmount(r) })]
		rest = rest[len(digits)+len(word):]
		amount, ok := new(big.Rat).SetString(digits[:min(len(digits), longestText)])
		if !ok || unitOf(word) == 0 || len(t.Value) > longestText {
			return nil, failure(t, fmt.Sprintf("%s is neither a number nor a duration", shorten(t.Value)), "the units are ns, us, ms, s, m, h and d")
		}
		total.Add(total, amount.Mul(amount, big.NewRat(int64(unitOf(word)), 1)))
	}
	nanoseconds := new(big.Int).Quo(total.Num(), total.Denom())
	if !nanoseconds.IsInt64() {
		return nil, failure(t, "a duration cannot be longer than 292 years", "")
	}
	return &ir.Const{T: ir.Type{Kind: ir.Duration}, Int: nanoseconds.Int64()}, nil
}

func unquote(t lexer.Token) (string, error) {
	if t.Value[0] == '\'' {
		return t.Value[1 : len(t.Value)-1], nil
	}
	text, err := strconv.Unquote(t.Value)
	if err != nil {
		return "", failure(t, "this string has an unknown escape", `double the backslash, or use 'single quotes', which have no escapes`)
	}
	return text, nil
}

// Text is a string literal where no other will do.
type Text struct {
	Pos   ir.Pos
	Value string
}

// Parse implements participle.Parseable.
func (s *Text) Parse(lex *lexer.PeekingLexer) (err error) {
	if lex.Peek().Type != StringToken {
		return participle.NextMatch
	}
	t := *lex.Next()
	s.Pos = place(t.Pos)
	s.Value, err = unquote(t)
	return err
}
