package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

func (c *checker) declareParam(s *syntax.Param) {
	name := s.Name
	if other := c.params[name.Text]; other != nil {
		c.report.Errorf(name.Pos, "parameter %s is already declared, at %s", name.Text, other.Pos)
		return
	}
	value := c.paramDefault(s)
	if value == nil {
		c.broken[name.Text] = true
		return
	}
	c.params[name.Text] = &ir.Param{Name: name.Text, Pos: name.Pos, Default: value}
	c.program.Params = append(c.program.Params, c.params[name.Text])
}

// paramDefault returns nil after an error.
func (c *checker) paramDefault(s *syntax.Param) *ir.Const {
	checker := c.in(constantScope{c, "a parameter's first value"})
	value := checker.Value(s.Value)
	if s.Type != nil && value != nil {
		kind, known := paramKind(s.Type.Text)
		if !known {
			note := c.report.Errorf(s.Type.Pos, "unknown type %s", s.Type.Text)
			if own := foreignTypes[strings.ToLower(s.Type.Text)]; own != "" {
				note.Hintf("did you mean %s?", own)
			}
			note.Choices("the types are", syntax.ParamTypes)
			return nil
		}
		value = checker.As(s.Value.At(), "parameter "+s.Name.Text, value, ir.Type{Kind: kind})
	}
	constant, ok := value.(*ir.Const)
	if value != nil && (!ok || constant.Null) {
		c.report.Errorf(s.Value.At(), "a parameter's first value must be a constant, and not null")
		return nil
	}
	return constant
}

func paramKind(name string) (kind ir.Kind, known bool) {
	if strings.EqualFold(name, "duration") {
		return ir.Duration, true
	}
	kind, known = fieldKinds[strings.ToLower(name)]
	return kind, known
}

// global resolves a name that belongs to no query. A local name hides it, unless the two could be
// mistaken for each other. The expression is nil after an error.
func (c *checker) global(r *syntax.Ref, isVariable bool, event *ir.Event) (e ir.Expr, found bool) {
	name := r.Parts[0]
	isField := event != nil && c.hasField(event, name.Text)
	switch param := c.params[name.Text]; {
	case isVariable:
	case param != nil && len(r.Parts) == 1 && isField:
		c.report.Errorf(name.Pos, "%s is both a field of %s and a parameter", name.Text, event.Name).Hintf("rename the parameter, at %s", param.Pos)
		return nil, true
	case param != nil && len(r.Parts) == 1:
		c.read[param] = true
		return param, true
	case isField:
	case c.sets[name.Text] != nil:
		c.refuseBareSet(name)
		return nil, true
	case c.broken[name.Text]:
		return nil, true
	default:
		return c.goConstant(r)
	}
	return nil, false
}

func (c *checker) paramNames() []string { return slices.Sorted(maps.Keys(c.params)) }

func (c *checker) warnOfUnreadParams() {
	for _, param := range c.program.Params {
		if !c.read[param] && c.report.ErrorCount() == 0 {
			c.report.Warnf(param.Pos, "no query reads the parameter %s", param.Name)
		}
	}
}

// constantScope has no names but those of Go's constants.
type constantScope struct {
	*checker
	what string // for messages
}

func (s constantScope) Ref(r *syntax.Ref) ir.Expr {
	if e, found := s.goConstant(r); found {
		return e
	}
	return s.refuse(r)
}

func (s constantScope) Path(p *syntax.Path) ir.Expr                 { return s.refuse(p) }
func (s constantScope) Summary(_ string, call *syntax.Call) ir.Expr { return s.refuse(call) }

func (s constantScope) refuse(at syntax.Node) ir.Expr {
	s.report.Errorf(at.At(), "%s must be a constant", s.what).Hintf("text goes in quotes")
	return nil
}
