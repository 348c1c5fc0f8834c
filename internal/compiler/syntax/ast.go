package syntax

import "github.com/cepgen/cepgen/compiler/ir"

// Node is anything that has a place in a file.
type Node interface{ At() ir.Pos }

// Name is a name as written, less any backquotes. That of a stream, pattern or binding keeps its $.
type Name struct {
	Pos    ir.Pos
	Text   string
	Quoted bool
}

// Expr is an expression.
type Expr interface {
	Node
	expr()
}

// Literal is a constant.
type Literal struct {
	Pos   ir.Pos
	Value *ir.Const // a null one has no type yet
}

// Ref is a name, or names joined by dots: a field, a variable, v.f, $v or $s.$v.
type Ref struct{ Parts []Name }

// Call is a function or an aggregate.
type Call struct {
	Func     Name
	Distinct bool
	Star     bool // count(*)
	Args     []Expr
}

// Operation applies an operator. Op is in capitals: AND, OR, NOT, + - * / %, = != < <= > >=, IN,
// IN CIDR, IN NAME (of a list or a set), [] (an item of a list), BETWEEN, LIKE, ILIKE, GLOB, IGLOB,
// MATCHES, IS NULL, IS TRUE or CASE. AND, OR and = may have any number of operands, and - may
// have one.
type Operation struct {
	Start ir.Pos
	Pos   ir.Pos // of the operator
	Op    string
	Args  []Expr
	// Members are the names after the brackets, as in table[key].field. A set of patterns follows an Op such as GLOB ANY.
	Members []Name
}

// Path leads from one node of a tree to others.
type Path struct{ Steps []PathStep }

// PathStep is one move of a path.
type PathStep struct {
	Pos        ir.Pos
	Slashes    int // before the name: 0, 1 or 2
	Attribute  bool
	Name       Name  // unless quoted, * is any name, . the node itself and .. its parent
	Inner      *Path // of json( ), whose Name is json
	Predicates []Expr
}

// Is reports whether the step is the given one of *, . and ..
func (s PathStep) Is(symbol string) bool { return !s.Name.Quoted && s.Name.Text == symbol }

func (n Name) At() ir.Pos       { return n.Pos }
func (e *Literal) At() ir.Pos   { return e.Pos }
func (e *Ref) At() ir.Pos       { return e.Parts[0].Pos }
func (e *Call) At() ir.Pos      { return e.Func.Pos }
func (e *Operation) At() ir.Pos { return e.Start }
func (e *Path) At() ir.Pos      { return e.Steps[0].Pos }

func (*Literal) expr()   {}
func (*Ref) expr()       {}
func (*Call) expr()      {}
func (*Operation) expr() {}
func (*Path) expr()      {}

// Terms splits a condition at AND, through parentheses too. A nil condition has no terms.
func Terms(e Expr) []Expr {
	if e == nil {
		return nil
	}
	and, ok := e.(*Operation)
	if !ok || and.Op != "AND" {
		return []Expr{e}
	}
	var terms []Expr
	for _, arg := range and.Args {
		terms = append(terms, Terms(arg)...)
	}
	return terms
}

// Inspect calls visit on e and, wherever that returns true, on its operands and arguments.
func Inspect(e Expr, visit func(Expr) bool) {
	if e == nil || !visit(e) {
		return
	}
	var args []Expr
	switch e := e.(type) {
	case *Call:
		args = e.Args
	case *Operation:
		args = e.Args
	}
	for _, arg := range args {
		Inspect(arg, visit)
	}
}

// Pattern is a pattern over events, or a regular expression over nodes or streams.
type Pattern interface {
	Node
	pattern()
}

// Step is [ANY] Type[(filter)] [var]. TIMEOUT and END are steps too: only the declarations tell
// them from event types.
type Step struct {
	Any    bool
	Type   Name
	Filter Expr
	Var    *Name
}

// Group joins patterns with one operator.
type Group struct {
	Pos       ir.Pos
	Op        GroupOp
	Parts     []Pattern
	Bracketed bool
}

// GroupOp is the operator of a Group.
type GroupOp uint8

const (
	Seq GroupOp = iota
	And
	Or
)

// Not is an absence.
type Not struct {
	Pos       ir.Pos
	Body      Pattern
	Bracketed bool
}

// Repeat is a repetition.
type Repeat struct {
	Pos      ir.Pos // of the quantifier
	Body     Pattern
	Min, Max int // Max may be ir.Unbounded
}

// Bind is $var or _ in a tree pattern.
type Bind struct{ Name Name }

// Select is path{children} in a tree pattern.
type Select struct {
	Path     *Path
	Children Pattern // or nil
}

// Pair is $stream match $pattern.
type Pair struct{ Stream, Pattern Name }

func (p *Step) At() ir.Pos   { return p.Type.Pos }
func (p *Group) At() ir.Pos  { return p.Pos }
func (p *Not) At() ir.Pos    { return p.Pos }
func (p *Repeat) At() ir.Pos { return p.Pos }
func (p *Bind) At() ir.Pos   { return p.Name.Pos }
func (p *Select) At() ir.Pos { return p.Path.At() }
func (p *Pair) At() ir.Pos   { return p.Stream.Pos }

func (*Step) pattern()   {}
func (*Group) pattern()  {}
func (*Not) pattern()    {}
func (*Repeat) pattern() {}
func (*Bind) pattern()   {}
func (*Select) pattern() {}
func (*Pair) pattern()   {}

// Parts returns the patterns directly under p. A Select's children are not among them.
func Parts(p Pattern) []Pattern {
	switch p := p.(type) {
	case *Group:
		return p.Parts
	case *Not:
		return []Pattern{p.Body}
	case *Repeat:
		return []Pattern{p.Body}
	}
	return nil
}
