package syntax

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
)

// spell writes out a file's tokens, with one space for each stretch of spaces and comments.
func spell(chunks [][]lexer.Token) string {
	var b strings.Builder
	var last lexer.Token
	for _, chunk := range chunks {
		for _, t := range chunk {
			if b.Len() > 0 && !Touches(last, t) {
				b.WriteByte(' ')
			}
			b.WriteString(t.Value)
			last = t
		}
	}
	return b.String()
}
