package ir

import (
	"fmt"
	"strings"
)

// String prints a path that is read from a node. Paths that differ in meaning print differently.
func (p *Path) String() string {
	text := strings.Repeat("../", p.Up) + strings.TrimPrefix(formatSteps(p.Steps), "/")
	switch {
	case len(p.Steps) == 0:
		text += "."
	case p.Steps[0].Axis == Descendant:
		text = strings.Repeat("../", p.Up) + "." + formatSteps(p.Steps)
	}
	for _, other := range p.Else {
		text += " | " + other.String()
	}
	return text
}

func formatSteps(steps []*PathStep) string {
	var texts []string
	for _, s := range steps {
		if last := len(texts) - 1; s.Axis == InJSON && last >= 0 {
			inner := strings.TrimLeft(texts[last], "/")
			texts[last] = strings.TrimSuffix(texts[last], inner) + "json(" + inner + ")" + s.formatFilters()
		} else {
			texts = append(texts, "/"+s.String())
		}
	}
	return strings.Join(texts, "")
}

func (s *PathStep) String() string {
	text := "*"
	if s.Name != "" {
		text = FormatName(s.Name)
	}
	if s.Axis == InJSON {
		return "json(.)" + s.formatFilters()
	}
	return [...]string{Descendant: "/", Attribute: "@", ChildOrAttribute: "@?"}[s.Axis] + text + s.formatFilters()
}

func (s *PathStep) formatFilters() (text string) {
	for _, f := range s.Filters {
		if f.Cond == nil {
			text += fmt.Sprintf("[%d]", f.Position)
		} else {
			text += "[" + FormatExpr(f.Cond, nil) + "]"
		}
	}
	return text
}

func (p *TreePattern) String() string {
	text, joint := p.Root.String(), " where "
	if p.Bare {
		text = "_"
		for _, b := range p.Bindings {
			text = b.String()
		}
	}
	for _, term := range p.Where {
		text, joint = text+joint+FormatExpr(term.Expr, nil), " and "
	}
	for _, other := range p.Or {
		text += " | " + other.String()
	}
	return text
}

func (b *Branch) String() string {
	if b.Children == nil {
		return formatSteps(b.Path.Steps)
	}
	return formatSteps(b.Path.Steps) + "{" + b.Children.String() + "}"
}

func (n *AnyNode) String() string {
	if n.Binding == nil {
		return "_"
	}
	return n.Binding.String()
}

func (s *SiblingSeq) String() string { return joinSiblings(s.Parts, ", ") }
func (s *SiblingOr) String() string  { return joinSiblings(s.Parts, " | ") }

func (s *SiblingRepeat) String() string {
	mark := "+"
	if s.Optional && s.Many {
		mark = "*"
	} else if s.Optional {
		mark = "?"
	}
	if _, nested := s.Body.(*SiblingRepeat); nested {
		return "(" + s.Body.String() + ")" + mark
	}
	return joinSiblings([]Siblings{s.Body}, "") + mark
}

func joinSiblings(parts []Siblings, separator string) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.String()
		switch part.(type) {
		case *SiblingSeq, *SiblingOr:
			texts[i] = "(" + texts[i] + ")"
		}
	}
	return strings.Join(texts, separator)
}

func (b *Binding) String() string    { return "$" + strings.TrimPrefix(b.Name, "$") }
func (e *NodeText) String() string   { return e.Path.String() }
func (e *NodeExists) String() string { return "exists(" + e.Path.String() + ")" }

func (e *BindingRef) String() string {
	text := e.Binding.String()
	if e.Prev {
		text = "prev(" + text + ")"
	}
	if e.Tag {
		text = "tag(" + text + ")"
	}
	return text
}

func (e *BindingAggregate) String() string { return fmt.Sprintf("%s(%s)", e.Func, e.Binding) }
