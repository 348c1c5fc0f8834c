package index_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/oracle"
)

// event holds a value for each field that is not null.
type event map[*ir.Field]oracle.Value

// dice makes conditions and events from few pieces, so that they overlap and often hold.
type dice struct {
	*rand.Rand
	fields  []*ir.Field
	letters []string
	earlier []ir.Expr
}

var (
	// These change length with case, fold in threes, or are no UTF-8.
	oddLetters = []string{
		"s", "S", "ſ", "k", "K", "\u212a", "i", "İ", "ı", "é", "É", "σ", "ς", "Σ", "Ⱥ", "ⱥ", "\xff", "\xc3", "\xa9",
		"%", "_", `\`, " ", "\n", "`", "\x00",
	}
	wholes    = []int64{math.MinInt64, math.MinInt64 + 1, -3, -1, 0, 1, 2, 3, 4, 5, 6, 9, 1000, 1 << 40, math.MaxInt64 - 1, math.MaxInt64}
	floats    = []float64{-math.MaxFloat64, -1.5, -5e-324, math.Copysign(0, -1), 0, 5e-324, 1, 1.5, 2, 1e300}
	addresses = []string{
		"0.0.0.0", "10.0.0.0", "10.0.0.1", "10.0.1.7", "10.255.255.255", "11.0.0.0", "255.255.255.255", "::", "::1", "::fffe:ffff:ffff",
		"::ffff:0.0.0.0", "::ffff:10.0.0.1", "::ffff:10.0.0.1%a", "::ffff:255.255.255.255", "::1:0:0:0", "fe80::", "fe80::1", "fe80::1%a", "fe80::1%b",
		"fe80::2", "fe80:0:0:1::", "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff", "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff%a",
	}
	comparisons = []ir.Op{ir.OpEq, ir.OpNe, ir.OpLt, ir.OpLe, ir.OpGt, ir.OpGe}
)

func newDice(seed uint64, fieldsOfEachKind int) *dice {
	d := &dice{Rand: rand.New(rand.NewPCG(seed, 12)), letters: []string{"a", "a", "b", "b", "A", "B"}}
	for range d.IntN(7) {
		d.letters = append(d.letters, pick(d, oddLetters...))
	}
	if seed%4 == 0 {
		d.letters = append(d.letters, "s", "S", "ſ", "k", "\u212a")
	}
	for _, kind := range []ir.Kind{ir.String, ir.Int, ir.Float, ir.Bool, ir.IP, ir.Duration} {
		for i := range fieldsOfEachKind {
			d.fields = append(d.fields, &ir.Field{Name: fmt.Sprint("F", len(d.fields)), Type: ir.Type{Kind: kind}, Optional: i%2 == 0})
		}
	}
	return d
}

func pick[T any](d *dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func call(op ir.Op, result ir.Kind, args ...ir.Expr) *ir.Call {
	return &ir.Call{Op: op, T: ir.Type{Kind: result}, Args: args}
}

func test(op ir.Op, args ...ir.Expr) *ir.Call { return call(op, ir.Bool, args...) }

func text(s string) *ir.Const { return &ir.Const{T: ir.Type{Kind: ir.String}, String: s} }

func (d *dice) word(most int) string {
	var b strings.Builder
	for range d.IntN(most + 1) {
		b.WriteString(pick(d, d.letters...))
	}
	return b.String()
}

func (d *dice) event() event {
	e := event{}
	for _, f := range d.fields {
		switch kind := f.Type.Kind; {
		case f.Optional && d.IntN(4) == 0:
		case kind == ir.String:
			e[f] = d.word(pick(d, 2, 5, 12, 90))
		case kind == ir.Float && d.IntN(4) == 0:
			e[f] = pick(d, math.NaN(), -math.NaN(), math.Inf(1), math.Inf(-1))
		case kind == ir.IP && d.IntN(20) == 0:
			e[f] = netip.Addr{}
		case kind == ir.IP:
			e[f] = netip.MustParseAddr(pick(d, addresses...))
		default:
			e[f] = oracle.Evaluate(d.constant(kind), nil)
		}
	}
	return e
}

func (d *dice) constant(kind ir.Kind) *ir.Const {
	c := &ir.Const{T: ir.Type{Kind: kind}}
	switch kind {
	case ir.String:
		c.String = d.word(4)
	case ir.Float:
		c.Float = pick(d, floats...)
	case ir.Bool:
		c.Bool = d.IntN(2) == 0
	case ir.IP:
		c.IP = netip.MustParseAddr(pick(d, addresses...)).Unmap()
	default:
		c.Int = pick(d, wholes...)
	}
	return c
}

func (d *dice) field(kind ir.Kind) ir.Expr {
	for {
		if f := pick(d, d.fields...); f.Type.Kind == kind {
			return &ir.FieldRef{Field: f}
		}
	}
}

func (d *dice) value(kind ir.Kind) ir.Expr {
	switch roll := d.IntN(12); {
	case roll == 0:
		return call(ir.OpCoalesce, kind, d.field(kind), d.field(kind))
	case roll == 1 && kind == ir.Int:
		return call(ir.OpLen, kind, d.field(ir.String))
	case roll < 6 && kind == ir.String:
		return call(pick(d, ir.OpLower, ir.OpLower, ir.OpUpper), kind, d.value(kind))
	}
	return d.field(kind)
}

func (d *dice) conds(count int) (conds []ir.Expr) {
	for range count {
		conds = append(conds, d.cond(d.IntN(4)))
	}
	return conds
}

func (d *dice) cond(depth int) ir.Expr {
	if len(d.earlier) > 0 && d.IntN(12) == 0 {
		return pick(d, d.earlier...)
	}
	var e ir.Expr
	switch roll := d.IntN(24); {
	case depth == 0:
		return d.leaf()
	case roll < 4:
		e = test(ir.OpNot, d.cond(depth-1))
	case roll < 7:
		e = test(pick(d, ir.OpCoalesce, ir.OpCoalesce, ir.OpEq, ir.OpNe), d.cond(depth-1), d.constant(ir.Bool))
	case roll < 8:
		e = test(ir.OpIsNull, d.cond(0))
	case roll < 9:
		subject, list := d.value(ir.String), test(ir.OpOr)
		for range 40 {
			list.Args = append(list.Args, test(ir.OpLike, subject, text(d.patternWord(3)+"a%b"+d.patternWord(3))))
		}
		e = list
	default:
		logic := test(pick(d, ir.OpAnd, ir.OpOr))
		for range 2 + d.IntN(3) {
			logic.Args = append(logic.Args, d.cond(d.IntN(depth)))
		}
		e = logic
	}
	if depth < 3 {
		d.earlier = append(d.earlier, e)
	}
	return e
}

func (d *dice) leaf() ir.Expr {
	kind := pick(d, ir.String, ir.Int, ir.Float, ir.IP, ir.Duration)
	switch d.IntN(16) {
	case 0:
		return d.field(ir.Bool)
	case 1:
		return test(ir.OpIsNull, d.value(pick(d, kind, ir.Bool)))
	case 2:
		return test(pick(d, comparisons...), d.field(kind), call(ir.OpCoalesce, kind, d.field(kind), d.constant(kind)))
	case 3:
		return test(pick(d, comparisons...), d.constant(kind), d.value(kind))
	case 4, 5:
		return test(pick(d, comparisons...), d.value(kind), d.constant(kind))
	case 6:
		subject := d.value(kind)
		return test(ir.OpAnd, test(pick(d, ir.OpGt, ir.OpGe), subject, d.constant(kind)), test(pick(d, ir.OpLt, ir.OpLe), subject, d.constant(kind)))
	case 7:
		return d.in(kind, 2+d.IntN(4))
	case 8:
		return d.inCIDR(1 + d.IntN(3))
	case 9, 10:
		return test(pick(d, ir.OpContains, ir.OpStartsWith, ir.OpEndsWith), d.value(ir.String), text(d.word(4)))
	case 11, 12:
		return test(ir.OpMatches, d.value(ir.String), text(pick(d, "", "(?i)", "(?s)")+d.regexp(3)))
	}
	pattern := d.patternWord(2)
	for range d.IntN(4) {
		pattern += pick(d, "%", "%", "%", "_", `\`) + d.patternWord(2)
	}
	return test(pick(d, ir.OpLike, ir.OpILike), d.value(ir.String), text(pattern))
}

// patternWord is valid UTF-8, as the oracle's LIKE would take any broken byte for any other.
func (d *dice) patternWord(most int) string { return strings.ToValidUTF8(d.word(most), "") }

func (d *dice) in(kind ir.Kind, tries int) *ir.Call {
	list, seen := test(ir.OpIn, d.value(kind)), map[ir.Const]bool{}
	for i := range tries {
		c := d.constant(kind)
		if i >= 8 { // the pools are too small for a long list
			c = d.rareConstant(kind)
		}
		if !seen[*c] {
			seen[*c], list.Args = true, append(list.Args, c)
		}
	}
	return list
}

func (d *dice) rareConstant(kind ir.Kind) *ir.Const {
	c := &ir.Const{T: ir.Type{Kind: kind}}
	switch kind {
	case ir.String:
		c.String = d.word(8)
	case ir.Float:
		c.Float = d.NormFloat64()
	case ir.IP:
		c.IP = netip.AddrFrom4([4]byte{12, 0, byte(d.Int()), byte(d.Int())})
	default:
		c.Int = d.Int64()
	}
	return c
}

func (d *dice) inCIDR(count int) *ir.Call {
	list := test(ir.OpInCIDR, d.value(ir.IP))
	for i := range count {
		a := d.constant(ir.IP).IP
		bits := pick(d, d.IntN(a.BitLen()+1), a.BitLen(), a.BitLen()-1, a.BitLen()*3/4)
		if i >= 3 {
			a, bits = d.rareConstant(ir.IP).IP, 30
		}
		list.Args = append(list.Args, text(netip.PrefixFrom(a, bits).Masked().String()))
	}
	return list
}

func (d *dice) regexp(depth int) string {
	quoted := func(most int) string {
		var b strings.Builder
		for _, r := range d.word(most) {
			fmt.Fprintf(&b, `\x{%x}`, r)
		}
		return b.String()
	}
	switch roll := d.IntN(12); {
	case depth == 0 && roll < 7:
		return quoted(3)
	case depth == 0 && roll < 9:
		return "[" + pick(d, "", "", "^") + quoted(2) + "b]"
	case depth == 0:
		return pick(d, ".", ".*", "^", "$", `\b`, `\B`, `\s`, `\w`, `\pL`, "(?m:^)", "(?m:$)", "[r-t]")
	case roll < 3:
		return "(?:" + d.regexp(depth-1) + ")" + pick(d, "?", "*", "+", "+?", "{2}", "{1,2}", "{0,2}", "{2,}", "{9}")
	case roll < 5:
		return pick(d, "(", "(?i:") + d.regexp(depth-1) + "|" + d.regexp(d.IntN(depth)) + ")"
	}
	return d.regexp(depth-1) + d.regexp(d.IntN(depth))
}

// evaluate is the oracle's value of an expression.
func (e event) evaluate(x ir.Expr) oracle.Value {
	leaf := func(x ir.Expr) oracle.Value { return e[x.(*ir.FieldRef).Field] }
	return oracle.Evaluate(x, leaf)
}

func (e event) holding(conds []ir.Expr) (ids []int32) {
	for i, cond := range conds {
		if e.evaluate(cond) == true {
			ids = append(ids, int32(i))
		}
	}
	return ids
}

func (e event) String() string {
	var parts []string
	for f, v := range e {
		parts = append(parts, fmt.Sprintf("%s=%+q", f.Name, fmt.Sprint(v)))
	}
	slices.Sort(parts)
	return strings.Join(parts, " ")
}
