package ir

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Syntax is a language of patterns for texts.
type Syntax uint8

const (
	LikeSyntax Syntax = iota
	GlobSyntax
	RegexpSyntax
)

func (s Syntax) String() string { return [...]string{"like", "glob", "regexp"}[s] }

// TextMatch describes an operator that tests a text against patterns.
type TextMatch struct {
	Syntax Syntax
	Folds  bool // both sides are put in lower case
	// Any and All are its two forms. Any is also the test of a single pattern.
	Any, All Op
}

// NeedsAll reports whether op holds only if a text fits each of its patterns.
func (op Op) NeedsAll() bool { return op.Info().Match != nil && op.Info().Match.All == op }

// AsLike spells a LIKE pattern or a glob for LIKE, in lower case if the operator folds. A class of
// several characters becomes _, and the result is then not exact: more texts fit it.
func (m *TextMatch) AsLike(pattern string) (like string, exact bool) {
	if m.Folds {
		pattern = strings.ToLower(pattern)
	}
	if m.Syntax == LikeSyntax {
		return pattern, true
	}
	var b strings.Builder
	for exact = true; pattern != ""; {
		item := globItem(pattern)
		switch pattern = pattern[len(item):]; {
		case item == "*":
			b.WriteByte('%')
		case item == "?":
			b.WriteByte('_')
		case item[0] != '[' || item == "[":
			b.WriteString(likeEscaper.Replace(item))
		case utf8.RuneCountInString(item) == len("[x]") && !strings.ContainsRune(item, utf8.RuneError):
			b.WriteString(likeEscaper.Replace(item[1 : len(item)-1]))
		default:
			b.WriteByte('_')
			exact = false
		}
	}
	return b.String(), exact
}

var likeEscaper = strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`)

// globItem returns the class that starts a glob, or else its first byte. A ] that comes first in a
// class is a member.
func globItem(glob string) string {
	if members, ok := strings.CutPrefix(glob, "["); ok {
		members = strings.TrimPrefix(members, "^")
		if end := strings.IndexByte(members[min(1, len(members)):], ']'); end >= 0 {
			return glob[:len(glob)-len(members)+end+2]
		}
	}
	return glob[:1]
}

// CheckGlob refuses a class that is not closed, and a range that holds nothing.
func CheckGlob(glob string) error {
	for glob != "" {
		item := globItem(glob)
		if glob = glob[len(item):]; item == "[" {
			return errors.New("a [ is not closed")
		} else if item[0] != '[' {
			continue
		}
		members := []rune(strings.TrimPrefix(item[1:len(item)-1], "^"))
		for i := 0; i+2 < len(members); i++ {
			if members[i+1] != '-' {
				continue
			}
			if members[i] > members[i+2] {
				return fmt.Errorf("the range %q runs backwards", string(members[i:i+3]))
			}
			i += 2
		}
	}
	return nil
}
