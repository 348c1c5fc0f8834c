package typing

import (
	"cmp"
	"math"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cepgen/cepgen/compiler/diag"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

var comparisons = map[string]ir.Op{"=": ir.OpEq, "!=": ir.OpNe, "<": ir.OpLt, "<=": ir.OpLe, ">": ir.OpGt, ">=": ir.OpGe}

func (c *Checker) comparison(e *syntax.Operation, args []ir.Expr) ir.Expr {
	left, _ := e.Args[0].(*syntax.Operation)
	if len(args) > 2 || left != nil && comparisons[left.Op] != 0 && args[1].Type().Kind != ir.Bool {
		c.Report.Errorf(e.Pos, "comparisons cannot be chained").Hintf("join them with AND, or use BETWEEN")
		return nil
	}
	if slices.ContainsFunc(e.Args, isNullLiteral) {
		c.Report.Warnf(e.Pos, "a comparison with NULL is never true").Hintf("write IS NULL or IS NOT NULL")
	}
	op := comparisons[e.Op]
	if op == ir.OpEq || op == ir.OpNe {
		c.warnOfCase(op, e.Args, args)
		c.warnOfCase(op, []syntax.Expr{e.Args[1], e.Args[0]}, []ir.Expr{args[1], args[0]})
	}
	return c.compare(e.Pos, op, args[0], args[1])
}

func isNullLiteral(e syntax.Expr) bool {
	literal, ok := e.(*syntax.Literal)
	return ok && literal.Value.Null
}

func (c *Checker) compare(pos ir.Pos, op ir.Op, left, right ir.Expr) ir.Expr {
	if isNode(left) && isNode(right) {
		return apply(op, boolType, apply(ir.OpCompareText, intType, text(left), text(right)), &ir.Const{T: intType})
	}
	if isNode(left) && isLongInt(right) {
		return apply(op, boolType, apply(ir.OpCompareInt, intType, text(left), right), &ir.Const{T: intType})
	} else if isLongInt(left) && isNode(right) {
		return apply(op, boolType, &ir.Const{T: intType}, apply(ir.OpCompareInt, intType, text(right), left))
	}
	left, right = spellBool(left, right)
	right, left = spellBool(right, left)
	before := c.Report.ErrorCount()
	left, right = c.byName(pos, left, right), c.byName(pos, right, left)
	if op == ir.OpEq || op == ir.OpNe {
		left, right = c.asBytes(pos, left, right)
		right, left = c.asBytes(pos, right, left)
	}
	left, right = c.unify(pos, "compare", left, right)
	if left == nil || c.Report.ErrorCount() > before || !c.checkGoComparison(pos, op, left.Type()) {
		return nil
	}
	left, right = asSingle(left, c.source(right)), asSingle(right, c.source(left))
	if left.Type().Kind == ir.Bool && op != ir.OpEq && op != ir.OpNe && !isNull(left) {
		c.Report.Errorf(pos, "true and false have no order").Hintf("compare them with = or !=")
		return nil
	}
	return apply(op, boolType, left, right)
}

// isLongInt reports whether e is a constant that a float could not tell from its neighbours.
func isLongInt(e ir.Expr) bool {
	constant, ok := e.(*ir.Const)
	return ok && constant.T.Kind == ir.Int && !verbatimInt(float64(constant.Int))
}

// spellBool compares a node with TRUE or FALSE as text, so that other text is neither.
func spellBool(node, other ir.Expr) (ir.Expr, ir.Expr) {
	constant, ok := other.(*ir.Const)
	if !isNode(node) || !ok || constant.Null || constant.T.Kind != ir.Bool {
		return node, other
	}
	return apply(ir.OpLower, stringType, text(node)), &ir.Const{T: stringType, String: strconv.FormatBool(constant.Bool)}
}

// unify gives two values one kind, or returns nils.
func (c *Checker) unify(pos ir.Pos, verb string, left, right ir.Expr) (ir.Expr, ir.Expr) {
	before := c.Report.ErrorCount()
	a := c.adapt(pos, left, right)
	b := c.adapt(pos, right, a)
	switch {
	case c.Report.ErrorCount() > before:
		return nil, nil
	case a.Type().Kind == b.Type().Kind && a.Type().Go == b.Type().Go:
		return a, b
	case isNumber(a) && isNumber(b):
		return convert(a, floatType), convert(b, floatType)
	}
	note := c.Report.Errorf(pos, "cannot %s %s with %s", verb, describe(left), describe(right))
	hintMismatch(note, left, right)
	hintMismatch(note, right, left)
	return nil, nil
}

func hintMismatch(note diag.Note, a, b ir.Expr) {
	_, constant := b.(*ir.Const)
	switch kind := a.Type().Kind; {
	case kind == ir.Duration && isNumber(b):
		note.Hintf("give the number a unit, as in 5s, or divide the duration by one, as in d / 1s")
	case kind == ir.Time && isNumber(b):
		note.Hintf("write a time as a string, such as '2026-03-01T12:00:00Z', and a duration with a unit, such as 5s")
	case kind == ir.Go && a.Type().Go.HasOwnForm:
		note.Hintf("name a method that gives a number or a string after a dot, as in x.String")
	case kind == ir.String && constant && !isNode(a):
		note.Hintf("put the value in quotes, or declare the field with another type")
	}
}

// adapt reads e as a value of other's type, where the language allows that.
func (c *Checker) adapt(pos ir.Pos, e, other ir.Expr) ir.Expr {
	want := other.Type()
	constant, _ := e.(*ir.Const)
	switch kind := e.Type().Kind; {
	case isNull(e):
		return null(want)
	case isNode(e) && isNumber(other):
		return Number(e)
	case isNumber(e) && want.Unit != 0:
		return c.numberAsTime(pos, e, want)
	case kind == ir.Int && want.Kind == ir.String && ir.EnumOf(e) != nil:
		return cmp.Or(c.Go.Name(e, pos), e)
	case constant == nil:
		return text(e)
	case kind == ir.String && want.Kind == ir.IP:
		return c.address(pos, constant.String)
	case kind == ir.String && want.Kind == ir.Time:
		return c.instant(pos, constant.String)
	case kind == ir.Int && constant.Int == 0 && want.Kind == ir.Duration:
		return &ir.Const{T: durationType}
	case kind == ir.Float && want.Kind == ir.Int && verbatimInt(constant.Float) && !isConst(other):
		return convert(e, intType)
	}
	return e
}

func isConst(e ir.Expr) bool {
	_, ok := e.(*ir.Const)
	return ok
}

// verbatimInt reports whether an int compares with f as it does with int(f).
func verbatimInt(f float64) bool { return f == math.Trunc(f) && math.Abs(f) < 1<<53 }

func (c *Checker) numberAsTime(pos ir.Pos, e ir.Expr, t ir.Type) ir.Expr {
	if constant, ok := convert(e, floatType).(*ir.Const); ok && math.Abs(constant.Float)*float64(t.Unit) >= math.MaxInt64 {
		c.Report.Errorf(pos, "as a %s, this number is outside the years 1678 to 2261", t)
		return e
	}
	if constant, ok := e.(*ir.Const); ok && constant.T.Kind == ir.Float && verbatimInt(constant.Float) {
		e = convert(e, intType)
	}
	return scale(&ir.Const{T: durationType, Int: int64(t.Unit)}, e, t)
}

func (c *Checker) address(pos ir.Pos, text string) ir.Expr {
	addr, err := netip.ParseAddr(text)
	if err != nil {
		note := c.Report.Errorf(pos, "%q is not an IP address", text)
		if strings.Contains(text, "/") {
			note.Hintf("for a network, write IN CIDR('%s')", text)
		}
	}
	return &ir.Const{T: ir.Type{Kind: ir.IP}, IP: addr.Unmap()}
}

var timeLayouts = []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", time.DateOnly}

func (c *Checker) instant(pos ir.Pos, text string) ir.Expr {
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			if t.Year() < 1678 || t.Year() > 2261 {
				c.Report.Errorf(pos, "%q is outside the years 1678 to 2261", text)
			}
			return &ir.Const{T: timeType, Int: t.UnixNano()}
		}
	}
	c.Report.Errorf(pos, "%q is not a time", text).Hintf("write it as '2026-03-01' or '2026-03-01T12:00:00Z'")
	return &ir.Const{T: timeType}
}

func (c *Checker) between(e *syntax.Operation, args []ir.Expr) ir.Expr {
	low := c.compare(e.Args[1].At(), ir.OpGe, args[0], args[1])
	high := c.compare(e.Args[2].At(), ir.OpLe, args[0], args[2])
	if low == nil || high == nil {
		return nil
	}
	return And(low, high)
}

// in gathers the constants that compare with the subject as it stands, and tests the rest one by one.
func (c *Checker) in(e *syntax.Operation, args []ir.Expr) ir.Expr {
	c.warnOfCase(ir.OpIn, e.Args, args)
	var set, tests []ir.Expr
	seen := map[ir.Const]bool{}
	for i, item := range args[1:] {
		test := c.compare(e.Args[i+1].At(), ir.OpEq, args[0], item)
		if test == nil {
			return nil
		}
		equality, ok := test.(*ir.Call)
		if !ok || !isConst(equality.Args[1]) || set != nil && !sameSubject(set[0], equality.Args[0]) {
			tests = append(tests, test)
			continue
		}
		if set == nil {
			set = []ir.Expr{equality.Args[0]}
		}
		if value := equality.Args[1].(*ir.Const); !seen[*value] {
			seen[*value], set = true, append(set, value)
		}
	}
	if len(set) == 2 {
		tests = slices.Insert(tests, 0, apply(ir.OpEq, boolType, set...))
	} else if set != nil {
		tests = slices.Insert(tests, 0, apply(ir.OpIn, boolType, set...))
	}
	if _, compound := args[0].(*ir.Call); compound && len(tests) > 1 && args[0].Type().Kind == ir.Bool {
		// Each test repeats the subject, so nesting these would double the expression at every level.
		c.Report.Errorf(e.Pos, "IN after a condition takes only TRUE and FALSE").Hintf("use = and OR")
		return nil
	}
	return Or(tests...)
}

// sameSubject compares two adaptations of one value.
func sameSubject(a, b ir.Expr) bool {
	x, _ := a.(*ir.Call)
	y, _ := b.(*ir.Call)
	return a == b || x != nil && y != nil && x.Op == y.Op && x.T == y.T && (x.Func == y.Func || ir.BytesIn(x) != nil && ir.BytesIn(y) != nil) && slices.Equal(x.Args, y.Args)
}

func (c *Checker) inCIDR(e *syntax.Operation, args []ir.Expr) ir.Expr {
	before := c.Report.ErrorCount()
	args[0] = c.adapt(e.At(), args[0], null(ir.Type{Kind: ir.IP}))
	if args[0].Type().Kind != ir.IP {
		c.Report.Errorf(e.At(), "IN CIDR needs an ip, but this is %s", describe(args[0])).Hintf("declare the field with the type ip, or convert it with to_ip(...)")
	}
	for i, arg := range e.Args[1:] {
		if spelled, ok := c.literalText(args[i+1], arg, "a network"); ok {
			args[i+1] = &ir.Const{T: stringType, String: c.network(arg.At(), spelled)}
		}
	}
	if c.Report.ErrorCount() > before {
		return nil
	}
	return apply(ir.OpInCIDR, boolType, args...)
}

func (c *Checker) network(pos ir.Pos, text string) string {
	if addr, err := netip.ParseAddr(text); err == nil {
		text += "/" + strconv.Itoa(addr.BitLen())
	}
	prefix, err := netip.ParsePrefix(text)
	if err != nil {
		c.Report.Errorf(pos, "%q is not a network", text).Hintf("write it as '10.0.0.0/8' or 'fd00::/8'")
	}
	const mappedBits = 96
	if prefix.Addr().Is4In6() && prefix.Bits() >= mappedBits {
		prefix = netip.PrefixFrom(prefix.Addr().Unmap(), prefix.Bits()-mappedBits)
	}
	return prefix.Masked().String()
}

func (c *Checker) literalText(value ir.Expr, at syntax.Node, what string) (string, bool) {
	constant, ok := value.(*ir.Const)
	if !ok || constant.Null || constant.T.Kind != ir.String {
		c.Report.Errorf(at.At(), "%s must be a string in quotes", what)
		return "", false
	}
	return constant.String, true
}
