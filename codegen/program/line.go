package program

import (
	"encoding/json"
	"encoding/xml"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
)

// line is how a query's match is printed: fixed texts, with a value between each two.
type line struct {
	notation *notation
	texts    []string
	values   []member
	key      []member
}

// member is a field of a match's struct.
type member struct {
	name     string
	t        ir.Type
	nullable bool
}

// newLine leaves out the opening of a JSON line, which holds the query's name, and its close, which holds its META.
func newLine(q *ir.Query) *line {
	l := &line{notation: jsonNotation, texts: []string{""}}
	var columns []*ir.Column
	for _, c := range q.Columns {
		if c.Key {
			l.key = append(l.key, columnMember(c))
		} else {
			columns = append(columns, c)
		}
	}
	if q.Constructor != nil {
		l.notation = xmlNotation
		l.element(q.Constructor)
		l.text("\n")
		return l
	}
	for _, bound := range []string{"Start", "End"} {
		l.text(`,"` + strings.ToLower(bound) + `":`)
		l.value(member{name: bound, t: ir.Type{Kind: ir.Time}})
	}
	l.text(`,"match":{`)
	for i, c := range columns {
		l.text(memberName(i, c.Name))
		l.value(columnMember(c))
	}
	l.text("}")
	return l
}

func columnMember(c *ir.Column) member { return member{goname.Column(c), c.Expr.Type(), c.Nullable} }

func (l *line) named() bool    { return l.notation == jsonNotation }
func (l *line) text(s string)  { l.texts[len(l.texts)-1] += s }
func (l *line) value(m member) { l.values, l.texts = append(l.values, m), append(l.texts, "") }

func (l *line) element(e *ir.Element) {
	switch {
	case e.Tag != "":
		l.text("<" + e.Tag + ">")
		for _, part := range e.Parts {
			l.element(part)
		}
		l.text("</" + e.Tag + ">")
	case e.Column != nil:
		l.value(columnMember(e.Column))
	default:
		var escaped strings.Builder
		_ = xml.EscapeText(&escaped, []byte(e.Text)) // a Builder never fails
		l.text(escaped.String())
	}
}

// memberName is the text before the value of a JSON object's member.
func memberName(place int, name string) string {
	if place > 0 {
		return "," + quoteJSON(name) + ":"
	}
	return quoteJSON(name) + ":"
}

func quoteJSON(s string) string {
	quoted, _ := json.Marshal(s) // a string never fails
	return string(quoted)
}
