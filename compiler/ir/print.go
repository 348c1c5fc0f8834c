package ir

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// FormatExpr prints e on one line, much as a query would spell it. Expressions that differ in
// meaning print differently, given distinct names. A nil name stands for each variable's own.
//
// A field of the event at hand has no variable before it, and one that is read ahead is next(v.f).
func FormatExpr(e Expr, name func(*Var) string) string {
	p := printer{name: name}
	p.expr(e, 0)
	return p.String()
}

// FormatPattern prints p on one line, without its conditions.
func FormatPattern(p Pattern, name func(*Var) string) string {
	out := printer{name: name}
	out.pattern(p, false)
	return out.String()
}

// FormatDuration prints d in the largest unit that divides it.
func FormatDuration(d time.Duration) string {
	if d == 0 {
		return "0s"
	}
	sizes := []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second, time.Millisecond, time.Microsecond}
	for i, unit := range []string{"d", "h", "m", "s", "ms", "us"} {
		if d%sizes[i] == 0 {
			return fmt.Sprintf("%d%s", int64(d/sizes[i]), unit)
		}
	}
	return fmt.Sprintf("%dns", int64(d))
}

// FormatName puts a name in backquotes unless it is a plain word.
func FormatName(name string) string {
	plain := name != "" && !reservedWords[strings.ToLower(name)]
	for i, r := range name {
		plain = plain && (r == '_' || r == '$' || unicode.IsLetter(r) || i > 0 && unicode.IsDigit(r))
	}
	if plain {
		return name
	}
	quoted := strconv.Quote(name)
	return "`" + quoted[1:len(quoted)-1] + "`"
}

var reservedWords = map[string]bool{"true": true, "false": true, "null": true, "not": true, "and": true, "or": true}

type printer struct {
	strings.Builder
	name func(*Var) string
}

func (p *printer) variable(v *Var) string {
	if p.name != nil {
		return p.name(v)
	}
	return FormatName(v.Name)
}

func (p *printer) field(v *Var, f *Field) string {
	switch {
	case f == nil:
		return p.variable(v)
	case f.Origin != nil && v == nil: // its name is Go's, and may have dots
		return f.Name
	case f.Origin != nil:
		return p.variable(v) + "." + f.Name
	case v == nil:
		return FormatName(f.Name)
	}
	return p.variable(v) + "." + FormatName(f.Name)
}

// expr prints e, in parentheses unless it binds more tightly than its surroundings.
func (p *printer) expr(e Expr, around Precedence) {
	switch e := e.(type) {
	case *Const:
		p.WriteString(formatConst(e))
	case *FieldRef:
		if e.Ahead {
			fmt.Fprintf(p, "next(%s)", p.field(e.Var, e.Field))
		} else {
			p.WriteString(p.field(e.Var, e.Field))
		}
	case *VarRef:
		if e.List {
			fmt.Fprintf(p, "list(%s)", p.variable(e.Var))
		} else {
			fmt.Fprintf(p, "event(%s)", p.variable(e.Var))
		}
	case *Aggregate:
		p.aggregate(e)
	case *Prev:
		p.prev(e)
	case *Bound:
		if e.End {
			p.WriteString("end()")
		} else {
			p.WriteString("start()")
		}
	case *Call:
		p.call(e, around)
	case fmt.Stringer:
		p.WriteString(e.String())
	}
}

func (p *printer) aggregate(e *Aggregate) {
	if fmt.Fprintf(p, "%s(", e.Func); e.Distinct {
		p.WriteString("DISTINCT ")
	}
	if e.Field == nil {
		p.WriteString(p.variable(e.Var))
	} else {
		p.expr(e.Field.Of(e.Var), 0)
	}
	if e.Func.Info().Rank == GivenRank {
		fmt.Fprintf(p, ", %v", e.Rank)
	}
	p.WriteByte(')')
}

func (p *printer) prev(e *Prev) {
	if e.Field == nil {
		fmt.Fprintf(p, "has_prev(%s", FormatName(e.Event.Name))
	} else {
		fmt.Fprintf(p, "prev(%s.%s", FormatName(e.Event.Name), FormatName(e.Field.Name))
	}
	if e.Before != nil {
		p.WriteString(" BEFORE " + p.variable(e.Before))
	}
	p.WriteByte(')')
}

func (p *printer) selection(e *Call) {
	p.expr(e.Args[0], BindsCall-1)
	way := e.Func.Name
	if len(e.Args) > 1 {
		p.WriteByte('[')
		p.expr(e.Args[1], 0)
		way = way[len("["):]
	} else if !strings.HasPrefix(way, "[") {
		p.WriteByte('.')
	}
	p.WriteString(way)
}

func (p *printer) call(e *Call, around Precedence) {
	if e.Op == OpGo && e.Func.Steps != nil {
		p.selection(e)
		return
	}
	if e.Op == OpGo {
		p.WriteString(e.Func.printedName())
		p.list(e.Args)
		return
	}
	if e.Op == OpLookup {
		p.lookup(e.Args[0], e.Args[1].(*Lookup), around)
		return
	}
	form := e.Op.Info()
	if e.Op == OpNot {
		if inner, ok := e.Args[0].(*Call); ok && inner.Op == OpIsTrue {
			e, form = inner, &OpInfo{Text: "IS NOT TRUE", Binds: BindsTest}
		}
	}
	if form.Binds <= around {
		p.WriteByte('(')
		defer p.WriteByte(')')
	}
	switch {
	case e.Op == OpCase:
		p.choice(e)
	case e.Op == OpConvert:
		p.WriteString(e.T.Kind.String())
		p.list(e.Args)
	case e.Op == OpItem:
		p.expr(e.Args[0], BindsSign)
		p.WriteString("[" + FormatExpr(e.Args[1], p.name) + "]")
	case e.Op.Quantifies():
		p.WriteString(form.Text)
		p.list([]Expr{e.Args[0], e.Args[2]})
	case form.Binds == BindsCall:
		p.WriteString(form.Text)
		p.list(e.Args)
	case e.Op == OpNot:
		p.WriteString("NOT ")
		p.expr(e.Args[0], BindsNot)
	case e.Op == OpNeg:
		p.WriteString("-")
		p.expr(e.Args[0], BindsSign)
	default:
		p.infix(e, form.Text, form.Binds)
	}
}

func (p *printer) infix(e *Call, text string, binds Precedence) {
	if binds >= BindsSum { // arithmetic groups to the left
		p.expr(e.Args[0], binds-1)
	} else {
		p.expr(e.Args[0], binds)
	}
	if e.Op.NeedsAll() {
		text += " ALL"
	} else if e.Op.Info().Match != nil && len(e.Args) > 2 {
		text += " ANY"
	}
	switch {
	case e.Op == OpIsNull, e.Op == OpIsTrue:
		p.WriteString(" " + text)
	case e.Op == OpIn, e.Op.Info().Match != nil && len(e.Args) > 2:
		p.WriteString(" " + text + " ")
		p.list(e.Args[1:])
	case e.Op == OpInCIDR:
		p.WriteString(" " + text)
		p.list(e.Args[1:])
	default:
		for _, arg := range e.Args[1:] {
			p.WriteString(" " + text + " ")
			p.expr(arg, binds)
		}
	}
}

func (p *printer) list(args []Expr) {
	p.WriteByte('(')
	for i, arg := range args {
		if i > 0 {
			p.WriteString(", ")
		}
		p.expr(arg, 0)
	}
	p.WriteByte(')')
}

func formatConst(c *Const) string {
	if c.Null {
		return c.T.Kind.String() + "(NULL)"
	}
	switch c.T.Kind {
	case Float:
		if c.Float == math.Trunc(c.Float) && math.Abs(c.Float) < 1e21 {
			return strconv.FormatFloat(c.Float, 'f', 1, 64)
		}
		return strconv.FormatFloat(c.Float, 'g', -1, 64)
	case String:
		return formatString(c.String)
	case Bool:
		return strconv.FormatBool(c.Bool)
	case IP:
		return "ip(" + formatString(c.IP.String()) + ")"
	case Time:
		return "time('" + time.Unix(0, c.Int).UTC().Format(time.RFC3339Nano) + "')"
	case Duration:
		return FormatDuration(time.Duration(c.Int))
	}
	return strconv.FormatInt(c.Int, 10)
}

func formatString(s string) string {
	if strings.ContainsFunc(s, needsEscape) {
		return strconv.Quote(s)
	}
	return "'" + s + "'"
}

func needsEscape(r rune) bool {
	if ' ' <= r && r <= '~' {
		return r == '\''
	}
	return r == unicode.ReplacementChar || !unicode.IsPrint(r)
}

// pattern prints n. Every nested group gets parentheses, so that no reader needs the precedence.
func (p *printer) pattern(n Pattern, nested bool) {
	switch n := n.(type) {
	case *Step:
		if n.Any {
			p.WriteString("ANY ")
		}
		p.step(n.Var)
	case *Not:
		p.WriteString("NOT ")
		p.step(n.Var)
	case *Timeout:
		p.WriteString("TIMEOUT")
	case *End:
		p.WriteString("END")
	case *Repeat:
		p.repeat(n)
	case *Seq:
		p.group(n.Parts, " ; ", nested)
	case *Or:
		p.group(n.Parts, " OR ", nested)
	case *And, *Guard:
		p.group(Parts(n), " AND ", nested)
	}
}

func (p *printer) step(v *Var) {
	event := FormatName(v.Event.Name)
	p.WriteString(event)
	if name := p.variable(v); name != event {
		p.WriteString(" " + name)
	}
}

func (p *printer) group(parts []Pattern, operator string, nested bool) {
	if nested {
		p.WriteByte('(')
		defer p.WriteByte(')')
	}
	for i, part := range parts {
		if i > 0 {
			p.WriteString(operator)
		}
		p.pattern(part, true)
	}
}

func (p *printer) repeat(r *Repeat) {
	_, twice := r.Body.(*Repeat)
	p.group([]Pattern{r.Body}, "", twice)
	switch {
	case r.Min == 0 && r.Max == 1:
		p.WriteByte('?')
	case r.Min == 0 && r.Max == Unbounded:
		p.WriteByte('*')
	case r.Min == 1 && r.Max == Unbounded:
		p.WriteByte('+')
	case r.Max == Unbounded:
		fmt.Fprintf(p, "{%d,}", r.Min)
	case r.Min == r.Max:
		fmt.Fprintf(p, "{%d}", r.Min)
	default:
		fmt.Fprintf(p, "{%d,%d}", r.Min, r.Max)
	}
}
