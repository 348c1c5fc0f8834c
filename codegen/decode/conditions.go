package decode

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa/tree"
)

// predicate spells whether a predicate on n is the wanted truth value, and not null.
func (e *treeEmitter) predicate(cond ir.Expr, want bool) expr.Term {
	call, _ := cond.(*ir.Call)
	switch {
	case call != nil && call.Op == ir.OpNot:
		return e.predicate(call.Args[0], !want)
	case call != nil && (call.Op == ir.OpAnd || call.Op == ir.OpOr):
		var terms []expr.Term
		for _, arg := range call.Args {
			terms = append(terms, e.predicate(arg, want))
		}
		if call.Op == ir.OpAnd == want {
			return e.joined(expr.And, terms)
		}
		return e.joined(expr.Or, terms)
	}
	c := &comparison{treeEmitter: e, Comparison: tree.NewComparison(cond), notFalse: !want}
	switch {
	case c.isValueTest():
		return e.valueTest(c.Comparison, want)
	case want:
		return c.choose(nil).inline
	}
	return expr.Not(c.choose(nil).inline)
}

// predicateFunction names the function that tests a predicate, if that is one comparison that starts
// with a search. Otherwise it is empty.
func (e *treeEmitter) predicateFunction(cond ir.Expr) string {
	if call, ok := cond.(*ir.Call); ok && (call.Op == ir.OpNot || call.Op == ir.OpAnd || call.Op == ir.OpOr) {
		return ""
	}
	c := &comparison{treeEmitter: e, Comparison: tree.NewComparison(cond)}
	if len(c.Paths) == 0 || len(c.Paths[0].Steps) == 0 || c.isValueTest() {
		return ""
	}
	return c.function(0)
}

// comparison spells whether some choice of nodes makes a condition true, or with notFalse, true or null.
type comparison struct {
	*treeEmitter
	*tree.Comparison
	notFalse bool
}

func (c *comparison) isValueTest() bool { return c.source.PathsAreData && c.Reads != tree.ReadsNothing }

// choose spells the test, given the nodes chosen for the first paths.
func (c *comparison) choose(chosen []string) test {
	if len(chosen) == len(c.Paths) {
		from := nodes{chosen: func(text *ir.NodeText) string { return chosen[c.Index(text.Path)] }}
		if c.notFalse {
			return c.condition(&ir.Call{Op: ir.OpNot, Args: []ir.Expr{c.Cond}, T: ir.Type{Kind: ir.Bool}}, c.ToleratesNull, from).not()
		}
		return c.condition(c.Cond, c.ToleratesNull, from)
	}
	if len(c.Paths[len(chosen)].Steps) == 0 {
		return c.choose(append(slices.Clone(chosen), "n"))
	}
	return plain(expr.Atom("$(t, $)", c.function(len(chosen)), strings.Join(append([]string{"n"}, chosen...), ", ")))
}

// function declares the function that tries each node on the path with that index. It takes the
// nodes of the paths before.
func (c *comparison) function(index int) string {
	path, text := c.Paths[index], ir.FormatExpr(c.Cond, nil)
	meaning := "choose " + strconv.FormatBool(c.notFalse) + strconv.Itoa(index) + text
	return c.once(meaning, "Test"+words(path.Steps), func(name string) {
		parameters := []string{"n"}
		for i := range index {
			parameters = append(parameters, "v"+strconv.Itoa(i+1))
		}
		with := func(node string) test { return c.choose(append(slices.Clone(parameters[1:]), node)) }
		var body gosrc.Block
		if tree.SharesSearch(path) {
			body.Add("if only := $; only != ceq.None {\n$\n}", c.only(path), with("only").returned())
		}
		body.Append(c.walk("n", path.Steps, 0, expr.True, false, func(node string) gosrc.Block {
			return with(node).then(gosrc.Block{jen.Return(jen.True())})
		}))
		otherwise := expr.False
		if c.notFalse || c.ToleratesNull {
			otherwise = expr.And(expr.Test("$ == ceq.None", c.first(path)), with("ceq.None").inline)
		}
		dotted := c.someDotted(path, func() gosrc.Block { return with("dotted").returned() })
		body.Add("return $", expr.Or(dotted, otherwise).Code())
		if c.notFalse {
			text = "(" + text + ") is not false"
		}
		c.declare("$\nfunc $(t *ceq.Tree, $ ceq.Node) bool {\n$\n}", gosrc.Comment("%s", text), name, strings.Join(parameters, ", "), body)
	})
}

// test is a condition in Go. If read is set, Term names that value v, and so reads it only once.
type test struct {
	expr.Term
	read   string
	inline expr.Term // for a place where no statement can stand
}

func plain(t expr.Term) test { return test{Term: t, inline: t} }

func (t test) not() test { return test{expr.Not(t.Term), t.read, expr.Not(t.inline)} }

// then spells running body if t holds.
func (t test) then(body gosrc.Block) gosrc.Block {
	if t.read == "" {
		return expr.If(t.Term, body)
	}
	return gosrc.Block{gosrc.Code("if v := $; $ {\n$\n}", t.read, t.Code(), body)}
}

// returned spells returning whether t holds.
func (t test) returned() (code gosrc.Block) {
	if t.read != "" {
		code.Add("v := $", t.read)
	}
	code.Add("return $", t.Code())
	return code
}

// condition spells whether cond is true. If it has one value that may be null, and needs that not to
// be, the value is read first whatever else holds, and so can be read ahead.
func (e *treeEmitter) condition(cond ir.Expr, toleratesNull bool, from nodes) test {
	reads := map[string]bool{}
	var read string
	inline := e.holds(cond, from, func(code string) expr.Value {
		read, reads[code] = code, true
		return optional(code)
	})
	if len(reads) != 1 || toleratesNull {
		return plain(inline)
	}
	named := e.holds(cond, from, func(string) expr.Value { return optional("v") })
	if named.IsTrue() || named.IsFalse() {
		return plain(named)
	}
	return test{named, read, inline}
}

// optional spells the two halves of an Optional.
func optional(code string) expr.Value {
	return expr.Value{Code: expr.Atom("$.Value", code), Valid: expr.Atom("$.Valid", code)}
}
