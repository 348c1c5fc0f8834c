package check

import (
	"regexp"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

// xmlName is the names that every XML reader takes without a declared namespace.
var xmlName = regexp.MustCompile(`^[\pL_][\pL\p{Nd}\pM_.-]*$`)

// constructor turns the values of a stream's element into columns, named after their tags.
type constructor struct {
	*stream
	sure  ir.VarSet
	taken uniqueNames
}

func (s *stream) newConstructor() constructor {
	c := constructor{s, ir.Sure(s.Pattern), uniqueNames{}}
	for _, name := range matchMembers {
		c.taken.claim(name)
	}
	return c
}

func (c constructor) element(written *syntax.Element) *ir.Element {
	element := &ir.Element{Tag: written.Tag.Text}
	if !xmlName.MatchString(element.Tag) {
		c.report.Errorf(written.Tag.Pos, "%q cannot be an element's tag", element.Tag).Hintf("start with a letter, and go on with letters, digits, _ - and .")
	}
	for _, part := range written.Parts {
		if part.Element != nil {
			element.Parts = append(element.Parts, c.element(part.Element))
		} else if value := c.value(element.Tag, part.Value); value != nil {
			element.Parts = append(element.Parts, value)
		}
	}
	return element
}

func (c constructor) value(tag string, written syntax.Expr) *ir.Element {
	e := c.in(&streamScope{stream: c.stream, slots: c.stepSlots()}).Column(written)
	if e == nil {
		return nil
	}
	if constant, ok := e.(*ir.Const); ok && (constant.Null || constant.T.Kind == ir.String) {
		return &ir.Element{Text: constant.String}
	}
	return &ir.Element{Column: c.addColumn(c.taken.claim(tag), written.At(), e, c.sure)}
}
