package oracle

import (
	"fmt"
	"math"
	"math/big"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/runtime/scan"
)

// applyScalar judges CASE, the functions of texts, numbers and addresses, and the conversions.
func applyScalar(call *ir.Call, args []Value, zone *time.Location) (v Value, isScalar bool) {
	if call.Op == ir.OpCase {
		for len(args) > 1 && args[0] != true {
			args = args[2:]
		}
		return args[min(1, len(args)-1)], true
	}
	if slices.Contains(args, nil) {
		return nil, false
	}
	text := func(i int) string { return args[i].(string) }
	switch call.Op {
	case ir.OpConcat:
		joined := ""
		for i := range args {
			joined += text(i)
		}
		return joined, true
	case ir.OpSubstr:
		return substr([]rune(text(0)), args[1].(int64), args[2:]), true
	case ir.OpSplitPart:
		return part(split(text(0), text(1)), args[2].(int64)), true
	case ir.OpReplace:
		return strings.Join(split(text(0), text(1)), text(2)), true
	case ir.OpTrim:
		return strings.TrimSpace(text(0)), true
	case ir.OpExtract:
		return extract(text(0), text(1)), true
	case ir.OpNetwork:
		return network(args[0].(netip.Addr).Unmap(), args[1:]), true
	case ir.OpSqrt:
		return only(math.Sqrt(args[0].(float64)), args[0].(float64) >= 0), true
	case ir.OpLn:
		return only(math.Log(args[0].(float64)), args[0].(float64) > 0), true
	case ir.OpFloor:
		return converted(ir.Int, math.Floor(args[0].(float64)), zone), true
	case ir.OpCeil:
		return converted(ir.Int, math.Ceil(args[0].(float64)), zone), true
	case ir.OpBitAnd:
		return args[0].(int64) & args[1].(int64), true
	case ir.OpToInt, ir.OpToFloat, ir.OpToIP, ir.OpToTime:
		return converted(call.T.Kind, args[0], zone), true
	case ir.OpToString:
		return printed(call.Args[0].Type(), args[0]), true
	}
	return nil, false
}

func only(v Value, defined bool) Value {
	if !defined {
		return nil
	}
	return v
}

func substr(text []rune, from int64, length []Value) Value {
	if from < 0 {
		from += int64(len(text)) + 1
	}
	var kept []rune
	for i, r := range text {
		if place := int64(i + 1); place >= from && (len(length) == 0 || place-from < length[0].(int64)) {
			kept = append(kept, r)
		}
	}
	return only(string(kept), len(length) == 0 || length[0].(int64) >= 0)
}

func split(text, separator string) []string {
	if separator == "" {
		return []string{text}
	}
	return strings.Split(text, separator)
}

func part(parts []string, n int64) Value {
	if n < 0 {
		n += int64(len(parts)) + 1
	}
	if n < 1 || n > int64(len(parts)) {
		return nil
	}
	return parts[n-1]
}

func extract(text, source string) Value {
	spans := regexp.MustCompile(source).FindStringSubmatchIndex(text)
	if len(spans) > 2 {
		spans = spans[2:]
	}
	if spans == nil || spans[0] < 0 {
		return nil
	}
	return text[spans[0]:spans[1]]
}

func network(addr netip.Addr, bits []Value) Value {
	if addr.Is6() {
		bits = bits[len(bits)-1:]
	}
	prefix, err := addr.Prefix(int(bits[0].(int64)))
	return only(prefix.Addr(), err == nil)
}

// converted leaves a text to the reader of fields, since that is how the language defines it.
func converted(to ir.Kind, v Value, zone *time.Location) Value {
	fields := scan.Values{Location: zone}
	var err error
	switch x := v.(type) {
	case int64:
		year := time.Unix(x, 0).UTC().Year()
		return only(x*1e9, math.Abs(float64(x)) < 1e12 && 1678 <= year && year <= 2261)
	case float64:
		if to == ir.Int {
			return only(truncate(x), x >= -(1<<63) && x < 1<<63)
		}
		seconds := converted(to, truncate(math.Floor(x)), zone)
		if seconds == nil || math.IsNaN(x) {
			return nil
		}
		return seconds.(int64) + int64(math.Round((x-math.Floor(x))*1e6))*1e3
	case string:
		switch to {
		case ir.Int:
			v, err = fields.Int([]byte(x))
		case ir.Float:
			v, err = fields.Float([]byte(x))
		case ir.IP:
			v, err = fields.IP([]byte(x))
		default:
			v, err = fields.Time([]byte(x))
		}
	}
	return only(v, err == nil)
}

func printed(t ir.Type, v Value) string {
	switch {
	case t.Unit != 0:
		return new(big.Int).Div(big.NewInt(v.(int64)), big.NewInt(int64(t.Unit))).String()
	case t.Kind == ir.Time:
		return time.Unix(0, v.(int64)).UTC().Format(time.RFC3339Nano)
	case t.Kind == ir.Duration:
		return strings.TrimSuffix(strings.TrimRight(big.NewRat(v.(int64), 1e9).FloatString(9), "0"), ".")
	case t.Kind != ir.Float:
		return fmt.Sprint(v)
	}
	f, format := v.(float64), byte('f')
	if size := math.Abs(f); size != 0 && size < 1e-6 || size >= 1e21 {
		format = 'e'
	}
	return strings.NewReplacer("+Inf", "Infinity", "Inf", "Infinity").Replace(strconv.FormatFloat(f, format, -1, 64))
}
