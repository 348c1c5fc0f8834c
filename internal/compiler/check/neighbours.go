package check

import (
	"maps"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
)

// checkNeighbours refuses names that the generated file's package already has.
func (c *checker) checkNeighbours() {
	if c.site.Output == "" || len(c.program.Queries) == 0 {
		return
	}
	c.program.Neighbours = slices.Sorted(maps.Keys(c.folder().Declared))
	names := goname.Names{Prefix: c.site.Prefix}
	matcher := names.Public("Matcher")
	const prefix = "give the generated names a prefix, as in --prefix Rules"
	api := owner{"query", c.program.Queries[0].Name, c.program.Queries[0].Pos}
	for _, name := range []string{matcher, names.Constructor(), names.Public("Handlers"), names.Public("Options"), names.Public("Stats"), names.Public("Optional")} {
		if !c.avoid(name, api, prefix) && c.folder().Declared[name].Generated {
			return // the rest would say the same
		}
	}
	if c.program.HasMeta() {
		c.avoid(names.MetaLookup(), api, prefix)
	}
	for _, e := range c.program.Events {
		o := owner{"event", e.Name, e.Pos}
		if e.Struct == nil {
			c.avoid(names.Event(e), o, "bind the event to that type with EVENT "+ir.FormatName(e.Name)+" = "+names.Event(e)+", or rename it, or "+prefix)
		}
		c.avoid(matcher+"."+goname.PublicPush(e), o, "rename one")
	}
	for _, q := range c.program.Queries {
		o := owner{"query", q.Name, q.Pos}
		if c.avoid(names.Match(q), o, "rename it, or "+prefix); q.Output != nil {
			c.avoid(names.Event(q.Output), o, "rename it, or "+prefix)
		}
	}
	for _, s := range c.program.Sets {
		o := owner{s.Word(), s.Name, s.Pos}
		if c.avoid(matcher+"."+goname.Replacer(s), o, "rename one"); s.Table {
			c.avoid(names.Row(s), o, "rename it, or "+prefix)
		}
	}
	for _, p := range c.program.Params {
		c.avoid(matcher+"."+goname.Setter(p), owner{"parameter", p.Name, p.Pos}, "rename one")
	}
}

// avoid reports whether a name is free. Another generated file may be about to go, so it earns only a warning.
func (c *checker) avoid(goName string, o owner, hint string) bool {
	d, taken := c.folder().Declared[goName]
	report := c.report.Errorf
	if d.Generated {
		report = c.report.Warnf
	}
	if taken {
		report(o.pos, "%s %s needs the Go name %s, which is already declared at %s", o.kind, o.name, goName, d.Position).Hintf("%s", hint)
	}
	return !taken
}
