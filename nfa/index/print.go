package index

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
)

// String prints the index in version 1 of the form that runtime/index reads, which is described
// there. It has no backquote and no unprintable character, so it can stand in a raw string of Go.
func (x *Index) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "conds %d\n", x.Conds)
	for i, s := range x.Subjects {
		fmt.Fprintf(&b, "subject %d %s %s\n", i, s.Domain, Quote(Describe(s.Expr)))
		for _, cut := range s.Cuts {
			fmt.Fprintf(&b, "\tcut %s\n", cut)
		}
	}
	for i := range x.Atoms {
		fmt.Fprintf(&b, "atom %d %d\n", i, x.Atoms[i].Subject)
		x.Atoms[i].print(&b)
	}
	for i, p := range x.Patterns {
		fmt.Fprintf(&b, "pattern %d %d %s %s %d %s\n", i, p.Subject, p.Casing, p.Syntax, p.Shortest, Quote(p.Source))
	}
	for i, e := range x.Opaque {
		fmt.Fprintf(&b, "opaque %d %s\n", i, Quote(Describe(e)))
	}
	for i, branch := range x.Branches {
		fmt.Fprintf(&b, "branch %d %s %d %s %s\n", i, branch.Test, branch.Operand, branch.Yes, branch.No)
	}
	for i, entry := range x.Subprograms {
		fmt.Fprintf(&b, "subprogram %d %s\n", i, entry)
	}
	for i, conds := range x.Rules {
		fmt.Fprintf(&b, "rule %d %s\n", i, numbers(conds))
	}
	printTriggers(&b, "always", x.Unwoken)
	return b.String()
}

func (a *Atom) print(b *strings.Builder) {
	for _, r := range a.Ranges {
		fmt.Fprintf(b, "\trange %d %d\n", r.Low, r.High)
	}
	for _, l := range a.Literals {
		fmt.Fprintf(b, "\tliteral %s %s %s\n", l.Casing, l.Place, Quote(l.Text))
	}
	if len(a.Ranges)+len(a.Literals) == 0 {
		b.WriteString("\tpresent\n")
	}
	if len(a.Proves) > 0 {
		fmt.Fprintf(b, "\tproves %s\n", numbers(a.Proves))
	}
	printTriggers(b, "\twakes", a.Wakes)
	printTriggers(b, "\tenables", a.Enables)
}

func printTriggers(b *strings.Builder, keyword string, triggers []Trigger) {
	for _, t := range triggers {
		fmt.Fprintf(b, "%s %d %s\n", keyword, t.Goal, t.Entry)
	}
}

func numbers(list []int) string { return strings.Trim(fmt.Sprint(list), "[]") }

func (t Target) String() string {
	switch t {
	case Accept:
		return "accept"
	case Reject:
		return "reject"
	}
	return strconv.Itoa(int(t))
}

// Quote is strconv.Quote, with a result that can stand in a raw string.
func Quote(text string) string { return strings.ReplaceAll(strconv.Quote(text), "`", `\x60`) }

// Describe prints the start of an expression.
func Describe(e ir.Expr) string {
	const longest = 100
	text := []rune(ir.FormatExpr(e, nil))
	if len(text) > longest {
		text = append(text[:longest], '…')
	}
	return string(text)
}
