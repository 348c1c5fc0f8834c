package oracle

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cepgen/cepgen/compiler/ir"
)

func apply(op ir.Op, args []Value, zone *time.Location) Value {
	switch op {
	case ir.OpAnd:
		return decide(args, false)
	case ir.OpOr:
		return decide(args, true)
	case ir.OpIsNull:
		return args[0] == nil
	case ir.OpIsTrue:
		return args[0] == true
	case ir.OpCoalesce:
		return cmp.Or(args...)
	}
	if slices.Contains(args, nil) {
		return nil
	}
	for i, arg := range args {
		args[i] = compared(arg)
	}
	if holds, ok := compare(op, args); ok {
		return holds
	}
	switch x := args[0].(type) {
	case bool:
		return !x
	case int64:
		return applyToWhole(op, x, args, zone)
	case float64:
		return applyToFloat(op, x, args)
	case string:
		if op.Info().Match != nil {
			return fitsPatterns(op, x, args[1:])
		}
		if op == ir.OpCompareInt {
			if number(x) == nil {
				return nil
			}
			return compareSpelled(x, strconv.FormatInt(args[1].(int64), 10))
		}
		return applyToText(op, x, args[len(args)-1].(string))
	}
	return slices.ContainsFunc(args[1:], func(prefix Value) bool {
		return netip.MustParsePrefix(prefix.(string)).Contains(args[0].(netip.Addr).WithZone(""))
	})
}

// compared is what a comparison sees of a value: ::ffff:10.0.0.1 is 10.0.0.1.
func compared(v Value) Value {
	if addr, ok := v.(netip.Addr); ok {
		return addr.Unmap()
	}
	return v
}

// decide is SQL's AND or OR: one operand settles it, and otherwise a null leaves it unknown.
func decide(args []Value, settles bool) Value {
	switch {
	case slices.Contains(args, Value(settles)):
		return settles
	case slices.Contains(args, nil):
		return nil
	}
	return !settles
}

func compare(op ir.Op, args []Value) (holds, isComparison bool) {
	a, b := args[0], args[len(args)-1]
	switch op {
	case ir.OpEq:
		return a == b, true
	case ir.OpNe:
		return a != b, true
	case ir.OpLt:
		return less(a, b), true
	case ir.OpLe:
		return less(a, b) || a == b, true
	case ir.OpGt:
		return less(b, a), true
	case ir.OpGe:
		return less(b, a) || a == b, true
	case ir.OpIn:
		return slices.Contains(args[1:], a), true
	}
	return false, false
}

func less(a, b Value) bool {
	switch a := a.(type) {
	case int64:
		return a < b.(int64)
	case float64:
		return a < b.(float64)
	case netip.Addr:
		return a.Less(b.(netip.Addr))
	}
	return a.(string) < b.(string)
}

func isNaN(v Value) bool {
	f, ok := v.(float64)
	return ok && math.IsNaN(f)
}

func applyToWhole(op ir.Op, x int64, args []Value, zone *time.Location) Value {
	switch op {
	case ir.OpMod:
		if args[1] == int64(0) {
			return nil
		}
		return x % args[1].(int64)
	case ir.OpConvert:
		return float64(x)
	case ir.OpHour:
		return int64(time.Unix(0, x).In(zone).Hour())
	case ir.OpWeekday:
		return int64(time.Unix(0, x).In(zone).Weekday())
	}
	return arithmetic(op, x, args)
}

func applyToFloat(op ir.Op, x float64, args []Value) Value {
	switch op {
	case ir.OpDiv:
		if args[1] == 0.0 {
			return nil
		}
		return x / args[1].(float64)
	case ir.OpRound:
		scale := 1.0
		if len(args) > 1 {
			scale = math.Pow10(int(args[1].(int64)))
		}
		return math.Round(x*scale) / scale
	case ir.OpConvert:
		return truncate(x)
	case ir.OpDistance:
		return distance(x, args[1].(float64), args[2].(float64), args[3].(float64))
	}
	return arithmetic(op, x, args)
}

// distance goes by the straight line through the globe, so its last digits may differ from a matcher's.
func distance(lat1, lon1, lat2, lon2 float64) float64 {
	point := func(lat, lon float64) (x, y, z float64) {
		lat, lon = lat*math.Pi/180, lon*math.Pi/180
		return math.Cos(lat) * math.Cos(lon), math.Cos(lat) * math.Sin(lon), math.Sin(lat)
	}
	x1, y1, z1 := point(lat1, lon1)
	x2, y2, z2 := point(lat2, lon2)
	chord := math.Hypot(math.Hypot(x2-x1, y2-y1), z2-z1)
	return 6371 * 2 * math.Asin(min(chord/2, 1))
}

func truncate(x float64) int64 {
	switch {
	case math.IsNaN(x):
		return 0
	case x >= math.MaxInt64:
		return math.MaxInt64
	case x <= math.MinInt64:
		return math.MinInt64
	}
	return int64(x)
}

func arithmetic[T int64 | float64](op ir.Op, x T, args []Value) T {
	switch op {
	case ir.OpAdd:
		return x + args[1].(T)
	case ir.OpSub:
		return x - args[1].(T)
	case ir.OpMul:
		return x * args[1].(T)
	case ir.OpNeg:
		return -x
	case ir.OpAbs:
		return max(x, -x)
	}
	panic(fmt.Sprintf("oracle: operator %d does not apply to %T", op, x))
}

func applyToText(op ir.Op, x, y string) Value {
	switch op {
	case ir.OpLower:
		return strings.ToLower(x)
	case ir.OpUpper:
		return strings.ToUpper(x)
	case ir.OpLen:
		return int64(utf8.RuneCountInString(x))
	case ir.OpContains:
		return strings.Contains(x, y)
	case ir.OpStartsWith:
		return strings.HasPrefix(x, y)
	case ir.OpEndsWith:
		return strings.HasSuffix(x, y)
	case ir.OpNumber:
		return number(x)
	case ir.OpCompareText:
		if a, b := number(x), number(y); a != nil && b != nil {
			return compareSpelled(x, y)
		}
		return int64(strings.Compare(x, y))
	}
	panic(fmt.Sprintf("oracle: operator %d does not apply to text", op))
}

// compareSpelled orders two texts that spell numbers: whole ones exactly, and others as floats.
func compareSpelled(x, y string) int64 {
	a, wholeX := new(big.Int).SetString(strings.TrimSpace(x), 10)
	b, wholeY := new(big.Int).SetString(strings.TrimSpace(y), 10)
	if wholeX && wholeY {
		return int64(a.Cmp(b))
	}
	return int64(cmp.Compare(number(x).(float64), number(y).(float64)))
}

var decimal = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)

func number(text string) Value {
	text = strings.TrimSpace(text)
	if f, err := strconv.ParseFloat(text, 64); err == nil && decimal.MatchString(text) {
		return f
	}
	return nil
}
