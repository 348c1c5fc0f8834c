package syntax

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
)

// Spelling returns a file's text without its comments, and with one space for each stretch of them.
// Files with one spelling mean the same.
func Spelling(text string) string {
	var b strings.Builder
	var last lexer.Token
	for t := range scan("", text) {
		if t.Type == CommentToken {
			continue
		}
		if b.Len() > 0 && !touches(last, t) {
			b.WriteByte(' ')
		}
		b.WriteString(t.Value)
		last = t
	}
	return b.String()
}
