package index

import "github.com/cepgen/cepgen/compiler/ir"

// The longest lists that are spelled as code. Go searches a switch on numbers or texts, but tries
// addresses and networks one by one.
const (
	mostInlineNumbers   = 256
	mostInlineTexts     = 64
	mostInlineAddresses = 16
	mostInlinePatterns  = 8
)

// IsLongPatternList reports whether a call has so many patterns that, outside any index, they should
// be an index of their own.
func IsLongPatternList(e *ir.Call) bool {
	return e.Op.Info().Match != nil && len(e.Args)-1 > mostInlinePatterns
}

// IsLargeList reports whether a call is an IN or an IN CIDR whose list, outside any index, should be
// a set held as data.
func IsLargeList(e *ir.Call) bool {
	if e.Op != ir.OpIn && e.Op != ir.OpInCIDR {
		return false
	}
	switch items := len(e.Args) - 1; e.Args[0].Type().Kind {
	case ir.Int, ir.Float, ir.Time, ir.Duration:
		return items > mostInlineNumbers
	case ir.String:
		return items > mostInlineTexts
	case ir.IP:
		return items > mostInlineAddresses
	}
	return false
}
