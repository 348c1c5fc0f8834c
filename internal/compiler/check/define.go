package check

import (
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
	"github.com/cepgen/cepgen/internal/compiler/typing"
	"github.com/cepgen/cepgen/internal/compiler/words"
)

// A DEFINE is expanded in the syntax tree, before anything is typed: arguments first, in the caller's
// names, and then the body, with each parameter replaced. Any other name in the body means what it
// means where the definition is used.

// mostExpanded bounds the terms that definitions add to one expression. Each can double the last.
const mostExpanded = 1_000_000

type definition struct {
	*syntax.Define
	file   *syntax.File
	span   syntax.Span
	faulty bool // an error in it has been reported
}

func (c *checker) declareDefinitions(files []*syntax.File) {
	c.definitions = map[string]*definition{}
	var all []*definition
	for _, file := range files {
		for _, s := range file.Statements {
			if s.Define != nil && c.isFreeName(s.Define.Name) {
				d := &definition{Define: s.Define, file: file, span: s.Span}
				c.definitions[d.Name.Text], all = d, append(all, d)
			}
		}
	}
	for _, d := range all {
		c.checkDefinition(d)
	}
}

// isFreeName reports whether a name that all files share is still to be had.
func (c *checker) isFreeName(name syntax.Name) bool {
	var other ir.Pos
	if d := c.definitions[name.Text]; d != nil {
		other = d.Name.Pos
	} else if p := c.params[name.Text]; p != nil {
		other = p.Pos
	} else if s := c.sets[name.Text]; s != nil {
		other = s.Pos
	} else {
		return true
	}
	c.report.Errorf(name.Pos, "%s is already declared, at %s", name.Text, other)
	return false
}

// checkDefinition finds the errors that do not depend on a use.
func (c *checker) checkDefinition(d *definition) {
	own := arguments{}
	for _, p := range d.Params {
		if _, twice := own[p.Text]; twice {
			c.report.Errorf(p.Pos, "%s has two parameters named %s", d.Name.Text, p.Text)
			d.faulty = true
		}
		own[p.Text] = argument{&syntax.Ref{Parts: []syntax.Name{p}}, 1}
	}
	x := expansion{checker: c, open: []*definition{d}}
	if !d.faulty {
		x.expr(d.Body, own)
		d.faulty = x.failed
	}
}

// expand returns e without definitions, and with fields for the calls of methods, or nil after an error.
func (c *checker) expand(e syntax.Expr, scope typing.Scope) syntax.Expr {
	if len(c.definitions)+len(c.bindings) == 0 || e == nil {
		return e
	}
	x := expansion{checker: c, scope: scope}
	if e = x.expr(e, nil); x.failed {
		return nil
	}
	return e
}

type (
	arguments map[string]argument // by the parameter's name
	argument  struct {
		syntax.Expr
		size int
	}
)

type expansion struct {
	*checker
	scope  typing.Scope  // nil while a definition is checked alone
	open   []*definition // each of which uses the next
	size   int
	failed bool
}

func (x *expansion) expr(e syntax.Expr, args arguments) syntax.Expr {
	if x.failed {
		return e
	}
	if x.size++; x.size > mostExpanded && len(x.open) > 0 {
		x.fail(x.open[0].Name.Pos, "%s expands to more than %d terms", x.open[0].Name.Text, mostExpanded)
	}
	switch e := e.(type) {
	case *syntax.Ref:
		return x.ref(e, args)
	case *syntax.Call:
		// DEFINE hour = hour(ts) leaves the function as it is.
		if d := x.definitions[e.Func.Text]; d != nil && !e.Star && !e.Distinct && (len(d.Params) > 0 || len(e.Args) == 0) {
			return x.use(d, e.At(), e.Args, args)
		}
		if method := x.asMethod(e, x.scope); method != nil {
			return x.ref(method, args)
		}
		call := *e
		call.Args = x.all(e.Args, args)
		return &call
	case *syntax.Operation:
		operation := *e
		operation.Args = x.all(e.Args, args)
		return &operation
	}
	return e
}

func (x *expansion) all(written []syntax.Expr, args arguments) []syntax.Expr {
	expanded := make([]syntax.Expr, len(written))
	for i, e := range written {
		expanded[i] = x.expr(e, args)
	}
	return expanded
}

func (x *expansion) ref(r *syntax.Ref, args arguments) syntax.Expr {
	name := r.Parts[0]
	if arg, isParam := args[name.Text]; isParam {
		x.size += arg.size
		if prefix, isName := arg.Expr.(*syntax.Ref); isName {
			return &syntax.Ref{Parts: slices.Concat(prefix.Parts, r.Parts[1:])}
		} else if len(r.Parts) > 1 {
			x.fail(arg.At(), "this must be a variable, since its definition reads %s at %s", r, name.Pos)
		}
		return arg.Expr
	}
	d := x.definitions[name.Text]
	if d == nil || len(r.Parts) > 1 {
		return r
	}
	isVariable, event := x.locals(x.scope, name.Text)
	isField := event != nil && x.hasField(event, name.Text)
	switch {
	case isVariable, len(d.Params) > 0 && (isField || x.scope == nil):
		return r
	case isField:
		x.fail(name.Pos, "%s is both a field of %s and the definition at %s; rename the definition", name.Text, event.Name, d.Name.Pos)
		return r
	}
	return x.use(d, name.Pos, nil, args)
}

// locals says whether a name is a variable in a scope, and which event's fields need no prefix there.
func (c *checker) locals(scope typing.Scope, name string) (isVariable bool, event *ir.Event) {
	switch s := scope.(type) {
	case *queryScope:
		return s.variables[name] != nil, s.ownEvent()
	case eventScope:
		return name == s.prefix, s.event
	}
	return false, nil
}

func (x *expansion) use(d *definition, at ir.Pos, written []syntax.Expr, outer arguments) syntax.Expr {
	args := arguments{}
	for i, e := range written[:min(len(written), len(d.Params))] {
		before := x.size
		expanded := x.expr(e, outer)
		args[d.Params[i].Text] = argument{expanded, x.size - before}
	}
	switch first := slices.Index(x.open, d); {
	case x.failed || d.faulty:
		x.failed = true
	case len(written) != len(d.Params):
		x.fail(at, "%s is defined as %s, at %s, but here its arguments number %d", d.Name.Text, d.heading(), d.Name.Pos, len(written))
	case first >= 0:
		var names []string
		for _, user := range x.open[first:] {
			names = append(names, user.Name.Text)
		}
		x.fail(at, "a definition cannot depend on itself: %s uses %s", strings.Join(names, " uses "), d.Name.Text)
	case len(x.open) >= x.limits.Depth:
		x.report.Limit(at, "the nesting of definitions", x.limits.Depth, " levels", "--max-query-depth")
		x.failed = true
	}
	if x.scope != nil && !slices.Contains(x.used, d) {
		x.used = append(x.used, d)
	}
	x.open = append(x.open, d)
	defer func() { x.open = x.open[:len(x.open)-1] }()
	return x.expr(d.Body, args)
}

func (x *expansion) fail(at ir.Pos, format string, args ...any) {
	x.report.Errorf(at, format, args...)
	x.failed = true
}

func (d *definition) heading() string {
	names := make([]string, len(d.Params))
	for i, p := range d.Params {
		names[i] = p.Text
	}
	return d.Name.Text + "(" + strings.Join(names, ", ") + ")"
}

// definedWords runs the check of a query, and returns the words of the definitions that it has used.
// They belong to its fingerprint.
func (q *query) definedWords(check func()) (all []string) {
	outer := q.used
	q.used = nil
	check()
	for _, d := range q.used {
		all = append(all, words.Of(d.file, d.span, q.KeyedVars())...)
	}
	q.used = outer
	return all
}
