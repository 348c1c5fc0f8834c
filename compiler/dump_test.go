package compiler_test

import (
	"fmt"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
)

// dump prints all that the later passes take from a program, for golden files.
func dump(p *ir.Program) string {
	var d dumper
	for _, input := range p.Inputs {
		d.printf("input %s %q%s\n", input.Name, input.Address, when(input.Time != nil, " time "+path(input.Time)))
	}
	for _, e := range p.Events {
		if e.From != nil || e.Line != "" || e.Input != nil || strings.Contains(fields(e), "=") {
			d.event(e)
		}
	}
	for _, q := range p.Queries {
		d.query(q)
	}
	return d.String()
}

type dumper struct{ strings.Builder }

func (d *dumper) printf(format string, args ...any) { fmt.Fprintf(d, format, args...) }

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func each[T any](items []T, separator string, format func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = format(item)
	}
	return strings.Join(texts, separator)
}

func (d *dumper) event(e *ir.Event) {
	d.printf("event %s", e.Name)
	switch {
	case e.From != nil:
		d.printf(" from %s", e.From)
	case e.Line != "":
		d.printf(" from line %s", e.Line)
	case e.Input != nil:
		d.printf(" from $%s", e.Input.Name)
	}
	d.printf("\n  %s\n", fields(e))
}

func fields(e *ir.Event) string {
	return each(e.Fields, "\n  ", func(f *ir.Field) string {
		text := f.Name + " " + f.Type.String() + when(f.Optional, "?") + when(f.Path != nil, " = "+path(f.Path))
		switch {
		case f.Capture == nil:
			return text
		case f.Capture.Value == nil:
			return text + " = " + f.Capture.Pattern.String()
		}
		return text + " = " + expr(f.Capture.Value) + " of $" + f.Capture.Pattern.Name
	})
}

func (d *dumper) query(q *ir.Query) {
	d.printf("%s: %s\n", q.Name, ir.FormatPattern(q.Pattern, nil))
	d.conditions(q.Pattern)
	for _, v := range q.Vars {
		if v.Key != nil {
			d.printf("  key of %s: %s\n", v.Name, each(v.Key, ", ", expr))
		}
	}
	if q.Having != nil {
		d.printf("  having %s\n", expr(q.Having))
	}
	modes := when(q.Window != ir.Forever, " within "+when(q.Each, "each ")+ir.FormatDuration(q.Window)) + when(q.EventWindow > 0, fmt.Sprintf(" within %d events", q.EventWindow)) +
		when(q.Selection != ir.MatchNext, " "+q.Selection.String()) + when(q.Context != ir.Continuous, " "+q.Context.String()) +
		when(q.Suppress != ir.Never, " suppress "+ir.FormatDuration(q.Suppress)) + when(q.Hidden, " hidden")
	d.printf("%s", when(modes != "", " "+modes+"\n"))
	for _, t := range q.Triggers() {
		d.printf("  %suntil %s(%s) key %s\n", when(t == q.SuppressUntil, "suppress "), t.Event.Name, each(t.Conds, " AND ", cond), each(t.Key, ", ", expr))
	}
	d.results(q)
}

func (d *dumper) results(q *ir.Query) {
	if strings.Contains(q.Text, "RETURN") || strings.HasPrefix(q.Name, "Default") || q.Constructor != nil {
		for _, c := range q.Columns {
			d.printf("  column %s %s%s = %s\n", c.Name, c.Expr.Type(), when(c.Nullable, "?"), expr(c.Expr))
		}
	}
	for i, e := range q.Exports {
		f := q.Output.Fields[i]
		d.printf("  export %s %s%s = %s\n", f.Name, f.Type, when(f.Optional, "?"), expr(e))
	}
	if q.Constructor != nil {
		d.printf("  builds %s\n", element(q.Constructor))
	}
}

func (d *dumper) conditions(p ir.Pattern) {
	switch p := p.(type) {
	case *ir.Step:
		for _, c := range p.Conds {
			d.printf("  on %s: %s\n", p.Var.Name, cond(c))
		}
	case *ir.Not:
		for _, c := range p.Conds {
			d.printf("  on NOT %s: %s\n", p.Var.Name, cond(c))
		}
	}
	for _, part := range ir.Parts(p) {
		d.conditions(part)
	}
}

func cond(c *ir.Cond) string {
	return expr(c.Expr) + each(c.Awaits, "", func(a ir.Await) string {
		return " [after " + each(a.Steps, "|", func(s *ir.Step) string { return s.Var.Name }) + "]"
	})
}

func expr(e ir.Expr) string { return ir.FormatExpr(e, nil) }

func path(p *ir.Path) string {
	if p == nil {
		return ""
	}
	return p.String()
}

func element(e *ir.Element) string {
	switch {
	case e.Tag != "":
		return "<" + e.Tag + "(" + each(e.Parts, ", ", element) + ")/>"
	case e.Column != nil:
		return e.Column.Name
	}
	return fmt.Sprintf("%q", e.Text)
}
