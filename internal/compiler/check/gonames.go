package check

import (
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
)

func goName(name string) string { return goname.Exported(name) }

// Names that every generated file has.
var (
	apiTypes     = []string{"Matcher", "NewMatcher", "Handlers", "Options", "Stats", "Optional"}
	matchMembers = []string{"Start", "End", "Clone"}
)

// takenTypeNames returns the names that a made-up event must keep clear of.
func (c *checker) takenTypeNames() uniqueNames {
	taken := uniqueNames{}
	for _, name := range apiTypes {
		taken[name] = 1
	}
	for name := range c.types {
		taken[goName(name)], taken[goName(name)+"Match"], taken[goName(name)+"Event"] = 1, 1, 1
	}
	return taken
}

// namespace is one scope of the generated code. It maps each Go name to what has taken it.
type namespace map[string]owner

type owner struct {
	kind, name string
	pos        ir.Pos // zero for a name of the generated API
}

func reserved(names ...string) namespace {
	space := namespace{}
	for _, name := range names {
		space[name] = owner{}
	}
	return space
}

// claim reports whether the Go name was still free.
func (c *checker) claim(space namespace, goName string, o owner) bool {
	other, taken := space[goName]
	switch {
	case !taken:
		space[goName] = o
	case other == owner{}:
		c.report.Errorf(o.pos, "%s %s would be %s in Go, a name that the generated code already uses", o.kind, o.name, goName).Hintf("%s", renameHints[o.kind])
	case other.kind == o.kind && other.name == o.name:
		c.report.Errorf(o.pos, "there is already a %s named %s, at %s", o.kind, o.name, other.pos).Hintf("%s", renameHints[o.kind])
	default:
		c.report.Errorf(o.pos, "%s %s and %s %s, at %s, would both be %s in Go", o.kind, o.name, other.kind, other.name, other.pos, goName).Hintf("%s", renameHints[o.kind])
	}
	return !taken
}

var renameHints = map[string]string{
	"event":     "rename it, and pick its records with FROM, as in: EVENT Other FROM /name { ... }",
	"field":     "rename one, and say where it is read from, as in: other string = name",
	"query":     "rename it",
	"parameter": "rename it",
	"set":       "rename it",
	"table":     "rename it",
	"column":    "rename it with AS",
	"variable":  "rename it, or choose the columns with RETURN",
}

// checkGoNames refuses names that would collide in the generated code.
func (c *checker) checkGoNames() {
	names := goname.Names{}
	types := reserved(apiTypes...)
	methods := reserved("PushJSON", "PushXML", "PushJSONFrom", "PushXMLFrom", "SetParam")
	if c.program.HasMeta() {
		types[names.MetaLookup()] = owner{}
	}
	claimEvent := func(e *ir.Event, o owner) {
		if c.claim(types, names.Event(e), o) && c.claim(methods, goname.Offer(e), o) && e.Query == nil {
			c.claim(methods, goname.PublicPush(e), o)
		}
	}
	for _, p := range c.program.Params {
		c.claim(methods, goname.Setter(p), owner{"parameter", p.Name, p.Pos})
	}
	for _, s := range c.program.Sets {
		o, fields := owner{s.Word(), s.Name, s.Pos}, namespace{}
		if c.claim(methods, goname.Replacer(s), o) && s.Table {
			c.claim(types, names.Row(s), o)
		}
		for _, f := range s.Fields {
			c.claim(fields, goname.Field(f), owner{"field", f.Name, f.Pos})
		}
	}
	for _, e := range c.program.Events {
		claimEvent(e, owner{"event", e.Name, e.Pos})
		fields := namespace{}
		for _, f := range e.Fields {
			c.claim(fields, goname.Field(f), owner{"field", f.Name, f.Pos})
		}
	}
	for _, q := range c.program.Queries {
		if o := (owner{"query", q.Name, q.Pos}); c.claim(types, names.Match(q), o) && q.Output != nil {
			claimEvent(q.Output, o)
		}
		columns := reserved(matchMembers...)
		for _, column := range q.Columns {
			kind := "column"
			if ref, ok := column.Expr.(*ir.VarRef); ok && ref.Var.Name == column.Name {
				kind = "variable"
			}
			c.claim(columns, goname.Column(column), owner{kind, column.Name, column.Pos})
		}
	}
}
